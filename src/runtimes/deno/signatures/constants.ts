// Works out the value of an expression that is fixed in the code: a default, an enum member, an `as const` list.
import { isObject, type JsonObject } from "../../../base/json.ts";
import { bare, type Module, nameOf, type Node } from "../syntax.ts";
import type { Declaration, Declarations } from "./declarations.ts";

const ARITHMETIC: Record<string, (a: number, b: number) => number> = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => a / b,
  "**": (a, b) => a ** b,
  "<<": (a, b) => a << b,
  "|": (a, b) => a | b,
};

/** Each method gives undefined for a value that is known only when the code runs. */
export class Constants {
  readonly #values = new Map<Node, unknown>();

  constructor(private readonly declarations: Declarations) {}

  /** `siblings` are the earlier members of an enum, which its initialisers may name. */
  evaluate(expression: Node, module: Module, siblings: JsonObject = {}): unknown {
    const node = bare(expression);
    const inner = (child: Node | null): unknown => child ? this.evaluate(child, module, siblings) : undefined;
    switch (node.type) {
      case "Literal":
        return node.value instanceof RegExp || typeof node.value === "bigint" ? undefined : node.value;
      case "TemplateLiteral":
        return node.expressions.length === 0 ? node.quasis[0].value.cooked : undefined;
      case "UnaryExpression":
        return calculate(node.operator, 0, inner(node.argument));
      case "BinaryExpression":
        return calculate(node.operator, inner(node.left), inner(node.right));
      case "ArrayExpression": {
        const items = node.elements.map(inner);
        return items.includes(undefined) ? undefined : items;
      }
      case "ObjectExpression": {
        if (node.properties.some(({ type, computed }) => type !== "Property" || computed)) return undefined;
        const entries = node.properties.map(({ key, value }) => [nameOf(key), inner(value as Node)]);
        return entries.some(([, value]) => value === undefined) ? undefined : Object.fromEntries(entries);
      }
      case "Identifier":
        if (Object.hasOwn(siblings, node.name)) return siblings[node.name];
        return this.valueOf(this.declarations.resolve(node, module, "value"));
      case "MemberExpression":
      case "TSQualifiedName": {
        if (node.computed) return undefined;
        const container = inner(node.object ?? node.left);
        if (isObject(container)) return container[(node.property ?? node.right).name];
        return this.valueOf(this.declarations.resolve(node, module, "value"));
      }
    }
    return undefined;
  }

  /** A variable's initial value, or an enum as an object. */
  valueOf(declaration: Declaration | undefined): unknown {
    if (declaration?.kind !== "code") return undefined;
    const { module, nodes: [node] } = declaration;
    if (!this.#values.has(node)) {
      // Set first, so that a constant defined by itself comes out unknown.
      this.#values.set(node, undefined);
      const isEnum = node.type === "TSEnumDeclaration";
      this.#values.set(node, isEnum ? this.#enumValues(node, module) : node.init && this.evaluate(node.init, module));
    }
    return this.#values.get(node);
  }

  #enumValues(declaration: Node, module: Module): JsonObject | undefined {
    const values: JsonObject = {};
    let previous: unknown = -1;
    for (const { id, initializer } of declaration.members) {
      previous = initializer ? this.evaluate(initializer, module, values) : calculate("+", previous, 1);
      if (previous === undefined) return undefined;
      values[nameOf(id!)] = previous;
    }
    return values;
  }
}

function calculate(operator: string, a: unknown, b: unknown): number | undefined {
  const result = typeof a === "number" && typeof b === "number" ? ARITHMETIC[operator]?.(a, b) : undefined;
  return Number.isFinite(result) ? result : undefined;
}
