import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest

REPO = Path(__file__).resolve().parents[2]
# mcp_sdk and mcp_python_sdk come from the installed wheel. The runtime is in no package.
sys.path.insert(0, str(REPO / "src" / "runtimes" / "python"))

# The official SDK and FastMCP need Python 3.10.
collect_ignore = ["test_official_client.py", "test_frameworks.py"] if sys.version_info < (3, 10) else []

DENO = shutil.which("deno")


def program():
    build = Path(os.environ.get("MCP_DISCOVERY_BIN", REPO / "dist"))
    return [DENO, "run", "-A", "--config", f"{build}/deno.json", f"{build}/main.js"] if build.is_dir() else [str(build)]


def until(condition):
    deadline = time.monotonic() + 30
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.005)
    return result


class Sandbox:
    """A throwaway user. While it lasts, this process has that user's cleared environment too."""

    def __init__(self, root):
        self.root = root
        self.home = root / "home" / ".mcp"
        self.program = program()
        self.env = {
            "HOME": str(root / "home"),
            "PATH": f"{sys.base_prefix}/bin:/usr/bin:/bin",
            "DENO_DIR": str(REPO / "node_modules" / ".cache" / "deno"),
            "DENO_NO_UPDATE_CHECK": "1",
        }

    def save(self, name, text):
        path = self.home / "tools" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")
        return path

    def run(self, *args):
        return subprocess.run([*self.program, *args], env=self.env, cwd=self.root, check=True, capture_output=True)

    def daemon_pid(self):
        return json.loads((self.home / "run" / "daemon.json").read_text())["pid"]

    def segment(self):
        return (self.home / "run" / "segment").read_text().strip()

    def log(self):
        return (self.home / "logs" / "discovery.log").read_text("utf-8")


@pytest.fixture
def box(monkeypatch):
    with tempfile.TemporaryDirectory(prefix="mcp tést ") as root:
        sandbox = Sandbox(Path(root).resolve())
        for name in list(os.environ):
            monkeypatch.delenv(name)
        for name, value in sandbox.env.items():
            monkeypatch.setenv(name, value)
        monkeypatch.chdir(root)
        sandbox.save("tool_dates.py", (REPO / "examples" / "tool_dates.py").read_text())
        sandbox.save(
            "tool_shout.ts", "/** Shout. @mcpTool */ export const shout = (text: string) => text.toUpperCase();"
        )
        yield sandbox
        sandbox.run("stop")
        monkeypatch.undo()
