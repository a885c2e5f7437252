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

/** Agents' configs name this path, so it is a file of a package: none that an install script would have to make. */
function findDeno() {
  const { platform, arch } = process;
  const name = `@deno/${platform}-${arch}${platform === "linux" ? "-glibc" : ""}`;
  try {
    return createRequire(import.meta.url).resolve(`${name}/deno${platform === "win32" ? ".exe" : ""}`);
  } catch {
    fail(
      `Cannot find Deno: the package ${name} is not installed.\n  Install mcp-discovery again, without ` +
        "--omit=optional. Deno runs on macOS, Windows and Linux with glibc, each on x64 and arm64.",
    );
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
