"""The counts of each unit, which intervals and comparisons resample."""

import hashlib
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]


class UnitCounts:
    """The counts of each unit (sentence, document, question), kept sparse, and what identifies the gold."""

    def __init__(self) -> None:
        self.size = 0
        self._arrays: dict[tuple[str, str], list[tuple[Array, Array]]] = {}
        self._lists: dict[tuple[str, str], tuple[list[int], list[Any]]] = {}
        self._gold: list[bytes] = []
        self._restored: str | None = None

    def append(self, counts: Mapping[str, Mapping[str, Any]], gold: object) -> None:
        """Add one unit. `gold` is what the labeler said of it, in a form whose `repr` is repeatable."""
        for label, row in counts.items():
            for name, value in row.items():
                units, values = self._lists.setdefault((label, name), ([], []))
                units.append(self.size)
                values.append(value)
        self.close_units(1, repr(gold).encode() + b"\n")

    def put(self, label: str, name: str, units: ArrayLike, values: ArrayLike) -> None:
        """Add counts to the units that `close_units` will close next, numbered from 0. A unit may repeat."""
        entry = np.asarray(units, dtype=np.int64) + self.size, np.asarray(values)
        self._arrays.setdefault((label, name), []).append(entry)

    def close_units(self, count: int, gold: bytes) -> None:
        self.size += count
        self._gold.append(gold)
        self._restored = None

    def restore(self, count: int, fingerprint: str) -> None:
        """Close the units of a saved run, whose gold is known only by its fingerprint."""
        self.close_units(count, fingerprint.encode())
        self._restored = fingerprint

    def extend(self, other: "UnitCounts") -> None:
        for (label, name), units, values in list(other.columns()):
            self.put(label, name, units, values)
        self.close_units(other.size, b"".join(other._gold))

    def columns(self) -> Iterator[tuple[tuple[str, str], Array, Array]]:
        """For each label and name, the units that have a count and those counts, in order."""
        for key in sorted({*self._arrays, *self._lists}):
            parts = list(self._arrays.get(key, ()))
            if key in self._lists:
                parts.append((np.array(self._lists[key][0]), np.array(self._lists[key][1])))
            units = np.concatenate([part[0] for part in parts])
            values = np.concatenate([part[1] for part in parts]).astype(np.float64, copy=False)
            if np.any(units[1:] <= units[:-1]):
                order = np.argsort(units, kind="stable")
                units, firsts = np.unique(units[order], return_index=True)
                values = np.add.reduceat(values[order], firsts)
            yield key, units, values

    def fingerprint(self) -> str:
        """A digest of the gold, unit by unit. It does not depend on how the units were batched."""
        digest = hashlib.sha256()
        for part in self._gold:
            digest.update(part)
        return self._restored or digest.hexdigest()
