// The faults of isolation_test.ts, as a server can have them.
import assert from "node:assert/strict";
import * as fc from "fast-check";
import { sandboxTest } from "../support/sandbox.ts";
import { MockServer } from "../support/sharing.ts";
import { report, rounds, sample } from "../support/stress.ts";
import { isAlive, until } from "../support/wait.ts";

const nested = (depth) => `{"content":[],"structuredContent":{"a":${"[".repeat(depth)}${"]".repeat(depth)}}}`;

/** A call to the faulty server, and the error that its caller gets. One with no error must succeed. */
const FAULTS = {
  "exits": ["crash", {}, /exited with code 7/],
  "is killed": ["misbehave", { how: "kill" }, /was ended by SIGKILL/],
  "freezes": ["freeze", {}, /timed out after 4 s/, "impatient"],
  "answers 140 levels deep": ["reply", { raw: nested(140) }, /nested more than 100 deep/],
  "answers 100,000 levels deep": ["reply", { raw: nested(100_000) }, /nested more than 100 deep/],
  "answers with nonsense": ["reply", { result: { content: 7 } }, /answer cannot be used/],
  "answers with 200 MB": ["misbehave", { how: "huge" }, /over the limit of 9 MiB/],
  "floods its output": ["misbehave", { how: "print" }],
  "floods progress": ["misbehave", { how: "progress" }],
  "floods list changes": ["misbehave", { how: "changes" }],
};

for (const [where, args] of [["through the hub", []], ["standalone", ["--standalone"]]]) {
  sandboxTest(`${where}: a server's fault fails only calls to that server`, async (box, t) => {
    const [faulty, bystander] = ["faulty", "bystander"].map((name) => new MockServer(box, name));
    box.configure({
      mcpServers: {
        faulty: faulty.entry({ mode: "unruly" }),
        impatient: faulty.entry({ tool_timeout_sec: 4 }),
        bystander: bystander.entry(),
      },
    });
    await box.ok("check");
    const client = await box.connect({ args });
    const pidOf = async (server) => JSON.parse(await client.text(`${server}_facts`)).pid;
    const untouched = await pidOf("bystander");

    const names = Object.keys(FAULTS);
    const orders = await sample(fc.shuffledSubarray(names, { minLength: names.length }), rounds(1, 3));
    for (const name of orders.flat()) {
      await t.step(name, async () => {
        const [tool, sent, error, server = "faulty"] = FAULTS[name];
        const call = client.call(`${server}_${tool}`, sent, { onprogress() {} });
        assert.equal(await pidOf("bystander"), untouched);
        const { isError, content } = await call.catch(({ message }) => ({
          isError: true,
          content: [{ text: message }],
        }));
        if (error) assert.match(content[0].text, error);
        assert.equal(Boolean(isError), Boolean(error), content[0].text);
        await until("it answers again", () => pidOf(server));
      });
    }

    await t.step("when serve is killed, no copy is left, nor what one started", async () => {
      const browser = Number(await client.text("faulty_browse"));
      const all = [browser, ...[faulty, bystander].flatMap((mock) => mock.events("start").map(({ pid }) => pid))];
      Deno.kill(client.pid, "SIGKILL");
      await until("all have ended", () => !all.some(isAlive));
      assert.ok(bystander.events("closed").some(({ pid }) => pid === untouched));
      assert.ok(box.log().length < 2e6 * orders.length, "The flood reached the log");
    });
    report({ faults: orders.flat().length });
  });
}
