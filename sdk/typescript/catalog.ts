// Reads the published list, as docs/shared-memory.md lays it out.
// deno-lint-ignore no-import-prefix -- The SDK is imported from projects that know nothing of our import map.
import { fromBinary } from "npm:@bufbuild/protobuf@2.17.0";
import { Buffer } from "node:buffer";
import { join } from "node:path";
import { crc32 } from "node:zlib";
import { type Segment, sharedMemory } from "../../ffi/shared_memory.ts";
import { type ToolsList, ToolsListSchema } from "./generated/discovery_pb.ts";

const MAGIC = "MCPTOOLS";
const FORMAT_VERSION = 1;
const HEADER_BYTES = 64;
/** Positions in the header, in 32-bit words. */
const WORD = { format: 2, capacity: 3, generation: 4, retired: 5, slots: 6 };
const READ_ATTEMPTS = 1000;

/** The current list in a segment or a snapshot. Throws if there is no whole one, or the writer has left. */
export function readFrame(frame: ArrayBuffer): ToolsList {
  const bytes = new Uint8Array(frame);
  const header = new Uint32Array(frame, 0, HEADER_BYTES / 4);
  const isOurs = String.fromCharCode(...bytes.subarray(0, MAGIC.length)) === MAGIC;
  if (!isOurs || header[WORD.format] !== FORMAT_VERSION) throw new Error("This is not a list that this SDK can read");
  const capacity = header[WORD.capacity];
  for (let attempt = 0; attempt < READ_ATTEMPTS; attempt++) {
    const generation = Atomics.load(header, WORD.generation);
    const slot = generation & 1;
    const [length, checksum] = header.slice(WORD.slots + 2 * slot);
    const start = HEADER_BYTES + slot * capacity;
    const payload = bytes.slice(start, start + Math.min(length, capacity));
    if (Atomics.load(header, WORD.generation) !== generation) continue;
    if (header[WORD.retired] || length === 0 || payload.length !== length || crc32(payload) !== checksum) break;
    return fromBinary(ToolsListSchema, payload);
  }
  throw new Error("There is no whole list here");
}

/** A list that came in a message. */
export function decodeList(base64: string): ToolsList {
  return fromBinary(ToolsListSchema, Buffer.from(base64, "base64"));
}

/** From shared memory, else from the snapshot. Nothing stays open, so a new segment or daemon is no special case. */
export function readList(home: string): ToolsList | undefined {
  for (const read of [readSegment, readSnapshot]) {
    try {
      return read(home);
    } catch {
      continue;
    }
  }
  return undefined;
}

function readSegment(home: string): ToolsList {
  const name = segmentName(home);
  let segment: Segment | undefined;
  try {
    segment = sharedMemory().open(name);
    return readFrame(segment.memory);
  } catch (error) {
    // If the list has just moved, the snapshot may be behind both segments.
    if (segmentName(home) === name) throw error;
    return readSegment(home);
  } finally {
    segment?.close();
  }
}

function segmentName(home: string): string {
  const name = Deno.readTextFileSync(join(home, "run", "segment")).trim();
  if (!/^mcp_tools_shm_[0-9a-f]{16}$/.test(name)) throw new Error("There is no segment");
  return name;
}

function readSnapshot(home: string): ToolsList {
  return readFrame(Deno.readFileSync(join(home, "cache", "catalog.bin")).buffer);
}
