# /// script
# dependencies = ["pyyaml>=6"]
# ///
from pathlib import Path
from typing import Any

import yaml

from mcp_sdk import mcp_tool


@mcp_tool(read_only=True)
def read_yaml(path: Path) -> Any:
    """Read a YAML file as JSON, with its anchors and merges resolved.

    Args:
        path: File to read, relative to the agent's folder.
    """
    return yaml.safe_load(path.read_bytes())
