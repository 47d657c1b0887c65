"""One namespace's counts at every threshold, for a block of targets at a time.

A score becomes its *level*, one more than the number of thresholds that it reaches, so that 0 can mean "no score".
Levels are small integers, and a block of them fits the processor's cache.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from biotester.core.units import Array
from biotester.ontology.graph import Graph

_BLOCK_CELLS = 8 << 20
WEIGHTED = "weighted_"


class Cells(NamedTuple):
    """Rows of an input file, ordered by target."""

    targets: Array
    terms: Array
    levels: Array

    def within(self, start: int, stop: int) -> "Cells":
        low, high = np.searchsorted(self.targets, [start, stop])
        return Cells(self.targets[low:high] - start, self.terms[low:high], self.levels[low:high])

    def where(self, chosen: Array) -> "Cells":
        return Cells(*(column[chosen] for column in self))


class Counted(NamedTuple):
    """`columns` has a row for each of `targets`. The two `Cells` hold input rows, with their propagated levels."""

    targets: Array
    columns: dict[str, Array]
    gold: Cells
    wrong: Cells


class Counter(NamedTuple):
    graph: Graph
    thresholds: int
    weights: Array | None
    fill: bool
    no_orphans: bool

    def blocks(self, size: int, gold: Cells, predicted: Cells, known: Cells | None) -> Iterator[Counted]:
        step = max(16, min(_BLOCK_CELLS // len(self.graph.terms), _BLOCK_CELLS // 16 // self.thresholds))
        for start in range(0, size, step):
            stop = min(start + step, size)
            counted = self._block(
                stop - start,
                gold.within(start, stop),
                predicted.within(start, stop),
                known and known.within(start, stop),
            )
            targets, columns, *rows = counted
            yield Counted(targets + start, columns, *(cells._replace(targets=cells.targets + start) for cells in rows))

    def _closed(self, cells: Cells, size: int, fill: bool = False) -> Array:
        matrix = np.zeros((len(self.graph.terms), size), cells.levels.dtype)
        np.maximum.at(matrix.ravel(), cells.terms.astype(np.intp) * size + cells.targets, cells.levels)
        self.graph.propagate(matrix, fill=fill)
        if self.no_orphans:
            matrix[self.graph.is_orphan] = 0
        return matrix

    def _block(self, size: int, gold: Cells, predicted: Cells, known: Cells | None) -> Counted:
        truth, levels = self._closed(gold, size).view(bool), self._closed(predicted, size, self.fill)
        if known is not None:
            is_known = np.flatnonzero(self._closed(known, size).view(bool))
            truth.ravel()[is_known] = levels.ravel()[is_known] = 0
        true_cells = np.flatnonzero(truth)
        false_cells = np.flatnonzero(levels > 1)
        false_cells = false_cells[~truth.take(false_cells)]
        sides = []
        for cells in (true_cells, false_cells):
            terms = cells // size
            sides.append((terms, (cells - terms * size) * (self.thresholds + 2) + levels.take(cells)))
        columns = self._measures(size, sides, None, known is not None)
        if self.weights is not None:
            weighted = self._measures(size, sides, self.weights, known is not None)
            columns |= {WEIGHTED + name: column for name, column in weighted.items()}
        present = columns["targets"] > 0
        gold = gold._replace(levels=levels[gold.terms, gold.targets]).where(truth[gold.terms, gold.targets])
        wrong = predicted._replace(levels=levels[predicted.terms, predicted.targets])
        wrong = wrong.where(~truth[wrong.terms, wrong.targets] & present[wrong.targets])
        return Counted(
            np.flatnonzero(present), {name: column[present] for name, column in columns.items()}, gold, wrong
        )

    def _measures(
        self, size: int, sides: list[tuple[Array, Array]], weights: Array | None, drop_empty: bool
    ) -> dict[str, Array]:
        width = self.thresholds + 2
        true, false = (
            np.bincount(bins, None if weights is None else weights.take(terms), size * width).reshape(size, width)
            for terms, bins in sides
        )
        total = true.sum(axis=1, keepdims=True)
        present = total > 0 if drop_empty else np.ones((size, 1), bool)
        hits, false_alarms = (np.cumsum(side[:, :1:-1], axis=1)[:, ::-1] * present for side in (true, false))
        claimed = hits + false_alarms
        return {
            "targets": present[:, 0].astype(np.int64),
            "covered": claimed > 0,
            "precision": np.divide(hits, claimed, out=np.zeros(hits.shape), where=claimed > 0),
            "recall": np.divide(hits, total, out=np.zeros(hits.shape), where=total > 0),
            "misinformation": false_alarms,
            "remaining_uncertainty": np.cumsum(true, axis=1)[:, 1:-1],
        }
