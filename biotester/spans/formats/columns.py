"""Column files, whose sentences are documents with offsets that count tokens."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from biotester.core.errors import InputError
from biotester.core.token import Token
from biotester.files.dialect import SPACES
from biotester.files.text import decode, read_blocks
from biotester.segments import schemes
from biotester.segments.block import encode
from biotester.segments.layout import ColumnFile
from biotester.segments.plugins import CoNLLParser
from biotester.segments.tags import TagSet
from biotester.spans.annotated import Annotated
from biotester.spans.formats.source import Source

_SENTENCES_AT_ONCE = 1000


class Reader(CoNLLParser):
    """`file` is there once reading has begun."""

    file: ColumnFile

    def __init__(self, source: Source) -> None:
        super().__init__(source.path, encoding=source.encoding)
        self._source, self._tagset = source, TagSet(source.scheme)
        self.is_tag = self._tagset.tag_test()

    def _open(self) -> ColumnFile:
        source = self._source
        side = "predicted" if source.side == "predicted" else "gold"
        self.file = ColumnFile(self.source, self.is_tag, encoding=source.encoding, named=[source.column])
        self.file.choose([side], {side: source.column})
        return self.file

    def documents(self) -> Iterator[Annotated]:
        sentences = self._sentences()
        while batch := list(islice(sentences, _SENTENCES_AT_ONCE)):
            yield from self._decoded(batch)
        self._source.notices += self.notices
        used, tags = self.file.tag_columns[0], self.file.columns.all_tags
        if self._source.column is None and (others := [column + 1 for column in tags if column != used]):
            self._source.notices.append(
                f"{self._source.name}: column {used + 1} was read, but column {others[0]} holds tags too. "
                f"To read that, say --{self._source.side}-column {others[0]}."
            )

    def _decoded(self, sentences: list[list[Token]]) -> list[Annotated]:
        name, tagset, lengths = self._source.name, self._tagset, np.array(list(map(len, sentences)))
        lines = [token.line for sentence in sentences for token in sentence]
        labels = [[token.label for token in sentence] for sentence in sentences]
        found = schemes.decode(encode(labels, lengths, tagset, lambda i: f"{name}, line {lines[i]}"), tagset)
        documents = [
            Annotated(None, None, [], source=name, where=f"line {sentence[0].line}", is_sentence=True)
            for sentence in sentences
        ]
        for document, sentence in zip(documents, sentences, strict=True):
            document.tokens = [token.form for token in sentence]
            document.token_lines = [token.line or 0 for token in sentence]
        firsts = np.cumsum(lengths + 1) - lengths - 1
        owners = np.searchsorted(firsts, found.starts, side="right") - 1
        starts, ends = found.starts - firsts[owners], found.ends - firsts[owners]
        for owner, start, end, kind in zip(*(c.tolist() for c in (owners, starts, ends, found.types)), strict=True):
            documents[owner].spans.append((start, end, tagset.types[kind]))
        documents[0].notes = ["ill-formed"] * int(found.dropped)
        return documents

    def retagged(self, tags: dict[int, str]) -> Iterator[str]:
        """The file's own lines, with these tags by line number."""
        column, delimiter, number = self.file.tag_columns[0], self.file.delimiter, 0
        between = re.compile(r"([ \t]+)" if delimiter == SPACES else f"({re.escape(delimiter)})")
        for block in read_blocks(self.source, self._source.encoding, lone_cr=True, max_bytes=None):
            for line in decode(block, self.source, number + 1).split("\n")[:-1]:
                number += 1
                if number in tags:
                    parts = between.split(line.strip(" \t") if delimiter == SPACES else line)
                    if 2 * column >= len(parts):
                        raise InputError(f"{self._source.name}, line {number}: it has no column {column + 1}.")
                    parts[2 * column] = tags[number]
                    line = "".join(parts)
                yield line + "\n"


def read(source: Source) -> Iterator[Annotated]:
    return Reader(source).documents()


def joined(sentences: Sequence[Annotated]) -> Annotated:
    """One document for several sentences."""
    first, tokens = sentences[0], list[str]()
    whole = Annotated(None, None, [], source=first.source, where=first.where, tokens=tokens, is_sentence=True)
    whole.notes = [note for sentence in sentences for note in sentence.notes]
    for sentence in sentences:
        whole.spans += [(m[0] + len(tokens), m[1] + len(tokens), m[2]) for m in sentence.spans]
        tokens += sentence.tokens or ()
    return whole
