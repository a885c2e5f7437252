"""Reads what is written beside a type: the rest of an `Annotated`, and a default such as `Field(...)`."""

from __future__ import annotations

from typing import Any, Callable

from .classes import is_instance
from .problems import DefinitionError
from .records import NO_DEFAULT

# FastAPI's `Query` and `Body` are subclasses.
FIELD = "pydantic.FieldInfo"
INJECTED = ("uncalled_for.Dependency", "docket.Dependency", "fastapi.Depends", "mcp.Resolve")


def is_note(default: Any) -> bool:
    """Whether a default describes the parameter, rather than being a value for it."""
    return is_instance(default, FIELD, *INJECTED)


def refuse_markers(notes: list[Any], default: Any) -> None:
    """The function would get the marker itself in place of a value."""
    if is_instance(default, "typer.ParameterInfo"):
        raise DefinitionError("has a default that only Typer can read.", "Move it into Annotated[...].")
    if any(is_instance(note, *INJECTED) for note in notes):
        raise DefinitionError("is one that a framework's own server fills in.", "Get the value inside the function.")


def needs_pydantic(notes: list[Any]) -> bool:
    return any(
        type(note).__module__.startswith(("pydantic", "annotated_types")) or is_instance(note, FIELD) for note in notes
    )


def description_in(notes: list[Any]) -> str | None:
    """The last one, so that a parameter's own overrules that of a type alias."""
    for note in reversed(notes):
        texts = (note, *(getattr(note, name, None) for name in ("description", "documentation", "help")))
        if text := next((text for text in texts if isinstance(text, str)), None):
            return text
    return None


def alias_in(notes: list[Any]) -> str | None:
    """The name that callers use, as in `Field(alias="from")`."""
    for field in (note for note in reversed(notes) if is_instance(note, FIELD)):
        names = (*getattr(field.validation_alias, "choices", [field.validation_alias]), field.alias)
        if alias := next((name for name in names if isinstance(name, str)), None):
            return alias
    return None


def default_in(notes: list[Any]) -> tuple[Any, Callable[[], Any] | None]:
    """For `Field(10)`: the default to show, and what makes it."""
    field = next((note for note in reversed(notes) if is_instance(note, FIELD) and not note.is_required()), None)
    if field is None:
        return NO_DEFAULT, None
    return NO_DEFAULT if field.default_factory else field.default, lambda: field.get_default(call_default_factory=True)
