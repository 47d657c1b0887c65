"""Which column of a table, or which key of JSON, holds the ids, the texts and each side's labels."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from biotester import InputError
from biotester.toolkit import Json, has_role, plain_name, show

#: For each side that a file is to give, this has the key that the user has named, or None.
Keys = Mapping[str, str | None]
#: In each of these two, the names of an earlier group are preferred.
_IDS = (
    ("id", "uid", "guid"),
    ("idx", "index"),
    ("qid", "key", "pmid", "file", "filename", "file name", "doc", "document"),
)
_LABELS = ("label", "labels"), ("class", "relation", "target", "category", "tag", "y", "codes", "assertion")
#: Each of these words may head a side's column, but is likelier to be a label.
_LIKELY_LABELS = "true", "actual", "expected", "reference", "system", "hypothesis"
_ENDS_IN_ID = re.compile(r"(?i:[_ .-]id)$|[a-z]I[dD]$")
_OF_OUTPUT = re.compile(r"\b(pred|output|answer|guess|hat\b)")
_OF_A_SCORE = re.compile(r"\b(score|prob|confidence|logit)")
_SIDE_WORDS = {"gold": "the gold", "predicted": "the predictions"}


def _named(heading: Sequence[str], groups: Sequence[Sequence[str]]) -> list[int]:
    """Return the columns whose names are in the first group that has any."""
    found = ([column for column, name in enumerate(heading) if plain_name(name) in group] for group in groups)
    return next(filter(None, found), [])


def _of_side(heading: Sequence[str], side: str) -> list[int]:
    return [column for column, name in enumerate(heading) if has_role(name.removesuffix("_relation"), side)]


def _names_labels(name: str) -> bool:
    return bool(_named([name], _LABELS) or _of_side([name], "gold") or _of_side([name], "predicted"))


def _names_ids(name: str) -> bool:
    return not _names_labels(name) and bool(_named([name], _IDS) or _ENDS_IN_ID.search(name))


def known_names(cells: Sequence[str]) -> int:
    """Return how many of these cells are usual names of columns. pandas leaves the first empty, which counts too."""
    labels = sum(_names_labels(cell) and plain_name(cell) not in _LIKELY_LABELS for cell in cells)
    others = sum(_names_ids(cell) or cell.lower() in ("text", "sentence") for cell in cells)
    if len(cells) == 1:
        return labels
    return labels + others + (1 if labels and not cells[0] else 0)


class Columns(NamedTuple):
    """The column of each side's labels, and those of the ids and the texts if there are any."""

    sides: list[int]
    id: int | None = None
    text: int | None = None
    #: This is false if that column need not tell rows apart, as a `doc_id` need not.
    is_id_sure: bool = False


def columns_in(heading: Sequence[str], sample: Sequence[Sequence[Json]], keys: Keys, file: str) -> Columns:
    """Return the columns of a file with a heading. `sample` has its first rows."""
    unnamed = [column for column, name in enumerate(heading) if name not in keys.values()]
    ids = [column for column in (*_named(heading, _IDS), *unnamed) if column in unnamed and _names_ids(heading[column])]
    text = next((column for column in unnamed if heading[column].lower() in ("text", "sentence")), None)
    free = [column for column in unnamed if heading[column].strip() and column not in (*ids, text)]
    found = {side: _candidates(heading, free, side, keys[side]) for side in keys}
    if "gold" not in keys and not keys["predicted"] and not _of_side(heading, "predicted"):
        # Predictions are often saved beside a copy of the gold's `label`, which must not be taken for them.
        found["predicted"] += [c for c in free if _may_hold_predictions(c, found["predicted"], heading, sample)]
    for side, columns in found.items():
        if len(columns) != 1 or [*found.values()].count(columns) > 1:
            problem = f"it is unclear which column holds {_SIDE_WORDS[side]}"
            problem = f"it has no {show(keys[side])}" if keys[side] and not columns else problem
            alone = ", or name a second file with the predictions" if len(keys) > 1 else ""
            raise InputError(f"{file}: {problem}, among {show(list(heading), 200)}. Choose with --{side}-key{alone}.")
    is_sure = bool(_named(heading, _IDS[:2]))
    return Columns([columns[0] for columns in found.values()], next(iter(ids), None), text, is_sure)


def _candidates(heading: Sequence[str], free: Sequence[int], side: str, key: str | None) -> list[int]:
    """Return the columns that may hold a side. `free` are those that have no other role."""
    if key:
        same = [column for column, name in enumerate(heading) if name == key]
        alike = [column for column, name in enumerate(heading) if name.casefold() == key.casefold()]
        return same or alike or [column for column in range(len(heading)) if key == str(column + 1)]
    sided = {*_of_side(heading, "gold"), *_of_side(heading, "predicted")}
    rest = [column for column in free if column not in sided]
    own = [column for column in _of_side(heading, side) if column in free]
    columns = own or [column for column in _named(heading, _LABELS) if column in rest] or rest
    # Beside `label`, a column `label_id` holds the same as numbers.
    return [column for column in columns if not _ENDS_IN_ID.search(heading[column])] or columns


def _may_hold_predictions(
    column: int, chosen: list[int], heading: Sequence[str], sample: Sequence[Sequence[Json]]
) -> bool:
    """Return whether a further column is named as a model's output is, or holds the labels of the chosen one."""
    if len(chosen) != 1 or column in chosen or _OF_A_SCORE.search(name := plain_name(heading[column])):
        return False
    labels, values = (
        {str(each) for row in sample for each in (row[at] if isinstance(row[at], list) else [row[at]])}
        for at in (chosen[0], column)
    )
    return bool(_OF_OUTPUT.search(name)) or 2 * len(values & labels) > len(values)


def columns_without_heading(width: int, keys: Keys, file: str) -> Columns:
    numbers = [column for key in keys.values() for column in range(width) if key == str(column + 1)]
    if len(set(numbers)) == len(keys):
        return Columns(numbers, None if 0 in numbers else 0)
    if len(keys) == 1 and not any(keys.values()) and width <= 2:
        return Columns([width - 1], 0 if width == 2 else None, is_id_sure=True)
    wanted = "`gold` and `predicted`" if len(keys) > 1 else "`id` and `label`"
    flags = " and ".join(f"--{side}-key" for side in keys)
    raise InputError(
        f"{file} has {width} columns and no heading with known names, so it is unclear which is which. "
        f"Put a heading with {wanted} above them, or choose with {flags}. "
        "Give a column's name if the first row is a heading, and otherwise its number, from 1."
    )
