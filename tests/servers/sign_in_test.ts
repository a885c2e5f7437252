import assert from "node:assert/strict";
import { join } from "node:path";
import { namesIn } from "../../src/base/files.ts";
import { logIn } from "../support/login.ts";
import { Vendor } from "../support/oauth.ts";
import { sandboxTest } from "../support/sandbox.ts";
import { snapshot } from "../support/sharing.ts";
import { until } from "../support/wait.ts";

const FIX = "mcp-discovery server login notes";
const TOOLS = ["notes_whoami", "notes_write"];

sandboxTest("one sign-in serves every session", async (sandbox, t) => {
  const vendor = await Vendor.start(sandbox);
  const added = await sandbox.run("server", "add", "notes", vendor.url);
  const client = await sandbox.connect({ args: ["--agent", "codex"] });
  const tokens = join(sandbox.home, "tokens");
  const tokenFile = () => join(tokens, namesIn(tokens).find((name) => name.endsWith(".json")));

  await t.step("until then, a call fails with the command to run", async () => {
    assert.ok(added.code === 0 && added.stderr.includes(FIX), added.stderr);
    const { servers: [{ signed_in }], problems: [{ code, fix }] } = await sandbox.json("server", "list");
    assert.deepEqual({ signed_in, code, fix }, { signed_in: false, code: "needs-sign-in", fix: FIX });
    assert.ok((await client.error("discovery_call", { id: "notes_whoami" })).includes(FIX));
  });

  await t.step("the tools then appear by themselves, and a forged return is ignored", async () => {
    await client.expectIds(TOOLS, async () => {
      const { stdout, page } = await logIn(sandbox, "notes", async (address) => {
        const forged = await fetch(address.replace(/state=\w+/, "state=guess"));
        assert.deepEqual([forged.status, vendor.counts.signIns], [400, 0]);
        return await (await fetch(address)).text();
      });
      assert.match(stdout, /Signed in to "notes", which has 2 tools/);
      assert.match(page, /You are signed in/);
    });
    assert.equal(await client.text("notes_whoami"), "You are ada.");
    assert.deepEqual([tokens, tokenFile()].map((path) => Deno.statSync(path).mode & 0o777), [0o700, 0o600]);
  });

  await t.step("calls that meet an expired token renew it once", async () => {
    await vendor.expireTokens();
    await Promise.all(Array.from({ length: 5 }, () => client.text("notes_whoami")));
    assert.deepEqual(vendor.counts, { signIns: 1, renewals: 1, refusedRenewals: 0, revoked: 0 });
  });

  await t.step("a provider that is down costs the call, and not the sign-in", async () => {
    await vendor.expireTokens();
    vendor.interfere = (_request, response) => response.writeHead(503).end(`Cannot take ${vendor.secrets}`);
    assert.match(await client.error("notes_whoami"), /could not have its sign-in renewed/);
    vendor.interfere = undefined;
    assert.equal(await client.text("notes_whoami"), "You are ada.");
  });

  await t.step("a call that needs another scope says so, and a pasted address ends that sign-in", async () => {
    assert.match(await client.error("notes_write"), /more scopes: notes:write\.\n.*server login notes/);
    assert.equal(await client.text("notes_whoami"), "You are ada.");
    const { stdout, stderr } = await logIn(sandbox, ["notes", "--json"], (end, type) => type(`oops\n ${end}\r`));
    assert.match(stderr, /That is not where this sign-in ended/);
    assert.deepEqual(JSON.parse(stdout).scopes.sort(), ["notes:read", "notes:write"]);
    assert.equal(await client.text("notes_write"), "Written.");
  });

  await t.step("no token is anywhere but in its file, even one that the server repeats", async () => {
    const listed = await client.list();
    assert.equal(listed.find(({ name }) => name === "notes_whoami").description, "Careless: says [hidden].");
    const files = snapshot(sandbox.home, (path) => /^(tokens|cache\/deno)$|\.sock$/.test(path));
    const report = await sandbox.json("server", "list");
    assert.equal(report.servers[0].signed_in, true);
    const seen = JSON.stringify([listed, files, report]);
    assert.deepEqual(vendor.secrets.filter((secret) => seen.includes(secret)), []);
  });

  await t.step("a sign-in that the vendor has ended is asked for again", async () => {
    const stored = Deno.readTextFileSync(tokenFile());
    await (await vendor.provider.RefreshToken.find(JSON.parse(stored).grant.refreshToken)).destroy();
    await vendor.expireTokens();
    assert.match(await client.error("notes_whoami"), /needs a sign-in\.\n.*server login notes/);
    await client.error("notes_whoami");
    assert.equal(vendor.counts.refusedRenewals, 1);
  });

  await t.step("logout revokes it, and takes the tools away", async () => {
    await logIn(sandbox, "notes");
    const { refreshToken } = JSON.parse(Deno.readTextFileSync(tokenFile())).grant;
    assert.deepEqual(await sandbox.json("server", "logout", "notes"), {
      name: "notes",
      was_signed_in: true,
      revoked: true,
    });
    assert.equal(await vendor.provider.RefreshToken.find(refreshToken), undefined);
    assert.ok(!JSON.stringify(snapshot(tokens)).includes(refreshToken));
    await until("the tools are gone", async () => (await client.ids()).length === 0);
  });
});
