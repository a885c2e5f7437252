"""Lets Python 3.9, which macOS still ships, read `int | None` in an annotation."""

from __future__ import annotations

import ast
import sys
from typing import TypeVar

_Tree = TypeVar("_Tree", bound=ast.AST)

NEEDS_REWRITING = sys.version_info < (3, 10)


class _UnionSpeller(ast.NodeTransformer):
    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        if not isinstance(node.op, ast.BitOr):
            return node
        union = ast.parse("__import__('typing').Union", mode="eval").body
        members = ast.Tuple([self.visit(node.left), self.visit(node.right)], ast.Load())
        for part in ast.walk(union):
            ast.copy_location(part, node)
        return ast.copy_location(ast.Subscript(union, members, ast.Load()), node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        # In `Field(flags=A | B)` the bar joins values.
        return node


def spell_unions(tree: _Tree) -> _Tree:
    """Rewrites `A | B` as `Union[A, B]` in a module's annotations, or in an expression that is one."""
    for node in ast.walk(tree):
        for field in ("body",) if isinstance(node, ast.Expression) else ("annotation", "returns"):
            annotation = getattr(node, field, None)
            if annotation is not None:
                setattr(node, field, _UnionSpeller().visit(annotation))
    return ast.fix_missing_locations(tree)
