"""What a Python type becomes: a JSON Schema, and the way from a JSON value to an instance."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any, Callable, NamedTuple, NoReturn

from .problems import DefinitionError, shorten

Schema = dict[str, Any]

JSON_TYPES = {type(None): "null", bool: "boolean", int: "integer", float: "number", str: "string"}


class MismatchError(Exception):
    """A value is not one of a type. The runner has checked the schema, so this mostly picks a union's member."""

    def __init__(self, message: str) -> None:
        super().__init__(message)
        self.path = ""

    def describe(self) -> str:
        return f"{self.path.lstrip('.')}: {self}" if self.path else str(self)


class Shape(NamedTuple):
    schema: Schema
    load: Callable[[Any], Any]
    is_plain: bool = False
    """Loading leaves a value as it was sent."""


class Field(NamedTuple):
    shape: Shape
    required: bool = True
    fill: Callable[[], Any] | None = None
    """Makes the value when it is left out, unless Python will."""
    alias: str | None = None
    """Its name in JSON, if that is not its name in Python."""


def mismatch(wanted: str, value: Any) -> NoReturn:
    raise MismatchError(f"wanted {wanted}, got {shorten(json.dumps(value, ensure_ascii=False), 80)}")


def plain(kind: type) -> Shape:
    name = JSON_TYPES[kind]
    return Shape({"type": name}, lambda value: value if type(value) is kind else mismatch(name, value), True)


ANYTHING = Shape({}, lambda value: value, True)
NULL = plain(type(None))


def admits_null(shape: Shape) -> bool:
    return any("null" in _types_of(member) for member in _members_of(shape.schema))


def annotate(shape: Shape, **keywords: Any) -> Shape:
    return shape._replace(schema={**shape.schema, **keywords})


def choice(options: Sequence[tuple[Any, Any]]) -> Shape:
    """A closed list, each as its JSON value and its Python value."""

    def load(value: Any) -> Any:
        for sent, meant in options:
            # To Python, True is 1.
            if sent == value and isinstance(sent, bool) == isinstance(value, bool):
                return meant
        mismatch(" or ".join(json.dumps(sent) for sent, _ in options), value)

    return Shape(_enumeration([sent for sent, _ in options]), load, all(sent is meant for sent, meant in options))


def union(members: Sequence[Shape]) -> Shape:
    # A value that is valid as it was sent is never changed: in `Union[date, str]`, text stays text.
    by_preference = sorted(members, key=lambda member: not member.is_plain)

    def load(value: Any) -> Any:
        failures = []
        for member in by_preference:
            try:
                return member.load(value)
            except MismatchError as failure:
                failures.append(failure)
        raise max(reversed(failures), key=lambda failure: len(failure.path))

    return Shape(_any_of([member.schema for member in members]), load, all(member.is_plain for member in members))


def array(item: Shape, build: Callable[[list[Any]], Any], *, unique: bool = False) -> Shape:
    def load(value: Any) -> Any:
        if not isinstance(value, list):
            mismatch("an array", value)
        return build([_load_part(item, part, index) for index, part in enumerate(value)])

    schema = {"type": "array", "items": item.schema, **({"uniqueItems": True} if unique else {})}
    return Shape(schema, load, item.is_plain and build is list)


def fixed_array(items: Sequence[Shape], build: Callable[[list[Any]], Any], fewest: int) -> Shape:
    def load(value: Any) -> Any:
        if not isinstance(value, list) or not fewest <= len(value) <= len(items):
            mismatch(f"an array of {len(items)}", value)
        return build([_load_part(item, part, index) for index, (item, part) in enumerate(zip(items, value))])

    schemas = [item.schema for item in items]
    # `items` is for the clients and agents that do not know `prefixItems`.
    contents = {"prefixItems": schemas, "items": _any_of(schemas)} if schemas else {"items": {}}
    return Shape({"type": "array", **contents, "minItems": fewest, "maxItems": len(items)}, load)


def mapping(key: Shape, item: Shape, build: Callable[[dict[Any, Any]], Any]) -> Shape:
    """`key` must describe strings."""

    def load(value: Any) -> Any:
        if not isinstance(value, dict):
            mismatch("an object", value)
        return build({_load_part(key, name, name): _load_part(item, part, name) for name, part in value.items()})

    names = {"propertyNames": key.schema} if key.schema not in ({}, {"type": "string"}) else {}
    others = {"additionalProperties": item.schema} if item.schema else {}
    return Shape({"type": "object", **names, **others}, load, key.is_plain and item.is_plain and build is dict)


def record(fields: Mapping[str, Field], build: Callable[[dict[str, Any]], Any]) -> Shape:
    names = {field.alias or name: name for name, field in fields.items()}
    if len(names) < len(fields):
        raise DefinitionError("gives two fields the same name, through an alias.", "Change the alias.")
    required = [key for key, name in names.items() if fields[name].required]

    def load(value: Any) -> Any:
        if not isinstance(value, dict) or not value.keys() <= names.keys() or any(k not in value for k in required):
            mismatch(f"an object with {', '.join(names) or 'no keys'}", value)
        parts = {names[key]: _load_part(fields[names[key]].shape, part, key) for key, part in value.items()}
        parts.update({name: field.fill() for name, field in fields.items() if field.fill and name not in parts})
        return build(parts)

    properties = {key: fields[name].shape.schema for key, name in names.items()}
    return Shape({"type": "object", "properties": properties, **({"required": required} if required else {})}, load)


def _load_part(shape: Shape, value: Any, step: str | int) -> Any:
    try:
        return shape.load(value)
    except MismatchError as failure:
        failure.path = (f"[{step}]" if isinstance(step, int) else f".{step}") + failure.path
        raise


def key_shape(shape: Shape) -> Shape | None:
    """How a type is written as a key, which in JSON is always text. None if it cannot be."""
    if not shape.schema or shape.schema.get("type") == "string":
        return shape
    if shape.schema.get("type") != "integer":
        return None
    pattern = "^(0|-?[1-9][0-9]*)$"
    listed = _literals_of(shape.schema)
    return Shape(
        {"type": "string", "pattern": pattern} if listed is None else _enumeration([str(value) for value in listed]),
        lambda text: shape.load(int(text)) if re.match(pattern, text) else mismatch("an integer", text),
    )


def _enumeration(values: list[Any]) -> Schema:
    kinds = [JSON_TYPES.get(type(value), "array" if isinstance(value, list) else "object") for value in values]
    if values == [None]:
        return {"type": "null"}
    return {"type": _one_or_all(kinds), **({"const": values[0]} if len(values) == 1 else {"enum": values})}


def _any_of(schemas: list[Schema]) -> Schema:
    """Uses `enum` or a list of types where it can: models and agents handle those better than `anyOf`."""
    spelled = {json.dumps(member): member for schema in schemas for member in _members_of(schema, exactly=True)}
    members = list(spelled.values())
    if "{}" in spelled:
        return {}
    if len(members) == 1:
        return members[0]
    if all(_literals_of(member) is not None and member.keys() <= {"type", "const"} for member in members):
        return _enumeration([member.get("const") for member in members])
    if all(member.keys() == {"type"} for member in members):
        return {"type": _one_or_all([member["type"] for member in members])}
    return {"anyOf": members}


def _members_of(schema: Schema, *, exactly: bool = False) -> list[Schema]:
    """A union's members. With `exactly`, one that says more than its members do is left whole."""
    if "anyOf" in schema and (not exactly or len(schema) == 1):
        return [member for branch in schema["anyOf"] for member in _members_of(branch, exactly=exactly)]
    if schema.keys() == {"type", "enum"}:
        return [_enumeration([value]) for value in schema["enum"]]
    return [{"type": name} for name in _types_of(schema)] if schema.keys() == {"type"} else [schema]


def _types_of(schema: Schema) -> list[str]:
    names = schema.get("type", [])
    return [names] if isinstance(names, str) else list(names)


def _literals_of(schema: Schema) -> list[Any] | None:
    if "const" in schema or schema.get("type") == "null":
        return [schema.get("const")]
    return schema.get("enum")


def _one_or_all(names: list[str]) -> str | list[str]:
    distinct = list(dict.fromkeys(names))
    return distinct[0] if len(distinct) == 1 else distinct
