import asyncio

import pytest

from mcp import Client, StdioServerParameters


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_the_official_client_lists_and_calls_both_languages(box, mode):
    box.save(
        "tool_span.py",
        "import dataclasses, datetime\nfrom mcp_sdk import mcp_tool\n"
        "@dataclasses.dataclass\nclass Span:\n  ends: tuple[datetime.date, int]\n  next: 'Span | None' = None\n"
        "@mcp_tool\ndef span() -> Span: return Span((datetime.date(2026, 1, 31), 2))\n",
    )
    box.run("check")
    server = StdioServerParameters(command=box.program[0], args=[*box.program[1:], "serve"], env=box.env)

    async def talk():
        async with Client(server, mode=mode) as client:
            listed = [tool.name for tool in (await client.list_tools()).tools]
            assert listed[:3] == ["days_between", "shout", "span"]
            days = await client.call_tool("days_between", {"start": "2024-02-01", "end": "2024-03-01"})
            shout = await client.call_tool("shout", {"text": "é"})
            assert (days.content[0].text, shout.content[0].text) == ("29", "É")
            assert (await client.call_tool("span", {})).structured_content == {"ends": ["2026-01-31", 2], "next": None}

    asyncio.run(talk())
