"""Converting spans from any format to columns, JSON Lines, brat or PubTator."""

import os
import shutil
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from biotester.core.errors import InputError, plural, show
from biotester.core.paths import Encoding, StrPath, atomic_text, draft_beside
from biotester.files.text import plain_suffix
from biotester.segments.tags import scheme_named
from biotester.spans import writing
from biotester.spans.annotated import Annotated
from biotester.spans.document import SpanDocument
from biotester.spans.formats.source import Source
from biotester.spans.notes import Notes
from biotester.spans.objects import as_document, as_line
from biotester.spans.offsets import checked_unit, refuse_causes
from biotester.spans.pairing import each_once
from biotester.spans.reading import format_named, format_of, read_documents
from biotester.spans.settling import settle_alone

_TARGETS = {
    "conll": (".conll", ".conllu", ".tsv", ".txt", ".bio", ".iob", ".iob2", ".bioes", ".iobes", ".bilou"),
    "jsonl": (".jsonl", ".ndjson", ".jsonlines"),
    "pubtator": (".pubtator",),
    "brat": ("",),
}


def convert_spans(
    input: StrPath,
    output: StrPath,
    *,
    output_format: str | None = None,
    scheme: str | None = None,
    lossy: bool = False,
    input_format: str | None = None,
    input_offsets: str | None = None,
    input_key: str | None = None,
    input_column: int | str | None = None,
    input_scheme: str | None = None,
    encoding: Encoding = None,
) -> list[str]:
    """Write spans or tags in another format or scheme. Nothing is written unless all of it can be.

    Args:
        input: A file or folder in any format that `biotester spans` reads.
        output: A .conll, .jsonl or .pubtator file, or a new folder for brat.
        output_format: One of conll, jsonl, pubtator, brat; by default what the output's name suggests.
        scheme: The scheme of the tags that are written; by default iob2.
        lossy: Leave out what the output cannot hold, and count it in a notice.
        input_format: One of brat, pubtator, bioc, json, jsonl, spacy, conll; by default what the file looks like.
        input_offsets: What its offsets count, if not characters: utf-16, bytes, inclusive, lf, crlf or tokens.
        input_key: The key of JSON, or the group of spaCy's, that holds its spans.
        input_column: In a column file, where its tags are: a number from 1, a negative one, or a heading.
        input_scheme: How its tags make spans; by default lenient, which repairs ill-formed ones.
        encoding: The input's encoding, if it is not UTF-8. The output is UTF-8.

    Returns:
        Notices of whatever was left out or assumed.

    Raises:
        InputError: If the output cannot hold something, unless `lossy` is set.

    Examples:
        >>> convert_spans("fixtures/segments/news.conll", "news.jsonl")
        []
    """
    unit = checked_unit("--input-offsets", input_offsets)
    source = Source(input, "input", input_format, unit, input_key, input_column, input_scheme or "lenient", encoding)
    target = _target(output, output_format)
    if scheme and target != "conll":
        raise InputError(f"--scheme is that of the tags that are written, and {target} has none. See --input-scheme.")
    if os.path.exists(output) and os.path.exists(input) and os.path.samefile(input, output):
        raise InputError(f"{output} is also the input, and would be lost. Choose another name.")
    conversion = _Conversion(source, target, lossy)
    if target == "brat":
        conversion.write_folder(Path(output))
    else:
        with atomic_text(output) as out:
            out.writelines(conversion.tags(scheme_named(scheme or "iob2")) if target == "conll" else conversion.lines())
    return conversion.notices()


def _target(output: StrPath, given: str | None) -> str:
    named = given and format_named("--output-format", given)
    target = named or next((name for name, suffixes in _TARGETS.items() if plain_suffix(output) in suffixes), None)
    if target not in _TARGETS:
        problem = f"{named} cannot be written" if named else f"the name {output} does not say what to write"
        raise InputError(f"{problem}. Say --output-format with one of {', '.join(_TARGETS)}.")
    return target


class _Conversion:
    def __init__(self, source: Source, target: str, lossy: bool) -> None:
        self._source, self._target, self._lossy = source, target, lossy
        self._notes, self._lost = Notes(), Counter[str]()

    def notices(self) -> list[str]:
        lost = [f"left out {plural(count, 'time')}: {what}." for what, count in self._lost.items()]
        return [*self._source.notices, *self._notes.notices(), *lost]

    def _lose(self, what: str, example: str) -> None:
        if not self._lossy:
            raise InputError(f"{self._target} cannot hold {what}, such as {example}. To leave it out, say --lossy.")
        self._lost[what] += 1

    def _each(self, documents: Iterator[Annotated]) -> Iterator[tuple[Annotated, SpanDocument]]:
        for read in documents:
            if read.is_skipped:
                self._notes.add("input", "skipped", read.place)
                continue
            if read.relation_fault:
                self._notes.add("input", "unread relations", read.place)
            side = settle_alone(read, "input", self._notes)
            # Only JSON Lines can hold a string without a place.
            yield read, as_document(side, as_strings=None if self._target == "jsonl" else False)
        refuse_causes(self._notes, ["input"])

    def _named(self) -> Iterator[tuple[Annotated, SpanDocument]]:
        """For formats in which every document has an id of its own."""
        numbered = (
            each if each.id else replace(each, id=str(n)) for n, each in enumerate(read_documents(self._source), 1)
        )
        return self._each(each_once(numbered, self._source.notices))

    def lines(self) -> Iterator[str]:
        if self._target == "jsonl":
            yield from (as_line(document) for _, document in self._each(read_documents(self._source)))
            return
        for read, document in self._named():
            with _placing(read):
                yield writing.as_pubtator(document, str(document.id), self._lose)

    def tags(self, scheme: str) -> Iterator[str]:
        if format_of(self._source) == "conll" and os.path.isfile(self._source.path):
            from biotester.spans.formats.columns import Reader

            reader, by_line = Reader(self._source), dict[int, str]()
            for read, document in self._each(reader.documents()):
                with _placing(read):
                    by_line.update(zip(read.token_lines, writing.as_tags(document, scheme, self._lose)[1], strict=True))
            if not reader.file.table.dialect.quoted:  # its other columns, comments and headings then stay
                self._source.notices[:] = [notice for notice in self._source.notices if ": skipped " not in notice]
                yield from reader.retagged(by_line)
                return
            self._notes, self._lost = Notes(), Counter()
            self._source.notices[:] = ["only the words and the tags of a CSV file are written."]
        for read, document in self._each(read_documents(self._source)):
            with _placing(read):
                tokens, tags = writing.as_tags(document, scheme, self._lose)
                if not tokens:
                    self._lose("a document without tokens", read.where)
            if document.id is not None:
                self._notes.add("input", "id", read.place)
            yield "".join(f"{token}\t{tag}\n" for token, tag in zip(tokens, tags, strict=True)) + "\n" * bool(tokens)

    def write_folder(self, folder: Path) -> None:
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise InputError(f"{folder} exists already. Choose a new name for the folder of brat files.")
        draft = draft_beside(folder.absolute())
        try:
            draft.mkdir()
            for read, document in self._named():
                with _placing(read):
                    self._write_brat(draft, document)
            if folder.exists():
                folder.rmdir()
            draft.rename(folder)
        except OSError as error:
            raise InputError(f"{folder}: cannot be written ({error.strerror}).") from error
        finally:
            shutil.rmtree(draft, ignore_errors=True)

    def _write_brat(self, folder: Path, document: SpanDocument) -> None:
        name = str(document.id)
        if any(not part or part.startswith(".") or not part.isprintable() or "\\" in part for part in name.split("/")):
            raise InputError(f"its id, {show(name)}, cannot be the name of a file.")
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        for suffix, content in ((".ann", writing.as_brat(document, self._lose)), (".txt", document.text)):
            if content is not None:
                with open(folder / (name + suffix), "x", encoding="utf-8", errors="replace", newline="") as file:
                    file.write(content)


@contextmanager
def _placing(document: Annotated) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{document.place}: {error}") from error
