// node:crypto would cost every process 20 ms and 3 MB to load, and Web Crypto has no synchronous digest.
import { sha256 } from "@noble/hashes/sha2.js";
import { FileCache } from "./file_cache.ts";

export const MISSING_HASH = "";
export const UNREADABLE_HASH = "unreadable";

/** A file as it was when it was read. */
export interface HashedFile {
  path: string;
  hash: string;
}

export function hashBytes(bytes: Uint8Array): string {
  return sha256(bytes).subarray(0, 16).toHex();
}

export function hashText(text: string): string {
  return hashBytes(new TextEncoder().encode(text));
}

export class FileHashes extends FileCache<string> {
  constructor() {
    super(hashBytes);
  }

  of(path: string): string {
    try {
      return this.get(path)?.value ?? MISSING_HASH;
    } catch {
      return UNREADABLE_HASH;
    }
  }
}
