import assert from "node:assert/strict";
import { join } from "node:path";
import { Registry } from "../../src/packages/registry.ts";
import { archiveOf, manifestFor } from "../support/packages.ts";

Deno.test("a registry in a folder", async (t) => {
  const root = Deno.makeTempDirSync();
  using _ = { [Symbol.dispose]: () => Deno.removeSync(root, { recursive: true }) };
  const registry = await Registry.open(root, () => {});
  const publish = async (version, text = "", name = "kit") => {
    const files = { "tools/data.txt": text };
    return registry.publish({ name, version }, await archiveOf(files, { manifest: manifestFor(files, { version }) }));
  };
  const chosen = async (wanted) => (await registry.fetch("kit", wanted)).manifest.version;

  await t.step("gives the newest release, and a pre-release only if asked or if there is no other", async () => {
    for (const version of ["2.0.0-rc.2", "2.0.0-rc.10"]) await publish(version);
    assert.equal(await chosen(), "2.0.0-rc.10");
    for (const version of ["1.2.0", "1.10.0", "1.9.0", "1.2.1"]) await publish(version);
    Deno.mkdirSync(join(root, "kit", "9.0.0"));
    Deno.writeTextFileSync(join(root, "kit", "README"), "");
    assert.deepEqual(await Promise.all([undefined, "1.2.0", "1.2", "2.0.0-rc.2"].map(chosen)), [
      "1.10.0",
      "1.2.0",
      "1.2.1",
      "2.0.0-rc.2",
    ]);
  });

  await t.step("says what it has instead", async () => {
    await assert.rejects(
      chosen("3.0.0"),
      /no version 3\.0\.0 of kit\. Its newest: 2\.0\.0-rc\.10, 2\.0\.0-rc\.2, 1\.10\.0/,
    );
    await assert.rejects(registry.fetch("other"), /has no package "other"/);
    await publish("1.0.0", "", "other");
    await assert.rejects(registry.fetch("other"), /it holds kit 1\.0\.0/);
    await assert.rejects(Registry.open("", () => {}), /is empty/);
    await assert.rejects(Registry.open("https://example.com", () => {}), /s3:\/\/BUCKET\/PREFIX or a folder/);
  });

  await t.step("lets one of twenty pushes at once through, and leaves no draft", async () => {
    const results = await Promise.allSettled(Array.from({ length: 20 }, (_, index) => publish("5.0.0", `${index}`)));
    const winners = results.flatMap(({ status }, index) => status === "fulfilled" ? [`${index}`] : []);
    assert.deepEqual(winners, [new TextDecoder().decode((await registry.fetch("kit", "5.0.0")).files[0].bytes)]);
    assert.ok(results.every(({ reason }) => !reason || /already published/.test(reason.message)));
    assert.ok([...Deno.readDirSync(join(root, "kit"))].every(({ name }) => !name.startsWith(".")));
  });
});
