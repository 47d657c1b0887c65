"""What offsets may count, converting them to characters, and telling from quotes that they count something else."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate
from typing import NoReturn

from biotester.core.errors import InputError, show
from biotester.core.misses import Position
from biotester.mentions.matching import fragments_of
from biotester.spans.annotated import Annotated, Mention, mention_of
from biotester.spans.notes import Notes
from biotester.spans.words import squeezed, token_places

#: What each says of the offsets. Of causes that explain equally much, the earlier is named.
UNITS = {
    "characters": "count characters",
    "utf-16": "count UTF-16 units, as browser tools do",
    "bytes": "count the bytes of UTF-8",
    "inclusive": "have inclusive ends",
    "lf": "count each CRLF of the text as one character",
    "crlf": "count each line end as two characters (CRLF)",
    "tokens": "count tokens",
}
#: Gives None for offsets that are at no character.
Converter = Callable[[int, int], Position | None]


def checked_unit(flag: str, given: str | None) -> str | None:
    if given is None:
        return None
    unit = {"utf16": "utf-16", "utf-8": "bytes"}.get(given.lower(), given.lower())
    if unit not in UNITS:
        raise InputError(f"{flag} is {show(given)}, but must be one of {', '.join(UNITS)}.")
    return unit


def length_in(unit: str | None, text: str) -> int:
    return sum(_widths(unit, text)) if unit in ("utf-16", "bytes") else len(text)


def _widths(unit: str | None, text: str) -> Iterable[int]:
    if unit == "utf-16":
        return (1 + (character > "\uffff") for character in text)
    if unit == "bytes":
        return (1 + (character > "\x7f") + (character > "\u07ff") + (character > "\uffff") for character in text)
    marked = text.replace("\r", " ") if "\r\n" not in text else text.replace("\r\n", "\0\n")
    line_end = 2 if unit == "crlf" else 1
    return (0 if a != b == "\0" else line_end if b == "\n" else 1 for a, b in zip(text, marked, strict=True))


def by_width(unit: str, text: str) -> Converter:
    if unit in ("utf-16", "bytes") and text.isascii():
        return lambda start, end: (start, end)
    offsets = list(accumulate(_widths(unit, text), initial=0))

    def convert(start: int, end: int) -> Position | None:
        first, last = bisect_right(offsets, start) - 1, bisect_left(offsets, end)
        return (first, last) if last < len(offsets) and (offsets[first], offsets[last]) == (start, end) else None

    return convert


def by_token(places: Sequence[Position]) -> Converter:
    return lambda start, end: (places[start][0], places[end - 1][1]) if 0 <= start < end <= len(places) else None


def converted(mention: Mention, convert: Converter, inclusive: bool = False) -> Mention | None:
    parts = [convert(start, end + inclusive) for start, end in fragments_of(mention)]
    return None if None in parts else mention_of([part for part in parts if part], mention[2])


def covered(mention: Mention, text: str) -> str:
    return " ".join([text[start:end] for start, end in fragments_of(mention)])


def _is_quote_of(quote: str, part: str) -> bool:
    """Tools change the white space within a quote. At its edges, it may show that the offsets are shifted."""
    return squeezed(part) == squeezed(quote) and part[:1].isspace() <= quote[:1].isspace()


def _agrees(mention: Mention | None, quote: str, text: str) -> bool:
    return mention is not None and mention[1] <= len(text) and _is_quote_of(quote, covered(mention, text))


def _under(unit: str, document: Annotated, text: str, tokens: Sequence[str] | None) -> list[Mention | None]:
    """The spans if the offsets were of another kind."""
    is_by_token = unit == "tokens" or (unit == "inclusive" and document.counts_tokens)
    convert: Converter = lambda start, end: (start, end)  # noqa: E731
    if is_by_token:
        try:
            convert = by_token(token_places(tokens or (), text)[0])
        except InputError:
            convert = by_token(())
    elif unit not in ("characters", "inclusive"):
        convert = by_width(unit, text)
    return [converted(mention, convert, unit == "inclusive") for mention in document.spans]


def check_quotes(
    document: Annotated, spans: Sequence[Mention], text: str, tokens: Sequence[str] | None, side: str, notes: Notes
) -> None:
    """Notes what each usual cause would mend and break. One document may mislead, so all are judged at the end."""
    quoted = {i: quote for i, quote in enumerate(document.quotes) if quote is not None and document.spans[i][0] >= 0}
    wrong = {index for index, quote in quoted.items() if not _agrees(spans[index], quote, text)}
    if not wrong:
        notes.add(side, "against inclusive", "", len(quoted))
        return
    notes.add(side, "mismatch", document.place_of(min(wrong)), len(wrong))
    for unit in UNITS:
        others = _under(unit, document, text, tokens)
        right = {index for index, quote in quoted.items() if _agrees(others[index], quote, text)}
        notes.add(side, f"against {unit}", "", len(quoted.keys() - wrong - right))
        if mended := wrong & right:
            index = min(mended)
            found = f"the span says {show(quoted[index])}, but its offsets cover {show(covered(spans[index], text))}"
            notes.add(side, f"for {unit}", f"{document.place_of(index)}: {found}", len(mended))


def _advice(unit: str, side: str) -> str:
    return f"They {UNITS[unit]}: say --{side}-offsets {unit}."


def refuse_causes(notes: Notes, sides: Iterable[str] = ("gold", "predicted")) -> None:
    for side in sides:
        gains = {unit: notes.counts[side, f"for {unit}"] - notes.counts[side, f"against {unit}"] for unit in UNITS}
        unit = max(gains, key=gains.__getitem__)
        if gains[unit] > 0:
            raise InputError(f"{notes.firsts[side, f'for {unit}']}. {_advice(unit, side)}")


def refuse_span(document: Annotated, index: int, text: str | None, tokens: Sequence[str] | None, side: str) -> NoReturn:
    """For one that is empty, backwards or outside its text."""
    mention = document.spans[index]
    shown = ";".join(f"{start}-{end}" for start, end in fragments_of(mention))
    if any(start >= end for start, end in fragments_of(mention)):
        problem = "covers nothing"
    elif document.counts_tokens and tokens is not None and document.offsets in (None, "tokens", "inclusive"):
        problem = f"is outside its {len(tokens)} tokens"
    elif document.offsets in ("utf-16", "bytes", "lf", "crlf"):
        problem = "is outside its text, or inside a character"
    else:
        problem = "is outside its text" + ("" if text is None else f" of {len(text)} characters")
    advice = f"Check the span, or say what the offsets count with --{side}-offsets."
    quoted = {i: quote for i, quote in enumerate(document.quotes) if quote and document.spans[i][0] >= 0}
    for unit in UNITS if text is not None and index in quoted else ():
        others = _under(unit, document, text or "", tokens)
        if all(_agrees(others[i], quote, text or "") for i, quote in quoted.items()):
            advice = _advice(unit, side)
            break
    raise InputError(f"{document.place_of(index)}: the span at the offsets {shown} {problem}. {advice}")
