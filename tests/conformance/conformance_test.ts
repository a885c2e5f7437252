// The official suite, against `serve --http` with server.ts as a shared server. install.sh fetches it.
import assert from "node:assert/strict";
import { createServer, request } from "node:http";
import { join } from "node:path";
import { copyFolder } from "../../src/base/files.ts";
import { serveHttp } from "../support/http.ts";
import { REPO } from "../support/program.ts";
import { sandboxTest } from "../support/sandbox.ts";

const HERE = import.meta.dirname!;
const SUITE = join(REPO, ".tools/conformance/node_modules/@modelcontextprotocol/conformance/dist/index.js");
const BEYOND_TOOLS = ["prompts", "resources", "questions", "leftOut"];

/** The suite cannot send a token. This adds one, and passes all else on as it is, a hostile Host included. */
async function addToken(sandbox, { url, token }) {
  const proxy = createServer((incoming, outgoing) => {
    const headers = { ...incoming.headers, authorization: `Bearer ${token}` };
    const onward = request(url, { method: incoming.method, headers, agent: false }, (response) => {
      outgoing.writeHead(response.statusCode, response.headers).flushHeaders();
      response.on("error", () => outgoing.destroy()).pipe(outgoing);
    });
    incoming.pipe(onward.on("error", () => outgoing.destroy()));
    outgoing.on("close", () => onward.destroy());
  });
  await new Promise((resolve) => proxy.listen(0, "127.0.0.1", resolve));
  sandbox.defer(() => proxy.close().closeAllConnections());
  return `http://127.0.0.1:${proxy.address().port}${url.pathname}`;
}

function serverWith(sandbox, ...parts) {
  const args = ["run", "-A", "--config", join(REPO, "deno.json"), join(HERE, "server.ts"), ...parts];
  return { command: Deno.execPath(), args, env: { DENO_DIR: sandbox.env.DENO_DIR } };
}

function haveServer(sandbox, ...flags) {
  const test = serverWith(sandbox, "tools", ...BEYOND_TOOLS, ...flags);
  sandbox.configure({ mcpServers: { test, json: serverWith(sandbox, "schema", ...flags) } });
}

function haveToolFiles(sandbox) {
  sandbox.configure({ mcpServers: { test: serverWith(sandbox, ...BEYOND_TOOLS) } });
  sandbox.save("README", "");
  copyFolder(join(HERE, "tools"), sandbox.tools);
}

// A server of 2025 cannot name its questions, and the scenarios for 2026 look for their names.
const RUNS = [
  ["2025-11-25", "a server of 2025", (sandbox) => haveServer(sandbox, "--legacy")],
  ["2025-11-25", "tool files beside a server of 2026", haveToolFiles],
  ["2026-07-28", "a server of 2026", haveServer],
  ["2026-07-28", "tool files beside a server of 2026", haveToolFiles],
];

for (const [revision, behind, prepare] of RUNS) {
  sandboxTest(`the conformance suite for ${revision}, through ${behind}`, async (sandbox) => {
    prepare(sandbox);
    await sandbox.ok("check");
    const url = await addToken(sandbox, await serveHttp(sandbox));
    const baseline = join(HERE, `expected_failures_${revision}.yaml`);
    const { success, stdout, stderr } = await new Deno.Command(Deno.execPath(), {
      args: [
        "run",
        "-A",
        "--no-config",
        "--node-modules-dir=manual",
        SUITE,
        "server",
        "--url",
        url,
        "--requirements",
        revision,
        "--expected-failures",
        baseline,
      ],
      cwd: sandbox.project,
      clearEnv: true,
      env: { ...sandbox.env, NO_COLOR: "1" },
    }).output();
    const output = new TextDecoder().decode(stdout) + new TextDecoder().decode(stderr);
    const summary = output.slice(Math.max(0, output.indexOf("=== SUMMARY")));
    assert(success, summary);

    // The suite's verdict leaves out scenarios newer than the revision. Here they count too.
    const named = (pattern, text) => [...text.matchAll(pattern)].map(([, name]) => name);
    const excused = new Set(named(/^ *- ([\w-]+)\S* +# \S/gm, Deno.readTextFileSync(baseline)));
    const ran = named(/^[✓✗] ([\w-]+): \d+ passed/gm, summary);
    assert.deepEqual(named(/^✗ ([\w-]+): \d+ passed/gm, summary).filter((name) => !excused.has(name)), []);
    const passed = named(/^✓ ([\w-]+): [1-9]\d* passed/gm, summary).filter((name) => !excused.has(name));
    assert(passed.includes("tools-list"), summary);
    console.log(
      `${revision}: ${ran.length} scenarios, ${passed.length} pass whole, ${excused.size} have a reason not to`,
    );
  });
}
