import assert from "node:assert/strict";
import { logIn } from "../support/login.ts";
import { Vendor } from "../support/oauth.ts";
import { sandboxTest } from "../support/sandbox.ts";
import { converse, haveAgents } from "./support/harness.ts";

const NAMES = ["claude-code", "codex", "hermes"];

sandboxTest("real agents, with ours as their only entry, share one sign-in", async (sandbox, t) => {
  const vendor = await Vendor.start(sandbox);
  haveAgents(sandbox, NAMES);
  await sandbox.ok("setup", "--yes");
  await sandbox.ok("server", "add", "notes", vendor.url);
  assert.equal((await logIn(sandbox, "notes")).code, 0);

  for (const name of NAMES) {
    await t.step(
      `${name} calls it, before and after its token expires`,
      () =>
        converse(sandbox, name, async (model) => {
          await model.untilOffered("notes_whoami");
          assert.match(await model.call("notes_whoami"), /You are ada/);
          await vendor.expireTokens();
          assert.match(await model.call("notes_whoami"), /You are ada/);
        }),
    );
  }
  assert.deepEqual(vendor.counts, { signIns: 1, renewals: NAMES.length, refusedRenewals: 0, revoked: 0 });
});
