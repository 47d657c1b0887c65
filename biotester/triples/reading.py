"""Reading triples, or CAFA's target and term, a block at a time.

Polars reads plain blocks. Any other goes line by line through `_careful_columns`, which holds the rules.
"""

import math
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

import numpy as np

from biotester.core import progress
from biotester.core.arrays import Array
from biotester.core.errors import InputError, plural, show
from biotester.core.paths import Encoding, StrPath
from biotester.files.table import Table, picker
from biotester.files.text import MAX_UNPACKED_BYTES, decode
from biotester.triples.layout import CAFA_KEYWORDS, Layout, TruthColumns
from biotester.triples.table import NO_PREDICATE, Ids, Triples, joined

if TYPE_CHECKING:
    import polars as pl

_BLOCK_BYTES = 8 << 20
_HEAD_BYTES = 512
_MAX_FAULTS = 20
#: Below this, importing Polars takes longer than reading without it.
_SMALL_BYTES = 1 << 20
#: Polars would take a block that starts so for an archive.
_ARCHIVE_STARTS = (b"\x1f\x8b", b"x\x01", b"x^", b"(\xb5")


def _ahead(blocks: Iterator[bytes]) -> Iterator[bytes]:
    """Unpacks the next block while this one is parsed."""
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, blocks, None)
        while (block := coming.result()) is not None:
            coming = pool.submit(next, blocks, None)
            yield block


class TripleFile:
    """`cafa` says whether rows are target and term. None finds out, by `is_term` if the file has no scores.

    A file that `was_accepted` earlier cannot be mended: an unclear heading that allows the usual order gets it.
    """

    def __init__(
        self,
        path: StrPath,
        *,
        scored: bool,
        cafa: bool | None = False,
        encoding: Encoding = None,
        is_term: Callable[[str], bool] | None = None,
        max_bytes: int = MAX_UNPACKED_BYTES,
        was_accepted: bool = False,
    ) -> None:
        self._table = Table(path, encoding, size=_BLOCK_BYTES, max_bytes=max_bytes)
        self._layout = Layout.of(self._table, scored=scored, cafa=cafa, is_term=is_term, was_accepted=was_accepted)
        self.name, self.cafa, self._scored = self._table.name, self._layout.cafa, scored
        self.notices: list[str] = []
        #: If a list, it gathers the first few bad rows, which are raised together.
        self.faults: list[str] | None = None
        self._truth = None if scored or self.cafa else TruthColumns(self._table, self._layout.columns)
        self._seen: dict[str, tuple[pl.Enum, Array]] = {}
        self._has_more_columns = False
        self._texts = 0

    @property
    def has_usual_order(self) -> bool:
        return self._layout.columns == list(range(len(self._layout.roles)))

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
        number = self._table.first_line
        for whole in _ahead(self._table.blocks()):
            # CAFA's opening lines must not send a large block down the slow path.
            cut = whole.find(b"\n", _HEAD_BYTES) + 1 if number == self._table.first_line else 0
            for block in filter(None, (whole[:cut], whole[cut:])):
                columns = self._plain_columns(block, ids) if len(block) > _SMALL_BYTES else None
                lines = block.count(b"\n") if columns is None else len(columns[0])
                columns = columns or self._careful_columns(block, number, ids)
                number += lines
                if self.cafa:
                    columns.insert(1, np.full(len(columns[0]), ids[NO_PREDICATE], np.int32))
                progress.advance(lines, "row")
                yield Triples(
                    columns[0], columns[1], columns[2], columns[3] if self._scored else np.zeros(len(columns[0]))
                )
        if self._truth:
            self._truth.check()
        self.notices = self._table.notices
        if self._has_more_columns and (self._scored or not self.cafa):
            self.notices.append(f"{self.name} has columns besides {', '.join(self._layout.roles)}; they are ignored.")
        if self._texts:
            self.notices.append(f"{self.name}: skipped {plural(self._texts, 'Text row')}, which Fmax does not score.")

    def _plain_columns(self, block: bytes, ids: Ids) -> list[Array] | None:
        import polars as pl

        roles, columns = self._layout.roles, self._layout.columns
        if b"\r" in block or block.startswith(_ARCHIVE_STARTS) or (self._truth and self._truth.is_open):
            return None
        block = block.replace(b" ", b"\t") if self._layout.delimiter is None else block
        width = block.count(b"\t", 0, block.index(b"\n")) + 1
        if width <= max(columns) or (self._layout.is_exact and width != len(roles)):
            return None
        names = dict(zip(columns, roles, strict=True))
        schema = {names.get(i, str(i)): pl.Float64 if names.get(i) == "score" else pl.String for i in range(width)}
        try:
            frame = pl.read_csv(
                block,
                has_header=False,
                separator="\t",
                quote_char=None,
                schema=schema,
                decimal_comma=self._table.has_decimal_commas,
            )
        except (pl.exceptions.PolarsError, OSError):
            return None
        if any(frame[role].has_nulls() for role in roles) or (self._scored and not frame["score"].is_finite().all()):
            return None
        arrays = []
        for role in roles:
            array = frame[role].to_numpy() if role == "score" else self._numbered(frame[role], ids)
            if array is None:
                return None
            arrays.append(array)
        self._has_more_columns |= any(frame[str(i)].null_count() < len(frame) for i in self._layout.others(width))
        return arrays

    def _numbered(self, column: "pl.Series", ids: Ids) -> Array | None:
        """Only ids that the last blocks did not have reach Python. None if one of them needs the careful rules."""
        import polars as pl

        heads = np.flatnonzero(column.ne_missing(column.shift()).to_numpy())
        in_runs = len(heads) * 4 < len(column)
        values = column.gather(heads) if in_runs else column
        seen, numbers = self._seen.get(column.name, (None, np.empty(0, np.int32)))
        if seen is None or len(numbers) > 2 * len(values):
            seen, numbers = pl.Enum([]), np.empty(0, np.int32)
        codes = values.cast(seen, strict=False)
        if codes.has_nulls():
            new = values.filter(codes.is_null()).unique(maintain_order=True)
            listed = new.to_list()
            if not all(map(str.strip, listed)) or (
                self._layout.delimiter is None and " ".join(listed).split() != listed
            ):
                return None
            if self.cafa and not {*CAFA_KEYWORDS, "Text"}.isdisjoint(listed):
                return None
            seen, numbers = pl.Enum(pl.concat([seen.categories, new])), np.concatenate([numbers, ids.numbers(listed)])
            self._seen[column.name], codes = (seen, numbers), values.cast(seen)
        found: Array = numbers.take(codes.to_physical().to_numpy())
        return found.repeat(np.diff(heads, append=len(column))) if in_runs else found

    def _careful_columns(self, block: bytes, first_line: int, ids: Ids) -> list[Array]:
        layout, rows, scores = self._layout, [], []
        pick, width = picker(layout.columns), len(layout.roles)
        lines = [] if block.isspace() else decode(block, self._table.path, first_line).split("\n")
        for number, line in enumerate(lines, first_line):
            if not line or line.isspace():
                continue
            cells = line.split(layout.delimiter)
            if self.cafa and line.split(None, 1)[0] in CAFA_KEYWORDS:
                continue
            row = pick(cells) if len(cells) > max(layout.columns) else ()
            if not row or not all(map(str.strip, row)) or (layout.is_exact and len(cells) != width):
                self._fault(number, self._wrong_width(line, cells, number))
                continue
            if self.cafa and row[1].strip() == "Text":
                self._texts += 1
                continue
            if len(cells) > width:
                self._has_more_columns = self._has_more_columns or any(
                    cells[i].strip() for i in layout.others(len(cells))
                )
                if self._truth:
                    self._truth.note(cells, number)
            score = self._table.number_in(row[-1]) if self._scored else 0.0
            if score is None or not math.isfinite(score):
                advice = "Write it like 0.25 or -1e3, or leave the row out."
                self._fault(number, f"the score {show(row[-1])} is no finite number. {advice}")
                continue
            rows.append(row)
            scores.append(score)
        columns = [ids.numbers([row[index] for row in rows]) for index in range(width - self._scored)]
        return [*columns, np.array(scores, np.float64)] if self._scored else columns

    def _wrong_width(self, line: str, cells: list[str], number: int) -> str:
        found = f"found {plural(sum(bool(cell.strip()) for cell in cells), 'column')} in {show(line)}"
        between = "" if self._table.dialect.quoted else ", with tabs between"
        return f"{found}. Wanted are {', '.join(self._layout.roles)}{between}.{self._table.advice(line, number)}"
