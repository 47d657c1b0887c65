"""One document as an object of JSON or of Python: its id, its text or tokens, and its entities."""

import json
import re
from collections.abc import Mapping, Sequence

from biotester.core.counts import Json
from biotester.core.errors import InputError, show
from biotester.spans.annotated import NOWHERE, Annotated
from biotester.spans.formats import label_studio
from biotester.spans.formats.entities import Entity, entity_of, is_entity, read_entities, read_relations, set_entities

IDS = "id", "sent_id", "doc_id", "document_id", "pmid"
TEXTS = "text", "sentence", "data"
TOKENS = "tokens", "words", "tokenized_text"
_ENTITIES = "ents", "spans", "entities", "entity_mentions", "label", "labels", "ner", "annotations", "ner_tags", "tags"
_PREDICTIONS = "predictions", "prediction", "predicted", "predicted_entities", "pred_entities", "predicted_spans"
_KNOWN = {*IDS, *TEXTS, *TOKENS, "relations"}
_PLAIN_KEYS = {"id", "text", "spans", "entities"}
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
        if type(text) is str and len(record) == 2 + ("id" in record):  # the commonest shape needs no inference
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
    items = _read(document, value, scheme)
    if chosen == "ner" and "tokenized_text" in record:  # GLiNER's training data has inclusive ends
        document.spans = [(mention[0], mention[1] + 1, mention[2]) for mention in document.spans]
        document.is_checked = False
    if (relations := record.get("relations")) is not None and len(relations) and chosen not in _PREDICTIONS:
        read_relations(document, relations, items)
    if record.get("answer") in ("reject", "ignore") and side != "predicted":  # Prodigy's
        document.is_skipped = True
    return document


def described(record: Mapping[str, Json]) -> Annotated:
    """With its id, text and tokens, and no spans."""
    key, text, tokens = record.get("id"), record.get("text"), None
    if key is None:
        key = next((record[name] for name in IDS if record.get(name) is not None), None)
    if type(text) is not str:
        text = next((str(record[name]) for name in TEXTS if isinstance(record.get(name), str)), None)
    for name in TOKENS:
        if name in record and tokens is None:
            tokens = _words(record[name], text)
    return Annotated(None if key is None else str(key), text, [], tokens=tokens)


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
    lists = value.values()
    return all(isinstance(members, list | tuple) and all(map(_is_string_or_offsets, members)) for members in lists)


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
        value = json.loads(fenced[1] if fenced else answer)
        if not isinstance(value, list | dict):
            raise InputError("")
        inner = from_record([value] if isinstance(value, dict) and is_entity(value) else value)
        if HAS_NO_KEY in inner.notes:
            inner = from_record({"entities": value})
    except (ValueError, RecursionError, InputError):
        document.notes = [*document.notes, "no JSON"]
        return
    document.spans, document.quotes, document.concepts = inner.spans, inner.quotes, inner.concepts
    document.has_strings, document.relations = inner.has_strings, inner.relations
    document.relation_fault = inner.relation_fault
