"""The messages of protocol.ts, one JSON text to a line.

They travel on the pipes that the process was given as standard input and output, the only ones that every platform
passes on. Those are moved aside first, so neither a print nor a child process can reach them.
"""

from __future__ import annotations

import io
import json
import os
import sys
import threading
from typing import Any

Message = dict[str, Any]

_ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":"))


def encode(message: Message) -> bytes:
    # A lone surrogate, as in a file name that is not UTF-8, comes out as JSON's own escape for it.
    return f"{_ENCODER.encode(message)}\n".encode(errors="backslashreplace")


class Channel:
    def __init__(self) -> None:
        self._incoming = os.fdopen(os.dup(0), "rb")
        self._outgoing = os.fdopen(os.dup(1), "wb")
        self._lock = threading.Lock()
        with open(os.devnull, "rb") as nothing:
            os.dup2(nothing.fileno(), 0)
        os.dup2(2, 1)
        self._printed = [stream for stream in (sys.stdout, sys.stderr) if isinstance(stream, io.TextIOWrapper)]
        for stream in self._printed:
            stream.reconfigure(line_buffering=True, errors="backslashreplace")
        # Ends any line that a sitecustomize left open.
        self._outgoing.write(b"\n")
        if sys.platform != "win32":
            os.register_at_fork(after_in_child=self._leave_to_parent)

    def _leave_to_parent(self) -> None:
        """A forked child keeps even the descriptors that are not inherited."""
        with open(os.devnull, "wb") as nothing:
            os.dup2(nothing.fileno(), self._outgoing.fileno(), inheritable=False)

    def receive(self) -> Message:
        """The next message. When the parent has gone, so does this process, whatever its threads are doing."""
        line = self._incoming.readline()
        if not line:
            os._exit(0)
        message: Message = json.loads(line)
        return message

    def send(self, message: Message) -> None:
        self.send_line(encode(message))

    def send_line(self, line: bytes) -> None:
        with self._lock:
            self._outgoing.write(line)
            self._outgoing.flush()

    def flush_prints(self) -> None:
        """Sends an unfinished line to the log, since this process will be killed rather than asked to exit."""
        for stream in self._printed:
            try:
                stream.flush()
            except (OSError, ValueError):
                continue
