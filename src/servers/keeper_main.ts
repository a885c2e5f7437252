// The keeper role. keeper.ts says what it is for.
import process from "node:process";
import { attempt, openLock } from "../base/files.ts";
import { Home } from "../home/home.ts";
import { openLog } from "../home/log.ts";
import type { HostRequest } from "../runtimes/protocol.ts";
import type { Progress } from "../runtimes/runtime.ts";
import type { Assignment, KeeperReply } from "./keeper.ts";
import { listingPath, makeListingsFolder, readListing } from "./listings.ts";
import { Supervisor, type SupervisorOptions } from "./supervisor.ts";

const running = new Map<number, AbortController>();
let supervisor: Supervisor | undefined;

function send(reply: KeeperReply): void {
  attempt(() => process.connected && process.send!(reply, undefined, {}, () => {}));
}

async function end(): Promise<never> {
  await supervisor?.close();
  Deno.exit(0);
}

function accept({ task, reference, ...job }: Assignment): void {
  const home = new Home(job.home);
  const onTools: SupervisorOptions["onTools"] = (tools) => send({ type: "tools", tools });
  supervisor = new Supervisor(reference, { ...job, home, onTools: task === "serve" ? onTools : undefined });
  // Not the message, which may quote what the server was given.
  const crash = (error: unknown): void => {
    const trace = String(Object(error).stack).split("\n").filter((line) => /^\s+at /.test(line)).join("\n");
    openLog(home)(`[${reference.name}] Its keeper crashed: ${Object(error).name}\n${trace}`);
    end();
  };
  addEventListener("error", (event) => (event.preventDefault(), crash(event.error)));
  addEventListener("unhandledrejection", (event) => (event.preventDefault(), crash(event.reason)));
  if (task === "learn") learn(home, reference.key, supervisor).then(end);
}

/** The daemon, a command and ten agents may all ask at once. Those that had to wait go by what the first one found. */
async function learn(home: Home, key: string, server: Supervisor): Promise<void> {
  makeListingsFolder(home);
  const lock = openLock(`${listingPath(home, key)}.lock`);
  const hadToWait = !lock.tryLockSync(true);
  if (hadToWait) await lock.lock(true);
  const known = readListing(home, key);
  if (!known || (known.fault && (!hadToWait || known.fault.needs))) await server.start();
}

async function serve(request: HostRequest, server: Supervisor): Promise<void> {
  if (request.type === "load") {
    const message = await server.start();
    send(message === undefined ? { type: "loaded" } : { type: "fatal", message });
  } else if (request.type === "cancel") running.get(request.call)?.abort("The caller cancelled it.");
  else if (request.type === "call") {
    const { call, binding } = request;
    const cancellation = new AbortController();
    running.set(call, cancellation);
    const report = (progress: Progress): void => send({ type: "progress", call, progress });
    const outcome = await server.call(JSON.parse(binding), request.arguments, cancellation.signal, report);
    running.delete(call);
    send({ type: "result", call, outcome });
  }
}

export function main(): void {
  process.on("message", (message: Assignment | HostRequest) => {
    if (message.type === "assignment") accept(message);
    else serve(message, supervisor!);
  });
  process.on("disconnect", end);
  if (Deno.build.os !== "windows") Deno.addSignalListener("SIGTERM", end);
}
