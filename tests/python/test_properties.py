"""For any annotation, and any value of it, the converter's three parts agree with one another and with jsonschema."""

import dataclasses
import enum
import json
from datetime import date, datetime, timezone
from pathlib import Path
from typing import Any, Literal, NamedTuple, Optional, TypedDict, Union

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from mcp_runtime.converter import Converter
from mcp_runtime.docstrings import Docstring
from mcp_runtime.scopes import Scope
from mcp_runtime.shapes import MismatchError
from mcp_runtime.values import to_json

thorough = settings(max_examples=150, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))


class Kind(NamedTuple):
    annotation: Any
    values: st.SearchStrategy
    json_type: str


class Suit(enum.Enum):
    HEART = "♥"
    SPADE = "♠"


integers = st.integers(-(2**53) + 1, 2**53 - 1)
names = st.sampled_from(["a", "b", "c", "type", "items", "description"])
TEXTS = [
    Kind(str, st.text(max_size=4), "string"),
    Kind(date, st.dates(), "string"),
    Kind(datetime, st.datetimes(timezones=st.just(timezone.utc)), "string"),
    Kind(Path, names.map(Path), "string"),
    Kind(Suit, st.sampled_from(Suit), "string"),
    Kind(Literal["x", "y"], st.sampled_from(["x", "y"]), "string"),
]
INTEGER = Kind(int, integers, "number")
LEAVES = [*TEXTS, INTEGER, Kind(float, st.floats(-1e9, 1e9), "number"), Kind(bool, st.booleans(), "boolean")]


def tuple_of(items):
    return Kind(tuple[tuple(item.annotation for item in items)], st.tuples(*(item.values for item in items)), "array")


def record_of(fields, is_dataclass):
    annotations = {name: kind.annotation for name, kind in fields.items()}
    values = st.fixed_dictionaries({name: kind.values for name, kind in fields.items()})
    if not is_dataclass:
        return Kind(TypedDict("Record", annotations), values, "object")
    cls = dataclasses.make_dataclass("Record", annotations.items())
    return Kind(cls, values.map(lambda parts: cls(**parts)), "object")


def dict_of(key, item):
    return Kind(dict[key.annotation, item.annotation], st.dictionaries(key.values, item.values, max_size=2), "object")


def union_of(members):
    return Kind(Union[tuple(kind.annotation for kind in members)], st.one_of(kind.values for kind in members), "union")


def built_from(inner):
    single = inner.filter(lambda kind: kind.json_type != "union")
    return st.one_of(
        inner.map(lambda kind: Kind(list[kind.annotation], st.lists(kind.values, max_size=2), "array")),
        st.sampled_from(LEAVES).map(lambda kind: Kind(set[kind.annotation], st.sets(kind.values, max_size=2), "array")),
        inner.map(lambda kind: Kind(Optional[kind.annotation], st.none() | kind.values, "union")),
        st.lists(inner, max_size=3).map(tuple_of),
        st.builds(dict_of, st.sampled_from([*TEXTS, INTEGER]), inner),
        st.builds(record_of, st.dictionaries(names, inner, max_size=3), st.booleans()),
        # Members of one JSON type could not be told apart, so no round trip is owed for those.
        st.lists(single, min_size=2, max_size=3, unique_by=lambda kind: kind.json_type).map(union_of),
    )


kinds = st.recursive(st.sampled_from(LEAVES), built_from, max_leaves=6)
any_json = st.recursive(
    st.sampled_from([None, True, False, 0, 1, -2.5, "", "x", "♥", "1", "2026-01-31", "2026-01-31T09:00:00Z"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(names | st.just("1"), inner, max_size=3),
    max_leaves=4,
)


def convert(kind, for_input):
    converter = Converter(for_input=for_input)
    shape = converter.convert(kind.annotation, Scope({}, {}))
    schema = json.loads(json.dumps(converter.finish(shape.schema)))
    Draft202012Validator.check_schema(schema)
    return shape, Draft202012Validator(schema, format_checker=Draft202012Validator.FORMAT_CHECKER)


def exactly(value):
    """Equal only for the same types throughout: to Python, 1 is 1.0 and True."""
    if dataclasses.is_dataclass(value):
        return type(value), exactly(vars(value))
    if isinstance(value, dict):
        return {exactly(key): exactly(item) for key, item in value.items()}
    if isinstance(value, (list, tuple, set)):
        return type(value), (set if isinstance(value, set) else list)(map(exactly, value))
    return type(value), value


@thorough
@given(kinds, st.data())
def test_a_value_fits_both_schemas_and_comes_back_as_itself(kind, data):
    value = data.draw(kind.values)
    sent = json.loads(json.dumps(to_json(value)))
    convert(kind, for_input=False)[1].validate(sent)
    shape, validator = convert(kind, for_input=True)
    validator.validate(sent)
    assert exactly(shape.load(sent)) == exactly(value)


@thorough
@given(kinds, st.lists(any_json, min_size=10, max_size=10))
def test_any_json_loads_as_something_that_fits_the_schema_or_is_a_mismatch(kind, candidates):
    shape, validator = convert(kind, for_input=True)
    for sent in candidates:
        try:
            loaded = shape.load(sent)
        except MismatchError:
            continue
        validator.validate(to_json(loaded))


words = st.lists(st.sampled_from(["Some", "words", "é", "(a)", "x:y", "-1", "end."]), min_size=1, max_size=4).map(
    " ".join
)
STYLES = [
    ("Args:\n", "    {name} (list[str]): {first}\n        {second}\n"),
    ("Parameters\n----------\n", "{name} : int, optional\n    {first}\n    {second}\n"),
    ("", ":param int {name}: {first}\n    {second}\n:type {name}: int\n"),
]


@thorough
@given(words, st.dictionaries(names, st.tuples(words, words), min_size=1), st.sampled_from(STYLES))
def test_every_style_of_docstring_says_the_same(summary, arguments, style):
    heading, entry = style
    entries = "".join(entry.format(name=name, first=a, second=b) for name, (a, b) in arguments.items())
    text = f"{summary}\n\n{heading}{entries}\nReturns:\n    It.".replace("\n", "\n    ")
    expected = {name: " ".join(lines) for name, lines in arguments.items()}
    docstring = Docstring(text)
    assert (docstring.without(expected), docstring.arguments) == (f"{summary}\n\nReturns:\n    It.", expected)
