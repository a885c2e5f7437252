// The role that an agent SDK starts. It runs that agent's calls, and says when the list is worth reading again.
// It is `serve` without MCP, which would hand back the number 5 and the string "5" as the same text.
import process from "node:process";
import { onLines } from "../../sdk/typescript/lines.ts";
import { type Opening, PROTOCOL_VERSION, type SdkReply, type SdkRequest } from "../../sdk/typescript/protocol.ts";
import { messageOf } from "../base/problem.ts";
import { DaemonClient } from "../daemon/client.ts";
import { Home } from "../home/home.ts";
import { SettingsFile } from "../home/settings.ts";
import { type CallResult, Runner } from "../session/runner.ts";
import { Toolbox } from "../session/toolbox.ts";
import { isContent, valueOf } from "../runtimes/deno/results.ts";
import { catchUp, workingFolder } from "./daemon_access.ts";

interface Session {
  toolbox: Toolbox;
  runner: Runner;
}

export function main(): void {
  const running = new Map<number, AbortController>();
  let session: Session | undefined;

  async function receive(request: SdkRequest): Promise<void> {
    if (request.type === "open") session = await open(request);
    else if (request.type === "close") await close();
    else if (request.type === "cancel") running.get(request.call)?.abort();
    else if (request.type === "call" && session) {
      const { call, id } = request;
      const cancellation = new AbortController();
      running.set(call, cancellation);
      const result = await session.runner.call(id, request.arguments, { signal: cancellation.signal });
      running.delete(call);
      send({ type: "result", call, ...spell(result) });
    }
  }

  async function close(): Promise<never> {
    session?.toolbox.close();
    await session?.runner.close();
    Deno.exit(0);
  }

  const refuse = (error: unknown): void => send({ type: "refused", error: messageOf(error) }, close);
  onLines(process.stdin, (line) => Promise.try(() => receive(JSON.parse(line))).catch(refuse));
  process.stdin.once("end", close);
  process.stdout.on("error", close);
}

async function open({ version, home: root, cwd, agent, allow }: Opening): Promise<Session> {
  if (version > PROTOCOL_VERSION) throw new Error("it is older than this SDK. Upgrade mcp-discovery.");
  const home = new Home(root);
  home.create();
  const daemon = new DaemonClient(home);
  const toolbox = new Toolbox(daemon, { agent, allow });
  const runner = new Runner(toolbox, { cwd: workingFolder(cwd) });
  const settingsFile = new SettingsFile(home);
  const announce = (): void => {
    const { settings } = settingsFile.read();
    const own = agent === undefined ? undefined : settings?.agents?.[agent];
    const disabled = [...settings?.disabled_tools ?? [], ...own?.disabled_tools ?? []];
    const callable = toolbox.tools().map(({ id }) => id);
    send({ type: "changed", allowed: settings ? own?.allowed_tools ?? ["*"] : [], disabled, callable });
  };

  await catchUp(daemon);
  await toolbox.prepareForCalls();
  daemon.keepAlive();
  toolbox.onChange(announce);
  announce();
  return { toolbox, runner };
}

function spell(result: CallResult): Partial<Extract<SdkReply, { type: "result" }>> {
  try {
    const value = valueOf(result);
    return isContent(value) ? { content: value.blocks } : { value };
  } catch (error) {
    return { error: messageOf(error) };
  }
}

function send(reply: SdkReply, onSent?: () => void): void {
  process.stdout.write(`${JSON.stringify(reply)}\n`, onSent);
}
