"""The rules of link prediction: each predicate's candidates, and the counts of its filtered ranks."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from biotester.core.arrays import Array
from biotester.core.collector import Collector
from biotester.core.counts import Count, Counts, Json, Scores
from biotester.core.errors import InputError, NothingToScoreError, plural, show
from biotester.core.examples import Example
from biotester.core.metrics import Metric
from biotester.core.misses import Miss
from biotester.core.options import Resource, option
from biotester.core.paths import Encoding, StrPath
from biotester.core.result import Result
from biotester.links.ranking import Ranked, rank
from biotester.links.result import POOLED, LinkResult
from biotester.triples.id_lists import read_id_list
from biotester.triples.plugins import Query
from biotester.triples.rules import (
    KnownTriples,
    TripleBlock,
    TripleRules,
    mean_over_labels,
    read_known,
    record_label,
    records_of_shared_labels,
    submission_lines,
)
from biotester.triples.table import NO_PREDICATE, Ids, Triples, joined, pair_keys, starts_of_runs

MAX_HITS = 10**12
FROM_SUBMISSION = "submission"


def _cutoffs(hits: Example) -> tuple[int, ...]:
    given = [hits] if isinstance(hits, str | int) else hits
    words = [word for member in given for word in str(member).replace(",", " ").split()]
    if not words or not all(word.isdecimal() and len(word) < 20 and 1 <= int(word) <= MAX_HITS for word in words):
        raise InputError(f"--hits is {show(hits)}, but takes whole numbers from 1 to {MAX_HITS:,}, as in 1,3,10.")
    return tuple(sorted(set(map(int, words))))


class Candidates(Resource):
    def __init__(self, paths: Sequence[StrPath], encoding: Encoding, options: Mapping[str, object]) -> None:
        ids, self.notices = Ids(), list[str]()
        for path in paths:
            listed, notices = read_id_list(path, encoding)
            ids.numbers(listed)
            self.notices += notices
        self.names = ids.names
        super().__init__(ids.digest(np.arange(len(ids.names))))


@dataclass(frozen=True)
class LinkRules(TripleRules):
    """Filtered ranks of the true objects of each subject and predicate, with AUROC and AUPR.

    Examples:
        >>> answers = [(Query("P1", "binds"), {"P2": 0.4, "P3": 0.9}, ["P2"])]
        >>> evaluate(LinkRules(hits=[1, 2]), answers).to_dict()["overall"]["mrr"]
        0.5
    """

    known: KnownTriples | None = option(
        None, help="Triples that are neither right nor wrong. Repeatable.", read=read_known
    )
    candidates: Candidates | None = option(None, help="The objects to rank, one a line. Repeatable.", read=Candidates)
    hits: tuple[int, ...] = option((1, 3, 10), help="The k of each Hits@k.", metavar="K,K", parse=_cutoffs)

    kind = "links"
    unit = "query"
    overall = "Each overall score is the mean over the predicates, whatever their sizes."
    result = LinkResult
    metrics = (
        Metric("gold", kind="count", lower_is_better=None),
        Metric("mrr", main=True),
        *(Metric(name, from_sums=False) for name in POOLED),
    )

    @property
    def _means(self) -> list[str]:
        return [*(f"hits@{k}" for k in self.hits), "mrr"]

    def metric(self, name: str) -> Metric | None:
        return super().metric(name) or (Metric(name) if name in self._means else None)

    def settings(self) -> dict[str, Json]:
        return {"candidates": FROM_SUBMISSION, **super().settings()}

    @classmethod
    def from_settings(cls, settings: Mapping[str, Json]) -> Self:
        return super().from_settings({name: value for name, value in settings.items() if value != FROM_SUBMISSION})

    def count_block(self, block: TripleBlock, collector: Collector) -> None:
        ids, gold, submission = block
        collector.predictions(lambda: submission_lines(block))
        all_known = self.known.numbered_by(ids) if self.known else joined([])
        listed = ids.numbers(self.candidates.names) if self.candidates else None
        predicates, names = ids.by_name(gold.predicates), ids.names
        if NO_PREDICATE in (names[predicate] for predicate in predicates):
            raise InputError("a query has no predicate. Links are triples; read them with biotester.TripleParser.")
        seen, silent = Counter[str](), []
        groups = (rows.by_predicate(predicates) for rows in (gold, all_known, submission))
        for predicate, truth, known, rows in zip(predicates, *groups, strict=True):
            is_new = ~np.isin(pair_keys(truth.subjects, truth.objects), pair_keys(known.subjects, known.objects))
            seen["dropped"] += len(is_new) - int(is_new.sum())
            if not is_new.any():
                continue
            truth, is_candidate = truth.where(is_new), np.zeros(len(names), bool)
            for objects in (truth.objects, known.objects, rows.objects) if listed is None else (truth.objects, listed):
                is_candidate[objects] = True
            subjects = ids.by_name(truth.subjects)
            query_of = ids.positions(subjects)
            ranked = rank(truth, known, rows, query_of, is_candidate)
            seen["queries"] += len(subjects)
            seen["filtering"] += int(np.count_nonzero(query_of[known.subjects] >= 0))
            seen["used"] += len(rows.objects)
            seen["outside"] += len(rows.objects) - int(is_candidate.take(rows.objects).sum())
            if np.isinf(ranked.gold.scores).all():
                silent.append(names[predicate])
            self._add(collector, ids, ranked, subjects, truth, np.flatnonzero(is_candidate))
        if not seen["queries"]:
            raise NothingToScoreError(
                "no gold triple is left once the known ones are dropped. There is nothing to score."
            )
        seen["unused"] = len(submission.objects) - seen["used"]
        for notice in self._notices(seen, silent):
            collector.notice(notice)

    def _add(
        self, collector: Collector, ids: Ids, ranked: Ranked, subjects: Array, truth: Triples, candidates: Array
    ) -> None:
        label, ranks = ids.names[truth.predicates[0]], ranked.ranks
        hits = {f"hits@{k}": ranks <= k for k in self.hits}

        def by_query(column: Array) -> tuple[Array, Array]:
            order = np.lexsort((ranks, ranked.gold.queries))
            return ranked.gold.queries[order], column[order]

        for name, column in {"gold": np.ones(len(ranks), bool), **hits, "mrr": 1 / ranks}.items():
            # Sorting makes the rounding of a sum independent of the order of the files.
            collector.add_total(label, name, np.sort(column).sum(), partial(by_query, column))
        digests = ids.digests_by_subject(truth, subjects)
        pooled = {"auroc": ranked.auroc, "aupr": ranked.aupr, "curves": ranked.curves}
        record_label(collector, label, ids, subjects, digests, candidates=ids.digest(candidates), **pooled)
        collector.misses(_misses(label, ranked, subjects, ids.names))
        collector.close(
            len(subjects),
            gold=lambda: digests,
            ids=lambda: (f"{ids.names[subject]} {label}" for subject in subjects.tolist()),
            examples=lambda: (Query(ids.names[subject], label) for subject in subjects.tolist()),
            former_gold=lambda: ids.digest(*truth[:3]).encode(),
        )

    def _notices(self, seen: Counter[str], silent: list[str]) -> Iterator[str]:
        yield from self.known.notices if self.known else ()
        yield from self.candidates.notices if self.candidates else ()
        if self.known and not seen["filtering"] + seen["dropped"]:
            yield "no known row has a query's subject and predicate, so nothing was filtered. Check its ids."
        if seen["dropped"]:
            yield f"dropped {plural(seen['dropped'], 'gold row')} that the known file has too."
        if seen["outside"]:
            yield f"ignored {plural(seen['outside'], 'submission row')} whose object is no candidate."
        if seen["unused"]:
            yield f"ignored {plural(seen['unused'], 'submission row')} whose predicate has no gold."
        if silent:
            yield f"the submission scores no gold triple of {', '.join(silent)}. Check that both use the same ids."
        if not self.candidates:
            yield (
                "the candidates came from the submission, so these scores do not compare across systems. "
                "Give every system the same --candidates."
            )

    def check_merge(self, first: Result, second: Result) -> None:
        super().check_merge(first, second)
        for ours, theirs in records_of_shared_labels(first, second):
            # Format 1 did not record the candidates, which are then likely to be the same only if they were listed.
            is_unknown = ours["candidates"] is None or theirs["candidates"] is None
            is_listed = first.settings["candidates"] != FROM_SUBMISSION
            if not (is_listed if is_unknown else ours["candidates"] == theirs["candidates"]):
                raise InputError(
                    f"the two results ranked different candidates for {ours['label']}, so their ranks do not add up. "
                    "Give both the same candidates, with every gold object among them."
                )

    def score(self, counts: Mapping[str, Count]) -> Scores:
        return {"gold": counts["gold"], **{name: counts[name] / counts["gold"] for name in self._means}}

    def scores(self, counts: Counts) -> Scores:
        labels = {label: self.score(row) for label, row in sorted(counts.items()) if row["gold"]}
        gold = sum(row["gold"] for row in labels.values())
        return {"labels": labels, "overall": {"gold": gold, **mean_over_labels(labels, self._means)}}


def _misses(label: str, ranked: Ranked, subjects: Array, names: list[str]) -> Iterator[Miss]:
    """Each gold triple that is not first, beside its query's best wrong object."""
    rivals, best, found = ranked.rivals, dict[int, tuple[float, str]](), []
    if len(rivals.scores):
        starts = starts_of_runs(rivals.queries)
        tops = np.maximum.reduceat(rivals.scores, starts).repeat(np.diff(starts, append=len(rivals.scores)))
        for query, rival, score in zip(*(column[rivals.scores == tops].tolist() for column in rivals), strict=True):
            best[query] = min(best.get(query, (score, names[rival])), (score, names[rival]))
    for query, value, score, place in zip(*(column.tolist() for column in (*ranked.gold, ranked.ranks)), strict=True):
        if place > 1:
            top, rival = best.get(query, (-np.inf, ""))
            kind = "tied" if score == top else "outranked"
            asked, gold = f"{names[subjects[query]]} {label}", f"{names[value]} (rank {place:.10g})"
            shown = label, gold, f"{rival} ({top:g})" if rival else "", f"{asked} ", names[value]
            found.append(Miss(asked, "unscored" if score == -np.inf else kind, *shown, unit=query, item=names[value]))
    yield from sorted(found)
