"""Renaming the types of segments, and leaving some out."""

from collections.abc import Mapping
from typing import NamedTuple

from biotester.core.errors import InputError
from biotester.core.options import Given, sorted_strings
from biotester.core.test_discrete import NULL_LABEL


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

    def __bool__(self) -> bool:
        return bool(self.renamed or self.only or self.ignored)

    def __call__(self, name: str) -> str | None:
        """What a type is called from here on, or None if it is left out. Renaming it to O leaves it out too."""
        name = self.renamed.get(name, name)
        is_left_out = name == NULL_LABEL or name in self.ignored or (self.only and name not in self.only)
        return None if is_left_out else name

    def unused(self, seen: set[str]) -> list[str]:
        """The names in the options that stand for none of these types."""
        after = {self.renamed.get(name, name) for name in seen}
        return sorted({*(self.renamed.keys() - seen), *({*self.only, *self.ignored} - after)})
