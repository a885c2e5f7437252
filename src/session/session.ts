// One agent's use of the tools, apart from any process. The hub, a standalone `serve`, `call` and the SDKs all use this.
import type { Caller } from "../home/access.ts";
import type { Log } from "../home/log.ts";
import { isUpstream } from "../servers/shared_server.ts";
import type { Backend } from "./backend.ts";
import { FileProvider } from "./file_provider.ts";
import { Offers } from "./offers.ts";
import { Runner } from "./runner.ts";
import { ServerProvider } from "./server_provider.ts";
import { Toolbox } from "./toolbox.ts";

export interface SessionOptions extends Caller {
  /** The folder that tools run in. */
  cwd: string;
  /** Makes hosts wait for a debugger on this port, and lifts the time limit. */
  inspectPort?: number;
}

export class Session {
  /** What it may see. */
  readonly toolbox: Toolbox;
  /** Calls tools. */
  readonly runner: Runner;
  /** Servers' prompts, resources and instructions. */
  readonly offers: Offers;
  readonly servers: ServerProvider;
  readonly #files: FileProvider;
  #isClosed = false;

  /** `echo` hears what goes to the log, such as what tools print. */
  constructor(private readonly backend: Backend, readonly options: SessionOptions, echo?: Log) {
    const { cwd, inspectPort } = options;
    this.toolbox = new Toolbox(backend.daemon, options, echo);
    this.#files = new FileProvider(this.toolbox, backend.idleHosts, { cwd, inspectPort, spare: backend.spare });
    this.servers = new ServerProvider(backend, this.toolbox, cwd);
    this.runner = new Runner(this.toolbox, { files: this.#files, servers: this.servers }, options);
    this.offers = new Offers(this.toolbox, this.servers);
  }

  /** Has what has outlived its `ttlMs` listed again in the background. No server is started for that. */
  refreshStaleListings(): void {
    this.backend.startedServers?.refreshStale(this.servers.user);
    this.toolbox.refreshStaleRemotes();
  }

  /** Gets ready for the first call, and loads the code for later ones before an upgrade can remove it. */
  async prepareForCalls(): Promise<void> {
    const { toolbox, backend } = this;
    const { sources } = backend.daemon.catalog();
    const names = new Set(["deno", ...sources.filter((source) => !isUpstream(source)).map(({ runtime }) => runtime)]);
    await Promise.allSettled([...names].map(async (name) => {
      const runtime = await toolbox.runtimes.get(name);
      if (backend.spare && !this.#isClosed) runtime.prepareSpare?.(backend.spare, toolbox.environment());
    }));
    if (sources.some(isUpstream)) await backend.servers().catch(() => {});
  }

  /** Resolves when its own hosts and servers have gone. */
  async close(): Promise<void> {
    this.#isClosed = true;
    this.toolbox.close();
    await Promise.all([this.#files.close(), this.servers.close()]);
  }
}
