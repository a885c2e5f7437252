import { basename, dirname, join } from "node:path";
import type { HashedFile } from "../../base/file_hashes.ts";
import { realPathOf, statOf } from "../../base/files.ts";
import { parseJson } from "../../base/json.ts";
import { LIMITS } from "../../base/limits.ts";
import { ProblemError, UserError } from "../../base/problem.ts";
import type { Source } from "../../catalog/types.ts";
import type { Log } from "../../home/log.ts";
import { type Child, startChild } from "../../process/child.ts";
import { runToEnd } from "../../process/run.ts";
import { ChildHost } from "../child_host.ts";
import { isToolFile } from "../file_kinds.ts";
import { importCheckOf } from "../import_check.ts";
import { Indexer, Indexers } from "../indexer.ts";
import type { Urgency } from "../load_queue.ts";
import type { Launch } from "../../process/process_tree.ts";
import type { HostReply, HostRequest } from "../protocol.ts";
import { brokenDescription, type Description, type Host, type Runtime, type RuntimeContext } from "../runtime.ts";
import { withDebugger } from "./debugger.ts";
import { Environments } from "./environments.ts";
import { INSTALL_PYTHON, pythonsOn } from "./interpreter.ts";
import { type PythonLaunch, pythonProcess, unpackRuntime } from "./launch.ts";

/** Python tools. */
export function createRuntime(context: RuntimeContext): Runtime {
  const { home, log, environment } = context;
  const indexers = new Indexers();
  const environments = new Environments(context);

  function start<Request, Reply>(process: Launch, log: Log): Child<Request, Reply> {
    unpackRuntime(home);
    return startChild(process, log, { onStandardStreams: true });
  }

  async function describe(id: string, signal: AbortSignal, urgency?: Urgency): Promise<Description> {
    const grounds: HashedFile[] = [];
    try {
      const launch = await environments.choose(id, grounds);
      const process = pythonProcess("indexer", launch, home, environment());
      const create = (): Indexer =>
        new Indexer(() => start(process, (text) => log(`[loading] ${text}`)), home, LIMITS.loadSeconds);
      const [own, ...others] = grounds;
      // An environment that has been made again needs a new process.
      const key = JSON.stringify([process, others.filter(({ hash }) => hash)]);
      const description = await indexers.describe(key, create, id, signal, urgency);
      // Ours is the earlier reading of the file. If the indexer saw a later one, this is out of date and is done again.
      return { ...description, files: [own, ...description.files.slice(1), ...others], launch };
    } catch (error) {
      if (!(error instanceof ProblemError)) throw error;
      if (!isToolFile(id)) return { files: grounds, tools: [], problems: [], broken: false };
      return brokenDescription(grounds, error.problem);
    }
  }

  return {
    async describe(id, signal, urgency): Promise<Description> {
      const description = await describe(id, signal, urgency);
      if (description.broken && !description.launch) environments.forget();
      return description;
    },

    async readImports(id): Promise<string[]> {
      const { launch, files } = await environments.forReading(id);
      if (!launch) return files;
      unpackRuntime(home);
      const process = pythonProcess("imports", launch, home, environment());
      const { stdout } = await runToEnd(
        { ...process, args: [...process.args, realPathOf(id) ?? id] },
        LIMITS.loadSeconds,
      );
      return [...parseJson(stdout.trim().split("\n").at(-1)!) as string[] | undefined ?? [], ...files];
    },

    startHost(source, options): Host {
      const launch: PythonLaunch = JSON.parse(source.launch);
      const python = stillThere(launch.python, source, options.environment.PATH);
      const process = pythonProcess("host", { ...launch, python }, home, options.environment);
      const child = start<HostRequest, HostReply>(process, (text) => log(`[${basename(source.id)}] ${text}`));
      const isDebugged = options.inspectPort !== undefined;
      const review = importCheckOf(source, home);
      return new ChildHost(isDebugged ? withDebugger(child) : child, source, options, LIMITS.loadSeconds, review);
    },

    serverProcess(source): Launch {
      const launch: PythonLaunch = JSON.parse(source.launch);
      const python = stillThere(launch.python, source, environment().PATH);
      unpackRuntime(home);
      return pythonProcess("server", { ...launch, python }, home, environment());
    },

    finish: () => indexers.finish(),

    close(): void {
      indexers.close();
      environments.close();
    },
  };
}

/** An upgrade of Python takes the old one away, and changes no file of the user's. */
function stillThere(python: string, { id }: Pick<Source, "id">, searchPath: string | undefined): string {
  if (statOf(python)) return python;
  const environment = dirname(dirname(python));
  // No other Python has this one's packages.
  if (statOf(join(environment, "pyvenv.cfg"))) {
    throw new UserError(`The Python in ${environment} does not start. Delete that folder, and make it again.`);
  }
  const [successor] = pythonsOn(searchPath);
  if (!successor) throw new UserError(`${python}, which ran ${id}, has gone. Run \`${INSTALL_PYTHON}\`.`);
  return successor;
}
