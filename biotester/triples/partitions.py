"""Rows sorted by a key in bounded memory: past an allowance they wait in a temporary file."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from functools import cached_property
from typing import IO, NamedTuple

import numpy as np

from biotester.core.arrays import Array
from biotester.core.errors import InputError
from biotester.triples.table import stable_order, starts_of_runs

MEMORY_BYTES = 256 << 20
RUN_ROWS = 1 << 20
RANGE_ROWS = 1 << 18
_MARK_EVERY = 512


class _OnDisk(NamedTuple):
    offset: int
    size: int
    dtype: np.dtype


#: What a Spill gives for an array, and takes to give it back.
Stored = Array | _OnDisk


class Spill(ExitStack):
    """Arrays that are put aside. Their file has no name, so nothing is left of it however the process ends."""

    _held = 0

    @cached_property
    def _file(self) -> IO[bytes]:
        return self.enter_context(tempfile.TemporaryFile())

    def put(self, values: Array) -> Stored:
        if self._held + values.nbytes <= MEMORY_BYTES:
            self._held += values.nbytes
            return values
        try:
            offset = self._file.seek(0, os.SEEK_END)
            self._file.write(values.data)
            self._file.flush()
        except OSError as error:
            raise InputError(
                f"the rows cannot be put aside in {tempfile.gettempdir()} ({error.strerror}). "
                "Name a folder with more room in TMPDIR."
            ) from error
        return _OnDisk(offset, len(values), values.dtype)

    def get(self, stored: Stored, start: int = 0, stop: int = sys.maxsize) -> Array:
        if not isinstance(stored, _OnDisk):
            return stored[start:stop]
        self._file.seek(stored.offset + start * stored.dtype.itemsize)
        return np.frombuffer(self._file.read((min(stop, stored.size) - start) * stored.dtype.itemsize), stored.dtype)


class _Run(NamedTuple):
    """Rows in the order of their keys, which are the first column. `marks` are a few of the keys, and then the last."""

    marks: Array
    columns: list[Stored]


class Partitions:
    """Rows of a key from 0 to `keys` and columns of these types. Those with one key stay in the order they came in."""

    def __init__(self, spill: Spill, keys: int, *dtypes: type | np.dtype) -> None:
        self._spill, self._sizes = spill, np.zeros(keys, np.int64)
        self._empty = [np.empty(0, dtype) for dtype in (np.int32, *dtypes)]
        self._runs: list[_Run] = []
        self._pending: list[tuple[Array, ...]] = []
        self._pending_rows = 0

    def add(self, keys: Array, *columns: Array) -> None:
        self._pending.append((keys, *columns))
        self._pending_rows += len(keys)
        if self._pending_rows >= RUN_ROWS:
            self._end_run()

    def _end_run(self) -> None:
        if self._pending_rows:
            sides = zip(self._empty, *self._pending, strict=True)
            columns = [np.concatenate(parts, dtype=parts[0].dtype) for parts in sides]
            order = _order_of(columns[0])
            keys = columns[0].take(order)
            self._sizes[keys[0] : keys[-1] + 1] += np.bincount(keys - keys[0])
            stored = [self._spill.put(keys), *(self._spill.put(column.take(order)) for column in columns[1:])]
            self._runs.append(_Run(np.append(keys[::_MARK_EVERY], keys[-1]), stored))
        self._pending, self._pending_rows = [], 0

    def ranges(self) -> Iterator[tuple[int, int]]:
        """All the keys, in ranges of about RANGE_ROWS rows."""
        self._end_run()
        before = np.cumsum(self._sizes) - self._sizes
        starts = [0, *(np.flatnonzero(np.diff(before // RANGE_ROWS)) + 1).tolist()]
        return zip(starts, [*starts[1:], len(self._sizes)], strict=True)

    def between(self, start: int, stop: int) -> list[Array]:
        """The keys and the other columns of these keys' rows."""
        self._end_run()
        found = [self._empty]
        for marks, columns in self._runs:
            if marks[0] < stop and start <= marks[-1]:
                first, last = np.searchsorted(marks, [start, stop]).tolist()
                skipped = max(first - 1, 0) * _MARK_EVERY
                keys = self._spill.get(columns[0], skipped, last * _MARK_EVERY)
                low, high = np.searchsorted(keys, np.array([start, stop], np.int32)).tolist()
                others = (self._spill.get(column, skipped + low, skipped + high) for column in columns[1:])
                found.append([keys[low:high], *others])
        return [np.concatenate(parts) for parts in zip(*found, strict=True)]


def _order_of(keys: Array) -> Array:
    """Most files have a query's rows together, and then only those stretches need sorting."""
    heads = starts_of_runs(keys)
    if 4 * len(heads) > len(keys):
        return stable_order(keys)
    order = stable_order(keys.take(heads))
    sizes = np.diff(heads, append=len(keys)).take(order)
    shifts: Array = (heads.take(order) - (np.cumsum(sizes) - sizes)).repeat(sizes)
    shifts += np.arange(len(keys))
    return shifts
