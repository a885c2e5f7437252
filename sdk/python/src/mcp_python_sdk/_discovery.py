from __future__ import annotations

import base64
import fnmatch
import logging
import os
import threading
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Callable, Protocol

from mcp_sdk import ToolError

from ._catalog import ToolsList, read_list
from ._runner import Message, Runner
from ._tool import Tool, tool_from

logger = logging.getLogger("mcp_python_sdk")

# How often to look at the list, and for the program, while there is no program to say that something has changed.
RETRY_SECONDS = 1


class ToolRegistry(Protocol):
    """Your agent's own table of tools. Its methods are called one at a time."""

    def register_tool(self, tool: Tool, /) -> object:
        """Add a tool, or replace the one with its id."""

    def unregister_tool(self, id: str, /) -> object:
        """Remove a tool."""


def auto_discover_tools(
    registry: ToolRegistry,
    allowed_tools: Iterable[str] | None = None,
    *,
    agent: str | None = None,
    cwd: str | os.PathLike[str] | None = None,
    home: str | os.PathLike[str] | None = None,
    command: Sequence[str] | None = None,
) -> Discovery:
    """Register the tools that there are now, then follow their changes on a background thread.

    Args:
        registry: Told of each new, changed and removed tool.
        allowed_tools: Ids or globs. None means all, and an empty list none.
        agent: A name for the call log, whose settings in config.json then apply.
        cwd: The folder that tools run in, which also decides the project. By default, the current one.
        home: By default $MCP_DISCOVERY_HOME, else ~/.mcp.
        command: How to start mcp-discovery, where it cannot be found.
    """
    if isinstance(allowed_tools, str) or isinstance(command, str):
        raise TypeError('allowed_tools and command are lists, as in ["git_*"].')
    for method in ("register_tool", "unregister_tool"):
        if not callable(getattr(registry, method, None)):
            raise TypeError(f"The registry has no {method} method.")
    folder = os.path.abspath(cwd or os.curdir)
    if not os.path.isdir(folder):
        raise NotADirectoryError(f"cwd names {folder}, which is not a folder.")
    root = Path(os.path.abspath(os.path.expanduser(home or os.environ.get("MCP_DISCOVERY_HOME") or "~/.mcp")))
    allow = ["*"] if allowed_tools is None else list(allowed_tools)
    return Discovery(registry, root, command, {"allow": allow, "cwd": folder, **({"agent": agent} if agent else {})})


class Discovery:
    """What `auto_discover_tools` returns. Also a context manager, which stops it at the end."""

    def __init__(self, registry: ToolRegistry, home: Path, command: Sequence[str] | None, caller: Message) -> None:
        self._registry = registry
        self._home = home
        self._allow = caller["allow"]
        # Only the program reads config.json. Until it has, a named agent cannot know what it may use.
        self._rules: Message = {"allowed": [] if "agent" in caller else ["*"], "disabled": []}
        self._list = ToolsList()
        self._registered: dict[str, Any] = {}
        self._wake = threading.Event()
        self._is_stopped = False
        self._complaint = ""
        self._runner = Runner(home, command, caller, self._hear)
        self._thread = threading.Thread(target=self._follow, name="mcp-discovery", daemon=True)
        try:
            self._will_be_woken = self._update()
        except BaseException:
            self._runner.close()
            raise
        self._thread.start()
        logger.info("Started tool discovery thread")

    def stop(self) -> None:
        """Stop following, and end any calls that are running. The registry is left as it is, and hears no more."""
        self._is_stopped = True
        self._wake.set()
        self._runner.close()
        if threading.current_thread() is not self._thread:
            self._thread.join()

    def __enter__(self) -> Discovery:
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()

    def _hear(self, rules: Message) -> None:
        self._rules = rules or self._rules
        self._wake.set()

    def _follow(self) -> None:
        while not self._is_stopped:
            self._wake.wait(None if self._will_be_woken else RETRY_SECONDS)
            self._wake.clear()
            self._will_be_woken = self._update()

    def _update(self) -> bool:
        """Says whether the program is running."""
        try:
            self._runner.start()
            self._complaint = ""
        except ToolError as error:
            if str(error) != self._complaint and not self._is_stopped:
                logger.warning("%s", error)
            self._complaint = str(error)

        found = read_list(self._home)
        if found is not None and found.version > self._list.version:
            self._list = found
        # With no program to renew them, the callable ids would hide every later tool.
        callable_ids = None if self._complaint else self._rules.get("callable")
        is_offered = self._is_allowed if callable_ids is None else set(callable_ids).__contains__
        project_tools = ToolsList.FromString(base64.b64decode(self._rules.get("projectTools", ""))).tools
        offered = {entry.id: entry for entry in [*self._list.tools, *project_tools] if is_offered(entry.id)}
        previous, self._registered = self._registered, offered
        for tool_id in sorted(previous.keys() - offered.keys()):
            self._tell(self._registry.unregister_tool, tool_id, tool_id)
        for tool_id, entry in offered.items():
            if tool_id not in previous or previous[tool_id] != entry:
                self._tell(self._registry.register_tool, tool_from(entry, self._runner.call), tool_id)
        return not self._complaint

    def _is_allowed(self, tool_id: str) -> bool:
        def matches(patterns: list[str]) -> bool:
            return any(fnmatch.fnmatchcase(tool_id, pattern.replace("[", "[[]")) for pattern in patterns)

        rules = self._rules
        return matches(self._allow) and matches(rules["allowed"]) and not matches(rules["disabled"])

    def _tell(self, method: Callable[[Any], object], argument: object, tool_id: str) -> None:
        try:
            if not self._is_stopped:
                method(argument)
        except Exception:
            logger.exception("The registry failed on the tool %s", tool_id)
