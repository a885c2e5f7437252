import { basename, join } from "node:path";
import { namesIn, randomHex, removeFile, writeAtomically } from "../base/files.ts";
import type { Home } from "../home/home.ts";
import type { ConfigFile } from "./config.ts";

const KEPT_PER_AGENT = 10;

/** Saves a private copy, named so that the newest sorts last, and gives its path. */
export function backUp(home: Home, { agent, config }: ConfigFile, bytes: Uint8Array): string {
  const folder = join(home.backups, agent.name);
  Deno.mkdirSync(folder, { recursive: true, mode: 0o700 });
  const time = new Date().toISOString().replaceAll(":", "");
  const path = join(folder, `${time}-${randomHex(2)}-${basename(config).replace(/^\./, "")}`);
  writeAtomically(path, bytes, { durable: true });
  return path;
}

export function dropOldBackups(home: Home, { agent }: ConfigFile): void {
  const folder = join(home.backups, agent.name);
  const names = namesIn(folder).filter((name) => /^\d{4}-.*Z-/.test(name));
  for (const name of names.sort().slice(0, -KEPT_PER_AGENT)) removeFile(join(folder, name));
}
