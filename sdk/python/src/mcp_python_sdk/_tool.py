from __future__ import annotations

import json
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any, Callable

Call = Callable[[str, dict[str, Any]], "Future[Any]"]


@dataclass(frozen=True)
class Tool:
    """One entry of the list. Call it with keyword arguments; it raises ToolError if it fails."""

    id: str
    name: str
    description: str
    input_schema: dict[str, Any] = field(hash=False)
    output_schema: dict[str, Any] | None = field(hash=False)
    last_modified: int
    """Microseconds since the Unix epoch."""
    source: str
    read_only: bool | None
    destructive: bool | None
    idempotent: bool | None
    _call: Call = field(repr=False, compare=False)

    def __call__(self, /, **arguments: Any) -> Any:
        result = self._call(self.id, arguments)
        try:
            return result.result()
        finally:
            # After Ctrl-C, the tool should stop too.
            result.cancel()

    async def call_async(self, /, **arguments: Any) -> Any:
        """The same without blocking the event loop. Cancelling the task cancels the tool."""
        import asyncio

        return await asyncio.wrap_future(self._call(self.id, arguments))


def tool_from(entry: Any, call: Call) -> Tool:
    """`entry` is a ToolDescription."""
    hints = {
        name: getattr(entry, name) if entry.HasField(name) else None
        for name in ("read_only", "destructive", "idempotent")
    }
    return Tool(
        id=entry.id,
        name=entry.name,
        description=entry.description,
        input_schema=json.loads(entry.input_schema),
        output_schema=json.loads(entry.output_schema) if entry.output_schema else None,
        last_modified=entry.last_modified,
        source=entry.source,
        _call=call,
        **hints,
    )
