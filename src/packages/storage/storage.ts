// What a registry needs of the place that holds its files.

/** Told how many bytes have gone, of how many. A transfer that is tried again starts over. */
export type OnProgress = (done: number, total: number) => void;

/** Keys are paths with `/`, from the registry's root. */
export interface Storage {
  /** Where a key is, for people. */
  locate(key: string): string;
  /** The keys under a package's name. */
  list(name: string): Promise<string[]>;
  read(key: string, onProgress: OnProgress): Promise<Uint8Array>;
  /** Writes all of it or none. False, with nothing changed, if the key is taken: even by a writer at the same moment. */
  create(key: string, bytes: Uint8Array, onProgress: OnProgress): Promise<boolean>;
}
