import assert from "node:assert/strict";
import { TestClient } from "../support/client.ts";
import { toolFile } from "../support/sandbox.ts";

/** Runs any program as the sandbox's user. */
export async function exec(box, [command, ...args], { env = {}, cwd = box.project } = {}) {
  const options = { args, cwd, env: { ...box.env, ...env }, clearEnv: true, stdin: "null" };
  const { code, stdout, stderr } = await new Deno.Command(command, options).output();
  return { code, stdout: new TextDecoder().decode(stdout), stderr: new TextDecoder().decode(stderr) };
}

/** The output of a program that must succeed. */
export async function output(box, words, options) {
  const { code, stdout, stderr } = await exec(box, words, options);
  assert.equal(code, 0, `${words.join(" ")}\n${stdout}${stderr}`);
  return stdout.trimEnd();
}

/** Launches an agent's entry from a real client, which must see a tool be saved, changed and deleted. */
export async function expectMainJob(box, { command, args }, env = {}) {
  const client = await TestClient.connect("legacy", { command, args, cwd: box.project, env: { ...box.env, ...env } });
  try {
    assert.deepEqual(await client.ids(), []);
    await client.expectIds(["greet"], () => box.save("tool_greet.ts", toolFile("greet", `return "Hello";`)));
    assert.equal(await client.text("greet"), "Hello");
    const file = box.save(
      "tool_greet.ts",
      `import { mcpTool, Type } from "mcp_sdk";
      export const greet = mcpTool({ description: "Greet.", input: Type.Object({}) }, () => "Howdy");`,
    );
    assert.equal(await client.text("greet"), "Howdy");
    await client.expectIds([], () => Deno.removeSync(file));
  } finally {
    await client.close();
  }
}

/** `ui` serves its page, and every file that the page names. */
export async function expectPage(box, command) {
  const options = { args: ["ui", "--no-open"], cwd: box.project, env: box.env, clearEnv: true };
  await using ui = new Deno.Command(command, { ...options, stdin: "null", stdout: "piped", stderr: "null" }).spawn();
  const address = new TextDecoder().decode((await ui.stdout.getReader().read()).value).trim();
  const named = [...(await (await fetch(address)).text()).matchAll(/(?:src|href)="(.+?)"/g)].map(([, path]) => path);
  assert.deepEqual(named, ["/icon.svg", "/main.css", "/main.js"]);
  for (const path of named) {
    const response = await fetch(new URL(path, address));
    assert.ok(response.ok && (await response.text()).length > 100, path);
  }
}
