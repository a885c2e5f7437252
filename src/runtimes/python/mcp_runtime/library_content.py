"""Makes an MCP result of content: ours, the official SDK's, FastMCP's, and pictures from Pillow and Matplotlib."""

from __future__ import annotations

import io
import json
from typing import Any

from mcp_sdk import Content, image

from .classes import BLOCKS, MEDIA, RESULTS, is_instance
from .values import to_json

# Each part of a result, and its attribute. The second spelling is that of version 1 of the official SDK.
PARTS = {
    "structuredContent": ("structured_content", "structuredContent"),
    "isError": ("is_error", "isError"),
    "_meta": ("meta",),
}
PNG_MODES = ("1", "L", "LA", "P", "RGB", "RGBA", "I;16")


def result_of(returned: Any) -> Any:
    if not is_instance(returned, *RESULTS):
        return to_json({"content": _blocks_of(returned)})
    result = {"content": returned.content}
    for part, attributes in PARTS.items():
        value = next((getattr(returned, name) for name in attributes if hasattr(returned, name)), None)
        if value is not None and (value or part == "structuredContent"):
            result[part] = value
    return to_json(result)


def _blocks_of(value: Any) -> list[Any]:
    if isinstance(value, (list, tuple)):
        return [block for part in value if part is not None for block in _blocks_of(part)]
    if isinstance(value, Content):
        return value.blocks
    if is_instance(value, *BLOCKS):
        return [value]
    if is_instance(value, *MEDIA):
        methods = ("to_image_content", "to_audio_content", "to_resource_content")
        return [next(getattr(value, name) for name in methods if hasattr(value, name))()]
    if is_instance(value, "PIL.Image", "matplotlib.Figure"):
        return image(_png_of(value)).blocks
    plain = to_json(value)
    text = plain if isinstance(plain, str) else json.dumps(plain, ensure_ascii=False, separators=(",", ":"))
    return [{"type": "text", "text": text}]


def _png_of(picture: Any) -> bytes:
    file = io.BytesIO()
    if is_instance(picture, "matplotlib.Figure"):
        picture.savefig(file, format="png")
    else:
        (picture if picture.mode in PNG_MODES else picture.convert("RGBA")).save(file, format="png")
    return file.getvalue()
