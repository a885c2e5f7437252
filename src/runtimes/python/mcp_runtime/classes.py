"""Knows classes by name, so that a library is imported only by the tools that use it."""

from __future__ import annotations

import functools

# The official SDK keeps its types in `mcp` up to version 1, and in `mcp_types` from version 2.
_BLOCKS = ("TextContent", "ImageContent", "AudioContent", "ResourceLink", "EmbeddedResource")
BLOCKS = frozenset(f"{package}.{name}" for package in ("mcp", "mcp_types") for name in _BLOCKS)
RESULTS = frozenset({"mcp.CallToolResult", "mcp_types.CallToolResult", "fastmcp.ToolResult"})
MEDIA = frozenset(f"{package}.{name}" for package in ("mcp", "fastmcp") for name in ("Image", "Audio", "File"))
CONTENT = BLOCKS | RESULTS | MEDIA | {"mcp_sdk.Content", "PIL.Image", "matplotlib.Figure"}


@functools.lru_cache(maxsize=1024)
def names_of(kind: type) -> frozenset[str]:
    """A class and its bases, each as `package.Name`. Libraries move classes between their modules."""
    return frozenset(f"{str(base.__module__).partition('.')[0]}.{base.__name__}" for base in kind.__mro__)


def is_instance(value: object, *names: str) -> bool:
    kind: type = type(value)
    return not names_of(kind).isdisjoint(names)


def is_content(kind: type) -> bool:
    """Whether its instances are shown to the agent as they are, rather than as JSON."""
    return not CONTENT.isdisjoint(names_of(kind))


def is_pydantic_type(annotation: object) -> bool:
    return hasattr(annotation, "__get_pydantic_core_schema__") or hasattr(annotation, "__pydantic_validator__")
