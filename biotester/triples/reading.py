"""Reading triples, or CAFA's target and term, a block at a time.

Polars reads plain blocks. Any other goes line by line through `_careful_columns`, which holds the rules.
"""

import math
import re
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from typing import Any

import numpy as np

from biotester.core import progress
from biotester.core.arrays import Array
from biotester.core.errors import InputError, plural, show
from biotester.core.paths import StrPath
from biotester.files.text import decode, display_name, read_blocks, read_lines
from biotester.triples.table import NO_PREDICATE, Ids, Triples, joined

MAX_UNPACKED_BYTES = 16 << 30
_BLOCK_BYTES = 8 << 20
_HEAD_BYTES = 512
_MAX_FAULTS = 20
#: Below this, importing Polars takes longer than reading without it.
_SMALL_BYTES = 1 << 20
_HEADINGS = [["subject", "predicate", "object"], ["subject", "relation", "object"], ["head", "relation", "tail"]]
_CAFA_KEYWORDS = {"AUTHOR", "MODEL", "KEYWORDS", "ACCURACY", "END"}
_CAFA_HEADING = re.compile(
    r"(target|protein|entry|subject|gene)(_?id)?s?\s+(go_?)?(term|id|class|object)(_?id)?s?(\s|$)", re.I
)


def number_in(text: str) -> float | None:
    try:
        return None if "_" in text else float(text)
    except ValueError:
        return None


def _ahead(blocks: Iterator[bytes]) -> Iterator[bytes]:
    """Unpacks the next block while this one is parsed."""
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, blocks, None)
        while (block := coming.result()) is not None:
            coming = pool.submit(next, blocks, None)
            yield block


class TripleFile:
    """`cafa` says whether rows are target and term, split by any whitespace. None finds out."""

    def __init__(
        self,
        path: StrPath,
        *,
        scored: bool,
        cafa: bool | None = False,
        encoding: str | None = None,
        is_term: Callable[[str], bool] | None = None,
        max_bytes: int = MAX_UNPACKED_BYTES,
    ) -> None:
        self.name = display_name(path)
        self.notices: list[str] = []
        self._path = path
        self._scored = scored
        blocks = _ahead(read_blocks(path, encoding, size=_BLOCK_BYTES, max_bytes=max_bytes))
        first = next(blocks, b"")
        self._blocks = chain([first], blocks)
        self.cafa = _looks_like_cafa(first, is_term) if cafa is None else cafa
        #: If a list, it gathers the first few bad rows, which are raised together.
        self.faults: list[str] | None = None
        self._seen: dict[str, tuple[Any, Any]] = {}
        self._started = self._has_more_columns = False

    @property
    def _fields(self) -> list[str]:
        return (["target", "term"] if self.cafa else ["subject", "predicate", "object"]) + ["score"] * self._scored

    def _fault(self, number: int, problem: str) -> None:
        message = f"{self.name}, line {number}: {problem}"
        if self.faults is None:
            raise InputError(message)
        self.faults.append(message)
        if len(self.faults) == _MAX_FAULTS:
            raise InputError(f"{self.name}: the check stopped at line {number}, after {_MAX_FAULTS} errors.")

    def read(self, ids: Ids, *, may_be_empty: bool = False) -> Triples:
        triples = joined(self.parts(ids))
        if not len(triples.subjects) and not may_be_empty:
            raise InputError(f"{self.name} holds no rows. There is nothing to score.")
        return triples

    def parts(self, ids: Ids) -> Iterator[Triples]:
        number = 1
        for whole in self._blocks:
            # A heading, or CAFA's opening lines, must not send a large block down the slow path.
            cut = 0 if self._started else whole.find(b"\n", _HEAD_BYTES) + 1
            for block in filter(None, (whole[:cut], whole[cut:])):
                columns = self._plain_columns(block, ids) if len(block) > _SMALL_BYTES else None
                lines = block.count(b"\n") if columns is None else len(columns[0])
                columns = columns or self._careful_columns(block, number, ids)
                number += lines
                if self.cafa:
                    columns.insert(1, np.full(len(columns[0]), ids[NO_PREDICATE], np.int32))
                progress.advance(lines, "row")
                yield Triples(*columns[:3], columns[3] if self._scored else np.zeros(len(columns[0])))  # type: ignore[call-arg]
        if self._has_more_columns and (self._scored or not self.cafa):
            self.notices.append(f"{self.name} has columns after the {self._fields[-1]}; they are ignored.")

    def _plain_columns(self, block: bytes, ids: Ids) -> list[Array] | None:
        import polars as pl

        if b"\r" in block:
            return None
        block = block.replace(b" ", b"\t") if self.cafa else block
        more = block.count(b"\t", 0, block.index(b"\n")) + 1 - len(self._fields)
        if more < 0 or block.startswith(
            (b"\x1f\x8b", b"x\x01", b"x^", b"(\xb5")
        ):  # Polars would take it for an archive
            return None
        schema: dict[str, Any] = {name: pl.Float64 if name == "score" else pl.String for name in self._fields}
        try:
            frame = pl.read_csv(
                block,
                has_header=False,
                separator="\t",
                quote_char=None,
                schema=schema | dict.fromkeys(map(str, range(more)), pl.String),
            )
        except (pl.exceptions.PolarsError, OSError):
            return None
        if any(frame[name].has_nulls() for name in self._fields) or (
            self._scored and not frame["score"].is_finite().all()
        ):
            return None
        columns = []
        for name in self._fields[: len(self._fields) - self._scored]:
            column = self._numbered(frame[name], ids)
            if column is None:
                return None
            columns.append(column)
        self._has_more_columns |= more > 0 and frame["0"].null_count() < len(frame)
        return columns + ([frame["score"].to_numpy()] if self._scored else [])

    def _numbered(self, column: Any, ids: Ids) -> Array | None:
        """Only ids that the last blocks did not have reach Python. None if one of them needs the careful rules."""
        import polars as pl

        heads = np.flatnonzero(column.ne_missing(column.shift()).to_numpy())
        in_runs = len(heads) * 4 < len(column)
        values = column.gather(heads) if in_runs else column
        seen, numbers = self._seen.get(column.name, (None, ()))
        if seen is None or len(numbers) > 2 * len(values):
            seen, numbers = pl.Enum([]), np.empty(0, np.int32)
        codes = values.cast(seen, strict=False)
        if codes.has_nulls():
            new = values.filter(codes.is_null()).unique(maintain_order=True)
            listed = new.to_list()
            if self.cafa and " ".join(listed).split() != listed:
                return None
            if not all(map(str.strip, listed)) or (column.name == "target" and not _CAFA_KEYWORDS.isdisjoint(listed)):
                return None
            seen, numbers = pl.Enum(pl.concat([seen.categories, new])), np.concatenate([numbers, ids.numbers(listed)])
            self._seen[column.name], codes = (seen, numbers), values.cast(seen)
        found: Array = numbers.take(codes.to_physical().to_numpy())
        return found.repeat(np.diff(heads, append=len(column))) if in_runs else found

    def _careful_columns(self, block: bytes, first_line: int, ids: Ids) -> list[Array]:
        width, rows, scores = len(self._fields), [], []
        lines = [] if block.isspace() else decode(block, self._path, first_line).split("\n")
        for number, line in enumerate(lines, first_line):
            if not line or line.isspace():
                continue
            cells = line.split() if self.cafa else line.split("\t")
            if self.cafa and cells[0] in _CAFA_KEYWORDS:
                continue
            if not self._started:
                self._started = True
                if _CAFA_HEADING.match(line) if self.cafa else _is_heading(cells, self._scored):
                    continue
            if len(cells) < width or not all(map(str.strip, cells[:width])):
                found = f"found {plural(sum(bool(cell.strip()) for cell in cells[:width]), 'column')} in {show(line)}"
                self._fault(number, f"{found}. Wanted are {', '.join(self._fields)}, with tabs between.")
                continue
            self._has_more_columns |= len(cells) > width and bool(cells[width].strip())
            score = number_in(cells[width - 1]) if self._scored else 0.0
            if score is None or not math.isfinite(score):
                advice = "Write it like 0.25 or -1e3, or leave the row out."
                self._fault(number, f"the score {show(cells[width - 1])} is no finite number. {advice}")
                continue
            rows.append(cells)
            scores.append(score)
        columns = [ids.numbers([cells[index] for cells in rows]) for index in range(width - self._scored)]
        return columns + ([np.array(scores, np.float64)] if self._scored else [])


def _is_heading(cells: list[str], scored: bool) -> bool:
    names = [cell.strip().lower() for cell in cells[:4]]
    return names[:3] in _HEADINGS or (scored and names[3:] == ["score"])


def _looks_like_cafa(block: bytes, is_term: Callable[[str], bool] | None) -> bool:
    """A submission of triples has four columns, and its third is no score."""
    rows = [line.split("\t") for line in block[:50_000].decode(errors="replace").split("\n") if line.strip()]
    if is_term:
        in_second = any(is_term(word) for cells in rows for word in " ".join(cells).split()[1:2])
        return not any(is_term(cell.strip()) for cells in rows for cell in cells[2:3]) and (
            in_second or len(rows[-1] if rows else ()) < 3
        )
    return 2 * sum(len(cells) >= 4 and number_in(cells[2]) is None and bool(cells[3]) for cells in rows) < len(rows)


def read_id_list(path: StrPath, ids: Ids, encoding: str | None) -> Array:
    listed: list[str] = []
    for number, line in read_lines(path, encoding):
        if "\t" in line.strip("\t"):
            raise InputError(f"{display_name(path)}, line {number}: found {show(line)} where one id a line is wanted.")
        if line.strip() and (listed or line.strip().lower() not in ("object", "candidate", "candidates")):
            listed.append(line.strip("\t"))
    if not listed:
        raise InputError(f"{display_name(path)} holds no ids.")
    return ids.numbers(listed)
