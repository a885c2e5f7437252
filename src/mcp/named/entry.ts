// A named entry, `serve --server NAME`. To its agent it is that server: messages pass through as they are. All that is
// added is the user's switches and the call log.
import { agentNamed } from "../../agents/registry.ts";
import { trimWhenIdle } from "../../base/idle_memory.ts";
import { shorten } from "../../base/text.ts";
import type { DaemonClient } from "../../daemon/client/client.ts";
import type { Caller } from "../../home/access.ts";
import { askSettingFor } from "../../home/ask_setting.ts";
import type { Settings } from "../../home/settings.ts";
import { agentsUnsetValue } from "../../servers/config/adopted_entries.ts";
import { logLabel } from "../../servers/shared_server.ts";
import { CallLog, type KnownCall } from "../../session/call_log.ts";
import type { FailureKind } from "../../session/errors.ts";
import { Toolbox } from "../../session/toolbox.ts";
import { INTERNAL_ERROR } from "../../tools/outcome.ts";
import { type AgentLink, errorAnswer, failedCall, type Id, isModernRequest, type Message } from "../agent_link.ts";
import { Consent } from "./consent.ts";
import { LazyServer } from "./lazy_server.ts";
import { Switches } from "./switches.ts";

export class NamedEntry {
  readonly toolbox: Toolbox;
  readonly server: LazyServer;
  readonly #switches: Switches;
  readonly #consent: Consent;
  readonly #log: CallLog;
  /** How to log the end of each call that is under way, by its request's id. */
  readonly #calls = new Map<Id, { record: ReturnType<CallLog["begin"]>; isApproved?: boolean }>();
  /** As they were at the last call. */
  #settings?: Settings;
  /** The tools that were left out of the last list. Undefined if an earlier hub gave that, so any change may matter. */
  #hidden: string | undefined;

  constructor(
    private readonly daemon: DaemonClient,
    private readonly name: string,
    caller: Caller & { cwd: string },
    private readonly link: AgentLink,
    isResumed: boolean,
  ) {
    this.#hidden = isResumed ? undefined : "";
    const toolbox = this.toolbox = new Toolbox(daemon, caller);
    this.#switches = new Switches(toolbox, name);
    this.#consent = new Consent(link);
    this.#log = new CallLog(toolbox);
    const agent = agentNamed(caller.agent);
    this.server = new LazyServer({
      home: daemon.home,
      name,
      agent: caller.agent,
      user: {
        cwd: caller.cwd,
        variables: toolbox.variables,
        inherits: "all",
        unsetAs: (variable) => agent && agentsUnsetValue(daemon.home, agent, name, variable),
        environment: () => toolbox.environment(),
      },
      onDefinition: (entry) => this.#switches.follow(entry),
      admit: (request) => request.method !== "tools/call" || this.#admit(request),
      toAgent: (message, line, request) => this.#toAgent(message, line, request),
      onFailure: (request, text) => this.#refuse(request, "error", text),
    });
  }

  /** Resolves when the agent has gone, and so has the server. */
  async serve(): Promise<void> {
    const stopListening = this.daemon.onChange(() => this.#noticeChange());
    this.link.start({
      onMessage: (message, line) => this.#fromAgent(message, line),
      onMalformed: () => this.toolbox.log("[serve] A message is not JSON."),
    });
    await this.link.ended;
    stopListening();
    await this.server.close();
    for (const id of this.#calls.keys()) this.#recordFailure(id, "cancelled", "The agent has ended.");
    this.toolbox.close();
  }

  #fromAgent(message: Message, line: string): void {
    const { id, method, params } = message;
    trimWhenIdle();
    if (method === undefined && this.#consent.takeAnswer(message)) return;
    if (method === "notifications/cancelled") {
      this.#recordFailure(params?.requestId as Id, "cancelled", "The call was cancelled.");
      this.#consent.withdraw(params?.requestId as Id);
    } else if (method === "tools/call" && id !== undefined) {
      const toolId = this.#switches.idOf(String(params?.name));
      const known = (): KnownCall => ({ server: this.name, settings: this.#settings });
      this.#calls.set(id, { record: this.#log.begin(toolId, params?.arguments, known) });
    }
    this.server.send(message, line);
  }

  /** Says whether a call may go to the server now. One that needs a yes is sent again when it has that. */
  #admit(request: Message): boolean {
    const underWay = this.#calls.get(request.id!);
    if (underWay?.isApproved) return true;
    const [tool, settings] = [String(request.params?.name), this.#settings = this.#switches.settings()];
    const [id, denial, { agent }] = [
      this.#switches.idOf(tool),
      this.#switches.denialOf(tool, settings),
      this.toolbox.caller,
    ];
    const mustAsk = this.#switches.possibleIdsOf(tool).some((each) => askSettingFor(settings, agent, each) === true);
    if (!denial && !mustAsk) return true;
    if (!underWay) return false;
    if (denial) return this.#refuse(request, "unknown", `The tool "${shorten(tool, 128)}" ${denial}.`), false;

    const call = { id, server: { name: this.name, tool }, args: request.params?.arguments, agent };
    this.#consent.decide(request, call, this.server.opening).then((decision) => {
      if (this.#calls.get(request.id!) !== underWay) return;
      if ("refusal" in decision) return this.#refuse(request, "declined", decision.refusal);
      if ("answer" in decision) return this.#toAgent(decision.answer, undefined, request);
      underWay.isApproved = true;
      this.server.send(decision.request);
    });
    return false;
  }

  #toAgent(message: Message, line?: string, request?: Message): void {
    const { result } = message;
    if (request?.method === "tools/list" && result) {
      const shown = this.#switches.filter(result);
      this.#hidden = String(this.#switches.hidden());
      if (shown !== result) return this.link.send({ ...message, result: shown });
    }
    // Whoever has an answer finds its call in the log.
    if (request?.method === "tools/call") this.#recordAnswer(request, message);
    // An agent that has stopped reading gets its answers, and no more than that is kept for it.
    if (message.id !== undefined || !this.link.isBackedUp) this.link.send(message, line);
  }

  #refuse(request: Message, cause: FailureKind, text: string): void {
    const { id, method } = request;
    if (method === "tools/call") {
      this.#recordFailure(id!, cause, text);
      this.link.send(failedCall(id, text, isModernRequest(request)));
    } else {
      this.toolbox.log(`${logLabel(this.name)} ${text}`);
      this.link.send(errorAnswer(id, INTERNAL_ERROR, text));
    }
  }

  #recordAnswer(request: Message, { id, result, error }: Message): void {
    const hide = this.server.copy?.transport.redactor.output;
    if (hide) this.#log.hideToo(this.name, hide);
    if (!result) return this.#recordFailure(id!, "error", String(error?.message));
    const underWay = this.#calls.get(id!);
    this.#calls.delete(id!);
    // The call goes on in the agent's next request, which is the one to be logged.
    if (result.resultType !== "input_required") {
      underWay?.record({
        kind: "content",
        result: { content: Array.isArray(result.content) ? result.content : [], isError: result.isError === true },
      });
    } else if (underWay?.isApproved) this.#consent.expectAnotherRound(request);
  }

  #recordFailure(id: Id, cause: FailureKind, message: string): void {
    this.#calls.get(id)?.record({ kind: "error", cause, message });
    this.#calls.delete(id);
  }

  #noticeChange(): void {
    this.server.mayBeOutdated = true;
    const hidden = String(this.#switches.hidden());
    if (hidden !== this.#hidden && this.server.announce("tools")) this.#hidden = hidden;
  }
}
