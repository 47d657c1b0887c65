"""Choosing, among the JSON values in a reply, those that are its answer and not a draft, an example or an aside."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from biotester.replies.item_lists import Items
from biotester.replies.items import GoldTypes, is_one_item, names_a_comment
from biotester.replies.json_values import Found, values_in

#: No more than this many characters on either side of a value are looked at to see how it stands in its line.
_NEAR = 80
_LABEL = re.compile(r"\W*+(\w[\w -]*?)\W*:\W*")
_WORD = re.compile(r"\w")
_ENDS_IN_A_WORD = re.compile(r"\w[^\w:]*\Z")
_HEADING = re.compile(r"\W*+(?:\d+|\w[\w ]{0,30}[*]*:)[\W]*")
#: This is a line such as `PER: Ada`, or such a row of a table.
_LISTING = re.compile(r"^[^\w\n]{0,8}+(\w[\w -]{0,40}?)[* ]*+[:|][* \t]*+(?!none|n/a)\w", re.M | re.I)


class JsonAnswer(NamedTuple):
    """What a reply's JSON states, and whether that was one valid value."""

    items: Items
    is_valid: bool = False


def json_answer(reply: str, text: str, types: GoldTypes) -> JsonAnswer:
    """Read the last JSON that states something. One within a sentence is read only if there is no other."""
    folded_text, ignored_keys = text.casefold(), set[str]()
    groups = _groups(reply, text, types)

    def answers(*, of_asides: bool) -> Iterator[tuple[int, Items]]:
        for index in reversed(range(len(groups))):
            if _is_aside(groups[index], reply) == of_asides:
                items = _items_of(groups[index], folded_text, types)
                ignored_keys.update(items.ignored_keys)
                if items.is_answer:
                    yield index, items

    empty = None
    for index, items in (each for of_asides in (False, True) for each in answers(of_asides=of_asides)):
        if items.entities or items.relations:
            group = _with_earlier_parts(groups, index, reply, items)
            whole = items if len(group) == len(groups[index]) else _items_of(group, folded_text, types)
            return JsonAnswer(whole, len(group) == 1 and group[0].is_valid_in(reply))
        empty = empty or JsonAnswer(items, len(groups[index]) == 1 and groups[index][0].is_valid_in(reply))
        if groups[index][-1].end >= len(reply.rstrip()):  # An empty answer that ends the reply overrules a draft.
            break
    if empty and not any(line[1] in types for line in _LISTING.finditer(reply)):
        return empty
    return JsonAnswer(Items(folded_text, types, ignored_keys=ignored_keys))


def _items_of(group: list[Found], folded_text: str, types: GoldTypes) -> Items:
    items = Items(folded_text, types)
    for found in group:
        items.add(found.value)
    return items


def _line_before(found: Found, reply: str) -> str:
    return reply[max(0, found.start - _NEAR) : found.start].rpartition("\n")[2]


def _is_aside(group: list[Found], reply: str) -> bool:
    """Return whether values stand within a sentence. An empty one need only end a sentence, as in `ORG is []`."""
    before, after = _line_before(group[0], reply), reply[group[-1].end : group[-1].end + _NEAR].partition("\n")[0]
    if not any(found.value for found in group):
        return bool(_ENDS_IN_A_WORD.search(before)) or before.isupper()
    return bool(_ENDS_IN_A_WORD.search(before)) and any(map(str.isalpha, after))


def _groups(reply: str, text: str, types: GoldTypes) -> list[list[Found]]:
    """Return the values of a reply in groups.

    A group is one value, values side by side, or a series of single items or of lines such as `PER: ["Ada"]`.
    """
    groups: list[list[Found]] = []
    follows_item = False
    for found, label in _with_labels(_own_values(reply, text), reply, types):
        if label:
            found = found._replace(value={label: found.value})
        is_item = bool(label) or is_one_item(found.value, types)
        is_beside = bool(groups) and not reply[groups[-1][-1].end : found.start].strip(" \t\r\n,")
        if is_beside or (is_item and follows_item):
            groups[-1].append(found)
        else:
            groups.append([found])
        follows_item = is_item
    return groups


def _own_values(reply: str, text: str) -> Iterator[Found]:
    """Yield the values of a reply, less those that it repeats from the document and the boxes of a checklist."""
    is_marked_up = "</" in reply
    for found in values_in(reply):
        is_repeated = is_marked_up and found.end - found.start <= len(text) and reply[found.start : found.end] in text
        is_box = reply.startswith("[ ]", found.start) and _line_before(found, reply).strip() in ("-", "*")
        if not (is_repeated or is_box):
            yield found


def _with_labels(values: Iterable[Found], reply: str, types: GoldTypes) -> Iterator[tuple[Found, str | None]]:
    """Yield each value with the type that its line gives it, as in `PER: ["Ada"]`, or with None.

    A label that the gold lacks counts as a type only among consecutive such lines of which one has a gold type.
    """

    def label_of(found: Found) -> str | None:
        line = _LABEL.fullmatch(_line_before(found, reply)) if isinstance(found.value, list) else None
        if line is None:
            return None
        may_be_type = all(isinstance(each, str) for each in found.value) and not names_a_comment(line[1])
        return line[1] if line[1] in types or may_be_type else None

    series: list[list[tuple[Found, str | None]]] = []
    for found in values:
        label = label_of(found)
        last, last_label = series[-1][-1] if series else (found, None)
        if label and last_label and not _WORD.search(reply, last.end, found.start - len(_line_before(found, reply))):
            series[-1].append((found, label))
        else:
            series.append([(found, label)])
    for lines in series:
        has_gold_type = any(label in types for _, label in lines)
        yield from ((found, label if has_gold_type else None) for found, label in lines)


def _claims(items: Items) -> set[tuple[str, str]]:
    """Return the types and the strings that some items use. Two parts of one answer share none; two drafts do."""
    claims = {("relations", "")} if items.relations else set()
    for entity in items.entities:
        claims |= {("type", entity.type), ("string", (entity.text or "").casefold())}
    return claims


def _with_earlier_parts(groups: list[list[Found]], index: int, reply: str, last: Items) -> list[Found]:
    """Return a group with those before it that give other types under headings of their own, such as `People:`."""
    first, claims = index, _claims(last)
    while first and _HEADING.fullmatch(reply, groups[first - 1][-1].end, groups[first][0].start):
        earlier = _items_of(groups[first - 1], last.folded_text, last.types)
        is_of_text = all(
            each.type in last.types and (each.text or "").casefold() in last.folded_text for each in earlier.entities
        )
        if not (earlier.is_answer and is_of_text and claims.isdisjoint(_claims(earlier))):
            break
        first -= 1
        claims |= _claims(earlier)
    return [found for group in groups[first : index + 1] for found in group]
