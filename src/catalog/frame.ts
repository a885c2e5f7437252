// The byte layout of a segment and of the snapshot, as docs/shared-memory.md gives it.
//
// The writer fills the slot that readers are not using, then raises the generation. So a writer killed at any instant
// leaves the last list whole, and readers need no lock. One slot under a sequence lock is unreadable after most kills.
import CRC32 from "crc-32";

export const FORMAT_VERSION = 1;
const MAGIC = new TextEncoder().encode("MCPTOOLS");
const HEADER_BYTES = 64;
// Positions in the header, in 32-bit words. Every supported platform is little-endian, as the format is.
const FORMAT = 2;
const CAPACITY = 3;
const GENERATION = 4;
const RETIRED = 5;
const SLOT_LENGTH = [6, 8];
const SLOT_CHECKSUM = [7, 9];
const READ_ATTEMPTS = 1000;

/** zlib is far faster, but loading it would slow every start with a list of ordinary length. */
const ZLIB_FROM_BYTES = 512 * 1024;

function checksum(bytes: Uint8Array): number {
  if (bytes.length < ZLIB_FROM_BYTES) return CRC32.buf(bytes) >>> 0;
  return globalThis.process.getBuiltinModule("node:zlib").crc32(bytes);
}

export class Frame {
  readonly #bytes: Uint8Array;
  readonly #header: Uint32Array;
  readonly capacity: number;

  /** Throws unless the memory holds a frame of this format. */
  constructor(readonly memory: ArrayBuffer) {
    this.#bytes = new Uint8Array(memory);
    this.#header = new Uint32Array(memory, 0, HEADER_BYTES / 4);
    this.capacity = this.#header[CAPACITY];
    if (!this.#isRecognised) throw new Error(`This is not a tool list of format ${FORMAT_VERSION}`);
  }

  static sizeFor(capacity: number): number {
    return HEADER_BYTES + 2 * capacity;
  }

  /** Lays an empty frame out in zeroed memory. */
  static initialise(memory: ArrayBuffer, capacity: number): Frame {
    new Uint8Array(memory).set(MAGIC);
    new Uint32Array(memory, 0, HEADER_BYTES / 4).set([FORMAT_VERSION, capacity], FORMAT);
    return new Frame(memory);
  }

  /** A frame for a file. It is written once, so it ends after its first slot. */
  static snapshot(payload: Uint8Array): Uint8Array {
    const frame = Frame.initialise(new ArrayBuffer(HEADER_BYTES + payload.length), payload.length);
    frame.#header[GENERATION] = 1;
    frame.write(payload);
    return frame.#bytes;
  }

  get #isRecognised(): boolean {
    return MAGIC.every((byte, index) => this.#bytes[index] === byte) && this.#header[FORMAT] === FORMAT_VERSION;
  }

  get generation(): number {
    return Atomics.load(this.#header, GENERATION);
  }

  /** False once the writer has left this segment, or something else has written over its layout. */
  get isLive(): boolean {
    return Atomics.load(this.#header, RETIRED) === 0 && this.#isRecognised && this.#header[CAPACITY] === this.capacity;
  }

  retire(): void {
    Atomics.store(this.#header, RETIRED, 1);
  }

  write(payload: Uint8Array): void {
    const generation = this.generation + 1;
    const slot = generation & 1;
    this.#bytes.set(payload, HEADER_BYTES + slot * this.capacity);
    this.#header[SLOT_LENGTH[slot]] = payload.length;
    this.#header[SLOT_CHECKSUM[slot]] = checksum(payload);
    Atomics.store(this.#header, GENERATION, generation);
  }

  /** Copies the current list out. Undefined if there is none, or it is damaged. */
  read(): { generation: number; payload: Uint8Array } | undefined {
    for (let attempt = 0; attempt < READ_ATTEMPTS; attempt++) {
      const generation = this.generation;
      const slot = generation & 1;
      const start = HEADER_BYTES + slot * this.capacity;
      const length = this.#header[SLOT_LENGTH[slot]];
      const expected = this.#header[SLOT_CHECKSUM[slot]];
      const payload = this.#bytes.slice(start, start + Math.min(length, this.capacity));
      if (this.generation !== generation) continue;
      const isWhole = length > 0 && payload.length === length && checksum(payload) === expected;
      return isWhole ? { generation, payload } : undefined;
    }
    return undefined;
  }
}
