// Asks each library for JSON Schema. Where a schema cannot give its own, as in Valibot, zod 3 and zod/mini, the
// converter that its makers offer is part of this program, and is loaded only then.
import type { Schema } from "../../../schemas/schema.ts";
import { DATE } from "../marks.ts";
import type { Side, StandardSchema } from "./standard_schema.ts";

const target = "draft-2020-12";

/** A pattern in JSON Schema has no flags, and without these it would refuse what the library takes. */
const hasFlags = (pattern: unknown): boolean => pattern instanceof RegExp && /[ims]/.test(pattern.flags);

interface ZodPart {
  zodSchema: { _zod: { def: { type: string; pattern?: RegExp; checks?: ZodPart["zodSchema"][] } } };
  jsonSchema: Schema;
}

/** A rule that JSON Schema cannot state is left out: the library still applies it to each call. */
const LIBRARY_OPTIONS: Record<string, object> = {
  zod: {
    unrepresentable: "any",
    override({ zodSchema: { _zod: { def } }, jsonSchema }: ZodPart): void {
      if (def.type === "date") Object.assign(jsonSchema, DATE);
      if ([def, ...def.checks?.map(({ _zod }) => _zod.def) ?? []].some(({ pattern }) => hasFlags(pattern))) {
        delete jsonSchema.pattern;
        delete jsonSchema.allOf;
      }
    },
  },
  arktype: {
    fallback: { date: () => DATE, default: ({ base }: { base: Schema }) => base },
  },
  valibot: {
    errorMode: "ignore",
    overrideSchema: ({ valibotSchema }: { valibotSchema: { type: string } }) =>
      valibotSchema.type === "date" ? { ...DATE } : undefined,
    overrideAction: ({ valibotAction, jsonSchema }: { valibotAction: { requirement?: unknown }; jsonSchema: Schema }) =>
      hasFlags(valibotAction.requirement) ? { ...jsonSchema, pattern: undefined } : undefined,
  },
};

export async function convert(schema: StandardSchema, side: Side): Promise<Schema> {
  const { vendor, jsonSchema } = schema["~standard"];
  const libraryOptions = LIBRARY_OPTIONS[vendor];
  if (jsonSchema) return jsonSchema[side]({ target, libraryOptions });
  if (vendor === "zod") return "_zod" in schema ? await fromZod4(schema, side) : await fromZod3(schema, side);
  if (vendor !== "valibot") throw new Error(`${vendor} gives no JSON Schema for it`);
  const { toJsonSchema } = await import("@valibot/to-json-schema");
  return toJsonSchema(schema as never, { target, typeMode: side, ...libraryOptions }) as Schema;
}

async function fromZod4(schema: StandardSchema, io: Side): Promise<Schema> {
  const { globalRegistry, toJSONSchema } = await import("./zod4.ts");
  // Before 4.2, each copy of zod keeps descriptions in a registry of its own.
  const metadata = { get: (part: { meta?(): unknown }): unknown => part.meta?.() ?? globalRegistry.get(part as never) };
  return toJSONSchema(schema as never, { target, io, metadata: metadata as never, ...LIBRARY_OPTIONS.zod }) as Schema;
}

async function fromZod3(schema: StandardSchema, side: Side): Promise<Schema> {
  const { zodToJsonSchema } = await import("zod-to-json-schema");
  return zodToJsonSchema(schema as never, {
    pipeStrategy: side,
    effectStrategy: side === "input" ? "input" : "any",
    removeAdditionalStrategy: "strict",
    allowedAdditionalProperties: undefined,
    $refStrategy: "none",
    postProcess(converted, definition) {
      const { typeName, checks = [], unknownKeys } = definition as Record<string, never>;
      if (typeName === "ZodDate") return { ...DATE, description: definition.description } as never;
      if (unknownKeys === "passthrough") return { ...converted, additionalProperties: true } as never;
      const isLoose = (checks as { regex?: RegExp }[]).some(({ regex }) => hasFlags(regex));
      return isLoose ? { ...converted, pattern: undefined, allOf: undefined } as never : converted;
    },
  }) as Schema;
}
