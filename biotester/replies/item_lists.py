"""Gathering the entities and relations of a reply's JSON, from whatever lists and objects hold them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from numbers import Real

from biotester.replies.items import (
    ENTITY_LISTS,
    RELATION_LISTS,
    TYPE_KEYS,
    UNREADABLE,
    Contents,
    Entity,
    GoldTypes,
    Triple,
    by_lower_key,
    ends_of,
    entity_in,
    first_string,
    is_one_item,
    names_a_comment,
    triple_in,
)
from biotester.replies.json_values import CutList, CutObject
from biotester.toolkit import Json

#: These keys only repeat the input.
_INPUT_KEYS = "id", "text", "sentence", "tokens", "words"
_NOTHING = "", "none", "n/a", "null"
#: Entities are looked for this many objects below the top.
_MAX_WRAPPERS = 3


@dataclass
class Items:
    """The entities and relations that a reply's JSON states. Each of the reply's JSON values is given to `add`."""

    #: This is the document's text, in one letter case.
    folded_text: str
    types: GoldTypes
    entities: list[Entity] = field(default_factory=list)
    relations: list[Triple] = field(default_factory=list)
    #: These keys were taken for no types, which is right only if the gold lacks them.
    ignored_keys: set[str] = field(default_factory=set)
    #: This is true once anything has the form of an answer, as even an empty list has.
    is_answer: bool = False

    def add(self, value: Json, depth: int = 0) -> None:
        if is_one_item(value, self.types):
            self._add_list([value], None)
        elif group := _group_in(value):
            self._add_list(group[1], group[0], depth)
        elif isinstance(value, Mapping):
            self.is_answer |= not value and not _is_cut(value)
            self._add_object({str(key).strip(): member for key, member in value.items()}, depth)
        elif isinstance(value, list | tuple) and (
            not value or any(isinstance(m, list | tuple | Mapping) for m in value)
        ):
            self._add_list(value, None, depth)

    def _add_object(self, members: Mapping[str, Json], depth: int) -> None:
        others = {key: value for key, value in members.items() if key not in self.types}
        has_no_gold_type = len(others) == len(members)
        lists_entities = has_no_gold_type and any(
            key.lower() in ENTITY_LISTS and isinstance(value, list) and value for key, value in members.items()
        )
        maps_strings_to_types = has_no_gold_type and any(
            self._is_string_with_type(key, value, among_such=False) for key, value in members.items()
        )
        for key, value in members.items():
            name = key.lower()
            if key not in others:
                self._add_list(value if isinstance(value, list | tuple) else [value], key, depth)
            elif name in _INPUT_KEYS:
                continue
            elif name in (*ENTITY_LISTS, *RELATION_LISTS):
                self._add_contents(value, "relations" if name in RELATION_LISTS else "entities", depth)
            elif isinstance(value, list | tuple):
                if _are_confidences(value) or (lists_entities and all(isinstance(each, str) for each in value)):
                    self.ignored_keys.add(key)
                else:
                    self._add_list(value, key or UNREADABLE, depth)
            elif isinstance(value, Mapping) and depth < _MAX_WRAPPERS and not is_one_item(value, self.types):
                self.add(value, depth + 1)
            elif self._is_string_with_type(key, value, among_such=maps_strings_to_types):
                self._add_list([key], value, depth)
            elif isinstance(value, str | Real):
                self.ignored_keys.add(key)

    def _is_string_with_type(self, key: str, value: Json, *, among_such: bool) -> bool:
        """Return whether a member is like `"Ada": "PER"`. `among_such` says that its object has such a member.

        In such an object, a member with an invented string or an invented type is still an entity, and a wrong one.
        """
        if not (key and isinstance(value, str)) or value == "O" or value.strip().lower() in _NOTHING:
            return False
        signs = value in self.types, key.casefold() in self.folded_text
        return all(signs) or (among_such and any(signs) and not names_a_comment(key))

    def _add_contents(self, value: Json, contents: Contents, depth: int) -> None:
        """Add what a key such as `entities` or `relations` holds."""
        self.is_answer |= value is None
        if isinstance(value, list | tuple):
            self._add_list(value, None, depth, contents)
        elif depth < _MAX_WRAPPERS:
            self.add(value, depth + 1)

    def _add_list(self, members: Json, kind: str | None, depth: int = 0, contents: Contents = None) -> None:
        """Add each member. `kind` is the type of those that name none."""
        self.is_answer |= not members and not _is_cut(members)
        for member in members:
            if member is None or (isinstance(member, str) and self._means_nothing(member)):
                self.is_answer = True
            elif kind is None and depth < _MAX_WRAPPERS and _holds_items(member, self.types):
                self.add(member, depth + 1)
            elif not _is_cut(member):
                self._add_item(member, kind, contents)

    def _means_nothing(self, string: str) -> bool:
        """Return whether a string is blank, or is a word such as `None` that the text does not have."""
        word = string.strip().lower()
        return not word or (word in _NOTHING and not re.search(rf"{word}\b(?<!\w{word})", self.folded_text))

    def _add_item(self, item: Json, kind: str | None, contents: Contents) -> None:
        if triple := triple_in(item, kind, self.types, contents):
            self.relations.append(triple)
            self.is_answer = True
        elif contents == "relations":
            self.relations.append(Triple(str(len(self.relations)), UNREADABLE, ""))
        else:
            entity = entity_in(item, kind, self.types)
            self.entities.append(entity or Entity(UNREADABLE, item if isinstance(item, str) else ""))
            self.is_answer |= entity is not None


def _are_confidences(values: Json) -> bool:
    are_numbers = all(isinstance(value, int | float) for value in values)
    return bool(values) and are_numbers and all(isinstance(value, float) or 0 <= value <= 1 for value in values)


def _is_cut(value: Json) -> bool:
    return isinstance(value, CutList | CutObject)


def _group_in(value: Json) -> tuple[str, list[Json]] | None:
    """Return the type and the strings of an object such as `{"type": "PER", "entities": ["Ada"]}`, or None."""
    keys = by_lower_key(value) if isinstance(value, Mapping) else {}
    members = next((keys[name] for name in ENTITY_LISTS if isinstance(keys.get(name), list)), None)
    if members is None or not (kind := first_string(keys, TYPE_KEYS)) or not all(isinstance(m, str) for m in members):
        return None
    return (kind, members) if len(keys) == 2 else None


def _holds_items(value: Json, types: GoldTypes) -> bool:
    """Return whether a member of a list is no item but holds some, as `{type: [strings]}` does."""
    if not isinstance(value, Mapping):
        return False
    keys = by_lower_key(value)
    is_item = ends_of(keys) or not keys.keys().isdisjoint(TYPE_KEYS) or is_one_item(value, types)
    return bool(_group_in(value)) or (
        not is_item and any(isinstance(member, list) or key in types for key, member in value.items())
    )
