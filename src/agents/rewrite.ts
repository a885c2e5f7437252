// Replaces a config that its agent may be writing too. At every instant the file is the old one or the new one.
import { Buffer } from "node:buffer";
import { basename, dirname, join } from "node:path";
import { attempt, namesIn, openLock, removeFile, statOf, targetOf, writeAtomically } from "../base/files.ts";
import { messageOf, ProblemError, UserError } from "../base/problem.ts";
import { sleep } from "../base/waiting.ts";
import type { Home } from "../home/home.ts";
import { backUp, dropOldBackups } from "./backups.ts";
import { type Config, type ConfigFile, readConfig, readConfigBytes } from "./config.ts";

const MOST_ATTEMPTS = 40;
const PAUSE_MS = 50;
/** A file that is blank or cut short this soon after a write may be in the middle of that write. */
const SETTLE_MS = 500;
/** The age at which Claude Code takes its own lock to be abandoned. */
const STALE_LOCK_MS = 10_000;

/** Gives the new text, or undefined to delete the file. It runs again if the file changes meanwhile. */
export type Revision = (config: Config) => string | undefined;

const pause = (): Promise<void> => sleep(PAUSE_MS * Math.random());
const ageOf = (path: string): number => Math.abs(Date.now() - (statOf(path)?.mtime?.getTime() ?? 0));

export async function rewriteConfig(home: Home, file: ConfigFile, revise: Revision): Promise<void> {
  home.restoreDerivedFolders();
  using ownLock = openLock(join(home.run, "agents.lock"));
  await ownLock.lock(true);
  using _agentLock = await takeAgentLock(file);
  try {
    for (let attempts = 0; attempts < MOST_ATTEMPTS; attempts++) {
      const config = await readSettled(file);
      const text = revise(config);
      if (text === config.text || replace(home, file, config, text)) return;
      await pause();
    }
  } catch (error) {
    if (error instanceof UserError) throw error;
    const hint =
      "Make the file and its folder writable, or add the entry by hand: see `mcp-discovery connect --print`.";
    throw new ProblemError({ file: file.config, message: `Cannot write this config: ${messageOf(error)}.`, hint });
  }
  const hint = `Close ${file.agent.title} and try again. Nothing was changed.`;
  throw new ProblemError({ file: file.config, message: "Another program keeps writing this file.", hint });
}

async function readSettled(file: ConfigFile): Promise<Config> {
  for (const deadline = Date.now() + 4 * SETTLE_MS;; await pause()) {
    const isSettled = (): boolean => ageOf(file.config) > SETTLE_MS || Date.now() > deadline;
    try {
      const config = await readConfig(file);
      if (config.bytes?.length !== 0 || isSettled()) return config;
    } catch (error) {
      if (isSettled()) throw error;
    }
  }
}

/** False if the file is no longer what was read. */
function replace(home: Home, file: ConfigFile, { bytes, mark }: Config, text: string | undefined): boolean {
  const target = targetOf(file.config);
  // A rename would get past the mode, but someone chose it.
  if (((statOf(target)?.mode ?? 0o200) & 0o200) === 0) throw new Error("it is read-only");
  Deno.mkdirSync(dirname(target), { recursive: true, mode: 0o700 });
  removeLeftovers(target);
  const backup = bytes && backUp(home, file, bytes);
  const isUnchanged = (): boolean => {
    const now = readConfigBytes(file);
    return now && bytes ? Buffer.compare(now, bytes) === 0 : now === bytes;
  };
  let isReplaced = false;
  try {
    if (text !== undefined) isReplaced = writeAtomically(target, mark + text, { durable: true, onlyIf: isUnchanged });
    else if (isUnchanged()) {
      removeFile(target);
      isReplaced = true;
    }
    return isReplaced;
  } finally {
    if (backup && isReplaced) dropOldBackups(home, file);
    else if (backup) removeFile(backup);
  }
}

/** An edit that was killed leaves its draft beside the config. */
function removeLeftovers(target: string): void {
  const draft = new RegExp(`^\\.${RegExp.escape(basename(target))}\\.[0-9a-f]{8}\\.tmp$`);
  for (const name of namesIn(dirname(target))) if (draft.test(name)) removeFile(join(dirname(target), name));
}

async function takeAgentLock({ agent, config }: ConfigFile): Promise<Disposable | undefined> {
  if (!agent.locksConfig) return undefined;
  const lock = `${config}.lock`;
  const release = (): void => void attempt(() => Deno.removeSync(lock));
  for (const deadline = Date.now() + 2 * STALE_LOCK_MS; Date.now() < deadline; await pause()) {
    try {
      Deno.mkdirSync(lock);
      return { [Symbol.dispose]: release };
    } catch (error) {
      if (!(error instanceof Deno.errors.AlreadyExists)) break;
    }
    // One that has just gone has no age, and its successor is not ours to remove.
    const takenAt = statOf(lock)?.mtime?.getTime();
    if (takenAt !== undefined && Math.abs(Date.now() - takenAt) > STALE_LOCK_MS) release();
  }
  // The check just before the rename still guards the edit.
  return undefined;
}
