"""A reply as the predicted side of a document, and its relations, which are compared by the text of their ends."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple, cast

from biotester.mentions.matching import type_of
from biotester.replies import placing
from biotester.replies.items import Entity, GoldTypes, Triple
from biotester.replies.marks import MAX_MENTION, folded
from biotester.replies.read import Reading
from biotester.spans import comparing
from biotester.spans.comparing import UNDIRECTED, Outcome, Retype, ScoredItem
from biotester.spans.concepts import concept_ids, plain_id
from biotester.spans.document import NOWHERE, Document, Mention, Unplaced, is_placed
from biotester.spans.relations import Directions


def gold_types_of(gold: Iterable[Document]) -> GoldTypes:
    mentions, relations = set[str](), set[str]()
    for document in gold:
        mentions.update(map(type_of, document.spans))
        relations.update(relation.type for relation in document.relations)
    return GoldTypes(mentions, relations)


def with_entities(side: Document, entities: Sequence[placing.Placed]) -> Document:
    """Return an aligned side with these entities as its spans."""
    spans = [
        (*place, entity.type) if place else cast(Mention, Unplaced(*NOWHERE, entity.type, _string(entity), str(number)))
        for number, (entity, place) in enumerate(entities)
    ]
    concepts = ["\t".join(entity.concepts) for entity, _ in entities]
    has_strings = side.text is None and any(entity.text and not place for entity, place in entities)
    quotes = [entity.text for entity, _ in entities] if side.text is None else ()
    return replace(side, spans=spans, concepts=concepts, quotes=quotes, has_strings=has_strings, lines=(), given=())


def _string(entity: Entity) -> str:
    return entity.text if entity.text is not None else "-".join(map(str, entity.offsets or ()))


def entities_of(reading: Reading, text: str | None, *, every_occurrence: bool) -> list[placing.Placed]:
    if text is not None:
        return reading.placed_in(text, every_occurrence=every_occurrence)
    # Without a text, offsets stand as they are written.
    offsets = (entity.offsets for entity in reading.entities)
    return list(zip(reading.entities, (p if p and 0 <= p[0] < p[1] else None for p in offsets), strict=True))


def strings_everywhere(as_read: Document, side: Document) -> Document:
    """Return an aligned side in which each span that was only a string stands at all that string's occurrences."""
    strings = [index for index, mention in enumerate(as_read.spans) if not is_placed(mention)]
    entities = [Entity(type_of(as_read.spans[index]), (as_read.quotes[index] or "").strip()) for index in strings]
    found = with_entities(side, placing.placed_everywhere(entities, side.text or "", loosely=False))
    others = [mention for mention, read in zip(side.spans, as_read.spans, strict=True) if is_placed(read)]
    return replace(found, spans=[*others, *found.spans], concepts=())


class Names:
    """Gives one name to all the strings that differ only in letter case and white space: the first that it meets."""

    def __init__(self) -> None:
        self._by_folded: dict[str, str] = {}

    def __call__(self, string: str) -> str:
        return self._by_folded.setdefault(folded(string), " ".join(string.split()))


def by_strings(sides: Sequence[Document], retypes: Sequence[Retype]) -> Outcome:
    """Compare the sets of each side's types and strings."""
    names, given, sets = Names(), comparing.given_mentions(*sides), []
    for side, retype in zip(sides, retypes, strict=True):
        string_of = comparing.string_finder(side, "--level string")
        typed = ((mention, retype(type_of(mention))) for mention in side.spans if mention not in given)
        sets.append({(names(string_of(mention)), "", kind) for mention, kind in typed if kind is not None})
    return comparing.exactly(*sets)


class _End(NamedTuple):
    name: str
    #: These are the types that it is said to have. None is said if this is empty.
    types: frozenset[str]


class RelationsByText:
    """Compares a reply's relations with the gold's as sets, by their types and the text of their ends."""

    def __init__(self, gold: Document, retype: Retype, rename: Callable[[str], str], directions: Directions) -> None:
        gold.require("relations")
        directed_pairs, self._is_symmetric = directions
        self._gold, self._names, self._string_of = (
            gold,
            Names(),
            comparing.string_finder(gold, "comparing a reply's relations"),
        )
        #: Each item of the gold has the pairs of types that its ends have.
        self._stated: dict[ScoredItem, set[tuple[str | None, str | None]]] = {}
        for relation in gold.relations:
            if (kind := retype(relation.type)) is not None:
                ends = [self._gold_end(end, rename) for end in (relation.head, relation.tail)]
                is_directed = relation.is_directed or (directed_pairs and isinstance(relation.head, str))
                is_directed = is_directed and not self._is_symmetric(relation.type)
                for head, tail in [ends] if is_directed else [ends, ends[::-1]]:
                    item = self._item(head[0], tail[0], kind, is_directed)
                    self._stated.setdefault(item, set()).update([(head[1], tail[1])] if item[0] == head[0] else [])
        self._open_types = {item[2] for item in self._stated if item[-1] is UNDIRECTED}
        # Where the gold relates concepts, the text of any of a concept's mentions stands for it.
        written = zip(gold.spans, map(concept_ids, gold.concepts), strict=False) if gold.relates_concepts else ()
        self._concepts = {folded(self._string_of(mention)): ids[0] for mention, ids in written if len(ids) == 1}

    def _gold_end(self, end: int | str, rename: Callable[[str], str]) -> tuple[str, str | None]:
        if isinstance(end, str):
            return self._names(plain_id(end.strip())), None
        return self._names(self._string_of(self._gold.spans[end])), rename(type_of(self._gold.spans[end]))

    @staticmethod
    def _item(head: str, tail: str, kind: str, is_directed: bool) -> ScoredItem:
        return (head, tail, kind) if is_directed else (*sorted((head, tail)), kind, UNDIRECTED)

    def outcome(self, reading: Reading, types: GoldTypes, retype: Retype, rename: Callable[[str], str]) -> Outcome:
        predicted = set()
        for triple, head, tail in self._ends(reading, rename):
            if (kind := retype(types.spelt(triple.type))) is None:
                continue
            item = self._item(head.name, tail.name, kind, not self._is_symmetric(types.spelt(triple.type)))
            if item not in self._stated and kind in self._open_types:
                item = self._item(head.name, tail.name, kind, False)
            if item in self._stated and not self._types_agree(item, head, tail):
                item = (*(f"{end.name} ({', '.join(sorted(end.types))})" for end in (head, tail)), kind)
            predicted.add(item)
        return comparing.exactly(set(self._stated), predicted)

    def _types_agree(self, item: ScoredItem, head: _End, tail: _End) -> bool:
        ends = (head, tail) if item[0] == head.name else (tail, head)
        return any(
            all(kind is None or not end.types or kind in end.types for kind, end in zip(pair, ends, strict=True))
            for pair in self._stated[item]
        )

    def _ends(self, reading: Reading, rename: Callable[[str], str]) -> Iterator[tuple[Triple, _End, _End]]:
        by_id = {entity.id: entity for entity in reading.entities if entity.id is not None}
        by_index = {} if by_id else dict(enumerate(reading.entities))
        listed: dict[str, set[str]] = {}
        for entity in reading.entities:
            listed.setdefault(folded(self._text_of(entity)), set()).add(rename(entity.type))
        listed_types = {string: frozenset(kinds) for string, kinds in listed.items()}

        def end_of(written: str | int | Entity, kind: str | None) -> _End:
            entity = written if isinstance(written, Entity) else by_id.get(str(written))
            entity = by_index.get(written) if isinstance(written, int) and entity is None else entity
            string, kind = self._text_of(entity) if entity else str(written), kind or (entity.type if entity else None)
            name = self._names(self._concepts.get(folded(string)) or (plain_id(string) if self._concepts else string))
            return _End(name, frozenset([rename(kind)]) if kind else listed_types.get(folded(string), frozenset()))

        for triple in reading.relations:
            yield triple, end_of(triple.head, triple.head_type), end_of(triple.tail, triple.tail_type)

    def _text_of(self, entity: Entity) -> str:
        start, end = entity.offsets or NOWHERE
        covered = (self._gold.text or "")[start : min(end, start + MAX_MENTION)] if start >= 0 else ""
        return (entity.text or covered or _string(entity))[:MAX_MENTION]
