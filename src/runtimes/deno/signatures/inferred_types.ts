// Recognises a type that stands for a library's schema, such as `z.infer<typeof Input>`.
import type { SchemaAddress } from "../marks.ts";
import { type Module, nameOf, type Node } from "../syntax.ts";
import type { Side } from "../libraries/standard_schema.ts";
import type { Declarations } from "./declarations.ts";

/** The libraries' names for the type of what a schema makes, and of what it accepts. */
const SIDES: ReadonlyMap<string, Side> = new Map([
  ...["infer", "output", "TypeOf", "Infer", "InferOutput", "inferOut", "Static"].map((n) => [n, "output"] as const),
  ...["input", "InferInput", "inferIn"].map((name) => [name, "input"] as const),
]);

const DECLARATIONS = /\.d\.(m?)ts$/;

export function inferredType(
  node: Node,
  module: Module,
  declarations: Declarations,
): { address: SchemaAddress; side: Side } | undefined {
  let [query, word]: [Node | undefined, string | undefined] = [undefined, undefined];
  if (node.type === "TSTypeQuery" && node.exprName.right?.name.startsWith("infer")) {
    // ArkType's `typeof Input.infer`.
    [query, word] = [node.exprName.left, node.exprName.right.name];
  } else if (node.type === "TSTypeReference") {
    const declaration = declarations.resolve(node.typeName, module, "type");
    const argument = firstArgumentOf(node);
    // `z.ZodObject<typeof shape>`
    const inner = /ZodObject$/.test(lastNameOf(argument?.typeName)) ? firstArgumentOf(argument!) : argument;
    // Packages have aliases of their own for these.
    const isLibrarys = declaration?.kind === "package" ||
      (declaration?.kind === "code" && DECLARATIONS.test(module.path));
    if (isLibrarys) [query, word] = [inner?.exprName, declaration.name];
  }
  const side = SIDES.get(word ?? "");
  const address = query && side && addressOf(query, module, declarations);
  return address && { address, side: side! };
}

function firstArgumentOf(reference: Node): Node | undefined {
  return (reference.typeArguments ?? reference.typeParameters)?.params[0];
}

function lastNameOf(name: Node | undefined): string {
  return (name?.right ?? name)?.name ?? "";
}

function addressOf(name: Node, module: Module, declarations: Declarations): SchemaAddress | undefined {
  const declaration = declarations.resolve(name, module, "value");
  if (declaration?.kind !== "code") {
    const outer = name.left && addressOf(name.left, module, declarations);
    return outer && { ...outer, path: [...outer.path, name.right.name] };
  }
  const exported = exportNameOf(declaration.nodes[0], declaration.module);
  return {
    ...declaration.module !== declarations.graph.entry &&
      { file: declaration.module.path.replace(DECLARATIONS, ".$1js") },
    ...exported === undefined ? { name: declaration.name, isPrivate: true } : { name: exported },
    path: [],
  };
}

/** A type of the same name is often exported where the variable is not. */
function exportNameOf(variable: Node, module: Module): string | undefined {
  const { name } = variable.id!;
  for (const { type, declaration, specifiers, source, exportKind } of module.statements) {
    if (type !== "ExportNamedDeclaration" || source) continue;
    if (declaration?.declarations?.includes(variable)) return name;
    if (exportKind === "type") continue;
    const specifier = specifiers.find(({ local, exportKind }) => local.name === name && exportKind !== "type");
    if (specifier) return nameOf(specifier.exported!);
  }
  return undefined;
}
