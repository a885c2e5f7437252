"""Between what Python code returns and the outcomes of runtime.ts."""

from __future__ import annotations

import sys
from typing import Any

from mcp_sdk import Content, ToolError

from .classes import is_content
from .signature import Signature
from .values import UnsendableError, to_json

Outcome = dict[str, Any]

# The runner applies the exact limits, which are in limits.ts. This one keeps a runaway result from being copied to it.
MIB_ALLOWED = {"value": 4, "content": 8}
LONGEST_RESULT = 9 << 20


def failure(message: str) -> Outcome:
    return {"kind": "error", "message": message}


def too_large(outcome: Outcome) -> Outcome:
    limit = f"the limit of {MIB_ALLOWED[outcome['kind']]} MiB"
    return failure(f"The tool ran, but its result is over {limit}. Write it to a file and return the path.")


def outcome_of(returned: Any, signature: Signature) -> Outcome:
    if returned is None and signature.output is None:
        return {"kind": "value"}
    if returned is None and (result_type := signature.result_type):
        return failure(
            f"The tool did run, but it returned None, and its result is declared as {result_type}. "
            f"If None is a proper result, declare it as Optional[{result_type}]."
        )
    try:
        if _holds_content(returned):
            from .library_content import result_of

            return {"kind": "content", "result": result_of(returned)}
        if signature.output and ("sqlite3" in sys.modules or "sqlalchemy" in sys.modules):
            from .library_values import rows_as_declared

            returned = rows_as_declared(returned, signature.output)
        return {"kind": "value", "value": to_json(returned)}
    except UnsendableError as error:
        return failure(f"The tool ran, but its result cannot be sent: {error}.")


def _holds_content(returned: Any) -> bool:
    parts = returned if isinstance(returned, (list, tuple)) else [returned]
    return any(map(is_content, set(map(type, parts))))


def value_of(outcome: Outcome) -> Any:
    """What `context.call` gives for another tool's outcome. Content can be returned again as it is."""
    if outcome["kind"] == "error":
        raise ToolError(outcome["message"])
    if outcome["kind"] == "value":
        return outcome.get("value")
    result = outcome["result"]
    texts = [block["text"] for block in result["content"] if block["type"] == "text"]
    if result.get("isError"):
        raise ToolError("\n".join(texts))
    if result.get("structuredContent") is not None:
        return result["structuredContent"]
    return "\n".join(texts) if len(texts) == len(result["content"]) else Content(*result["content"])
