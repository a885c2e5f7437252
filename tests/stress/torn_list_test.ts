import assert from "node:assert/strict";
import { join } from "node:path";
import * as fc from "fast-check";
import { currentSegmentName, removeAbandonedSegments } from "../../src/catalog/locations.ts";
import { Mapping } from "../../src/catalog/mapping.ts";
import { CatalogPublisher } from "../../src/catalog/publisher.ts";
import { readSnapshot } from "../../src/catalog/reader.ts";
import { Home } from "../../src/home/home.ts";
import { sandboxTest, toolFile } from "../support/sandbox.ts";
import { report, rounds, sample } from "../support/stress.ts";
import { until } from "../support/wait.ts";
import { listNumbered, numberOf } from "./support/numbered_lists.ts";
import { daemonsOf, publishedIn, segmentsOf, sleep } from "./support/observe.ts";

function startScript(box, name, ...args) {
  const child = new Deno.Command(Deno.execPath(), {
    args: ["run", "-A", join(import.meta.dirname, "support", name), box.home, ...args],
    stdin: "piped",
    stdout: "piped",
  }).spawn();
  box.defer(() => child[Symbol.asyncDispose]());
  return child;
}

sandboxTest("no reader sees a torn or older list, however the writer is killed", async (box) => {
  const home = new Home(box.home);
  home.create();
  box.defer(() => removeAbandonedSegments(home));
  const first = new CatalogPublisher(home, assert.fail, 0);
  first.publish(listNumbered(0));
  first.close();
  const readers = ["lasting", "fresh"].map((kind) => startScript(box, "reader.ts", kind));

  const delays = await sample(fc.integer({ min: 0, max: 40 }), rounds(5, 1000));
  for (const delay of delays) {
    const writer = startScript(box, "writer.ts");
    let printed = "";
    for await (const text of writer.stdout.pipeThrough(new TextDecoderStream())) {
      if (printed === "") sleep(delay).then(() => writer.kill("SIGKILL"));
      printed += text;
    }
    assert.equal((await writer.status).signal, "SIGKILL");
    await writer.stdin.close();

    assert.ok(numberOf(publishedIn(box.home)) >= Number(printed.trim().split("\n").at(-1)), "A list was lost");
    // Readers would hide damage to one copy by using the other.
    const mapping = Mapping.open(currentSegmentName(home));
    assert.ok(mapping.frame.read() && readSnapshot(home));
    mapping.close();
    assert.ok(segmentsOf(box).length <= 2, "Old segments are piling up");
  }

  const seen = [];
  for (const reader of readers) {
    await reader.stdin.close().catch(() => {});
    seen.push(Number(await reader.stdout.text()));
    assert.ok((await reader.status).success && seen.at(-1) > 1);
  }
  report({ kills: delays.length, written: numberOf(publishedIn(box.home)), seen });
});

sandboxTest("an agent's list never goes back, however the daemon is killed", async (box) => {
  const save = (round) => box.save("tool_a.ts", toolFile(`a${round}`));
  save(0);
  const client = await box.connect();
  await client.text("a0");

  const delays = await sample(fc.integer({ min: 0, max: 60 }), rounds(3, 100));
  for (const [round, delay] of delays.entries()) {
    const pid = await until("the daemon is back", () => daemonsOf(box)[0]);
    save(round + 1);
    await sleep(delay);
    Deno.kill(pid, "SIGKILL");
    assert.ok([`a${round}`, `a${round + 1}`].includes(String(await client.ids())));
    assert.equal(await client.text(`a${round + 1}`), `a${round + 1}`);
    await client.text("discovery_search", { query: "" });
  }
  await until("one daemon and one segment are left", () => daemonsOf(box).length === 1 && segmentsOf(box).length === 1);
  report({ kills: delays.length });
});
