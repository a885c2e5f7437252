"""Reads a function as a tool: its schemas, and how a call's arguments become its parameters."""

from __future__ import annotations

import inspect
import sys
import typing
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, get_args

from mcp_sdk import ToolContext

from . import shapes
from .converter import UNIONS, Converter, spell
from .docstrings import parse_docstring
from .problems import DefinitionError
from .records import NO_DEFAULT, Member
from .scopes import DEFINE_NAMES, Scope, evaluate
from .shapes import Field, Schema

Parameter = inspect.Parameter


class Signature:
    def __init__(self, function: Any, name: str) -> None:
        original = inspect.unwrap(function)
        if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
            raise DefinitionError(f"{name} is a generator, so it cannot be a tool.", "Return a list instead.")
        self._name = name
        try:
            self._signature = inspect.signature(function)
        except NameError as error:  # From Python 3.14, annotations are evaluated only now.
            raise DefinitionError(f"An annotation of {name} cannot be evaluated: {error}.", DEFINE_NAMES) from None
        self._docstring = parse_docstring(function.__doc__)
        names = getattr(original, "__globals__", None) or vars(sys.modules[original.__module__])
        own = {parameter.__name__: parameter for parameter in getattr(original, "__type_params__", ())}
        self._scope = Scope({**names, **own} if own else names, {})
        self._contexts: list[str] = []
        self._flattened: str | None = None

        self.description = self._docstring.description
        self.input = self._read_input()
        self.result_type: str | None = None
        """As it is written, if None is not one of its values."""
        self.output = self._read_output()

    def bind(self, arguments: dict[str, Any], context: ToolContext) -> tuple[list[Any], dict[str, Any]]:
        loaded = self._load(arguments)
        named = {**({self._flattened: loaded} if self._flattened else loaded), **dict.fromkeys(self._contexts, context)}
        parameters = self._signature.parameters.values()
        return [named.pop(p.name, p.default) for p in parameters if p.kind is Parameter.POSITIONAL_ONLY], named

    def _read_input(self) -> Schema:
        converter = Converter(for_input=True)
        fields: dict[str, Field] = {}
        for name, parameter in self._signature.parameters.items():
            with _blaming(f"The parameter {name} of {self._name}", name):
                annotation = self._annotation_of(parameter)
                if _is_context(annotation):
                    self._contexts.append(name)
                    continue
                is_optional = parameter.default is not NO_DEFAULT
                member = Member(
                    name, annotation, "", is_optional, parameter.default, self._docstring.arguments.get(name)
                )
                fields[name] = converter.field(member, self._scope)

        whole = shapes.record(fields, dict)
        if len(fields) == 1:
            ((name, field),) = fields.items()
            inner = converter.opened(field.shape.schema)
            if inner.get("type") == "object" and "properties" in inner:
                self._flattened, whole = name, field.shape._replace(schema=self._flatten(inner))
        self._load = whole.load
        return converter.finish(whole.schema)

    def _annotation_of(self, parameter: Parameter) -> Any:
        if parameter.kind in (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD):
            raise DefinitionError(
                "has a star, so it cannot be an argument.", "Use a plain one, such as a list or a dict."
            )
        if parameter.annotation is not Parameter.empty:
            return evaluate(parameter.annotation, self._scope)
        if parameter.default is NO_DEFAULT or parameter.default is None:
            raise DefinitionError("has no type.", f"Give it one, as in `{parameter.name}: str`.")
        return type(parameter.default)

    def _flatten(self, schema: Schema) -> Schema:
        """The function's docstring may describe the fields, since they are the tool's arguments."""
        properties = {}
        for name, own in schema["properties"].items():
            description = own.get("description") or self._docstring.arguments.get(name)
            properties[name] = {**own, "description": description} if description else own
        return {**{k: v for k, v in schema.items() if k not in ("description", "default")}, "properties": properties}

    def _read_output(self) -> Schema | None:
        written = self._signature.return_annotation
        if written is inspect.Signature.empty:
            return None
        converter = Converter(for_input=False)
        with _blaming(f"The result of {self._name}"):
            annotation = evaluate(written, self._scope)
            if annotation in (None, type(None)) or getattr(annotation, "_name", None) in ("NoReturn", "Never"):
                return None
            shape = converter.convert(annotation, self._scope)
        schema = converter.opened(shape.schema)
        if converter.saw_content or not schema:
            return None
        if not shapes.admits_null(shape._replace(schema=schema)):
            self.result_type = written if isinstance(written, str) else spell(written)
        return converter.finish(schema)


def _is_context(annotation: Any) -> bool:
    is_wrapped = typing.get_origin(annotation) in (*UNIONS, typing.Annotated)
    return any(map(_is_context, get_args(annotation))) if is_wrapped else annotation is ToolContext


@contextmanager
def _blaming(subject: str, parameter: str | None = None) -> Iterator[None]:
    """The converter's messages are the ends of sentences. This gives them their beginning."""
    try:
        yield
    except DefinitionError as error:
        raise DefinitionError(f"{subject} {error.message}", error.hint, parameter) from None
