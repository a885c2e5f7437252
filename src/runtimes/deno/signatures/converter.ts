// Converts written types to JSON Schema. The real compiler would take half a second and 90 MB to load, so this reads
// the syntax instead, and refuses whatever it is not sure of.
import { isObject } from "../../../base/json.ts";
import { LIMITS } from "../../../base/limits.ts";
import { shorten } from "../../../base/text.ts";
import type { Schema } from "../../../schemas/schema.ts";
import { type Module, nameOf, type Node } from "../syntax.ts";
import type { Constants } from "./constants.ts";
import { type Declaration, type Declarations, isFromSdk } from "./declarations.ts";
import { commentOn, type Tag, unwrap } from "./doc_comment.ts";
import { parseJsDocType } from "./jsdoc_types.ts";
import type { Scope } from "./scope.ts";
import {
  type Field,
  field,
  type Fields,
  literal,
  NULL,
  object,
  present,
  shapeOfValue,
  tuple,
  UNDEFINED,
  union,
} from "./shapes.ts";
import { indexedAccess, intersection, keysOf, record, UTILITY_TYPES } from "./utility_types.ts";

export const USE_MCP_TOOL = "Use a type that JSON can carry, or write the schema yourself with mcpTool() from mcp_sdk.";

const KEYWORDS: Record<string, Schema> = {
  TSStringKeyword: { type: "string" },
  TSNumberKeyword: { type: "number" },
  TSBooleanKeyword: { type: "boolean" },
  TSObjectKeyword: { type: "object" },
  TSNullKeyword: NULL,
  TSUndefinedKeyword: UNDEFINED,
  TSVoidKeyword: UNDEFINED,
  // "Anything" only where the author wrote just that.
  TSAnyKeyword: {},
  TSUnknownKeyword: {},
};

type NamedType = Extract<Declaration, { kind: "code" | "typedef" }>;

/** Converts the types of one schema, and gathers the `$defs` that its recursive types need. */
export class Converter {
  /** The types include the SDK's `Content`, which has no schema. */
  sawContent = false;
  readonly #definitions: Record<string, Schema> = {};
  readonly #recursiveNames = new Map<string, string>();
  readonly #underway = new Set<string>();
  #converted = 0;

  constructor(
    private readonly declarations: Declarations,
    private readonly constants: Constants,
    private readonly role: "input" | "output",
  ) {}

  /** Makes a converted type a schema that stands alone. */
  finish(root: Schema): Schema {
    return this.#recursiveNames.size > 0 ? { ...this.open(root), $defs: this.#definitions } : root;
  }

  /** What a `$ref` stands for, once that is known. */
  readonly open = (schema: Schema): Schema => this.#definitions[schema.$ref?.split("/").pop() ?? ""] ?? schema;

  convert(node: Node, scope: Scope): Schema {
    if (++this.#converted > LIMITS.schemaNodes || this.#underway.size > LIMITS.schemaDepth) {
      throw this.#refuse(node, scope, "it is too large, or never ends");
    }
    const schema = KEYWORDS[node.type] ?? this.#convertCompound(node, scope);
    if (!schema) throw this.#refuse(node, scope);
    return schema;
  }

  /** A `@param` or `@property`. Tags named `parent.child` and `parent[].child` among `tags` are its fields. */
  convertTag(tag: Tag, tags: Tag[], module: Module, prefix = `${tag.name}.`): Field {
    const fieldsUnder = (start: string): Fields =>
      new Map(
        tags.filter(({ name }) => name.startsWith(start) && !name.includes(".", start.length))
          .map((child) => [child.name.slice(start.length), this.convertTag(child, tags, module)]),
      );
    const [own, ofItems] = [fieldsUnder(prefix), fieldsUnder(`${tag.name}[].`)];
    let schema: Schema;
    if (own.size > 0) schema = object(own);
    else if (ofItems.size > 0) schema = { type: "array", items: object(ofItems) };
    else {
      const { node, scope } = parseJsDocType(tag, module);
      schema = this.convert(node, scope);
    }
    return field(schema, tag.optional || tag.type.endsWith("="), tag.description);
  }

  #refuse(node: Node, { module, tag }: Scope, reason?: string): Error {
    const type = shorten(unwrap((tag?.fragment ?? module).textOf(node)), 80);
    const message = `The type ${type} cannot be turned into a schema${reason ? `: ${reason}` : ""}.`;
    return module.problemAt(tag?.offset ?? node.start, message, USE_MCP_TOOL);
  }

  #convertCompound(node: Node, scope: Scope): Schema | undefined {
    const inner = (child: Node): Schema => this.convert(child, scope);
    switch (node.type) {
      case "TSTypeAnnotation":
      case "TSParenthesizedType":
        return inner(node.typeAnnotation!);
      case "TSLiteralType": {
        const value = this.constants.evaluate(node.literal, scope.module);
        return value !== undefined ? literal(value) : node.literal.quasis && { type: "string" };
      }
      case "TSArrayType":
        return { type: "array", items: present(inner(node.elementType)) };
      case "TSTupleType":
        return this.#convertTuple(node, scope);
      case "TSUnionType":
        return union(node.types.map(inner));
      case "TSIntersectionType":
        return intersection(node.types.map(inner), this.open);
      case "TSTypeLiteral":
        return this.#convertMembers(node.members, scope);
      case "TSMappedType":
        if (node.nameType || !node.typeAnnotation) return undefined;
        return record(inner(node.typeParameter.constraint!), inner(node.typeAnnotation), Boolean(node.optional));
      case "TSTypeOperator":
        if (node.operator === "keyof") return keysOf(this.open(inner(node.typeAnnotation!)));
        return node.operator === "readonly" ? inner(node.typeAnnotation!) : undefined;
      case "TSIndexedAccessType":
        return indexedAccess(this.open(inner(node.objectType)), inner(node.indexType));
      case "TSTypeQuery":
        return this.#convertTypeOf(node.exprName, scope);
      case "TSTypeReference":
        return this.#convertReference(node.typeName, node, scope);
      case "TSImportType":
        return this.#convertReference(node, node, scope);
    }
    return undefined;
  }

  #convertTuple({ elementTypes }: Node, scope: Scope): Schema | undefined {
    const items: Schema[] = [];
    let requiredCount = 0;
    let rest: Schema | undefined;
    for (const element of elementTypes) {
      if (rest) return undefined;
      const isWrapped = element.type === "TSOptionalType" || element.type === "TSRestType";
      const member = isWrapped ? element.typeAnnotation! : element;
      const schema = present(this.convert(member.type === "TSNamedTupleMember" ? member.elementType : member, scope));
      if (element.type !== "TSRestType") items.push(schema);
      else if (schema.prefixItems || !isObject(schema.items)) return undefined;
      else rest = schema.items;
      if (!isWrapped && !member.optional) requiredCount = items.length;
    }
    return tuple(items, requiredCount, rest);
  }

  #convertMembers(members: Node[], scope: Scope): Schema {
    const fields: Fields = new Map();
    let others: Schema | undefined;
    for (const member of members) {
      const { type, key, computed, optional, typeAnnotation } = member;
      if (!typeAnnotation || computed || !/^TS(Property|Index)Signature$/.test(type)) {
        throw this.#refuse(member, scope, "JSON has only named fields, each with a type");
      }
      const schema = this.convert(typeAnnotation, scope);
      const description = commentOn(member, scope.tag?.fragment ?? scope.module);
      if (type === "TSIndexSignature") others = field(schema).schema;
      else fields.set(nameOf(key), field(schema, Boolean(optional), description));
    }
    return others && fields.size === 0 ? { type: "object", additionalProperties: others } : object(fields, others);
  }

  #convertTypeOf(name: Node, { module }: Scope): Schema | undefined {
    const declaration = this.declarations.resolve(name, module, "value");
    const node = declaration?.kind === "code" ? declaration.nodes[0] : undefined;
    if (declaration?.kind === "code" && node?.id?.typeAnnotation) {
      return this.convert(node.id.typeAnnotation, { module: declaration.module });
    }
    const isWidened = node?.init?.type === "ArrayExpression" || node?.init?.type === "ObjectExpression";
    return shapeOfValue(this.constants.evaluate(name, module), !isWidened);
  }

  #convertReference(name: Node, whole: Node, scope: Scope): Schema | undefined {
    const typeArgument = scope.typeArguments?.get(name.name);
    if (typeArgument) return typeArgument;
    const declaration = this.declarations.resolve(name, scope.module, "type");
    const args = (): Schema[] =>
      (whole.typeArguments ?? whole.typeParameters)?.params.map((arg) => this.convert(arg, scope)) ?? [];

    if (this.role === "output" && isFromSdk(declaration, "Content")) return (this.sawContent = true, {});
    if (declaration?.kind === "package") {
      throw this.#refuse(
        whole,
        scope,
        `it comes from "${declaration.specifier}", which is not a local file that can be read`,
      );
    }
    if (declaration?.kind === "code" && declaration.nodes[0].type === "ClassDeclaration") {
      throw this.#refuse(whole, scope, "it is a class");
    }
    if (declaration && declaration.kind !== "module") return this.#convertNamed(declaration, args());
    // `Colour.Red`
    if (name.type === "TSQualifiedName") return shapeOfValue(this.constants.evaluate(name, scope.module), true);
    if (this.role === "output" && (name.name === "Promise" || name.name === "PromiseLike")) return args()[0];
    return UTILITY_TYPES.get(name.name)?.(args(), this.open);
  }

  /** A named type is written out in place, unless it turns out to contain itself. */
  #convertNamed(declaration: NamedType, args: Schema[]): Schema | undefined {
    const key = `${declaration.module.path} ${declaration.name} ${JSON.stringify(args)}`;
    if (this.#underway.has(key) && !this.#recursiveNames.has(key)) {
      const plainName = declaration.name.replace(/\W/g, "_");
      const isTaken = [...this.#recursiveNames.values()].includes(plainName) || plainName in Object.prototype;
      this.#recursiveNames.set(key, isTaken ? `${plainName}_${this.#recursiveNames.size}` : plainName);
    }
    if (!this.#recursiveNames.has(key)) {
      this.#underway.add(key);
      const schema = this.#convertDeclaration(declaration, args);
      this.#underway.delete(key);
      if (!schema || !this.#recursiveNames.has(key)) return schema;
      this.#definitions[this.#recursiveNames.get(key)!] = schema;
    }
    return { $ref: `#/$defs/${this.#recursiveNames.get(key)}` };
  }

  #convertDeclaration(declaration: NamedType, args: Schema[]): Schema | undefined {
    const { module } = declaration;
    if (declaration.kind === "typedef") {
      const tag = { ...declaration.tag, description: "" };
      return this.convertTag(tag, declaration.properties, module, "").schema;
    }
    const [first] = declaration.nodes;
    if (first.type === "TSEnumDeclaration") return this.#convertEnum(declaration);

    const scope = { module, typeArguments: new Map<string, Schema>() };
    for (const [index, parameter] of (first.typeParameters?.params ?? []).entries()) {
      const argument = args[index] ?? (parameter.default && this.convert(parameter.default, scope));
      if (!argument) return undefined;
      scope.typeArguments.set(parameter.name, argument);
    }
    if (first.type === "TSTypeAliasDeclaration") return this.convert(first.typeAnnotation!, scope);

    const own = this.#convertMembers(declaration.nodes.flatMap(({ body }) => (body as Node).body as Node[]), scope);
    const bases = declaration.nodes.flatMap((node) => node.extends ?? [])
      .map((base) => this.convert({ ...base, type: "TSTypeReference", typeName: base.expression }, scope));
    return bases.length > 0 ? intersection([...bases, own], this.open, { overrides: true }) : own;
  }

  #convertEnum(declaration: Declaration): Schema | undefined {
    const members = Object.entries(this.constants.valueOf(declaration) ?? {});
    if (members.length === 0) return undefined;
    const schema = union(members.map(([, value]) => literal(value)));
    // Bare numbers would tell a model nothing.
    const legend = members.map(([name, value]) => `${value} = ${name}`).join(", ");
    return schema.type === "number" ? { ...schema, description: legend } : schema;
  }
}
