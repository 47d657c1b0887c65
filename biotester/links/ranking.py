"""One predicate's ranks and pooled scores. Counts stand in for the unscored pairs, so no dense matrix is built."""

from typing import NamedTuple

import numpy as np

from biotester.core.arrays import Array
from biotester.triples.table import Triples, distinct, pair_keys, starts_of_runs

_CURVE_POINTS = 200
_SORTED_AT_ONCE = 1 << 15


class Pairs(NamedTuple):
    """Distinct (query, object) pairs in order, with their scores; an unscored pair has minus infinity."""

    queries: Array
    objects: Array
    scores: Array


class Ranked(NamedTuple):
    gold: Pairs
    ranks: Array
    #: The negatives that have a score.
    rivals: Pairs
    auroc: float | None
    aupr: float
    curves: dict[str, dict[str, list[float]]]


def _positions(ordered: Array, keys: Array) -> tuple[Array, Array]:
    """Which keys are in an ordered array, and where."""
    at = np.searchsorted(ordered, keys)
    found = np.flatnonzero(at < len(ordered))
    found = found[ordered[at[found]] == keys[found]]
    return found, at[found]


def rank(gold: Triples, known: Triples, submission: Triples, query_of: Array, is_candidate: Array) -> Ranked:
    """`query_of` numbers the subjects that have gold, and is -1 for the others. No gold triple is known."""

    def keys_of(rows: Triples) -> tuple[Array, Array]:
        queries = query_of.take(rows.subjects)
        kept = np.flatnonzero((queries >= 0) & is_candidate.take(rows.objects))
        return pair_keys(queries.take(kept), rows.objects.take(kept)), rows.scores.take(kept)

    gold_keys, known_keys = distinct(keys_of(gold)[0]), distinct(keys_of(known)[0])
    keys, scores = keys_of(submission)
    order = np.argsort(keys)
    keys, scores = keys.take(order), scores.take(order)
    if len(firsts := starts_of_runs(keys)) < len(keys):
        keys, scores = keys.take(firsts), np.maximum.reduceat(scores, firsts)
    gold_scores, is_negative = np.full(len(gold_keys), -np.inf), np.ones(len(keys), bool)
    scored, at = _positions(keys, gold_keys)
    gold_scores[scored] = scores[at]
    is_negative[at] = is_negative[_positions(keys, known_keys)[1]] = False
    positives = Pairs(gold_keys >> 32, gold_keys & 0xFFFFFFFF, gold_scores)
    keys = keys[is_negative]
    rivals = Pairs(keys >> 32, keys & 0xFFFFFFFF, scores[is_negative])

    size = int(positives.queries[-1]) + 1
    taken = (np.bincount(queries, minlength=size) for queries in (positives.queries, known_keys >> 32, rivals.queries))
    unscored = np.count_nonzero(is_candidate) - sum(taken)
    # Only the order against gold scores matters. Level 2i+1 is the i-th lowest of them; even levels lie between.
    steps = distinct(np.append(gold_scores, -np.inf))
    gold_levels = 2 * np.searchsorted(steps, gold_scores) + 1
    levels = _levels(steps, rivals.scores)
    span = 2 * len(steps) + 1
    ordered = np.sort(rivals.queries * span + levels)
    lower, not_higher, all_rivals = (
        np.searchsorted(ordered, positives.queries * span + level) for level in (gold_levels, gold_levels + 1, span)
    )
    tied = not_higher - lower + np.where(np.isinf(gold_scores), np.take(unscored, positives.queries), 0)
    ranks = 1 + (all_rivals - not_higher) + tied / 2

    negatives = np.bincount(levels, minlength=span).astype(np.float64)
    negatives[1] += np.sum(unscored)
    return Ranked(positives, ranks, rivals, *_pooled(np.bincount(gold_levels, minlength=span)[::-1], negatives[::-1]))


def _levels(steps: Array, scores: Array) -> Array:
    levels = np.empty(len(scores), np.int64)
    for start in range(0, len(scores), _SORTED_AT_ONCE):
        # A search is far quicker for values in order.
        order = np.argsort(scores[start : start + _SORTED_AT_ONCE]) + start
        rising = scores.take(order)
        below = np.searchsorted(steps, rising)
        levels[order] = 2 * below + (steps.take(below, mode="clip") == rising)
    return levels


def _pooled(positives: Array, negatives: Array) -> tuple[float | None, float, dict[str, dict[str, list[float]]]]:
    """AUROC, AUPR and their curves, from the counts at each level of score, highest first."""
    true, false = np.cumsum(positives), np.cumsum(negatives)
    stops = np.flatnonzero(positives)
    precision = true[stops] / (true[stops] + false[stops])
    aupr = float(np.dot(positives[stops], precision) / true[-1])
    curves = {"precision-recall": _curve(recall=true[stops] / true[-1], precision=precision)}
    if not false[-1]:
        return None, aupr, curves
    auroc = float(np.dot(positives, false[-1] - false + negatives / 2) / (true[-1] * false[-1]))
    rates = {
        "false positive rate": np.append(0, false) / false[-1],
        "true positive rate": np.append(0, true) / true[-1],
    }
    return auroc, aupr, {"ROC": _curve(**rates), **curves}


def _curve(**axes: Array) -> dict[str, list[float]]:
    size = len(next(iter(axes.values())))
    shown = np.linspace(0, size - 1, min(size, _CURVE_POINTS)).round().astype(int)
    return {name: values[shown].tolist() for name, values in axes.items()}
