import validRange from "semver/ranges/valid.js";
import { isWithin, statOf } from "../../../base/files.ts";
import { LIMITS } from "../../../base/limits.ts";
import { UserError } from "../../../base/problem.ts";
import { guardedPaths } from "../../../trust/guarded.ts";
import { expandPath } from "../../../home/home.ts";
import { type Package, readArchive, readArchiveFile } from "../../../packages/archive.ts";
import { examine, install, type InstallPlan, planInstall } from "../../../packages/install.ts";
import { isPackageName, labelOf } from "../../../packages/names.ts";
import { findMissingNeeds } from "../../../packages/needs.ts";
import { Registry } from "../../../packages/registry.ts";
import { LocalPackages } from "../../../packages/local_packages.ts";
import { Toolbox } from "../../../session/toolbox.ts";
import { ask } from "../../ask.ts";
import { type Invocation, UsageError } from "../../command.ts";
import { reachDaemon } from "../../daemon_access.ts";
import { print, printError, printJson, printProblems } from "../../output.ts";
import { ProgressLine } from "../../progress.ts";
import { formatPreview, previewOf } from "./preview.ts";

type Options = { from?: string; yes?: boolean; json?: boolean };

export async function run({ home, args: [source], options }: Invocation<Options>): Promise<number> {
  const found = await (options.from === undefined ? openFile(source) : download(source, options.from));
  const label = labelOf(found.manifest);
  const daemon = await reachDaemon(home);
  const toolbox = new Toolbox(daemon, {});
  const { runtimes } = toolbox;
  const candidate = await examine(found, runtimes);
  const planOn = async (local: LocalPackages): Promise<InstallPlan> => {
    await daemon.refresh();
    return planInstall(candidate, local, daemon.catalog());
  };

  // The lock on packages is not held while the question waits for an answer.
  const plan = await LocalPackages.use(home, planOn);
  const missing = findMissingNeeds(candidate.toolFiles, candidate.manifest, plan.folder, toolbox.environment());
  const preview = previewOf(candidate, plan, missing, guardedPaths(home, daemon.catalog().sources));
  const report = (text: string, installed: boolean): void =>
    options.json ? printJson({ ...preview, installed }) : print(text);
  if (plan.isInPlace) {
    report(`${label} is already installed.`, true);
    return 0;
  }

  if (!options.json) print(formatPreview(preview));
  if (!options.yes && (options.json || !ask("Install it, and run its code?"))) {
    const canAsk = Deno.stdin.isTerminal() && !options.json;
    report(`Nothing was installed.${canAsk ? "" : " To go ahead, run this again with --yes."}`, false);
    return 1;
  }

  await LocalPackages.use(home, async (local) => {
    await install(candidate, local, { runtimes, missing, replan: () => planOn(local) }).finally(() => toolbox.close());
    await daemon.refresh({}, { timeoutMs: 1000 * LIMITS.downloadSeconds });
  });
  report(`Installed ${label}.`, true);
  printProblems(daemon.catalog().problems.filter(({ file }) => isWithin(file, plan.folder)), printError);
  return 0;
}

function openFile(source: string): Promise<Package> {
  const file = expandPath(source);
  if (statOf(file)?.isFile) return readArchive(readArchiveFile(file), file);
  throw new UserError(`There is no file ${file}. To install from a registry, write NAME[@VERSION] --from DEST.`);
}

async function download(source: string, destination: string): Promise<Package> {
  const [, name, version] = /^([^@]*)(?:@(.*))?$/s.exec(source)!;
  const wanted = version === "latest" ? undefined : version;
  if (!isPackageName(name) || (wanted !== undefined && !validRange(wanted))) {
    throw new UsageError(`With --from, give NAME or NAME@VERSION, such as file-utils@1.0.0, not "${source}".`);
  }
  using progress = new ProgressLine("Downloading");
  return await (await Registry.open(destination, progress.update)).fetch(name, wanted);
}
