import type { LoadHookSync } from "node:module";
import process from "node:process";
import { randomHex } from "../../base/files.ts";

/** A compiled binary gives a hook TypeScript, and does not compile what the hook gives back. */
export function canUseLoadHook(): boolean {
  return !Deno.build.standalone;
}

/**
 * Imports a module, with a say in the source of it and of its static imports. The hook is gone before any of them runs:
 * while there is one, Deno's `require` fails on JSON and on ES modules.
 */
export async function importWithHook(url: string, load: LoadHookSync): Promise<Record<string, unknown>> {
  const hooks = process.getBuiltinModule("node:module").registerHooks({ load });
  const done = new AbortController();
  const event = `loaded ${randomHex(8)}`;
  done.signal.addEventListener("abort", () => hooks.deregister());
  addEventListener(event, () => done.abort(), { signal: done.signal });
  // Imports are all read before the first is run.
  const inOrder = [asUrl(`dispatchEvent(new Event("${event}"));`), url];
  await import(asUrl(inOrder.map((one) => `import ${JSON.stringify(one)};`).join(""))).finally(() => done.abort());
  return await import(url);
}

function asUrl(source: string): string {
  return `data:text/javascript,${encodeURIComponent(source)}`;
}
