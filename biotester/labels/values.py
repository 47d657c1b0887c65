"""Labels as files and Python write them, and the checks that two sides write them alike."""

import json
import re
import sys
import unicodedata
from collections.abc import Callable, Collection
from contextlib import suppress

from biotester import InputError
from biotester.toolkit import Json, listed, show

#: This is a list, a tuple or a set as JSON, Python or NumPy prints it.
_COLLECTION = re.compile(
    r"""(?:set)?\(\)|\((?:['"][^,]*,.*|\d+,[\d, ]*)\)|[\[{]\s*(?:(?:np\.\w+\()?(?:['"].*|-?\d[\d.,\s()a-z-]*))?[\]}]""",
    re.S,
)
_MEMBER = re.compile(r"""'([^']*)'|"([^"]*)"|(?<![\w.])(-?\d+(?:\.\d+)?)""")
_SEPARATORS = re.compile(r"[;,|](?![^(]*\))| (?=__label__)")


def shared(labels: list[Json]) -> list[Json]:
    """Return the labels with equal strings as one object, which saves most of their memory and of later hashing."""
    try:
        return list(map(sys.intern, labels))
    except TypeError:
        return labels


def with_sets(cells: list[str]) -> list[Json]:
    """Return a table's cells, with each that writes a list or a set read as a list."""
    distinct = set(cells)
    sets = {cell: _members_of(cell) for cell in distinct if _COLLECTION.fullmatch(cell)}
    # Brackets around bare names make a list only if every cell has them, since a label may be written as [CLS] is.
    if all(cell[:1] + cell[-1:] in ("[]", "{}") for cell in distinct):
        bare = distinct - sets.keys()
        if sets or any("," in cell for cell in bare):
            sets |= {cell: _SEPARATORS.split(cell[1:-1]) for cell in bare}
    return [sets.get(cell, cell) for cell in cells] if sets else cells


def _members_of(cell: str) -> Json:
    with suppress(ValueError, RecursionError):
        return json.loads(cell)
    return ["".join(found) for found in _MEMBER.findall(cell)]


def checked_labels(values: list[Json], place: Callable[[int], str]) -> list[Json]:
    """Return labels as strings, and sets of them as lists. A class's number becomes a string."""
    if set(map(type, values)) == {str} and all(name and name == name.strip() for name in set(values)):
        return values
    checked: list[Json] = []
    for row, value in enumerate(values):
        members = value.tolist() if hasattr(value, "tolist") else value
        is_set = isinstance(members, list | tuple | set | frozenset)
        names = list(map(name_of, members if is_set else [members]))
        if not all(names):
            raise InputError(f"{place(row)}: found {show(value)} where a label, or a list of labels, is wanted.")
        checked.append(names if is_set else names[0])
    sizes = {len(each) if isinstance(each, list) and {*each} <= {"0", "1", "true", "false"} else 0 for each in checked}
    if len(sizes) == 1 and sizes.pop() > 1:
        raise InputError(f"{place(0)} has a 0 or a 1 for each label, where a list of the labels that apply is wanted.")
    return checked


def name_of(value: Json) -> str:
    """Return a label as a string, or an empty one if the value is no label."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() else ""
    return str(value).strip() if isinstance(value, str | int) else ""


def _number_in(name: str) -> float | None:
    try:
        return float(name) if name[-1:].isdecimal() else None
    except ValueError:
        return None


def _plain(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold().rstrip(".")


def check_names(gold: Collection[str], predicted: Collection[str]) -> None:
    """Refuse two sides that seem to write the same labels differently."""
    spellings = {_plain(name): name for name in sorted(gold)}
    for name in sorted(set(predicted) - set(gold)):
        if (other := spellings.get(_plain(name))) is not None:
            raise InputError(f"predicted has the label {name}, which the gold has only as {other}. Spell them alike.")
    if not predicted or not set(gold).isdisjoint(predicted):
        return
    are_numbers = [None not in map(_number_in, side) for side in (gold, predicted)]
    are_integers = all(name.lstrip("-").isdecimal() for name in (*gold, *predicted))
    if (any(are_numbers) and not are_integers) or all(name.upper().startswith("LABEL_") for name in predicted):
        raise InputError(
            f"no predicted label ({listed(sorted(predicted))}) is one of the gold's ({listed(sorted(gold))}). "
            "Write the same names, or the same whole numbers, on both sides."
        )


def check_are_single(names: Collection[str], members: Collection[str] = ()) -> None:
    """Refuse a label that seems to be a set, since its parts are labels too or come again in another order."""
    known, first_orders = {*names, *members}, dict[frozenset[str], list[str]]()
    for name in sorted(names):
        parts = [part.strip() for part in _SEPARATORS.split(name)]
        # Many labels have several words, so spaces suggest a set only if one of the words is a label too.
        parts = name.split() if len(parts) == 1 and not known.isdisjoint(name.split()) else parts
        is_reordered = first_orders.setdefault(frozenset(parts), parts) != parts
        if len(parts) > 1 and (is_reordered or known.issuperset(parts) or name.startswith("__label__")):
            raise InputError(
                f"the label {show(name)} seems to be a set of labels. Write each set as a list, as in "
                f"{json.dumps(parts)}. If it is one label, join its parts with underscores."
            )
