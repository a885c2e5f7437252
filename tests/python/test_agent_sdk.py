"""The SDK as installed from its wheel, against the real program."""

import asyncio
import json
import logging
import os
import signal
import subprocess
import sys
from datetime import date
from pathlib import Path

import pytest
from conftest import DENO, REPO, until

import mcp_python_sdk
from mcp_python_sdk import ToolError, _catalog, auto_discover_tools

VECTORS = json.loads((REPO / "sdk" / "test_vectors.json").read_text("utf-8"))
MORE = """import asyncio, os
from mcp_sdk import image, mcp_tool
@mcp_tool
def same(self: object): return self
@mcp_tool
def picture(): return image(b"abc")
@mcp_tool
def runner(): return os.getppid()
@mcp_tool
async def sleep():
    print("asleep")
    try: await asyncio.sleep(600)
    finally: print("woken")
"""


class Registry:
    def __init__(self):
        self.tools = {}
        self.events = []

    def register_tool(self, tool):
        if tool.id == "poison":
            raise ValueError("no room")
        self.events.append(f"+{tool.id}")
        self.tools[tool.id] = tool

    def unregister_tool(self, id):
        self.events.append(f"-{id}")
        del self.tools[id]


def tool_file(id, description=""):
    return f"from mcp_sdk import mcp_tool\n@mcp_tool(description={description!r})\ndef {id}(): return {id!r}\n"


def test_it_is_installed_and_typed():
    folder = Path(mcp_python_sdk.__file__).parent
    assert folder.parent.name == "site-packages"
    assert (folder / "py.typed").exists() and (folder.parent / "mcp_sdk" / "py.typed").exists()


@pytest.mark.parametrize("vector", VECTORS["frames"], ids=lambda vector: vector["name"])
def test_the_shared_vectors(vector):
    found = _catalog.read_frame(bytes.fromhex(vector["hex"]))
    if vector["reads"] is None:
        assert found is None
        return
    expected = VECTORS["lists"][vector["reads"]]
    assert found.version == expected["version"]
    assert [
        [t.id, t.name, t.description, t.input_schema.decode(), t.output_schema.decode(), t.last_modified]
        for t in found.tools
    ] == [list(tool.values()) for tool in expected["tools"]]


def test_calls_in_both_languages(box, caplog):
    caplog.set_level(logging.INFO)
    box.save("tool_more.py", MORE)
    box.run("check")
    registry = Registry()
    with auto_discover_tools(registry):
        assert caplog.messages == ["Started tool discovery thread"]
        tools = registry.tools
        days = tools["days_between"]
        assert (days.name, days.read_only, days.output_schema) == ("Days between", True, {"type": "integer"})
        assert days(start=date(2024, 2, 1), end="2024-03-01") == 29
        assert tools["shout"](text="é\u2028") == "É\u2028"
        assert [tools["same"](self=value) for value in (5, "5", None)] == [5, "5", None]
        assert tools["picture"]().blocks == [{"type": "image", "data": "YWJj", "mimeType": "image/png"}]
        with pytest.raises(ToolError, match='Did you mean "text"'):
            tools["shout"](txt="a")

        async def cancel_one_of_two():
            sleeping = asyncio.ensure_future(tools["sleep"].call_async())
            assert await tools["shout"].call_async(text="a") == "A"
            await asyncio.to_thread(until, lambda: "asleep" in box.log())
            sleeping.cancel()

        asyncio.run(cancel_one_of_two())
        until(lambda: "woken" in box.log())

        first = tools["runner"]()
        interrupted = tools["sleep"]._call("sleep", {})
        os.kill(first, signal.SIGKILL)
        with pytest.raises(ToolError, match="ended during the call"):
            interrupted.result()
        second = tools["runner"]()
        assert second != first
    with pytest.raises(ToolError, match="has been stopped"):
        days()
    with pytest.raises(ProcessLookupError):
        os.kill(second, 0)

    example = [sys.executable, REPO / "examples/agents/agent.py", "shout", '{"text": "hi"}']
    assert subprocess.check_output(example, text=True) == '"HI"\n'


def test_it_follows_changes_a_restart_a_crash_and_a_larger_segment(box):
    registry = Registry()
    with auto_discover_tools(registry, command=box.program):
        until(lambda: len(registry.tools) == 2)
        registry.events.clear()
        box.save("tool_poison.py", tool_file("poison"))
        path = box.save("tool_new.py", tool_file("new"))
        until(lambda: "new" in registry.tools)
        box.save("tool_new.py", tool_file("new", "Changed."))
        until(lambda: registry.tools["new"].description == "Changed.")
        path.unlink()
        until(lambda: "new" not in registry.tools)
        assert set(registry.events) == {"+new", "-new"}

        upsets = {
            "restarted": lambda: box.run("restart"),
            "revived": lambda: os.kill(box.daemon_pid(), signal.SIGKILL),
            "moved": lambda: box.save("tool_large.py", tool_file("large", "x" * 400_000)),
        }
        for id, upset in upsets.items():
            before = box.segment()
            upset()
            box.save(f"tool_{id}.py", tool_file(id))
            assert until(lambda id=id: registry.tools.get(id))() == id
            until(lambda before=before: box.segment() != before)
        assert len(until(lambda: registry.tools.get("large")).description) == 400_000
        assert not {"-shout", "+shout"} & set(registry.events)


def test_it_reads_shared_memory_and_falls_back_on_the_snapshot(box, caplog):
    box.run("check")
    os.kill(box.daemon_pid(), signal.SIGSTOP)
    try:
        snapshot = (box.home / "cache" / "catalog.bin").rename(box.root / "snapshot")
        assert len(_catalog.read_list(box.home).tools) == 2
        os.chmod(f"/dev/shm/{box.segment()}", 0o640)
        assert _catalog.read_list(box.home) is None
        snapshot.rename(box.home / "cache" / "catalog.bin")
    finally:
        os.kill(box.daemon_pid(), signal.SIGCONT)
    box.run("stop")

    registry = Registry()
    with auto_discover_tools(registry, command=[str(box.root / "missing")]):
        assert list(registry.tools) == ["days_between", "shout"]
        assert "Cannot start" in caplog.text
        with pytest.raises(ToolError, match="Cannot start"):
            registry.tools["shout"](text="a")


def test_it_follows_a_list_that_moves_as_it_is_opened(box, monkeypatch):
    box.run("check")
    read_segment = _catalog._read_segment

    def move_first(name):
        monkeypatch.setattr(_catalog, "_read_segment", read_segment)
        box.run("restart")
        return read_segment(name)

    monkeypatch.setattr(_catalog, "_read_segment", move_first)
    monkeypatch.setattr(_catalog, "_read_snapshot", lambda home: pytest.fail("The snapshot may be behind"))
    assert len(_catalog.read_list(box.home).tools) == 2


def test_allowlists(box):
    box.run("check")
    for allowed, expected in [(["days_*"], ["days_between"]), ([], [])]:
        registry = Registry()
        auto_discover_tools(registry, allowed).stop()
        assert list(registry.tools) == expected
    with pytest.raises(TypeError, match="lists"):
        auto_discover_tools(registry, "shout")

    (box.home / "config.json").write_text('{"agents": {"mine": {"allowed_tools": ["sh?ut"]}}} // A comment')
    with auto_discover_tools(registry, agent="mine"):
        assert registry.events == ["+shout"]
        box.run("disable", "shout", "--agent", "mine")
        until(lambda: not registry.tools)


def test_a_shared_server_is_not_offered_to_the_agent_that_has_it_itself(box):
    args = ["run", "-A", "--no-config", str(REPO / "tests/support/mock_server.ts"), str(box.root / "journal")]
    (box.home.parent / ".claude.json").write_text(json.dumps({"mcpServers": {"mock": {"command": DENO, "args": args}}}))
    box.run("share", "servers", "mock")
    for agent, expected in [("claude-code", ["shout"]), ("codex", ["mock_echo", "shout"])]:
        registry = Registry()
        auto_discover_tools(registry, ["mock_echo", "shout"], agent=agent).stop()
        assert sorted(registry.tools) == expected


def test_a_recorded_program_is_run_only_if_nobody_else_could_have_named_it(box):
    record, ran = box.home / "cache" / "program.json", box.root / "ran"
    record.parent.mkdir()
    record.write_text(json.dumps({"version": 1, "command": ["/bin/sh", "-c", f": > '{ran}'"]}))
    for mode, is_run in [(0o666, False), (0o600, True)]:
        record.chmod(mode)
        auto_discover_tools(Registry()).stop()
        assert ran.exists() == is_run
