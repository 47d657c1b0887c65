"""A file of scored rows that workers parse, a piece each. Their arrays come back in the file's order."""

from collections.abc import Iterator
from contextlib import closing
from functools import partial

from biotester.core import progress
from biotester.core.notices import added_up
from biotester.core.paths import Encoding, StrPath
from biotester.files.cutting import CannotSplitError, Cuts, size_of
from biotester.files.text import Piece
from biotester.running.pieces import Workers, check_size
from biotester.triples.reading import TripleFile
from biotester.triples.source import TripleSource
from biotester.triples.table import Ids, Triples

LEAST_BYTES = 16 << 20
PIECE_BYTES = 32 << 20


class SharedTripleFile(TripleSource):
    def __init__(self, path: StrPath, cafa: bool | None, encoding: Encoding, workers: Workers) -> None:
        self._whole = TripleFile(path, scored=True, cafa=cafa, encoding=encoding)
        self.name, self.cafa, self.notices = self._whole.name, self._whole.cafa, []
        self.log_lines = workers.log_lines
        self._path, self._encoding, self._workers, self._parse = path, encoding, workers, partial(_parsed, cafa)

    def _pieces(self) -> list[Piece]:
        check_size(size := size_of(self._path, self._encoding), LEAST_BYTES)
        if not self._workers.cluster and not self._whole.has_quotes:
            raise CannotSplitError("it reads rows without quotes on all cores already, which is faster")
        cuts, count = Cuts(self._path, self._encoding, paragraphs=False), self._workers.count
        return cuts.pieces(cuts.even(count * (1 + size // (PIECE_BYTES * count))))

    def parts(self, ids: Ids) -> Iterator[Triples]:
        try:
            pieces = self._pieces()
        except CannotSplitError as reason:
            self._workers.decline(reason)
            yield from self._whole.parts(ids)
            self.notices = self._whole.notices
            return
        with closing(self._workers.map(self._parse, pieces)) as parsed:
            for names, parts, notices in parsed:
                numbers, self.notices = ids.numbers(names), added_up([*self.notices, *notices])
                for part in parts:
                    progress.advance(len(part.scores), "row")
                    yield Triples(numbers[part.subjects], numbers[part.predicates], numbers[part.objects], part.scores)


def _parsed(cafa: bool | None, piece: Piece) -> tuple[list[str], list[Triples], list[str]]:
    file, ids = TripleFile(piece, scored=True, cafa=cafa), Ids()
    parts = list(file.parts(ids))
    return ids.names, parts, file.notices
