"""Documents from Python's objects: a parser's examples, a plug-in's answers, and lists that are held in memory."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from biotester import InputError
from biotester.spans.document import Document
from biotester.spans.examples import SpanDocument, as_example, from_span_document, take_marks
from biotester.spans.formats import docbin, records
from biotester.spans.formats.entities import is_entity, is_rejected
from biotester.spans.formats.inference import Row, usual_layout
from biotester.spans.source import Source
from biotester.toolkit import Example, data_frame, field, show


def plugin_source(side: str) -> Source:
    """Return the source of a plug-in's answers."""
    return Source(side, "the prediction" if side == "predicted" else "", settings_by="nothing")


_EXAMPLES = plugin_source("gold")


def from_example(example: Example, number: int) -> Document:
    """Return a document with the example's id and text, but no spans, which the labeler gives."""
    fields, is_skipped = example.fields if isinstance(example, SpanDocument) else example, is_rejected(example)
    marked = example if isinstance(example, SpanDocument) else None
    if isinstance(example, str):
        example = {"text": example}
    elif not isinstance(example, Mapping):
        example = {name: field(example, name) for name in ("id", "text", "tokens")}
    document = records.described(example, _EXAMPLES)
    document.fields, document.is_skipped = None if isinstance(fields, str) else fields, is_skipped
    if marked:
        take_marks(document, marked)
    document.where = f"document {show(document.id)}" if document.id else f"document {number + 1}"
    return document


def labelled(example: Document, gold: Document) -> Document:
    """Return the labeler's answer, completed with what only the example knows, such as the id and the text."""
    with_text = example if gold.plain_text is None else gold
    return replace(
        gold,
        id=example.id,
        text=with_text.text,
        tokens=with_text.tokens,
        where=example.where,
        fields=example.fields or gold.fields,
        format=gold.format or example.format,
        unannotated=gold.unannotated or example.unannotated,
        faults=gold.faults or example.faults,
        is_skipped=gold.is_skipped or example.is_skipped,
    )


def from_answer(answer: Example, side: str, *, with_attributes: bool = True) -> Document:
    """Return a classifier's or a labeler's answer as a document. Each answer may have a layout of its own."""
    source = plugin_source(side)
    source.wants_attributes = with_attributes
    if answer is None:
        raise InputError("found None where a document's spans are wanted. For none, give an empty list.")
    rows, layout = [Row("", None, answer)], usual_layout(answer)
    return next(records.documents(rows, source, layout) if layout else _documents(rows, source))


def plain_answer(answer: Example) -> Example:
    """Return a classifier's answer without any of spaCy's or Java's objects, which cannot be pickled."""
    first = answer[0] if isinstance(answer, list | tuple) and answer else answer
    if isinstance(first, str | list | tuple | dict | SpanDocument | None):
        return answer
    try:
        return as_example(document := from_answer(answer, "predicted"), document)
    except InputError:  # The rules refuse it in their turn, and then name the example.
        return answer


def _documents(rows: Iterable[Row], source: Source) -> Iterator[Document]:
    def ready(row: Row) -> Row:
        try:
            if isinstance(row.value, SpanDocument):
                return row._replace(value=from_span_document(row.value, source))
            if docbin.is_doc(row.value):
                return row._replace(value=docbin.document_of(row.value, source, group))
        except InputError as error:
            raise row.error(source, error) from error
        return row

    rows = list(rows) if source.settings_by == "nothing" else rows
    sample, rows = docbin.sampled(rows, lambda row: row.value)
    group = docbin.group_of(sample, source)
    return records.documents(map(ready, rows), source)


def documents_in(given: Example, source: Source) -> Iterator[Document]:
    """Yield the documents of a list, of a mapping from their ids, or of a data frame with one in each row."""
    side = source.side
    if (frame := data_frame(given)) is not None:
        given = frame.iter_rows(named=True)
    if isinstance(given, bytes) or docbin.is_doc(given) or not isinstance(given, Iterable):
        raise InputError(
            f"{side} is {show(given)}, but must be a path or a list of documents. For one, write [{side}]."
        )

    def rows() -> Iterator[Row]:
        members = given.items() if isinstance(given, Mapping) else ((None, member) for member in given)
        for number, (name, member) in enumerate(members, 1):
            row = Row(f"document {number if name is None else show(name)}", None if name is None else str(name), member)
            if not isinstance(member, Mapping) and is_entity(member):
                problem = f"found the span {show(member)} where a list of them is wanted. For one, write [{side}]."
                raise row.error(source, problem)
            yield row

    return _documents(rows(), source)
