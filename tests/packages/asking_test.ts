import assert from "node:assert/strict";
import { contentsOf, savePackage } from "../support/packages.ts";
import { sandboxTest, toolFile } from "../support/sandbox.ts";
import { runOnTerminal } from "../support/terminal.ts";

sandboxTest("on a terminal, install asks", async (box) => {
  const file = await savePackage(box, { "tools/tool_a.ts": toolFile("a") });
  const answering = (answer) => {
    let hasAnswered = false;
    return runOnTerminal(box, ["package", "install", file], {
      onScreen(screen, type) {
        if (hasAnswered || !screen.includes("[y/N]")) return;
        hasAnswered = true;
        return type(answer);
      },
    });
  };
  assert.equal((await answering("\n")).code, 1);
  assert.equal((await answering("\x03")).code, 130);
  assert.deepEqual(contentsOf(box.tools), {});
  assert.match((await answering("yes\n")).screen, /rights: unconfined[^]*Installed kit 1\.0\.0/);
});
