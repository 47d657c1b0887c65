"""Counting what a reader of the scores should know, so that each kind makes one notice."""

from collections import Counter
from collections.abc import Iterator
from typing import Self

from biotester.core.collector import Collector
from biotester.core.errors import plural
from biotester.core.result import Result

#: For each kind: what is counted, and the notice, in which {} stands for that.
NOTES = {
    "repeated": ("item", "left out {} for being the same as another in the document"),
    "mismatch": ("span", "the offsets of {} do not cover the quoted text, and were scored all the same"),
    "white space": ("text", "white space differs from the gold's in {}, so offsets may have shifted"),
    "kind of space": ("text", "white space differs from the gold's in {}, but shifts no offset"),
    "line ends": ("text", "corrected the offsets in {} for other line ends than the gold's (CRLF)"),
    "other words": ("document", "the words differ from the gold's in {}, and were paired by position"),
    "passed text": ("document", "the tokens leave out some of the text in {}"),
    "as tokens": ("document", "took the offsets of {} without text or tokens to count tokens (see --{side}-offsets)"),
    "as characters": (
        "document",
        "took the offsets of {} without text to count the characters of the tokens with spaces between "
        "(see --{side}-offsets)",
    ),
    "spaced": ("document", "spans start or end in white space in {} with many errors, and such space counts"),
    "not in text": ("string", "found no place left in the text for {}, which is therefore wrong"),
    "several places": ("string", "found several possible places for {}, and took the first"),
    "no JSON": ("answer", "found no valid JSON of entities in {}, and took that for empty"),
    "unreadable": ("entity", "could not read {} of an answer, which is therefore wrong"),
    "no key": ("document", "found no key of spans in {}, and took that for none"),
    "rejected span": ("span", "left out {} marked as rejected"),
    "fits tokens": (
        "document",
        "the offsets in {} cut words but would fit the tokens, so perhaps say --{side}-offsets tokens",
    ),
    "other keys": ("document", "left out the keys of {} that hold no text, span or relation"),
    "other columns": ("document", "left out the columns after the ids in {}"),
    "by concepts": ("document", "scored the relations of {} by the concept ids of their mentions"),
    "skipped": ("document", "left out {} that nobody annotated or accepted"),
    "unread relations": ("document", "left out the relations of {}, which cannot be read"),
    "id": ("id", "left out {}, so the column file's documents pair by position"),
    "several annotations": ("task", "took the last of several annotations in {}"),
    "also predictions": ("task", "took the annotations and not the predictions of {} (see --{side}-key)"),
    "predictions key": ("document", "took the predictions and not the other entities of {} (see --{side}-key)"),
    "ill-formed": ("run", "discarded {} of tags that the scheme does not allow"),
    "individual mention": ("IndividualMention", "left {} within composite mentions unscored"),
    "passage offset": ("passage", "corrected the offset of {} by the annotations in it"),
    "no location": ("annotation", "left {} without a location unscored"),
    "other relation": ("relation", "left {} unscored whose ends are not two spans or concepts"),
    **{
        kind: (kind, "left {} unscored")
        for kind in ("event", "attribute", "comment", "equivalence", "other annotation")
    },
}
_RECORD = "first notes"


class Notes:
    """Counts by side and kind, each with the place of its first. Kinds that NOTES lacks make no notice."""

    def __init__(self) -> None:
        self.counts = Counter[tuple[str, str]]()
        self.firsts: dict[tuple[str, str], str] = {}

    def add(self, side: str, kind: str, place: str, count: int = 1) -> None:
        self.counts[side, kind] += count
        self.firsts.setdefault((side, kind), place)

    def write(self, collector: Collector) -> None:
        for (side, kind), count in self.counts.items():
            collector.tally(f"{side}: {kind}", count)
            if self.firsts[side, kind]:
                collector.record(_RECORD, [side, kind, self.firsts[side, kind]])

    @classmethod
    def of(cls, result: Result) -> Self:
        notes = cls()
        for name, count in result.tallies.items():
            side, _, kind = name.partition(": ")
            notes.counts[side, kind] = count
        for side, kind, place in result.recorded.get(_RECORD, ()):
            notes.firsts.setdefault((side, kind), place)
        return notes

    def notices(self) -> Iterator[str]:
        for (side, kind), place in sorted(self.firsts.items()):
            if kind == "fits tokens" and self.counts[side, "exceeds tokens"]:
                continue
            if kind in NOTES and (kind != "other columns" or side == "input"):
                noun, what = NOTES[kind]
                count = plural(self.counts[side, kind], noun)
                yield f"{side}: {what.format(count, side=side)}; first at {place}."
