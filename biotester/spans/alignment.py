"""Bringing both sides of a document to checked offsets in the characters of one text."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from biotester import InputError
from biotester.mentions import tokenizing
from biotester.mentions.documents import PAIRED_TOKENS
from biotester.mentions.matching import fragments_of
from biotester.mentions.word_check import different_words, differing
from biotester.spans import offset_units, offsets, quotes, remarks
from biotester.spans.document import NOWHERE, Document, Mention, Unplaced, is_placed
from biotester.toolkit import Notices, Position, show

#: The prefix of the tallies that show which unit a plug-in's offsets count. `offset_units` gives the rest of each name.
UNIT_EVIDENCE = "predicted offsets: "


class Aligner:
    """Aligns documents, and gathers notices and tallies as it goes.

    With `as_written`, no span is changed because of white space at its edges, its gaps or its quote.

    An aligned document has the same spans in the same order, so its relations and concepts stay as they are.
    """

    def __init__(self, *, as_written: bool) -> None:
        self._as_written = as_written
        self.notices = Notices()
        self.tallies: Counter[str] = Counter()

    def pair(self, gold: Document, predicted: Document) -> tuple[Document, Document]:
        text = predicted.text if gold.text is None else gold.text
        if text is None:
            text = gold.plain_text if gold.tokens is not None else predicted.plain_text
        if predicted.text is None or predicted.text == text:
            predicted_spans = self._checked_spans(predicted, gold, text)
        else:
            convert = self._between_texts(gold, predicted)
            unconverted = self._checked_spans(predicted, gold, predicted.text)
            predicted_spans = [
                (is_placed(mention) and offsets.converted(mention, convert)) or mention for mention in unconverted
            ]
        return self._aligned(gold, text, self._checked_spans(gold, predicted, text)), self._aligned(
            predicted, text, predicted_spans, "predicted"
        )

    def alone(self, document: Document) -> Document:
        text = document.plain_text
        return self._aligned(document, text, self._checked_spans(document, document, text))

    def _aligned(self, document: Document, text: str | None, spans: list[Mention], role: str = "gold") -> Document:
        if document.notices or document.unread:
            self._tell_of(document)
        if document.has_strings:
            spans = self._with_strings_placed(document, spans, text, role)
        if spans is document.spans and (text is document.text or text == document.text):
            return document
        return document.with_spans(text, spans)

    def _tell_of(self, document: Document) -> None:
        side, place = document.source.side, document.place
        self.notices.add(*(replace(notice, place=place) for notice in document.notices))
        for kind, count in Counter(document.unread).items():
            self.notices.add(remarks.UNREAD(count, side=side, kind=kind, place=place))

    def _between_texts(self, gold: Document, predicted: Document) -> offsets.Converter:
        """Return the converter from the prediction's offsets to the gold's. The texts may differ only in spacing."""
        gold_text, predicted_text = gold.text or "", predicted.text or ""
        left, right = tokenizing.squeezed(gold_text), tokenizing.squeezed(predicted_text)
        if left != right:
            pairs = enumerate(zip(left, right, strict=False))
            at = next((index for index, (first, second) in pairs if first != second), min(len(left), len(right)))
            found = f"it has {show(right[at : at + 30])} where the gold has {show(left[at : at + 30])}"
            raise InputError(
                f"{predicted.place}: its text is not that of {gold.place}. Spaces aside, {found}. "
                "Check that the documents are the same, and pair up; --by-position pairs them whatever their ids."
            )
        if re.sub(r"\s", " ", gold_text).rstrip() == re.sub(r"\s", " ", predicted_text).rstrip():
            return offsets.unchanged
        if self._as_written and gold_text.replace("\r\n", "\n") != predicted_text.replace("\r\n", "\n"):
            self.notices.add(remarks.UNALIGNED_TEXTS(place=predicted.place))
            return offsets.unchanged
        self.notices.add(remarks.ALIGNED_TEXTS(place=predicted.place))
        return (offsets.by_line_ends if self._as_written else offsets.by_visible_characters)(predicted_text, gold_text)

    def _checked_spans(self, document: Document, other: Document, text: str | None) -> list[Mention]:
        """Return the spans in characters of the text. Strings without offsets stay as they are."""
        spans, tokens, unit = document.spans, None, "characters"
        has_tokens = document.tokens is not None or other.tokens is not None
        if has_tokens or document.has_inclusive_ends or document.offsets not in (None, unit):
            tokens, unit = self._tokens_of(document, other), offset_units.usual_unit(document, other)
            spans = self._in_characters(document, other, text, tokens, unit)
        if text is not None and _are_plainly_right(document, spans, text):
            if document.quotes:
                own = [spans[index] for index in quotes.quotes_of(document)] if document.given else spans
                quotes.count_right_quotes(self.tallies, document.source.side, own, text)
            return spans
        for index, mention in enumerate(spans):
            is_sound = all(0 <= start < end for start, end in fragments_of(mention))
            is_string = document.has_strings and not is_placed(mention)
            if not is_string and not (is_sound and (text is None or mention[1] <= len(text))):
                quotes.refuse_span(document, index, unit, text, tokens)
        if text is None:
            return spans
        if document.quotes:
            spans = self._without_misquoted(document, spans, text, tokens)
        return spans if self._as_written else self._trimmed(document, spans, text)

    def _tokens_of(self, document: Document, other: Document) -> Sequence[str] | None:
        """Return the tokens that the offsets count. Two lists of equal length pair by position, as in `conll`."""
        tokens, other_tokens = document.tokens, other.tokens
        if tokens is None or other_tokens is None:
            return other_tokens if tokens is None else tokens
        are_lists = document.source.side == "predicted" and document.has_only_tokens and other.has_only_tokens
        if are_lists:
            self.tallies[PAIRED_TOKENS] += len(other_tokens)
        if not are_lists or len(tokens) != len(other_tokens) or tokens == other_tokens:
            return tokens
        if tokenizing.squeezed("".join(tokens)) == tokenizing.squeezed("".join(other_tokens)):
            return tokens
        if found := differing(other_tokens, tokens):
            self.notices.add(different_words(len(found), other.place, other_tokens[found[0]], tokens[found[0]]))
        return other_tokens

    def _in_characters(
        self, document: Document, other: Document, text: str | None, tokens: Sequence[str] | None, unit: str
    ) -> list[Mention]:
        source = document.source
        if source.side == "predicted" and unit == "characters" and offset_units.has_unclear_unit(document, other):
            evidence = offset_units.evidence_in(document, other)
            self.tallies.update({UNIT_EVIDENCE + name: count for name, count in evidence.items()})
        if unit == "tokens" and tokens is not None:
            convert = offsets.by_token(self._token_places(document, other, tokens, text or ""))
        elif unit != "tokens" and text is not None:
            convert = offsets.by_width(unit, text)
            if unit == "utf-16" and source.offsets is None and convert is not offsets.unchanged:
                self.notices.add(remarks.CHOSEN_UNIT(side=source.side, unit="UTF-16 units, as doccano's do"))
                quotes.count_odd_edges(self.tallies, document, convert, text)
        elif unit == "characters" or source.offsets != unit:  # Without a text, a layout's own unit stands as it is.
            convert = offsets.unchanged
        else:
            needed = "tokens" if unit == "tokens" else "text"
            raise InputError(
                f"{document.place}: {source.flag('offsets', unit)} needs the {needed}, which neither side has."
            )
        if convert is offsets.unchanged and not document.has_inclusive_ends:
            return document.spans
        return [
            mention
            if document.has_strings and not is_placed(mention)
            else offsets.converted(mention, convert, document.has_inclusive_ends)
            or quotes.refuse_span(document, index, unit, text, tokens)
            for index, mention in enumerate(document.spans)
        ]

    def _token_places(self, document: Document, other: Document, tokens: Sequence[str], text: str) -> list[Position]:
        try:
            places, is_whole = tokenizing.token_places(tokens, text)
        except InputError as error:
            raise InputError(
                f"{document.place}: {error} in {other.place}. Check that the documents are the same, and pair up."
            ) from None
        if not is_whole:
            self.notices.add(remarks.PASSED_TEXT(side=document.source.side, place=document.place))
        return places

    def _without_misquoted(
        self, document: Document, spans: list[Mention], text: str, tokens: Sequence[str] | None
    ) -> list[Mention]:
        """Check the quotes, and make each misquoted prediction wrong.

        A misquoted gold span is still scored by its offsets, since real corpora have such spans.
        """
        are_wrong = document.source.side == "predicted" and not self._as_written
        fate = "Such a span is wrong." if are_wrong else "It is scored by its offsets."
        misquoted = quotes.check_quotes(document, spans, text, tokens, fate, self.tallies, self.notices)
        if are_wrong and misquoted:
            spans = list(spans)
            for index in misquoted:
                origin = repr(fragments_of(spans[index]))
                spans[index] = _unplaced(spans[index], document.quotes[index] or "", origin, is_misquoted=True)
        return spans

    def _trimmed(self, document: Document, spans: list[Mention], text: str) -> list[Mention]:
        trimmed = [offsets.trimmed(mention, text) if is_placed(mention) else mention for mention in spans]
        if changed := [index for index, mention in enumerate(spans) if mention != trimmed[index]]:
            self.notices.add(
                remarks.TRIMMED(len(changed), side=document.source.side, place=document.place_of(changed[0]))
            )
        return trimmed

    def _with_strings_placed(
        self, document: Document, spans: list[Mention], text: str | None, role: str
    ) -> list[Mention]:
        """Give offsets to spans that are only strings: the k-th with a string and type gets the k-th occurrence."""
        strings = {
            index: re.sub(r"\s", " ", document.quotes[index] or "").strip()
            for index, mention in enumerate(document.spans)
            if not is_placed(mention)
        }
        starts, side = tokenizing.occurrences(set(strings.values()), text or ""), document.source.side
        listed, placed = Counter[tuple[str, str]](), list(spans)
        for index, string in strings.items():
            kind = spans[index][2]
            if listed[string, kind] < len(starts[string]):
                start = starts[string][listed[string, kind]]
                placed[index] = start, start + len(string), kind
            else:
                placed[index] = _unplaced(spans[index], document.quotes[index] or "", f"{role} {index}")
                self.notices.add(remarks.NOT_IN_TEXT(side=side, place=document.place_of(index)))
            listed[string, kind] += 1
        for index, string in strings.items():
            if listed[string, spans[index][2]] < len(starts[string]):
                self.notices.add(remarks.SEVERAL_PLACES(side=side, place=document.place_of(index)))
        return placed


def _unplaced(mention: Mention, quote: str, origin: str, *, is_misquoted: bool = False) -> Mention:
    return cast(Mention, Unplaced(*NOWHERE, mention[2], quote.strip(), origin, is_misquoted))


def _are_plainly_right(document: Document, spans: list[Mention], text: str) -> bool:
    """Return whether the spans pass a quick check, as most do: no gaps, no white space at an edge, and exact quotes."""
    length = len(text)
    try:
        if quoted := document.quotes:
            for (start, end, _), quote in zip(spans, quoted, strict=True):  # type: ignore[misc]
                if not 0 <= start < end <= length or text[start:end] != quote or quote.strip() != quote:
                    return False
        else:
            for start, end, _ in spans:  # type: ignore[misc]
                if not 0 <= start < end <= length or text[start].isspace() or text[end - 1].isspace():
                    return False
    except ValueError:  # One of them has gaps.
        return False
    return True


def touching(spans: Sequence[Mention], stretches: Sequence[Position]) -> set[Mention]:
    """Return the spans that share a character with any of these ordered stretches."""
    ends = [end for _, end in stretches]
    following = ((mention, bisect_right(ends, mention[0])) for mention in spans if is_placed(mention))
    return {mention for mention, index in following if index < len(ends) and stretches[index][0] < mention[1]}
