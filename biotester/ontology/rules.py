"""The rules of ontology predictions: from triples to each namespace's counts, and from those to Fmax and Smin."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal, cast

import numpy as np

from biotester.core import progress
from biotester.core.arrays import Array
from biotester.core.collector import Collector
from biotester.core.counts import Count, Counts, Scores, add_counts
from biotester.core.errors import InputError, NothingToScoreError, plural, show
from biotester.core.metrics import Metric
from biotester.core.misses import Miss
from biotester.core.options import option
from biotester.core.paths import Encoding, StrPath
from biotester.ontology.accretion import Weights, skipped_terms
from biotester.ontology.counting import WEIGHTED, Cells, Namespace
from biotester.ontology.obo import Ontology
from biotester.ontology.result import OntologyResult
from biotester.ontology.thresholds import averages, divided, first_best, grid
from biotester.triples.plugins import Query
from biotester.triples.reading import TripleFile
from biotester.triples.rules import (
    KnownTriples,
    TripleBlock,
    TripleRules,
    mean_over_labels,
    record_label,
    submission_lines,
)
from biotester.triples.table import Ids, Triples, joined, pair_keys, starts_of_runs

MIN_STEP = 0.0001
_ROW_NOTICES = {
    "unused": "skipped {} whose target has no gold for that predicate and namespace.",
    "not positive": "a score of 0 or less is no prediction, which holds for {}.",
    "above one": "scores above 1 pass every threshold, as in {}. Scale the scores to lie between 0 and 1.",
    "past max terms": "--max-terms left out {}.",
}


def _only(paths: Sequence[StrPath], flag: str) -> StrPath:
    if len(paths) > 1:
        raise InputError(f"{flag} takes one file, but was given {len(paths)}.")
    return paths[0]


def _needed(ontology: object) -> Ontology:
    if ontology is None:
        raise InputError("Fmax and Smin need an ontology. Name its OBO file with --ontology.")
    return cast(Ontology, ontology)


def _read_ontology(paths: Sequence[StrPath], encoding: Encoding, options: Mapping[str, object]) -> Ontology:
    return Ontology(_only(paths, "--ontology"), encoding, one_namespace=bool(options.get("one_namespace")))


def _read_weights(paths: Sequence[StrPath], encoding: Encoding, options: Mapping[str, object]) -> Weights:
    return Weights(_only(paths, "--ia"), _needed(options.get("ontology")), encoding)


def _read_known(paths: Sequence[StrPath], encoding: Encoding, options: Mapping[str, object]) -> KnownTriples:
    is_term = _needed(options.get("ontology")).has
    return KnownTriples(TripleFile(path, scored=False, cafa=None, is_term=is_term, encoding=encoding) for path in paths)


@dataclass(frozen=True)
class OntologyRules(TripleRules):
    """CAFA's Fmax and Smin for each namespace, after passing terms up to their ancestors.

    Examples:
        >>> rules = OntologyRules(ontology="fixtures/ontology/tiny.obo")
        >>> evaluate(rules, [(Query("P1", ""), {"EX:03": 0.8}, ["EX:03"])]).to_dict()["overall"]["fmax"]
        1.0
    """

    one_namespace: bool = option(False, help="Take all terms for one graph, which keeps the edges between namespaces.")
    ontology: Ontology | None = option(None, help="The ontology, in OBO format; required.", read=_read_ontology)
    ia: Weights | None = option(None, help="Information accretion, as `biotester ia` writes it.", read=_read_weights)
    known: KnownTriples | None = option(
        None, help="Annotations to leave out, in the gold's format. Repeatable.", read=_read_known
    )
    prop: Literal["max", "fill"] = option("max", help="How scores pass to ancestors.")
    norm: Literal["cafa", "pred", "gt"] = option("cafa", help="Which targets the averages are over.")
    no_orphans: bool = option(False, help="Leave out terms without parents, such as roots.")
    max_terms: int | None = option(None, help="Keep each target's first terms in each namespace.")
    step: float = option(0.01, help="The step between thresholds.")

    kind = "ontology"
    unit = "target"
    overall = "Each overall score is the mean over the rows above it, whatever their sizes."
    result = OntologyResult
    metrics = (
        Metric("targets", kind="count", lower_is_better=None),
        Metric("fmax", main=True),
        Metric("smin", kind="amount", lower_is_better=True),
        *map(Metric, ("weighted_fmax", "precision", "recall", "coverage", "max_coverage")),
        *(
            Metric(f"{best}_threshold", kind="threshold", lower_is_better=None)
            for best in ("fmax", "weighted_fmax", "smin")
        ),
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        _needed(self.ontology)
        if not MIN_STEP <= self.step < 1:
            raise InputError(f"--step is {self.step}, but must be at least {MIN_STEP} and below 1.")
        if self.max_terms is not None and self.max_terms < 1:
            raise InputError(f"--max-terms is {self.max_terms}, but must be at least 1.")

    def count_block(self, block: TripleBlock, collector: Collector) -> None:
        (ids, gold, submission), ontology = block, _needed(self.ontology)
        collector.predictions(lambda: submission_lines(block))
        known = self.known.numbered_by(ids) if self.known else joined([])
        namespace_of, term_of = ontology.locate(ids.names)
        if not np.any(namespace_of[gold.objects] >= 0):
            found = f"the first is {show(ids.names[gold.objects[0]])}" if len(gold.objects) else "it is empty"
            raise InputError(
                f"the gold has no live term of {ontology.name} ({found}). Check the ontology, and that gold and "
                "submission are both CAFA's files or both triples."
            )
        predicates = ids.by_name(gold.predicates)
        notices = [notice for resource in (ontology, self.ia, self.known) if resource for notice in resource.notices]
        for role, rows in (("gold", gold), ("known", known), ("submission", submission)):
            notices += skipped_terms(role, rows, namespace_of, ids)
        if len(known.objects) and not np.any(
            (namespace_of[known.objects] >= 0) & np.isin(known.predicates, predicates)
        ):
            notices.append("no known row could be used. The known file must have the same form as the gold.")
        seen = Counter(unused=int(np.count_nonzero(namespace_of[submission.objects] >= 0)))
        groups = (rows.by_predicate(predicates) for rows in (gold, submission, known))
        for sides in zip(*groups, strict=True):
            self._count_predicate(ids, sides, namespace_of, term_of, seen, collector)
        if not seen["targets"]:
            skipped = "".join(f" It {notice}" for notice in skipped_terms("gold", gold, namespace_of, ids))
            raise NothingToScoreError(
                f"no gold is left once the known terms are removed. There is nothing to score.{skipped}"
            )
        notices += [
            text.format(plural(seen[name], "submission row")) for name, text in _ROW_NOTICES.items() if seen[name]
        ]
        for notice in notices:
            collector.notice(notice)

    def _count_predicate(
        self,
        ids: Ids,
        sides: Sequence[Triples],
        namespace_of: Array,
        term_of: Array,
        seen: Counter[str],
        collector: Collector,
    ) -> None:
        """A target is one unit over all its namespaces, so all targets are found before any is counted."""
        predicate, graphs = ids.names[sides[0].predicates[0]], _needed(self.ontology).graphs

        def within(number: int, rows: Triples) -> Triples:
            return rows.where(np.flatnonzero((namespace_of == number).take(rows.objects)))

        def namespace(number: int, subjects: Array, submission: Triples) -> Namespace:
            target_of = ids.positions(subjects)
            gold, known = (_cells(within(number, rows), target_of, term_of) for rows in (sides[0], sides[2]))
            return Namespace(
                list(graphs.values())[number],
                len(subjects),
                gold,
                self._predictions(submission, target_of, term_of, seen),
                known if self.known else None,
                len(grid(self.step)),
                self.ia.by_namespace[number] if self.ia else None,
                self.prop == "fill",
                self.no_orphans,
            )

        candidates = [ids.by_name(within(number, sides[0]).subjects) for number in range(len(graphs))]
        targets = [own[namespace(number, own, joined([])).has_new_gold()] for number, own in enumerate(candidates)]
        units = ids.by_name(np.concatenate(targets))
        for number, (name, subjects) in enumerate(zip(graphs, targets, strict=True)):
            if len(subjects):
                label, counted = f"{predicate} {name}".strip(), namespace(number, subjects, within(number, sides[1]))
                self._count_namespace(label, counted, ids.positions(units)[subjects], ids, subjects, collector)
                record_label(
                    collector, label, ids, subjects, ids.digests_by_subject(within(number, sides[0]), subjects)
                )
        seen["targets"] += len(units)
        collector.close(
            len(units),
            gold=lambda: ids.digests_by_subject(sides[0], units),
            ids=lambda: (f"{ids.names[unit]} {predicate}".strip() for unit in units.tolist()),
            examples=lambda: (Query(ids.names[unit], predicate) for unit in units.tolist()),
            former_gold=lambda: ids.digest(*sides[0][:3]).encode(),
        )

    def _count_namespace(
        self, label: str, namespace: Namespace, unit_of: Array, ids: Ids, subjects: Array, collector: Collector
    ) -> None:
        totals: Counts = {}

        def by_target(targets: Array, column: Array) -> tuple[Array, Array]:
            return unit_of[targets], column

        for targets, columns in namespace.counts():
            progress.advance(len(targets), "target")
            sums = {name: column.sum(axis=0) for name, column in columns.items()}
            add_counts(totals, {label: sums})
            for name, column in columns.items():
                collector.add_total(label, name, sums[name], partial(by_target, targets, column))
        best = first_best(averages(totals[label], self.norm)["f"], totals[label]["covered"] > 0)
        collector.misses(
            _misses(label, namespace, best, unit_of, [ids.names[subject] for subject in subjects.tolist()])
        )

    def _predictions(self, rows: Triples, target_of: Array, term_of: Array, seen: Counter[str]) -> Cells:
        has_gold = target_of.take(rows.subjects) >= 0
        seen["unused"] -= int(np.count_nonzero(has_gold))
        seen["not positive"] += int(np.count_nonzero(has_gold & (rows.scores <= 0)))
        rows = rows.where(np.flatnonzero(has_gold & (rows.scores > 0)))
        seen["above one"] += int(np.count_nonzero(rows.scores > 1))
        thresholds = grid(self.step)
        levels = np.searchsorted(thresholds, rows.scores, side="right") + 1
        cells = _cells(rows, target_of, term_of, levels.astype(np.min_scalar_type(len(thresholds) + 1)))
        if self.max_terms and len(cells.terms):
            cells = cells.where(_is_among_first(cells, self.max_terms))
            seen["past max terms"] += len(levels) - len(cells.terms)
        return cells

    def score(self, counts: Mapping[str, Count]) -> Scores:
        thresholds, usable = grid(self.step), counts["covered"] > 0

        def at(values: Array, index: int | None, otherwise: float | None = 0.0) -> float | None:
            return otherwise if index is None else float(values[index])

        plain = means = averages(counts, self.norm)
        best = first_best(plain["f"], usable)
        row = {"targets": counts["targets"], "fmax": at(plain["f"], best), "fmax_threshold": at(thresholds, best, None)}
        row |= {name: at(plain[name], best) for name in ("precision", "recall", "coverage")}
        row["max_coverage"] = float(plain["coverage"][0])
        prefix = WEIGHTED if self.ia else ""
        if prefix:
            means = averages(counts, self.norm, prefix)
            best = first_best(means["f"], usable)
            row |= {"weighted_fmax": at(means["f"], best), "weighted_fmax_threshold": at(thresholds, best, None)}
        if self.norm == "pred":  # where nothing of weight is predicted, S would be a perfect 0
            usable = usable & (counts[f"{prefix}covered"] > 0)
        best = first_best(-means["s"], usable)
        empty = float(divided(counts[f"{prefix}remaining_uncertainty"], counts[f"{prefix}targets"])[0])
        return row | {"smin": at(means["s"], best, empty), "smin_threshold": at(thresholds, best, None)}

    def scores(self, counts: Counts) -> Scores:
        labels = {label: self.score(sums) for label, sums in sorted(counts.items()) if sums["targets"]}
        names = ["fmax", *(["weighted_fmax"] if self.ia else []), "smin", "coverage"]
        return {"labels": labels, "overall": mean_over_labels(labels, names)}


def _cells(rows: Triples, target_of: Array, term_of: Array, levels: Array | None = None) -> Cells:
    levels = np.ones(len(rows.scores), np.uint8) if levels is None else levels
    targets = target_of.take(rows.subjects)
    order = np.argsort(targets, kind="stable")[np.count_nonzero(targets < 0) :]
    return Cells(targets.take(order), term_of.take(rows.objects.take(order)), levels.take(order))


def _is_among_first(cells: Cells, limit: int) -> Array:
    """Whether each row's term is one of its target's first `limit` distinct ones, in file order."""
    _, firsts, which = np.unique(pair_keys(cells.targets, cells.terms), return_index=True, return_inverse=True)
    is_first = np.zeros(len(cells.terms), bool)
    is_first[firsts] = True
    seen, starts = np.cumsum(is_first), starts_of_runs(cells.targets)
    position = seen - seen[starts].repeat(np.diff(starts, append=len(seen)))
    kept: Array = position[firsts][which] < limit
    return kept


def _misses(label: str, namespace: Namespace, best: int | None, unit_of: Array, targets: list[str]) -> Iterator[Miss]:
    """At Fmax's threshold: the gold rows that are not predicted, and the predicted rows that are not gold."""
    graph, found = namespace.graph, set()
    for kind, target, term in namespace.wrong_rows(best):
        gold, predicted = (graph.terms[term], "") if kind == "missed" else ("", graph.terms[term])
        passage = f"{targets[target]}: ", graph.names[term] or graph.terms[term]
        found.add(Miss(targets[target], kind, label, gold, predicted, *passage, unit=int(unit_of[target])))
    yield from sorted(found)
