"""Documents from objects of JSON or of Python, all read by the one layout that their first rows show."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from biotester import InputError
from biotester.replies.responses import at_path, batch_reply
from biotester.spans import remarks
from biotester.spans.document import Document
from biotester.spans.formats import bioc, dygie, keys, label_studio
from biotester.spans.formats.entities import is_entity, is_rejected
from biotester.spans.formats.inference import RecordLayout, Row, as_record, decide
from biotester.spans.formats.layouts import Record
from biotester.spans.formats.passages import Passages
from biotester.spans.formats.relations import read_relations
from biotester.spans.formats.values import held_by, read_value
from biotester.spans.source import Source
from biotester.toolkit import Json, refusals, show

_NOTHING = object()


def documents(rows: Iterable[Row], source: Source, layout: RecordLayout | None = None) -> Iterator[Document]:
    """Yield a document for each row, by the layout that the first rows show. A row may be a document already."""
    if layout is None:
        layout, rows = decide(rows, source)
    reader, first, has_failed = _Reader(layout, source), None, False
    for row in rows:
        try:
            document = reader.read(row)
        except InputError as error:
            if layout.name == "bioc":  # BioC's errors already say where they are.
                raise
            raise row.error(source, error) from error
        if source.lists_requests and document.reply is None:
            if document.id is not None:  # Another row may have the reply, and otherwise the pairing misses it.
                has_failed = True
                continue
            document.notices = [refusals.FAILED_REQUESTS()]
        document.where, document.id, first = row.where, row.id or document.id, first or row
        if not row.where:  # This is a plug-in's answer, which is the only row.
            reader.conclude(row)
        yield document
    if has_failed and not first:
        raise InputError(f"{source.name}: every request in it failed, so there is no reply to score.")
    if first and first.where:
        reader.conclude(first)


class _Reader:
    def __init__(self, layout: RecordLayout, source: Source) -> None:
        self._layout, self._source, self._passages = layout, source, Passages()
        is_plain = layout.name == "keyed" and not layout.has_inclusive_ends and not source.wants_details
        self._plain_keys = {"id", "text", layout.key} if is_plain else set()
        self._keyless: Row | None = None
        self._has_key = self._has_predictions = False
        self._annotators: set[str] = set()

    def read(self, row: Row) -> Document:
        layout, source, record = self._layout, self._source, row.value
        if type(record) is dict and record.keys() <= self._plain_keys:  # The commonest shape needs nothing further.
            text, key, spans = record.get("text"), record.get("id"), record.get(layout.key)
            if type(spans) is list and (type(text) is str or text is None):
                document = Document(source, None if key is None else str(key), text, [], layout.offsets)
                read_value(document, spans)
                self._has_key, self._has_predictions = True, self._has_predictions or bool(spans)
                return document
        if isinstance(record, Document):
            self._has_key = True
            return record
        if not isinstance(record := as_record(record), Mapping):
            self._has_key, document = True, Document(source, None, None, [])
            read_value(document, record)
            return document
        if layout.name == "bioc":
            return bioc.document_of(record, source, row.where, self._passages)
        if layout.name == "batch":
            return Document(source, str(record.get("custom_id")), None, [], reply=batch_reply(record))
        if layout.name == "dygie":
            return dygie.document_of(record, source, str(layout.key), source.keys)
        if layout.name == "label-studio":
            self._has_predictions = self._has_predictions or label_studio.has_results(record, str(layout.key))
            return label_studio.document_of(record, source, str(layout.key), self._annotators)
        return self._keyed(record, row)

    def _keyed(self, record: Record, row: Row) -> Document:
        layout, source = self._layout, self._source
        document = described(record, source, self._passages)
        document.offsets, document.has_inclusive_ends = layout.offsets, layout.has_inclusive_ends
        if layout.name == "by type":
            if usual := [name for name in keys.PLAIN_ENTITIES if held_by(name, {name: record.get(name)})]:
                raise InputError(f"it has spans under `{usual[0]}`, but the first rows list theirs by type.")
            read_value(document, {name: value for name, value in record.items() if name not in keys.DESCRIBING})
            return document
        if is_entity(record) and "start" in record and layout.key not in record:
            raise InputError(f"{show(record)} is one span, where a document with a list of them is wanted.")
        if not record.keys() <= layout.settled_keys:
            layout.check(record, source)
        document.fields = self._other_fields(record, document)
        if (value := self._value_in(record)) is not _NOTHING:
            self._has_key = True
            items = read_value(document, value)
            if value is None and source.has_replies and source.side == "predicted":
                document.notices = [refusals.FAILED_REQUESTS()]
            self._has_predictions = self._has_predictions or bool(document.spans or document.notices or document.reply)
            self._read_relations(document, record, items)
            document.given = _given(record, len(document.spans))
            document.span_fields = record.get(keys.SPAN_ATTRIBUTES) or document.span_fields
        elif not record:
            self._has_key = True
        elif not is_rejected(record):
            self._keyless = self._keyless or row
            document.notices = [remarks.NO_KEY(side=source.side, key=layout.key or "spans")]
        if is_rejected(record):  # Prodigy's annotator passed the task over, or rejected it.
            if source.side != "predicted":
                document.is_skipped = True
            elif document.spans:
                document.notices = [*document.notices, remarks.REJECTED(len(document.spans), side=source.side)]
                document = Document(source, document.id, document.text, [], notices=document.notices)
        return document

    def _value_in(self, record: Record) -> Json:
        if self._layout.key not in record and (value := at_path(record, self._layout.key or "")) is not None:
            return value
        groups = record.get("spans")
        holder = groups if self._layout.key not in record and isinstance(groups, Mapping) else record
        return holder.get(self._layout.key, _NOTHING)  # type: ignore[arg-type]

    def _other_fields(self, record: Record, document: Document) -> dict[str, Json]:
        used = {
            self._layout.key,
            "relations",
            "id",
            "text",
            "title_end",
            keys.SPAN_ATTRIBUTES,
            *keys.TOKENS,
            *["given"] * _has_indices(record),
        }
        fields = {name: value for name, value in record.items() if name not in used}
        if not self._source.wants_details:
            return fields
        # A second set of spans would make the output unclear, and passages would be taken for BioC's.
        lost = [name for name in fields if held_by(name, record) or name in ("passages", *keys.PREDICTED_RELATIONS)]
        document.details = [f"the key `{name}`" for name in lost]
        repeats: tuple[Json, ...] = (document.id, document.text, None, [], {})
        return {name: value for name, value in fields.items() if name not in lost and not _is_among(value, repeats)}

    def _read_relations(self, document: Document, record: Record, items: Sequence[Json]) -> None:
        """Read this side's relations. Where a record holds both sides, its `relations` are the gold's."""
        is_apart = self._source.side == "predicted" and self._layout.key not in keys.ENTITIES
        gold_key = self._source.gold and self._source.gold.chosen_key
        is_beside_gold = self._source.side == "predicted" and gold_key != self._layout.key and gold_key in record
        has_both = is_beside_gold or (is_apart and not record.keys().isdisjoint(keys.ENTITIES))
        names = [
            *(keys.PREDICTED_RELATIONS if self._source.side == "predicted" else ()),
            *["relations"] * (not has_both),
        ]
        relations = next((record[name] for name in names if name in record), None)
        if has_both and relations is None and isinstance(record.get(str(self._layout.key)), list):
            advice = "Put the system's under `predicted_relations`."
            document.add_fault("relations", f"its `relations` go with the gold's spans. {advice}")
        elif relations is not None and (not hasattr(relations, "__len__") or len(relations)):
            read_relations(document, relations, items)

    def conclude(self, first: Row) -> None:
        """Refuse the faults that show only once the whole file has been read."""
        layout, source = self._layout, self._source
        if self._keyless and not self._has_key:
            wanted = f"`{source.key}`" if source.key else "`spans`, `entities` or `ents`"
            found = f"its keys are {show(list(as_record(self._keyless.value)), 200)}"
            raise self._keyless.error(source, f"no document has {wanted}; {found}. {source.advice('key')}")
        if layout.gold_key and not self._has_predictions and not source.key and first.where:
            raise InputError(
                f"{source.name} has spans under `{layout.gold_key}`, and its `{layout.key}` are empty in every row, so "
                f"it is unclear which are the predictions. {source.advice('key', layout.gold_key)} "
                f"If the system found nothing: {source.advice('key', layout.key)}"
            )
        if source.annotator is not None and source.annotator not in self._annotators:
            have = f"It has {', '.join(sorted(self._annotators))}" if self._annotators else "It is for Label Studio"
            raise InputError(f"{source.name} has nothing for {source.flag('annotator', source.annotator)}. {have}.")


def _has_indices(record: Record) -> bool:
    return isinstance(indices := record.get("given"), list) and all(type(index) is int for index in indices)


def _given(record: Record, spans: int) -> Sequence[int]:
    """Return the indices of the spans that count as mentions on neither side."""
    indices: Sequence[int] = record["given"] if _has_indices(record) else ()
    if not all(0 <= index < spans for index in indices):
        raise InputError(f"its `given` is {show(indices)}, but must list indices of its {spans} spans, from 0.")
    return indices


def _is_among(value: Json, others: Iterable[Json]) -> bool:
    return any(type(value) is type(other) and value == other for other in others)


def described(record: Record, source: Source, passages: Passages | None = None) -> Document:
    """Return a document with a record's id, text and tokens, and as yet no spans."""
    key, text, tokens = record.get("id"), record.get("text"), None
    if key is None:
        key = next((record[name] for name in keys.IDS if record.get(name) is not None), None)
        if "sent_id" in record and "doc_id" in record and not str(key).startswith(str(record["doc_id"])):
            key = f"{record['doc_id']}-{key}"  # Sentences may be numbered within each document.
    if "passages" in record and text is None:
        key, text = record.get("document_id", key), _joined(record["passages"], passages or Passages())
    if type(text) is not str:
        text = next((str(record[name]) for name in keys.TEXTS if isinstance(record.get(name), str)), None)
    for name in keys.TOKENS:
        if name in record and tokens is None:
            tokens = _words(record[name], text)
    document = Document(source, None if key is None else str(key), text, [], tokens=tokens)
    document.title_end = record["title_end"] if type(record.get("title_end")) is int else None
    return document


def _joined(records: Json, passages: Passages) -> str | None:
    """Return the text of BigBio's passages, each at its offset."""
    try:
        parts = [
            (int(start), str(part))
            for passage in records
            for (start, _), part in zip(passage["offsets"], passage["text"], strict=True)
        ]
    except (LookupError, TypeError, ValueError):
        return None
    return passages.joined(parts) or None


def _words(tokens: Json, text: str | None) -> list[str] | None:
    def word(token: Json) -> str:
        """Return a token's text. Prodigy and spaCy write tokens as objects."""
        return token if isinstance(token, str) else token.get("text") or (text or "")[token["start"] : token["end"]]

    try:
        return None if isinstance(tokens, str) else list(map(word, tokens))
    except (AttributeError, LookupError, TypeError):
        return None
