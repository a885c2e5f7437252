"""Reads the members of the classes that are made of named parts: TypedDicts, dataclasses and named tuples."""

from __future__ import annotations

import inspect
import sys
from typing import Any, NamedTuple

NO_DEFAULT: Any = inspect.Parameter.empty


class Member(NamedTuple):
    name: str
    annotation: Any
    module: str
    """Where the names in the annotation are looked up."""
    is_optional: bool = False
    default: Any = NO_DEFAULT
    description: str | None = None


def is_typed_dict(kind: type) -> bool:
    return issubclass(kind, dict) and hasattr(kind, "__total__")


def is_named_tuple(kind: type) -> bool:
    return issubclass(kind, tuple) and hasattr(kind, "_fields")


def typed_dict_members(kind: Any) -> list[Member]:
    return [
        Member(name, annotation, kind.__module__, name in kind.__optional_keys__)
        for name, annotation in kind.__annotations__.items()
    ]


def named_tuple_members(kind: Any) -> list[Member]:
    annotations = {name: hint for base in reversed(kind.__mro__) for name, hint in _own_annotations(base).items()}
    return [
        Member(name, annotations.get(name, Any), kind.__module__, name in kind._field_defaults) for name in kind._fields
    ]


def dataclass_members(kind: Any, *, for_input: bool) -> list[Member]:
    """What the constructor takes, or what an instance holds."""
    import dataclasses

    names = inspect.signature(kind).parameters if for_input else [field.name for field in dataclasses.fields(kind)]
    members = []
    for field in (kind.__dataclass_fields__[name] for name in names if name in kind.__dataclass_fields__):
        owner = next((base for base in kind.__mro__ if field.name in _own_annotations(base)), kind)
        has_default = for_input and field.default is not dataclasses.MISSING
        is_optional = has_default or (for_input and field.default_factory is not dataclasses.MISSING)
        default = field.default if has_default else NO_DEFAULT
        description = field.metadata.get("description")
        members.append(Member(field.name, field.type, owner.__module__, is_optional, default, description))
    return members


def annotated_names(kind: type) -> list[str]:
    """The public attributes that an ordinary class declares for its instances."""
    annotations = {name: hint for base in reversed(kind.__mro__) for name, hint in _own_annotations(base).items()}
    return [name for name, hint in annotations.items() if name[0] != "_" and "ClassVar" not in str(hint)]


def own_docstring(kind: type) -> str | None:
    """Not the one that Python makes up for a dataclass or an enum that has none."""
    text = vars(kind).get("__doc__")
    is_made_up = not isinstance(text, str) or text.startswith(f"{kind.__name__}(") or text == "An enumeration."
    return None if is_made_up or text == kind.__name__ else text


def _own_annotations(kind: type) -> dict[str, Any]:
    if sys.version_info >= (3, 10):
        return inspect.get_annotations(kind)
    return dict(vars(kind).get("__annotations__", {}))
