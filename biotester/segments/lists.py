"""Scoring lists of tags."""

from collections.abc import Callable, Iterable, Mapping, Sequence, Set, Sized
from itertools import pairwise, starmap
from typing import Any

import numpy as np

from biotester.core.errors import InputError, plural, show
from biotester.core.result import Keep
from biotester.core.test_discrete import TestDiscrete
from biotester.segments.block import BLOCK_TOKENS, TagBlock, encode, locate
from biotester.segments.counting import count_segments
from biotester.segments.result import SegmentResult
from biotester.segments.tags import TagSet


def score_tags(
    gold: Iterable[Sequence[str]],
    predicted: Iterable[Sequence[str]],
    scheme: str = "lenient",
    *,
    words: Iterable[Sequence[str]] | None = None,
    match: bool = False,
    keep: Keep = (),
) -> TestDiscrete:
    """Score segments from two lists of sentences, each a list of tags.

    `match` adds SemEval-2013's scores. `words`, of the same shape, gives kept errors their text.
    """
    tagset = TagSet(scheme)
    result = SegmentResult.under(tagset, match, keep)
    sides = {"gold": gold, "predicted": predicted} | ({} if words is None else {"words": words})
    listed = dict(zip(sides, starmap(_sentences, sides.items()), strict=True))
    for name, side in listed.items():
        if len(side) != len(listed["gold"]):
            raise InputError(
                f"gold has {plural(len(listed['gold']), 'sentence')} but {name} has {len(side)}. "
                "Both need every sentence; gold is never shortened to fit."
            )
    count_lists(result, tagset, listed["gold"], listed["predicted"], listed.get("words"), lambda i: f"sentence {i + 1}")
    if not result.tallies["tokens"]:
        raise InputError("gold and predicted hold no tags. There is nothing to score.")
    return result


def _sentences(name: str, side: Any) -> list[Any]:
    if isinstance(side, str | bytes | Mapping | Set) or not isinstance(side, Iterable):
        raise InputError(f"{name} is {show(side)}, but must be a list of sentences, each a list of tags.")
    sentences = list(side)
    for kind in set(map(type, sentences)) - {list, tuple}:
        if issubclass(kind, str | bytes | Mapping | Set) or not issubclass(kind, Sized):
            number = next(i for i, sentence in enumerate(sentences) if type(sentence) is kind)
            raise InputError(
                f"{name}, sentence {number + 1}: found {show(sentences[number])} where a list of tags is wanted. "
                f"Pass a list of sentences, not a flat list; for one sentence, write [{name}]."
            )
    return sentences


def count_lists(
    result: SegmentResult,
    tagset: TagSet,
    gold: list[Any],
    predicted: list[Any],
    words: list[Any] | None,
    sentence_place: Callable[[int], str],
) -> None:
    """Count equally many sentences on each side, a block at a time."""
    lengths = np.fromiter(map(len, gold), np.int64, len(gold))
    for name, side in (("predicted", predicted), ("words", words)):
        if side is not None and (unequal := np.flatnonzero(np.fromiter(map(len, side), np.int64) != lengths)).size:
            first = int(unequal[0])
            raise InputError(
                f"{sentence_place(first)}: gold has {plural(lengths[first], 'tag')} but {name} has {len(side[first])}. "
                "Both need one for every token; gold is never shortened to fit."
            )

    def block(start: int, stop: int) -> TagBlock:
        sizes = lengths[start:stop]
        token_ends, row_ends = np.cumsum(sizes), np.cumsum(sizes + 1)

        def place(ends: Any, position: int) -> str:
            sentence, token = locate(ends, position)
            return f"{sentence_place(start + sentence)}, token {token + 1}"

        def row_words() -> list[str]:
            # Without words, positions stand in for them.
            given = words[start:stop] if words else (range(1, size + 1) for size in sizes)
            return [str(word) for sentence in given for word in (*sentence, "")]

        return TagBlock(
            encode(gold[start:stop], sizes, tagset, lambda i: f"{place(token_ends, i)} of gold"),
            encode(predicted[start:stop], sizes, tagset, lambda i: f"{place(token_ends, i)} of predicted"),
            row_words,
            lambda row: place(row_ends, row),
        )

    ends = np.cumsum(lengths)
    cuts = np.searchsorted(ends, np.arange(BLOCK_TOKENS, lengths.sum(), BLOCK_TOKENS))
    for start, stop in pairwise(sorted({0, *cuts.tolist(), len(gold)})):
        count_segments(result, block(start, stop), tagset)
