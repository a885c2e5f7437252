"""Reads the published list, as docs/shared-memory.md lays it out."""

from __future__ import annotations

import mmap
import os
import re
import struct
import sys
import zlib
from importlib.resources import files
from pathlib import Path
from typing import Any, Callable

from google.protobuf import descriptor_pb2, descriptor_pool, message, message_factory

MAGIC = b"MCPTOOLS"
FORMAT_VERSION = 1
HEADER_BYTES = 64
LAYOUT = struct.Struct("<8sII")
PAIR = struct.Struct("<II")
STATE_OFFSET = 16
SLOTS_OFFSET = 24
READ_ATTEMPTS = 1000
SEGMENT_NAME = re.compile(r"mcp_tools_shm_[0-9a-f]{16}")


def _list_class() -> Any:
    """Built from the descriptor, since generated code would tie the agent to one range of protobuf's versions."""
    descriptors = (files(__name__.rpartition(".")[0]) / "discovery.binpb").read_bytes()
    pool: Any = descriptor_pool.DescriptorPool()
    for file in descriptor_pb2.FileDescriptorSet.FromString(descriptors).file:
        pool.AddSerializedFile(file.SerializeToString())
    return message_factory.GetMessageClass(pool.FindMessageTypeByName("mcp.discovery.ToolsList"))


ToolsList = _list_class()


def read_frame(frame: bytes | mmap.mmap) -> Any:
    """The current ToolsList in a segment or a snapshot. None if there is no whole one, or the writer has left."""
    if len(frame) < HEADER_BYTES:
        return None
    magic, version, capacity = LAYOUT.unpack_from(frame)
    if (magic, version) != (MAGIC, FORMAT_VERSION):
        return None
    for _ in range(READ_ATTEMPTS):
        generation, retired = PAIR.unpack_from(frame, STATE_OFFSET)
        slot = generation & 1
        length, checksum = PAIR.unpack_from(frame, SLOTS_OFFSET + slot * PAIR.size)
        start = HEADER_BYTES + slot * capacity
        payload = frame[start : start + min(length, capacity)]
        if PAIR.unpack_from(frame, STATE_OFFSET)[0] != generation:
            continue
        try:
            is_whole = 0 < length == len(payload) and zlib.crc32(payload) == checksum
            return ToolsList.FromString(payload) if is_whole and not retired else None
        except message.DecodeError:
            return None
    return None


def read_list(home: Path) -> Any:
    """From shared memory, else from the snapshot. Nothing stays open, so a new segment or daemon is no special case."""
    tried = None
    # A list that moves while its segment is being opened is followed, as the snapshot may be behind both segments.
    while (name := _attempt(_segment_name, home)) not in (None, tried):
        if (found := _attempt(_read_segment, name)) is not None:
            return found
        tried = name
    return _attempt(_read_snapshot, home)


def _attempt(read: Callable[[Any], Any], place: object) -> Any:
    try:
        return read(place)
    except (OSError, ValueError, ImportError):
        return None


def _segment_name(home: Path) -> str | None:
    name = (home / "run" / "segment").read_text("ascii").strip()
    return name if SEGMENT_NAME.fullmatch(name) else None


def _read_segment(name: str) -> Any:
    # Python has no way to ask who owns a segment there. Readers are woken again once the snapshot is written.
    if sys.platform == "win32":
        return None
    # multiprocessing's own wrapper asks for write access, and before 3.13 removes the segment when we exit.
    import _posixshmem  # type: ignore[import-not-found]

    descriptor = _posixshmem.shm_open(f"/{name}", os.O_RDONLY, mode=0)
    try:
        info = os.fstat(descriptor)
        if info.st_uid != os.getuid() or info.st_mode & 0o077:
            return None
        with mmap.mmap(descriptor, info.st_size, access=mmap.ACCESS_READ) as segment:
            return read_frame(segment)
    finally:
        os.close(descriptor)


def _read_snapshot(home: Path) -> Any:
    return read_frame((home / "cache" / "catalog.bin").read_bytes())
