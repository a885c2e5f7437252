"""The same agent as sdk_agent.ts, on the Python SDK that PYTHONPATH leads to."""

import json
import sys
from types import SimpleNamespace

from mcp_python_sdk import ToolError, auto_discover_tools

tools = {}
registry = SimpleNamespace(register_tool=lambda tool: tools.update({tool.id: tool}), unregister_tool=tools.pop)
with auto_discover_tools(registry):
    for line in sys.stdin:
        tool_id, arguments = json.loads(line)
        try:
            outcome = {"value": tools[tool_id](**arguments)} if tool_id in tools else {}
        except ToolError as error:
            outcome = {"error": str(error)}
        print(json.dumps({"ids": sorted(tools), **outcome}), flush=True)
