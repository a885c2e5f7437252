"""Types that pydantic knows best. This is imported only for a tool that has imported pydantic itself."""

from __future__ import annotations

import functools
import json
from typing import Any, Callable

import pydantic

from .problems import DefinitionError, summarise
from .records import NO_DEFAULT
from .shapes import MismatchError, Schema, Shape

NAMED_CHILDREN = ("properties", "patternProperties")
PLAIN_CHILDREN = ("anyOf", "oneOf", "allOf", "not", "prefixItems", "items", "additionalProperties", "propertyNames")
# A title only repeats the name, and a discriminator is OpenAPI's, pointing at definitions that are written out here.
DROPPED = ("title", "discriminator", "$defs")
# Some clients refuse a format that JSON Schema does not define, such as pydantic's "path".
OUTPUT_FORMATS = ("date", "duration", "email", "hostname", "ipv4", "ipv6", "regex", "uri", "uuid")
# These demand an offset, which pydantic does not write for a naive value.
INPUT_FORMATS = (*OUTPUT_FORMATS, "date-time", "time")


def pydantic_shape(annotation: Any, definitions: dict[str, Schema], *, for_input: bool) -> Shape:
    """Adds to `definitions` the models that contain themselves."""
    try:
        adapter = pydantic.TypeAdapter(annotation)
        root = adapter.json_schema(mode="validation" if for_input else "serialization")
    except Exception as error:
        reason = summarise(error).splitlines()[0]
        raise DefinitionError(f"has no schema in pydantic. {reason}", "Use only types that JSON can carry.") from None
    recursive: dict[str, str] = {}

    def tidy(schema: Any, inside: tuple[str, ...]) -> Any:
        if isinstance(schema, list):
            return [tidy(item, inside) for item in schema]
        if not isinstance(schema, dict):
            return schema
        tidied = follow(schema["$ref"].rpartition("/")[2], inside) if "$ref" in schema else {}
        for keyword, value in schema.items():
            if keyword in NAMED_CHILDREN:
                tidied[keyword] = {name: tidy(child, inside) for name, child in value.items()}
            elif keyword not in (*DROPPED, "$ref"):
                tidied[keyword] = tidy(value, inside) if keyword in PLAIN_CHILDREN else value
        if tidied.get("format") not in (INPUT_FORMATS if for_input else OUTPUT_FORMATS):
            tidied.pop("format", None)
        return tidied

    def follow(name: str, inside: tuple[str, ...]) -> Schema:
        if name in inside and name not in recursive:
            recursive[name] = f"{name}{len(definitions)}" if name in definitions else name
            definitions[recursive[name]] = {}
        if name not in recursive:
            target: Schema = tidy(root["$defs"][name], (*inside, name))
            if name not in recursive:
                return target
            definitions[recursive[name]] = target
        return {"$ref": f"#/$defs/{recursive[name]}"}

    def load(value: Any) -> Any:
        try:
            # As JSON, so that a strict model still takes a date as text.
            return adapter.validate_json(json.dumps(value))
        except pydantic.ValidationError as error:
            first = error.errors()[0]
            failure = MismatchError(first["msg"])
            failure.path = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in first["loc"])
            raise failure from None

    return Shape(tidy(root, ()), load)


def default_of(field: Any) -> tuple[Any, Callable[[], Any] | None]:
    """For `limit: int = Field(10)`: the default to show, and what makes it."""
    if field.is_required():
        return NO_DEFAULT, None
    return NO_DEFAULT if field.default_factory else field.default, lambda: field.get_default(call_default_factory=True)


def dump(value: Any) -> Any:
    kind: Any = type(value)
    return _adapter_of(kind).dump_python(value, mode="json", by_alias=True)


@functools.cache
def _adapter_of(kind: type) -> Any:
    return pydantic.TypeAdapter(kind)
