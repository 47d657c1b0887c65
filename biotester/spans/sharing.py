"""Cutting both sides of stored spans at the same documents, and checking that the pieces paired as the whole would."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice, pairwise, starmap
from typing import NamedTuple

from biotester.files.cutting import CannotSplitError, Cuts, size_of
from biotester.running.pieces import check_size
from biotester.spans.annotated import Annotated
from biotester.spans.formats import brat
from biotester.spans.formats.source import Source
from biotester.spans.pairing import Pairs, paired
from biotester.spans.reading import format_of, read_documents

#: Of both sides together. A document of brat costs as much as some thousand bytes of a file do.
LEAST_BYTES = 16 << 20
_BRAT_BYTES = 4 << 10
#: With several cuts, sides that are in different orders show before any work is done.
_PIECES_EACH = 4
_TRIES = 200
_OUT_OF_STEP = "the two sides do not have their documents in one order"


class _File:
    """A position is an offset."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self.cuts = Cuts(source.path, source.encoding, paragraphs=source.format == "pubtator")
        self.even, self.after, self.end = self.cuts.even, self.cuts.next_start, self.cuts.size

    def between(self, start: int, stop: int) -> Source:
        return replace(self._source, path=self.cuts.piece(start, stop), notices=[])

    def id_at(self, position: int) -> str | None:
        return next(read_documents(self.between(position, self.after(position)))).id

    def find(self, key: str, start: int) -> int | None:
        found = islice(self.cuts.starts_holding(key.encode(errors="replace"), start), _TRIES)
        return next((position for position in found if self.id_at(position) == key), None)


class _Folder:
    """A position is the number of a document."""

    def __init__(self, source: Source, files: list[tuple[str, str]]) -> None:
        self._source, self._files, self.end = source, files, len(files)
        self._positions = {key: position for position, (key, _) in enumerate(files)}

    def even(self, count: int) -> list[int]:
        return sorted({self.end * number // count for number in range(count)} - {0})

    def after(self, position: int) -> int:
        return position + 1

    def between(self, start: int, stop: int) -> Source:
        return replace(self._source, files=self._files[start:stop], notices=[])

    def id_at(self, position: int) -> str | None:
        return self._files[position][0]

    def find(self, key: str, start: int) -> int | None:
        return self._positions[key] if self._positions.get(key, -1) >= start else None


def cut(sources: Sequence[Source], workers: int, *, by_position: bool) -> list[tuple[Source, Source]]:
    sources = [replace(source, format=format_of(source)) for source in sources]
    for source in sources:
        if source.format not in ("jsonl", "pubtator") and not os.path.isdir(source.path):
            raise CannotSplitError(f"{source.name} is no JSON Lines, PubTator or folder of brat")
    folders = [brat.documents_in(source) if os.path.isdir(source.path) else None for source in sources]
    listed = list(zip(sources, folders, strict=True))
    check_size(sum(len(own) * _BRAT_BYTES if own else size_of(s.path, s.encoding) for s, own in listed), LEAST_BYTES)
    gold, predicted = (_Folder(source, own) if own else _File(source) for source, own in listed)
    by_position = by_position or gold.id_at(0) is None or predicted.id_at(0) is None
    cuts = [(0, 0)]
    for position in gold.even(workers * _PIECES_EACH):
        if position > cuts[-1][0]:
            cuts.append(_same_place(gold, predicted, position, predicted.after(cuts[-1][1]), by_position))
    bounds = pairwise([*cuts, (gold.end, predicted.end)])
    return [(gold.between(first[0], last[0]), predicted.between(first[1], last[1])) for first, last in bounds]


def _same_place(
    gold: _File | _Folder, predicted: _File | _Folder, position: int, earliest: int, by_position: bool
) -> tuple[int, int]:
    """At this gold document, or the next that has a prediction."""
    if by_position:
        if isinstance(gold, _File) and isinstance(predicted, _File):
            return position, predicted.cuts.like(gold.cuts, position)
        raise CannotSplitError("a folder of brat is cut by ids, which are not used here")
    for _ in range(_TRIES // 10):
        if position < gold.end and (found := predicted.find(gold.id_at(position) or "\n", earliest)) is not None:
            return position, found
        position = gold.after(position)
    raise CannotSplitError(_OUT_OF_STEP)


class Pairing(NamedTuple):
    """Of one piece: what pairing looks at in each document of each side, and the places of the pairs."""

    sides: tuple[list[tuple[str | None, str, str, bool]], ...]
    pairs: list[tuple[str, str, str, str]]
    #: The pairs that lack their prediction, which are counted after all the pieces.
    unpredicted: list[tuple[Annotated, Annotated]]

    def of(self, gold: Iterable[Annotated], predicted: Iterable[Annotated], *, by_position: bool) -> Pairs:
        def noted(documents: Iterable[Annotated], side: int) -> Iterator[Annotated]:
            for document in documents:
                self.sides[side].append((document.id, document.source, document.where, document.is_skipped))
                yield document

        for ours, theirs in paired(noted(gold, 0), noted(predicted, 1), [], by_position=by_position):
            if theirs.source:
                self.pairs.append(_places(ours, theirs))
                yield ours, theirs
            else:
                self.unpredicted.append((ours, theirs))


def _places(ours: Annotated, theirs: Annotated) -> tuple[str, str, str, str]:
    return ours.source, ours.where, theirs.source, theirs.where


def notices_of_whole(pieces: Sequence[Pairing], *, by_position: bool) -> list[str]:
    """Pairs the documents of all the pieces again, without their content."""
    sides = [[own.sides[side] for own in pieces] for side in (0, 1)]
    gold_ids, predicted_ids = ([each[0] for each in chain(*side)] for side in sides)
    is_in_step = gold_ids == predicted_ids and len(set(gold_ids)) == len(gold_ids) and None not in gold_ids
    if is_in_step and sum(len(own.pairs) for own in pieces) == len(gold_ids):
        return []
    for side in () if by_position else sides:
        ids = [{each[0] for each in own} - {None} for own in side]
        if len(set().union(*ids)) < sum(map(len, ids)):
            raise CannotSplitError("an id occurs twice")
    gold, predicted = (
        (Annotated(key, None, [], source=name, where=where, is_skipped=skip) for key, name, where, skip in chain(*side))
        for side in sides
    )
    notices: list[str] = []
    pairs = paired(gold, predicted, notices, by_position=by_position)
    counted = [places for own in pieces for places in own.pairs]
    last = [_places(*pair) for own in pieces for pair in own.unpredicted]
    if (whole := list(starmap(_places, pairs))) != counted + last:
        is_in_order = [places for places in whole if places[2]] == counted
        raise CannotSplitError("there are few predictions, and some are missing" if is_in_order else _OUT_OF_STEP)
    return notices
