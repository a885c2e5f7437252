// The page's side of protocol.ts.
import type { Line, Reply, Topic } from "../protocol.ts";
import type { Routes } from "../routes.ts";

export type Name = keyof Routes;
export type Input<N extends Name> = Parameters<Routes[N]> extends [] ? Record<string, never> : Parameters<Routes[N]>[0];
export type Output<N extends Name> = Awaited<ReturnType<Routes[N]>>;
type EventOf<N extends Name> = Parameters<Routes[N]> extends [unknown, Reply<infer Event>] ? Event : never;

export type Connection = "live" | "lost" | "refused";

const RECONNECT_MS = 2000;
const LOST = "The page has lost mcp-discovery. Run `mcp-discovery ui` again.";

class Refused extends Error {}

/** Takes the token out of the address. Storage is kept apart by port, which a cookie would not be. */
export async function takeToken(): Promise<void> {
  const [, kind, secret] = /^#(token|ticket)=(\w+)$/.exec(location.hash) ?? [];
  if (!kind) return;
  history.replaceState(null, "", "/");
  if (kind === "token") return localStorage.setItem("token", secret);
  const response = await post("token", {}, secret).catch(() => undefined);
  if (response?.ok) localStorage.setItem("token", await response.text());
}

function post(name: string, input: unknown, secret: string | null, signal?: AbortSignal): Promise<Response> {
  const headers = { authorization: `Bearer ${secret}`, "content-type": "application/json" };
  return fetch(`/api/${name}`, { method: "POST", headers, body: JSON.stringify(input), signal });
}

export async function request<N extends Name>(
  name: N,
  input: Input<N>,
  { onEvent, signal }: { onEvent?(event: EventOf<N>): void; signal?: AbortSignal } = {},
): Promise<Output<N>> {
  const lose = (): never => {
    throw signal?.aborted ? signal.reason : new Error(LOST);
  };
  const response = await post(name, input, localStorage.getItem("token"), signal).catch(lose);
  if (!response.ok) throw new (response.status === 401 ? Refused : Error)(await response.text());
  const reader = response.body!.pipeThrough(new TextDecoderStream()).getReader();
  for (let unfinished = "";;) {
    const [first, ...rest] = ((await reader.read().catch(lose)).value ?? lose()).split("\n");
    const lines = [unfinished + first, ...rest];
    unfinished = lines.pop()!;
    for (const line of lines.map((text): Line => JSON.parse(text))) {
      if ("error" in line) throw new Error(line.error);
      if ("result" in line) return line.result as Output<N>;
      onEvent?.(line.event as EventOf<N>);
    }
  }
}

/** Has an event for each topic. */
export const changes = new EventTarget();

export function announce(topic: Topic): void {
  changes.dispatchEvent(new Event(topic));
}

/** A hidden tab hangs up, since a browser allows only six connections to one address. It catches up when shown. */
export function stayLive(folder: string | undefined, report: (connection: Connection) => void): () => void {
  const stop = new AbortController();
  let hangUp = new AbortController();
  function connect(): void {
    hangUp.abort();
    if (document.hidden) return;
    const { signal } = hangUp = new AbortController();
    request("changes", { folder }, { signal, onEvent: (topic) => (report("live"), announce(topic)) }).catch((error) => {
      if (signal.aborted) return;
      report(error instanceof Refused ? "refused" : "lost");
      if (!(error instanceof Refused)) setTimeout(() => signal.aborted || connect(), RECONNECT_MS);
    });
  }
  document.addEventListener("visibilitychange", connect, stop);
  addEventListener("storage", connect, stop);
  connect();
  return () => (stop.abort(), hangUp.abort());
}
