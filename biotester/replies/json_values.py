"""Finding the JSON in a reply, in one pass, with the faults that models commonly make.

Python's literals, trailing commas, commas missing at the end of a line, bare keys, comments and quotes within strings
are read. Nothing is ever completed: a list or an object that breaks off keeps its whole members, and is marked as cut.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import orjson

from biotester.toolkit import Json

#: A value that nests deeper than this is taken to break off there.
MAX_DEPTH = 32
#: A value starts at a bracket or a brace. A tuple starts one only at the start of a line, since prose has parentheses.
_START = re.compile(r"""[\[{]|^[ \t\d.*-]{0,8}+\((?=["'])""", re.M)
#: A quote ends its string only where a string can end, so one within a string needs no escape.
_STRING = r"{0}(?P<{1}>(?:[^{0}\\]|\\.|{0}(?![ \t]*+(?:[,:\]}})\r\n#]|//|\Z)))*+)(?P<{1}_end>{0})?"
_TOKEN = re.compile(
    r"(?:[\s,]|//[^\n]*|#[^\n]*)*+(?:(?P<opening>[\[{(])|(?P<closing>[\]})])|(?P<colon>:)"
    rf"|{_STRING.format(chr(34), 'double')}|{_STRING.format(chr(39), 'single')}"
    r"|(?P<number>-?\d{1,18}(?:\.\d+)?(?:[eE][-+]?\d{1,3})?(?!\w))|(?P<word>\w+)|(?P<other>.|\Z))",
    re.S,
)
_ESCAPE = re.compile(r"(?:\\u[0-9a-fA-F]{4})+|\\x[0-9a-fA-F]{2}|\\U[0-9a-fA-F]{8}|\\.", re.S)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", '"': '"', "'": "'", "\\": "\\", "/": "/"}
_WORDS = {"true": True, "false": False, "null": None, "none": None, "nan": None}
_COLON = re.compile(r"\s*:")


class CutList(list[Json]):
    """A list that broke off."""


class CutObject(dict[str, Json]):
    """An object that broke off."""


class WrittenNumber(float):
    """A number that keeps its spelling, since it may stand for a string of the text, as the dose 2.50 does."""

    def __init__(self, spelling: str) -> None:
        self._spelling = spelling

    def __str__(self) -> str:
        return self._spelling


class Found(NamedTuple):
    """A list or an object in a reply, and where it stands."""

    value: Json
    start: int
    end: int

    def is_valid_in(self, text: str) -> bool:
        try:
            orjson.loads(text[self.start : self.end])
        except orjson.JSONDecodeError:
            return False
        return True


class _Open:
    """A list or an object that has not been closed yet."""

    def __init__(self, is_object: bool) -> None:
        self.members: Json = {} if is_object else []
        #: In an object, this is the key that waits for its value.
        self.key: str | None = None

    def add(self, value: Json) -> bool:
        """Add the next key or value, and return whether it can stand here."""
        if isinstance(self.members, list):
            self.members.append(value)
        elif self.key is None:
            self.key = value if isinstance(value, str) else None
            return self.key is not None
        else:
            earlier = self.members.get(self.key)
            if isinstance(earlier, list) and isinstance(value, list):  # A model may list one type twice.
                earlier += value
            else:
                self.members[self.key] = value
            self.key = None
        return True

    def as_cut(self) -> Json:
        return CutList(self.members) if isinstance(self.members, list) else CutObject(self.members)


def values_in(text: str) -> Iterator[Found]:
    """Yield each list or object in a text, from the left."""
    position = 0
    while start := _START.search(text, position):
        value, position = _value_at(text, start.end() - 1)
        yield Found(value, start.end() - 1, position)


def _value_at(text: str, position: int) -> tuple[Json, int]:
    """Return the list or object that starts here, and the position after as much of it as could be read."""
    stack: list[_Open] = []
    while token := _TOKEN.match(text, position):
        position = token.end()
        if token["opening"]:
            if len(stack) == MAX_DEPTH:
                break
            stack.append(_Open(token["opening"] == "{"))
        elif token["closing"]:
            value = stack.pop().members
            if not stack:
                return value, position
            if not stack[-1].add(value):
                break
        elif token["colon"]:
            if stack[-1].key is None:
                break
        elif not _add_scalar(stack[-1], token, text):
            break
    value = stack.pop().as_cut()
    while stack:
        stack[-1].add(value)
        value = stack.pop().as_cut()
    return value, position


def _add_scalar(container: _Open, token: re.Match[str], text: str) -> bool:
    if token["double_end"] or token["single_end"]:
        return container.add(_ESCAPE.sub(_unescaped, token["double"] or token["single"] or ""))
    if number := token["number"]:
        is_plain_integer = number.lstrip("-").isdecimal() and str(int(number)) == number
        return container.add(int(number) if is_plain_integer else WrittenNumber(number))
    if word := token["word"]:
        if isinstance(container.members, dict) and container.key is None:
            return bool(_COLON.match(text, token.end())) and container.add(word)
        return word.lower() in _WORDS and container.add(_WORDS[word.lower()])
    return False


def _unescaped(escape: re.Match[str]) -> str:
    written = escape[0]
    if len(written) == 2:
        return _ESCAPED.get(written[1], written)
    with suppress(ValueError):
        return str(json.loads(f'"{written}"')) if written[1] == "u" else chr(int(written[2:], 16))
    return written
