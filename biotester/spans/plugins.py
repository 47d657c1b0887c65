"""The built-in parser of documents with spans, and the labeler that gives their gold."""

import os
from collections.abc import Iterator
from itertools import starmap

from biotester import InputError, Labeler, Parser
from biotester.replies.items import GoldTypes
from biotester.spans.document import Document
from biotester.spans.examples import SpanDocument, as_example
from biotester.spans.formats.keys import SPAN_ATTRIBUTES
from biotester.spans.read import file_source, read_documents
from biotester.spans.replies import gold_types_of
from biotester.spans.single_source import aligned_documents
from biotester.toolkit import Encoding, Example, Notices, StrPath, field, show

_SETTINGS = "format", "offsets", "key", "column", "annotator", "scheme"


class SpanParser(Parser):
    """A [`SpanDocument`][biotester.SpanDocument] for each document of a file or folder, in any format of spans.

    Args:
        source: The file or folder.
        *settings: How to read it, as in `offsets=utf-16`. The names are `format`, `offsets`, `key`, `column`,
            `annotator` and `scheme`, and mean what [`score_spans`][biotester.score_spans] says of the gold's.
        encoding: Its encoding, if it is not UTF-8.

    Examples:
        >>> document = SpanParser("fixtures/spans/gold.jsonl").next()
        >>> document.id, document.spans[0][:3]
        ('d1', (0, 8, 'Drug'))
    """

    #: These are all the types that the source has, once a first pass has checked it.
    _gold_types: GoldTypes | None = None

    def __init__(self, source: StrPath, *settings: str, encoding: Encoding = None) -> None:
        self.source, self._encoding = os.fspath(source), encoding
        self._settings: dict[str, str] = {}
        for setting in settings:
            name, _, value = setting.partition("=")
            if name not in _SETTINGS or not value:
                raise InputError(f"{show(setting)} is no setting of SpanParser. Write it like offsets=utf-16.")
            if self._settings.setdefault(name, value) != value:
                raise InputError(
                    f"SpanParser is given both {name}={self._settings[name]} and {name}={value}. Give one."
                )

    def __iter__(self) -> Iterator[SpanDocument]:
        # A fault in the offsets may show only at the end, and a model may run for hours before that.
        if not self._gold_types and (os.path.isfile(self.source) or os.path.isdir(self.source)):
            self._gold_types = gold_types_of(document for document, _ in self._documents())
        return starmap(as_example, self._documents())

    def _documents(self) -> Iterator[tuple[Document, Document]]:
        """Yield each document with checked offsets, and as it was read."""
        source = file_source(
            "gold", self.source, encoding=self._encoding, settings_by="parser arguments", **self._settings
        )
        source.wants_attributes, found = True, Notices()
        for read, document in aligned_documents(read_documents(source), source, found):
            if document.text is None:
                raise InputError(f"{read.place}: it has no text to give to a model.")
            yield document, read
        self.notices = [*source.notices, *found]


class GoldSpans(Labeler):
    """Answers with a document's own `spans` and `relations`.

    Examples:
        >>> GoldSpans().annotations({"text": "Ada left.", "spans": [(0, 3, "PER")]})
        {'spans': [(0, 3, 'PER')], 'relations': []}
    """

    def annotations(self, document: Example) -> Example:
        spans = field(document, "spans")
        if spans is None or hasattr(document, "ents"):
            return document  # Its format may keep the spans under another key.
        given = {"given": list(indices)} if (indices := field(document, "given")) else {}
        has_attributes = isinstance(document, SpanDocument) and document.attributes
        attributes = {SPAN_ATTRIBUTES: document.attributes} if has_attributes else {}
        return {"spans": spans, "relations": list(field(document, "relations", ())), **given, **attributes}
