// A script's @param tags, as a schema and as the variables that it gets.
import { basename } from "node:path";
import type { Schema } from "../../schemas/schema.ts";
import { type Tag, valueInTag } from "../comments/tags.ts";
import type { Refuse } from "../comments/tool_options.ts";

const TYPES: ReadonlyMap<string, Schema> = new Map<string, Schema>([
  ...["string", "number", "integer", "boolean", "object", "array"].map((type) => [type, { type }] as const),
  ["any", {}],
  ["int", { type: "integer" }],
  ["bool", { type: "boolean" }],
]);

/**
 * Variables that steer programs, such as PATH, LD_PRELOAD and BASH_ENV, are too many to list. By convention they are in
 * capitals, so an argument's name is not. These are the exceptions.
 */
const STEERS_PROGRAMS = /^(\w+_proxy|p?npm_config_\w+|yarn_\w+)$/i;
/** Shells that keep their own state under plain names. */
const SHELLS_OWN: Record<string, RegExp> = {
  zsh:
    /^((cd|f|mail|man|module_)?path|argv|status|pipestatus|prompt|psvar|options|commands|functions|aliases|watch|signals|history|parameters|modules|builtins|dirstack)$/,
  fish: /^(argv|status|pipestatus|history|hostname|umask|version|fish_\w+)$/,
};

export function schemaOfType({ type, offset }: Tag, refuse: Refuse): Schema {
  const read = (text: string): Schema => {
    const plain = TYPES.get(text.toLowerCase());
    if (plain) return plain;
    if (text.endsWith("[]")) return { type: "array", items: read(text.slice(0, -2).replace(/^\((.*)\)$/, "$1")) };
    const choices = text.split("|").map((choice) => /^\s*(["'])(.*)\1\s*$/.exec(choice)?.[2]);
    if (!choices.includes(undefined)) return { type: "string", enum: choices };
    const hint =
      `Use string, number, integer, boolean, object, any, a list such as string[], or choices such as "a"|"b".`;
    throw refuse(offset, `A script cannot take the type ${type}.`, hint);
  };
  return read(type.trim() || "string");
}

export function inputOf(tags: Tag[], interpreter: string[], refuse: Refuse): Schema {
  const properties: Record<string, Schema> = {};
  const required: string[] = [];
  for (const tag of tags.filter(({ tag }) => ["param", "arg", "argument"].includes(tag))) {
    const { description, offset } = tag;
    const name = tag.name.replace(/^\$/, "");
    checkName(name, interpreter, (message, hint) => refuse(offset, message, hint));
    if (Object.hasOwn(properties, name)) throw refuse(offset, `Two arguments are named "${name}".`, "Rename one.");
    const schema = schemaOfType(tag, refuse);
    properties[name] = { ...schema, ...description && { description } };
    if (tag.default !== undefined) properties[name].default = defaultOf(tag, schema, refuse);
    else if (!tag.optional) required.push(name);
  }
  return { type: "object", properties, ...required.length > 0 && { required } };
}

function checkName(name: string, interpreter: string[], refuse: (message: string, hint: string) => Error): void {
  if (!/^[a-z]\w*$/.test(name)) {
    throw refuse(
      `An argument of a script cannot be named "${name}".`,
      "It becomes a variable, and must not be one such as PATH. Start with a small letter, then use letters, digits and _.",
    );
  }
  if (STEERS_PROGRAMS.test(name) || interpreter.some((word) => SHELLS_OWN[basename(word)]?.test(name))) {
    throw refuse(`The variable "${name}" has a meaning of its own, so it cannot be an argument.`, "Rename it.");
  }
}

function defaultOf(tag: Tag, { type, enum: choices }: Schema, refuse: Refuse): unknown {
  const value = valueInTag(tag.default!, type);
  const found = Array.isArray(value) ? "array" : type === "integer" && Number.isInteger(value) ? type : typeof value;
  if ((type === undefined ? value !== undefined : found === type) && (choices?.includes(value) ?? true)) return value;
  throw refuse(tag.offset, `The default of ${tag.name}, ${tag.default}, is not of its type.`, "Correct one of them.");
}
