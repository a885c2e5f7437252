"""The server role: runs a file that is a whole MCP server, as `python FILE` would, but always on the standard streams.

Its `__main__` block runs, as that is often where a server is set up. Whichever transport the file then asks its
framework for, it gets stdio. If it asks for none, its server is started for it.
"""

from __future__ import annotations

import functools
import inspect
import io
import json
import os
import sys
import threading
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any, Callable, NoReturn

from .import_graph import ImportGraph
from .load_problems import explain_load_failure
from .loading import Loader
from .problems import Place, Problem, place_of

# As in server_job.ts.
JOB_VARIABLE = "MCP_DISCOVERY_SERVER_JOB"
LOAD_PROBLEM = "notifications/mcp-discovery/load_problem"

FRAMEWORKS = {
    "fastmcp.server.server": "FastMCP",
    "mcp.server.fastmcp.server": "FastMCP",
    "mcp.server.mcpserver.server": "MCPServer",
}
TRANSPORTS = ("run_stdio_async", "run_http_async", "run_sse_async", "run_streamable_http_async")
# As the frameworks' own `run` commands look for them.
USUAL_NAMES = ("mcp", "server", "app")
ENTRY_POINTS = ("create_server", "main", "serve")
EXIT_HINT = "It gets no arguments, and the variables of .env. `mcp-discovery logs` has what it printed."


class Server:
    def __init__(self, loader: Loader) -> None:
        self._loader = loader
        self._job = json.loads(os.environ.pop(JOB_VARIABLE))
        self._made: list[Any] = []
        self._made_low_level: list[Any] = []
        self._has_served = False

    def run(self) -> None:
        path = self._job["path"]
        # A framework may close standard output as it ends.
        reports = os.fdopen(os.dup(1), "w")
        sys.stdout = _PrintsToLog(sys.stdout.buffer, encoding="utf-8")
        adapters: dict[str, Callable[[Any], None]] = {
            **dict.fromkeys(FRAMEWORKS, self._adapt_framework),
            "mcp.server.lowlevel.server": lambda module: _note_instances(module.Server, self._made_low_level),
            "mcp.server.stdio": self._adapt_stdio,
            "uvicorn": self._adapt_uvicorn,
        }
        sys.meta_path.insert(0, _AfterImport(adapters))
        try:
            os.chdir(self._job["cwd"])
            self._run_file(path)
            if not self._has_served:
                self._serve_unasked()
        except BaseException as error:
            if self._has_served and isinstance(error, (SystemExit, KeyboardInterrupt)):
                raise
            _report(_explain(_first_cause(error), ImportGraph(path, self._loader)), reports)
        if not self._has_served:
            message = "This file makes no server when it is run."
            _report(Place(path, 1).problem(message, "Make it at the top level of the file."), reports)

    def _run_file(self, path: str) -> None:
        try:
            self._loader.load(path, self._job.get("review"), as_main=True)
        except SystemExit as error:
            if error.code not in (None, 0) or not self._chosen():
                raise

    def _serve_unasked(self) -> None:
        import asyncio

        entry = next(filter(callable, map(vars(sys.modules["__main__"]).get, ENTRY_POINTS)), None)
        if not self._chosen() and entry and inspect.iscoroutine(started := entry()):
            asyncio.run(started)
        if not self._has_served and self._chosen():
            asyncio.run(self._serve(self._chosen()))

    def _chosen(self) -> Any:
        """A file may make several servers and mount them in one. Each framework's has a low-level one inside."""
        made = self._made or self._made_low_level
        named = map(vars(sys.modules["__main__"]).get, USUAL_NAMES)
        return next((one for one in named if any(one is other for other in made)), made[-1] if made else None)

    async def _serve(self, server: Any) -> None:
        if hasattr(server, "run_stdio_async"):
            return await server.run_stdio_async()  # type: ignore[no-any-return]
        async with sys.modules["mcp.server.stdio"].stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    def _adapt_framework(self, module: Any) -> None:
        framework = getattr(module, FRAMEWORKS[module.__name__])
        _note_instances(framework, self._made)
        on_stdio = framework.run_stdio_async
        # FastMCP's banner asks the network for a newer version.
        options = {"show_banner": False} if "show_banner" in inspect.signature(on_stdio).parameters else {}

        async def serve(server: Any, *args: Any, **kwargs: Any) -> None:
            await on_stdio(server, **options)

        for name in TRANSPORTS:
            setattr(framework, name, serve)

    def _adapt_stdio(self, module: Any) -> None:
        open_streams = module.stdio_server

        def stdio_server(*args: Any, **kwargs: Any) -> Any:
            self._has_served = True
            return open_streams(*args, **kwargs)

        module.stdio_server = stdio_server

    def _adapt_uvicorn(self, uvicorn: Any) -> None:
        """A web server beside the MCP one, as for a sign-in, is left alone."""
        run, serve = uvicorn.run, uvicorn.Server.serve

        def stands_for_mcp() -> bool:
            return not self._has_served and threading.current_thread() is threading.main_thread() and self._chosen()

        def run_instead(*args: Any, **kwargs: Any) -> None:
            if stands_for_mcp():
                self._serve_unasked()
            else:
                run(*args, **kwargs)

        async def serve_instead(*args: Any, **kwargs: Any) -> None:
            await (self._serve(self._chosen()) if stands_for_mcp() else serve(*args, **kwargs))

        uvicorn.run, uvicorn.Server.serve = run_instead, serve_instead


class _PrintsToLog(io.TextIOWrapper):
    """The frameworks write their messages to `sys.stdout.buffer`. A print would break into them."""

    def write(self, text: str) -> int:
        return sys.stderr.write(text)


class _AfterImport:
    """Adapts modules as the file imports them. Importing them ahead of it would miss the variables that it sets."""

    def __init__(self, adapters: dict[str, Callable[[Any], None]]) -> None:
        self._adapters = adapters

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name in self._adapters else None
        if spec and spec.loader:
            execute = spec.loader.exec_module

            def execute_and_adapt(module: ModuleType) -> None:
                execute(module)
                self._adapters[name](module)

            spec.loader.exec_module = execute_and_adapt  # type: ignore[method-assign]
        return spec


def _note_instances(kind: Any, made: list[Any]) -> None:
    construct = kind.__init__

    @functools.wraps(construct)
    def construct_and_note(instance: Any, *args: Any, **kwargs: Any) -> None:
        construct(instance, *args, **kwargs)
        made.append(instance)

    kind.__init__ = construct_and_note


def _first_cause(error: BaseException) -> BaseException:
    """What a lifespan raises comes out of the framework's tasks in a group."""
    members = getattr(error, "exceptions", None) if type(error).__name__.endswith("ExceptionGroup") else None
    return _first_cause(members[0]) if members else error


def _explain(error: BaseException, graph: ImportGraph) -> Problem:
    if not isinstance(error, SystemExit):
        return explain_load_failure(error, graph)
    cause = f"with code {error.code or 0}." if isinstance(error.code or 0, int) else f"and says: {error.code}"
    place = place_of(error, graph.sources) or graph.suspect()
    return place.problem(f"The server exits as it starts, {cause}", EXIT_HINT)


def _report(problem: Problem, stream: io.TextIOWrapper) -> NoReturn:
    stream.write(f"\n{json.dumps({'jsonrpc': '2.0', 'method': LOAD_PROBLEM, 'params': problem})}\n")
    stream.flush()
    sys.stderr.flush()
    os._exit(1)
