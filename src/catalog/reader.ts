import { type Segment, sharedMemory } from "../../ffi/shared_memory.ts";
import { attempt } from "../base/files.ts";
import type { Home } from "../home/home.ts";
import { decodeCatalog } from "./codec.ts";
import { Frame } from "./frame.ts";
import { currentSegmentName, snapshotPath } from "./locations.ts";
import { type Catalog, EMPTY_CATALOG } from "./types.ts";

interface Attachment {
  name: string;
  segment: Segment;
  frame: Frame;
  /** The generation that was last read whole. */
  generation?: number;
}

/** Reads the published list: from shared memory, else from the snapshot. It never goes back to an older list. */
export class CatalogReader {
  #catalog = EMPTY_CATALOG;
  #attached?: Attachment;
  #hasLooked = false;

  constructor(private readonly home: Home) {}

  /** The current list. While nothing changes this is the same object, and costs two memory reads. */
  current(): Catalog {
    const attached = this.#attached;
    if (!this.#hasLooked || attached?.frame.retired) return this.reload();
    if (attached && !this.#readSegment(attached)) return this.reload();
    return this.#catalog;
  }

  /** Looks for the list afresh. Call it when `run/` changes: a writer that was killed could not say that it had left. */
  reload(): Catalog {
    this.#hasLooked = true;
    const name = currentSegmentName(this.home);
    if (this.#attached?.name !== name) {
      this.close();
      this.#attached = name === undefined ? undefined : attach(name);
    }
    if (!this.#attached || this.#attached.frame.retired || !this.#readSegment(this.#attached)) {
      this.close();
      this.#accept(attempt(() => new Frame(Deno.readFileSync(snapshotPath(this.home)).buffer).read())?.payload);
    }
    return this.#catalog;
  }

  close(): void {
    this.#attached?.segment.close();
    this.#attached = undefined;
  }

  #readSegment(attached: Attachment): boolean {
    if (attached.frame.generation === attached.generation) return true;
    const reading = attached.frame.read();
    if (!reading || !this.#accept(reading.payload)) return false;
    attached.generation = reading.generation;
    return true;
  }

  #accept(payload: Uint8Array | undefined): boolean {
    const catalog = payload && attempt(() => decodeCatalog(payload));
    if (catalog && catalog.version > this.#catalog.version) this.#catalog = catalog;
    return catalog !== undefined;
  }
}

function attach(name: string): Attachment | undefined {
  const segment = attempt(() => sharedMemory().open(name));
  const frame = segment && attempt(() => new Frame(segment.memory));
  if (segment && frame) return { name, segment, frame };
  segment?.close();
  return undefined;
}
