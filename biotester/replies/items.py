"""One entity or one relation, in each of the forms that a reply's JSON may give it."""

import re
from collections.abc import Iterable, Mapping
from functools import cached_property
from numbers import Real
from typing import Literal, NamedTuple

from biotester.toolkit import Json, Position

#: This is the type of an entity or a relation that cannot be read, which is therefore wrong.
UNREADABLE = "(unreadable)"
TYPE_KEYS = "label", "type", "entity_group", "entity_type", "tag", "category", "class"
_TEXTS = "text", "mention", "surface", "entity", "entity_text", "entity_name", "word", "name", "value", "span"
_OFFSETS = [(f"start{end}", f"end{end}") for end in ("", "_offset", "_char", "_index", "_idx", "_pos")] + [
    ("begin", "end")
]
_CONCEPTS = "concepts", "concept", "kb_id", "identifier"
_PAIRS = "span", "offsets", "offset", "position"
_LISTS_OF_AN_ENTITY = frozenset((*_PAIRS, *_CONCEPTS))
_ENDS = ("head", "tail"), ("subject", "object"), ("source", "target"), ("arg1", "arg2"), ("from_id", "to_id")
_RELATION_TYPES = "relation", "predicate", "relation_type", "type", "label"
#: These keys hold lists of entities or of relations, and so name no type.
ENTITY_LISTS = "entities", "named_entities", "ents", "spans", "mentions", "entity_mentions", "ner", "annotations"
RELATION_LISTS = "relations", "relationships", "triples", "triplets"
#: Under one of these names a model comments on its answer. Letter case, and spaces for underscores, play no part.
_COMMENTS = re.compile(
    r"(?:final[ _])?(?:answer|note|reason|reasoning|explanation|thought|comment|summary|error|confidence|excluded)s?",
    re.I,
)
#: This is what a list is said to hold by its key, or None if the key does not say.
Contents = Literal["entities", "relations"] | None


class GoldTypes:
    """The types that the gold has, by which a reply's types are spelt. `relations` has those of its relations."""

    def __init__(self, names: Iterable[str] = (), relations: Iterable[str] = ()) -> None:
        self._names, self._relation_names = frozenset(names), frozenset(relations)
        self._by_folded = {name.casefold(): name for name in sorted(self._names)}

    @cached_property
    def relations(self) -> "GoldTypes":
        return GoldTypes(self._relation_names)

    def with_renamed(self, renamings: Iterable[str]) -> "GoldTypes":
        """Return these types and those that `--rename` takes, which a reply may use too."""
        renamed = {renaming.rpartition("=")[0] for renaming in renamings}
        return GoldTypes(self._names | renamed, self._relation_names | renamed)

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and name.strip().casefold() in self._by_folded

    def spelt(self, name: str) -> str:
        """Return the gold's spelling of a type, or the name itself if the gold lacks it in every letter case."""
        name = name.strip()
        return name if name in self._names else self._by_folded.get(name.casefold(), name)


class Entity(NamedTuple):
    """An entity as a reply states it, with its string, its offsets or both."""

    type: str
    text: str | None
    offsets: Position | None = None
    concepts: tuple[str, ...] = ()
    #: This is what the reply's relations may call it.
    id: str | None = None


class Triple(NamedTuple):
    """A relation as a reply states it. An end is a string, an entity, or the id or index of a listed entity."""

    head: str | int | Entity
    type: str
    tail: str | int | Entity
    head_type: str | None = None
    tail_type: str | None = None


def names_a_comment(name: str) -> bool:
    return _COMMENTS.fullmatch(name) is not None


def is_one_item(value: Json, types: GoldTypes) -> bool:
    """Return whether a value is a single entity or relation, as a reply with one on each line has."""
    if isinstance(value, Mapping):
        keys = by_lower_key(value)
        has_lists = any(
            isinstance(keys[name], list | Mapping) for name in keys.keys() & {*ENTITY_LISTS, *RELATION_LISTS}
        )
        has_lists |= any(key in types and isinstance(keys[key], list) for key in keys.keys() - _LISTS_OF_AN_ENTITY)
        return not has_lists and bool(triple_in(value, None, types, None) or entity_in(value, None, types))
    if not isinstance(value, list | tuple) or not all(isinstance(member, str | Real) for member in value):
        return False
    is_triple = len(value) == 3 and value[1] in types.relations
    return is_triple or (2 <= len(value) <= 4 and any(member in types for member in value))


def by_lower_key(item: Mapping[str, Json]) -> dict[str, Json]:
    return {str(key).strip().lower().replace(" ", "_"): value for key, value in item.items() if value is not None}


def first_string(keys: Mapping[str, Json], names: Iterable[str]) -> str | None:
    return next((keys[name] for name in names if isinstance(keys.get(name), str) and keys[name].strip()), None)


def _offsets(start: Json, end: Json) -> Position | None:
    texts = [re.sub(r"\.0+$", "", str(each).strip()) if isinstance(each, str | Real) else "" for each in (start, end)]
    if not all(text.removeprefix("-").isdecimal() and len(text) < 19 for text in texts):
        return None
    return int(texts[0]), int(texts[1])


def _as_string(value: Json) -> str | None:
    return str(value) if isinstance(value, str | Real) and not isinstance(value, bool) else None


def entity_in(item: Json, kind: str | None, types: GoldTypes) -> Entity | None:
    """Return the entity that an item states, or None. `kind` is its type unless it names one."""
    text, offsets, concepts, key = _as_string(item), None, tuple[str, ...](), None
    if isinstance(item, Mapping):
        keys = by_lower_key(item)
        text = next(filter(None, (_as_string(keys[name]) for name in _TEXTS if name in keys)), None)
        kind = first_string(keys, TYPE_KEYS) or kind
        if kind is None and keys.get("entity") in types and text != keys["entity"]:
            kind = keys["entity"]
        if kind is None:
            return None
        named = (_offsets(keys[start], keys.get(end)) for start, end in _OFFSETS if start in keys)
        offsets = next(filter(None, named), None)
        pairs = (keys.get(name) for name in _PAIRS)
        offsets = offsets or next(
            (_offsets(*pair) for pair in pairs if isinstance(pair, list) and len(pair) == 2), None
        )
        ids: Json = next((keys[name] for name in _CONCEPTS if name in keys), [])
        concepts = tuple(filter(None, map(_as_string, ids if isinstance(ids, list) else [ids])))
        key = _as_string(keys.get("id"))
    elif isinstance(item, list | tuple) and len(item) <= 4:
        strings, numbers = [each for each in item if isinstance(each, str)], [n for n in item if isinstance(n, Real)]
        offsets = _offsets(*numbers[:2]) if len(numbers) >= 2 else None
        if len(strings) in (2, 3):  # The type may come first, if the gold shows that. A third string is a concept.
            text, kind = strings[1::-1] if strings[0] in types and strings[1] not in types else strings[:2]
            concepts = tuple(strings[2:3])
        elif len(strings) == 1:
            text, kind = (strings[0], kind) if kind else (None, strings[0])
    if not (kind and kind.strip()) or not ((text and text.strip()) or offsets):
        return None
    return Entity(types.spelt(kind), text.strip() or None if text else None, offsets, concepts, key)


def ends_of(keys: Mapping[str, Json]) -> tuple[str, str] | None:
    return next((pair for pair in _ENDS if pair[0] in keys and pair[1] in keys), None)


def triple_in(item: Json, kind: str | None, types: GoldTypes, contents: Contents) -> Triple | None:
    """Return the relation that an item states, or None. `contents` is what the item's list is said to hold."""
    if isinstance(item, list | tuple) and len(item) == 2 and kind in types.relations and kind not in types:
        item, contents = (item[0], kind, item[1]), "relations"  # The reply lists pairs under each type of relation.
    if isinstance(item, list | tuple) and len(item) == 3 and isinstance(item[1], str):
        may_be_entity = item[1] not in types.relations and (contents == "entities" or item[1] in types)
        are_strings = isinstance(item[0], str) and isinstance(item[2], str)
        are_ends = contents == "relations" or (are_strings and not may_be_entity)
        head, tail = (_end(end, types) for end in item[::2])
        return Triple(head, item[1].strip(), tail) if are_ends and head is not None and tail is not None else None
    if not isinstance(item, Mapping) or not (names := ends_of(keys := by_lower_key(item))):
        return None
    head, tail = (_end(keys[name], types) for name in names)
    kind = first_string(keys, _RELATION_TYPES) or kind
    if head is None or tail is None or kind is None:
        return None
    end_types = (
        first_string(keys, [f"{name}_type", f"{usual}_type"]) for name, usual in zip(names, _ENDS[0], strict=True)
    )
    return Triple(head, kind.strip(), tail, *(name and types.spelt(name) for name in end_types))


def _end(end: Json, types: GoldTypes) -> str | int | Entity | None:
    if isinstance(end, Mapping):
        return entity_in(end, None, types) or first_string(by_lower_key(end), _TEXTS)
    if isinstance(end, list | tuple):
        return entity_in(end, None, types)
    return end if type(end) is int else _as_string(end)
