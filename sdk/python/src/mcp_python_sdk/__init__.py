"""Keeps your own agent supplied with the tools that mcp-discovery finds."""

from mcp_sdk import Content, ToolError

from ._discovery import Discovery, ToolRegistry, auto_discover_tools
from ._tool import Tool

__all__ = ["Content", "Discovery", "Tool", "ToolError", "ToolRegistry", "auto_discover_tools"]
