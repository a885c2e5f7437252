"""Turns what a tool gives into JSON, and refuses what JSON would change without a word."""

from __future__ import annotations

import collections.abc as abc
import enum
import json
import math
import os
import sys
from typing import Any

from . import records
from .classes import BLOCKS, is_content, is_instance, is_pydantic_type
from .problems import shorten, summarise

# Python will not write an integer of more than 4,300 digits.
MOST_INTEGER_BITS = 14_000


class UnsendableError(Exception):
    """Says where and why, as the end of a sentence."""

    path = ""

    def __str__(self) -> str:
        reason = super().__str__()
        return f"at {shorten(self.path.lstrip('.'), 200)}, {reason}" if self.path else reason


def to_json(value: Any) -> Any:
    try:
        return _convert(value)
    except RecursionError:
        raise UnsendableError("it holds itself, or is nested too deeply") from None


def _convert(value: Any) -> Any:
    kind = type(value)
    if value is None or kind is str or kind is bool:
        return value
    if kind is int:
        if value.bit_length() > MOST_INTEGER_BITS:
            raise UnsendableError("it holds an integer of over 4,200 digits; return hex() of it")
        return value
    if kind is float:
        if math.isfinite(value):
            return value
        # pandas marks an empty cell with NaN, which is a plain float once `to_dict()` has made records of the cells.
        if math.isnan(value) and "pandas" in sys.modules:
            return None
        raise UnsendableError(f"JSON has no {value}")
    if kind is list or kind is tuple:
        return _convert_items(value)
    if kind is dict:
        return _convert_fields(value)
    try:
        simpler = _simplify(value)
    except (UnsendableError, RecursionError):
        raise
    except Exception as error:
        raise UnsendableError(f"its {kind.__name__} cannot be read ({summarise(error).splitlines()[0]})") from None
    return _convert(simpler)


def _convert_items(items: abc.Iterable[Any]) -> list[Any]:
    converted: list[Any] = []
    try:
        for item in items:
            converted.append(_convert(item))
    except UnsendableError as error:
        error.path = f"[{len(converted)}]{error.path}"
        raise
    return converted


def _convert_fields(fields: dict[Any, Any]) -> dict[str, Any]:
    converted = {}
    for key, item in fields.items():
        name = key if type(key) is str else _key(key)
        try:
            converted[name] = _convert(item)
        except UnsendableError as error:
            error.path = f".{name}{error.path}"
            raise
    if len(converted) < len(fields):
        raise UnsendableError("two keys of a dict are the same once they are text")
    return converted


def _key(key: Any) -> str:
    plain = _convert(key)
    if isinstance(plain, (list, dict)):
        raise UnsendableError(f"a {type(key).__name__} cannot be a key in JSON")
    return plain if isinstance(plain, str) else json.dumps(plain)


def _simplify(value: Any) -> Any:
    """One step nearer to JSON."""
    kind: type = type(value)
    if isinstance(value, enum.Enum):
        return value.value
    if is_instance(value, *BLOCKS):
        # A field that is null, rather than absent, makes a block invalid.
        return value.model_dump(mode="json", by_alias=True, exclude_none=True)
    if is_content(kind):
        raise UnsendableError("images and other content cannot be nested; return them alone, or in a list")
    if isinstance(value, (bytes, bytearray, memoryview)):
        raise UnsendableError("it holds raw bytes; decode them as text, or use image(), audio() or resource()")
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, (int, float)):
        return int(value) if isinstance(value, int) else float(value)
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if is_pydantic_type(kind):
        from .pydantic_types import dump

        return dump(value)
    if hasattr(kind, "__dataclass_fields__"):
        import dataclasses

        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}

    from .library_values import simplifier_of

    if simplify := simplifier_of(kind):
        return simplify(value)
    if isinstance(value, abc.Mapping):
        return dict(value)
    if isinstance(value, (set, frozenset)):
        # A set's own order differs from one process to the next.
        items = _convert_items(value)
        return sorted(items, key=lambda item: (0, item, "") if type(item) in (int, float) else (1, 0, str(item)))
    if isinstance(value, (abc.Sequence, abc.ValuesView, abc.Set)):
        return list(value)
    if isinstance(value, abc.Awaitable):
        raise UnsendableError("it holds something that was not awaited")
    if isinstance(value, abc.Iterator):
        raise UnsendableError("it holds an iterator; wrap that in list()")
    names = records.annotated_names(kind)
    # Only if the annotations tell the whole story: an attribute that they leave out would be lost.
    if names and all(name in names or name.startswith("_") for name in getattr(value, "__dict__", ())):
        return {name: getattr(value, name) for name in names}
    raise UnsendableError(f"JSON has no {kind.__name__}; return a dict or a dataclass")
