import { statOf } from "../../src/base/files.ts";

const PATIENCE_MS = 30_000;

/** Waits until a condition gives something truthy, and returns that. A condition that throws is not yet met. */
export async function until(what, condition, patienceMs = PATIENCE_MS) {
  const deadline = Date.now() + patienceMs;
  for (let cause;; await new Promise((resolve) => setTimeout(resolve, 10))) {
    try {
      const result = await condition();
      if (result) return result;
    } catch (error) {
      cause = error;
    }
    if (Date.now() > deadline) throw new Error(`Gave up waiting until ${what}`, { cause });
  }
}

/** For a folder that a running process may be writing in. */
export const remove = (path) =>
  until(`${path} is removed`, () => !statOf(path) || !Deno.removeSync(path, { recursive: true }));

/** A zombie counts as gone: in a container, nothing may ever collect it. */
export function isAlive(pid) {
  if (Deno.build.os === "windows") {
    try {
      return Deno.kill(pid, 0) ?? true;
    } catch {
      return false;
    }
  }
  const { stdout } = new Deno.Command("ps", { args: ["-o", "stat=", "-p", String(pid)] }).outputSync();
  return /^\s*[^Z\s]/.test(new TextDecoder().decode(stdout));
}

/** `text` grows with what comes from the stream, until that ends or breaks. */
export function collect(stream) {
  const seen = { text: "" };
  stream.pipeThrough(new TextDecoderStream()).pipeTo(new WritableStream({ write: (text) => void (seen.text += text) }))
    .catch(() => {});
  return seen;
}
