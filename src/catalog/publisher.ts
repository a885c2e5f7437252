import { type Segment, sharedMemory } from "../../ffi/shared_memory.ts";
import { attempt, writeAtomically } from "../base/files.ts";
import { messageOf } from "../base/problem.ts";
import type { Home } from "../home/home.ts";
import type { Log } from "../home/log.ts";
import { encodeContent, encodeVersion } from "./codec.ts";
import { Frame } from "./frame.ts";
import { currentSegmentName, newSegmentName, pointerPath, snapshotPath } from "./locations.ts";
import type { CatalogContent } from "./types.ts";

const SMALLEST_CAPACITY = 256 * 1024;

interface OwnSegment {
  name: string;
  segment: Segment;
  frame: Frame;
}

/** Writes the list to shared memory and to the snapshot. Either is enough for readers, so each may fail alone. */
export class CatalogPublisher {
  #current?: OwnSegment;
  #pieces: Uint8Array[] = [];
  #payload?: Uint8Array;
  readonly #failures = new Set<string>();

  constructor(private readonly home: Home, private readonly log: Log, private version: number) {}

  /** Does nothing if the content is what was last published. */
  publish(content: CatalogContent): void {
    const pieces = encodeContent(content);
    if (pieces.length === this.#pieces.length && pieces.every((piece, i) => sameBytes(piece, this.#pieces[i]))) return;
    this.#pieces = pieces;
    this.version = Math.max(this.version + 1, Date.now() * 1000);
    this.#payload = joinBytes([encodeVersion(this.version), ...pieces]);
    this.#write(this.#payload);
  }

  /** Writes the list again if its segment, the pointer to it or the snapshot has been removed or replaced. */
  repair(): void {
    if (!this.#payload) return;
    const own = this.#current;
    const isReachable = own && currentSegmentName(this.home) === own.name &&
      attempt(() => sharedMemory().open(own.name).close() ?? true);
    if (own && !isReachable) this.#leave();
    else if (attempt(() => Deno.statSync(snapshotPath(this.home)))) return;
    this.#write(this.#payload);
  }

  /** Removes the segment. The snapshot stays, for readers and for the next start. */
  close(): void {
    if (this.#current?.name === currentSegmentName(this.home)) attempt(() => Deno.removeSync(pointerPath(this.home)));
    this.#leave();
  }

  #write(payload: Uint8Array): void {
    this.#try("the snapshot", () => writeAtomically(snapshotPath(this.home), Frame.snapshot(payload)));
    this.#try("shared memory", () => {
      if (this.#current && payload.length <= this.#current.frame.capacity) this.#current.frame.write(payload);
      else this.#moveToNewSegment(payload);
    });
    // Setting the times needs no disk space, unlike a write.
    attempt(() => Deno.utimeSync(pointerPath(this.home), new Date(), new Date()));
  }

  /** macOS sizes a segment once, so a list that outgrows one moves to another. */
  #moveToNewSegment(payload: Uint8Array): void {
    const previous = this.#current;
    const abandoned = currentSegmentName(this.home);
    this.#current = undefined;
    try {
      const name = newSegmentName();
      const capacity = Math.max(SMALLEST_CAPACITY, 2 * payload.length);
      const segment = sharedMemory().create(name, Frame.sizeFor(capacity));
      this.#current = { name, segment, frame: Frame.initialise(segment.memory, capacity) };
      this.#current.frame.write(payload);
      writeAtomically(pointerPath(this.home), `${name}\n`);
    } catch (error) {
      this.#leave();
      // An empty pointer sends readers to the snapshot, and can still be touched to wake them.
      attempt(() => Deno.writeTextFileSync(pointerPath(this.home), "", { mode: 0o600 }));
      throw error;
    } finally {
      if (previous) release(previous);
      if (abandoned) attempt(() => sharedMemory().unlink(abandoned));
    }
  }

  #leave(): void {
    if (this.#current) release(this.#current);
    this.#current = undefined;
  }

  #try(place: string, write: () => void): void {
    try {
      write();
      this.#failures.delete(place);
    } catch (error) {
      if (!this.#failures.has(place)) this.log(`Cannot publish the list to ${place}: ${messageOf(error)}`);
      this.#failures.add(place);
    }
  }
}

function release({ name, segment, frame }: OwnSegment): void {
  frame.retire();
  segment.close();
  sharedMemory().unlink(name);
}

function sameBytes(a: Uint8Array, b: Uint8Array): boolean {
  return a === b || (a.length === b.length && a.every((byte, index) => byte === b[index]));
}

function joinBytes(pieces: Uint8Array[]): Uint8Array {
  const joined = new Uint8Array(pieces.reduce((length, piece) => length + piece.length, 0));
  pieces.reduce((offset, piece) => (joined.set(piece, offset), offset + piece.length), 0);
  return joined;
}
