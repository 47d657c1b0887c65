"""Lists of entities, as JSON and Python write them."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from numbers import Real
from operator import itemgetter
from typing import NamedTuple, cast

from biotester import InputError
from biotester.mentions.documents import checked_offset
from biotester.spans.document import NOWHERE, Document, Mention, Span, is_placed, mention_of
from biotester.spans.remarks import REJECTED
from biotester.toolkit import Json, show

_OFFSETS = (
    *(("start", "end"), ("start_offset", "end_offset"), ("start_char", "end_char"), ("begin", "end")),
    *(("startOffset", "endOffset"), ("start_index", "end_index"), ("start_idx", "end_idx"), ("start_pos", "end_pos")),
    *(("char_start_index", "char_end_index"), ("char_start", "char_end"), ("offset", "length"), ("start", "length")),
)
#: Under a key with one of these words in its name, a whole number is an offset.
_WORD_OF_AN_OFFSET = re.compile(r"(^|_)(start|begin|end|offset)s?(_|$)")
_TYPES = "label", "type", "entity_group", "entity_type", "labels", "tag", "category", "entity"
_QUOTES = "text", "mention", "surface"
#: These keys may hold a normalised form, so they are used only where there are no offsets.
_STRINGS = "entity", "word", "name", "value", "span"
#: These keys hold the offsets if their value is a list.
_PAIRS = "span", "char_span", "offset", "position", "pos"
_CONCEPTS = "concepts", "concept", "kb_id", "identifier", "normalized"
#: These keys only repeat the offsets, or let relations refer to the span.
_REDUNDANT = "id", "token_start", "token_end", "answer"
#: A cache of the type names that are known to need no stripping.
_PLAIN_TYPES: set[str] = set()


class _Keys(NamedTuple):
    """The keys under which an entity holds each of its parts, or None for a part that it lacks."""

    offsets: tuple[str, str] | None
    fragments: str | None
    type: str | None
    quote: str | None
    concepts: str | None


class Entity(NamedTuple):
    mention: Mention
    quote: str | None = None
    concepts: str = ""


def _first(names: Iterable[str], keys: Sequence[object]) -> str | None:
    return next((name for name in names if name in keys), None)


@lru_cache(maxsize=256)
def _roles(keys: tuple[object, ...]) -> _Keys:
    offsets, fragments = (
        next((pair for pair in _OFFSETS if {*pair} <= {*keys}), None),
        _first(["fragments", "offsets"], keys),
    )
    kind, quote = _first(_TYPES, keys), _first(_QUOTES, keys)
    if not (offsets or fragments or quote):
        quote = _first((name for name in _STRINGS if name != kind), keys)
    return _Keys(offsets, fragments, kind, quote, _first(_CONCEPTS, keys))


def is_entity(value: Json) -> bool:
    """Return whether the value is one entity, not a document or a list of entities."""
    if isinstance(value, Mapping):
        roles = _roles(tuple(value))
        has_type = roles.type is not None and isinstance(value[roles.type], str)
        return bool(roles.offsets or roles.fragments) or (has_type and roles.quote is not None)
    if isinstance(value, list | tuple):
        return len(value) >= 2 and all(member is None or isinstance(member, str | Real) for member in value[:3])
    return hasattr(value, "start_char")


def is_rejected(value: Json) -> bool:
    """Return whether Prodigy's annotator rejected or ignored a span, a relation or a task."""
    return (
        isinstance(value, Mapping) and isinstance(value.get("answer"), str) and value["answer"] in ("reject", "ignore")
    )


def read_entities(document: Document, items: Sequence[Json]) -> None:
    """Read the items as the document's spans. Errors do not name the document, which is left to the caller."""
    source = document.source
    if not items or (not source.wants_details and _read_plain(document, items)):
        # Plain entities all have as many parts as the first, and three are only the offsets and the type.
        has_fields = source.wants_attributes and items and len(items[0]) > 3
        document.span_fields = list(map(other_fields, items)) if has_fields else ()
        return
    entities, kept = [], [(number, item) for number, item in enumerate(items, 1) if not is_rejected(item)]
    for number, item in kept:
        try:
            entities.append(entity_of(item))
        except InputError as error:
            raise InputError(f"span {number}, {show(item, 120)}, {error}") from None
    set_entities(document, entities)
    if len(kept) < len(items):
        document.notices = [*document.notices, REJECTED(len(items) - len(kept), side=source.side)]
    if source.wants_fields:
        document.span_fields = [other_fields(item) for _, item in kept]
    if source.wants_details:
        document.details = [*document.details, *["a rejected span"] * (len(items) - len(kept))]


def other_fields(item: Json) -> dict[str, Json]:
    """Return what an entity has besides its offsets, type, text and concepts."""
    if not isinstance(item, Mapping):
        return {"score": item[3]} if isinstance(item, list) and len(item) == 4 and not isinstance(item[3], str) else {}
    filled = {name: value for name, value in item.items() if value is not None and not _is_empty(value)}
    roles = _roles(tuple(filled))
    pairs = () if roles.offsets or roles.fragments else _PAIRS
    used = {*(roles.offsets or ()), *roles[1:], *pairs, *_REDUNDANT}
    return {name: value for name, value in filled.items() if name not in used}


def set_entities(document: Document, entities: Sequence[Entity]) -> None:
    document.spans = [entity.mention for entity in entities]
    document.has_strings = not all(map(is_placed, document.spans))
    if any(entity.quote is not None for entity in entities):
        document.quotes = [entity.quote for entity in entities]
    if any(entity.concepts for entity in entities):
        document.concepts = [entity.concepts for entity in entities]


class _Getters(NamedTuple):
    mention: Callable[[Json], Mention]
    quote: Callable[[Json], str] | None


@lru_cache(maxsize=256)
def _plain_getters(keys: tuple[object, ...]) -> _Getters | None:
    """Return what takes the parts from an entity with these keys, or None if such an entity needs more care."""
    roles = _roles(keys)
    needs_care = roles.type == "entity" or roles.fragments or roles.concepts or "answer" in keys
    if needs_care or not roles.offsets or roles.offsets[1] == "length" or roles.type is None:
        return None
    return _Getters(itemgetter(*roles.offsets, roles.type), itemgetter(roles.quote) if roles.quote else None)


def _read_plain(document: Document, items: Sequence[Json]) -> bool:
    """Read uniform entities with offsets and a type all at once, as most are, and return whether that worked."""
    first, quotes = items[0], None
    try:
        if type(first) is dict:
            if not (getters := _plain_getters(keys := tuple(first))):
                return False
            spans = list(map(getters.mention, items))
            if not (sum(map(len, items)) == 3 * len(items) or set(map(tuple, items)) == {keys}):
                return False
            if getters.quote:
                "".join(quotes := list(map(getters.quote, items)))  # This raises TypeError unless all are strings.
        elif set(map(type, items)) <= {list, tuple}:
            spans = list(map(tuple, items))
        elif type(first) is Span:
            return _read_span_records(document, items)
        else:
            return False
        for start, end, kind in spans:  # type: ignore[misc]
            if type(start) is not int or type(end) is not int or start < 0 or end < 0:
                return False
            if kind not in _PLAIN_TYPES and not _is_plain(kind):
                return False
    except (LookupError, TypeError, ValueError):
        return False
    document.spans, document.quotes = spans, quotes or ()
    return True


def _read_span_records(document: Document, items: Sequence[Json]) -> bool:
    """Read plain `Span` records all at once, as a labeler gives them, and return whether they were such."""
    if not all(type(item) is Span and not item.fragments and item.text is None for item in items):
        return False
    concepts = ["\t".join(item.concepts) if type(item.concepts) in (list, tuple) else None for item in items]
    if None in concepts or not _read_plain(document, [item[:3] for item in items]):
        return False
    document.concepts = cast(list[str], concepts) if any(concepts) else ()
    return True


def _is_plain(kind: Json) -> bool:
    is_plain = type(kind) is str and bool(kind) and kind == kind.strip()
    if is_plain and len(_PLAIN_TYPES) < 10_000:
        _PLAIN_TYPES.add(kind)
    return is_plain


def entity_of(item: Json) -> Entity:
    """Read one entity. An error's message lacks its subject ("has no type"), which the caller supplies."""
    if hasattr(item, "start_char"):  # This is a spaCy span, whose `start` counts tokens.
        return Entity((item.start_char, item.end_char, type_name(item.label_)), None, item.kb_id_)
    if hasattr(item, "_asdict") and _roles(tuple(item._fields)).type:
        item = item._asdict()
    if isinstance(item, Mapping):
        return _from_mapping(item)
    if hasattr(item, "tolist"):
        item = item.tolist()
    if isinstance(item, list | tuple):
        return _from_sequence(item)
    # Otherwise it may be an object of the user's own, or a Java one, with public fields.
    names = (*(name for pair in _OFFSETS for name in pair), "fragments", *_TYPES, *_QUOTES, *_CONCEPTS)
    found = {name: getattr(item, name) for name in names if not callable(getattr(item, name, str))}
    if isinstance(item, str) or not found:
        raise InputError("is no entity. Wanted are a start, an end and a type; or a text and a type.")
    return _from_mapping({name: str(value) if name in (*_TYPES, *_QUOTES) else value for name, value in found.items()})


def _from_sequence(item: Sequence[Json]) -> Entity:
    are_strings = [isinstance(member, str) for member in item]
    if are_strings == [True, True]:
        return Entity((*NOWHERE, type_name(item[1])), item[0])
    if are_strings == [True, False, False]:  # This is seqeval's order: type, start, end.
        return Entity((checked_offset(item[1]), checked_offset(item[2]), type_name(item[0])))
    if are_strings == [True, False, False, True]:  # This is the order in spaCy's examples: text, start, end, type.
        return Entity((checked_offset(item[1]), checked_offset(item[2]), type_name(item[3])), item[0])
    if len(item) == 3 or (len(item) == 4 and not are_strings[3]):  # A fourth member is then a score.
        return Entity((checked_offset(item[0]), checked_offset(item[1]), type_name(item[2])))
    raise InputError("is not a start, an end and a type. For more than those, use an object with keys.")


def _from_mapping(item: Mapping[str, Json]) -> Entity:
    roles = _roles(tuple(key for key, value in item.items() if value is not None and not _is_empty(value)))
    if not (roles.offsets or roles.fragments):
        roles = roles._replace(
            fragments=next((name for name in _PAIRS if isinstance(item.get(name), list | tuple)), None)
        )
    if roles.type is None:
        raise InputError("has no type, under `label`, `type` or `entity_group`.")
    kind = type_name(item[roles.type])
    if roles.type == "entity" and ("index" in item or kind.startswith(("B-", "I-"))):
        raise InputError("is one token's tag. Run the pipeline with aggregation_strategy='simple', to get entities.")
    quote = item[roles.quote] if roles.quote and roles.quote != roles.fragments else None
    if isinstance(quote, list | tuple):
        quote = " ".join(map(str, quote))
    ids = item[roles.concepts] if roles.concepts else ""
    concepts = "\t".join(map(_concept, ids)) if isinstance(ids, list | tuple | set) else str(ids)
    if roles.fragments:
        mention = mention_of(_fragments(item[roles.fragments]), kind)
    elif roles.offsets:
        start, second = checked_offset(item[roles.offsets[0]]), checked_offset(item[roles.offsets[1]])
        mention = start, start + second if roles.offsets[1] == "length" else second, kind
    elif unknown := [name for name, value in item.items() if _is_offset(name, value)]:
        raise InputError(
            f"has an offset under `{unknown[0]}`, but needs a `start` and an `end`, or else a `text` alone."
        )
    elif quote is None or any(item.get(name) is not None for pair in _OFFSETS for name in pair if name != "length"):
        raise InputError("needs a `start` and an `end`, or else a `text` alone.")
    else:
        mention = (*NOWHERE, kind)
    return Entity(mention, None if quote is None else str(quote), concepts)


def _is_offset(name: object, value: Json) -> bool:
    """Return whether a key's name speaks of offsets, and its value is a whole number or a list that starts with one."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W\d]", "_", str(name)).lower()
    while isinstance(value, list | tuple) and value:
        value = value[0]
    return bool(_WORD_OF_AN_OFFSET.search(words) and re.fullmatch(r"-?\d+(\.0)?", str(value)))


def _concept(concept: Json) -> str:
    """Return a concept id as a string. BigBio writes each as an object."""
    return f"{concept.get('db_name')}:{concept.get('db_id')}" if isinstance(concept, Mapping) else str(concept)


def _is_empty(value: Json) -> bool:
    return isinstance(value, list | tuple) and not value


def _fragments(offsets: Json) -> list[tuple[int, int]]:
    try:
        pairs = [offsets] if isinstance(offsets[0], Real) else offsets
        return [(checked_offset(start), checked_offset(end)) for start, end in pairs]
    except (LookupError, TypeError, ValueError):
        raise InputError("has fragments that are not like [[0, 4], [9, 13]].") from None


def type_name(value: Json) -> str:
    if isinstance(value, list | tuple) and len(value) == 1:
        value = value[0]
    if type(value) is int:  # doccano may export the number of a label in place of its name.
        return str(value)
    if not isinstance(value, str) or not value.strip():
        raise InputError(f"has the type {show(value)}, where one name is wanted.")
    return str(value).strip()
