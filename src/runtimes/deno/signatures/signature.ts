// Reads a function's parameters and result as a tool's schemas.
import { parseJson } from "../../../base/json.ts";
import type { Schema } from "../../../schemas/schema.ts";
import type { Parameter } from "../binding.ts";
import type { ModuleGraph } from "../module_graph.ts";
import { type Module, nameOf, type Node } from "../syntax.ts";
import { Constants } from "./constants.ts";
import { Converter, USE_MCP_TOOL } from "./converter.ts";
import { Declarations, isFromSdk } from "./declarations.ts";
import { commentOn, type Tag } from "./doc_comment.ts";
import { parseJsDocType } from "./jsdoc_types.ts";
import type { Scope } from "./scope.ts";
import { DATE, type Field, field, type Fields, fieldsOf, object, present, shapeOfValue, UNDEFINED } from "./shapes.ts";

/** A parameter as it is written. */
interface Written {
  node: Node;
  /** A name, or a destructuring pattern. */
  target: Node;
  initial?: Node;
  tag?: Tag;
}

export class Signature {
  readonly #module: Module;
  readonly #declarations: Declarations;
  readonly #constants: Constants;
  readonly #paramTags: Tag[];

  constructor(private readonly fn: Node, private readonly tags: Tag[], graph: ModuleGraph) {
    this.#module = graph.entry!;
    this.#declarations = new Declarations(graph);
    this.#constants = new Constants(this.#declarations);
    this.#paramTags = tags.filter(({ tag }) => ["param", "arg", "argument"].includes(tag));
  }

  input(): { schema: Schema; parameters: Parameter[] } {
    const converter = new Converter(this.#declarations, this.#constants, "input");
    const written = this.fn.params.map((node, index) => this.#read(node, index));
    const isLone = written.filter((parameter) => !this.#isContext(parameter)).length === 1;
    const all: Fields = new Map();
    let others: Schema["additionalProperties"];

    const parameters = written.map((parameter): Parameter => {
      if (this.#isContext(parameter)) return "context";
      const { node, target } = parameter;
      const own = this.#convert(parameter, converter);
      const type = converter.open(own.schema);
      const spread = isLone || target.type === "ObjectPattern" ? fieldsOf(type) : undefined;
      const name = target.name ?? parameter.tag?.name;
      if (!spread && name === undefined) {
        throw this.#module.problemAt(node.start, "This parameter has no name to be called by.", "Name it with @param.");
      }
      for (const [key, value] of spread ? this.#describeFields(spread, parameter) : [[name, own] as const]) {
        if (all.has(key)) throw this.#module.problemAt(node.start, `Two arguments are named "${key}".`, "Rename one.");
        all.set(key, value);
      }
      if (spread && isLone) others = type.additionalProperties;
      return !spread ? { name } : isLone ? "all" : { fields: [...spread.keys()] };
    });
    return { schema: converter.finish(object(all, others)), parameters };
  }

  /** Undefined if no result type is written, or it is one that has no schema. */
  output(): Schema | undefined {
    const tag = this.tags.find(({ tag }) => tag === "returns" || tag === "return");
    const written = this.#writtenType(this.fn.returnType, tag);
    if (!written) return undefined;
    const type = written.node.typeArguments?.params[0] ?? written.node;
    if (type.type === "TSNeverKeyword") return undefined;
    const converter = new Converter(this.#declarations, this.#constants, "output");
    const schema = converter.convert(written.node, written.scope);
    return schema === UNDEFINED || converter.sawContent ? undefined : converter.finish(present(schema));
  }

  #read(node: Node, index: number): Written {
    if (node.type === "RestElement" || node.name === "this") {
      const message = `${this.#module.textOf(node)} cannot be an argument of a tool.`;
      throw this.#module.problemAt(node.start, message, "Use a plain parameter, such as an array.");
    }
    const [target, initial] = node.type === "AssignmentPattern" ? [node.left, node.right] : [node];
    const outermost = this.#paramTags.filter(({ name }) => !name.includes("."));
    if (target.type === "Identifier") {
      return {
        node,
        target,
        initial,
        tag: outermost.find(({ name }) => name === target.name),
      };
    }
    // A pattern has no name, so JSDoc matches it by position.
    const isTaken = this.fn.params.some((other) => (other.left ?? other).name === outermost[index]?.name);
    return { node, target, initial, tag: isTaken ? undefined : outermost[index] };
  }

  #writtenType(annotation: Node | undefined, tag: Tag | undefined): { node: Node; scope: Scope } | undefined {
    if (annotation) return { node: annotation.typeAnnotation!, scope: { module: this.#module } };
    return tag?.type ? parseJsDocType(tag, this.#module) : undefined;
  }

  #isContext({ target, tag }: Written): boolean {
    const type = this.#writtenType(target.typeAnnotation, tag)?.node;
    return (type?.types ?? [type]).some((member) => {
      const name = member?.type === "TSImportType" ? member : member?.typeName;
      const declaration = name && this.#declarations.resolve(name, this.#module, "type");
      return declaration ? isFromSdk(declaration, "ToolContext") : name?.name === "ToolContext";
    });
  }

  #convert({ node, target, initial, tag }: Written, converter: Converter): Field {
    const description = tag?.description || commentOn(node, this.#module);
    const isOptional = Boolean(target.optional || initial);
    let own: Field;
    if (!target.typeAnnotation && tag?.type) {
      const documented = converter.convertTag(tag, this.#paramTags, this.#module);
      own = field(documented.schema, documented.optional || isOptional);
    } else {
      const schema = target.typeAnnotation
        ? converter.convert(target.typeAnnotation, { module: this.#module })
        : this.#infer(target, initial, converter);
      own = field(schema, isOptional, description);
    }
    return this.#withDefault(
      own,
      initial ? this.#constants.evaluate(initial, this.#module) : parseJson(tag?.default ?? ""),
    );
  }

  /** A parameter with no type has that of its default. */
  #infer(target: Node, initial: Node | undefined, converter: Converter): Schema {
    const module = this.#module;
    if (target.type === "ObjectPattern" && target.properties.every(({ type }) => type === "Property")) {
      return object(
        new Map(target.properties.map(({ key, value }) => {
          const { left = value as Node, right } = value as Node;
          return [nameOf(key), field(this.#infer(left, right, converter), true)];
        })),
      );
    }
    if (initial?.type === "TSAsExpression" && module.textOf(initial.typeAnnotation!) !== "const") {
      return converter.convert(initial.typeAnnotation!, { module });
    }
    if (initial?.type === "NewExpression" && initial.callee!.name === "Date") return DATE;
    const owner = initial?.object && this.#declarations.resolve(initial.object, module, "type");
    if (owner?.kind === "code" && owner.nodes[0].type === "TSEnumDeclaration") {
      return converter.convert({ ...initial!, type: "TSTypeReference", typeName: initial!.object }, { module });
    }
    const schema = initial && shapeOfValue(this.#constants.evaluate(initial, module), false);
    if (schema) return schema;
    const name = target.name ?? "name";
    const example = module.isTypeScript ? `${name}: string` : `@param {string} ${name}`;
    const message = `The parameter ${module.textOf(target)} has no type.`;
    throw module.problemAt(target.start, message, `Give it one, as in \`${example}\`. ${USE_MCP_TOOL}`);
  }

  /** The fields of a flattened parameter take their defaults from its pattern, and may be described by `@param`. */
  #describeFields(fields: Fields, { target, tag }: Written): Fields {
    return new Map([...fields].map(([name, own]) => {
      const names = [name, `${target.name ?? tag?.name}.${name}`];
      const description = own.schema.description
        ? undefined
        : this.#paramTags.find((t) => names.includes(t.name))?.description;
      const initial = (target.properties?.find(({ key }) => key && nameOf(key) === name)?.value as Node | undefined)
        ?.right;
      const described = field(own.schema, own.optional || initial !== undefined, description);
      return [name, this.#withDefault(described, initial && this.#constants.evaluate(initial, this.#module))];
    }));
  }

  #withDefault({ schema, optional }: Field, value: unknown): Field {
    return { schema: value === undefined ? schema : { ...schema, default: value }, optional };
  }
}
