"""The mcp-discovery process that runs this agent's calls, and tells it when to read the list again."""

from __future__ import annotations

import contextlib
import dataclasses
import datetime
import enum
import itertools
import json
import os
import shutil
import subprocess
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, InvalidStateError
from pathlib import Path
from typing import Any, Callable

from mcp_sdk import Content, ToolError

PROTOCOL_VERSION = 1
START_SECONDS = 30
STOP_SECONDS = 5
NOT_FOUND = "Cannot start mcp-discovery. Put it on the PATH, or run `mcp-discovery start` once."

Message = dict[str, Any]


class Runner:
    """Starts the process when it is needed, and again if it has died."""

    def __init__(
        self, home: Path, command: Sequence[str] | None, settings: Message, on_change: Callable[[Message], None]
    ) -> None:
        self._home = home
        self._command = command
        self._opening = {"type": "open", "version": PROTOCOL_VERSION, "home": str(home), **settings}
        self._opening["followsProject"] = True
        self._on_change = on_change
        self._lock = threading.Lock()
        self._process: _Process | None = None
        self._is_closed = False

    def start(self) -> _Process:
        with self._lock:
            if self._is_closed:
                raise ToolError("Tool discovery has been stopped, so its tools can no longer be called.")
            if self._process is None or self._process.has_ended:
                self._process = self._start_any()
            return self._process

    def call(self, tool_id: str, arguments: dict[str, Any]) -> Future[Any]:
        """Cancelling the future cancels the call."""
        return self.start().call(tool_id, arguments)

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
        if self._process:
            self._process.close()

    def _start_any(self) -> _Process:
        reason = NOT_FOUND
        for command in [self._command] if self._command else _find_commands(self._home):
            try:
                return _Process(command, self._opening, self._on_change)
            except (OSError, ToolError) as error:
                reason = f"Cannot start {command[0]}: {error}"
        raise ToolError(reason)


class _Process:
    def __init__(self, command: Sequence[str], opening: Message, on_change: Callable[[Message], None]) -> None:
        self.has_ended = False
        self._on_change = on_change
        self._numbers = itertools.count(1)
        self._calls: dict[int, Future[Any]] = {}
        self._writing = threading.Lock()
        self._answered = threading.Event()
        self._refusal: str | None = "it gave no answer."
        # In a session of its own, so that Ctrl-C reaches only the agent. It ends when its input does.
        self._child = subprocess.Popen(
            [*command, "__sdk"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=Path(os.sep).resolve(),
            start_new_session=True,
        )
        self._listener = threading.Thread(target=self._listen, name="mcp-discovery calls", daemon=True)
        self._listener.start()
        self._send(opening)
        self._answered.wait(START_SECONDS)
        if self._refusal:
            self.close()
            raise ToolError(self._refusal)

    def call(self, tool_id: str, arguments: dict[str, Any]) -> Future[Any]:
        number = next(self._numbers)
        result: Future[Any] = Future()
        request = _encode({"type": "call", "call": number, "id": tool_id, "arguments": arguments})
        self._calls[number] = result
        result.add_done_callback(
            lambda _: self._send({"type": "cancel", "call": number}) if result.cancelled() else None
        )
        self._write(request)
        if self.has_ended:
            self._fail_calls()
        return result

    def close(self) -> None:
        # A process that the agent has forked holds the pipe open too, so closing it would not be enough.
        self._send({"type": "close"})
        self._listener.join(STOP_SECONDS)
        self._child.kill()

    def _send(self, message: Message) -> None:
        self._write(_encode(message))

    def _write(self, line: bytes) -> None:
        assert self._child.stdin
        # If the process has died, the listener says so.
        with self._writing, contextlib.suppress(OSError, ValueError):
            self._child.stdin.write(line)
            self._child.stdin.flush()

    def _listen(self) -> None:
        assert self._child.stdin and self._child.stdout
        try:
            with self._child.stdout, contextlib.suppress(ValueError):
                for line in self._child.stdout:
                    self._receive(json.loads(line))
        finally:
            self.has_ended = True
            with self._writing, contextlib.suppress(OSError):
                self._child.stdin.close()
            self._fail_calls()
            self._answered.set()
            if not self._refusal:
                self._on_change({})
            self._child.wait()

    def _receive(self, message: Message) -> None:
        if message["type"] == "result":
            self._settle(message["call"], message)
        elif message["type"] == "changed":
            self._on_change(message)
            self._refusal = None
            self._answered.set()
        elif message["type"] == "refused":
            self._refusal = message["error"]

    def _fail_calls(self) -> None:
        for number in list(self._calls):
            self._settle(number, {"error": "mcp-discovery ended during the call. The tool may have run."})

    def _settle(self, number: int, message: Message) -> None:
        result = self._calls.pop(number, None)
        with contextlib.suppress(InvalidStateError):
            if result and "error" in message:
                result.set_exception(ToolError(message["error"]))
            elif result:
                result.set_result(Content(*message["content"]) if "content" in message else message.get("value"))


def _find_commands(home: Path) -> Iterator[list[str]]:
    """The program that last ran this home's daemon, then the one on the PATH."""
    with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
        record = json.loads(_read_own_file(home / "cache" / "program.json"))
        if all(os.path.exists(part) for part in record["command"] if os.path.isabs(part)):
            yield list(record["command"])
    # With a folder in the name, `which` never looks in the current one.
    names = ["mcp-discovery.exe", "mcp-discovery.cmd"] if os.name == "nt" else ["mcp-discovery"]
    paths = (os.path.join(folder, name) for folder in os.get_exec_path() if os.path.isabs(folder) for name in names)
    if found := next(filter(shutil.which, paths), None):
        yield [found]


def _read_own_file(path: Path) -> bytes:
    """The program checks who can write to the home, but this file is acted on before the program has started."""
    with path.open("rb") as file:
        info = os.fstat(file.fileno())
        if os.name != "nt" and (info.st_uid != os.getuid() or info.st_mode & 0o022):
            raise PermissionError("Others can write to it.")
        return file.read()


def _encode(message: Message) -> bytes:
    return json.dumps(message, allow_nan=False, default=_simplify).encode() + b"\n"


def _simplify(value: Any) -> Any:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, datetime.datetime) and value.utcoffset() is None:
        return value.astimezone()
    if isinstance(value, (datetime.date, datetime.time)):
        return value.isoformat()
    if isinstance(value, enum.Enum):
        return value.value
    if isinstance(value, (set, frozenset)):
        return list(value)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return dataclasses.asdict(value)
    raise TypeError(f"A tool's arguments are JSON, which has no {type(value).__name__}.")
