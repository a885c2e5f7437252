"""Reads what a docstring says of each argument, in Google's, NumPy's, Sphinx's or Epydoc's style, or near enough."""

from __future__ import annotations

import inspect
import re
from collections.abc import Container
from typing import NamedTuple

# Under any other heading, the text stays in the description, so nothing is lost.
_HEADINGS = """
    args arg arguments argument parameters parameter params param attributes fields inputs input options kwargs
    参数 參數 入参 输入参数 参数说明 参数列表 属性 引数 パラメータ パラメーター 매개변수 인자 인수 파라미터
    аргументы параметры аргументи параметри argumentos parámetros parametros parâmetros paramètres argumente
    argomenti parametri parametry argumenty argumenten parametreler argümanlar παράμετροι
    المعاملات פרמטרים पैरामीटर พารามิเตอร์
""".split()  # noqa: SIM905
_QUALIFIERS = ("keyword", "other", "optional", "required", "input", "positional")
_COLON = "[:\uff1a]"  # Chinese and Japanese have a wide colon, and wide brackets.
_NAME = r"[*`\\]*(?P<names>\w+)[*`]*"
# These are compiled when they are first used, which for most files is never.
_GOOGLE_ENTRY = (
    rf"(?:[-*+•]\s+|\d+\.\s+)?{_NAME}\s*(?:[(\uff08](?P<type>.*?)[)\uff09]\s*)?"
    rf"(?:{_COLON}(?:\*\*(?=\s))?|(?<=\s)--?(?=\s)|[\u2013\u2014])\s*(?P<text>.*)"
)
_NUMPY_ENTRY = rf"(?P<names>\*{{0,2}}\w+(?:\s*,\s*\*{{0,2}}\w+)*)\s*(?:{_COLON}\s*(?P<type>.*))?"
_TAG = r"[:@\\](?:param|parameter|arg|argument|key|keyword|ivar|var)\s"
_TAGGED_ENTRIES = (
    rf"(?=:){_TAG}(?:(?P<type>[^:\uff1a]*)\s)?{_NAME}\s*{_COLON}\s*(?P<text>.*)",
    rf"{_TAG}\s*(?:\{{(?P<type>.*?)\}}\s*)?{_NAME}\s*(?:{_COLON}|-\s|\s)\s*(?P<text>.*)",
)
_TAGGED_TYPE = rf"[:@](?:(?:var)?type\s+(?P<names>\w+)|rtype)\s*{_COLON}\s*(?P<type>.*)"


class _Entry(NamedTuple):
    names: list[str]
    lines: range
    heading: range


class Docstring:
    def __init__(self, text: str | None) -> None:
        self.arguments: dict[str, str] = {}
        self.types: dict[str, str] = {}
        """As they are written, which may be in prose."""
        self._lines = inspect.cleandoc(text or "").splitlines()
        self._entries: list[_Entry] = []
        index = 0
        while index < len(self._lines):
            index = self._read_tag(index) or self._read_section(index) or index + 1

    def without(self, names: Container[str]) -> str:
        """Everything but these arguments. What it returns and raises is worth an agent's knowing."""
        dropped = {index for entry in self._entries for index in (*entry.heading, *entry.lines)}
        for entry in self._entries:
            if not all(name in names for name in entry.names):
                dropped.difference_update(entry.heading, entry.lines)
        kept = "\n".join(line.rstrip() for index, line in enumerate(self._lines) if index not in dropped)
        return re.sub(r"\n{3,}", "\n\n", kept).strip()

    def _read_tag(self, index: int) -> int | None:
        """Like each reader here, gives the line after what it has read."""
        line = self._lines[index].strip()
        if not line.startswith((":", "@", "\\")):
            return None
        if typed := re.fullmatch(_TAGGED_TYPE, line):
            if typed["names"]:
                self.types[typed["names"]] = typed["type"]
            self._entries.append(_Entry([], range(index, end := self._end_of_block(index)), range(0)))
            return end
        entry = next(filter(None, (re.fullmatch(pattern, line) for pattern in _TAGGED_ENTRIES)), None)
        return self._add(entry, index, range(0)) if entry else None

    def _read_section(self, index: int) -> int | None:
        line = self._lines[index].strip()
        title = line.strip("#*_:\uff1a \t【】")
        *qualifiers, noun = title.casefold().split() or [""]
        if noun not in _HEADINGS or not all(word in _QUALIFIERS for word in qualifiers):
            return None
        if self._is_underlined(index):
            return self._read_numpy_entries(range(index, index + 2))
        return self._read_google_entries(range(index, index + 1))

    def _read_google_entries(self, heading: range) -> int:
        lines, end = self._lines, heading.stop
        index = self._skip_blanks(end)
        depth = _indent(lines[index]) if index < len(lines) else 0
        # Entries may be level with their heading: they are when it is the docstring's first line.
        is_level = depth <= _indent(lines[heading.start])
        while index < len(lines) and _indent(lines[index]) == depth:
            entry = re.fullmatch(_GOOGLE_ENTRY, lines[index].strip())
            if (entry and _is_next_heading(entry, is_level, is_after_gap=index > end)) or (is_level and not entry):
                break
            # A remark among the entries stays in the description.
            end = self._add(entry, index, heading) if entry else self._end_of_block(index)
            index = self._skip_blanks(end)
        return end

    def _read_numpy_entries(self, heading: range) -> int:
        end = heading.stop
        while (index := self._skip_blanks(end)) < len(self._lines) and not self._is_underlined(index):
            entry = re.fullmatch(_NUMPY_ENTRY, self._lines[index].strip())
            # "Returns:" is a heading in Google's style, which people mix with this one.
            if not entry or (entry["type"] == "" and entry["names"].istitle()):
                break
            end = self._add(entry, index, heading)
        return end

    def _add(self, entry: re.Match[str], index: int, heading: range) -> int:
        end = self._end_of_block(index)
        parts = [entry.groupdict().get("text", ""), *self._lines[index + 1 : end]]
        text, kind = " ".join(filter(None, map(str.strip, parts))), (entry["type"] or "").strip()
        if _says_more_than_a_type(kind):
            text = f"{text} ({kind})" if text else kind
        names = re.findall(r"\w+", entry["names"])
        self.arguments.update(dict.fromkeys(names, text))
        self.types.update(dict.fromkeys(names if kind else (), kind))
        self._entries.append(_Entry(names, range(index, end), heading))
        return end

    def _end_of_block(self, first: int) -> int:
        """Just past the last of the lines that are indented under one."""
        lines, end = self._lines, first + 1
        while (following := self._skip_blanks(end)) < len(lines) and _indent(lines[following]) > _indent(lines[first]):
            end = following + 1
        return end

    def _skip_blanks(self, index: int) -> int:
        while index < len(self._lines) and not self._lines[index].strip():
            index += 1
        return index

    def _is_underlined(self, index: int) -> bool:
        below = self._lines[index + 1].strip() if index + 1 < len(self._lines) else ""
        return len(below) >= 3 and not below.strip("-=")


def _is_next_heading(entry: re.Match[str], is_level: bool, *, is_after_gap: bool) -> bool:
    """Whether what looks like an entry is `Returns: the sum`, or the like in another script."""
    name = entry["names"]
    if name in ("Returns", "Return", "Raises"):
        return True
    return is_level and (not name.isascii() or (name.istitle() and (is_after_gap or not entry["text"])))


def _says_more_than_a_type(text: str) -> bool:
    """As `float, in metres` and `{'asc', 'desc'}` do, and `list of str, optional` does not."""
    return bool(text) and (not text.isascii() or bool(re.search(r"""['"{=:]|\w \w""", re.sub(" o[fr] ", ",", text))))


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
