import assert from "node:assert/strict";
import { runOnTerminal } from "../support/terminal.ts";
import { connectAnswering } from "../support/client.ts";
import { sandboxTest } from "../support/sandbox.ts";
import { haveFrameworks, typing } from "./support.ts";

const TRIPS = `from dataclasses import dataclass
from typing import Literal, Optional
from fastmcp import Context
from mcp.server.mcpserver import Context as OfficialContext
from pydantic import BaseModel, Field
from mcp_sdk import ToolContext, mcp_tool
@dataclass
class Trip:
    city: str
    nights: int = 2
    size: Optional[Literal["s", "m"]] = None
class Seats(BaseModel):
    count: int = Field(ge=1)
@mcp_tool
async def book(context: ToolContext): return repr(await context.ask("Where to?", Trip))
@mcp_tool
async def pick(ctx: Context): return (await ctx.elicit("Which?", ["tea", "coffee"])).data
@mcp_tool
async def seats(ctx: OfficialContext): return (await ctx.elicit("How many?", schema=Seats)).data.count
`;

sandboxTest("a Python tool asks with a class, through an agent or in the terminal", async (box) => {
  haveFrameworks(box);
  box.save("tool_trips.py", TRIPS);
  assert.deepEqual(await box.json("check"), []);
  const contents = { "Which?": { value: "tea" }, "How many?": { count: 3 } };
  const agent = await connectAnswering(box, ({ message }) => ({ action: "accept", content: contents[message] }));
  assert.deepEqual([await agent.text("pick"), await agent.text("seats")], ["tea", "3"]);

  const onScreen = typing("[Y/n]", "y\n\nOslo\nmany\n3\n\n");
  const { code, screen } = await runOnTerminal(box, ["call", "book"], { onScreen });
  assert.match(screen, /Where to\?.*This is needed.*wanted an integer.*size \(one of s, m; optional\):/s);
  assert.match(screen, /Answer\(action='accept', content=Trip\(city='Oslo', nights=3, size=None\)\)/);
  assert.equal(code, 0);
  assert.match(await box.ok("call", "book"), /action='unavailable'/);
});
