"""Tells from its syntax whether a file is a whole server of FastMCP or of the official SDK."""

from __future__ import annotations

import ast

from .find_tools import marked_definitions
from .import_graph import ImportGraph

FRAMEWORKS = {"fastmcp", "mcp"}
SERVER_CLASSES = {"FastMCP", "MCPServer", "Server"}


def is_whole_server(graph: ImportGraph) -> bool:
    """A file with tools of our own form is none, whatever else it has."""
    entry = graph.trees[graph.path]
    if any(node in entry.body for node in marked_definitions(entry)):
        return False
    texts = {file: graph.sources[file] or b"" for file in graph.trees}
    if any(b"mcp_tool" in text and "mcp_sdk" in _imported_names(graph.trees[file]) for file, text in texts.items()):
        return False
    return any(map(_makes_server, graph.trees.values()))


def _imported_names(tree: ast.Module) -> dict[str, dict[str, str]]:
    """By package: what each name that the file imports from it is called there."""
    packages: dict[str, dict[str, str]] = {}
    for node in ast.walk(tree):
        for alias in node.names if isinstance(node, (ast.Import, ast.ImportFrom)) else ():
            package = (getattr(node, "module", None) or alias.name).partition(".")[0]
            packages.setdefault(package, {})[alias.asname or alias.name.partition(".")[0]] = alias.name
    return packages


def _makes_server(tree: ast.Module) -> bool:
    packages = _imported_names(tree)
    names = {local: own for package in FRAMEWORKS for local, own in packages.get(package, {}).items()}

    def is_server_class(node: ast.expr) -> bool:
        first, *rest = ast.unparse(node.value if isinstance(node, ast.Subscript) else node).split(".")
        return first in names and not SERVER_CLASSES.isdisjoint([names[first], *rest])

    def classes_used_by(node: ast.AST) -> list[ast.expr]:
        return [node.func] if isinstance(node, ast.Call) else node.bases if isinstance(node, ast.ClassDef) else []

    return bool(names) and any(is_server_class(used) for node in ast.walk(tree) for used in classes_used_by(node))
