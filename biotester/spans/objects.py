"""Between Python's objects and the documents that the rules count."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields, replace

from biotester.core.counts import Json
from biotester.core.errors import InputError, show
from biotester.core.examples import Example, field
from biotester.spans.annotated import Annotated, concept_ids
from biotester.spans.document import Span, SpanDocument
from biotester.spans.formats import docbin, records
from biotester.spans.formats.entities import is_entity
from biotester.spans.settling import Settled


def from_example(example: Example, number: int) -> Annotated:
    """Its id and text; the labeler gives its spans."""
    own = field(example, "fields") if isinstance(example, SpanDocument) else example
    if isinstance(example, str):
        example = {"text": example}
    elif not isinstance(example, Mapping):
        example = {name: field(example, name) for name in ("id", "text", "tokens")}
    document = records.described(example)
    document.fields = None if isinstance(own, str) else own
    document.where = f"document {show(document.id)}" if document.id else f"document {number + 1}"
    return document


def from_answer(answer: Example, *, is_gold: bool = False) -> Annotated:
    if answer is None or (is_gold and isinstance(answer, str) and not answer.lstrip().startswith(("[", "{"))):
        raise InputError(f"found {show(answer)} where a document's spans are wanted. For none, give an empty list.")
    document = _from_object(answer, "gold" if is_gold else "predicted", None)
    if records.HAS_NO_KEY in document.notes:
        raise InputError(f"{show(answer)} has no `spans`, `entities` or `ents`.")
    return document


def _from_object(value: Example, side: str, key: str | None) -> Annotated:
    if type(value) not in (list, dict):
        if docbin.is_doc(value):
            return docbin.document_of(value, side, key)
        if isinstance(value, SpanDocument):
            record = {each.name: getattr(value, each.name) for each in fields(value) if each.name != "fields"}
            return replace(records.from_record(record, side, key), fields=value.fields)
    document = records.from_record(value, side, key)
    if side == "gold" and "no JSON" in document.notes:
        raise InputError(f"found {show(value)} where a document's spans are wanted.")
    return document


def documents_in(given: Example, side: str, key: str | None, offsets: str | None) -> Iterator[Annotated]:
    """Of a list of documents, or of a mapping from their ids."""
    if hasattr(given, "to_dict") and hasattr(given, "columns"):  # a data frame has one in each row
        given = given.to_dicts() if hasattr(given, "to_dicts") else given.to_dict("records")
    if isinstance(given, bytes) or docbin.is_doc(given) or not isinstance(given, Iterable):
        raise InputError(
            f"{side} is {show(given)}, but must be a path or a list of documents. For one, write [{side}]."
        )
    members = given.items() if isinstance(given, Mapping) else ((None, member) for member in given)
    number, has_key = 0, False
    for number, (name, member) in enumerate(members, 1):
        where = f"document {number if name is None else show(name)}"
        try:
            if not isinstance(member, Mapping) and is_entity(member):
                raise InputError(
                    f"found the span {show(member)} where a list of them is wanted. For one, write [{side}]."
                )
            document = _from_object(member, side, key)
        except InputError as error:
            raise InputError(f"{side}, {where}: {error}") from error
        document.source, document.where, document.offsets = side, where, document.offsets or offsets
        document.id = document.id if name is None else str(name)
        has_key = has_key or records.HAS_NO_KEY not in document.notes
        yield document
    if not has_key:
        wanted = f"`{key}`" if key else "`spans`, `entities` or `ents`"
        problem = f"no document has {wanted}. Name the key with {side}_key=" if number else "it holds no documents"
        raise InputError(f"{side}: {problem}.")


def as_document(side: Settled, *, as_strings: bool | None) -> SpanDocument:
    """`as_strings` says whether generated strings stay so. With None they do if one of them has no place."""
    document, spans = side.document, []
    if as_strings is None:
        as_strings = any(mention[0] < 0 for mention in side.spans)
    for index, (given, mention) in enumerate(zip(document.spans, side.spans, strict=True)):
        ids = concept_ids(document.concepts[index], as_written=True) if document.concepts else []
        if mention[0] < 0 or (given[0] < 0 and as_strings):
            spans.append(Span(None, None, mention[2], (), ids, document.quotes[index]))
        else:
            quote = document.quotes[index] if side.text is None and document.quotes else None
            spans.append(Span(mention[0], mention[1], mention[2], mention[3:], ids, quote))
    relations = [{"type": kind, "head": _end(head), "tail": _end(tail)} for kind, head, tail in document.relations]
    return SpanDocument(document.id, side.text, spans, relations, document.tokens, document.fields)


def _end(end: int | str) -> Json:
    return {"concept": end} if isinstance(end, str) else end


def as_line(document: SpanDocument) -> str:
    """JSON Lines that read back as the same document."""

    def filled(values: Mapping[str, Json]) -> dict[str, Json]:
        return {name: value for name, value in values.items() if value not in (None, (), [])}

    spans = [
        filled({"start": start, "end": end, "label": kind, "text": text, "fragments": parts, "concepts": ids})
        for start, end, kind, parts, ids, text in document.spans
    ]
    record = {
        **filled({"id": document.id, "text": document.text, "tokens": document.tokens}),
        "spans": spans,
        **filled({"relations": document.relations}),
    }
    line = json.dumps(record, ensure_ascii=False)
    return line.encode(errors="backslashreplace").decode() + "\n"  # half a surrogate pair stays an escape
