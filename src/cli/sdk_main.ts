// The role that an agent SDK starts. It runs that agent's calls, and says when the list is worth reading again.
// It is `serve` without MCP, which would hand back the number 5 and the string "5" as the same text.
import { type Opening, PROTOCOL_VERSION, type SdkReply, type SdkRequest } from "../../sdk/typescript/protocol.ts";
import { parseKeepingDigits } from "../base/json.ts";
import { messageOf } from "../base/problem.ts";
import { encodeContent } from "../catalog/codec.ts";
import { EMPTY_CATALOG } from "../catalog/types.ts";
import { Home } from "../home/home.ts";
import { SettingsFile } from "../home/settings.ts";
import { Channel } from "../process/channel.ts";
import { standardPipe } from "../process/pipes.ts";
import { isContent, valueOf } from "../runtimes/deno/results.ts";
import { Backend } from "../session/backend.ts";
import { placeOf } from "../session/folder.ts";
import type { CallResult } from "../session/runner.ts";
import { Session } from "../session/session.ts";
import type { Toolbox } from "../session/toolbox.ts";
import { printError } from "./output.ts";

export function main(): void {
  const running = new Map<number, AbortController>();
  let opened: { session: Session; backend: Backend } | undefined;

  async function receive(request: SdkRequest): Promise<void> {
    if (request.type === "open") opened = await open(request, send);
    else if (request.type === "close") await close();
    else if (request.type === "cancel") running.get(request.call)?.abort();
    else if (request.type === "call" && opened) {
      const { call, id } = request;
      const cancellation = new AbortController();
      running.set(call, cancellation);
      const result = await opened.session.runner.call(id, request.arguments, { signal: cancellation.signal });
      running.delete(call);
      send({ type: "result", call, ...spell(result) });
    }
  }

  async function close(): Promise<never> {
    await Promise.all([opened?.session.close(), opened?.backend.close(), channel.drained()]);
    Deno.exit(0);
  }

  const send = (reply: SdkReply): void => channel.send(JSON.stringify(reply));
  const refuse = (error: unknown): Promise<never> => (send({ type: "refused", error: messageOf(error) }), close());
  const channel = new Channel(standardPipe(), Infinity, {
    onLine: (line) => Promise.try(() => receive(parseKeepingDigits(line, [["arguments"]]) as SdkRequest)).catch(refuse),
  });
  channel.ended.then(close);
}

async function open(
  { version, home: root, cwd, agent, allow, followsProject }: Opening,
  send: (reply: SdkReply) => void,
): Promise<{ session: Session; backend: Backend }> {
  if (version > PROTOCOL_VERSION) throw new Error("it is older than this SDK. Upgrade mcp-discovery.");
  const home = new Home(root);
  home.create();
  const backend = Backend.of(home);
  const session = new Session(backend, { agent, allow, ...placeOf(cwd), ignoresProject: !followsProject });
  const { toolbox } = session;
  const settingsFile = new SettingsFile(home);
  const announce = (): void => {
    const { settings } = settingsFile.read();
    const own = agent === undefined ? undefined : settings?.agents?.[agent];
    const disabled = [...settings?.disabled_tools ?? [], ...own?.disabled_tools ?? []];
    const callable = toolbox.tools().map(({ id }) => id);
    const allowed = settings ? own?.allowed_tools ?? ["*"] : [];
    send({ type: "changed", allowed, disabled, callable, projectTools: encodeProjectTools(toolbox) });
  };

  await session.open((warning) => printError(`warning: ${warning}`));
  await session.prepareForCalls();
  toolbox.onChange(announce);
  announce();
  return { session, backend };
}

/** They are not in shared memory, which holds the user's list alone. */
function encodeProjectTools(toolbox: Toolbox): string {
  const sources = toolbox.daemon.projectSources();
  return encodeContent({ ...EMPTY_CATALOG, tools: toolbox.tools().filter(({ source }) => sources.has(source)) })
    .toBase64();
}

function spell(result: CallResult): Partial<Extract<SdkReply, { type: "result" }>> {
  try {
    const value = valueOf(result);
    return isContent(value) ? { content: value.blocks } : { value };
  } catch (error) {
    return { error: messageOf(error) };
  }
}
