import assert from "node:assert/strict";
import { join } from "node:path";
import { sandboxTest, toolFile } from "../support/sandbox.ts";
import { until } from "../support/wait.ts";
import { checkAccess, follow, goTo, installAgents, openPage, partsOf, press, shows } from "./support.ts";

const orderTool = (size) => `
interface Address { street: string; floor?: number }
/** Orders. @mcpTool */
export function order(
  to: Address, note: string | null, size?: ${size}, stops?: Address[],
  ${Array.from({ length: 12 }, (_, index) => `extra${index}?: string`)}
) {
  return { to, note, size, stops };
}`;
const LONG_IDS = ["create", "merge", "review_comments"].map((end) => `github_pull_request_${end}`);

sandboxTest("forms and the history", async (sandbox, t) => {
  installAgents(sandbox);
  sandbox.save("tool_order.ts", orderTool("string"));
  for (const id of LONG_IDS) sandbox.save(`tool_${id}.ts`, toolFile(id, 'throw new Error("Quota Exceeded");'));
  await sandbox.ok("connect", "claude-code", "codex", "cursor");
  const { page } = await openPage(sandbox);
  const { main, panel, card } = partsOf(page);
  const field = (name) => panel.getByLabel(name, { exact: true });
  const run = async () => {
    await Promise.all([page.waitForResponse("**/api/call"), press(panel, "Run")]);
    await shows(panel.getByRole("status", { name: "Result" }), "Done in");
    return JSON.parse(await panel.getByRole("status", { name: "Result" }).locator("pre").innerText());
  };

  await t.step("an error is shown at its field, which is brought into sight", async () => {
    await goTo(page, "Tools");
    await follow(main, "order");
    await field("to.street").fill("High St");
    await field("to.floor").fill("top");
    await press(panel, "Run");
    await shows(panel.locator(".field:has(> [aria-invalid])"), /to\.floor[^]*wanted a number, got "top"/);
    await until("the field has the focus", () => field("to.floor").evaluate((input) => input.matches(":focus")));
    const { y } = await field("to.floor").boundingBox();
    assert.ok(y > 40 && y < 760, `at ${y}`);
    await checkAccess(page);
  });

  await t.step("objects, lists and null are typed in fields, and Esc loses none of it", async () => {
    await field("to.floor").fill("3");
    await field("Send null for note").check();
    await field("size").fill("huge");
    await press(panel, "Add to stops");
    await field("stops[0].street").fill("Low St");
    await page.keyboard.press("Escape");
    await panel.waitFor({ state: "detached" });
    await follow(main, "order");
    const to = { street: "High St", floor: 3 };
    assert.deepEqual(await run(), { to, note: null, size: "huge", stops: [{ street: "Low St" }] });
  });

  await t.step("what the form no longer shows is not sent", async () => {
    sandbox.save("tool_order.ts", orderTool(`"small" | "large"`));
    await panel.getByRole("combobox", { name: "size" }).waitFor();
    assert.equal((await run()).size, undefined);
  });

  await t.step("the overview leads to a failed call, and filters outlast a reload and Back", async () => {
    const codex = await sandbox.connect({ args: ["--agent", "codex"] });
    await codex.error(LONG_IDS[0]);
    await goTo(page, "Overview");
    await follow(card("1 tool failed when last called"), LONG_IDS[0]);
    await shows(panel, "Quota Exceeded");

    const lines = Array.from({ length: 250 }, (_, index) => {
      const time = new Date(Date.now() + index).toISOString();
      const call = { time, agent: "cursor", tool: `bulk${index}`, duration_ms: 1, outcome: "ok", folder: "/work/Shop" };
      return `${JSON.stringify(call)}\n`;
    });
    Deno.writeTextFileSync(join(sandbox.home, "logs", "calls.log"), lines.join(""), { append: true });
    await goTo(page, "Calls");
    await main.getByRole("searchbox").pressSequentially("quota EXCEEDED");
    await main.getByLabel("Agent").selectOption("codex");
    await shows(main, "1 call, to 1 tool");
    await follow(main, LONG_IDS[0]);
    for (const id of await main.locator(".calls tbody th a, .chart tbody th span").all()) {
      assert.ok((await id.boundingBox()).height < 30, "An id that has room is on one line.");
    }
    await page.keyboard.press("Escape");
    await page.reload();
    await goTo(page, "Tools");
    await page.goBack();
    await shows(main, "1 call, to 1 tool");
    assert.equal(await main.getByRole("searchbox").inputValue(), "quota EXCEEDED");

    await main.getByLabel("Agent").selectOption("");
    await main.getByRole("searchbox").fill("shop");
    await shows(main, "The latest 200 of 250 calls");
    await press(main, "Show older calls");
    await follow(main, "bulk0");
    await shows(panel, "/work/Shop");
  });

  await t.step("a narrow window shows each id whole", async () => {
    await page.setViewportSize({ width: 400, height: 700 });
    await goTo(page, "Tools");
    for (const name of LONG_IDS) {
      const link = main.getByRole("link", { name, exact: true });
      assert.ok(await link.evaluate((each) => each.scrollWidth <= each.clientWidth), name);
    }
  });

  await t.step("each input of a pasted snippet is asked for, and a header's token is corrected in place", async () => {
    const seen = new Set();
    const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, ({ headers }) => {
      seen.add(headers.get("authorization"));
      return new Response(null, { status: 401 });
    });
    sandbox.defer(() => server.shutdown());
    const url = `http://127.0.0.1:${server.addr.port}/mcp`;
    const snippets = {
      code: JSON.stringify({
        inputs: [{ type: "promptString", id: "token", description: "Your access token", password: true }],
        servers: { code: { type: "http", url, headers: { Authorization: "Bearer ${input:token}" } } },
      }),
      line: `$ claude mcp add --transport http line ${url} --header "Authorization: Bearer line-secret"`,
    };
    const paste = async (text) => {
      await goTo(page, "Servers");
      await follow(main, "Add a server");
      await panel.getByRole("radio", { name: "Snippet" }).check();
      await panel.getByRole("textbox", { name: "Snippet" }).fill(text);
      await press(panel, "Add");
    };
    await paste(snippets.code);
    await shows(panel, /Your access token[^]*needs a value for token/);
    await field("token").fill("first-secret");
    await checkAccess(page);
    await press(panel, "Add");
    await until("the server gets the answer", () => seen.has("Bearer first-secret"));
    // The form is emptied when the answer comes, which is later.
    await panel.getByRole("heading", { name: "code", level: 2 }).waitFor();

    await paste(snippets.line);
    await until("the server gets the line's token", () => seen.has("Bearer line-secret"));
    await panel.getByRole("button", { name: /^Set STORED_LINE_/ }).click();
    await panel.getByLabel("New value").fill("second-secret");
    await press(panel, "Save");
    await until("the server gets the new token", () => seen.has("Bearer second-secret"));
    assert.doesNotMatch(Deno.readTextFileSync(join(sandbox.home, "config.json")), /-secret/);
  });

  await t.step("a sign-in is cancelled while the server has not answered", async () => {
    const stop = Promise.withResolvers();
    const silent = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async () => {
      await stop.promise;
      return new Response(null, { status: 503 });
    });
    sandbox.defer(() => (stop.resolve(), silent.shutdown()));
    await goTo(page, "Servers");
    await follow(main, "Add a server");
    await panel.getByRole("radio", { name: "Address" }).check();
    await panel.getByLabel("Name").fill("slow");
    await panel.getByRole("textbox", { name: "Address" }).fill(`http://127.0.0.1:${silent.addr.port}/mcp`);
    await press(panel, "Add");
    await press(panel, "Sign in…");
    await press(panel, "Sign in");
    await press(panel, "Cancel");
    await panel.locator(".callout").waitFor({ state: "detached" });
    assert.deepEqual(page.faults, []);
  });
});
