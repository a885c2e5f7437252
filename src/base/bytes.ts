/** From this size on, a call to native code is worth its cost. */
const MANY_BYTES = 16 * 1024;

export function sameBytes(a: Uint8Array, b: Uint8Array | undefined): boolean {
  if (a === b) return true;
  if (a.length !== b?.length) return false;
  if (a.length >= MANY_BYTES) return globalThis.process.getBuiltinModule("node:buffer").Buffer.compare(a, b) === 0;
  // `every` is ten times slower.
  for (let index = 0; index < a.length; index++) if (a[index] !== b[index]) return false;
  return true;
}

/** Writes over `spare` if that is long enough, since new memory costs more than the copying. */
export function joinBytes(pieces: Uint8Array[], spare?: ArrayBufferLike): Uint8Array {
  const length = pieces.reduce((length, piece) => length + piece.length, 0);
  const joined = spare && spare.byteLength >= length ? new Uint8Array(spare, 0, length) : new Uint8Array(length);
  let offset = 0;
  for (const piece of pieces) {
    joined.set(piece, offset);
    offset += piece.length;
  }
  return joined;
}
