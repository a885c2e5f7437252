"""Turns a file's failure to load into a problem with a place and something to try."""

from __future__ import annotations

import os
import shlex
import sys

from .import_graph import ImportGraph
from .problems import Problem, explain_syntax_error, place_of, summarise

TOP_LEVEL_HINT = "A file's top level runs whenever it is loaded. Fix it, or move it into the tool's function."

# Installing the name that is imported would fetch somebody else's package, or none.
DISTRIBUTIONS = {
    "Crypto": "pycryptodome",
    "PIL": "pillow",
    "attr": "attrs",
    "bs4": "beautifulsoup4",
    "cv2": "opencv-python",
    "dateutil": "python-dateutil",
    "docx": "python-docx",
    "dotenv": "python-dotenv",
    "fitz": "pymupdf",
    "git": "gitpython",
    "github": "pygithub",
    "jwt": "pyjwt",
    "pptx": "python-pptx",
    "serial": "pyserial",
    "skimage": "scikit-image",
    "sklearn": "scikit-learn",
    "yaml": "pyyaml",
}


def explain_load_failure(error: BaseException, graph: ImportGraph) -> Problem:
    place = place_of(error, graph.sources) or graph.suspect()
    if isinstance(error, SyntaxError) and error.filename == place.file:
        return explain_syntax_error(error, place.file)
    if isinstance(error, SystemExit):
        hint = 'Put what should run only as a script under `if __name__ == "__main__":`.'
        return place.problem("The file exits the process while it loads.", hint)
    if isinstance(error, ModuleNotFoundError) and error.name:
        graph.await_module(error.name, graph.folders)
        if "." not in error.name:
            return place.problem(f'The package "{error.name}" is not installed.', _how_to_install(error.name, graph))
    if isinstance(error, ImportError) and "relative import" in str(error):
        hint = "A tool file is in no package. Import a helper beside it by name, as in `import helpers`."
        return place.problem(summarise(error), hint)
    if isinstance(error, FileNotFoundError):
        hint = (
            "A relative path starts at the agent's folder, which may be any. For a file beside this one, start at "
            "Path(__file__).parent. Otherwise use it inside the tool's function."
        )
        return place.problem(summarise(error), hint)
    if isinstance(error, NameError) and "'mcp_tool'" in str(error):
        return place.problem(summarise(error), "Add `from mcp_sdk import mcp_tool`.")
    return place.problem(summarise(error), TOP_LEVEL_HINT)


def _how_to_install(module: str, graph: ImportGraph) -> str:
    package = DISTRIBUTIONS.get(module, module)
    declare = f"`uv add --script {_quote(graph.path)} {package}`"
    if b"# /// script" in (graph.sources[graph.path] or b""):
        return f"Add it to the file's header: run {declare}."
    python = _quote(sys.executable)
    if sys.prefix != sys.base_prefix:
        import importlib.util

        # uv leaves pip out of the environments that it makes.
        pip = f"{python} -m pip install" if importlib.util.find_spec("pip") else f"uv pip install --python {python}"
        return f"Run `{pip} {package}`."
    # Most systems refuse to let pip add to their own Python.
    venv = os.path.join(graph.folders[-1], ".venv")
    pip = _quote(os.path.join(venv, "Scripts" if os.name == "nt" else "bin", "pip"))
    return f"Run {declare} to have it installed, or `{python} -m venv {_quote(venv)} && {pip} install {package}`."


def _quote(path: str) -> str:
    return f'"{path}"' if os.name == "nt" else shlex.quote(path)
