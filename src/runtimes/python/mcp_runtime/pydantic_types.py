"""Types that pydantic knows best. This is imported only for a tool that has imported pydantic itself."""

from __future__ import annotations

import functools
import json
import re
import warnings
from typing import Any, get_args

import pydantic
import pydantic.json_schema

from .classes import is_instance
from .notes import FIELD
from .problems import DefinitionError, summarise
from .scalars import LARGEST_EXACT_INTEGER, load_integer
from .shapes import MismatchError, Schema, Shape

NAMED_CHILDREN = ("properties", "patternProperties")
PLAIN_CHILDREN = ("anyOf", "oneOf", "allOf", "not", "prefixItems", "items", "additionalProperties", "propertyNames")
# A discriminator is OpenAPI's, and points at definitions that are written out here.
DROPPED = ("discriminator", "$defs")
# Some clients refuse a format that JSON Schema does not define, such as pydantic's "path".
OUTPUT_FORMATS = ("date", "duration", "email", "hostname", "ipv4", "ipv6", "regex", "uri", "uuid")
# These demand an offset, which pydantic does not write for a naive value.
INPUT_FORMATS = (*OUTPUT_FORMATS, "date-time", "time")


class _Generator(pydantic.json_schema.GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        """A title that nobody wrote only repeats the name."""
        return False


def pydantic_shape(annotation: Any, definitions: dict[str, Schema], *, for_input: bool) -> Shape:
    """Adds to `definitions` the models that contain themselves."""
    try:
        with warnings.catch_warnings():
            # It warns that it ignores a parameter's alias and default, which notes.py reads.
            warnings.simplefilter("ignore")
            adapter = pydantic.TypeAdapter(annotation)
            root = adapter.json_schema(mode="validation" if for_input else "serialization", schema_generator=_Generator)
    except Exception as error:
        reason = summarise(error).splitlines()[0]
        raise DefinitionError(f"has no schema in pydantic. {reason}", "Use only types that JSON can carry.") from None
    has_title = any(getattr(note, "title", None) for note in get_args(annotation) if is_instance(note, FIELD))
    for named_after_class in [*root.get("$defs", {}).values(), *([] if has_title else [root])]:
        named_after_class.pop("title", None)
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
            loaded = adapter.validate_json(text := json.dumps(value))
        except pydantic.ValidationError as error:
            first = error.errors()[0]
            failure = MismatchError(first["msg"])
            failure.path = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in first["loc"])
            raise failure from None
        if re.search(r"\d{16}", text):
            for integer in _large_integers(value) & _large_integers(adapter.dump_python(loaded, warnings=False)):
                load_integer(integer)
        return loaded

    return Shape(tidy(root, ()), load)


def _large_integers(value: Any) -> set[int]:
    if isinstance(value, (dict, list, tuple, set, frozenset)):
        return set().union(*map(_large_integers, value.values() if isinstance(value, dict) else value))
    return {value} if type(value) is int and abs(value) > LARGEST_EXACT_INTEGER else set()


def dump(value: Any) -> Any:
    kind: Any = type(value)
    try:
        return _adapter_of(kind).dump_python(value, mode="json", by_alias=True)
    except ValueError:
        # It holds what pydantic does not know, such as a NumPy number. `to_json` may, or else names the field.
        fields = _adapter_of(kind).dump_python(value, by_alias=True)
        if type(fields) is kind:
            raise
        return fields


@functools.cache
def _adapter_of(kind: type) -> Any:
    return pydantic.TypeAdapter(kind)
