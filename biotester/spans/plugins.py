"""The built-in parser of documents with spans, and the labeler that gives their gold."""

import os
from collections.abc import Iterator

from biotester.core.errors import InputError, show
from biotester.core.examples import Example, field
from biotester.core.interfaces import Labeler, Parser
from biotester.core.paths import Encoding, StrPath
from biotester.spans.document import SpanDocument
from biotester.spans.formats.source import Source
from biotester.spans.notes import Notes
from biotester.spans.objects import as_document
from biotester.spans.offsets import checked_unit, refuse_causes
from biotester.spans.reading import read_documents
from biotester.spans.settling import settle_alone

_SETTINGS = "format", "offsets", "key", "column", "scheme"


class SpanParser(Parser):
    """A [`SpanDocument`][biotester.SpanDocument] for each document of a file or folder, in any format of spans.

    Args:
        source: The file or folder.
        *settings: How to read it, as in `offsets=utf-16`. The names are `format`, `offsets`, `key`, `column` and
            `scheme`, and mean what [`score_spans`][biotester.score_spans] says of the gold's.
        encoding: Its encoding, if it is not UTF-8.

    Examples:
        >>> document = SpanParser("fixtures/spans/gold.jsonl").next()
        >>> document.id, document.spans[0][:3]
        ('d1', (0, 8, 'Drug'))
    """

    def __init__(self, source: StrPath, *settings: str, encoding: Encoding = None) -> None:
        self.source, self._encoding = os.fspath(source), encoding
        self._settings: dict[str, str] = {}
        for setting in settings:
            name, _, value = setting.removeprefix("gold-").partition("=")
            if name not in _SETTINGS or not value:
                raise InputError(f"{show(setting)} is no setting of SpanParser. Write it like offsets=utf-16.")
            self._settings[name] = value

    def __iter__(self) -> Iterator[SpanDocument]:
        given, notes = self._settings, Notes()
        source = Source(self.source, "gold", given.get("format"), checked_unit("offsets", given.get("offsets")))
        source.key, source.column, source.encoding = given.get("key"), given.get("column"), self._encoding
        source.scheme = given.get("scheme", source.scheme)
        try:
            # A fault in the offsets may show only at the end, and a model may run for hours before that.
            if os.path.isfile(self.source) or os.path.isdir(self.source):
                for _ in self._documents(source, Notes()):
                    pass
                source.notices.clear()
            yield from self._documents(source, notes)
        except InputError as error:
            raise InputError(_with_settings(str(error))) from error
        self.notices = list(map(_with_settings, (*source.notices, *notes.notices())))

    def _documents(self, source: Source, notes: Notes) -> Iterator[SpanDocument]:
        for document in read_documents(source):
            if document.is_skipped:
                notes.add("gold", "skipped", document.place)
                continue
            side = settle_alone(document, "gold", notes)
            if side.text is None:
                raise InputError(f"{document.place}: it has no text to give to a model.")
            if document.relation_fault:
                notes.add("gold", "unread relations", document.place)
            yield as_document(side, as_strings=True)
        refuse_causes(notes)


def _with_settings(message: str) -> str:
    """A live run has no flags for reading."""
    for name in _SETTINGS:
        message = message.replace(f"--gold-{name} ", f"--parser-arg {name}=").replace(
            f"--gold-{name}", f"--parser-arg {name}=..."
        )
    return message


class GoldSpans(Labeler):
    """Answers with a document's own `spans` and `relations`.

    Examples:
        >>> GoldSpans().annotations({"text": "Ada left.", "spans": [(0, 3, "PER")]})
        {'spans': [(0, 3, 'PER')], 'relations': []}
    """

    def annotations(self, document: Example) -> Example:
        spans = field(document, "spans")
        if spans is None or hasattr(document, "ents"):
            return document  # its format may have another key
        return {"spans": spans, "relations": list(field(document, "relations", ()))}
