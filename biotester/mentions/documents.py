"""Pairing the documents of two sides by their ids, and checking their tokens and offsets."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Protocol, TypeVar

from biotester import Collector, InputError
from biotester.mentions.remarks import UNPREDICTED
from biotester.mentions.word_check import different_words
from biotester.toolkit import Json, listed, refusals, show

#: This is the name of the tally of tokens that both sides have, which is the total for `check_words`.
PAIRED_TOKENS = "paired tokens"
_NAME_OF_PREDICTIONS = re.compile(r"(^|_)pred(s|ict|icted|ictions?)?(_|$)", re.IGNORECASE)


class Placed(Protocol):
    """A document with an id, which knows where it stands in its file."""

    @property
    def id(self) -> str | None: ...

    @property
    def place(self) -> str: ...


D = TypeVar("D", bound=Placed)


def paired_by_id(gold: Iterable[D], predicted: Iterable[D], collector: Collector) -> Iterator[tuple[D, D | None]]:
    """Yield each gold document with its prediction or None. Only the predictions that come early are held."""
    rest, ahead, missing, has_pair = _unique(predicted), dict[str | None, D](), [], False
    for document in _unique(gold):
        while document.id not in ahead and (other := next(rest, None)):
            ahead[other.id] = other
        prediction = ahead.pop(document.id, None)
        has_pair = has_pair or prediction is not None
        missing += [] if prediction else [str(document.id)]
        yield document, prediction
    extra = [str(other.id) for other in (*ahead.values(), *rest)]
    if not has_pair:
        raise InputError(
            f"no predicted document has the id of a gold one: gold has {show(missing[:3])}, and predicted has "
            f"{show(extra[:3])}. Give both sides the same ids."
        )
    collector.notice(UNPREDICTED(len(missing), quote=listed(missing)))
    collector.notice(refusals.EXTRA_DOCUMENTS(len(extra), quote=listed(extra)))


def _unique(documents: Iterable[D]) -> Iterator[D]:
    places: dict[str | None, str] = {}
    for document in documents:
        if document.id in places:
            raise InputError(
                f"{document.place}: an earlier document has the id {show(document.id)} too, at {places[document.id]}. "
                "Keep one of them, or give each its own id."
            )
        places[document.id] = document.place
        yield document


def check_lengths(gold: Placed, predicted: Placed, lengths: tuple[int, int]) -> None:
    """Refuse two sides of a document that have different numbers of tokens, since their positions do not agree."""
    if lengths[0] != lengths[1]:
        raise InputError(
            f"the document {show(gold.id)} has {lengths[0]} tokens at {gold.place}, but {lengths[1]} at "
            f"{predicted.place}. Positions count tokens, so both sides must have the same ones."
        )


def compare_words(
    gold: Sequence[str], predicted: Sequence[str], positions: Iterable[int], place: str, collector: Collector
) -> None:
    """Tell of the words that differ at these positions, letter case aside. An empty word is not known."""
    collector.tally(PAIRED_TOKENS, len(gold))
    pairs = ((gold[position], predicted[position]) for position in positions)
    if differing := [pair for pair in pairs if all(pair) and pair[0].casefold() != pair[1].casefold()]:
        collector.notice(different_words(len(differing), place, *differing[0]))


def names_predictions(key: object) -> bool:
    """Return whether a key of JSON is named as predictions are, such as `pred_spans`."""
    return isinstance(key, str) and _NAME_OF_PREDICTIONS.search(key) is not None


def check_no_other_predictions(record: Mapping[str, Json], read: str, wanted: str, noun: str) -> None:
    """Refuse a record whose predictions seem to be under another key, since the one that is `read` may be the gold."""
    for key, value in record.items():
        is_of_others = any(
            word in key.lower() for word in ("ner", "entit", "relation", "span", "antecedent", "cluster", "event")
        )
        if isinstance(value, list) and names_predictions(key) and (noun in key.lower() or not is_of_others):
            raise InputError(
                f"it has `{key}` beside `{read}`, which may be the gold. Put the predictions under `{wanted}`."
            )


def check_no_other_gold(record: Mapping[str, Json], read: str) -> None:
    """Refuse a record whose gold seems to be under another key, since the one that is `read` may be the system's."""
    for key in f"gold_{read}", f"{read}_gold", f"true_{read}":
        if isinstance(record.get(key), list) and record[key] != record.get(read):
            raise InputError(f"it has `{key}` beside `{read}`, which may be the system's. Put the gold under `{read}`.")


def checked_offset(value: Json) -> int:
    """Return a whole number from 0, however JSON writes it. An error's message lacks its subject."""
    try:
        if not isinstance(value, bool) and int(value) == float(value) >= 0:
            return int(value)
    except (TypeError, ValueError, OverflowError):
        pass
    raise InputError(f"has the offset {show(value)}, where a whole number from 0 is wanted.")
