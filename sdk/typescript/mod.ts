/**
 * Keeps your own agent supplied with the tools that mcp-discovery finds.
 * @module
 */
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { decodeList, readList } from "./catalog.ts";
import type { ToolDescription, ToolsList } from "./generated/discovery_pb.ts";
import { PROTOCOL_VERSION, type Rules } from "./protocol.ts";
import { Runner } from "./runner.ts";

export { Content, ToolError } from "./runner.ts";

/** How often to look at the list, and for the program, while there is no program to say that something has changed. */
const RETRY_MS = 1000;

/** One entry of the list. Call it with its arguments; it rejects with a `ToolError` if it fails. */
export interface Tool {
  <Result = unknown>(args?: Record<string, unknown>, options?: { signal?: AbortSignal }): Promise<Result>;
  readonly id: string;
  readonly name: string;
  readonly description: string;
  readonly inputSchema: Record<string, unknown>;
  readonly outputSchema: Record<string, unknown> | undefined;
  /** Microseconds since the Unix epoch. */
  readonly lastModified: number;
  readonly source: string;
  readonly readOnly: boolean | undefined;
  readonly destructive: boolean | undefined;
  readonly idempotent: boolean | undefined;
}

/** Your agent's own table of tools. Its methods are called one at a time, and may be async. */
export interface ToolRegistry {
  /** Adds a tool, or replaces the one with its id. */
  registerTool(tool: Tool): unknown;
  unregisterTool(id: string): unknown;
}

export interface DiscoveryOptions {
  /** A name for the call log, whose settings in config.json then apply. */
  agent?: string;
  /** The folder that tools run in, which also decides the project. By default, the current one. */
  cwd?: string;
  /** By default `$MCP_DISCOVERY_HOME`, else `~/.mcp`. */
  home?: string;
  /** How to start mcp-discovery, where it cannot be found. */
  command?: string[];
}

export interface Discovery extends AsyncDisposable {
  /** Stops following, and ends any calls that are running. The registry is left as it is, and hears no more. */
  stop(): Promise<void>;
}

/**
 * Registers the tools that there are now, then follows their changes until it is stopped.
 * @param allowedTools Ids or globs. Left out, it means all, and an empty list means none.
 */
export async function autoDiscoverTools(
  registry: ToolRegistry,
  allowedTools?: readonly string[] | null,
  { agent, cwd = ".", home = Deno.env.get("MCP_DISCOVERY_HOME"), command }: DiscoveryOptions = {},
): Promise<Discovery> {
  if (typeof allowedTools === "string") throw new TypeError('allowedTools is a list, as in ["git_*"].');
  for (const method of ["registerTool", "unregisterTool"] as const) {
    if (typeof registry?.[method] !== "function") throw new TypeError(`The registry has no ${method} method.`);
  }
  if (!Deno.statSync(cwd).isDirectory) throw new TypeError(`cwd names ${resolve(cwd)}, which is not a folder.`);
  const root = home ? resolve(home.replace(/^~(?=$|[/\\])/, () => homedir())) : join(homedir(), ".mcp");
  const allow = [...allowedTools ?? ["*"]];
  const opening = {
    type: "open",
    version: PROTOCOL_VERSION,
    home: root,
    cwd: resolve(cwd),
    allow,
    agent,
    followsProject: true,
  } as const;

  // Only the program reads config.json. Until it has, a named agent cannot know what it may use.
  let rules: Rules = { allowed: agent ? [] : ["*"], disabled: [] };
  let list: ToolsList | undefined;
  let registered = new Map<string, string>();
  let updates = Promise.resolve();
  let isUpdateWaiting = false;
  let isStopped = false;
  let complaint: string | undefined;
  let retry: ReturnType<typeof setTimeout> | undefined;
  const runner = new Runner(opening, command, (heard) => {
    rules = heard ?? rules;
    scheduleUpdate();
  });

  function scheduleUpdate(): Promise<void> {
    if (isUpdateWaiting) return updates;
    isUpdateWaiting = true;
    return updates = updates.then(update);
  }

  async function update(): Promise<void> {
    isUpdateWaiting = false;
    const failure = await runner.start().then(() => undefined, ({ message }: Error) => message);
    clearTimeout(retry);
    if (isStopped) return;
    if (failure && failure !== complaint) console.warn(failure);
    complaint = failure;
    if (failure) retry = setTimeout(scheduleUpdate, RETRY_MS);

    const found = readList(root);
    if (found && found.version > (list?.version ?? 0n)) list = found;
    const [asked, allowed, disabled] = [allow, rules.allowed, rules.disabled].map(globsOf);
    // With no program to renew them, the callable ids would hide every later tool.
    const callable = !failure && rules.callable && new Set(rules.callable);
    const projectTools = decodeList(rules.projectTools ?? "").tools;
    const byId = new Map([...list?.tools ?? [], ...projectTools].map((entry) => [entry.id, entry]));
    const offered = [...byId.values()].filter(({ id }) =>
      callable ? callable.has(id) : asked.test(id) && allowed.test(id) && !disabled.test(id)
    );
    const previous = registered;
    registered = new Map(offered.map((entry) => [entry.id, JSON.stringify(fieldsOf(entry))]));
    for (const id of previous.keys()) if (!registered.has(id)) await tell(id, () => registry.unregisterTool(id));
    for (const entry of offered.filter(({ id }) => previous.get(id) !== registered.get(id))) {
      await tell(entry.id, () => registry.registerTool(toolFrom(entry, runner)));
    }
  }

  async function tell(id: string, change: () => unknown): Promise<void> {
    try {
      if (!isStopped) await change();
    } catch (error) {
      console.error(`The registry failed on the tool ${id}:`, error);
    }
  }

  function stop(): Promise<void> {
    isStopped = true;
    clearTimeout(retry);
    return runner.close();
  }

  await scheduleUpdate();
  return { stop, [Symbol.asyncDispose]: stop };
}

function globsOf(patterns: string[]): RegExp {
  const translate = (part: string): string => part[0] === "*" ? ".*" : part === "?" ? "." : RegExp.escape(part);
  return new RegExp(`^(?:${patterns.map((pattern) => pattern.replace(/\*+|\?|[^*?]+/g, translate)).join("|")})$`);
}

function fieldsOf(entry: ToolDescription): { [Field in keyof Tool]: Tool[Field] } {
  const { id, name, description, source, readOnly, destructive, idempotent } = entry;
  const [inputSchema, outputSchema] = [entry.inputSchema, entry.outputSchema]
    .map((bytes) => bytes.length > 0 ? JSON.parse(new TextDecoder().decode(bytes)) : undefined);
  const lastModified = Number(entry.lastModified);
  return { id, name, description, inputSchema, outputSchema, lastModified, source, readOnly, destructive, idempotent };
}

function toolFrom(entry: ToolDescription, runner: Runner): Tool {
  const { id } = entry;
  const call = async (args = {}, { signal }: { signal?: AbortSignal } = {}): Promise<unknown> =>
    (await runner.start()).call(id, args, signal);
  // A function's own `name` can be redefined, but not assigned.
  return Object.defineProperties(call, Object.getOwnPropertyDescriptors(fieldsOf(entry))) as Tool;
}
