// The interface that zod, ArkType, Valibot and others share: https://standardschema.dev
import { isObject } from "../../../base/json.ts";
import { formatPath, type Schema, type ValuePath } from "../../../schemas/schema.ts";

/** What a schema accepts, or what it makes of that. */
export type Side = "input" | "output";

interface Issue {
  message: string;
  path?: readonly (PropertyKey | { key: PropertyKey })[];
}

type Verdict = { value?: unknown; issues?: readonly Issue[] };

export interface StandardSchema {
  "~standard": {
    vendor: string;
    validate(value: unknown): Verdict | Promise<Verdict>;
    jsonSchema?: Record<Side, (options: { target: string; libraryOptions?: object }) => Schema>;
  };
}

export function isStandardSchema(value: unknown): value is StandardSchema {
  if (typeof Object(value)["~standard"]?.validate !== "function") return false;
  // What z.toJSONSchema returns has the property too, but is plain JSON Schema that hides it.
  return Object.getPrototypeOf(value) !== Object.prototype || Object.keys(value!).includes("~standard");
}

/** `{ count: z.number() }`, as MCP's SDK and opencode take arguments. */
export function isShape(value: unknown): value is Record<string, StandardSchema> {
  return isObject(value) && Object.keys(value).length > 0 && Object.values(value).every(isStandardSchema);
}

/** What the library makes of a value, or a list of what it finds wrong, a line each. `place` is the value's own. */
export async function parseWith(
  schema: StandardSchema,
  input: unknown,
  place: ValuePath = [],
): Promise<{ value?: unknown; faults?: string }> {
  const { value, issues } = await schema["~standard"].validate(input);
  if (!issues) return { value };
  const lines = Array.from(issues, ({ message, path = [] }) => {
    const steps = Array.from(path, (step) => typeof step === "object" ? step.key : step);
    const where = formatPath([...place, ...steps.map((step) => typeof step === "number" ? step : String(step))]);
    return `\n- ${where && `${where}: `}${message}`;
  });
  return { faults: lines.slice(0, 10).join("") };
}
