"""The local files that a tool file imports, read from its syntax, so that imports inside functions count too."""

from __future__ import annotations

import ast
import hashlib
import os
import sys
from collections.abc import Iterator
from importlib.machinery import PathFinder

from .loading import Loader
from .problems import Place, Problem, explain_syntax_error

# As in limits.ts.
LARGEST_FILE = 8 << 20


class ImportGraph:
    def __init__(self, path: str, loader: Loader, *, follow_imports: bool = True) -> None:
        self.path = path
        self.folders = loader.folders_for(path)
        self.sources: dict[str, bytes | None] = {}
        """The tool file first. None is a file that does not exist, and would matter if it did."""
        self.trees: dict[str, ast.Module] = {}
        self.fault: Problem | None = None
        """Why the file cannot be run at all."""
        self._unreadable: set[str] = set()
        self.problems: list[Problem] = []
        self._standard_path = loader.standard_path
        waiting = [path]
        while waiting:
            file = waiting.pop()
            if file not in self.sources:
                self._read(file)
                if follow_imports and file in self.trees:
                    waiting.extend(self._imports_of(file))

    def hashed_files(self) -> list[dict[str, str]]:
        """As file_hashes.ts computes them."""
        hashes = {
            path: "" if text is None else hashlib.sha256(text).hexdigest()[:32] for path, text in self.sources.items()
        }
        return [{"path": path, "hash": "unreadable" if path in self._unreadable else hashes[path]} for path in hashes]

    def await_module(self, name: str, folders: list[str]) -> None:
        """Notes the files whose arrival would supply a missing module."""
        for folder in folders:
            stem = os.path.join(folder, *name.split("."))
            for file in (f"{stem}.py", os.path.join(stem, "__init__.py")):
                if not os.path.exists(file):
                    self.sources.setdefault(file, None)

    def suspect(self) -> Place:
        """A process that hangs or dies leaves no traceback, so this names the top-level code most likely to blame."""
        statements = [(file, node) for file, tree in self.trees.items() for node in _run_on_import(tree.body)]
        for kinds in ((ast.While, ast.For), (ast.Expr,), (ast.Assign, ast.AnnAssign, ast.With)):
            for file, node in statements:
                if isinstance(node, kinds) and any(isinstance(part, (ast.Call, ast.While)) for part in ast.walk(node)):
                    return Place(file, node.lineno, node.col_offset + 1)
        return Place(self.path, 1)

    def _read(self, file: str) -> None:
        self.sources[file] = None
        try:
            with open(file, "rb") as stream:
                source = self.sources[file] = stream.read(LARGEST_FILE + 1)
            if len(source) > LARGEST_FILE:
                raise OSError(0, f"it is over the limit of {LARGEST_FILE >> 20} MiB")
            if b"\0" in source:
                raise SyntaxError("It is not UTF-8", (file, 1, 1, ""))
            self.trees[file] = ast.parse(source, file)
        except OSError as error:
            if not isinstance(error, FileNotFoundError):
                self._unreadable.add(file)
            hint = "Make it a file that you can read, and keep data in files of its own."
            self.fault = self.fault or Place(file).problem(f"Cannot read this file: {error.strerror}.", hint)
        except SyntaxError as error:
            self.fault = self.fault or explain_syntax_error(error, file)

    def _imports_of(self, file: str) -> Iterator[str]:
        for node in ast.walk(self.trees[file]):
            if isinstance(node, ast.Import):
                for alias in node.names:
                    yield from self._resolve(alias.name.split("."), Place(file, node.lineno))
            elif isinstance(node, ast.ImportFrom):
                package = node.module.split(".") if node.module else []
                folder = os.path.normpath(os.path.join(file, *[os.pardir] * node.level))
                for alias in node.names:
                    parts = [*package, alias.name]
                    yield from (
                        _files_of(parts, folder) if node.level else self._resolve(parts, Place(file, node.lineno))
                    )

    def _resolve(self, parts: list[str], place: Place) -> list[str]:
        files = next(filter(None, (_files_of(parts, folder) for folder in self.folders)), [])
        name = parts[0]
        if not files or not (name in sys.builtin_module_names or PathFinder.find_spec(name, self._standard_path)):
            return files
        if name != "mcp_sdk" and files[0] != place.file:
            message = f'"{name}" is a module of Python\'s own, so this does not import {files[0]}.'
            problem = place.problem(message, "Give that file another name.")
            self.problems += [problem] if problem not in self.problems else []
            self._read(files[0])
        return []


def _files_of(parts: list[str], folder: str) -> list[str]:
    """The files that importing a dotted name from a folder would run."""
    files = []
    for part in parts:
        folder = os.path.join(folder, part)
        package = os.path.join(folder, "__init__.py")
        if os.path.isfile(package):
            files.append(package)
        elif os.path.isfile(f"{folder}.py"):
            return [*files, f"{folder}.py"]
        elif not os.path.isdir(folder):
            break
    return files


def is_main_guard(node: ast.AST) -> bool:
    return isinstance(node, ast.If) and ast.unparse(node.test) == "__name__ == '__main__'"


def _run_on_import(statements: list[ast.stmt]) -> Iterator[ast.stmt]:
    for node in statements:
        yield node
        if isinstance(node, (ast.If, ast.Try, ast.With)) and not is_main_guard(node):
            yield from _run_on_import(node.body)
