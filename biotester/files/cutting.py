"""Cutting a plain file into pieces of whole records, without parsing it."""

import mmap
import os
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from biotester.core.errors import InputError
from biotester.core.paths import Encoding, StrPath
from biotester.files.encodings import encoding_of
from biotester.files.text import ARCHIVE_SUFFIXES, MAX_LINE_BYTES, Piece, display_name

SCAN_BYTES = 1 << 18


class CannotSplitError(InputError):
    """Says why one process is to read the input."""


class _Mark(NamedTuple):
    """The start of a record, and how many lines and records come before it."""

    offset: int
    lines: int
    records: int


def size_of(path: StrPath, encoding: Encoding) -> int:
    """Of a file that can be entered anywhere."""
    name = display_name(path)
    if os.fspath(path) == "-" or not os.path.isfile(path) or not os.access(path, os.R_OK):
        raise CannotSplitError(f"{name} is no plain file")
    with open(path, "rb") as file:
        if name.lower().endswith(ARCHIVE_SUFFIXES) or file.read(2) == b"\x1f\x8b":
            raise CannotSplitError(f"{name} is compressed")
    if encoding_of(path, encoding):
        raise CannotSplitError(f"{name} has an --encoding")
    return os.path.getsize(path)


class Cuts:
    """Where the records of a file start. A record is a line or, with `paragraphs`, what an empty line ends."""

    def __init__(self, path: StrPath, encoding: Encoding, *, paragraphs: bool) -> None:
        self.path, self.size = path, size_of(path, encoding)
        self._marks = [_Mark(0, 0, 0)]
        with open(path, "rb") as file:
            has_crlf = file.readline(MAX_LINE_BYTES).endswith(b"\r\n")
            self._end = b"\n" if not paragraphs else b"\n\r\n" if has_crlf else b"\n\n"
            file.seek(0)
            while chunk := bytearray(file.read(SCAN_BYTES)):
                while not chunk.endswith(self._end) and (line := file.readline(SCAN_BYTES)):
                    chunk += line
                    if len(chunk) > MAX_LINE_BYTES:
                        raise CannotSplitError(f"{display_name(path)} has no place to cut")
                if b"\r" in chunk and chunk.count(b"\r") != chunk.count(b"\r\n"):
                    raise CannotSplitError(f"{display_name(path)} has lines that end in CR")
                self._marks.append(self._after(self._marks[-1], chunk))

    def _after(self, mark: _Mark, text: bytes | bytearray) -> _Mark:
        lines = text.count(b"\n")
        records = lines if self._end == b"\n" else text.count(self._end)
        return _Mark(mark.offset + len(text), mark.lines + lines, mark.records + records)

    def _mapped(self) -> mmap.mmap:
        with open(self.path, "rb") as file:
            return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)

    def _mark_at(self, offset: int) -> _Mark:
        mark = self._marks[bisect_right(self._marks, offset, key=lambda mark: mark.offset) - 1]
        with open(self.path, "rb") as file:
            file.seek(mark.offset)
            return self._after(mark, file.read(offset - mark.offset))

    def even(self, count: int) -> list[int]:
        """The offsets that make at most so many pieces of about one size."""
        offsets = [mark.offset for mark in self._marks]
        chosen = {offsets[bisect_left(offsets, self.size * number // count)] for number in range(1, count)}
        if not (found := sorted(chosen - {0, self.size})):
            raise CannotSplitError(f"{display_name(self.path)} has no place to cut")
        return found

    def next_start(self, offset: int) -> int:
        with self._mapped() as content:
            found = content.find(self._end, offset)
        return self.size if found < 0 else found + len(self._end)

    def like(self, other: "Cuts", offset: int) -> int:
        """The offset that has as many records before it as this one has in the other file."""
        records = other._mark_at(offset).records
        if records >= self._marks[-1].records or not records:
            raise CannotSplitError("the two files have their records in different places")
        mark = self._marks[bisect_left(self._marks, records, key=lambda mark: mark.records) - 1]
        with self._mapped() as content:
            found = mark.offset
            for _ in range(records - mark.records):
                found = content.find(self._end, found) + len(self._end)
        return found

    def starts_holding(self, text: bytes, offset: int) -> Iterator[int]:
        """Of the records from this offset on that have the text in them."""
        with self._mapped() as content:
            while (found := content.find(text, offset)) >= 0:
                before = content.rfind(self._end, offset, found)
                yield offset if before < 0 else before + len(self._end)
                offset = self.next_start(found)

    def piece(self, start: int, stop: int) -> Piece:
        return Piece(self.path, start, stop, self._mark_at(start).lines + 1)

    def pieces(self, offsets: Sequence[int]) -> list[Piece]:
        return [self.piece(*bounds) for bounds in pairwise([0, *offsets, self.size])]
