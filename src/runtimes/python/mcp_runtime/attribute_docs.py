"""Reads the strings that people write under a class's fields, which Python does not keep."""

from __future__ import annotations

import ast
import functools
import inspect
import sys


def attribute_docs(kind: type) -> dict[str, str]:
    """By field, those of its bases too."""
    docs: dict[str, str] = {}
    for base in reversed(kind.__mro__):
        try:
            source = inspect.getsource(sys.modules[base.__module__])
        except (KeyError, OSError, TypeError):  # It is built in, or has no file.
            continue
        docs.update(_docs_in(source).get(base.__qualname__, {}))
    return docs


@functools.lru_cache(maxsize=16)
def _docs_in(source: str) -> dict[str, dict[str, str]]:
    classes = (node for node in ast.parse(source).body if isinstance(node, ast.ClassDef))
    return {node.name: _docs_of(node) for node in classes}


def _docs_of(kind: ast.ClassDef) -> dict[str, str]:
    return {
        field.target.id: inspect.cleandoc(below.value.value)
        for field, below in zip(kind.body, kind.body[1:])
        if isinstance(field, ast.AnnAssign) and isinstance(field.target, ast.Name)
        if isinstance(below, ast.Expr) and isinstance(below.value, ast.Constant) and isinstance(below.value.value, str)
    }
