// Random types, each with a model of the values that it admits, and several ways to write it in each language.
import * as fc from "fast-check";

const KEY = fc.constantFrom("a", "b", "type", "properties", "constructor");
const WORD = fc.constantFrom("a", "b", "8", "", 'é"');
const typed = (kind, fields = {}) => fc.record({ kind: fc.constant(kind), style: fc.nat(11), ...fields });
const few = (item, minLength) => fc.array(item, { minLength, maxLength: 3 });

export const { TYPE } = fc.letrec((tie) => ({
  TYPE: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(...["string", "number", "boolean"].map((kind) => typed(kind))),
    typed("choice", {
      values: fc.uniqueArray(fc.oneof(WORD, fc.integer({ min: -2, max: 2 })), { minLength: 1, maxLength: 3 }),
    }),
    ...["array", "map", "nullable", "tree"].map((kind) => typed(kind, { item: tie("TYPE") })),
    typed("tuple", { items: few(tie("TYPE"), 1) }),
    typed("union", { items: few(tie("TYPE"), 2) }),
    {
      weight: 2,
      arbitrary: typed("object", {
        fields: fc.uniqueArray(fc.record({ key: KEY, type: tie("TYPE"), optional: fc.boolean() }), {
          selector: ({ key }) => key,
          minLength: 1,
          maxLength: 3,
        }),
      }),
    },
  ),
}));

export function valuesOf({ kind, values, item, items, fields }, depth = 0) {
  if (kind === "string") return WORD;
  if (kind === "number") return fc.constantFrom(0, 1, -2.5, 8);
  if (kind === "boolean") return fc.boolean();
  if (kind === "choice") return fc.constantFrom(...values);
  if (kind === "array") return few(valuesOf(item), 0);
  if (kind === "map") return fc.dictionary(KEY, valuesOf(item), { maxKeys: 2 });
  if (kind === "nullable") return fc.option(valuesOf(item));
  if (kind === "tuple") return fc.tuple(...items.map((type) => valuesOf(type)));
  if (kind === "union") return fc.oneof(...items.map((type) => valuesOf(type)));
  if (kind === "tree") {
    const kids = depth > 0 ? fc.constant([]) : few(valuesOf({ kind, item }, 1), 0);
    return fc.record({ leaf: valuesOf(item), kids });
  }
  const requiredKeys = fields.filter(({ optional }) => !optional).map(({ key }) => key);
  return fc.record(Object.fromEntries(fields.map(({ key, type }) => [key, valuesOf(type)])), { requiredKeys });
}

/** `mayOmit` says whether a field of some type may be left out though it is not marked optional. */
export function admits(type, value, mayOmit) {
  const { kind, values, item, items, fields } = type;
  const fits = (inner, part) => admits(inner, part, mayOmit);
  const isObject = typeof value === "object" && value !== null && !Array.isArray(value);
  const hasField = ({ key, type, optional }) =>
    Object.hasOwn(value, key) ? fits(type, value[key]) : optional || mayOmit(type);
  if (kind === "choice") return values.includes(value);
  if (kind === "array") return Array.isArray(value) && value.every((part) => fits(item, part));
  if (kind === "map") return isObject && Object.values(value).every((part) => fits(item, part));
  if (kind === "nullable") return value === null || fits(item, value);
  if (kind === "union") return items.some((member) => fits(member, value));
  if (kind === "object") return isObject && fields.every(hasField);
  if (kind === "tree") {
    return isObject &&
      [{ key: "leaf", type: item }, { key: "kids", type: { kind: "array", item: type } }].every(hasField);
  }
  if (kind !== "tuple") return String(typeof value) === kind;
  return Array.isArray(value) && value.length === items.length && items.every((part, i) => fits(part, value[i]));
}

/** `declare` takes a function from a new name to the lines that define it, and gives the name. */
export function inTypeScript(type, declare) {
  const { kind, style, values, item, items, fields } = type;
  const write = (inner) => inTypeScript(inner, declare);
  const pick = (...ways) => ways[style % ways.length]();
  const alias = (text) => declare((name) => `type ${name} = ${text};`);
  if (kind === "choice") {
    const words = values.map((value) => JSON.stringify(value));
    return pick(
      () => `(${words.join(" | ")})`,
      () => declare((name) => `enum ${name} { ${words.map((word, i) => `M${i} = ${word}`)} }`),
      () => `(typeof ${declare((name) => `const ${name} = [${words}] as const;`)})[number]`,
      () => `Exclude<${words.join(" | ")} | "other", "other">`,
    );
  }
  if (kind === "tuple") {
    return pick(() => `[${items.map(write)}]`, () => `[${items.map((t, i) => `p${i}: ${write(t)}`)}]`);
  }
  if (kind === "union") {
    return pick(() => `(${items.map(write).join(" | ")})`, () => alias(items.map(write).join(" | ")));
  }
  if (kind === "object") {
    const members = fields.map(({ key, type, optional }) => `"${key}"${optional ? "?" : ""}: ${write(type)};`);
    const [whole, first, rest] = [members, members.slice(0, 1), members.slice(1)].map((some) =>
      `{ ${some.join(" ")} }`
    );
    const vague = `{ "${fields[0].key}"?: unknown }`;
    return pick(
      () => whole,
      () => declare((name) => `interface ${name} ${whole}`),
      () => declare((name) => `interface ${name} ${first}\ninterface ${name} ${rest}`),
      () => declare((name) => `interface ${name} extends ${alias(vague)} ${whole}`),
      () => `(${first} & ${rest})`,
      () => `(${whole} & ${vague})`,
      () => `Omit<${whole} & { other: string }, "other">`,
      () => `Pick<${whole} & { other: string }, keyof ${whole}>`,
    );
  }
  if (!item) {
    return pick(() => kind, () => alias(kind), () => `NonNullable<${kind} | null>`, () => `{ k: ${kind} }["k"]`);
  }
  const inner = write(item);
  if (kind === "array") return pick(() => `${inner}[]`, () => `Array<${inner}>`, () => `(readonly ${inner}[])`);
  if (kind === "map") return pick(() => `Record<string, ${inner}>`, () => `{ [key: string]: ${inner} }`);
  if (kind === "nullable") {
    return pick(() => `(${inner} | null)`, () => `${declare((name) => `type ${name}<T> = null | T;`)}<${inner}>`);
  }
  return pick(
    () => declare((name) => `interface ${name} { leaf: ${inner}; kids: ${name}[] }`),
    () => `${declare((name) => `type ${name}<T> = { leaf: T; kids: ${name}<T>[] };`)}<${inner}>`,
  );
}

export function inPython(type, declare) {
  const { kind, style, values, item, items, fields } = type;
  const write = (inner) => inPython(inner, declare);
  const pick = (...ways) => ways[style % ways.length]();
  if (kind === "choice") {
    const words = values.map((value) => JSON.stringify(value));
    const members = words.map((word, i) => `\n    M${i} = ${word}`).join("");
    return pick(() => `Literal[${words}]`, () => declare((name) => `class ${name}(Enum):${members}`));
  }
  if (kind === "tuple") return `${style % 2 ? "Tuple" : "tuple"}[${items.map(write)}]`;
  if (kind === "union") return `Union[${items.map(write)}]`;
  if (kind === "object") {
    const lines = (optional) =>
      fields.filter((field) => field.optional === optional).map(({ key, type }) => `\n    ${key}: ${write(type)}`).join(
        "",
      );
    const [required, optional] = [lines(false) || " pass", lines(true) || " pass"];
    const base = declare((name) => `class ${name}(TypedDict):${required}`);
    return declare((name) => `class ${name}(${base}, total=False):${optional}`);
  }
  if (!item) {
    const name = { string: "str", number: "float", boolean: "bool" }[kind];
    return pick(() => name, () => `Annotated[${name}, "A note."]`);
  }
  const inner = write(item);
  if (kind === "array") {
    return pick(...["list[%]", "List[%]", "Sequence[%]", "Tuple[%, ...]"].map((t) => () => t.replace("%", inner)));
  }
  if (kind === "map") return `${style % 2 ? "Dict" : "dict"}[str, ${inner}]`;
  if (kind === "nullable") return pick(() => `Optional[${inner}]`, () => `Union[None, ${inner}]`);
  return declare((name) => `class ${name}(TypedDict):\n    leaf: ${inner}\n    kids: List["${name}"]`);
}
