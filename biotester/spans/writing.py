"""Writing documents as tags, as brat and as PubTator. Each says what its format cannot hold."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from biotester.core.errors import InputError, show
from biotester.core.misses import Position
from biotester.spans import words
from biotester.spans.document import Span, SpanDocument

#: Is told what cannot be written, and an example. It raises, unless such things may be left out.
Lose = Callable[[str, str], None]
_BREAKS = re.compile(r"[\t\n\r]")
_MESH = re.compile(r"[CD]\d{6,9}")


class Placed(NamedTuple):
    """A span with offsets. `index` is its place among the document's."""

    start: int
    end: int
    span: Span
    index: int  # type: ignore[assignment]


def _placed(document: SpanDocument, lose: Lose, *, with_gaps: bool) -> Iterator[Placed]:
    for index, span in enumerate(document.spans):
        if span.start is None or span.end is None:
            lose("a string that is not in its text", show(span.text))
        elif span.fragments and not with_gaps:
            lose("a span with gaps", f"{span.type} at {span.start}-{span.end}")
        else:
            yield Placed(span.start, span.end, span, index)


def _one_word(name: str, lose: Lose) -> str:
    if len(name.split()) != 1 or name != name.strip():
        lose("white space in a name (it becomes _)", show(name))
    return "_".join(name.split()) or "_"


def _quote(document: SpanDocument, parts: Sequence[Position], span: Span) -> str:
    text = document.text
    return _BREAKS.sub(" ", span.text or "" if text is None else " ".join(text[start:end] for start, end in parts))


def as_tags(document: SpanDocument, scheme: str, lose: Lose) -> tuple[list[str], list[str]]:
    """Its tokens and their tags. Of spans that overlap, the first to start is kept, and of those the longest."""
    from biotester.segments.segment import segments_to_tags

    if document.text is None:
        raise InputError("it has no text to split into tokens.")
    places = (
        words.split(document.text) if document.tokens is None else words.token_places(document.tokens, document.text)[0]
    )
    places = [place for place in places if place[0] < place[1]]
    firsts, lasts = ({place[side]: index for index, place in enumerate(places)} for side in (0, 1))
    segments: list[tuple[int, int, str]] = []
    for start, end, span, _ in sorted(
        _placed(document, lose, with_gaps=False), key=lambda each: (each.start, -each.end)
    ):
        shown = f"{span.type} {show(document.text[start:end])} at {start}-{end}"
        if start not in firsts or end not in lasts:
            lose("a span that splits a token", shown)
            continue
        segment = firsts[start], lasts[end] + 1, _one_word(span.type, lose)
        if segments and segment[0] < segments[-1][1]:
            if segment != segments[-1]:
                lose("a nested or overlapping span", shown)
        elif scheme == "io" and segments and segments[-1][1:] == (segment[0], segment[2]):
            lose("a span that touches another of its type", shown)
        else:
            segments.append(segment)
            if span.concepts:
                lose("a span's concept ids", shown)
    for relation in document.relations:
        lose("a relation", relation["type"])
    return [_BREAKS.sub(" ", document.text[start:end]) for start, end in places], segments_to_tags(
        segments, len(places), scheme
    )


def as_brat(document: SpanDocument, lose: Lose) -> str:
    """The content of its .ann file."""
    lines, keys, references = [], dict[int, str](), 0
    for start, end, span, index in _placed(document, lose, with_gaps=True):
        parts, keys[index] = span.fragments or [(start, end)], f"T{len(keys) + 1}"
        offsets = ";".join(f"{first} {last}" for first, last in parts)
        lines.append(f"{keys[index]}\t{_one_word(span.type, lose)} {offsets}\t{_quote(document, parts, span)}\n")
        for concept in span.concepts:
            references += 1
            name = f"MESH:{concept}" if _MESH.fullmatch(concept) else _one_word(concept, lose)
            lines.append(f"N{references}\tReference {keys[index]} {name}\t{_quote(document, parts, span)}\n")
    for number, relation in enumerate(document.relations, 1):
        ends = [keys.get(end) if isinstance(end, int) else None for end in (relation["head"], relation["tail"])]
        if None in ends:
            lose("a relation that is not between two spans", relation["type"])
        else:
            lines.append(f"R{number}\t{_one_word(relation['type'], lose)} Arg1:{ends[0]} Arg2:{ends[1]}\n")
    return "".join(lines)


def as_pubtator(document: SpanDocument, key: str, lose: Lose) -> str:
    if re.search(r"[|\t\r\n]|^\s|\s$", key):
        raise InputError(
            f"its id, {show(key)}, has a bar, a tab, a line break or an outer space, which PubTator cannot hold."
        )
    lines = []
    if (text := document.text) is not None:
        # One character stands between the title and the abstract, and is read as a space.
        cut = re.search(r"\n(?=.)", text, re.S) or re.search(r"(?<=[.!?]) (?=.)", text)
        title, abstract = (text[: cut.start()], text[cut.end() :]) if cut else (text, "")
        lines += [f"{key}|t|{_BREAKS.sub(' ', title)}", f"{key}|a|{_BREAKS.sub(' ', abstract)}"]
    for start, end, span, _ in _placed(document, lose, with_gaps=False):
        cells = key, str(start), str(end), _quote(document, [(start, end)], span), span.type, "|".join(span.concepts)
        lines.append("\t".join(_BREAKS.sub(" ", cell) for cell in cells).rstrip("\t"))
    for relation in document.relations:
        if isinstance(relation["head"], int) or isinstance(relation["tail"], int):
            lose("a relation between mentions", relation["type"])
        else:
            cells = key, relation["type"], relation["head"]["concept"], relation["tail"]["concept"]  # type: ignore[assignment]
            lines.append("\t".join(_BREAKS.sub(" ", cell) for cell in cells))
    return "".join(f"{line}\n" for line in lines) + "\n"
