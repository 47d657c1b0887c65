"""LinkTester, and the same scoring for stored files."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from biotester.core.errors import InputError, NothingToScoreError, plural, show
from biotester.core.files import StrPath
from biotester.core.result import Keep, Miss, Result
from biotester.core.units import Array
from biotester.links.ranking import Ranked, pair_keys, rank
from biotester.links.result import LinkResult
from biotester.triples.reading import TripleFile, read_id_list
from biotester.triples.table import NO_PREDICATE, Ids, Triples, joined, starts_of_runs
from biotester.triples.tester import TripleTester

Hits = str | int | Iterable[int]


def _cutoffs(hits: Hits) -> list[int]:
    words = str(hits).replace(",", " ").split() if isinstance(hits, str | int) else list(map(str, hits))
    if not words or not all(word.isdecimal() and int(word) for word in words):
        raise InputError(f"--hits is {show(hits)}, but takes whole numbers from 1, as in 1,3,10.")
    return sorted(set(map(int, words)))


class LinkRules:
    """Everything but the gold and the submission. It reads its files at once, so a fault shows before a model runs."""

    def __init__(
        self, known: StrPath | None, candidates: StrPath | None, hits: Hits, encoding: str | None = None
    ) -> None:
        self.ids = ids = Ids()
        self.settings: dict[str, Any] = {"hits": _cutoffs(hits), "candidates": "submission"}
        self.known, self.notices = joined([]), list[str]()
        if known is not None:
            file = TripleFile(known, scored=False, encoding=encoding)
            self.known, self.notices = file.read(ids, may_be_empty=True), file.notices
            self.settings["known"] = ids.digest(*self.known[:3])
        self.candidates = None if candidates is None else read_id_list(candidates, ids, encoding)
        if self.candidates is not None:
            self.settings["candidates"] = ids.digest(self.candidates)

    def score(self, result: LinkResult, gold: Triples, submission: Triples) -> None:
        """The triples must be numbered by this object's `ids`."""
        ids, names = self.ids, self.ids.names
        result.settings |= self.settings
        result.remarks += self.notices
        result.tallies["units"] = 0
        predicates = ids.by_name(gold.predicates)
        if NO_PREDICATE in (names[predicate] for predicate in predicates):
            raise InputError("a query has no predicate. Links are triples; read them with biotester.TripleParser.")
        outside = dropped = used = filtering = 0
        silent = []
        groups = zip(
            predicates, *(rows.by_predicate(predicates) for rows in (gold, self.known, submission)), strict=True
        )
        for predicate, truth, known, rows in groups:
            is_new = ~np.isin(pair_keys(truth.subjects, truth.objects), pair_keys(known.subjects, known.objects))
            dropped += len(is_new) - int(is_new.sum())
            if not is_new.any():
                continue
            is_candidate = np.zeros(len(names), bool)
            truth = truth.where(is_new)
            for objects in (
                truth.objects,
                *([known.objects, rows.objects] if self.candidates is None else [self.candidates]),
            ):
                is_candidate[objects] = True
            subjects = ids.by_name(truth.subjects)
            query_of = np.full(len(names), -1, np.int32)
            query_of[subjects] = np.arange(len(subjects))
            ranked = rank(truth, known, rows, query_of, is_candidate)
            filtering += int(np.count_nonzero(query_of[known.subjects] >= 0))
            used += len(rows.objects)
            outside += len(rows.objects) - int(is_candidate.take(rows.objects).sum())
            if np.isinf(ranked.gold.scores).all():
                silent.append(names[predicate])
            self._add(result, names[predicate], ranked, subjects, truth)
        if not result.counts:
            raise NothingToScoreError(
                "no gold triple is left once the known ones are dropped. There is nothing to score."
            )
        notices = {
            "no known row has a query's subject and predicate, so nothing was filtered. Check its ids.": "known"
            in self.settings
            and not filtering + dropped,
            f"dropped {plural(dropped, 'gold row')} that the known file has too.": dropped,
            f"ignored {plural(outside, 'submission row')} whose object is no candidate.": outside,
            f"ignored {plural(len(submission.objects) - used, 'submission row')} whose predicate has no gold.": len(
                submission.objects
            )
            - used,
            f"the submission scores no gold triple of {', '.join(silent)}. Check that both use the same ids.": silent,
            "the candidates came from the submission, so these scores do not compare across systems. "
            "Give every system the same --candidates.": self.candidates is None,
        }
        result.remarks += [notice for notice, applies in notices.items() if applies]

    def _add(self, result: LinkResult, label: str, ranked: Ranked, subjects: Array, truth: Triples) -> None:
        ranks = ranked.ranks
        columns = {
            "gold": np.ones(len(ranks), bool),
            **{f"hits@{k}": ranks <= k for k in self.settings["hits"]},
            "mrr": 1 / ranks,
        }
        # Sorting makes the rounding of a sum independent of the order of the files.
        result.counts[label] = {name: np.sort(column).sum().item() for name, column in columns.items()}
        result.pooled[label] = {"auroc": ranked.auroc, "aupr": ranked.aupr}
        result.pooled_curves[label] = ranked.curves
        result.tallies["units"] += len(subjects)
        if result.units is not None:
            order = np.lexsort((ranks, ranked.gold.queries))
            for name, column in columns.items():
                result.units.put(label, name, ranked.gold.queries[order], column[order])
            result.units.close_units(len(subjects), self.ids.digest(*truth[:3]).encode())
        if result.errors is not None:
            result.errors += sorted(_misses(label, ranked, subjects, self.ids.names))


def _misses(label: str, ranked: Ranked, subjects: Array, names: list[str]) -> Iterator[Miss]:
    """Each gold triple that is not first, beside its query's best wrong object."""
    rivals, best = ranked.rivals, dict[int, tuple[float, str]]()
    if len(rivals.scores):
        starts = starts_of_runs(rivals.queries)
        tops = np.maximum.reduceat(rivals.scores, starts).repeat(np.diff(starts, append=len(rivals.scores)))
        for query, rival, score in zip(*(column[rivals.scores == tops].tolist() for column in rivals), strict=True):
            best[query] = min(best.get(query, (score, names[rival])), (score, names[rival]))
    for query, value, score, place in zip(*(column.tolist() for column in (*ranked.gold, ranked.ranks)), strict=True):
        if place > 1:
            top, rival = best.get(query, (-np.inf, ""))
            kind = "unscored" if score == -np.inf else "tied" if score == top else "outranked"
            query_text = f"{names[subjects[query]]} {label} "
            predicted = f"{rival} ({top:g})" if rival else ""
            yield Miss(
                query_text.strip(),
                kind,
                label,
                f"{names[value]} (rank {place:.10g})",
                predicted,
                query_text,
                names[value],
            )


class LinkTester(TripleTester):
    """Ranks the labeler's true objects by the classifier's `scores`, for each subject and predicate.

    `known` names a file of triples to filter out, and `candidates` one with an object on each line.
    """

    _result_type = LinkResult

    def __init__(
        self,
        classifier: Any,
        labeler: Any,
        parser: Any,
        *,
        known: StrPath | None = None,
        candidates: StrPath | None = None,
        hits: Hits = (1, 3, 10),
        encoding: str | None = None,
        keep: Keep = (),
    ) -> None:
        super().__init__(classifier, labeler, parser, keep=keep)
        self._rules = LinkRules(known, candidates, hits, encoding)


def score_links(
    gold: StrPath,
    submission: StrPath,
    *,
    known: StrPath | None = None,
    candidates: StrPath | None = None,
    hits: Hits = (1, 3, 10),
    encoding: str | None = None,
    keep: Keep = (),
) -> Result:
    """Score stored files, as `biotester links` does."""
    rules, result = LinkRules(known, candidates, hits, encoding), LinkResult(keep=keep)
    files = TripleFile(gold, scored=False, encoding=encoding), TripleFile(submission, scored=True, encoding=encoding)
    rules.score(result, *(file.read(rules.ids) for file in files))
    result.remarks += [notice for file in files for notice in file.notices]
    return result
