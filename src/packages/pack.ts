import { basename, dirname, relative, sep } from "node:path";
import { MISSING_HASH } from "../base/file_hashes.ts";
import { decodeText, isWithin, statOf } from "../base/files.ts";
import { isError, type Problem, ProblemError, UserError } from "../base/problem.ts";
import { compareText } from "../base/text.ts";
import type { DescribedSource } from "../catalog/types.ts";
import { grantedOnly, type Permissions } from "../trust/permissions.ts";
import { isToolFile } from "../runtimes/file_kinds.ts";
import type { Runtimes } from "../runtimes/registry.ts";
import { SKILL_FILE } from "../skills/find.ts";
import { readFrontmatter } from "../skills/frontmatter.ts";
import { listFiles, type Package, type PackedFile } from "./archive.ts";
import { isPackageLookup } from "../trust/review.ts";
import { describeFiles, problemsAmong, refusal } from "./describe.ts";
import { inspect } from "./inspect.ts";
import { checkFileCount, checkSize } from "./limits.ts";
import { checkPaths, FORMAT, type Manifest } from "./manifest.ts";
import { isLocalName, type Release, SKILLS, skillsIn, TOOLS } from "./names.ts";
import { listNeeds } from "./needs.ts";
import { ownPythonFiles, pythonImportRoot } from "./python.ts";
import type { Selection } from "./selection.ts";

/** Nothing in the package depends on where, when or by whom it was made. `unused` were beside its tools. */
export async function pack(
  release: Release,
  selection: Selection,
  runtimes: Runtimes,
): Promise<Package & { unused: string[] }> {
  if (selection.toolFiles.length + selection.skillFiles.size === 0) {
    throw new UserError("There is nothing to pack. Name a tool_ file, or a skill's folder.");
  }
  const sources = await describeWithImportedTools(selection.toolFiles, runtimes);
  const problems = [...problemsAmong(sources), ...skillProblems(selection)];
  if (problems.length > 0) throw refusal("Cannot pack what has problems.", problems);

  const code = [...new Set([...sources.flatMap(filesOf), ...selection.otherFiles])];
  const importRoots = sources.filter(isPython).flatMap((each) => pythonImportRoot(each.source, filesOf(each)) ?? []);
  const root = commonFolder([...code.map((file) => dirname(file)), ...importRoots]);
  const lostRoot = importRoots.find((folder) => folder !== root);
  if (lostRoot) {
    throw new UserError(`Python tools find their helpers from ${lostRoot}, so all the files must be in it.`);
  }
  const pathOf = (file: string): string => TOOLS + relative(root, file).split(sep).join("/");
  const origins = new Map([...code.map((file) => [pathOf(file), file] as const), ...selection.skillFiles]);
  try {
    const files = readFiles(origins);
    const inspected = await inspect(files, runtimes.context);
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
      files: listFiles(files),
    };
    const taken = new Set(origins.values());
    const unused = selection.besideTools.filter((file) => !taken.has(file) && statOf(file)?.isFile);
    return { manifest, files, unused };
  } catch (error) {
    if (error instanceof ProblemError) throw refusal("Cannot pack these tools.", [error.problem]);
    throw error instanceof UserError ? new UserError(`Cannot pack these files: ${error.message}`) : error;
  }
}

function skillProblems({ skillFiles }: Selection): Problem[] {
  return skillsIn([...skillFiles.keys()]).flatMap((name) => {
    const file = skillFiles.get(`${SKILLS}${name}/${SKILL_FILE}`)!;
    return readFrontmatter(decodeText(Deno.readFileSync(file)), file, name).problems.filter(isError);
  });
}

/** A tool file that another imports is packed, and once installed it is loaded like any other. */
async function describeWithImportedTools(toolFiles: string[], runtimes: Runtimes): Promise<DescribedSource[]> {
  const named = await describeFiles(runtimes, toolFiles);
  const imported = new Set(named.flatMap(filesOf).filter(isToolFile))
    .difference(new Set(named.map((described) => filesOf(described)[0])));
  return [...named, ...await describeFiles(runtimes, [...imported])];
}

/** The tool file, then its helpers. */
function filesOf({ source }: DescribedSource): string[] {
  const [own, ...imports] = source.files;
  if (!isToolFile(own.path)) {
    throw new UserError(`${source.id} is a link to ${own.path}, which must be named tool_ too in order to be packed.`);
  }
  const helpers = imports.filter(({ path, hash }) => hash !== MISSING_HASH && !isPackageLookup(path));
  const paths = [own, ...helpers].map(({ path }) => path);
  return isPython({ source }) ? ownPythonFiles(source, paths) : paths;
}

function isPython({ source }: Pick<DescribedSource, "source">): boolean {
  return source.runtime === "python";
}

function commonFolder(folders: string[]): string {
  let [folder = sep] = folders;
  while (!folders.every((other) => isWithin(other, folder)) && dirname(folder) !== folder) folder = dirname(folder);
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

export function listTools(
  { tools }: DescribedSource,
  file: string,
  permissions: Permissions | undefined,
): Manifest["tools"] {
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
