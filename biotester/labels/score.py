"""Scoring stored labels."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np

from biotester import DiscreteRules, InputError, Result, Scorer
from biotester.labels.pairing import check_first_is_no_heading, check_ids, in_golds_order
from biotester.labels.read import Labelled, read_labels
from biotester.labels.sets import LabelSetRules
from biotester.labels.values import check_are_single, check_names
from biotester.segments.block import TagBlock
from biotester.segments.tags import BREAK, Labels
from biotester.toolkit import Array, Encoding, Json, Keep, Notices, StrPath, names_its_files


@names_its_files
def score_labels(
    gold: StrPath | Iterable[object],
    predicted: StrPath | Iterable[object] | None = None,
    *,
    gold_key: str | int | None = None,
    predicted_key: str | int | None = None,
    encoding: Encoding = None,
    keep: Keep = (),
    **options: Any,
) -> Result:
    """Score stored labels as LBJ's TestDiscrete does, or sets of labels by their micro and macro figures.

    In Python, a side may also be a list of labels, a mapping from ids to labels, or a data frame.

    Args:
        gold: A file with a label on each line, or a table or JSON Lines with an `id` and a `label`.
        predicted: The same. Without it, the first file has both sides.
        gold_key: The heading, key or number of the column with the gold's labels.
        predicted_key: The same for the predictions.
        encoding: The input's encoding, if it is not UTF-8.
        keep: What the result holds besides its totals: `"units"`, `"errors"` or `"predictions"`.
        **options: The options of [`DiscreteRules`][biotester.DiscreteRules].

    Raises:
        InputError: If the rows do not pair up.

    Examples:
        >>> score_labels(["treats", "none", "causes"], ["treats", "treats", "none"], nulls="none").f1
        0.5
    """
    rules, notices = DiscreteRules.from_options(**options), Notices()
    gold_keys, predicted_keys = (
        {side: None if key is None else str(key)} for side, key in (("gold", gold_key), ("predicted", predicted_key))
    )
    rows = read_labels(gold, gold_keys | predicted_keys if predicted is None else gold_keys, encoding)
    if predicted is None:
        check_ids(rows)
        wanted, given = rows.sides
        if rows.may_have_heading:
            check_first_is_no_heading(wanted, given)
    else:
        other = read_labels(predicted, predicted_keys, encoding)
        wanted, given = rows.sides[0], in_golds_order(rows, other, rules.nulls, notices)
        notices.add(*other.notices)
    rules.check_notices(notices)
    are_sets = list in set(map(type, chain(wanted, given)))
    scorer = _count_sets(rules, rows, wanted, given, keep) if are_sets else _count(rules, rows, wanted, given, keep)
    scorer.inputs |= {f"{side}_key": key for side, key in (gold_keys | predicted_keys).items() if key}
    scorer.notice(*rows.notices, *notices)
    return scorer.result()


def _count(
    rules: DiscreteRules, rows: Labelled, gold: list[str], predicted: list[str], keep: Keep
) -> Scorer[Any, Any, Any]:
    labels, distinct = Labels(), (dict.fromkeys(gold), dict.fromkeys(predicted))
    check_are_single({*chain(*distinct)})
    check_names(*distinct)
    numbers = {name: labels.id_of(name) for name in chain(*distinct)}

    def with_breaks(side: list[str]) -> Array:
        """Return the labels' numbers. Each row is a unit of its own, as a sentence is among tags."""
        array = np.full(2 * len(side), BREAK, np.int32)
        array[::2] = list(map(numbers.__getitem__, side))
        return array

    def place(position: int) -> str:
        return rows.place(position // 2) + (f" ({rows.ids[position // 2]})" if rows.ids else "")

    def words() -> list[str]:
        return [word for text in rows.texts or [""] * len(gold) for word in (str(text or ""), "")]

    block = TagBlock(labels, with_breaks(gold), with_breaks(predicted), words, place, has_words=bool(rows.texts))
    block.records = rows.records
    scorer = Scorer(rules, keep=keep, tester="DiscreteTester", unit="row")
    scorer.count_block(block)
    return scorer


def _count_sets(
    rules: DiscreteRules, rows: Labelled, gold: list[Json], predicted: list[Json], keep: Keep
) -> Scorer[Any, Any, Any]:
    if rules.merge_directions:
        raise InputError("--merge-directions is for one label in each row, and these are sets of labels.")

    members = {member for each in chain(gold, predicted) if isinstance(each, list) for member in each}
    check_are_single({each for each in chain(gold, predicted) if isinstance(each, str)}, members)
    columns: dict[str, Sequence[object] | None] = {"id": rows.ids, "text": rows.texts}
    columns["fields"] = rows.records() if rules.slice else None

    def example(row: int) -> Mapping[str, object]:
        return {name: column[row] for name, column in columns.items() if column}

    sets = ([sorted(set(each)) if isinstance(each, list) else [each] for each in side] for side in (predicted, gold))
    scorer = Scorer(LabelSetRules(nulls=rules.nulls, slice=rules.slice, allow=rules.allow), keep=keep)
    scorer.count(zip(map(example, range(len(gold))), next(sets), next(sets), strict=True))
    return scorer
