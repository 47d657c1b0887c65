"""Pairing the rows of stored labels, by id or by position."""

import shlex
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice, product

from biotester import InputError
from biotester.labels.read import Labelled
from biotester.labels.remarks import UNPREDICTED_ROWS
from biotester.toolkit import Json, Notices, listed, plural, refusals, show

#: With fewer rows than this, it is no surprise if a label comes only once.
_FEW_ROWS = 10
#: With fewer rows than this, it is no surprise if a row has two different labels that each come only once.
_VERY_FEW_ROWS = 5


def in_golds_order(gold: Labelled, predicted: Labelled, nulls: Sequence[str], notices: Notices) -> list[Json]:
    """Return the predicted label of each gold row."""
    [labels] = predicted.sides
    if gold.may_have_heading and predicted.may_have_heading:
        check_first_is_no_heading(gold.sides[0], labels)
    if gold.ids is None or predicted.ids is None:
        _check_pair_by_position(gold, predicted)
        return labels
    known = check_ids(gold)
    if gold.ids == predicted.ids:
        return labels
    check_ids(predicted)
    found = list(map(dict(zip(predicted.ids, labels, strict=True)).get, gold.ids))
    if not (missing := found.count(None)) and len(found) == len(labels):
        return found
    extra = [key for key in predicted.ids if key not in known]
    if missing == len(found):
        raise InputError(
            f"no predicted row has the id of a gold one: gold has {show(gold.ids[:3])}, and predicted has "
            f"{show(extra[:3])}. Give both sides the same ids."
        )
    if _are_shifted(gold.ids, predicted.ids):
        raise InputError(
            f"the ids of {gold.name} and of {predicted.name} differ by one, as if one side counted from 0 and the "
            "other from 1. Number them alike."
        )
    notices.add(replace(refusals.EXTRA_DOCUMENTS, noun="predicted row")(len(extra), quote=listed(extra)))
    lacking = listed([key for key, label in zip(gold.ids, found, strict=True) if label is None])
    if missing and len(nulls) != 1:
        raise InputError(
            f"{predicted.name} has no prediction for {plural(missing, 'gold row')}: {lacking}. Add them. "
            "If a row that is left out means no class, name that one label with --null."
        )
    notices.add(UNPREDICTED_ROWS(missing, quote=lacking, null="".join(nulls)))
    return [nulls[0] if label is None else label for label in found]


def _are_shifted(gold: Sequence[str], predicted: Sequence[str]) -> bool:
    """Return whether one side's ids are the numbers from 0, and the other's are as many numbers from 1."""
    if len(gold) != len(predicted):
        return False
    numberings = [set(map(str, range(first, first + len(gold)))) for first in (0, 1)]
    return [set(gold), set(predicted)] in (numberings, numberings[::-1])


def check_ids(rows: Labelled) -> set[str]:
    """Return the ids of some rows, having refused one that is empty or repeated."""
    ids = rows.ids or []
    known = set(ids)
    if "" in known:
        raise InputError(f"{rows.place(ids.index(''))}: it has no id, as the other rows do.")
    if len(known) < len(ids):
        key = next(key for key, count in Counter(ids).items() if count > 1)
        place = rows.place(ids.index(key, ids.index(key) + 1))
        raise InputError(f"{place}: an earlier row has the id {show(key)} too. Give each row its own id.")
    return known


def check_first_is_no_heading(gold: Sequence[Json], predicted: Sequence[Json]) -> None:
    """Refuse a first row whose labels never come again, while every other one of the gold does."""
    firsts = gold[0], predicted[0]
    if len(gold) < (_FEW_ROWS if firsts[0] == firsts[1] else _VERY_FEW_ROWS):
        return
    if any(first in islice(side, 1, None) for first in firsts for side in (gold, predicted)):
        return
    if [*Counter(map(str, gold)).values()].count(1) == 1:
        ours, theirs = (shlex.quote(str(first)) for first in firsts)
        raise InputError(
            f"the gold starts with {ours} and the predictions with {theirs}, which never come again, so they may be "
            f"headings. If they are, say --gold-key {ours} --predicted-key {theirs}. If they are labels, put a "
            "heading above them, such as `gold` and `predicted`."
        )


def _check_pair_by_position(gold: Labelled, predicted: Labelled) -> None:
    if len(gold.lines) != len(predicted.lines):
        raise InputError(
            f"{gold.name} has {plural(len(gold.lines), 'label')}, but {predicted.name} has {len(predicted.lines)}. "
            "Unless both sides have ids, they pair by position, and a blank line is no label."
        )
    for (name, ours), (other, theirs) in product(_other_columns(gold), _other_columns(predicted)):
        is_alike = name == other or "" in (name, other)
        if _is_reordering(ours, theirs, must_be_distinct=not is_alike):
            column = f"the column {show(other or name)}" if name or other else "the unnamed first column"
            raise InputError(
                f"{column} has another order in {predicted.name} than in {gold.name}, so their rows do not pair by "
                "position. If it tells the rows apart, head it `id` in both. If the rows are in order, remove it."
            )
    if gold.id_column and predicted.id_column and gold.id_column != predicted.id_column:
        row = next(row for row, key in enumerate(gold.id_column) if key != predicted.id_column[row])
        raise InputError(
            f"{gold.place(row)} has the id {show(gold.id_column[row])}, but {predicted.place(row)} has "
            f"{show(predicted.id_column[row])}, and ids that repeat cannot pair rows. If an id has several labels, "
            'give it one row with a list, such as ["I10", "E11"]. Otherwise give each row its own id.'
        )


def _other_columns(rows: Labelled) -> list[tuple[str, list[str]]]:
    """Return the name and the strings of each column that holds no labels."""
    columns = {"id": rows.ids, **rows.others} if rows.ids else rows.others
    return [(name, list(map(str, values))) for name, values in columns.items()]


def _is_reordering(first: list[str], second: list[str], *, must_be_distinct: bool) -> bool:
    """Return whether two columns have the same values in different orders."""
    if first == second or first[0] not in second:
        return False
    counts = Counter(first)
    return counts == Counter(second) and (len(counts) == len(first) or not must_be_distinct)
