import { sharedMemory } from "../../ffi/shared_memory.ts";
import { joinBytes, sameBytes } from "../base/bytes.ts";
import { attempt, clearWayFor, statOf, writeAtomically } from "../base/files.ts";
import { messageOf } from "../base/problem.ts";
import type { Home } from "../home/home.ts";
import type { Log } from "../home/log.ts";
import { encodePieces, encodeVersion } from "./codec.ts";
import { Frame } from "./frame.ts";
import {
  currentSegmentName,
  findSegments,
  newSegmentName,
  pointerPath,
  segmentFile,
  snapshotPath,
} from "./locations.ts";
import { Mapping } from "./mapping.ts";
import { readSnapshot } from "./reader.ts";
import type { CatalogContent } from "./types.ts";

const SMALLEST_CAPACITY = 256 * 1024;

/** Writes the list to shared memory and to the snapshot. Either is enough for readers, so each may fail alone. */
export class CatalogPublisher {
  #mapping?: Mapping;
  #segmentWatch?: Deno.FsWatcher;
  /** Left by earlier daemons. They serve readers until this one has published. */
  readonly #abandoned: string[];
  /** The payload without its version. */
  #content?: Uint8Array[];
  #payload?: Uint8Array;
  readonly #failures = new Set<string>();

  /** `onTampering` hears that another program has touched the segment, which `repair` will then put right. */
  constructor(
    private readonly home: Home,
    private readonly log: Log,
    private version: number,
    private readonly onTampering?: () => void,
  ) {
    this.#abandoned = findSegments(home);
  }

  /** Does nothing if the content is what was last published. False if the disk would not take it. */
  publish(content: CatalogContent): boolean {
    const [last, pieces] = [this.#content, encodePieces(content)];
    if (last?.length === pieces.length && pieces.every((piece, index) => sameBytes(piece, last[index]))) return true;
    this.version = Math.max(this.version + 1, Date.now() * 1000);
    const payload = this.#payload = joinBytes([encodeVersion(this.version)].concat(pieces), this.#payload?.buffer);
    this.#content = pieces;
    const mapping = this.#mapping;
    if (mapping?.isUsable() && payload.length <= mapping.frame.capacity) mapping.frame.write(payload);
    else this.#moveToNewSegment(payload);
    this.#wakeReaders();
    // Second, so that a kill in between cannot show one reader a newer list than the next reader finds. Replacing a
    // file takes milliseconds, which only readers without shared memory should wait for.
    const isWritten = this.#writeSnapshot(payload);
    this.#wakeReaders();
    return isWritten;
  }

  /** Takes note of the version that a reader holds. */
  hearFromReader(version: number): void {
    if (version < this.version) this.repair();
    // The clock was set back and the last list was lost, so that reader would ignore ours.
    else if (version > this.version) [this.version, this.#content] = [version, undefined];
  }

  /** Writes again whatever no longer gives readers the list. False if the disk would not take it. */
  repair(): boolean {
    const payload = this.#payload;
    if (!payload) return true;
    const hasSegment = this.#mapping && sameBytes(payload, this.#readBack(this.#mapping.name));
    const isMoved = !hasSegment && this.#moveToNewSegment(payload);
    const hasSnapshot = sameBytes(payload, readSnapshot(this.home));
    const isRewritten = !hasSnapshot && this.#writeSnapshot(payload);
    if (isMoved || isRewritten) this.#wakeReaders();
    return hasSnapshot || isRewritten;
  }

  /** Removes the segment. The snapshot stays, for readers and for the next start. */
  close(): void {
    if (this.#mapping?.name === currentSegmentName(this.home)) attempt(() => Deno.removeSync(pointerPath(this.home)));
    this.#leave();
  }

  /** What a reader that started now would find in the segment. */
  #readBack(name: string): Uint8Array | undefined {
    const mapping = currentSegmentName(this.home) === name ? Mapping.open(name) : undefined;
    const payload = mapping?.isUsable() ? mapping.frame.read()?.payload : undefined;
    mapping?.close();
    return payload;
  }

  #writeSnapshot(payload: Uint8Array): boolean {
    return this.#try("the snapshot", () => {
      writeAtomically(clearWayFor(snapshotPath(this.home)), Frame.snapshot(payload));
    });
  }

  #wakeReaders(): void {
    // Setting the times needs no disk space, unlike a write.
    attempt(() => Deno.utimeSync(pointerPath(this.home), new Date(), new Date()));
  }

  /** macOS sizes a segment once, so a list that outgrows one moves to another. */
  #moveToNewSegment(payload: Uint8Array): boolean {
    let next: Mapping | undefined;
    const isMoved = this.#try("shared memory", () => {
      next = Mapping.create(newSegmentName(this.home), Math.max(SMALLEST_CAPACITY, 2 * payload.length));
      next.frame.write(payload);
      this.#pointTo(next.name);
    });
    if (!isMoved) {
      if (next) release(next);
      // An empty pointer sends readers to the snapshot, and can still be touched to wake them.
      const pointer = pointerPath(this.home);
      if (statOf(pointer)?.size !== 0) attempt(() => Deno.writeTextFileSync(pointer, "", { mode: 0o600 }));
    }
    this.#leave();
    for (const name of this.#abandoned.splice(0)) sharedMemory().unlink(name);
    if (isMoved) this.#watchSegment(this.#mapping = next!).catch(() => {});
    return isMoved;
  }

  #pointTo(name: string): void {
    const pointer = clearWayFor(pointerPath(this.home));
    const line = new TextEncoder().encode(`${name}\n`);
    try {
      writeAtomically(pointer, line);
    } catch (error) {
      if (statOf(pointer)?.size !== line.length) throw error;
      // A full disk has no room for a new file, but may let the old one be written over.
      using file = Deno.openSync(pointer, { write: true });
      file.writeSync(line);
    }
  }

  /** Our own writes go through memory and raise no event. The folder is not watched, as browsers keep it busy. */
  async #watchSegment({ name }: Mapping): Promise<void> {
    const file = segmentFile(name);
    if (!file || !this.onTampering) return;
    for await (const { kind } of this.#segmentWatch = Deno.watchFs(file)) if (kind !== "access") this.onTampering();
  }

  #leave(): void {
    attempt(() => this.#segmentWatch?.close());
    if (this.#mapping) release(this.#mapping);
    this.#mapping = this.#segmentWatch = undefined;
  }

  #try(place: string, write: () => void): boolean {
    try {
      write();
      if (this.#failures.delete(place)) this.log(`Publishing the list to ${place} again`);
      return true;
    } catch (error) {
      if (!this.#failures.has(place)) this.log(`Cannot publish the list to ${place}: ${messageOf(error)}`);
      this.#failures.add(place);
      return false;
    }
  }
}

function release(mapping: Mapping): void {
  if (mapping.isUsable()) mapping.frame.retire();
  mapping.close();
  sharedMemory().unlink(mapping.name);
}
