"""Relations, as JSON and Python write them."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from functools import cached_property
from numbers import Real

from biotester import InputError
from biotester.mentions.tokenizing import token_places
from biotester.spans.document import Document, Mention, Relation, is_placed, named_roles
from biotester.spans.formats.entities import entity_of, is_rejected, type_name
from biotester.toolkit import Json, show

_ENDS = (
    *(("head_span", "child_span"), ("head", "tail"), ("head", "child"), ("from_id", "to_id")),
    *(("arg1", "arg2"), ("arg1_id", "arg2_id"), ("source", "target"), ("subject", "object")),
)
_TYPES = "type", "label", "relation", "relation_type", "predicate"
#: Besides its ends and its type, these keys of a relation are read, or only serve its tool.
_OTHER_KEYS = {"id", "roles", "directed", "answer", "color", "head", "child"}


class _UnreadableError(Exception):
    """The relations cannot be scored, though the spans can."""


class _Ends:
    """Finds the span that an end of a relation names. `items` are the spans as written, rejected ones too."""

    def __init__(self, document: Document, items: Sequence[Json]) -> None:
        self._document, self.wants_attributes = document, document.source.wants_attributes
        rejected = list(map(is_rejected, items)) or [False] * len(document.spans)
        kept = iter(range(len(items) or len(document.spans)))
        #: For each item, the index of its span, or None if it was rejected.
        self._indices = [None if is_left_out else next(kept) for is_left_out in rejected]
        self._items = items
        self._by_id = {
            str(item["id"]): index
            for item, index in zip(items, self._indices, strict=False)
            if isinstance(item, Mapping) and item.get("id") is not None
        }
        self._by_token: dict[int, int | None] | None = None

    @cached_property
    def _by_entity(self) -> dict[object, int | None]:
        document = self._document
        rejected = {_identity(*entity_of(item)[:2]): None for item in self._items if is_rejected(item)}
        return rejected | {
            _identity(mention, document.quotes[index] if document.quotes else None): index
            for index, mention in reversed(list(enumerate(document.spans)))
        }

    @cached_property
    def _by_string(self) -> dict[str | None, int]:
        document = self._document
        strings = (index for index in reversed(range(len(document.quotes))) if not is_placed(document.spans[index]))
        return {document.quotes[index]: index for index in strings}

    def find(self, end: Json, *, is_token: bool) -> int | str | None:
        """Return a concept id, the index of a span, or None for a rejected span. Raises LookupError."""
        if isinstance(end, Mapping) and end.keys() == {"concept"}:
            return str(end["concept"])
        if is_token and isinstance(end, int):
            return self._at_token(end)
        if not isinstance(end, str | Real):
            return self._by_entity[_identity(*entity_of(end)[:2])]
        name = str(int(end)) if isinstance(end, float) and end.is_integer() else str(end)
        if name in self._by_id:
            return self._by_id[name]
        if isinstance(end, str) and end in self._by_string:
            return self._by_string[end]
        if self._by_id or not name.isdecimal():
            raise LookupError(name)
        return self._indices[int(name)]

    def _at_token(self, token: int) -> int | None:
        """Return the index of the span that a token stands for, or None if that span was rejected.

        Prodigy names a span by its last token. Any other token stands for the shortest span that holds it.
        """
        if self._by_token is None:
            ranges = sorted(zip(self._token_ranges(), self._indices, strict=True), key=lambda each: -len(each[0]))
            self._by_token = {position: index for tokens, index in ranges for position in tokens}
            self._by_token |= {tokens[-1]: index for tokens, index in ranges if tokens and index is not None}
        if token not in self._by_token:
            raise _UnreadableError(f"a relation ends at token {token}, which is in none of its spans.")
        return self._by_token[token]

    def _token_ranges(self) -> list[range]:
        document = self._document
        if self._items and all(isinstance(item, Mapping) and "token_end" in item for item in self._items):
            return [range(item["token_start"], item["token_end"] + 1) for item in self._items]
        if document.tokens is None:
            raise _UnreadableError("the `head` and `child` of its relations are tokens, and it has no `tokens`.")
        spans = [(0, 0) if index is None else document.spans[index][:2] for index in self._indices]
        if document.text is None or document.offsets == "tokens":
            return [range(start, end) for start, end in spans]
        starts, ends = zip(*token_places(document.tokens, document.text)[0], strict=True)
        return [range(bisect_right(ends, start), bisect_left(starts, end)) for start, end in spans]


def _identity(mention: Mention, quote: str | None) -> object:
    return mention if is_placed(mention) else (quote, mention[2])


def read_relations(document: Document, relations: Json, items: Sequence[Json]) -> None:
    """Read the document's relations, or record among its faults why they cannot be read.

    An end is a span's `id` or else its index, a span itself, a generated string, or `{"concept": id}`.
    """
    try:
        ends, parts = _Ends(document, () if document.is_tagged else items), [_parts(each) for each in relations]
        found = [
            _relation(each, *field_names, ends, n)
            for n, (each, field_names) in enumerate(zip(relations, parts, strict=True), 1)
        ]
        document.relations = [relation for relation in found if relation]
    except (LookupError, _UnreadableError) as error:
        document.add_fault("relations", error.args[0])
    except (InputError, TypeError):
        wanted = "Each needs a `type`, a `head` and a `tail`."
        document.add_fault("relations", f"its relations, {show(relations, 120)}, cannot be read. {wanted}")
    else:
        for each, (kind, names) in zip(relations, parts, strict=True) if document.source.wants_details else ():
            others = sorted(name for name in each.keys() - {kind, *names, *_OTHER_KEYS} if each[name] not in (None, []))
            document.details = [*document.details, *(f"a relation's key `{name}`" for name in others)]


def _parts(relation: Json) -> tuple[str, tuple[str, str]]:
    """Return the keys of a relation's type and of its two ends."""
    if not isinstance(relation, Mapping):
        raise TypeError
    ends = next((pair for pair in _ENDS if {*pair} <= relation.keys()), None)
    kind = next((name for name in _TYPES if name in relation), None)
    if ends is None or kind is None:
        raise TypeError
    return kind, ends


def _relation(
    record: Mapping[str, Json], kind: str, names: tuple[str, str], ends: _Ends, number: int
) -> Relation | None:
    found = []
    for name in names:
        try:
            found.append(ends.find(record[name], is_token=names == ("head", "child")))
        except LookupError:
            raise LookupError(
                f"relation {number} refers to {show(record[name])}, which is none of its spans."
            ) from None
    head, tail = found
    if head is None or tail is None or is_rejected(record):
        return None
    roles = named_roles(*map(str, record["roles"])) if record.get("roles") else None
    relation = Relation(type_name(record[kind]), head, tail, roles, record.get("directed") is not False)
    if not ends.wants_attributes:
        return relation
    nested = record["attributes"] if isinstance(record.get("attributes"), Mapping) else {}
    further = {name: record[name] for name in record if name not in (kind, *names, *_OTHER_KEYS, "attributes")} | {
        **nested
    }
    return relation._replace(
        attributes=tuple((name, str(value)) for name, value in further.items() if value is not None)
    )


def as_mapping(relation: Relation) -> dict[str, Json]:
    """Return a relation in the form that `read_relations` reads back."""
    head, tail = ({"concept": end} if isinstance(end, str) else end for end in (relation.head, relation.tail))
    roles = {"roles": list(relation.roles)} if relation.roles else {}
    return {
        "type": relation.type,
        "head": head,
        "tail": tail,
        **roles,
        **({} if relation.is_directed else {"directed": False}),
        **({"attributes": dict(relation.attributes)} if relation.attributes else {}),
    }
