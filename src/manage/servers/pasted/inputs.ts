// The gaps that a README leaves for its reader: VS Code's ${input:ID}, <your-token>, YOUR_API_KEY and /path/to/it.
import { isObject, type JsonObject, nonEmptyText } from "../../../base/json.ts";
import { isCredential } from "../../../home/secret_spans.ts";
import type { Input } from "../../../servers/registry/inputs.ts";
import type { Snippet } from "./snippet.ts";

const GAP = new RegExp(
  [
    /\$\{input:([^}]+)\}/,
    /<([a-z][\w :.-]{0,80}\w)>/,
    // Not the name in a reference, such as ${YOUR_KEY}.
    /(?<![\w${:-])(?:[a-z\d]+_){0,3}your[_-][\w-]+/,
    /(?<![\w}])(?:~|\.{1,2}|\/absolute|\/full)?\/path\/to\/[\w./-]*/,
    /(?<![\w}./-])path\/to\/[\w./-]*/,
    /(?<![\w}])\/(?:Users|home)\/username(?![\w.-])[\w./-]*/,
  ].map(({ source }) => source).join("|"),
  "gi",
);
const TABLES = ["env", "headers"];

/** `member` is the variable or the header that the gap is in, if it is in one. */
type Fill = (input: Input, member: string | undefined) => string;

export function inputsIn({ servers, inputs }: Snippet): Input[] {
  const found = new Map<string, Input>();
  for (const { entry } of servers) fillGaps(entry, inputs, (input) => (found.set(input.name, input), ""));
  return [...found.values()];
}

export function fillGaps(entry: JsonObject, declared: JsonObject[], fill: Fill): JsonObject {
  function visit(value: unknown, key: string, member?: string): unknown {
    if (Array.isArray(value)) return value.map((item) => visit(item, key));
    if (isObject(value)) {
      const members = Object.entries(value);
      return Object.fromEntries(
        members.map(([name, part]) => [name, visit(part, name, TABLES.includes(key) ? name : undefined)]),
      );
    }
    if (typeof value !== "string" || key === "description") return value;

    return value.replace(GAP, (gap: string, id?: string, bracketed?: string) => {
      if (id) return fill(declaredInput(id, declared.find((each) => each.id === id)), member);
      // Two variables may both say YOUR_API_KEY, and want different keys.
      const name = member && gap === value ? member : (bracketed ?? gap).replace(/[ :]+/g, "-");
      const isPath = gap.includes("/");
      return fill({ ...declaredInput(name), description: `In place of ${gap}`, isPath }, member);
    });
  }
  return visit(entry, "") as JsonObject;
}

function declaredInput(name: string, { description, password, default: preset, options }: JsonObject = {}): Input {
  return {
    name,
    description: typeof description === "string" ? description : "",
    isRequired: true,
    isSecret: password === true || (!name.includes("/") && isCredential(name.replaceAll("-", "_"), "an answer")),
    isPath: false,
    default: nonEmptyText(preset),
    choices: Array.isArray(options) ? options.map((option) => String(Object(option).value ?? option)) : [],
  };
}
