"""Bringing both sides of a document to checked offsets in the characters of one text."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from biotester.core.errors import InputError, show
from biotester.mentions.matching import fragments_of
from biotester.spans import offsets, words
from biotester.spans.annotated import Annotated, Mention
from biotester.spans.notes import Notes


class Settled(NamedTuple):
    """`spans` stand for the document's, one for one. A string with no place has negative offsets of its own."""

    document: Annotated
    text: str | None
    spans: list[Mention]

    def covered(self, mention: Mention) -> str:
        """Without a text, what the span quotes."""
        if mention[0] < 0:
            return (self.document.quotes[-mention[1] // 4] or "").strip()
        return "" if self.text is None else offsets.covered(mention, self.text)


def settle_pair(gold: Annotated, predicted: Annotated, notes: Notes) -> tuple[Settled, Settled]:
    text = predicted.text if gold.text is None else gold.text
    if text is None and (tokens := predicted.tokens if gold.tokens is None else gold.tokens) is not None:
        text = " ".join(tokens)
    if predicted.text is None or predicted.text == text:
        return _settle(gold, predicted, text, "gold", notes), _settle(predicted, gold, text, "predicted", notes)
    assert text is not None
    has_other_line_ends = _compare_texts(gold, text, predicted, predicted.text, notes)
    theirs = _settle(predicted, gold, predicted.text, "predicted", notes, strings_in=text)
    if has_other_line_ends:
        theirs = _with_line_ends_of(text, theirs)
    return _settle(gold, predicted, text, "gold", notes), theirs


def settle_alone(document: Annotated, side: str, notes: Notes) -> Settled:
    text = " ".join(document.tokens) if document.text is None and document.tokens is not None else document.text
    return _settle(document, document, text, side, notes)


def _compare_texts(gold: Annotated, ours: str, predicted: Annotated, theirs: str, notes: Notes) -> bool:
    """Whether they differ in their line ends alone."""
    if ours.replace("\r\n", "\n") == theirs.replace("\r\n", "\n"):
        notes.add("predicted", "line ends", predicted.place)
        return True
    left, right = words.squeezed(ours), words.squeezed(theirs)
    if left != right:
        at = next((i for i, (a, b) in enumerate(zip(left, right, strict=False)) if a != b), min(len(left), len(right)))
        found = f"it has {show(right[at : at + 30])} where the gold has {show(left[at : at + 30])}"
        raise InputError(
            f"{predicted.place}: its text is not that of {gold.place}. Spaces aside, {found}. "
            "Check that the documents are the same, and pair up; --by-position pairs them whatever their ids."
        )
    is_shifted = re.sub(r"\s", " ", ours).rstrip() != re.sub(r"\s", " ", theirs).rstrip()
    notes.add("predicted", "white space" if is_shifted else "kind of space", predicted.place)
    return False


def _with_line_ends_of(text: str, side: Settled) -> Settled:
    returns, from_lf = [match.start() for match in re.finditer("\r\n", side.text or "")], offsets.by_width("lf", text)

    def moved(mention: Mention) -> Mention:
        return (
            offsets.converted(mention, lambda *ends: from_lf(*(n - bisect_left(returns, n) for n in ends))) or mention
        )

    given = zip(side.document.spans, side.spans, strict=True)
    return Settled(side.document, text, [mention if old[0] < 0 else moved(mention) for old, mention in given])


def _settle(
    document: Annotated, other: Annotated, text: str | None, side: str, notes: Notes, strings_in: str | None = None
) -> Settled:
    for kind in document.notes:
        notes.add(side, kind, document.place)
    spans, tokens = document.spans, document.tokens
    if tokens is not None or other.tokens is not None or document.offsets:
        tokens = _tokens_of(document, other, side, notes)
        spans = _in_characters(document, other, text, tokens, side, notes)
    if document.is_checked and spans is document.spans:
        if document.quotes:
            notes.add(side, "against inclusive", "", len(spans))
    elif not _are_plainly_right(document, spans, text, side, notes):
        for index, mention in enumerate(spans):
            is_string = document.has_strings and mention[0] < 0
            is_sound = all(0 <= start < end for start, end in fragments_of(mention))
            if not is_string and not (is_sound and (text is None or mention[1] <= len(text))):
                offsets.refuse_span(document, index, text, tokens, side)
        if document.quotes and text is not None:
            offsets.check_quotes(document, spans, text, tokens, side, notes)
    if document.has_strings:
        text = strings_in or text
        spans = _placed(document, spans, text, side, notes)
    return Settled(document, text, spans)


def _are_plainly_right(document: Annotated, spans: list[Mention], text: str | None, side: str, notes: Notes) -> bool:
    """The quick check that most documents pass."""
    if text is None or document.has_strings:
        return False
    length = len(text)
    try:
        if not document.quotes:
            return not [None for start, end, _ in spans if not 0 <= start < end <= length]  # type: ignore[misc]
        if [text[start:end] for start, end, _ in spans if 0 <= start < end <= length] != document.quotes:  # type: ignore[misc]
            return False
    except ValueError:  # one has gaps
        return False
    notes.add(side, "against inclusive", "", len(spans))
    return True


def _tokens_of(document: Annotated, other: Annotated, side: str, notes: Notes) -> Sequence[str] | None:
    """Two lists of as many tokens pair by position, as two column files do in `conll`."""
    ours, theirs = document.tokens, other.tokens
    if ours is None or theirs is None:
        return theirs if ours is None else ours
    is_by_position = side == "predicted" and document.counts_tokens and other.counts_tokens and len(ours) == len(theirs)
    if is_by_position and ours != theirs and words.squeezed("".join(ours)) != words.squeezed("".join(theirs)):
        notes.add(side, "other words", document.place)
        return theirs
    return ours


def _unit_of(document: Annotated, other: Annotated, side: str, notes: Notes) -> str:
    if document.offsets and document.offsets != "inclusive":
        return document.offsets
    if document.text is not None or document.tokens is not None or not other.counts_tokens:
        return "tokens" if document.counts_tokens else "characters"
    unit = "characters" if other.is_sentence else "tokens"
    if not document.quotes and document.spans:  # otherwise the quotes show whether that is right
        notes.add(side, f"as {unit}", document.place)
    return unit


def _in_characters(
    document: Annotated, other: Annotated, text: str | None, tokens: Sequence[str] | None, side: str, notes: Notes
) -> list[Mention]:
    unit, is_inclusive = _unit_of(document, other, side, notes), document.offsets == "inclusive"
    convert: offsets.Converter = lambda start, end: (start, end)  # noqa: E731
    if unit == "characters" and not is_inclusive:
        if document.tokens and document.text and not (document.offsets or document.quotes):
            _note_fit(document, document.text, len(document.tokens), side, notes)
        return document.spans
    if unit != "characters":
        if text is None or (unit == "tokens" and tokens is None):
            needed = "tokens" if unit == "tokens" else "text"
            raise InputError(f"{document.place}: --{side}-offsets {unit} needs the {needed}, which neither side has.")
        if unit == "tokens":
            convert = offsets.by_token(_places(document, other, tokens or (), text, side, notes))
        else:
            convert = offsets.by_width(unit, text)
    spans = []
    for index, mention in enumerate(document.spans):
        moved = (
            mention if document.has_strings and mention[0] < 0 else offsets.converted(mention, convert, is_inclusive)
        )
        spans.append(moved or offsets.refuse_span(document, index, text, tokens, side))
    return spans


def _note_fit(document: Annotated, text: str, tokens: int, side: str, notes: Notes) -> None:
    """Beside both a text and tokens, offsets count characters. But some data sets count the tokens."""
    if any(mention[1] > tokens for mention in document.spans):
        notes.add(side, "exceeds tokens", "")
    elif any(words.is_inside_word(text, edge) for mention in document.spans for edge in mention[:2]):
        notes.add(side, "fits tokens", document.place)


def _places(
    document: Annotated, other: Annotated, tokens: Sequence[str], text: str, side: str, notes: Notes
) -> list[tuple[int, int]]:
    try:
        places, is_whole = words.token_places(tokens, text)
    except InputError as error:
        raise InputError(
            f"{document.place}: {error} in {other.place}. Check that the documents are the same, and pair up."
        ) from None
    if not is_whole:
        notes.add(side, "passed text", document.place)
    return places


def _placed(document: Annotated, spans: list[Mention], text: str | None, side: str, notes: Notes) -> list[Mention]:
    """The k-th listing of a string and type goes to the string's k-th occurrence."""
    strings = {
        index: re.sub(r"\s", " ", document.quotes[index] or "").strip()
        for index, mention in enumerate(spans)
        if mention[0] < 0
    }
    starts, listed, placed = (
        words.occurrences(set(strings.values()), text or ""),
        Counter[tuple[str, str]](),
        list(spans),
    )
    for index, string in strings.items():
        kind = spans[index][2]
        if listed[string, kind] < len(starts[string]):
            start = starts[string][listed[string, kind]]
            placed[index] = start, start + len(string), kind
        else:
            end = -4 * index - (1 if side == "gold" else 3)  # apart from all others, so it matches none
            placed[index] = end - 1, end, kind
            notes.add(side, "not in text", document.place_of(index))
        listed[string, kind] += 1
    for index, string in strings.items():
        if listed[string, spans[index][2]] < len(starts[string]):
            notes.add(side, "several places", document.place_of(index))
    return placed
