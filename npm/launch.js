// Node's only part: finding the Deno that npm installed, and handing the terminal to it. Agents and services start
// that Deno directly.
import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";

const dist = fileURLToPath(new URL("../dist", import.meta.url));
const PASSED_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"];

function fail(message) {
  console.error(`error: ${message}`);
  process.exit(1);
}

/** This is what the package's own install script calls, so it also works where npm ran no scripts. */
function findDeno() {
  try {
    return createRequire(import.meta.url)("deno/install_api.cjs").runInstall();
  } catch (error) {
    fail(`Cannot find Deno: ${error.message.split("\n")[0]}\n  Install mcp-discovery again, without --omit=optional.`);
  }
}

export function launch(args) {
  if (!existsSync(dist)) fail(`${dist} was not built.\n  Install mcp-discovery again, without --ignore-scripts.`);
  const deno = spawn(findDeno(), ["run", "-A", "--config", join(dist, "deno.json"), join(dist, "main.js"), ...args], {
    stdio: "inherit",
    env: { ...process.env, DENO_NO_UPDATE_CHECK: "1" },
  });
  // Windows tells every process on the console of Ctrl+C, and passing a signal on there means killing.
  for (const signal of PASSED_SIGNALS) process.on(signal, () => process.platform === "win32" || deno.kill(signal));
  deno.on("error", (error) => fail(`Cannot start Deno: ${error.message}`));
  deno.on("exit", (code, signal) => {
    if (signal === null) process.exit(code);
    process.removeAllListeners(signal);
    process.kill(process.pid, signal);
  });
}
