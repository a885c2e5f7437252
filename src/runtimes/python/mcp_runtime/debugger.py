"""`call --inspect`: pdb, stopped at the tool's first line, in the caller's terminal."""

from __future__ import annotations

import asyncio
import inspect
import io
import pdb
import queue
import sys
from types import FrameType
from typing import Any

from .channel import Channel, Message


class Terminal(io.TextIOBase):
    """This process has no terminal, so the caller's is reached through the channel."""

    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self.typed: queue.SimpleQueue[str] = queue.SimpleQueue()

    def write(self, text: str) -> int:
        self._channel.send({"type": "debugger", "text": text})
        return len(text)

    def readline(self, size: int = -1) -> str:  # type: ignore[override]
        self._channel.send({"type": "debugger", "text": "", "prompt": True})
        return self.typed.get()


class Debugger:
    def __init__(self, channel: Channel) -> None:
        self._terminal = Terminal(channel)
        sys.breakpointhook = lambda *_, **__: self._start().set_trace(sys._getframe(1))

    def hear(self, message: Message) -> None:
        self._terminal.typed.put(message["line"])

    def call(self, function: Any, args: list[Any], kwargs: dict[str, Any]) -> Any:
        code = getattr(inspect.unwrap(function), "__code__", None)

        # Decorators and the event loop run first, and are of no interest.
        def wait_for_tool(frame: FrameType, event: str, argument: Any) -> Any:
            return stop_here if frame.f_code is code else None

        def stop_here(frame: FrameType, event: str, argument: Any) -> Any:
            debugger = self._start()
            debugger.reset()
            debugger.botframe = frame.f_back
            sys.settrace(debugger.trace_dispatch)
            return debugger.trace_dispatch(frame, event, argument)

        sys.settrace(wait_for_tool)
        try:
            returned = function(*args, **kwargs)
            return asyncio.run(returned) if inspect.iscoroutine(returned) else returned
        finally:
            sys.settrace(None)

    def _start(self) -> pdb.Pdb:
        terminal: Any = self._terminal
        # A .pdbrc in the agent's folder would be run.
        return pdb.Pdb(stdin=terminal, stdout=terminal, nosigint=True, readrc=False)
