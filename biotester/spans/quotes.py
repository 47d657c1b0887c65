"""Checking offsets against the text that spans quote, which shows when they count something else or are shifted."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NoReturn

from biotester import InputError
from biotester.mentions.matching import fragments_of
from biotester.mentions.tokenizing import is_inside_word, squeezed, token_places
from biotester.spans import offsets
from biotester.spans.document import Document, Mention, covered, is_placed
from biotester.spans.remarks import LOOSE_QUOTES, MISQUOTED
from biotester.spans.source import UNITS, Source
from biotester.toolkit import Notices, show

#: From the first match of its pattern on, offsets in each of these units differ from those in characters.
_FIRST_SHIFTS = {
    "utf-16": re.compile("[\U00010000-\U0010ffff]"),
    "bytes": re.compile("[^\x00-\x7f]"),
    "lf": re.compile("\r\n"),
    "crlf": re.compile("\n(?<!\r\n)"),
}
_NOT_A_LETTER = re.compile(r"[\W_]+")


def quotes_of(document: Document) -> dict[int, str]:
    """Return the quotes of the spans that have offsets too, by their index.

    Those of the spans that a system was given are left out, since they say nothing of its own offsets.
    """
    quoted = enumerate(zip(document.quotes, document.spans, strict=False))
    given = set(document.given) if document.source.side == "predicted" else ()
    return {
        index: quote
        for index, (quote, mention) in quoted
        if quote is not None and is_placed(mention) and index not in given
    }


def agrees(mention: Mention | None, quote: str, text: str) -> bool:
    """Return whether the mention covers the quote, ignoring white space, which tools change.

    A leading space that the quote lacks does count, since it may show that the offsets are shifted.
    """
    if mention is None or mention[1] > len(text):
        return False
    part = covered(mention, text)
    return squeezed(part) == squeezed(quote) and part[:1].isspace() <= quote[:1].isspace()


def _fits_exactly(mention: Mention | None, quote: str, text: str) -> bool:
    """Return whether the mention agrees with the quote and has no trailing space that the quote lacks."""
    return (
        mention is not None and agrees(mention, quote, text) and text[mention[1] - 1].isspace() <= quote[-1:].isspace()
    )


def _letters(text: str) -> str:
    return _NOT_A_LETTER.sub("", unicodedata.normalize("NFKC", text).casefold())


def _has_same_words(mention: Mention, quote: str, text: str) -> bool:
    """Return whether the quote has the mention's letters and digits, whatever the case and the punctuation.

    A span with gaps may also quote its fragments in another order, or all that lies between its ends.
    """
    wanted, found = _letters(quote), _letters(covered(mention, text))
    if len(fragments_of(mention)) == 1:
        return wanted == found
    return sorted(wanted) == sorted(found) or wanted == _letters(text[mention[0] : mention[1]])


def spans_in(unit: str, document: Document, text: str, tokens: Sequence[str] | None) -> list[Mention | None]:
    """Return the spans in characters, supposing that their offsets count `unit`. One that does not fit is None."""
    if unit == "tokens" or (unit == "inclusive" and document.has_only_tokens):
        try:
            convert = offsets.by_token(token_places(tokens or (), text)[0])
        except InputError:
            convert = offsets.by_token(())
    else:
        convert = offsets.unchanged if unit == "inclusive" else offsets.by_width(unit, text)
    return [offsets.converted(mention, convert, unit == "inclusive") for mention in document.spans]


def count_right_quotes(tallies: Counter[str], side: str, spans: Sequence[Mention], text: str) -> None:
    """Tally the quoted spans of a document where all are right. No other unit mends any, and each may break some."""
    tallies[f"{side} quotes"] += len(spans)
    tallies[f"{side} quotes gained by inclusive"] -= len(spans)
    for unit, pattern in _FIRST_SHIFTS.items() if "\n" in text or not text.isascii() else ():
        if shifted := pattern.search(text):
            tallies[f"{side} quotes gained by {unit}"] -= sum(mention[1] > shifted.end() for mention in spans)


def count_odd_edges(tallies: Counter[str], document: Document, convert: offsets.Converter, text: str) -> None:
    """Tally how many more spans have an odd edge when read as UTF-16 units than when read as characters.

    An edge is odd if it is inside a word, on white space or outside the text. doccano's spans have no quotes to check.
    """

    def is_odd(mention: Mention | None) -> bool:
        if mention is None or mention[1] > len(text):
            return True
        part = text[mention[0] : mention[1]]
        return part != part.strip() or is_inside_word(text, mention[0]) or is_inside_word(text, mention[1])

    for mention in filter(is_placed, document.spans):
        tallies[f"{document.source.side} odd edges"] += is_odd(offsets.converted(mention, convert)) - is_odd(mention)


def check_quotes(
    document: Document,
    spans: Sequence[Mention],
    text: str,
    tokens: Sequence[str] | None,
    fate: str,
    tallies: Counter[str],
    notices: Notices,
) -> list[int]:
    """Return the indices of the spans that quote other words, and tally how many quotes each other unit would mend.

    One document may mislead, so `check_side` judges the tallies of a whole side.
    """
    quoted, side = quotes_of(document), document.source.side
    wrong = [index for index, quote in quoted.items() if not agrees(spans[index], quote, text)]
    if not wrong:
        count_right_quotes(tallies, side, [spans[index] for index in quoted], text)
        return []
    tallies[f"{side} quotes"] += len(quoted)
    for unit in UNITS:
        others = spans_in(unit, document, text, tokens)
        right = sum(_fits_exactly(others[index], quote, text) for index, quote in quoted.items())
        tallies[f"{side} quotes gained by {unit}"] += right - (len(quoted) - len(wrong))
    misquoted = []
    for index in wrong:
        found = f"the span says {show(quoted[index])}, but its offsets cover {show(covered(spans[index], text))}"
        if _has_same_words(spans[index], quoted[index], text):
            notices.add(LOOSE_QUOTES(side=side, place=document.place_of(index), quote=found))
        else:
            notices.add(MISQUOTED(side=side, fate=fate, place=document.place_of(index), quote=found))
            misquoted.append(index)
    return misquoted


def check_side(source: Source, tallies: Mapping[str, int], notices: Notices, *, as_written: bool) -> None:
    """Refuse a side if another unit of offsets would fix its wrong quotes, or if most quotes are of other words."""
    side = source.side
    if tallies.get(f"{side} odd edges", 0) > 0:
        raise InputError(
            f"{source.name or side} is laid out as doccano's export, whose offsets count UTF-16 units, but its "
            f"spans fit the words better as characters. {source.advice('offsets', 'characters')} "
            f"If it is doccano's: {source.advice('offsets', 'utf-16')}"
        )
    misquoted = notices.find(MISQUOTED, side=side)
    if not (first := misquoted or notices.find(LOOSE_QUOTES, side=side)):
        return
    gains = {unit: tallies.get(f"{side} quotes gained by {unit}", 0) for unit in UNITS}
    if gains[unit := max(gains, key=gains.__getitem__)] > 0:
        raise InputError(f"{first.place}: {first.quote}. {_cause(unit, source)}")
    if misquoted and not as_written and 2 * misquoted.count > (total := tallies[f"{side} quotes"]):
        raise InputError(
            f"{first.place}: {first.quote}. Most of this side's quotes are other words than their offsets cover "
            f"({misquoted.count:,} of {total:,}). Check that the offsets were made for this very text."
        )


def _cause(unit: str, source: Source) -> str:
    return f"They {UNITS[unit]}. {source.advice('offsets', unit)}"


def refuse_span(document: Document, index: int, unit: str, text: str | None, tokens: Sequence[str] | None) -> NoReturn:
    """Refuse a span that is empty, backwards or outside its text."""
    fragments = fragments_of(document.spans[index])
    if any(start >= end + document.has_inclusive_ends for start, end in fragments):
        problem = "covers nothing"
    elif unit == "tokens":
        problem = f"is outside its {len(tokens or ())} tokens"
    elif unit != "characters" and text is not None and offsets.by_width(unit, text) is not offsets.unchanged:
        problem = "is outside its text, or inside a character"
    else:
        problem = "is outside its text" + ("" if text is None else f" of {len(text)} characters")
    advice = f"Check the span, and what the offsets count. {document.source.advice('offsets')}"
    quoted = {index: quote for index, quote in quotes_of(document).items() if quote}
    for other in UNITS if text is not None and index in quoted else ():
        spans = spans_in(other, document, text or "", tokens)
        if all(agrees(spans[each], quote, text or "") for each, quote in quoted.items()):
            advice = _cause(other, document.source)
            break
    shown = ";".join(f"{start}-{end}" for start, end in fragments)
    raise InputError(f"{document.place_of(index)}: the span at the offsets {shown} {problem}. {advice}")
