"""The ToolContext of one call."""

from __future__ import annotations

import itertools
import math
import sys
from typing import TYPE_CHECKING, Any, Callable

from .channel import Channel
from .outcomes import Outcome, value_of
from .values import to_json

if TYPE_CHECKING:
    from concurrent.futures import Future


class Requests:
    """Calls to other tools that have yet to be answered."""

    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._numbers = itertools.count(1)
        self._awaited: dict[int, Future[Any]] = {}

    def send(self, call: int, tool_id: str, arguments: Any) -> Future[Any]:
        from concurrent.futures import Future

        number = next(self._numbers)
        answer = self._awaited[number] = Future()
        self._channel.send({"type": "request", "call": call, "request": number, "id": tool_id, "arguments": arguments})
        return answer

    def answer(self, number: int, outcome: Outcome) -> None:
        answer = self._awaited.pop(number)
        if answer.set_running_or_notify_cancel():
            try:
                answer.set_result(value_of(outcome))
            except Exception as error:
                answer.set_exception(error)


class CallContext:
    def __init__(self, number: int, cwd: str, agent: str | None, channel: Channel, requests: Requests) -> None:
        self.cancelled = False
        self.cwd = cwd
        self.agent = agent
        self._number = number
        self._channel = channel
        self._requests = requests
        self._interrupt: Callable[[], object] | None = None

    def progress(self, done: float, total: float | None = None, message: str | None = None) -> None:
        progress: dict[str, Any] = {"done": float(done) if math.isfinite(done) else 0}
        if total is not None and math.isfinite(total):
            progress["total"] = float(total)
        if message is not None:
            progress["message"] = str(message)
        self._channel.send({"type": "progress", "call": self._number, "progress": progress})

    def log(self, message: str) -> None:
        sys.stderr.write(f"{message}\n")

    def call(self, id: str, args: dict[str, Any] | None = None) -> Any:
        answer = self._requests.send(self._number, str(id), to_json(args or {}))
        asyncio = sys.modules.get("asyncio")
        try:
            loop = asyncio and asyncio.get_running_loop()
        except RuntimeError:
            loop = None
        return asyncio.wrap_future(answer, loop=loop) if asyncio and loop else answer.result()


def cancel(context: CallContext) -> None:
    context.cancelled = True
    if context._interrupt:
        context._interrupt()


def on_cancel(context: CallContext, interrupt: Callable[[], object]) -> None:
    context._interrupt = interrupt
    if context.cancelled:
        interrupt()
