"""The one scorer of predicted classes: from triples to the counts of each predicate and namespace."""

import hashlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from biotester.core import progress
from biotester.core.counts import add_counts
from biotester.core.errors import InputError, NothingToScoreError, plural, show
from biotester.core.files import StrPath
from biotester.core.result import Miss
from biotester.core.units import Array
from biotester.ontology.accretion import read_weights, skipped_terms
from biotester.ontology.counting import Cells, Counted, Counter
from biotester.ontology.graph import Graph
from biotester.ontology.obo import Ontology
from biotester.ontology.result import OntologyResult, grid
from biotester.triples.reading import TripleFile
from biotester.triples.table import NO_PREDICATE, Ids, Triples, joined, starts_of_runs

MIN_STEP = 0.0001


class OntologyRules:
    """Everything but the gold and the submission."""

    def __init__(
        self,
        ontology: StrPath,
        *,
        ia: StrPath | None = None,
        known: StrPath | None = None,
        prop: str = "max",
        norm: str = "cafa",
        no_orphans: bool = False,
        max_terms: int | None = None,
        step: float = 0.01,
        encoding: str | None = None,
    ) -> None:
        for name, value, choices in (("prop", prop, ("max", "fill")), ("norm", norm, ("cafa", "pred", "gt"))):
            if value not in choices:
                raise InputError(f"--{name} is {show(value)}, but must be one of {', '.join(choices)}.")
        if not MIN_STEP <= step < 1:
            raise InputError(f"--step is {step}, but must be at least {MIN_STEP} and below 1.")
        if max_terms is not None and max_terms < 1:
            raise InputError(f"--max-terms is {max_terms}, but must be at least 1.")
        self.ids = Ids()
        self.ontology = Ontology(ontology, encoding)
        self.settings: dict[str, Any] = {"ontology": self.ontology.digest(), "prop": prop, "norm": norm, "step": step}
        self.settings |= {
            name: value for name, value in (("no_orphans", no_orphans), ("max_terms", max_terms)) if value
        }
        self._weights, self._notices = (
            read_weights(ia, self.ontology, encoding) if ia is not None else (list[Array](), [])
        )
        if self._weights:
            self.settings["ia"] = hashlib.sha256(np.concatenate(self._weights).astype("<f8").tobytes()).hexdigest()[:16]
        # Its form follows the gold's, so it is opened now and read later.
        self._known_file = None if known is None else TripleFile(known, scored=False, encoding=encoding)
        self._known: Triples | None = None

    def known_rows(self, cafa: bool) -> Triples:
        if self._known_file is not None and self._known is None:
            self._known_file.cafa = cafa
            self._known = self._known_file.read(self.ids, may_be_empty=True)
        return self._known or joined([])

    def score(self, result: OntologyResult, gold: Triples, submission: Triples) -> None:
        """The triples must be numbered by this object's `ids`."""
        ids = self.ids
        predicates = ids.by_name(gold.predicates)
        known = self.known_rows(cafa=[ids.names[predicate] for predicate in predicates] == [NO_PREDICATE])
        result.settings |= self.settings | ({} if self._known_file is None else {"known": ids.digest(*known[:3])})
        namespace_of, term_of = self.ontology.locate(ids.names)
        result.remarks += self._notices
        for role, rows in (("gold", gold), ("known", known), ("submission", submission)):
            result.remarks += skipped_terms(role, rows, namespace_of, ids)
        if len(known.objects) and not np.any(namespace_of[known.objects] >= 0):
            result.remarks.append("no known row could be used. The known file must have the same form as the gold.")
        if not np.any(namespace_of[gold.objects] >= 0):
            found = f"the first is {show(ids.names[gold.objects[0]])}" if len(gold.objects) else "it is empty"
            raise InputError(
                f"the gold has no live term of {self.ontology.name} ({found}). Check the ontology, and that gold and "
                "submission are both CAFA's files or both triples."
            )
        result.tallies.update(
            units=-result.tallies["units"], unused=int(np.count_nonzero(namespace_of[submission.objects] >= 0))
        )
        for predicate, *groups in zip(
            predicates, *(rows.by_predicate(predicates) for rows in (gold, submission, known)), strict=True
        ):
            self._score_predicate(result, ids.names[predicate], groups, namespace_of, term_of)
        if not result.counts:
            raise NothingToScoreError("no gold is left once the known terms are removed. There is nothing to score.")
        counted = {
            "unused": "skipped {} whose target has no gold for that predicate and namespace.",
            "not positive": "a score of 0 or less is no prediction, which holds for {}.",
            "above one": "scores above 1 pass every threshold, as in {}. Scale the scores to lie between 0 and 1.",
            "past max terms": "--max-terms left out {}.",
        }
        result.remarks += [
            text.format(plural(n, "submission row")) for name, text in counted.items() if (n := result.tallies[name])
        ]

    def _score_predicate(
        self, result: OntologyResult, predicate: str, groups: list[Triples], namespace_of: Array, term_of: Array
    ) -> None:
        ids, scored_subjects = self.ids, []
        unit_columns: list[tuple[str, str, Array, Array]] = []
        for number, (namespace, graph) in enumerate(self.ontology.graphs.items()):
            gold, submission, known = (
                rows.where(np.flatnonzero((namespace_of == number).take(rows.objects))) for rows in groups
            )
            if not len(gold.subjects):
                continue
            label, subjects = f"{predicate} {namespace}".strip(), ids.by_name(gold.subjects)
            target_of = np.full(len(ids.names), -1, np.int32)
            target_of[subjects] = np.arange(len(subjects))
            truth, old = (
                _cells(rows, target_of, term_of, np.ones(len(rows.scores), np.uint8)) for rows in (gold, known)
            )
            predicted = self._predictions(result, submission, target_of, term_of)
            weights = self._weights[number] if self._weights else None
            counter = Counter(
                graph,
                len(grid(self.settings["step"])),
                weights,
                self.settings["prop"] == "fill",
                "no_orphans" in self.settings,
            )
            blocks = []
            for block in counter.blocks(len(subjects), truth, predicted, None if self._known_file is None else old):
                progress.advance(len(block.targets), "target")
                if block.targets.size:
                    sums = {name: column.sum(axis=0) for name, column in block.columns.items()}
                    add_counts(result.counts, {label: {name: s if s.ndim else s.item() for name, s in sums.items()}})
                    scored_subjects.append(subjects[block.targets])
                    if result.units is not None:
                        unit_columns += [
                            (label, name, scored_subjects[-1], column) for name, column in block.columns.items()
                        ]
                    if result.errors is not None:
                        blocks.append(block._replace(columns={}))
            if result.errors is not None and blocks:
                best = result.best_threshold(result.counts[label])
                result.errors += sorted(
                    set(_misses(label, graph, blocks, best, [ids.names[s] for s in subjects.tolist()]))
                )
        units = ids.by_name(np.concatenate([np.empty(0, np.int64), *scored_subjects]))
        result.tallies["units"] += len(units)
        if result.units is not None:
            unit_of = np.zeros(len(ids.names), np.int64)
            unit_of[units] = np.arange(len(units))
            for label, name, subjects, column in unit_columns:
                result.units.put(label, name, unit_of[subjects], column)
            result.units.close_units(len(units), ids.digest(*groups[0][:3]).encode())

    def _predictions(self, result: OntologyResult, rows: Triples, target_of: Array, term_of: Array) -> Cells:
        has_gold = target_of.take(rows.subjects) >= 0
        result.tallies["unused"] -= int(np.count_nonzero(has_gold))
        result.tallies["not positive"] += int(np.count_nonzero(has_gold & (rows.scores <= 0)))
        rows = rows.where(np.flatnonzero(has_gold & (rows.scores > 0)))
        result.tallies["above one"] += int(np.count_nonzero(rows.scores > 1))
        thresholds = grid(self.settings["step"])
        levels = np.searchsorted(thresholds, rows.scores, side="right") + 1
        cells = _cells(rows, target_of, term_of, levels.astype(np.min_scalar_type(len(thresholds) + 1)))
        if "max_terms" in self.settings and len(cells.terms):
            cells = cells.where(_is_among_first(cells, self.settings["max_terms"]))
            result.tallies["past max terms"] += len(levels) - len(cells.terms)
        return cells


def _cells(rows: Triples, target_of: Array, term_of: Array, levels: Array) -> Cells:
    targets = target_of.take(rows.subjects)
    order = np.argsort(targets, kind="stable")[np.count_nonzero(targets < 0) :]
    return Cells(targets.take(order), term_of.take(rows.objects.take(order)), levels.take(order))


def _is_among_first(cells: Cells, limit: int) -> Array:
    """Whether each row's term is one of its target's first `limit` distinct ones, in file order."""
    _, firsts, which = np.unique(
        cells.targets.astype(np.int64) << 32 | cells.terms, return_index=True, return_inverse=True
    )
    is_first = np.zeros(len(cells.terms), bool)
    is_first[firsts] = True
    seen, starts = np.cumsum(is_first), starts_of_runs(cells.targets)
    position = seen - seen[starts].repeat(np.diff(starts, append=len(seen)))
    kept: Array = position[firsts][which] < limit
    return kept


def _misses(label: str, graph: Graph, blocks: list[Counted], best: int | None, targets: list[str]) -> Iterator[Miss]:
    """At Fmax's threshold: the gold rows that are not predicted, and the predicted rows that are not gold."""
    passing = np.inf if best is None else best + 2
    for block in blocks:
        for kind, cells in (
            ("missed", block.gold.where(block.gold.levels < passing)),
            ("spurious", block.wrong.where(block.wrong.levels >= passing)),
        ):
            for target, term in zip(cells.targets.tolist(), cells.terms.tolist(), strict=True):
                gold, predicted = (graph.terms[term], "") if kind == "missed" else ("", graph.terms[term])
                yield Miss(
                    targets[target],
                    kind,
                    label,
                    gold,
                    predicted,
                    f"{targets[target]}: ",
                    graph.names[term] or graph.terms[term],
                )
