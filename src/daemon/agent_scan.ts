// Has the agents' skills, servers or instructions read again whenever something that the last look read has changed.
import { isSameJson } from "../base/json.ts";
import { messageOf } from "../base/problem.ts";
import { Stamps } from "../base/stamps.ts";
import type { Home } from "../home/home.ts";
import type { AnyShareKind } from "../home/selection.ts";
import type { AgentScanReport, SharingChild } from "./sharing_child.ts";
import { Timer } from "./timer.ts";

export const EMPTY_REPORT: AgentScanReport = { servers: [], problems: [], watch: { folders: [], paths: [] } };

/** A report, with the stamps of the files that it came from. An unchanged project then opens with no new scan. */
export interface AgentScanMemory {
  report: AgentScanReport;
  stamps?: string;
}

export interface AgentScanSubject {
  home: Home;
  child: SharingChild;
  kind: AnyShareKind;
  /** `facts` is what else the report depends on, besides files. */
  project?: { root: string; facts(): string };
}

export class AgentScan {
  report: AgentScanReport;
  #stamps: Stamps;
  readonly #timer = new Timer(() => this.#run());
  #isClosed = false;
  /** Runs are counted, so that a request can wait for the first that began after it. */
  #begun = 0;
  #finished = 0;
  #wanted = 0;
  #dueAt = 0;
  #isUrgent = false;

  /** `pauseMs` is the least time between runs that nobody is waiting for. */
  constructor(
    private readonly subject: AgentScanSubject,
    private readonly pauseMs: number,
    initial: AgentScanMemory,
    private readonly onReport: () => void,
  ) {
    this.report = initial.report;
    this.#stamps = new Stamps(initial.stamps);
  }

  get memory(): AgentScanMemory {
    return { report: this.report, stamps: this.isSettled ? this.#stamps.last : undefined };
  }

  get isSettled(): boolean {
    return this.#finished >= this.#wanted;
  }

  get hasReported(): boolean {
    return this.#finished > 0;
  }

  /** Returns a test of whether the report covers all that happened before now. */
  update(isUrgent: boolean): () => boolean {
    const { folders, paths } = this.report.watch;
    const { home, project } = this.subject;
    if (this.#stamps.haveChanged([home.config, home.state, ...folders, ...paths], project?.facts())) {
      this.#wanted = this.#begun + 1;
    }
    this.#isUrgent ||= isUrgent && this.#wanted > this.#begun;
    this.#schedule();
    const wanted = this.#wanted;
    return () => this.#finished >= wanted || this.#isClosed;
  }

  close(): void {
    this.#timer.cancel();
    this.#isClosed = true;
  }

  #schedule(): void {
    if (this.#begun > this.#finished || this.#wanted <= this.#begun) return;
    this.#timer.within(this.#isUrgent ? 0 : Math.max(0, this.#dueAt - performance.now()));
  }

  async #run(): Promise<void> {
    this.#begun++;
    this.#isUrgent = false;
    const { child, kind, project } = this.subject;
    const report = await child.readAgents(kind, project?.root, this.report.servers).catch((error): AgentScanReport => {
      // So that the next look tries again.
      this.#stamps = new Stamps();
      const message = `Cannot look for ${kind} to share: ${messageOf(error)}`;
      return {
        ...this.report,
        problems: [{ file: this.subject.home.root, message, hint: "Run `mcp-discovery share`." }],
      };
    });
    if (this.#isClosed) return;
    const readOthers = !isSameJson(report.watch, this.report.watch);
    this.report = report;
    this.#finished++;
    this.#dueAt = performance.now() + this.pauseMs;
    // What it read for the first time was not being watched.
    if (readOthers) this.update(false);
    else this.#schedule();
    this.onReport();
  }
}
