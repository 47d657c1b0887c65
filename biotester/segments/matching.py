"""Pairing gold and predicted segments: by equal spans, and by overlap for errors and SemEval's scores."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from biotester.core.arrays import Array
from biotester.segments.schemes import Segments

#: start, end, type
Span = tuple[int, int, int]
Pair = tuple[Span | None, Span | None]


class Pairing(NamedTuple):
    """The indices of the segments that pair up, and whether each pair is right; if not, its types differ."""

    gold: Segments
    predicted: Segments
    in_gold: Array
    in_predicted: Array
    agree: Array


def exact_pairing(gold: Segments, predicted: Segments, length: int) -> Pairing:
    in_gold, in_predicted = same_spans(gold, predicted, length)
    return Pairing(
        gold, predicted, in_gold, in_predicted, gold.types.take(in_gold) == predicted.types.take(in_predicted)
    )


def same_spans(gold: Segments, predicted: Segments, length: int) -> tuple[Array, Array]:
    """The indices, in gold and in predicted, of the segments whose start and end agree."""
    if not len(gold.starts):
        return np.empty(0, np.intp), np.empty(0, np.intp)
    gold_at = np.zeros(length, np.int32)
    gold_at[gold.starts] = np.arange(len(gold.starts), dtype=np.int32)
    rival = gold_at.take(predicted.starts)
    same = np.flatnonzero((gold.starts.take(rival) == predicted.starts) & (gold.ends.take(rival) == predicted.ends))
    return rival.take(same), same


def spans(segments: Segments) -> list[Span]:
    return list(zip(segments.starts.tolist(), segments.ends.tolist(), segments.types.tolist(), strict=True))


def unpaired(segments: Segments, paired: Array) -> Segments:
    left = np.ones(len(segments.starts), bool)
    left[paired] = False
    return segments.where(np.flatnonzero(left))


def overlapping(gold: list[Span], predicted: list[Span]) -> Iterator[tuple[Span, Span]]:
    """The most one-to-one overlapping pairs; going from the left finds them, as neither side overlaps itself."""
    g = p = 0
    while g < len(gold) and p < len(predicted):
        if gold[g][1] <= predicted[p][0]:
            g += 1
        elif predicted[p][1] <= gold[g][0]:
            p += 1
        else:
            yield gold[g], predicted[p]
            g, p = g + 1, p + 1


def overlapping_by_type(gold: list[Span], predicted: list[Span]) -> Iterator[tuple[Span, Span]]:
    sides: defaultdict[int, tuple[list[Span], list[Span]]] = defaultdict(lambda: ([], []))
    for side, members in enumerate((gold, predicted)):
        for span in members:
            sides[span[2]][side].append(span)
    for both in sides.values():
        yield from overlapping(*both)


def boundary_errors(gold: list[Span], predicted: list[Span]) -> Iterator[tuple[str, Pair]]:
    """Each segment without an equal span, once. Overlaps of one type pair up before those of different types."""
    for kind, pair_up in (("wrong boundary", overlapping_by_type), ("wrong type and boundary", overlapping)):
        pairs = list(pair_up(gold, predicted))
        yield from ((kind, pair) for pair in pairs)
        used_gold, used_predicted = {pair[0] for pair in pairs}, {pair[1] for pair in pairs}
        gold = [span for span in gold if span not in used_gold]
        predicted = [span for span in predicted if span not in used_predicted]
    yield from (("missed", (span, None)) for span in gold)
    yield from (("spurious", (None, span)) for span in predicted)
