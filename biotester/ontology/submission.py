"""A submission's rows, sorted by namespace and target as they are read, and given back a block of targets at a time."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from biotester.core.arrays import Array
from biotester.core.errors import plural
from biotester.ontology.accretion import SkippedTerms
from biotester.ontology.counting import Cells
from biotester.ontology.obo import Ontology
from biotester.triples.partitions import Partitions, Spill
from biotester.triples.table import Ids, PairIndex, Triples, pair_keys, stable_order, starts_of_runs

_NOTICES = {
    "unused": "skipped {} whose target has no gold for that predicate and namespace.",
    "not positive": "a score of 0 or less is no prediction, which holds for {}.",
    "above one": "scores above 1 pass every threshold, as in {}. Scale the scores to lie between 0 and 1.",
    "past max terms": "--max-terms left out {}.",
}


class Targets(NamedTuple):
    """The subjects that have gold for one predicate in one namespace."""

    predicate: int
    namespace: int
    subjects: Array


class Submission:
    def __init__(
        self, spill: Spill, ontology: Ontology, groups: Sequence[Targets], thresholds: Array, max_terms: int | None
    ) -> None:
        self._ontology, self._thresholds, self._max_terms = ontology, thresholds, max_terms
        sizes = [len(group.subjects) for group in groups]
        self._firsts = {group[:2]: int(first) for group, first in zip(groups, np.cumsum(sizes) - sizes, strict=True)}
        labels = self._labels(*np.array([group[:2] for group in groups]).T)
        self._index = PairIndex(np.repeat(labels, sizes), np.concatenate([group.subjects for group in groups]))
        self._rows = Partitions(spill, sum(sizes), np.int32, np.min_scalar_type(len(thresholds) + 1))
        self._places = ontology.locate([])
        self._skipped, self._seen = SkippedTerms("submission"), Counter[str]()
        #: By the first key of each block, since a block may be asked for again.
        self._past_max_terms: dict[int, int] = {}

    def _labels(self, predicates: Array, namespaces: Array) -> Array:
        labels: Array = predicates.astype(np.int64) * len(self._ontology.graphs) + namespaces
        return labels

    def add(self, rows: Triples, ids: Ids) -> None:
        if new := ids.names[len(self._places[0]) :]:
            more = self._ontology.locate(new)
            self._places = np.append(self._places[0], more[0]), np.append(self._places[1], more[1])
        namespaces = self._places[0].take(rows.objects)
        self._skipped.add(rows, namespaces, ids)
        keys, is_placed = self._index.find(self._labels(rows.predicates, namespaces), rows.subjects), namespaces >= 0
        has_gold = is_placed & (keys >= 0)
        kept = np.flatnonzero(has_gold & (rows.scores > 0))
        scores = rows.scores.take(kept)
        self._seen["unused"] += int(np.count_nonzero(is_placed & ~has_gold))
        self._seen["not positive"] += int(np.count_nonzero(has_gold)) - len(kept)
        self._seen["above one"] += int(np.count_nonzero(scores > 1))
        levels = np.searchsorted(self._thresholds, scores, side="right") + 1
        levels = levels.astype(np.min_scalar_type(len(self._thresholds) + 1))
        self._rows.add(keys.take(kept), self._places[1].take(rows.objects.take(kept)), levels)

    def cells(self, group: Targets, start: int, stop: int) -> Cells:
        """Of these targets of a group, which are numbered from 0."""
        first = self._firsts[group[:2]] + start
        keys, terms, levels = self._rows.between(first, first + stop - start)
        cells = Cells(keys - first, terms, levels)
        if self._max_terms and len(keys):
            cells = cells.where(stable_order(cells.targets))
            cells = cells.where(_is_among_first(cells, self._max_terms))
            self._past_max_terms[first] = len(keys) - len(cells.terms)
        return cells

    def skipped_terms(self) -> list[str]:
        return self._skipped.notices()

    def notices(self) -> Iterator[str]:
        seen = self._seen + Counter({"past max terms": sum(self._past_max_terms.values())})
        return (text.format(plural(seen[name], "submission row")) for name, text in _NOTICES.items() if seen[name])


def _is_among_first(cells: Cells, limit: int) -> Array:
    """Whether each row's term is one of its target's first `limit` distinct ones, in file order."""
    _, firsts, which = np.unique(pair_keys(cells.targets, cells.terms), return_index=True, return_inverse=True)
    is_first = np.zeros(len(cells.terms), bool)
    is_first[firsts] = True
    seen, starts = np.cumsum(is_first), starts_of_runs(cells.targets)
    position = seen - seen[starts].repeat(np.diff(starts, append=len(seen)))
    kept: Array = position[firsts][which] < limit
    return kept
