"""The built-in parsers of column files, and the classifiers that read a token's stored tags."""

import os
from collections.abc import Iterator
from itertools import chain

from biotester.core.examples import Example
from biotester.core.interfaces import Classifier, Labeler, Parser
from biotester.core.paths import StrPath
from biotester.core.token import Token
from biotester.files.text import decode
from biotester.segments.layout import ColumnFile, Line

_MAX_TAILS = 50_000


class CoNLLParser(Parser):
    """Linked tokens from a column file: the word first, the label last, and any part of speech second.

    Args:
        source: The file.
        delimiter: What separates columns; by default tabs, or else spaces.
        encoding: Its encoding, if it is not UTF-8.

    Examples:
        >>> token = CoNLLParser("fixtures/segments/news.conll").next()
        >>> token.form, token.part_of_speech, token.label, token.next
        ('Ada', 'NNP', 'B-PER', Token('Quill'))
    """

    _tag_count = 1
    _delimiter: str | None = None
    _encoding: str | None = None

    def __init__(self, source: StrPath, delimiter: str | None = None, *, encoding: str | None = None) -> None:
        self.source = os.fspath(source)
        self._delimiter = delimiter
        self._encoding = encoding

    def __iter__(self) -> Iterator[Token]:
        return chain.from_iterable(self._sentences())

    def _sentences(self) -> Iterator[list[Token]]:
        file = ColumnFile(self.source, self._tag_count, delimiter=self._delimiter, encoding=self._encoding)
        delimiter, tag_count = file.delimiter, file.tag_count
        has_part_of_speech, has_prediction = file.width > tag_count + 1, tag_count == 2
        # What follows the word repeats from row to row, so each such tail is split and checked once.
        tails: dict[str, tuple[str, ...]] = {}
        sentence: list[Token] = []
        previous, number, new = None, 0, object.__new__
        for block in file.blocks:
            has_tabs = b"\t" in block and delimiter != "\t"
            for line in decode(block, self.source, number + 1).split("\n")[:-1]:
                number += 1
                word, _, tail = line.partition(delimiter)
                known = tails.get(tail)
                if known and word and word[0] not in "#- " and word[-1] != " " and not has_tabs:
                    cells = (word, *known)
                else:
                    found = file.read(line, number) if line else Line.BREAK
                    if isinstance(found, Line):
                        if found is Line.BREAK and sentence:
                            yield sentence
                            sentence, previous = [], None
                        continue
                    cells = tuple(found)
                    if word == cells[0] and len(tails) < _MAX_TAILS:
                        tails[tail] = cells[1:]
                token = new(Token)  # twice as fast as the constructor, with its keywords
                token.form = cells[0]
                token.part_of_speech = cells[1] if has_part_of_speech else None
                token.label = cells[-tag_count]
                token.type = None
                token.prediction = cells[-1] if has_prediction else None
                token.columns = cells
                token.previous = previous
                token.next = None
                token.line = number
                if previous is not None:
                    previous.next = token
                sentence.append(token)
                previous = token
            file.check_length(len(sentence), number)
        self.notices = file.notices
        if sentence:
            yield sentence


class CoNLLOutputParser(CoNLLParser):
    """As CoNLLParser, for a file whose last two columns are the label and a prediction.

    Examples:
        >>> CoNLLOutputParser("fixtures/segments/news-tagged.conll").next().prediction
        'B-PER'
    """

    _tag_count = 2


class TokenLabel(Labeler):
    """Answers with a token's `label`.

    Examples:
        >>> TokenLabel().discrete_value(Token("Ada", label="B-PER"))
        'B-PER'
    """

    takes_tokens = True

    def discrete_value(self, example: Example) -> str:
        return example.label  # type: ignore[no-any-return]


class StoredPrediction(Classifier):
    """Answers with a token's `prediction`, as CoNLLOutputParser reads it.

    Examples:
        >>> StoredPrediction().discrete_value(Token("Ada", prediction="B-ORG"))
        'B-ORG'
    """

    def discrete_value(self, example: Example) -> str:
        if example.prediction is None:
            raise LookupError("the token has no prediction. Read the file with biotester.CoNLLOutputParser")
        return example.prediction  # type: ignore[no-any-return]
