import { startChild } from "../../src/process/child.ts";
import { until } from "../support/wait.ts";
import { descriptorsOf } from "./support/observe.ts";

const ENDINGS = {
  "with a message unread": "read -r _ <&3; head -c 1 <&3",
  "after garbling its channel": "echo text >&3; sleep 1000",
};

// Under load these happen by chance, about once in three hundred reloads.
for (const [ending, script] of Object.entries(ENDINGS)) {
  Deno.test(`a child that ends ${ending} leaves no descriptor behind`, async () => {
    const launch = { command: "/bin/sh", args: ["-c", script], cwd: "/", env: { PATH: "/usr/bin:/bin" } };
    const before = descriptorsOf(Deno.pid);
    for (let round = 0; round < 60; round++) {
      const child = startChild(launch, () => {});
      for (const text of ["first", "second"]) child.send({ text });
      await child.ended;
    }
    // Other test files may be at work in this process.
    await until("they are closed", () => descriptorsOf(Deno.pid) < before + 40, 5000);
  });
}
