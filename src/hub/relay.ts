// What `serve` usually is: it passes lines between its agent and the hub, and loads nothing else.
import { attempt } from "../base/files.ts";
import { LIMITS } from "../base/limits.ts";
import { within } from "../base/waiting.ts";
import { Home } from "../home/home.ts";
import { tooLongRequest } from "../mcp/refusals.ts";
import { Channel } from "../process/channel.ts";
import { memoryPipes, standardPipe } from "../process/pipes.ts";
import { Conversation } from "./conversation.ts";
import { joinHub } from "./join.ts";
import type { ServeFlags, SessionOpening } from "./protocol.ts";
import { HAS_HUB } from "./socket.ts";

/** Longer than the hub takes to stop a session's servers. */
const CLOSING_MS = 3000;
/** A session that has lost this many hubs may be what ends them. */
const MOST_HUBS = 20;

/** The relay is bundled apart from the rest of the program, so it cannot import this itself. */
type LoadStandalone = () => Promise<typeof import("./standalone.ts")>;

interface Upstream {
  channel: Channel;
  /** Says that no more will be sent. The channel ends once the session has been put away. */
  finish(): void;
}

/**
 * Serves the agent until it goes, and exits. Returns, with nothing read, if these arguments are not a plain `serve` or
 * no hub will have it: the command line's own parser then takes over, to run the session here or say what is wrong.
 */
export async function relay(args: string[], loadStandalone: LoadStandalone): Promise<void> {
  const parsed = HAS_HUB ? parseServe(args) : undefined;
  if (!parsed) return;
  const { home: root, ...flags } = parsed;
  const home = Home.locate(root);
  // This also refuses a home where another user could have put the socket.
  const launchedIn = attempt(() => (home.create(), Deno.cwd()));
  if (launchedIn === undefined) return;
  const opening: SessionOpening = { type: "session", flags, launchedIn, variables: Deno.env.toObject(), pid: Deno.pid };
  let upstream = await hubFor(home, opening);
  if (!upstream) return;

  const conversation = new Conversation();
  /** What the client sends while there is no hub. */
  const held: string[] = [];
  const toHub = (line: string): void => {
    if (!upstream) return void held.push(line);
    const passed = conversation.fromClient(line);
    if (passed !== undefined) upstream.channel.send(passed);
  };
  const client: Channel = new Channel(standardPipe(), LIMITS.messageBytes, {
    onLine: toHub,
    onTooLong: (id) => client.send(tooLongRequest(id)),
    untilReady: () => upstream?.channel.drained(),
  });
  client.ended.then(async () => {
    const last = upstream;
    upstream = undefined;
    last?.finish();
    if (last) await within(CLOSING_MS, last.channel.ended);
    Deno.exit(0);
  });

  for (let hubs = 1;; hubs++) {
    const { channel }: Upstream = upstream;
    channel.listener = {
      onLine(line): void {
        const passed = conversation.fromHub(line);
        if (passed !== undefined) client.send(passed);
      },
      untilReady: () => client.drained(),
    };
    for (const line of conversation.resume()) channel.send(line);
    for (const line of held.splice(0)) toHub(line);

    await channel.ended;
    if (!upstream) return await new Promise(() => {});
    upstream = undefined;
    channel.close();
    for (const line of conversation.failCalls()) client.send(line);
    upstream = (hubs < MOST_HUBS ? await hubFor(home, { ...opening, isResumed: true }) : undefined) ??
      await runHere(home, opening, loadStandalone);
  }
}

async function hubFor(home: Home, opening: SessionOpening): Promise<Upstream | undefined> {
  const link = await joinHub(home, opening);
  return link &&
    {
      channel: link.channel,
      finish: () => void link.channel.drained().then(() => link.socket.closeWrite()).catch(() => {}),
    };
}

/** For a session whose hub has died and cannot be replaced. */
async function runHere(home: Home, { flags, launchedIn }: SessionOpening, load: LoadStandalone): Promise<Upstream> {
  const { serveStandalone } = await load();
  const [near, far] = memoryPipes();
  serveStandalone(home, flags, { pipe: far, launchedIn, isResumed: true }).then(far.close);
  return { channel: new Channel(near, Infinity, { onLine: () => {} }), finish: near.close };
}

/** Knows only the flags that agents' entries have. */
function parseServe(args: string[]): ServeFlags & { home?: string } | undefined {
  const flags: ServeFlags & { home?: string } = {};
  const words = args.flatMap((arg) => /^--\w+=/.test(arg) ? arg.split(/=(.*)/s, 2) : [arg]);
  let commands = 0;
  for (let word; (word = words.shift()) !== undefined;) {
    if (word === "serve" && commands++ === 0) continue;
    const value = words.shift();
    if (value === undefined) return undefined;
    if (word === "--home") flags.home = value;
    else if (commands === 0) return undefined;
    else if (word === "--agent") flags.agent = value;
    else if (word === "--cwd") flags.cwd = value;
    else if (word === "--allow") flags.allow = [...flags.allow ?? [], value];
    else return undefined;
  }
  return commands === 1 ? flags : undefined;
}
