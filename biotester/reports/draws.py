"""Drawing bootstrap samples of a large test set, as how often each distinct row of counts occurs.

Those numbers are multinomial. Independent Poisson numbers are multinomial too once their total is given, and are far
quicker to draw. So Poisson numbers are drawn whose total falls a little short, and single units make up the rest. The
result has exactly the distribution of drawing every unit with replacement.
"""

import math
from itertools import pairwise

import numpy as np

from biotester.core.arrays import Array

#: The Poisson total falls short by this many of its standard deviations, so that it hardly ever has to be drawn again.
_SHORTFALL = 4.5
#: A table of Poisson numbers is worth making only if at least this many rows occur equally often.
_ROWS_FOR_A_TABLE = 20
#: Rows that occur more often than this get no table, since too many of its cells would need further random bits.
_LARGEST_TABLED = 100
_CELLS = 1 << 16


def distinct_rows(matrix: Array) -> tuple[Array, Array]:
    """Return the number of one unit for each distinct row, and how many units have that row, the rarest first."""
    rows = np.ascontiguousarray(matrix).view(f"V{matrix.itemsize * matrix.shape[1]}").ravel()
    _, firsts, multiplicities = np.unique(rows, return_index=True, return_counts=True)
    order = np.lexsort((firsts, multiplicities))
    return firsts[order], multiplicities[order]


class _PoissonTable:
    """Draws Poisson numbers by looking 16 random bits up in a table of the inverse distribution function."""

    def __init__(self, mean: float) -> None:
        values = np.arange(int(mean + 12 * math.sqrt(mean)) + 20)
        logarithms = values * math.log(mean) - mean - np.array([math.lgamma(value + 1) for value in values])
        self._cumulative = np.cumsum(np.exp(logarithms))
        edges = np.searchsorted(self._cumulative, np.arange(_CELLS + 1) / _CELLS, "right")
        # The few cells in which the value changes are marked by -1, and take further random bits.
        self._values = np.where(edges[:-1] == edges[1:], edges[:-1], -1).astype(np.int16)

    def fill(self, out: Array, rng: np.random.Generator) -> None:
        cells = rng.bit_generator.random_raw((out.size + 3) // 4).view(np.uint16)[: out.size]
        values = self._values.take(cells, mode="wrap")
        unsure = np.flatnonzero(values < 0)
        uniform = (cells[unsure] + rng.random(len(unsure))) / _CELLS
        values[unsure] = np.searchsorted(self._cumulative, uniform, "right")
        out[:] = values.reshape(out.shape)


class RowDraws:
    """Bootstrap samples of units whose distinct rows have these multiplicities, which must be sorted."""

    def __init__(self, multiplicities: Array) -> None:
        self._row_of_unit = np.arange(len(multiplicities)).repeat(multiplicities)
        share = 1 - _SHORTFALL / math.sqrt(len(self._row_of_unit))
        bounds = pairwise([0, *np.flatnonzero(np.diff(multiplicities)) + 1, len(multiplicities)])
        self._tables = [
            (slice(start, stop), _PoissonTable(share * multiplicities[start]))
            for start, stop in bounds
            if stop - start >= _ROWS_FOR_A_TABLE and multiplicities[start] <= _LARGEST_TABLED
        ]
        is_tabled = np.zeros(len(multiplicities), bool)
        for rows, _ in self._tables:
            is_tabled[rows] = True
        self._size, self._others = len(multiplicities), np.flatnonzero(~is_tabled)
        self._means = share * multiplicities[self._others, np.newaxis]

    def draw(self, count: int, rng: np.random.Generator, kind: type[np.floating]) -> Array:
        """Return how often each row occurs in each of `count` samples, with a column for each sample."""
        weights, units, lacking = np.empty((self._size, count), kind), len(self._row_of_unit), np.array([-1])
        while lacking.min() < 0:
            for rows, table in self._tables:
                table.fill(weights[rows], rng)
            weights[self._others] = rng.poisson(self._means, (len(self._others), count))
            lacking = units - (np.ones(self._size, kind) @ weights).astype(np.int64)
        further = self._row_of_unit.take(rng.integers(units, size=lacking.sum()))
        np.add.at(weights.reshape(-1), further * count + np.arange(count).repeat(lacking), kind(1))
        return weights
