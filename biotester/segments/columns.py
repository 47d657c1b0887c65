"""Reading a column file straight into arrays, with no object for each row.

Plain rows are handled in bulk. Any other line goes to `ColumnFile.read`, which holds the rules.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from biotester.core.arrays import Array
from biotester.core.errors import InputError
from biotester.segments.layout import ColumnFile, Line
from biotester.segments.tags import BREAK, TagSet

_NO_TAG = -1
_LONG_CELL = 64
_MASKS = np.array([(1 << 8 * size) - 1 for size in range(9)], np.uint64)
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class Rows(NamedTuple):
    """Tokens and sentence breaks: the line, a hash of the word and the last two tags (or the last, twice)."""

    lines: Array
    word_keys: Array
    gold: Array
    predicted: Array

    def where(self, chosen: Array | slice) -> "Rows":
        return Rows(*(column[chosen] for column in self))


def _keys(block: bytes, starts: Array, ends: Array) -> Array:
    """A 64-bit hash of each cell, made eight bytes at a time. The block must be padded with eight more."""
    octets: Array = np.ndarray((len(block) - 7,), "<u8", block, strides=(1,))
    sizes = ends - starts
    keys = ((octets[starts] & _MASKS.take(sizes, mode="clip")) ^ (sizes.astype(np.uint64) << np.uint64(59))) * _MIXER
    longer = np.flatnonzero(sizes > 8)
    for offset in range(8, _LONG_CELL, 8):
        if not longer.size:
            break
        more = octets[starts[longer] + offset] & _MASKS.take(sizes[longer] - offset, mode="clip")
        mixed = keys[longer]
        keys[longer] = (mixed ^ (mixed >> np.uint64(29)) ^ more) * _MIXER
        longer = longer[sizes[longer] > offset + 8]
    for index in longer.tolist():
        keys[index] = hash(block[starts[index] : ends[index]]) % (1 << 64)
    return keys


class ColumnReader:
    def __init__(self, file: ColumnFile, tagset: TagSet, *, hash_words: bool = False) -> None:
        self.file = file
        self.tagset = tagset
        self.hash_words = hash_words
        #: The blocks behind the rows last given out, each with its first line number.
        self._text: list[tuple[int, bytes]] = []
        self._slot_keys = np.zeros(1 << 16, np.uint64)
        self._slot_ids = np.full(1 << 16, _NO_TAG, np.int32)

    def __iter__(self) -> Iterator[Rows]:
        """Runs of whole sentences, each followed by one break."""
        pending: list[Rows] = []
        number = 1
        for block in self.file.blocks:
            self._text.append((number, block))
            rows, line_count = self._parse(block, number)
            number += line_count
            is_break = rows.gold == BREAK
            repeated = is_break & np.concatenate(([not pending], is_break[:-1]))[: len(is_break)]
            if repeated.any():
                rows, is_break = rows.where(~repeated), is_break[~repeated]
            cut = len(is_break) - int(np.argmax(is_break[::-1])) if is_break.any() else 0
            if cut:
                yield _joined([*pending, rows.where(slice(cut))])
                pending, self._text = [], self._text[-1:]
            if cut < len(is_break):
                pending.append(rows.where(slice(cut, None)))
                self.file.check_length(sum(len(part.lines) for part in pending), number - 1)
            elif not pending:
                self._text = []
        if pending:
            closing = Rows(*(np.zeros(1, column.dtype) for column in pending[0]))
            closing.lines[0] = number
            yield _joined([*pending, closing])

    def words(self, rows: Rows) -> list[str]:
        """The words of rows from the run last given out; for a file of tags alone, the line numbers."""
        first = self._text[0][0]
        lines = b"".join(block for _, block in self._text).decode(errors="replace").split("\n")
        numbered = zip(rows.lines.tolist(), rows.gold.tolist(), strict=True)
        if not self.file.has_words:
            return [str(number) if tag else "" for number, tag in numbered]
        return [self.file.split(lines[number - first])[0] if tag else "" for number, tag in numbered]

    def _parse(self, block: bytes, first_line: int) -> tuple[Rows, int]:
        file = self.file
        text, delimiter = block, file.delimiter.encode()
        if len(delimiter) > 1:
            text, delimiter = block.replace(delimiter, b"\x1f"), b"\x1f"
        data, marks, line_marks = _find_marks(text, delimiter)
        if _is_untidy(data, marks, line_marks, delimiter):
            text = _tidied(text, delimiter)
            data, marks, line_marks = _find_marks(text, delimiter)
        text += bytes(8)
        # marks[0] is -1, so a cell always lies between two marks.
        ends = marks.take(line_marks[1:])
        starts = marks.take(line_marks[:-1]) + 1
        plain = np.diff(line_marks) == file.width
        last = marks.take(line_marks[1:] - 1) + 1
        predicted = gold = self._tag_ids(text, last, ends)
        if file.tag_count == 2:
            before = np.maximum(marks.take(np.maximum(line_marks[1:] - 2, 0)) + 1, starts)
            gold = self._tag_ids(text, before, np.maximum(last - 1, before))
        word_keys = np.zeros(len(ends), np.uint8)
        if self.hash_words:
            word_keys = _keys(text, starts, marks.take(line_marks[:-1] + 1))
        blank = starts == ends
        plain &= (gold > 0) & (predicted > 0)
        initials = data.take(starts)
        # -X- and -DOCSTART- rows, and comments whose last words pass for labels.
        plain[initials == ord("#" if self.tagset.raw else " ")] = False
        dashed = np.flatnonzero(initials == ord("-"))
        plain[dashed[np.isin(data[starts[dashed] + 1], list(b"XD"))]] = False
        if delimiter == b" " and b"\t" in text:
            plain[np.searchsorted(ends, np.flatnonzero(data == 9))] = False
        if 0 <= file.heading_line - first_line < len(plain):
            plain[file.heading_line - first_line] = False
        gold[blank] = predicted[blank] = BREAK
        rows = Rows(np.arange(first_line, first_line + len(ends)), word_keys, gold, predicted)
        odd = np.flatnonzero(~(plain | blank))
        return (self._settle(rows, odd, block) if odd.size else rows), len(ends)

    def _settle(self, rows: Rows, odd: Array, block: bytes) -> Rows:
        lines = block.split(b"\n")
        kept = np.ones(len(rows.lines), bool)
        for index in odd.tolist():
            line, number = lines[index].decode(errors="surrogateescape"), int(rows.lines[index])
            cells = self.file.read(line, number)
            if isinstance(cells, Line):
                rows.gold[index] = rows.predicted[index] = BREAK
                kept[index] = cells is Line.BREAK
                continue
            try:
                rows.gold[index] = self._tag_id(cells[-self.file.tag_count])
                rows.predicted[index] = self._tag_id(cells[-1])
            except InputError as error:
                raise self.file.error(number, f"{error}. {self.file.advice(line, number)}".rstrip(". ")) from None
        return rows if kept.all() else rows.where(kept)

    def _tag_id(self, tag: str) -> int:
        if any("\udc80" <= character <= "\udcff" for character in tag):
            raise InputError(f"the tag {tag.encode(errors='surrogateescape')!r} is not UTF-8")
        return self.tagset.id_of(tag)

    def _tag_ids(self, text: bytes, starts: Array, ends: Array) -> Array:
        """The id of each cell, or _NO_TAG. A table of hashes spares the look-up of all but new cells."""
        keys = _keys(text, starts, ends)
        slots = (keys >> np.uint64(48)).astype(np.intp)
        ids: Array = self._slot_ids.take(slots)
        new = np.flatnonzero(self._slot_keys.take(slots) != keys)
        if new.size:
            _, firsts, which = np.unique(keys[new], return_index=True, return_inverse=True)
            found = []
            for row in new[firsts].tolist():
                try:
                    found.append(
                        self._tag_id(text[starts[row] : ends[row]].decode(errors="surrogateescape").strip(" "))
                    )
                except InputError:
                    found.append(_NO_TAG)
                if self._slot_ids[slots[row]] == _NO_TAG:
                    self._slot_keys[slots[row]], self._slot_ids[slots[row]] = keys[row], found[-1]
            ids[new] = np.array(found)[which]
        return ids


def _find_marks(text: bytes, delimiter: bytes) -> tuple[Array, Array, Array]:
    """The bytes; the positions of delimiters and line ends, after a -1; and which of those end lines."""
    data = np.frombuffer(text, np.uint8)
    is_mark = np.empty(len(data) + 1, bool)
    is_mark[0] = True
    np.logical_or(data == delimiter[0], data == 10, out=is_mark[1:])
    marks = np.flatnonzero(is_mark)
    marks -= 1
    return data, marks, np.flatnonzero(data.take(marks) == 10)  # data[-1] is a line end too


def _is_untidy(data: Array, marks: Array, line_marks: Array, delimiter: bytes) -> bool:
    line_ends = marks.take(line_marks)
    if delimiter == b" ":
        return bool(np.count_nonzero(np.diff(marks) == 1) != np.count_nonzero(np.diff(line_ends) == 1))
    return bool(np.isin(data.take(line_ends[1:] - 1), [delimiter[0], 32, 9]).any())


def _tidied(text: bytes, delimiter: bytes) -> bytes:
    """The same lines without runs of spaces or trailing delimiters."""
    if delimiter != b" ":
        trailing = delimiter + b" \t"
        return b"\n".join([line.rstrip(trailing) for line in text.split(b"\n")])
    data = np.frombuffer(text, np.uint8)
    is_space = data == 32
    after_gap = np.concatenate(([True], (is_space | (data == 10))[:-1]))
    return bytes(data[~(is_space & after_gap)].tobytes().replace(b" \n", b"\n"))


def _joined(parts: list[Rows]) -> Rows:
    return parts[0] if len(parts) == 1 else Rows(*map(np.concatenate, zip(*parts, strict=True)))
