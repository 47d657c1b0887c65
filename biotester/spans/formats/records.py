"""One document as an object of JSON or of Python: its id, its text or tokens, and its entities."""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress

from biotester.core.counts import Json
from biotester.core.errors import InputError, show
from biotester.spans.annotated import NOWHERE, Annotated
from biotester.spans.formats import label_studio
from biotester.spans.formats.bioc import MAX_GAP
from biotester.spans.formats.entities import Entity, entity_of, is_entity, read_entities, read_relations, set_entities

IDS = "id", "sent_id", "doc_id", "document_id", "pmid"
TEXTS = "text", "sentence", "data"
TOKENS = "tokens", "words", "tokenized_text"
_ENTITIES = "ents", "spans", "entities", "entity_mentions", "label", "labels", "ner", "annotations", "ner_tags", "tags"
_PREDICTIONS = "predictions", "prediction", "predicted", "predicted_entities", "pred_entities", "predicted_spans"
_PREDICTED_RELATIONS = "predicted_relations", "pred_relations"
_REFUSALS = "reject", "ignore"
_KNOWN = {*IDS, *TEXTS, *TOKENS, "relations"}
CONVERTED = {*_KNOWN, *_ENTITIES}
_PLAIN_KEYS = {"id", "text", "spans", "entities"}
#: Stands for an entity of an answer that cannot be read. It is wrong, as a string that is not in the text is.
_UNREADABLE = {"text": "", "type": "(unreadable)"}
_FENCE = re.compile(r"\s*```\w*\s(.*)```\s*", re.S)
#: Among the notes of a document that has no place for entities. Some tools write none when there are no entities.
HAS_NO_KEY = "no key"


def from_record(record: Json, side: str = "", key: str | None = None, scheme: str = "lenient") -> Annotated:
    """Errors do not say which document it is."""
    if type(record) is not dict:
        if isinstance(record, list | tuple) and len(record) == 2 and isinstance(record[0], str):
            more = record[1] if isinstance(record[1], Mapping) else {"spans": record[1]}
            record = {"text": record[0], **more}  # spaCy's training data
        elif not isinstance(record, Mapping):
            document = Annotated(None, None, [])
            _read(document, record, scheme)
            return document
    elif (
        record.keys() <= _PLAIN_KEYS and not key and type(spans := record.get("spans", record.get("entities"))) is list
    ):
        text, name = record.get("text"), record.get("id")
        # The commonest shape needs no inference.
        if type(text) is str and len(record) == 2 + ("id" in record) and not _has_answers(spans):
            document = Annotated(None if name is None else str(name), text, [])
            _read(document, spans, scheme)
            return document
    if label_studio.is_task(record):
        return label_studio.document_of(record, side, key)
    document = described(record)
    chosen = _key_of(record, document, side, key)
    if chosen is None:
        by_type = {name: value for name, value in record.items() if name not in _KNOWN}
        if by_type and _is_by_type(by_type) and not key:
            _read(document, by_type, scheme)
        elif is_entity(record) and "start" in record:
            raise InputError(f"{show(record)} is one span, where a document with a list of them is wanted.")
        elif record:
            document.notes = [HAS_NO_KEY]
        return document
    value = record[chosen] if chosen in record else record["spans"][chosen]
    if _has_answers(value):
        kept = [span for span in value if not isinstance(span, Mapping) or span.get("answer") not in _REFUSALS]
        value, document.notes = kept, [*document.notes, *["rejected span"] * (len(value) - len(kept))]
    items = _read(document, value, scheme)
    if chosen == "ner" and "tokenized_text" in record:  # GLiNER's training data has inclusive ends
        document.spans = [(mention[0], mention[1] + 1, mention[2]) for mention in document.spans]
        document.offsets, document.is_checked = "tokens", False
    _read_own_relations(document, record, chosen, items, side)
    if record.get("answer") in _REFUSALS and side != "predicted":  # Prodigy's
        document.is_skipped = True
    return document


def _has_answers(spans: Json) -> bool:
    """Prodigy's spans may each have been accepted or rejected."""
    return type(spans) is list and bool(spans) and type(spans[0]) is dict and "answer" in spans[0]


def _read_own_relations(
    document: Annotated, record: Mapping[str, Json], chosen: str, items: Sequence[Json], side: str
) -> None:
    """Where a record holds both sides, its `relations` are the gold's."""
    has_both = side == "predicted" and chosen not in _ENTITIES and not record.keys().isdisjoint(_ENTITIES)
    names = [
        *(_PREDICTED_RELATIONS if side == "predicted" and chosen not in _ENTITIES else ()),
        *([] if has_both else ["relations"]),
    ]
    relations = next((record[name] for name in names if name in record), None)
    if has_both and relations is None and isinstance(record.get(chosen), list):
        document.relation_fault = (
            "its `relations` go with the gold's spans. Put the system's under `predicted_relations`."
        )
    elif relations is not None and (not hasattr(relations, "__len__") or len(relations)):
        read_relations(document, relations, items)


def described(record: Mapping[str, Json]) -> Annotated:
    """With its id, text and tokens, and no spans."""
    key, text, tokens = record.get("id"), record.get("text"), None
    if key is None:
        key = next((record[name] for name in IDS if record.get(name) is not None), None)
        if "sent_id" in record and "doc_id" in record and not str(key).startswith(str(record["doc_id"])):
            key = f"{record['doc_id']}-{key}"  # sentences may be numbered within each document
    if "passages" in record and text is None:
        key, text = record.get("document_id", key), _joined(record["passages"])
    if type(text) is not str:
        text = next((str(record[name]) for name in TEXTS if isinstance(record.get(name), str)), None)
    for name in TOKENS:
        if name in record and tokens is None:
            tokens = _words(record[name], text)
    fields = {name: value for name, value in record.items() if name not in CONVERTED}
    return Annotated(None if key is None else str(key), text, [], tokens=tokens, fields=fields)


def _joined(passages: Json) -> str | None:
    """BigBio's, each at its offset."""
    text = ""
    try:
        for passage in passages:
            for (start, _), part in zip(passage["offsets"], passage["text"], strict=True):
                text = text.ljust(min(start, len(text) + MAX_GAP)) + part
    except (LookupError, TypeError, ValueError):
        return None
    return text or None


def _words(tokens: Json, text: str | None) -> list[str] | None:
    def word(token: Json) -> str:
        """Prodigy's and spaCy's are objects."""
        return token if isinstance(token, str) else token.get("text") or (text or "")[token["start"] : token["end"]]

    try:
        return None if isinstance(tokens, str) else list(map(word, tokens))
    except (AttributeError, LookupError, TypeError):
        return None


def _key_of(record: Mapping[str, Json], document: Annotated, side: str, key: str | None) -> str | None:
    if key:
        return key if key in record or (isinstance(record.get("spans"), Mapping) and key in record["spans"]) else None
    present = [name for name in _ENTITIES if name in record]
    if side == "predicted" and not record.keys().isdisjoint(
        _PREDICTIONS
    ):  # otherwise gold might be scored against itself
        document.notes = ["predictions key"] if present else []
        return next(name for name in _PREDICTIONS if name in record)
    if len(present) == 1 and present[0] in ("spans", "entities", "ents"):
        return present[0]
    if "ents" in record and isinstance(record.get("spans"), Mapping):  # spaCy's Doc.to_json
        return "ents"
    present = [name for name in present if _may_hold_entities(name, record[name], document)]
    filled = [name for name in present if record[name] is not None and len(record[name])]
    if len(filled) > 1 and not any(isinstance(record[name], str | Mapping) for name in filled):
        filled = [name for name in filled if is_entity(next(iter(record[name])))] or filled  # spans say more than tags
    if len(filled) > 1:
        raise InputError(
            f"it has entities under both `{filled[0]}` and `{filled[1]}`. Choose with --{side or 'gold'}-key."
        )
    return next(iter(filled or present), None)


def _may_hold_entities(name: str, value: Json, document: Annotated) -> bool:
    """`label` and `tags` may also be the classes of the whole document."""
    if name not in ("label", "labels", "tags") or value is None:
        return value is None or hasattr(value, "__len__")
    if isinstance(value, str) or not hasattr(value, "__len__"):
        return False
    is_one_for_each_token = document.tokens is not None and len(value) == len(document.tokens)
    return isinstance(value, Mapping) or not len(value) or is_entity(next(iter(value))) or is_one_for_each_token


def _is_by_type(value: Mapping[str, Json]) -> bool:
    lists = [members for members in value.values() if members is not None]
    return bool(lists) and all(
        isinstance(members, list | tuple) and all(map(_is_string_or_offsets, members)) for members in lists
    )


def _is_string_or_offsets(value: Json) -> bool:
    return isinstance(value, str) or (isinstance(value, list | tuple) and list(map(type, value)) == [int, int])


def _read(document: Annotated, value: Json, scheme: str) -> Sequence[Json]:
    """Returns the entities as they were given, for relations to refer to."""
    if type(value) is list and not (value and isinstance(value[0], str | int)):
        read_entities(document, value)
        return value
    if value is None:
        return ()
    if isinstance(value, str):
        _read_answer(document, value)
        return ()
    if isinstance(value, Mapping):
        set_entities(
            document, [entity for kind, members in value.items() for entity in _of_type(kind, members, len(value))]
        )
        return ()
    try:
        items = list(value)
    except TypeError:
        raise InputError(f"found {show(value)} where a list of entities is wanted.") from None
    if items and all(isinstance(item, str) for item in items) and (document.tokens or "O" in items):
        _read_tags(document, items, scheme)
    elif items and hasattr(items[0], "__index__") and document.tokens:
        raise InputError(f"its tags, {show(items)}, are numbers. Replace them by their names, such as B-PER.")
    else:
        read_entities(document, items)
    return items


def _of_type(kind: Json, members: Json, groups: int) -> list[Entity]:
    """A type's strings or offsets, or the spans of a group of spaCy's."""
    entities = []
    for member in (
        [members] if isinstance(members, str) else members if isinstance(members, list | tuple | set) else [members]
    ):
        try:
            if isinstance(member, str):
                entities.append(Entity((*NOWHERE, str(kind)), member))
            elif isinstance(member, Mapping):
                if groups > 1 and member.get("label", kind) != kind:
                    raise InputError(
                        "is in one of several groups of spans. Choose one with --gold-key or --predicted-key."
                    )
                entities.append(entity_of({**member, "category": kind}))
            elif member is not None:
                entities.append(entity_of([*member, kind] if isinstance(member, list | tuple) else member))
        except InputError as error:
            raise InputError(f"{show(member, 120)}, under {show(kind)}, {error}") from None
    return entities


def _read_tags(document: Annotated, tags: list[str], scheme: str) -> None:
    from biotester.segments.segment import tags_to_segments

    if document.tokens is None or len(tags) != len(document.tokens):
        raise InputError(f"its tags, {show(tags)}, need as many `tokens`. For lists of tags alone, use score_tags.")
    document.spans = [(start, end, kind) for start, end, kind in tags_to_segments(tags, scheme)]
    if document.text is not None:
        document.offsets = "tokens"


def _read_answer(document: Annotated, answer: str) -> None:
    """A language model's. One that cannot be read has no entities, since the model found none that can be used."""
    fenced = _FENCE.fullmatch(answer)
    try:
        inner = _answer_of(json.loads(fenced[1] if fenced else answer))
    except (ValueError, RecursionError):  # InputError is a ValueError
        document.notes = [*document.notes, "no JSON"]
        return
    document.spans, document.quotes, document.concepts = inner.spans, inner.quotes, inner.concepts
    document.has_strings, document.relations = inner.has_strings, inner.relations
    document.notes = [*document.notes, *inner.notes]


def _answer_of(value: Json) -> Annotated:
    """A part that cannot be read does not spoil the rest."""
    if not isinstance(value, list | dict):
        raise ValueError(value)
    record = dict(value) if isinstance(value, dict) and not is_entity(value) else {"spans": value}
    relations, name = record.pop("relations", None), next((name for name in _ENTITIES if name in record), None)
    given = record[name] if name else {key: member for key, member in record.items() if key not in _KNOWN}
    given = [given] if isinstance(given, dict) and is_entity(given) else given
    document = Annotated(None, None, [])
    items = list(map(_readable, given)) if isinstance(given, list) else given
    items = _read(document, items, "lenient")
    notes = ["unreadable"] * sum(item is _UNREADABLE for item in items)
    if relations:
        with suppress(InputError):
            read_relations(document, relations, items)
        notes += [] if document.relations else ["unread relations"]
    document.notes = [*document.notes, *notes]
    return document


def _readable(item: Json) -> Json:
    try:
        entity_of(item)
    except InputError:
        return _UNREADABLE
    return item
