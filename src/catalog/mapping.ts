import { type Segment, sharedMemory } from "../../ffi/shared_memory.ts";
import { attempt } from "../base/files.ts";
import { Frame } from "./frame.ts";
import { segmentFile } from "./locations.ts";

/** A frame in a named segment. */
export class Mapping {
  /** The segment as a file, on a platform where another program could cut it short. */
  readonly #file?: Deno.FsFile;

  private constructor(readonly name: string, private readonly segment: Segment, readonly frame: Frame) {
    const path = segmentFile(name);
    this.#file = path === undefined ? undefined : attempt(() => Deno.openSync(path));
  }

  static create(name: string, capacity: number): Mapping {
    const segment = sharedMemory().create(name, Frame.sizeFor(capacity));
    return new Mapping(name, segment, Frame.initialise(segment.memory, capacity));
  }

  /** Undefined unless the segment exists, is this user's alone, and holds a frame. */
  static open(name: string): Mapping | undefined {
    let segment: Segment | undefined;
    try {
      segment = sharedMemory().open(name);
      return new Mapping(name, segment, new Frame(segment.memory));
    } catch {
      return void segment?.close();
    }
  }

  /** Ask before using `frame`: if the segment's file has been cut short, touching its memory is a SIGBUS. */
  isUsable(): boolean {
    const size = this.#file?.seekSync(0, Deno.SeekMode.End);
    return (size === undefined || size === this.segment.memory.byteLength) && this.frame.isLive;
  }

  close(): void {
    this.#file?.close();
    this.segment.close();
  }
}
