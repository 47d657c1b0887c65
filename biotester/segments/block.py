"""Whole sentences as arrays of ids: what every feeder hands to the counting code."""

import re
import zlib
from collections.abc import Callable, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from biotester.core.errors import InputError
from biotester.core.units import Array
from biotester.segments.tags import BREAK, Labels

BLOCK_TOKENS = 1 << 15
CONTEXT_TOKENS = 15
_UNWRITABLE = re.compile(r"[\t\r\n]|^ | $|^$|^(?=-X-$|-DOCSTART-)")


class TagBlock(NamedTuple):
    """A row for each token, and a BREAK row after each sentence."""

    gold: Array
    predicted: Array
    #: The word of each row. Called only when errors or predictions are kept.
    words: Callable[[], list[str]]
    #: Where a row stands in the input.
    place: Callable[[int], str]

    def gold_digest(self, labels: Labels) -> bytes:
        """The gold tags, by codes that do not depend on the order in which labels were met."""
        codes = np.array([0, *(zlib.crc32(name.encode(errors="replace")) | 1 for name in labels.names[1:])], "<u4")
        return bytes(codes[self.gold].tobytes())

    def as_columns(self, labels: Labels) -> str:
        """Rows of word, gold and predicted that read back as these very tags."""
        names = labels.names
        if bad := next((name for name in names[1:] if re.search(r"[\t\r\n]|^ | $", name)), None):
            raise InputError(f"the label {bad!r} cannot be saved in a column file, for it has a tab or an edge space.")
        rows = zip(self.words(), self.gold.tolist(), self.predicted.tolist(), strict=True)
        return "".join(f"{_UNWRITABLE.sub('_', w)}\t{names[g]}\t{names[p]}\n" if g else "\n" for w, g, p in rows)


def passage(words: Sequence[str], gold: Array, start: int, end: int) -> tuple[str, str, str]:
    """The words before, in and after a span, within its sentence."""
    left, right = start, end
    while left > max(0, start - CONTEXT_TOKENS) and gold[left - 1] != BREAK:
        left -= 1
    while right < end + CONTEXT_TOKENS and gold[right] != BREAK:
        right += 1
    before, after = "".join(f"{w} " for w in words[left:start]), "".join(f" {w}" for w in words[end:right])
    return before, " ".join(words[start:end]), after


def encode(sentences: Sequence[Sequence[Any]], lengths: Array, labels: Labels, place: Callable[[int], str]) -> Array:
    """Ids for lists of labels, with breaks put in. `place` names a token by its position among all of them."""
    count = int(lengths.sum())
    try:
        ids = _known_ids(sentences, labels, count)
    except (KeyError, TypeError):
        flat = list(chain.from_iterable(sentences))
        try:
            distinct = list(dict.fromkeys(flat))
        except TypeError:
            distinct = flat
        for label in distinct:
            try:
                labels.id_of(label)
            except InputError as error:
                position = next(i for i, other in enumerate(flat) if other is label)
                raise InputError(f"{place(position)}: {error}.") from None
        ids = _known_ids([flat], labels, count)
    return with_breaks(ids, lengths)


def _known_ids(sentences: Sequence[Sequence[Any]], labels: Labels, count: int) -> Array:
    ids = map(labels.ids.__getitem__, chain.from_iterable(sentences))
    return np.frombuffer(bytearray(ids), np.uint8) if len(labels.names) <= 256 else np.fromiter(ids, np.int32, count)


def with_breaks(ids: Array, lengths: Array) -> Array:
    is_token = np.ones(len(ids) + len(lengths), bool)
    is_token[np.cumsum(lengths + 1) - 1] = False
    rows = np.zeros(len(is_token), ids.dtype)
    rows[is_token] = ids
    return rows


def locate(ends: Array, position: int) -> tuple[int, int]:
    """The sentence and the token, from 0, of a position, given where each sentence ends."""
    sentence = int(np.searchsorted(ends, position, side="right"))
    return sentence, position - (int(ends[sentence - 1]) if sentence else 0)
