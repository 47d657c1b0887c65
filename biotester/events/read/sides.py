"""Reading the documents of the gold or the predictions, from standoff or from JSON Lines."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from biotester import Collector, InputError
from biotester.events.event import EventDocument, Events
from biotester.events.read import records, standoff
from biotester.mentions.documents import check_no_other_gold, check_no_other_predictions
from biotester.spans.alignment import Aligner
from biotester.spans.document import Document
from biotester.spans.formats.folders import files_in
from biotester.spans.read import file_source
from biotester.spans.remarks import UNREAD
from biotester.spans.source import Source
from biotester.toolkit import Encoding, Json, StrPath, display_name, plain_suffix, read_json_lines, show

_STANDOFF = {".a2": "bionlp", ".a1": "bionlp", ".ann": "brat"}
_WINDOW_IDS = "wnd_id", "sent_id"
_READ_KEYS = "tokens", "text", records.EVENTS, records.MENTIONS, records.EQUIVALENTS


class Side(NamedTuple):
    """One side of a document, with its events."""

    document: EventDocument
    events: Events
    place: str

    @property
    def id(self) -> str | None:
        return self.document.id


def standoff_source(side: str, path: StrPath, encoding: Encoding) -> Source | None:
    """Return the source of a standoff file or folder, or None for any other file, which is read as JSON Lines."""
    found = (suffix for suffix in _STANDOFF if files_in(path, suffix)) if os.path.isdir(path) else [plain_suffix(path)]
    if layouts := {_STANDOFF[suffix] for suffix in found if suffix in _STANDOFF}:
        if len(layouts) > 1:
            raise InputError(f"{os.fspath(path)} has both .ann files and .a1 or .a2 files. Keep one kind in it.")
        return file_source(side, path, encoding=encoding, layout=layouts.pop(), settings_by="nothing")
    if os.path.isdir(path):
        raise InputError(f"{os.fspath(path)} is a folder without .a2 or .ann files. Check the path.")
    return None


def standoff_sides(gold: Document, predicted: Document | None, collector: Collector) -> list[Side]:
    """Return the gold's side and that of any prediction, with their offsets checked against one text."""
    aligner = Aligner(as_written=False)
    aligned = aligner.pair(gold, predicted) if predicted else [aligner.alone(gold)]
    collector.notices(notice for notice in aligner.notices if notice.kind != UNREAD)
    for name, count in aligner.tallies.items():
        collector.tally(name, count)
    document = EventDocument(gold.id, aligned[0].text)
    return [Side(document, standoff.events_of(side, collector), side.place) for side in aligned]


def json_sides(side: str, path: StrPath, encoding: Encoding) -> Iterator[Side]:
    place = ""
    for number, record in read_json_lines(path, encoding):
        place = f"{display_name(path)}, line {number}"
        try:
            document = document_of(record)
            if side == "predicted":
                check_no_other_predictions(record, records.EVENTS, records.EVENTS, "event")
            else:
                check_no_other_gold(record, records.EVENTS)
            yield Side(document, records.events_in(record), place)
        except InputError as error:
            raise InputError(f"{place}: {error}") from None
    if not place:
        raise InputError(f"{display_name(path)} holds no documents.")


def document_of(record: Json) -> EventDocument:
    if not isinstance(record, dict):
        raise InputError(f"found {show(record)}, where an object is wanted on each line.")
    window = next((record[name] for name in _WINDOW_IDS if record.get(name) is not None), None)
    names = [str(name) for name in (record.get("doc_id", record.get("id")), window) if name is not None]
    if len(names) == 2 and names[1].startswith((f"{names[0]}_", f"{names[0]}-")):
        del names[0]  # The window's id already names its document.
    if not names:
        raise InputError("it has no id. Give each line a `doc_id`, and a `wnd_id` or `sent_id` if that repeats.")
    fields = {name: value for name, value in record.items() if name not in _READ_KEYS}
    if record.get("offsets") == "characters":
        return EventDocument("/".join(names), record.get("text"), fields=fields)
    if not isinstance(written := record.get("tokens"), list | None):
        raise InputError(f"its `tokens` are {show(written)}, but must be a list.")
    tokens = None if written is None else list(map(str, written))
    return EventDocument("/".join(names), None if tokens is None else " ".join(tokens), tokens, "tokens", fields=fields)


def check_offsets(side: Events, document: EventDocument) -> None:
    """Refuse a mention that ends past a document's tokens or its text."""
    whole = document.tokens if document.offsets == "tokens" else document.text
    if whole is not None and (past := [mention for mention in side.mentions if mention[1] > len(whole)]):
        raise InputError(
            f"the span {past[0][0]}-{past[0][1]} ends past the document's {len(whole)} {document.offsets}. "
            f"Offsets count its {document.offsets} from 0, and an end is exclusive."
        )
