// Finds what a name refers to, through imports and re-exports.
import { type ModuleGraph, SDK } from "../module_graph.ts";
import { declarationIn, type Module, nameOf, type Node } from "../syntax.ts";
import type { Tag } from "../../comments/tags.ts";
import { isDocComment, parseDocComment } from "./doc_comment.ts";

/** Types and values have separate names: `type Unit = typeof Unit[number]` is common. */
export type Namespace = "type" | "value";

export type Declaration =
  /** More than one node is an interface that is declared in parts. */
  | { kind: "code"; name: string; module: Module; nodes: Node[] }
  | { kind: "typedef"; name: string; module: Module; tag: Tag; properties: Tag[] }
  | { kind: "module"; module: Module }
  | { kind: "package"; name: string; specifier: string; importer: Module };

const DECLARES: Record<Namespace, string[]> = {
  type: ["TSInterfaceDeclaration", "TSTypeAliasDeclaration", "TSEnumDeclaration", "ClassDeclaration"],
  value: ["VariableDeclarator", "TSEnumDeclaration", "FunctionDeclaration", "TSDeclareFunction"],
};

/** How many packages may hand one type on. They can do so in a circle. */
const MOST_PACKAGES = 10;

export interface Export {
  /** The name in this module, or in the one that it is re-exported `from`. An anonymous default export has none. */
  local?: string;
  from?: string;
  start: number;
}

function declaredIn(statement: Node): Node[] {
  const declaration = declarationIn(statement);
  return declaration.declarations ?? [declaration];
}

/** Every tool of a file asks for these. */
const knownExports = new WeakMap<Module, ReadonlyMap<string, Export>>();

export function exportsOf(module: Module): ReadonlyMap<string, Export> {
  if (!knownExports.has(module)) knownExports.set(module, findExports(module));
  return knownExports.get(module)!;
}

function findExports(module: Module): Map<string, Export> {
  const exports = new Map<string, Export>();
  for (const statement of module.statements) {
    const { type, start, declaration, source } = statement;
    const from = source?.value as string | undefined;
    if (type === "ExportDefaultDeclaration") {
      exports.set("default", { local: declaration!.id?.name ?? declaration!.name, start });
    } else if (type === "ExportAllDeclaration" && statement.exported) {
      exports.set(nameOf(statement.exported), { local: "*", from, start });
    } else if (type === "ExportNamedDeclaration") {
      for (const { id } of declaration ? declaredIn(statement) : []) {
        if (id) exports.set(id.name, { local: id.name, start });
      }
      for (const { local, exported } of statement.specifiers) {
        exports.set(nameOf(exported!), { local: nameOf(local), from, start });
      }
    }
  }
  return exports;
}

export function isFromSdk(declaration: Declaration | undefined, name: string): boolean {
  return declaration?.kind === "package" && declaration.specifier === SDK && declaration.name === name;
}

export class Declarations {
  readonly #found = new Map<string, Declaration | undefined>();

  constructor(readonly graph: ModuleGraph) {}

  /** Resolves `Name`, `namespace.Name` or `import("./file.js").Name`. */
  resolve(reference: Node, module: Module, namespace: Namespace): Declaration | undefined {
    if (reference.type === "Identifier") return this.local(reference.name, module, namespace);
    if (reference.type === "TSImportType") {
      const specifier = (reference.argument.literal ?? reference.argument).value as string;
      return this.#imported(reference.qualifier?.name ?? "*", specifier, module, namespace);
    }
    const [outer, inner] = [reference.left ?? reference.object, reference.right ?? reference.property];
    const container = outer && this.resolve(outer, module, namespace);
    if (container?.kind === "package") return { ...container, name: inner.name };
    return container?.kind === "module" ? this.#exported(inner.name, container.module, namespace) : undefined;
  }

  /** Follows a type into its package, or through an alias, as far as that can be read. */
  within(declaration: Declaration | undefined, steps = 0): Declaration | undefined {
    if (declaration?.kind !== "package" || steps > MOST_PACKAGES) return declaration;
    const module = this.graph.typesNamed(declaration.specifier, declaration.importer);
    return this.within(module && this.#exported(declaration.name, module, "type"), steps + 1) ?? declaration;
  }

  local(name: string, module: Module, namespace: Namespace): Declaration | undefined {
    return this.#once(`${namespace} ${name} in ${module.path}`, () => {
      const nodes = module.statements.flatMap(declaredIn)
        .filter((node) => node.id?.name === name && DECLARES[namespace].includes(node.type));
      if (nodes.length > 0) return { kind: "code", name, module, nodes };
      return this.#importedAs(name, module, module.statements, namespace) ??
        (namespace === "type" ? this.#documented(name, module) : undefined);
    });
  }

  /** Remembers each answer. A question that leads back to itself, as circular re-exports do, has none. */
  #once(question: string, answer: () => Declaration | undefined): Declaration | undefined {
    if (!this.#found.has(question)) this.#found.set(question, undefined).set(question, answer());
    return this.#found.get(question);
  }

  #importedAs(name: string, module: Module, statements: Node[], namespace: Namespace): Declaration | undefined {
    for (const { specifiers, source } of statements.filter(({ type }) => type === "ImportDeclaration")) {
      const match = specifiers.find(({ local }) => local.name === name);
      if (!match) continue;
      const original = match.imported
        ? nameOf(match.imported)
        : match.type === "ImportDefaultSpecifier"
        ? "default"
        : "*";
      return this.#imported(original, source!.value as string, module, namespace);
    }
    return undefined;
  }

  #imported(name: string, specifier: string, importer: Module, namespace: Namespace): Declaration | undefined {
    const module = this.graph.typesFrom(specifier, importer);
    if (!module) return { kind: "package", name, specifier, importer };
    return name === "*" ? { kind: "module", module } : this.#exported(name, module, namespace);
  }

  #exported(name: string, module: Module, namespace: Namespace): Declaration | undefined {
    return this.#once(`${namespace} ${name} from ${module.path}`, () => {
      const { local, from } = exportsOf(module).get(name) ?? {};
      if (local !== undefined) {
        return from === undefined
          ? this.local(local, module, namespace)
          : this.#imported(local, from, module, namespace);
      }
      const reexported = module.statements.filter(({ type, exported }) => type === "ExportAllDeclaration" && !exported)
        .map(({ source }) => this.#imported(name, source!.value as string, module, namespace))
        .find((declaration) => declaration && declaration.kind !== "package");
      // JSDoc types, and all that a declaration file declares, are exported without saying so.
      return reexported ?? (namespace === "type" ? this.local(name, module, namespace) : undefined);
    });
  }

  /** A `@typedef` or an `@import`. */
  #documented(name: string, module: Module): Declaration | undefined {
    for (const { tags } of module.comments.filter(isDocComment).map(parseDocComment)) {
      for (const [index, tag] of tags.entries()) {
        if (tag.tag === "typedef" && tag.name === name) {
          const end = tags.findIndex((next, position) => position > index && next.tag === "typedef");
          const properties = tags.slice(index + 1, end < 0 ? undefined : end).filter((next) => /^prop/.test(next.tag));
          return { kind: "typedef", name, module, tag, properties };
        }
        if (tag.tag !== "import") continue;
        const { statements } = module.fragment(`import ${tag.type && `{${tag.type}}`} ${tag.text}`, tag.offset);
        const imported = this.#importedAs(name, module, statements, "type");
        if (imported) return imported;
      }
    }
    return undefined;
  }
}
