import assert from "node:assert/strict";
import { join } from "node:path";
import { entriesIn, read, settingsOf } from "../support/moving.ts";
import { sandboxTest } from "../support/sandbox.ts";
import { MockServer, saveCodexServers } from "../support/sharing.ts";

sandboxTest("doctor says what a moved-in server has lost", async (box) => {
  const { command, args, env } = new MockServer(box, "db").entry({ env: { TOKEN: "abc123" } });
  const program = join(box.userHome, "db-server");
  Deno.symlinkSync(command, program);
  box.env.PATH += `:${box.userHome}`;
  const config = saveCodexServers(box, { db: { command: "db-server", args, env } });
  await box.ok("unshare", "servers", "db");
  await box.ok("adopt", "servers", "db");
  assert.match(
    await box.ok("adopt", "servers", "db"),
    /already\. It is not shared: run `mcp-discovery share servers db`/,
  );
  const failures = async () => (await box.json("doctor")).checks.filter(({ status }) => status === "failed");

  Deno.removeSync(program);
  Deno.removeSync(join(box.home, "secrets"), { recursive: true });
  const [uninstalled, lost] = await failures();
  assert.match(uninstalled.detail, /"db" needs the program db-server, which was not found/);
  assert.match(lost.fix, /^mcp-discovery server set db .*DB_TOKEN/);

  const settings = settingsOf(box);
  box.configure({ ...settings, mcpServers: { db: { ...settings.mcpServers.db, disabled: true } } });
  assert.ok((await failures()).every(({ check }) => check === "entry"), "Switching it off is no failure.");
  box.configure(settings);

  box.save(config, read(config).replace((await entriesIn(box, "codex")).db.command, "/old/node/deno"));
  const { detail, fix } = (await failures())[1];
  assert.deepEqual([detail, fix], ["Our program has moved, so 1 of 1 cannot start", "mcp-discovery setup"]);
});
