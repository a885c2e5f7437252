"""Turns what a tool gives into JSON, and refuses what JSON would change without a word."""

from __future__ import annotations

import collections.abc as abc
import enum
import json
import math
import os
import sys
from typing import Any

from mcp_sdk import Content

# Python will not write an integer of more than 4,300 digits.
MOST_INTEGER_BITS = 14_000


class UnsendableError(Exception):
    """Says why, as the end of a sentence."""


def to_json(value: Any) -> Any:
    try:
        return _convert(value)
    except RecursionError:
        raise UnsendableError("it holds itself, or is nested too deeply") from None


def is_instance(value: Any, module: str, name: str) -> bool:
    """Costs no import: nothing is an instance of a class that has not been loaded."""
    return module in sys.modules and isinstance(value, getattr(sys.modules[module], name))


def _convert(value: Any) -> Any:
    kind = type(value)
    if value is None or kind is str or kind is bool:
        return value
    if kind is int:
        if value.bit_length() > MOST_INTEGER_BITS:
            raise UnsendableError("it holds an integer of over 4,200 digits; return hex() of it")
        return value
    if kind is float:
        if not math.isfinite(value):
            raise UnsendableError(f"JSON has no {value}")
        return value
    if kind is list or kind is tuple:
        return [_convert(item) for item in value]
    if kind is dict:
        converted = {_key(key): _convert(item) for key, item in value.items()}
        if len(converted) < len(value):
            raise UnsendableError("two keys of a dict are the same once they are text")
        return converted
    return _convert(_simplify(value))


def _key(key: Any) -> str:
    plain = _convert(key)
    if isinstance(plain, (list, dict)):
        raise UnsendableError(f"a {type(key).__name__} cannot be a key in JSON")
    return plain if isinstance(plain, str) else json.dumps(plain)


def _simplify(value: Any) -> Any:
    """One step nearer to JSON."""
    if isinstance(value, enum.Enum):
        return value.value
    if isinstance(value, Content):
        raise UnsendableError("images and other content cannot be nested; join them with content()")
    if isinstance(value, (bytes, bytearray, memoryview)):
        raise UnsendableError("it holds raw bytes; decode them as text, or use image(), audio() or resource()")
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, (int, float)):
        return int(value) if isinstance(value, int) else float(value)
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if is_instance(value, "datetime", "datetime"):
        # The format needs an offset, and Python reads a time without one as local.
        return (value if value.utcoffset() is not None else value.astimezone()).isoformat()
    if is_instance(value, "datetime", "date") or is_instance(value, "datetime", "time"):
        return value.isoformat()
    if is_instance(value, "datetime", "timedelta"):
        return value.total_seconds()
    if is_instance(value, "decimal", "Decimal") or is_instance(value, "uuid", "UUID"):
        return str(value)
    if is_pydantic_type(type(value)):
        from .pydantic_types import dump

        return dump(value)
    if hasattr(type(value), "__dataclass_fields__"):
        import dataclasses

        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if is_instance(value, "numpy", "generic") or is_instance(value, "numpy", "ndarray"):
        return value.tolist()
    if isinstance(value, abc.Mapping):
        return dict(value)
    if isinstance(value, (set, frozenset)):
        # A set's own order differs from one process to the next.
        items = [_convert(item) for item in value]
        return sorted(items, key=lambda item: (0, item, "") if type(item) in (int, float) else (1, 0, str(item)))
    if isinstance(value, (abc.Sequence, abc.ValuesView, abc.Set)):
        return list(value)
    if isinstance(value, abc.Awaitable):
        raise UnsendableError("it holds something that was not awaited")
    if isinstance(value, abc.Iterator):
        raise UnsendableError("it holds an iterator; wrap that in list()")
    raise UnsendableError(f"JSON has no {type(value).__name__}; return a dict or a dataclass")


def is_pydantic_type(annotation: Any) -> bool:
    return hasattr(annotation, "__get_pydantic_core_schema__") or hasattr(annotation, "__pydantic_validator__")
