"""The smallest agent: it lists the tools, and calls one.

python examples/agents/agent.py days_between '{"start": "2026-01-01", "end": "2026-03-01"}'
"""

import json
import sys

from mcp_python_sdk import Tool, ToolError, auto_discover_tools


class Registry:
    def __init__(self) -> None:
        self.tools: dict[str, Tool] = {}

    def register_tool(self, tool: Tool) -> None:
        self.tools[tool.id] = tool

    def unregister_tool(self, id: str) -> None:
        del self.tools[id]


def main(tool_id: str = "", arguments: str = "{}") -> None:
    registry = Registry()
    with auto_discover_tools(registry):
        if tool_id not in registry.tools:
            sys.exit(f"Name one of these tools: {', '.join(registry.tools)}")
        try:
            print(json.dumps(registry.tools[tool_id](**json.loads(arguments)), default=repr))
        except ToolError as error:
            sys.exit(str(error))


if __name__ == "__main__":
    main(*sys.argv[1:])
