import assert from "node:assert/strict";
import { connectAnswering } from "../support/client.ts";
import { sandboxTest } from "../support/sandbox.ts";
import { haveFrameworks } from "./support.ts";

const SHOP = `from fastmcp import Context, FastMCP
import prices
mcp = FastMCP("Shop")
shelf = FastMCP("Shelf")
@shelf.tool
async def pick(ctx: Context) -> str:
    print("half a line", end="", flush=True)
    return f"{(await ctx.elicit('Which?', str)).data} costs {prices.PRICE}"
@mcp.prompt
def haggle(item: str) -> str: return f"Haggle over {item}."
@mcp.resource("shop://{item}")
def stock(item: str) -> str: return f"No {item}."
if __name__ == "__main__":
    mcp.mount(shelf)
    mcp.run(transport="http", port=0)
`;

const OFFICIAL = `from mcp.server import MCPServer\napp = MCPServer("x")\n`;
const FORMS = {
  "tool_unstarted.py": `${OFFICIAL}@app.tool()\ndef unstarted(): return "unstarted"`,
  "tool_web.py": `${OFFICIAL}import uvicorn\n@app.tool()\ndef web(): return "web"
uvicorn.run(app.streamable_http_app(), port=0)`,
  "tool_low.py": `from mcp.server import Server
from mcp.server.stdio import stdio_server
async def list_tools(context, params): return {"tools": [{"name": "low", "inputSchema": {"type": "object"}}]}
async def call_tool(context, params): return {"content": [{"type": "text", "text": params.name}]}
async def serve():
    server = Server("low", on_list_tools=list_tools, on_call_tool=call_tool)
    async with stdio_server() as streams: await server.run(*streams, server.create_initialization_options())`,
};

sandboxTest("a Python file that is a whole server is run as one", async (box, t) => {
  haveFrameworks(box);
  box.save("prices.py", "PRICE = 3");
  box.save("tool_shop.py", SHOP);
  assert.deepEqual(await box.json("check"), []);
  const agent = await connectAnswering(box, () => ({ action: "accept", content: { value: "tea" } }));

  await t.step("with what its __main__ block sets up, its questions, and edits to its helpers", async () => {
    assert.equal(await agent.text("pick"), "tea costs 3");
    const { messages } = await agent.sdk.getPrompt({ name: "shop_haggle", arguments: { item: "figs" } });
    const { contents } = await agent.sdk.readResource({ uri: "shop://figs" });
    assert.deepEqual([messages[0].content.text, contents[0].text], ["Haggle over figs.", "No figs."]);
    box.save("prices.py", "PRICE = 4");
    assert.equal(await agent.text("pick"), "tea costs 4");
  });

  await t.step("however it means to be started", async () => {
    for (const [name, text] of Object.entries(FORMS)) box.save(name, text);
    assert.deepEqual(await box.json("check"), []);
    for (const id of ["unstarted", "web", "low"]) assert.equal(await agent.text(id), id);
  });

  await t.step("a missing package has its line and its command", async () => {
    const file = box.save("tool_web.py", `import no_such_package\n${OFFICIAL}`);
    const [problem, ...others] = await box.json("check");
    assert.deepEqual([problem.file, problem.line, others], [file, 1, []]);
    assert.match(problem.hint, /pip install .*no_such_package/);
    assert.match(await agent.error("web"), /"no_such_package" is not installed/);
  });

  await t.step("one that gives up says why, and is not served half set up", async () => {
    box.save("tool_web.py", `${OFFICIAL}raise SystemExit("Set API_KEY.")`);
    assert.match(await agent.error("web"), /tool_web\.py:3\b.*exits as it starts, and says: Set API_KEY/);
    const needy =
      `import argparse\nparser = argparse.ArgumentParser()\nparser.add_argument("root")\nparser.parse_args()`;
    box.save("tool_web.py", `${OFFICIAL}@app.tool()\ndef web(): return "web"\n${needy}`);
    assert.match(await agent.error("web"), /exits as it starts, with code 2\.\s+It gets no arguments/);
  });
});
