// Runs tests on the Windows build of Deno, under Wine: those named, else the ones in suite.txt. See install.sh.
import { basename, join } from "node:path";
import * as esbuild from "esbuild";
import { copyFolder } from "../../src/base/files.ts";
import { REPO } from "../support/program.ts";

const installed = join(REPO, ".tools", "wine");
const programs = join(installed, "root/usr/lib/wine");
const scratch = Deno.makeTempDirSync({ prefix: "mcp-wine-" });
const drive = join(scratch, "prefix", "drive_c");
const env = {
  HOME: scratch,
  LANG: "C.UTF-8",
  WINEPREFIX: join(scratch, "prefix"),
  WINELOADER: join(programs, "wine64"),
  WINESERVER: join(programs, "wineserver"),
  WINEDEBUG: "-all",
  WINEDLLOVERRIDES: "mscoree,mshtml,winemenubuilder.exe=",
  NO_COLOR: "1",
  MCP_DISCOVERY_BIN: "C:\\mcp discovery",
  MCP_DISCOVERY_TEST_DENO_DIR: "C:\\deno\\cache",
};

const start = (command, args, options = {}) =>
  new Deno.Command(command, { args, env, clearEnv: true, cwd: drive, stdin: "null", ...options }).spawn();

/** Wine does not follow the links in node_modules as links, so each test file takes its libraries with it. */
async function bundle(files) {
  await esbuild.build({
    absWorkingDir: REPO,
    entryPoints: files,
    entryNames: "[name]",
    outdir: join(drive, "tests"),
    bundle: true,
    format: "esm",
    platform: "node",
    mainFields: ["module", "main"],
    banner: { js: `const require = process.getBuiltinModule("module").createRequire(import.meta.url);` },
  });
  await esbuild.stop();
  return files.map((file) => `tests\\${basename(file, ".ts")}.js`);
}

const flags = Deno.args.filter((arg) => arg.startsWith("-"));
const named = Deno.args.filter((arg) => !arg.startsWith("-"));
const suite = Deno.readTextFileSync(join(import.meta.dirname!, "suite.txt")).match(/^tests\/\S+/gm);

for (const folder of ["windows/system32", "deno"]) Deno.mkdirSync(join(drive, folder), { recursive: true });
try {
  Deno.copyFileSync(
    join(installed, "root/usr/x86_64-w64-mingw32/lib/zlib1.dll"),
    join(drive, "windows/system32/zlib1.dll"),
  );
  Deno.copyFileSync(join(installed, "package/deno.exe"), join(drive, "deno/deno.exe"));
  copyFolder(join(REPO, "dist"), join(drive, "mcp discovery"));
  const [tests] = await Promise.all([
    bundle(named.length > 0 ? named : suite),
    start(env.WINELOADER, ["wineboot", "--init"], { stdout: "null", stderr: "null" }).status,
  ]);
  const args = ["C:\\deno\\deno.exe", "test", "-A", "--no-check", "--no-config", ...flags, ...tests];
  // Wine takes pipes for its standard streams, but not every terminal or file.
  const run = start(env.WINELOADER, args, { stdout: "piped", stderr: "piped" });
  run.stdout.pipeTo(Deno.stdout.writable, { preventClose: true });
  run.stderr.pipeTo(Deno.stderr.writable, { preventClose: true });
  Deno.exitCode = (await run.status).code;
} finally {
  // These reach only the server of this prefix.
  for (const flag of ["--kill", "--wait"]) await start(env.WINESERVER, [flag]).status;
  Deno.removeSync(scratch, { recursive: true });
}
