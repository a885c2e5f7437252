// Each case runs in a user and mount namespace of its own, so that the machine's disks and limits are left alone.
import assert from "node:assert/strict";
import { join } from "node:path";

const isolated = (...command) => new Deno.Command("unshare", { args: ["-Urm", ...command] }).output();
const canIsolate = await isolated("true").then(({ success }) => success, () => false);

for (const scarcity of ["a full disk", "full shared memory", "the watch limit", "the limit on watchers"]) {
  Deno.test({
    name: `it works through ${scarcity}, and heals after${canIsolate ? "" : " (needs user namespaces)"}`,
    ignore: !canIsolate && Deno.uid() !== 0 && !Deno.env.get("CI"),
    async fn() {
      const script = join(import.meta.dirname, "support", "scarcities.ts");
      const { success, stderr } = await isolated(Deno.execPath(), "run", "-A", script, scarcity);
      assert.ok(success, new TextDecoder().decode(stderr));
    },
  });
}
