// The official suite, against `serve --http` with the ordinary tool files in tools/. install.sh fetches it.
import assert from "node:assert/strict";
import { createServer, request } from "node:http";
import { join } from "node:path";
import { copyFolder } from "../../src/base/files.ts";
import { serveHttp } from "../support/http.ts";
import { REPO } from "../support/program.ts";
import { sandboxTest } from "../support/sandbox.ts";

const HERE = import.meta.dirname!;
const SUITE = join(REPO, ".tools/conformance/node_modules/@modelcontextprotocol/conformance/dist/index.js");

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

for (const revision of ["2025-11-25", "2026-07-28"]) {
  sandboxTest(`the conformance suite for ${revision}`, async (sandbox) => {
    sandbox.save("README", "");
    copyFolder(join(HERE, "tools"), sandbox.tools);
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
