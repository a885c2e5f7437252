import assert from "node:assert/strict";
import { join } from "node:path";
import { namesIn } from "../../src/base/files.ts";
import { browse, logIn } from "../support/login.ts";
import { Vendor } from "../support/oauth.ts";
import { sandboxTest } from "../support/sandbox.ts";
import { saveClaudeServers } from "../support/sharing.ts";
import { until } from "../support/wait.ts";

const ROUNDS = 20;

sandboxTest("50 calls from five sessions meet an expired token, again and again, on one sign-in", async (box) => {
  const vendor = await Vendor.start(box);
  box.configure({ mcpServers: { notes: { url: vendor.url } } });
  await logIn(box, "notes");
  const sessions = [];
  for (const args of [[], [], [], ["--standalone"], ["--standalone"]]) sessions.push(await box.connect({ args }));
  const folder = join(box.home, "tokens");
  const file = join(folder, namesIn(folder).find((name) => name.endsWith(".json")));

  for (let round = 1; round <= ROUNDS; round++) {
    await vendor.expireTokens();
    // Every other time our own clock says so too, and the renewal comes before the request instead of after a 401.
    if (round % 2 === 0) {
      Deno.writeTextFileSync(file, Deno.readTextFileSync(file).replace(/"renewAt":[\d.]+/, `"renewAt":1`));
    }
    const calls = sessions.flatMap((session) => Array.from({ length: 10 }, () => session.text("notes_whoami")));
    assert.deepEqual(await Promise.all(calls), Array(50).fill("You are ada."));
    assert.deepEqual(vendor.counts, { signIns: 1, renewals: round, refusedRenewals: 0, revoked: 0 });
  }

  // The provider does punish a second use, so the counts above mean something.
  const { client: { client_id } } = JSON.parse(Deno.readTextFileSync(file)).grant;
  const body = new URLSearchParams({ grant_type: "refresh_token", refresh_token: vendor.secrets[1], client_id });
  assert.equal((await (await fetch(`${vendor.issuer}/token`, { method: "POST", body })).json()).error, "invalid_grant");
  assert.equal(vendor.counts.revoked, 1);
});

sandboxTest("a shared server on the older transport is signed in to by $BROWSER, and renewed", async (box) => {
  const vendor = await Vendor.start(box);
  vendor.speaksSse = true;
  saveClaudeServers(box, { notes: { type: "sse", url: vendor.url } });
  await box.run("share", "servers", "notes");
  const opened = join(box.root, "opened");
  const browser = box.saveScript(join(box.root, "my browser"), `printf '%s\\n' "$@" >'${opened}'`);
  const login = box.run("server", "login", "notes", { env: { BROWSER: browser } });
  const address = await until("the browser is opened", () => Deno.readTextFileSync(opened));
  await (await fetch(await browse(address.trim()))).text();
  assert.match((await login).stdout, /which has 2 tools/);

  const session = await box.connect();
  for (const renewals of [1, 2]) {
    // The first time, it is the stream that is refused. The second time, a message.
    await vendor.expireTokens();
    assert.equal(await session.text("notes_whoami"), "You are ada.");
    assert.equal(vendor.counts.renewals, renewals);
  }
  assert.match(await session.error("notes_write"), /more scopes: notes:write/);
});
