"""Reads a description, and one for each argument, from a Google, NumPy or Sphinx docstring."""

from __future__ import annotations

import inspect
import re
from typing import NamedTuple

_TITLES = r"(?:(?:keyword |other )?(?:args|arguments|parameters|params)|attributes)"
_GOOGLE_HEADING = re.compile(rf"{_TITLES}\s*:", re.IGNORECASE)
_NUMPY_HEADING = re.compile(_TITLES, re.IGNORECASE)
_UNDERLINE = re.compile(r"-{3,}")
_GOOGLE_ENTRY = re.compile(r"(?:[-*] )?[*`]*(\w+)`?\s*(?:\(.*?\))?\s*(?::|\s-\s)\s*(.*)")
_NUMPY_ENTRY = re.compile(r"(\*{0,2}\w+(?:\s*,\s*\*{0,2}\w+)*)\s*(?::.*)?")
_SPHINX_ENTRY = re.compile(r":(?:param|parameter|arg|argument|key|keyword|ivar|var)\s(?:[^:]*\s)?(\w+)\s*:\s*(.*)")
_SPHINX_TYPE = re.compile(r":(?:type\s|vartype\s|rtype:)")


class Docstring(NamedTuple):
    description: str
    """Everything but the arguments. What it returns and raises is worth an agent's knowing."""
    arguments: dict[str, str]


def parse_docstring(text: str | None) -> Docstring:
    lines = inspect.cleandoc(text or "").splitlines()
    kept: list[str] = []
    arguments: dict[str, str] = {}
    index = 0
    while index < len(lines):
        line = lines[index].strip()
        sphinx = _SPHINX_ENTRY.fullmatch(line)
        if sphinx or _SPHINX_TYPE.match(line):
            end = _end_of_block(lines, index)
            if sphinx:
                arguments[sphinx[1]] = _join([sphinx[2], *lines[index + 1 : end]])
        elif _NUMPY_HEADING.fullmatch(line) and _is_underlined(lines, index):
            end = _read_numpy_section(lines, index + 2, arguments)
        elif _GOOGLE_HEADING.fullmatch(line):
            end = _read_google_section(lines, index, arguments)
        else:
            end = index + 1
            kept.append(lines[index].rstrip())
        index = end
    return Docstring(re.sub(r"\n{3,}", "\n\n", "\n".join(kept)).strip(), arguments)


def _read_google_section(lines: list[str], heading: int, arguments: dict[str, str]) -> int:
    index = _skip_blanks(lines, heading + 1)
    depth = _indent(lines[index]) if index < len(lines) else 0
    # Entries may be level with their heading: they are when it is the docstring's first line.
    is_level = depth <= _indent(lines[heading])
    end = heading + 1
    while index < len(lines) and _indent(lines[index]) == depth:
        entry = _GOOGLE_ENTRY.fullmatch(lines[index].strip())
        if not entry or (is_level and (not entry[2] or (index > end and entry[1].istitle()))):
            break
        end = _end_of_block(lines, index)
        arguments[entry[1]] = _join([entry[2], *lines[index + 1 : end]])
        index = _skip_blanks(lines, end)
    return end


def _read_numpy_section(lines: list[str], end: int, arguments: dict[str, str]) -> int:
    index = _skip_blanks(lines, end)
    while index < len(lines) and not _is_underlined(lines, index):
        entry = _NUMPY_ENTRY.fullmatch(lines[index].strip())
        # "Returns:" is a heading in Google's style, which people mix with this one.
        if not entry or (entry[0].endswith(":") and entry[1].istitle()):
            break
        end = _end_of_block(lines, index)
        arguments.update(dict.fromkeys(re.findall(r"\w+", entry[1]), _join(lines[index + 1 : end])))
        index = _skip_blanks(lines, end)
    return end


def _end_of_block(lines: list[str], first: int) -> int:
    """Just past the last of the lines that are indented under one."""
    end = first + 1
    while (following := _skip_blanks(lines, end)) < len(lines) and _indent(lines[following]) > _indent(lines[first]):
        end = following + 1
    return end


def _skip_blanks(lines: list[str], index: int) -> int:
    while index < len(lines) and not lines[index].strip():
        index += 1
    return index


def _is_underlined(lines: list[str], index: int) -> bool:
    return index + 1 < len(lines) and _UNDERLINE.fullmatch(lines[index + 1].strip()) is not None


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _join(lines: list[str]) -> str:
    return " ".join(filter(None, map(str.strip, lines)))
