// Where a hub listens: a socket in `run/`, which only the user can enter.
import {
  closeDescriptor,
  connectUnix,
  peerPid,
  receiveWithDescriptors,
  resourceProfile,
  sendWithDescriptors,
  untilReadable,
} from "../../ffi/descriptors.ts";
import { joinBytes } from "../base/bytes.ts";
import { attempt, decodeText, namesIn, readTextIfAny } from "../base/files.ts";
import { buildId, executable } from "../install/program.ts";
import type { HubRequest } from "./protocol.ts";

/** Windows cannot pass descriptors over a socket. */
export const HAS_HUB = Deno.build.os !== "windows";

/** A hub that is frozen, or too busy to be of use, is done without. */
export const ANSWER_MS = 5000;

/**
 * Each build and each Deno has its own hub, so an upgrade leaves open sessions where they are. So has each `nice`,
 * `ulimit` and set of processors, since tools inherit those from the hub.
 */
export function socketName(): string {
  return `hub-${buildId()}-${shortHashOf(`${executable()}\0${resourceProfile()}`)}.sock`;
}

/** FNV-1a. A library's SHA-256 or CRC builds its tables as it loads, which adds 2 ms to every entry's start. */
function shortHashOf(text: string): string {
  const hash = new TextEncoder().encode(text).reduce((hash, byte) => Math.imul(hash ^ byte, 0x01000193), 0x811c9dc5);
  return (hash >>> 0).toString(16);
}

export function socketsIn(runFolder: string): string[] {
  return namesIn(runFolder).filter((name) => /^hub-.*\.sock$/.test(name));
}

/** A socket's path may be only about 100 bytes long, so it is given from within its folder. */
export function fromWithin<T>(folder: string, useSocket: () => T): T {
  const before = attempt(() => Deno.cwd());
  Deno.chdir(folder);
  try {
    return useSocket();
  } finally {
    Deno.chdir(before ?? "/");
  }
}

/** A connection to a hub, from a command or a `serve`. */
export class HubConnection {
  /** Undefined if it is in another PID namespace. */
  readonly pid: number | undefined;
  /** The hub has left a question unanswered, without hanging up. */
  isSilent = false;
  #unread: Uint8Array = new Uint8Array();

  private constructor(readonly fd: number) {
    this.pid = peerPid(fd);
  }

  /** Undefined if no hub listens there. */
  static open(runFolder: string, name: string): HubConnection | undefined {
    const fd = attempt(() => fromWithin(runFolder, () => connectUnix(name)));
    return fd === undefined ? undefined : new HubConnection(fd);
  }

  say(request: HubRequest, descriptors?: number[]): void {
    sendWithDescriptors(this.fd, `${JSON.stringify(request)}\n`, descriptors);
  }

  /** The hub's next message. Undefined if it has gone, or does not answer. */
  async hear<Message>(): Promise<Message | undefined> {
    while (!this.#unread.includes(10)) {
      this.isSilent = this.#isStopped() || !await untilReadable(this.fd, ANSWER_MS);
      const bytes = this.isSilent ? undefined : receiveWithDescriptors(this.fd).bytes;
      if (!bytes?.length) return undefined;
      this.#unread = joinBytes([this.#unread, bytes]);
    }
    const end = this.#unread.indexOf(10) + 1;
    const line = decodeText(this.#unread.subarray(0, end));
    this.#unread = this.#unread.subarray(end);
    return attempt(() => JSON.parse(line));
  }

  close(): void {
    closeDescriptor(this.fd);
  }

  /** Linux tells of a process that has been stopped, which saves waiting for it. */
  #isStopped(): boolean {
    return /\) T [^)]*$/.test(readTextIfAny(`/proc/${this.pid}/stat`) ?? "");
  }
}
