import assert from "node:assert/strict";
import { join } from "node:path";
import { sandboxTest, toolFile } from "../support/sandbox.ts";

const windows1252 = (text) => Uint8Array.from(text, (character) => character.charCodeAt(0));

sandboxTest("a tool gets what .env says, or check names the line", async (box, t) => {
  box.save("tool_env.ts", toolFile("env", `return { A: Deno.env.get("A"), B: Deno.env.get("B") };`));
  const client = await box.connect();
  const cases = [
    ["a space after an empty value", "A= \nB=b\n", { A: "", B: "b" }, []],
    ["an unclosed quote", 'A="open\nB="b"\n', { B: "b" }, [1]],
    ["a value too long for the system", `B=b\nA=${"x".repeat(140_000)}\n`, { B: "b" }, [2]],
    ["another encoding", windows1252("A=a\nB=café\n"), {}, [2]],
    ["a value that # cuts short", "A=north#south\n", { A: "north" }, [1]],
  ];
  for (const [name, content, variables, lines] of cases) {
    await t.step(name, async () => {
      const dotenv = box.save(join(box.home, ".env"), content);
      assert.deepEqual(JSON.parse(await client.text("env")), variables);
      assert.deepEqual((await box.json("check")).map(({ file, line }) => [file, line]), lines.map((n) => [dotenv, n]));
    });
  }
});
