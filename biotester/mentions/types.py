"""Renaming types, and leaving some out."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple, Self

from biotester.core.errors import InputError
from biotester.core.options import Given, option, sorted_strings
from biotester.core.test_discrete import NULL_LABEL

#: With a type after it, the tally of the blocks that had it before any was renamed or left out.
TYPE_TALLY = "type "
_RENAME = "If two names mean one type, say so with --rename OLD=NEW."


def rename_option() -> tuple[str, ...]:
    return option((), help="Call a type by another name, on both sides.", metavar="OLD=NEW", parse=renamings)


def only_option() -> tuple[str, ...]:
    return option((), help="Score only this type, after renaming.", metavar="TYPE", parse=sorted_strings)


def ignore_option() -> tuple[str, ...]:
    return option((), help="Leave this type out, after renaming.", metavar="TYPE", parse=sorted_strings)


def renamings(given: Given) -> tuple[str, ...]:
    """`OLD=NEW` strings, for those or for a mapping."""
    texts = sorted_strings([f"{old}={new}" for old, new in given.items()] if isinstance(given, Mapping) else given)
    targets: dict[str, str] = {}
    for text in texts:
        old, _, new = (part.strip() for part in text.partition("="))
        if not old or not new or ("," in new and "=" in new):
            raise InputError(f"--rename {text} needs the form OLD=NEW, with one flag for each type.")
        if targets.setdefault(old, new) != new:
            raise InputError(f"--rename makes {old} both {targets[old]} and {new}.")
    return tuple(f"{old}={new}" for old, new in sorted(targets.items()))


class TypeFilter(NamedTuple):
    renamed: Mapping[str, str]
    only: tuple[str, ...]
    ignored: tuple[str, ...]

    @classmethod
    def of(cls, rename: tuple[str, ...], only: tuple[str, ...], ignore: tuple[str, ...]) -> Self:
        return cls(dict(text.split("=", 1) for text in rename), only, ignore)

    def __bool__(self) -> bool:
        return bool(self.renamed or self.only or self.ignored)

    def __call__(self, name: str) -> str | None:
        """What a type is called from here on, or None if it is left out. Renaming it to O leaves it out too."""
        name = self.renamed.get(name, name)
        is_left_out = name == NULL_LABEL or name in self.ignored or (self.only and name not in self.only)
        return None if is_left_out else name

    def unused_notices(self, tallies: Mapping[str, int]) -> list[str]:
        """Of the names in the options that stand for none of the tallied types."""
        seen = {name.removeprefix(TYPE_TALLY) for name in tallies if name.startswith(TYPE_TALLY)}
        after = {self.renamed.get(name, name) for name in seen}
        if not (unused := sorted({*(self.renamed.keys() - seen), *({*self.only, *self.ignored} - after)})):
            return []
        return [
            f"--rename, --only or --ignore names {', '.join(unused)}, which neither side has. "
            f"Before renaming, the types are {', '.join(sorted(seen)[:30]) or 'none'}."
        ]


def unlike_types(gold: set[str], predicted: set[str]) -> list[str]:
    """A notice if the two sides seem to have different names for a type."""
    spellings = Counter(label.lower() for label in gold | predicted)
    if alike := sorted(label for label in gold | predicted if spellings[label.lower()] > 1):
        return [f"types that differ only in letter case count as different: {', '.join(alike)}. {_RENAME}"]
    if gold - predicted and predicted - gold:
        sides = (", ".join(sorted(side)[:10]) for side in (gold - predicted, predicted - gold))
        return ["only gold has the type {}, and only predicted has {}. ".format(*sides) + _RENAME]
    return []
