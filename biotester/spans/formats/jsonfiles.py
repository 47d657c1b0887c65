"""Files of JSON and of JSON Lines, whose records are documents of any of the known shapes."""

from collections.abc import Iterable, Iterator

from biotester.core.counts import Json
from biotester.core.errors import InputError, show
from biotester.files.jsonfiles import parse_json, read_json_lines
from biotester.files.text import read_chunks
from biotester.spans.annotated import Annotated
from biotester.spans.formats import bioc, records
from biotester.spans.formats.entities import is_entity
from biotester.spans.formats.source import Source

#: Keys under which a whole file may list its documents.
_WRAPPERS = "documents", "PubTator3", "data", "examples"


def read_lines(source: Source) -> Iterator[Annotated]:
    lines = read_json_lines(source.path, source.encoding)
    return _documents(source, ((f"line {number}", None, record) for number, record in lines))


def read_whole(source: Source) -> Iterator[Annotated]:
    content = b"".join(read_chunks(source.path, source.encoding))
    value = parse_json(content, source.path) if content.strip() else []
    del content
    if isinstance(value, dict) and _is_by_id(value):
        return _documents(source, ((f"document {show(key)}", key, record) for key, record in value.items()))
    is_one = not isinstance(value, list) or (bool(value) and is_entity(value[0]) and not _has_entities(value[0]))
    listed = [value] if is_one else value
    return _documents(source, ((f"document {number}", None, record) for number, record in enumerate(listed, 1)))


def _has_entities(value: Json) -> bool:
    return isinstance(value, dict) and not {"spans", "entities", "ents"}.isdisjoint(value)


def _is_by_id(value: dict[str, Json]) -> bool:
    """As against one document, which may be `{type: [strings]}`."""
    if not value or _has_entities(value) or not {*_WRAPPERS, "passages", "text", "tokens"}.isdisjoint(value):
        return False
    return not all(isinstance(member, list) and all(isinstance(s, str) for s in member) for member in value.values())


def _members(record: Json) -> list[Json] | None:
    """The documents of a collection, or None if it is one document."""
    if isinstance(record, list):
        is_collection = (
            bool(record) and isinstance(record[0], dict) and (_has_entities(record[0]) or not is_entity(record[0]))
        )
        return (
            record
            if is_collection and not {"text", "tokens", "data", "passages", "documents"}.isdisjoint(record[0])
            else None
        )
    if not isinstance(record, dict) or "spans" in record:
        return None
    return next((record[name] for name in _WRAPPERS if isinstance(record.get(name), list)), None)


def _flattened(found: Iterable[tuple[str, str | None, Json]]) -> Iterator[tuple[str, str | None, Json]]:
    for each in found:
        where, _, record = each
        if (type(record) is dict and "text" in record) or (members := _members(record)) is None:
            yield each
        else:
            outer = f"{where}, " if where.startswith("line") else ""
            yield from _flattened(
                (f"{outer}document {number}", None, member) for number, member in enumerate(members, 1)
            )


def _documents(source: Source, found: Iterable[tuple[str, str | None, Json]]) -> Iterator[Annotated]:
    name, keyless, has_key = source.name, "", False
    for where, key, record in _flattened(found):
        if type(record) is dict and "passages" in record and not _has_entities(record):
            document = bioc.document_of(record, name, where, source.offsets)
        else:
            try:
                document = records.from_record(record, source.side, source.key, source.scheme)
            except InputError as error:
                raise InputError(f"{name}, {where}: {error}") from error
            document.source, document.where, document.id = name, where, key or document.id
            if source.side == "input" and isinstance(record, dict) and not record.keys() <= records.CONVERTED:
                document.notes = [*document.notes, "other keys"]
        if records.HAS_NO_KEY not in document.notes:
            has_key = True
        elif not keyless:
            keyless = f"{where} has the keys {show(list(record), 200)}"
        yield document
    if keyless and not has_key:
        wanted = f"`{source.key}`" if source.key else "`spans`, `entities` or `ents`"
        raise InputError(f"{name}: no document has {wanted}; {keyless}. Name the key with --{source.side}-key.")
