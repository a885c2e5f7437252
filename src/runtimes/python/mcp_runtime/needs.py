"""Lists the installed packages that a tool file and its helpers count on, without running any of them."""

from __future__ import annotations

import ast
import json
import sys
from collections.abc import Iterator
from importlib.util import find_spec

from .import_graph import ImportGraph
from .load_problems import DISTRIBUTIONS
from .loading import Loader


def print_needs(path: str, loader: Loader) -> None:
    graph = ImportGraph(path, loader)
    names = {name for tree in graph.trees.values() for name in _imports_in(tree)}
    # Looking up a name with no dot imports nothing.
    foreign = sorted(name for name in names if not _is_found(name, [*loader.standard_path, *graph.folders]))
    needs = [
        {"module": name, "package": DISTRIBUTIONS.get(name, name), "isInstalled": _is_found(name, loader.packages_path)}
        for name in foreign
    ]
    print(json.dumps(needs))


def _is_found(name: str, folders: list[str]) -> bool:
    known, sys.path[:] = list(sys.path), folders
    try:
        return name in sys.modules or find_spec(name) is not None
    finally:
        sys.path[:] = known


def _imports_in(node: ast.AST) -> Iterator[str]:
    """Leaves out what is imported under `try` or `if`, as the file may do without that."""
    if isinstance(node, ast.Import):
        yield from (alias.name.partition(".")[0] for alias in node.names)
    elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
        yield node.module.partition(".")[0]
    elif not isinstance(node, ast.If) and not getattr(node, "handlers", None):
        for child in ast.iter_child_nodes(node):
            yield from _imports_in(child)
