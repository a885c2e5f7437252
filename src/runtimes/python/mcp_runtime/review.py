"""Under review, each of the user's files is checked as it is imported.

A tool's syntax does not name all that it runs: a new yaml.py beside it takes the place of the installed package.
"""

from __future__ import annotations

import os
from typing import Any


class Review:
    def __init__(self, message: dict[str, Any]) -> None:
        self._admitted = {file["path"]: file["hash"] for file in message["files"]}
        self._approvals: str = message["approvals"]

    def check(self, path: str, content: bytes) -> None:
        if self._admitted.get(path) == _hash(content) or self._last_approved(path) == content:
            return
        from shlex import quote

        command = f"mcp-discovery approve {quote(path)}"
        raise ImportError(f"{path} is waiting for approval. To see it, and decide, the user can run `{command}`.")

    def _last_approved(self, path: str) -> bytes | None:
        """As src/trust/approvals.ts keeps it."""
        name = os.path.join(os.path.realpath(os.path.dirname(path)), os.path.basename(path))
        try:
            with open(os.path.join(self._approvals, _hash(name.encode(errors="replace"))), "rb") as copy:
                return copy.read()
        except OSError:
            return None


def _hash(content: bytes) -> str:
    # Only here, so that a host that is not under review starts without it.
    import hashlib

    return hashlib.sha256(content).hexdigest()[:32]
