"""Scoring lists of tags."""

from collections.abc import Iterable, Mapping, Sequence, Set, Sized
from typing import cast

from biotester.core.collector import Keep
from biotester.core.errors import InputError, plural, show
from biotester.core.options import Given
from biotester.core.scorer import Scorer
from biotester.core.test_discrete import TestDiscrete
from biotester.segments.block import blocks_of_lists
from biotester.segments.rules import SegmentRules


def score_tags(
    gold: Iterable[Sequence[str]],
    predicted: Iterable[Sequence[str]],
    scheme: str = "lenient",
    *,
    words: Iterable[Sequence[str]] | None = None,
    keep: Keep = (),
    **options: Given,
) -> TestDiscrete:
    """Score segments from two lists of sentences, each a list of tags.

    Args:
        gold: The true tags.
        predicted: The system's, of the same shape.
        scheme: How tags make segments.
        words: Of the same shape, to give kept errors their text.
        keep: What the result holds besides its totals: `"units"`, `"errors"` or `"predictions"`.
        **options: The other options of [`SegmentRules`][biotester.SegmentRules], such as `match`.

    Raises:
        InputError: If the shapes differ, or a label is no tag.

    Examples:
        >>> result = score_tags([["B-PER", "I-PER", "O"]], [["B-PER", "I-PER", "B-LOC"]])
        >>> result.to_dict()["overall"]["precision"]
        0.5
    """
    rules = SegmentRules.from_options(scheme=scheme, **options)
    sides = {"gold": gold, "predicted": predicted} | ({} if words is None else {"words": words})
    listed = {name: _sentences(name, side) for name, side in sides.items()}
    for name, side in listed.items():
        if len(side) != len(listed["gold"]):
            raise InputError(
                f"gold has {plural(len(listed['gold']), 'sentence')} but {name} has {len(side)}. "
                "Both need every sentence; gold is never shortened to fit."
            )
    scorer = Scorer(rules, keep=keep)
    for block in blocks_of_lists(rules.tagset(), listed["gold"], listed["predicted"], listed.get("words")):
        scorer.count_block(block)
    return cast(TestDiscrete, scorer.result())


def _sentences(name: str, side: object) -> list[Sequence[object]]:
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
