import { basename, dirname, relative, sep } from "node:path";
import { MISSING_HASH } from "../base/file_hashes.ts";
import { ProblemError, UserError } from "../base/problem.ts";
import { compareText } from "../base/text.ts";
import type { DescribedSource } from "../catalog/types.ts";
import { grantedOnly, isWithin, type Permissions } from "../home/permissions.ts";
import { isToolFile } from "../runtimes/file_kinds.ts";
import type { Describer } from "../runtimes/sources.ts";
import { type Package, type PackedFile, sha256 } from "./archive.ts";
import { describeFiles, problemsAmong, refusal } from "./describe.ts";
import { inspect, isPackageLookup } from "./inspect.ts";
import { checkFileCount, checkSize } from "./limits.ts";
import { checkPaths, FORMAT, type Manifest } from "./manifest.ts";
import { isLocalName, type Release, skillsIn, TOOLS } from "./names.ts";
import { listNeeds } from "./needs.ts";
import type { Selection } from "./selection.ts";

/** Nothing in the result depends on where, when or by whom it was made. */
export async function pack(release: Release, selection: Selection, describer: Describer): Promise<Package> {
  if (selection.toolFiles.length + selection.skillFiles.size === 0) {
    throw new UserError("There is nothing to pack. Name a tool_ file, or a skill's folder.");
  }
  const sources = await describeWithImportedTools(selection.toolFiles, describer);
  const problems = problemsAmong(sources);
  if (problems.length > 0) throw refusal("Cannot pack tools that have problems.", problems);

  const code = [...new Set([...sources.flatMap(filesOf), ...selection.otherFiles])];
  const root = commonFolder(code);
  const pathOf = (file: string): string => TOOLS + relative(root, file).split(sep).join("/");
  const origins = new Map([...code.map((file) => [pathOf(file), file] as const), ...selection.skillFiles]);
  try {
    const files = readFiles(origins);
    const inspected = inspect(files);
    const permissions = new Map(inspected.map(({ path, permissions }) => [path, permissions]));
    const tools = sources.flatMap((described) => {
      const file = pathOf(filesOf(described)[0]);
      return listTools(described, file, permissions.get(file));
    });
    const manifest: Manifest = {
      format: FORMAT,
      name: release.name,
      version: release.version,
      tools: tools.sort((a, b) => compareText(a.id, b.id)),
      skills: skillsIn(files.map(({ path }) => path)),
      needs: listNeeds(inspected, (path) => dirname(origins.get(path)!)),
      files: files.map(({ path, bytes, executable }) => ({
        path,
        sha256: sha256(bytes),
        ...executable && { executable },
      })),
    };
    return { manifest, files };
  } catch (error) {
    if (error instanceof ProblemError) throw refusal("Cannot pack these tools.", [error.problem]);
    throw error instanceof UserError ? new UserError(`Cannot pack these files: ${error.message}`) : error;
  }
}

/** A tool file that another imports is packed, and once installed it is loaded like any other. */
async function describeWithImportedTools(toolFiles: string[], describer: Describer): Promise<DescribedSource[]> {
  const named = await describeFiles(describer, toolFiles);
  const imported = new Set(named.flatMap(filesOf).filter(isToolFile))
    .difference(new Set(named.map((described) => filesOf(described)[0])));
  return [...named, ...await describeFiles(describer, [...imported])];
}

/** The tool file, then its helpers. */
function filesOf({ source }: DescribedSource): string[] {
  const [own, ...imports] = source.files;
  if (!isToolFile(own.path)) {
    throw new UserError(`${source.id} is a link to ${own.path}, which must be named tool_ too in order to be packed.`);
  }
  const helpers = imports.filter(({ path, hash }) => hash !== MISSING_HASH && !isPackageLookup(path));
  return [own, ...helpers].map(({ path }) => path);
}

function commonFolder(files: string[]): string {
  let folder = dirname(files[0] ?? sep);
  while (!files.every((file) => isWithin(file, folder)) && dirname(folder) !== folder) folder = dirname(folder);
  return folder;
}

/** `origins` has the file on disk for each path in the archive. */
function readFiles(origins: Map<string, string>): PackedFile[] {
  const paths = [...origins.keys()].sort(compareText);
  checkFileCount("the package", paths.length);
  let total = 0;
  const files = paths.map((path) => {
    const file = Deno.realPathSync(origins.get(path)!);
    if (isLocalName(basename(file))) {
      throw new UserError(
        `${file} is hidden or may hold secrets, and is never packed.\n` +
          `  Let each user keep secrets in their own ~/.mcp/.env, and give other files a plain name.`,
      );
    }
    const { isFile, size, mode } = Deno.statSync(file);
    if (!isFile) throw new UserError(`${file} is not a regular file.`);
    checkSize(`with ${file}, the package`, total += size);
    return { path, bytes: Deno.readFileSync(file), executable: ((mode ?? 0) & 0o100) !== 0 };
  });
  checkPaths(paths);
  return files;
}

function listTools({ tools }: DescribedSource, file: string, permissions: Permissions | undefined): Manifest["tools"] {
  return tools.map(({ id, name, description, inputSchema, outputSchema }) => ({
    id,
    name,
    description,
    file,
    input_schema: JSON.parse(inputSchema),
    output_schema: JSON.parse(outputSchema ?? "null"),
    permissions: permissions ? grantedOnly(permissions) : null,
  }));
}
