/** A mapped piece of named shared memory. */
export interface Segment {
  /** The mapping itself. Writing to a read-only one, or touching it after `close`, crashes the process. */
  readonly memory: ArrayBuffer;
  close(): void;
}

/** Named shared memory, as each platform provides it. Names carry no leading slash. */
export interface SharedMemory {
  /** Where segments show as files, if they do. Any program can then list, delete or truncate them. */
  readonly folder?: string;
  /** Makes a zeroed segment that only this user can open. Fails if the name is taken. */
  create(name: string, size: number): Segment;
  /** Maps a segment read-only. Fails unless it belongs to this user alone. */
  open(name: string): Segment;
  /** Frees the name, if it exists. Mappings stay valid until they are closed. */
  unlink(name: string): void;
}
