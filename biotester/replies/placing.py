"""Giving the entities of a reply their places in the document's text."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

from biotester.mentions import tokenizing
from biotester.replies.items import UNREADABLE, Entity
from biotester.replies.marks import folded
from biotester.toolkit import Position

#: An entity has a place, or None if the text has none for it. It is then wrong.
Placed = tuple[Entity, Position | None]


class Occurrences:
    """Finds strings in a text as whole words: exactly, or without regard to letter case and white space."""

    def __init__(self, text: str, strings: Iterable[str]) -> None:
        self.text = text
        spaced = {string: re.sub(r"\s", " ", string) for string in strings}
        starts = tokenizing.occurrences(set(spaced.values()), text)
        self._exact = {string: [(at, at + len(string)) for at in starts[spaced[string]]] for string in spaced}
        self._loose: dict[str, list[Position]] = {}

    def exact(self, string: str) -> list[Position]:
        return self._exact[string]

    def loose(self, string: str) -> list[Position]:
        wanted = folded(string)
        if wanted not in self._loose:
            self._loose[wanted] = self._search(wanted)
        return self._loose[wanted]

    @cached_property
    def _folded_text(self) -> str:
        return folded(self.text)

    @cached_property
    def _offsets(self) -> list[int]:
        """Return, for each character of the folded text, the offset of the one that it came from."""
        lengths = {character: len(folded(character)) for character in set(self.text)}
        return [offset for offset, character in enumerate(self.text) for _ in range(lengths[character])]

    def _search(self, wanted: str) -> list[Position]:
        letters, found = self._folded_text, []
        at = letters.find(wanted) if wanted else -1
        while at >= 0:
            start, end = self._offsets[at], self._offsets[at + len(wanted) - 1] + 1
            is_whole = not (tokenizing.is_inside_word(self.text, start) or tokenizing.is_inside_word(self.text, end))
            found += [(start, end)] if is_whole else []
            at = letters.find(wanted, at + (len(wanted) if is_whole else 1))
        return found


def placed(
    entities: Sequence[Entity], text: str, *, loosely: bool = True, passed_over: Collection[Position] = ()
) -> list[Placed]:
    """Return each entity with its place.

    A string alone goes to its first occurrence that no other of its type has. With offsets, it goes to the occurrence
    nearest to them. `passed_over` are words that a marked-up reply repeated, where no string alone can go.
    """
    occurrences = Occurrences(text, {entity.text for entity in entities if entity.text})
    places = [_by_offsets(entity, occurrences) if entity.offsets else None for entity in entities]
    taken = {(place, entity.type) for entity, place in zip(entities, places, strict=True) if place}
    starts, ends = ({word[side] for word in passed_over} for side in (0, 1))
    # Every string gets its exact occurrences before any gets a loose one.
    for find in (occurrences.exact, occurrences.loose) if loosely else (occurrences.exact,):
        tried = Counter[tuple[str, str]]()
        for index, (kind, string, offsets, *_) in enumerate(entities):
            if places[index] or offsets or not string or kind == UNREADABLE:
                continue
            candidates, key = find(string), (string if find == occurrences.exact else folded(string), kind)
            while places[index] is None and tried[key] < len(candidates):
                place = candidates[tried[key]]
                tried[key] += 1
                if (place, kind) not in taken and not (place[0] in starts and place[1] in ends):
                    places[index] = place
                    taken.add((place, kind))
    return list(zip(entities, places, strict=True))


def placed_everywhere(entities: Sequence[Entity], text: str, *, loosely: bool = True) -> list[Placed]:
    """Return each distinct string and type once for every occurrence of the string, or once without a place."""
    strings = {(entity.text, entity.type): entity for entity in entities if entity.text and entity.type != UNREADABLE}
    occurrences = Occurrences(text, {string for string, _ in strings})
    found = placed([entity for entity in entities if (entity.text, entity.type) not in strings], text)
    seen: set[object] = set()
    for (string, kind), entity in strings.items():
        places: Sequence[Position | None] = occurrences.exact(string) or (occurrences.loose(string) if loosely else [])
        for place in places or [None]:
            if (key := (place or folded(string), kind)) not in seen:
                seen.add(key)
                found.append((entity, place))
    return found


def _by_offsets(entity: Entity, occurrences: Occurrences) -> Position | None:
    text, (start, end) = occurrences.text, entity.offsets or (0, 0)
    is_inside = 0 <= start < end <= len(text)
    if entity.text is None:
        while is_inside and start < end and text[start].isspace():
            start += 1
        while is_inside and start < end and text[end - 1].isspace():
            end -= 1
        return (start, end) if is_inside and start < end else None
    if is_inside and end - start == len(entity.text) and text.startswith(entity.text, start):
        return start, end
    candidates = occurrences.exact(entity.text) or occurrences.loose(entity.text)
    after = bisect_left(candidates, (start, start))
    return min(candidates[max(0, after - 1) : after + 1], key=lambda place: abs(place[0] - start), default=None)
