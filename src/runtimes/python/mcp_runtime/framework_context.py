"""Stands in for the `Context` of FastMCP and of the official SDK, which only their own servers can make."""

from __future__ import annotations

import dataclasses
import functools
import importlib
from collections.abc import Coroutine, Generator
from typing import Any, Literal, NoReturn

from mcp_sdk import ToolContext

LEVELS = ("debug", "info", "warning", "error")
INSTEAD = {
    ("elicit_url", "input_responses"): "Ask with ctx.elicit(), or take the answer as an argument.",
    ("sample", "sample_step"): "Return the text, and let the agent's own model work on it.",
    ("read_resource", "list_resources", "get_prompt", "list_prompts"): "Call the function behind it directly.",
    ("request_context", "lifespan_context"): "Make what the calls share at the top level of the file.",
    ("get_state", "set_state", "delete_state"): "Keep state in a variable at the top level of the file.",
    ("list_roots",): "The agent's folder is the current one: use Path.cwd().",
    ("session", "send_notification"): "Log with ctx.info(), and leave other notifications out.",
    ("client_id",): "Take a ToolContext from mcp_sdk, and use its `agent`.",
    ("request_id", "session_id"): "Make an id with uuid.uuid4().",
}
OTHERWISE = "Take a ToolContext from mcp_sdk, which has cwd, agent, cancelled, call() and ask()."


class _Done(Coroutine[Any, Any, None]):
    """The work is done already, since a synchronous tool cannot await it. An async tool still may."""

    def __await__(self) -> Generator[None, None, None]:
        yield  # Gives a cancellation its chance to arrive.

    def send(self, value: Any) -> NoReturn:
        raise StopIteration

    def throw(self, error: Any, *details: Any) -> NoReturn:
        raise error

    def close(self) -> None:
        return None


class FrameworkContext:
    def __init__(self, context: ToolContext, package: str) -> None:
        self._context = context
        self._package = package
        # The official SDK's `log` takes the level first, and FastMCP's the message.
        self.log = self._log if package == "mcp" else self._log_message_first
        for level in LEVELS:
            setattr(self, level, functools.partial(self._log, level))

    def report_progress(self, progress: float, total: float | None = None, message: str | None = None) -> _Done:
        self._context.progress(progress, total, message)
        return _Done()

    async def elicit(self, message: str, response_type: Any = None, *, schema: Any = None) -> Any:
        """FastMCP also asks for a lone value, by its type or as a list of the choices."""
        wanted = schema or response_type
        is_lone = wanted is not None and not (isinstance(wanted, type) and getattr(wanted, "__annotations__", None))
        if is_lone:
            kind = Literal[tuple(wanted)] if isinstance(wanted, list) else wanted
            wanted = dataclasses.make_dataclass("Form", [("value", kind)])
        answer = await self._context.ask(message, wanted)
        results = importlib.import_module(f"{self._package}.server.elicitation")
        if answer.action == "accept":
            return results.AcceptedElicitation(data=answer.content.value if is_lone else answer.content)
        return results.CancelledElicitation() if answer.action == "cancel" else results.DeclinedElicitation()

    def _log(self, level: str, message: Any = None, logger_name: Any = None, extra: Any = None, **more: Any) -> _Done:
        parts = (f"{level}:", more.pop("data", message), extra or more or None)
        self._context.log(" ".join(str(part) for part in parts if part is not None))
        return _Done()

    def _log_message_first(self, message: Any, level: str | None = None, *rest: Any, **more: Any) -> _Done:
        return self._log(level or "info", message, *rest, **more)

    def __getattr__(self, name: str) -> NoReturn:
        instead = next((advice for names, advice in INSTEAD.items() if name in names), OTHERWISE)
        raise AttributeError(
            f"Context.{name} needs its own server. Here a Context has progress, logging and elicit. {instead}"
        )
