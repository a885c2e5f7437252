"""Problems and exceptions, as the person who wrote the tool should read them."""

from __future__ import annotations

import sys
from collections.abc import Container
from typing import Any, NamedTuple

LONGEST_MESSAGE = 4000
MOST_CAUSES = 4

Problem = dict[str, Any]


class Place(NamedTuple):
    file: str
    line: int | None = None
    column: int | None = None

    def record(self) -> dict[str, Any]:
        return {key: value for key, value in self._asdict().items() if value}

    def problem(self, message: str, hint: str) -> Problem:
        return {**self.record(), "message": message, "hint": hint}


class DefinitionError(Exception):
    """A function cannot be a tool as it is written."""

    def __init__(self, message: str, hint: str, parameter: str | None = None) -> None:
        super().__init__(f"{message} {hint}")
        self.message = message
        self.hint = hint
        self.parameter = parameter


def shorten(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 1]}…"


def summarise(error: BaseException, depth: int = 0) -> str:
    """An exception's type and message, and those of its causes, with no traceback."""
    try:
        message = shorten(str(error).strip(), LONGEST_MESSAGE)
    except Exception:
        message = ""
    summary = f"{type(error).__name__}: {message}" if message else type(error).__name__
    if output := _error_output(error):
        summary += f"\n{output}"
    # An exception group's own message only counts what went wrong.
    members = error.exceptions if type(error).__name__.endswith("ExceptionGroup") else ()  # type: ignore[attr-defined]
    cause = members[0] if members else error.__cause__
    return summary if cause is None or depth >= MOST_CAUSES else f"{summary}\nCaused by: {summarise(cause, depth + 1)}"


def _error_output(error: BaseException) -> str:
    """The end of what a failed command printed, which `subprocess` leaves out of its message."""
    output = getattr(error, "stderr", None) if type(error).__module__ == "subprocess" else None
    text = output.decode(errors="replace") if isinstance(output, bytes) else str(output or "")
    return text.strip()[-LONGEST_MESSAGE:]


def place_of(error: BaseException, own_files: Container[str]) -> Place | None:
    """The innermost place in the user's own files that an exception passed through."""
    if isinstance(error, SyntaxError) and error.filename and error.filename in own_files:
        return Place(error.filename, error.lineno, max(error.offset or 0, 0))
    place = None
    step = error.__traceback__
    while step:
        if step.tb_frame.f_code.co_filename in own_files:
            place = Place(step.tb_frame.f_code.co_filename, step.tb_lineno)
        step = step.tb_next
    return place


def explain(error: BaseException, own_files: Container[str]) -> str:
    place = place_of(error, own_files)
    return summarise(error) + (f"\n  at {place.file}:{place.line}" if place else "")


def explain_syntax_error(error: SyntaxError, file: str) -> Problem:
    place = Place(file, error.lineno or 1, max(error.offset or 0, 0))
    if "utf-8" in error.msg.lower():
        return place.problem("This is not UTF-8 text.", "Save it as UTF-8.")
    version = ".".join(map(str, sys.version_info[:2]))
    return place.problem(
        f"{type(error).__name__}: {error.msg}", f"Fix the code here and save. This is Python {version}."
    )
