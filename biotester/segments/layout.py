"""The rules of a column file: how a line splits, and which lines are no tokens."""

import re
from collections import Counter
from collections.abc import Iterator
from enum import Enum
from itertools import chain, islice

from biotester.core.errors import InputError, plural, show
from biotester.core.paths import StrPath
from biotester.files.text import ENCODING_HINT, display_name, read_blocks
from biotester.segments.tags import is_tag

DOCSTART = "-DOCSTART-"
MAX_SENTENCE_TOKENS = 10_000_000
_SAMPLE_ROWS = 200
_WORD_HEADINGS = {"word", "words", "token", "tokens", "form", "text"}
_TAG_HEADING = re.compile(
    r"(gold|true|truth|pred|predicted|prediction|guess|system|ner|chunk|label|tag|[ _-])+s?", re.I
)
_METADATA = re.compile(r"# *[\w.:-]+( id)? *= ")
# conlleval.pl takes its delimiter as a regular expression, and these are the ones in use.
_DELIMITER_SPELLINGS = {r"\t": "\t", r"\|": "|", r"\s": None, r"\s+": None, " +": None}


class Line(Enum):
    """What a line is, if not a token."""

    BREAK = "break"
    SKIPPED = "skipped"


class ColumnFile:
    """A column file whose last `tag_count` columns are tags. Its first rows decide the delimiter and the width."""

    def __init__(
        self,
        path: StrPath,
        tag_count: int,
        *,
        delimiter: str | None = None,
        encoding: str | None = None,
        prefixed: bool | None = None,
    ) -> None:
        """`prefixed` says whether the labels are segment tags, if that is known."""
        if delimiter is not None and (not delimiter or "\n" in delimiter):
            raise InputError(f"{show(delimiter)} cannot be the delimiter. Give the text between two columns.")
        self.name = display_name(path)
        self.tag_count = tag_count
        #: conlleval.pl counts -DOCSTART- rows as tokens.
        self.docstart_is_token = False
        self._given = _DELIMITER_SPELLINGS.get(delimiter or "", delimiter)
        self._skipped: dict[str, list[int]] = {}
        blocks = read_blocks(path, encoding, lone_cr=True)
        head: list[bytes] = []
        rows: list[tuple[int, str]] = []
        hashed: list[tuple[int, str]] = []
        for number, line in self._head_lines(blocks, head):
            if line.strip(f" \t{self._given or ''}") and not _is_boundary(line):
                (hashed if line.startswith("#") else rows).append((number, line))
                if len(rows) == _SAMPLE_ROWS or len(hashed) > 100 * _SAMPLE_ROWS:
                    break
        self.blocks: Iterator[bytes] = chain(head, blocks)
        self.has_docstart = any(DOCSTART.encode() in block for block in head)
        sample = [line for _, line in rows or hashed]
        self.delimiter = self._given or ("\t" if any("\t" in line.strip(" \t") for line in sample) else " ")
        cells = [self.split(line) for line in sample]
        widths = Counter(map(len, cells))
        self.width = max(max(widths, key=lambda width: (widths[width], width), default=0), tag_count)
        self._holds_tags = not rows or 2 * sum(is_tag(row[-1]) for row in cells) >= len(cells)
        labels = {label for row in cells[1:] or cells for label in row[-tag_count:]}
        self._prefixed = (all(map(is_tag, labels)) and labels != {"O"}) if prefixed is None else prefixed
        self.heading_line = rows[0][0] if rows and self._is_heading(cells[0]) else 0

    @staticmethod
    def _head_lines(blocks: Iterator[bytes], head: list[bytes]) -> Iterator[tuple[int, str]]:
        number = 0
        for block in islice(blocks, 64):
            head.append(block)
            for line in block.split(b"\n")[:-1]:
                number += 1
                yield number, line.decode(errors="surrogateescape")

    def _is_heading(self, cells: list[str]) -> bool:
        named = all(_TAG_HEADING.fullmatch(cell) for cell in cells[-self.tag_count :])
        return named and (self._holds_tags or cells[0].lower() in _WORD_HEADINGS)

    @property
    def has_words(self) -> bool:
        return self.width > self.tag_count

    def split(self, line: str) -> list[str]:
        if self.delimiter == " ":
            return [cell for cell in line.strip(" \t").split(" ") if cell]
        cells = [cell.strip(" ") for cell in line.rstrip(" \t").split(self.delimiter)]
        while cells and not cells[-1]:
            cells.pop()
        return cells

    def read(self, line: str, number: int) -> list[str] | Line:
        """A line's cells, or what else it is."""
        cells = self.split(line)
        if not cells:
            return Line.BREAK
        if cells[0].startswith("-") and (_is_boundary(line) or cells[0] in ("-X-", DOCSTART)):
            if not (self.docstart_is_token and line.lstrip(" ").startswith(DOCSTART)):
                return Line.BREAK
            tagged = len(cells) == self.width and all(map(is_tag, cells[-self.tag_count :]))
            return cells if tagged else [DOCSTART] * (self.width - self.tag_count) + ["O"] * self.tag_count
        if number == self.heading_line:
            return self._skip("heading", number)
        stray_tab = self.delimiter == " " and not self._given and "\t" in line.strip(" \t")
        if line.startswith("#"):
            tagged = all(map(is_tag, cells[-self.tag_count :])) if self._prefixed else not _METADATA.match(line)
            if len(cells) != self.width or stray_tab or not tagged:
                return self._skip("comment", number)
        if stray_tab:
            raise self.error(number, "this row has a tab, but the rows above are split by spaces. Use one or the other")
        if len(cells) != self.width:
            found = f"found {plural(len(cells), 'column')} ({show(line)}) where {self.width} are wanted"
            raise self.error(number, f"{found}. {self.advice(line, number) or self._width_advice(len(cells))}")
        return cells

    def _width_advice(self, found: int) -> str:
        if found > self.width:
            return "If a word holds a space, separate the columns with tabs"
        return "Every row needs all its columns, with O for no segment"

    def advice(self, line: str, number: int) -> str:
        """The likely cause, if a line that cannot be read shows one."""
        if re.search("[\x00\udc80-\udcff]", line[-20:]):
            return ENCODING_HINT.removesuffix(".")
        if line.startswith('{"'):
            return "If this is JSON Lines, name the file .jsonl or pass --gold-key gold"
        for mark in ";,|":
            if mark != self.delimiter and mark in line and is_tag(line.rpartition(mark)[2].strip('" ')):
                return f"If the columns are separated by {mark!r}, say so with -d {mark!r}"
        if self.delimiter == "\t" and " " in line.strip() and is_tag(line.split()[-1]):
            return "This file has tabs, so its columns are split at tabs alone"
        if not any(map(is_tag, self.split(line))):
            return "If this line is a title, remove it or start it with #" if number < 5 and self._holds_tags else ""
        if self.tag_count == 2 and number < 5:
            return "The last two columns must be gold and predicted; tags in two files go as two arguments"
        return ""

    def error(self, number: int, message: str) -> InputError:
        return InputError(f"{self.name}, line {number}: {message}.")

    def check_length(self, tokens: int, number: int) -> None:
        if tokens > MAX_SENTENCE_TOKENS:
            limit = f"the limit of {MAX_SENTENCE_TOKENS} tokens"
            raise self.error(number, f"a sentence is longer than {limit}. Put a blank line between sentences")

    def _skip(self, kind: str, number: int) -> Line:
        self._skipped.setdefault(kind, [0, number])[0] += 1
        return Line.SKIPPED

    @property
    def notices(self) -> list[str]:
        return [
            f"{self.name}: skipped {plural(count, f'{kind} line')} (the first is line {first})."
            for kind, (count, first) in self._skipped.items()
        ]


def _is_boundary(line: str) -> bool:
    return re.match(r" *(-X-|-DOCSTART-)([ \t]|$)", line) is not None
