"""spaCy's documents, in memory or in a .spacy file. Reading a file needs the `spacy` extra."""

import zlib
from collections.abc import Iterator
from typing import Any

from biotester.core.errors import InputError, missing_extra
from biotester.files.text import check_unpacked_size
from biotester.spans.annotated import Annotated
from biotester.spans.formats.entities import entity_of, set_entities
from biotester.spans.formats.source import Source


def is_doc(value: object) -> bool:
    return hasattr(value, "ents") and hasattr(value, "user_data")


def document_of(doc: Any, side: str, key: str | None) -> Annotated:
    """Its `ents`, or else its only group of spans."""
    groups = list(doc.spans)
    if key is None and not doc.has_annotation("ENT_IOB") and groups:
        key = groups[0] if len(groups) == 1 else ""
    if key is not None and key not in groups and (groups or doc.ents):
        raise InputError(
            f"its groups of spans are {', '.join(groups) or 'none'}. Choose one with --{side or 'gold'}-key."
        )
    spans = doc.ents if key is None else doc.spans.get(key, ())
    document = Annotated(None, doc.text, [], tokens=[token.text for token in doc if not token.is_space])
    try:
        set_entities(document, [entity_of(span) for span in spans])
    except InputError as error:
        raise InputError(f"a span {error}") from None
    return document


def read(source: Source) -> Iterator[Annotated]:
    try:
        from spacy.tokens import DocBin
        from spacy.vocab import Vocab
    except ImportError:
        raise missing_extra("Reading a .spacy file", "spacy") from None
    try:
        with open(source.path, "rb") as file:
            content = file.read()
        _check_size(content, source.name)
        docs = DocBin().from_bytes(content).get_docs(Vocab())
    except OSError as error:
        raise InputError(f"{source.name}: cannot be read ({error.strerror}). Check the path.") from error
    except (ValueError, TypeError, LookupError, zlib.error) as error:
        raise InputError(f"{source.name} is cut or damaged, or is no DocBin of spaCy's.") from error
    for number, doc in enumerate(docs, 1):
        try:
            document = document_of(doc, source.side, source.key)
        except InputError as error:
            raise InputError(f"{source.name}, document {number}: {error}") from error
        document.source, document.where = source.name, f"document {number}"
        yield document


def _check_size(content: bytes, name: str) -> None:
    """spaCy would unpack it all at once."""
    unpacker, size = zlib.decompressobj(), 0
    for start in range(0, len(content), 1 << 14):
        size += len(unpacker.decompress(content[start : start + (1 << 14)]))
        check_unpacked_size(name, size, len(content))
