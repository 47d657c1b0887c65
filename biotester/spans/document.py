"""A document and its spans, as plug-ins see them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from biotester.core.counts import Json
from biotester.core.misses import Position


class Span(NamedTuple):
    """A part of a text. A plain `(start, end, type)` will do wherever one is wanted.

    Attributes:
        start: Its first character, from 0. None for a string that is yet to be found in the text.
        end: The character after its last.
        type: Such as `Disease`.
        fragments: If it has gaps, the start and end of each part.
        concepts: The ids of what it names.
        text: What it covers, which is then checked.

    Examples:
        >>> knee = Span(0, 19, "Site", fragments=[(0, 4), (15, 19)])
        >>> score_spans([[knee]], [[(0, 19, "Site")]]).to_dict()["overall"]["correct"]
        0
    """

    start: int | None
    end: int | None
    type: str
    fragments: Sequence[Position] = ()
    concepts: Sequence[str] = ()
    text: str | None = None


@dataclass(slots=True)
class SpanDocument:
    """What [`SpanParser`][biotester.SpanParser] gives. In Java it is a `Map` with these keys.

    Attributes:
        id: Its id, if its file has ids.
        text: Its text, or its tokens with spaces between.
        spans: Its gold, with offsets that count characters.
        relations: Each has a `type`, a `head` and a `tail`. An end is an index of `spans`, or `{"concept": id}`.
        tokens: Its words, if its file has them.
        fields: The further keys of its JSON, for slices.

    Examples:
        >>> document = SpanDocument("d1", "Ada left.", [Span(0, 3, "PER")])
        >>> score_spans([document], {"d1": {"PER": ["Ada"]}}).to_dict()["overall"]["f1"]
        1.0
    """

    id: str | None
    text: str | None
    spans: Sequence[Span] = ()
    relations: Sequence[dict[str, Json]] = ()
    tokens: Sequence[str] | None = None
    fields: Json = None
