// Chooses the Python that runs a file: one with its header's dependencies, else a .venv's, else the user's own.
import { dirname, join, sep } from "node:path";
import { readBounded } from "../../base/file_cache.ts";
import { FileHashes, hashBytes, type HashedFile } from "../../base/file_hashes.ts";
import { attempt, decodeText, realPathOf, statOf } from "../../base/files.ts";
import { ProblemError } from "../../base/problem.ts";
import { Audit } from "../../home/ownership.ts";
import { PACKAGE_RECORD } from "../../home/package_record.ts";
import { SettingsFile, toolsFolders } from "../../home/settings.ts";
import { awaitingApproval, owningProject } from "../../trust/admit.ts";
import { waiting } from "../../trust/review.ts";
import { isToolFile } from "../file_kinds.ts";
import type { RuntimeContext } from "../runtime.ts";
import { hasDependencies, type Header, readHeader, rejectPermissions } from "./comments.ts";
import { Dependencies, findUv } from "./dependencies.ts";
import {
  baseForUv,
  findPython,
  identifyPython,
  INSTALL_PYTHON,
  OLDEST_PYTHON,
  type Python,
  pythonIn,
} from "./interpreter.ts";
import type { PythonLaunch } from "./launch.ts";

export class Environments {
  readonly #dependencies: Dependencies;
  readonly #settings: SettingsFile;
  /** Asking a Python what it is takes as long as starting an indexer, so good answers are kept. */
  readonly #known = new Map<string, Promise<Python | undefined>>();

  constructor(private readonly context: RuntimeContext) {
    this.#dependencies = new Dependencies(context);
    this.#settings = new SettingsFile(context.home);
  }

  /** Adds to `files` the file itself and then all that the choice depends on, even if it throws a `ProblemError`. */
  async choose(id: string, files: HashedFile[]): Promise<PythonLaunch> {
    const path = realPathOf(id) ?? id;
    const bytes = readBounded(path);
    files.push({ path, hash: hashBytes(bytes) });
    const hashes = new FileHashes();
    const audit = new Audit();
    const refuseIfWaiting = (file: string): void => {
      const isWaiting = awaitingApproval({ id, files }, this.context.home).some(({ path }) => path === file);
      if (isWaiting) throw new ProblemError(waiting(file));
    };
    const dependOn = (path: string): string => {
      files.push({ path, hash: hashes.of(path) });
      const exposure = audit.findExposure([path]);
      if (exposure) throw new ProblemError(exposure);
      refuseIfWaiting(path);
      return files.at(-1)!.hash;
    };
    const { toolsFolder, folders } = this.#surroundingsOf(id, path);
    const text = isToolFile(id) ? decodeText(bytes) : "";
    rejectPermissions(path, text);

    const header = readHeader(path, text);
    if (header && this.#takesUv(header)) {
      refuseIfWaiting(id);
      return { python: await this.#install(path, header, dependOn), toolsFolder };
    }
    const venv = folders.map((folder) => join(folder, ".venv")).find((venv) => dependOn(join(venv, "pyvenv.cfg")));
    if (venv) {
      const hint = `Delete it, and make another with Python ${OLDEST_PYTHON} or later: \`python3 -m venv .venv\`.`;
      const version = files.at(-1)!.hash;
      // Its Python is about to be run. Only the folder is judged: the program itself is a link to the system's.
      const exposure = audit.findExposure([dirname(pythonIn(venv))]);
      if (exposure) dependOn(exposure.file);
      const python = await this.#identify(pythonIn(venv), version);
      return { python: usable(python, { file: path, hint }, `The Python in ${venv} does not start.`), toolsFolder };
    }
    const hint = `Run \`${INSTALL_PYTHON}\`, or the like for your system. ` +
      "If you have one, run `mcp-discovery setup` in a terminal where it is on the PATH.";
    const python = usable(await this.#usersPython(), { file: path, hint }, "There is no Python to run this file.");
    return { python, toolsFolder };
  }

  /** How to read a file's imports with no environment made or run for it, and the files that would decide on one. */
  async forReading(id: string): Promise<{ launch?: PythonLaunch; files: string[] }> {
    const path = realPathOf(id) ?? id;
    const { toolsFolder, folders } = this.#surroundingsOf(id, path);
    const header = attempt(() => readHeader(path, decodeText(readBounded(path))));
    const venv = folders.map((folder) => join(folder, ".venv", "pyvenv.cfg")).find(statOf);
    const python = await this.#usersPython();
    return {
      launch: python?.isSupported ? { python: python.path, toolsFolder } : undefined,
      files: header && this.#takesUv(header) ? [`${path}.lock`] : venv ? [venv] : [],
    };
  }

  /** Looks afresh next time. A failure may lead the user to install another Python. */
  forget(): void {
    this.#known.clear();
  }

  close(): void {
    this.#dependencies.close();
  }

  #takesUv(header: Header): boolean {
    return hasDependencies(header) || findUv(this.context.environment()) !== undefined;
  }

  async #install(path: string, header: Header, dependOn: (path: string) => string): Promise<string> {
    const { python, receipt } = await this.#dependencies.install({
      path,
      header,
      lock: dependOn(`${path}.lock`),
      base: async () => baseForUv(await this.#usersPython()),
    });
    dependOn(receipt);
    const place = {
      file: path,
      line: header.line,
      hint: `Write requires-python = ">=${OLDEST_PYTHON}" in the header.`,
    };
    return usable(await this.#identify(python, ""), place, `${python} does not start.`);
  }

  /** The file's tools folder, and the folders from its own up to that one. */
  #surroundingsOf(id: string, path: string): { toolsFolder?: string; folders: string[] } {
    const roots = toolsFolders(this.#settings.read().settings ?? {}, this.context.home);
    // `check` judges a file from elsewhere as it would be in the tools folder.
    const root = owningProject(id, this.context.home)?.tools ?? roots.find((root) => id.startsWith(`${root}${sep}`)) ??
      roots[0];
    const folders = [dirname(path)];
    for (let folder = dirname(id); folder.startsWith(`${root}${sep}`); folder = dirname(folder)) folders.push(folder);
    // A package imports its own helpers, wherever it is installed, and none of the user's.
    const importRoot = folders.slice(1).findLast((folder) => statOf(join(folder, PACKAGE_RECORD))) ?? root;
    const toolsFolder = importRoot && realPathOf(importRoot);
    const real = [...folders, root].flatMap((folder) => (folder && realPathOf(folder)) ?? []);
    return { toolsFolder, folders: [...new Set(real)] };
  }

  #usersPython(): Promise<Python | undefined> {
    const environment = this.context.environment();
    return this.#remember(`PATH ${environment.PATH}`, () => findPython(environment));
  }

  #identify(command: string, version: string): Promise<Python | undefined> {
    return this.#remember(`${command} ${version}`, () => identifyPython(command, this.context.environment()));
  }

  async #remember(key: string, find: () => Promise<Python | undefined>): Promise<Python | undefined> {
    const asked = this.#known.get(key);
    const known = asked && await asked;
    if (known && statOf(known.path)) return known;
    // Files that are described together share one search.
    if (this.#known.get(key) === asked || !this.#known.has(key)) this.#known.set(key, find());
    return this.#known.get(key);
  }
}

function usable(python: Python | undefined, problem: { file: string; hint: string }, ifMissing: string): string {
  if (python?.isSupported) return python.path;
  const tooOld = `${python?.path} is Python ${python?.version}, and tools need ${OLDEST_PYTHON} or later.`;
  throw new ProblemError({ ...problem, message: python ? tooOld : ifMissing });
}
