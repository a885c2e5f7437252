"""Functions that were written for FastMCP or the official SDK."""

import asyncio
from typing import Annotated, Optional, Union

import fastmcp
import pytest
from fastmcp.dependencies import CurrentContext, Depends
from fastmcp.tools import ToolResult
from fastmcp.utilities.types import Audio, File
from mcp.server.mcpserver import Context, Image, Resolve
from mcp.types import CallToolResult, TextContent
from pydantic import BaseModel, Field

from mcp_runtime.channel import encode
from mcp_runtime.context import CallContext
from mcp_runtime.outcomes import outcome_of
from mcp_runtime.problems import DefinitionError
from mcp_runtime.signature import Signature

FULL = {"type": "text", "text": "disk is full"}
PICTURE = {"type": "image", "data": "AQID", "mimeType": "image/png"}


class Recorder(list):
    send = list.append


def call(function):
    """Its result, and the progress that it sent."""
    sent = Recorder()
    signature = Signature(function, "tool")
    assert signature.input["properties"] == {}
    returned = function(**signature.bind({}, CallContext({"call": 1}, "/", sent, None))[1])
    return asyncio.run(returned) if asyncio.iscoroutine(returned) else returned, [one["progress"] for one in sent]


@pytest.mark.parametrize(
    "annotation",
    [Context, Context[dict, None], fastmcp.Context, Optional["Context"], Annotated[fastmcp.Context, Field()]],
)
def test_a_context_is_supplied_and_reports(annotation, capsys):
    async def tool(ctx: annotation):
        await ctx.report_progress(progress=1, total=2, message="half")
        await asyncio.create_task(ctx.warning("careful"))

    assert call(tool) == (None, [{"done": 1, "total": 2, "message": "half"}])
    assert capsys.readouterr().err == "warning: careful\n"


def test_each_framework_logs_in_its_own_way_with_or_without_await(capsys):
    def tool(official: Context, fast: fastmcp.Context = CurrentContext()):  # noqa: B008
        official.log("error", "a")
        official.info(data={"b": 1})
        fast.log("c", "debug")
        fast.info("d", extra={"n": 1})

    call(tool)
    assert capsys.readouterr().err.splitlines() == ["error: a", "info: {'b': 1}", "debug: c", "info: d {'n': 1}"]


def test_any_other_member_says_what_to_use():
    def tool(ctx: Context):
        return ctx.request_context.lifespan_context

    with pytest.raises(AttributeError, match=r"Context.request_context .* at the top level of the file"):
        call(tool)


def test_what_only_a_server_can_inject_is_refused():
    def depends(token: str = Depends(str)): ...
    def resolves(token: Annotated[str, Resolve(str)]): ...

    for tool in (depends, resolves):
        with pytest.raises(DefinitionError, match=r"parameter token .* Get the value inside the function"):
            Signature(tool, "tool")


@pytest.mark.parametrize(
    ("declared", "value", "result"),
    [
        (
            CallToolResult,
            CallToolResult(content=[TextContent(**FULL)], is_error=True),
            {"content": [FULL], "isError": True},
        ),
        (
            ToolResult,
            ToolResult("disk is full", {"free": None}, meta={"a": 1}),
            {"content": [FULL], "structuredContent": {"free": None}, "_meta": {"a": 1}},
        ),
        (list[TextContent], [TextContent(**FULL)], {"content": [FULL]}),
        (Optional[Image], Image(data=bytes([1, 2, 3])), {"content": [PICTURE]}),
        (
            list[Union[Image, dict]],
            [Image(data=bytes([1, 2, 3])), {"é": 1}],
            {"content": [PICTURE, {"type": "text", "text": '{"é":1}'}]},
        ),
        (Audio, Audio(data=bytes([1, 2, 3])), {"content": [{**PICTURE, "type": "audio", "mimeType": "audio/wav"}]}),
    ],
)
def test_a_result_passes_through(declared, value, result):
    def tool() -> declared: ...

    signature = Signature(tool, "tool")
    assert signature.output is None
    assert outcome_of(value, signature) == {"kind": "content", "result": result}


def test_a_file_is_a_resource_and_a_block_inside_a_dict_is_valid():
    def tool(): ...

    signature = Signature(tool, "tool")
    assert b'"blob":"AQID"' in encode(outcome_of(File(data=bytes([1, 2, 3]), format="pdf"), signature))
    assert outcome_of({"content": [TextContent(**FULL)]}, signature)["value"] == {"content": [FULL]}


def test_a_result_may_declare_its_structure():
    class Space(BaseModel):
        free: int

    def tool() -> Annotated[CallToolResult, Space]: ...

    assert Signature(tool, "tool").output["properties"] == {"free": {"type": "integer"}}
