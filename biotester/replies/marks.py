"""Replies that repeat the text with marks in it, as in `<PER>Ada</PER> left`."""

import html
import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from biotester.replies.items import Entity, GoldTypes
from biotester.toolkit import Position, scripts

#: A mention may have this many characters. A longer one is wrong, and is cut to that length.
MAX_MENTION = 2000
_TAG = re.compile(r"<(/?)([^\W\d][^\s<>/=]*+)([^<>]*+)>")
_TYPE_ATTRIBUTE = re.compile(r"""\b(?:class|type|label)\s*+=\s*+(?:\\?["'“”]([^"'“”\\]*)|([^\s"'/]+))""", re.I)
_REFERENCE = re.compile(r"&(?:[a-z]{2,8}|#\d{1,7}|#x[0-9a-f]{1,6});", re.I)
_WORD = re.compile(rf"[^\W_{scripts.WORD_CHARACTERS}]+|\S")
#: These tags only lay a reply out, unless the gold has such a type.
_LAYOUT = (
    "html head body div p pre code br hr b i u em strong mark span ul ol li h1 h2 h3 h4 "
    "output answer result response entities reasoning thinking analysis explanation"
)
_BLOCKS = "html", "body", "div", "p", "pre", "code"
#: A reply repeats the text if it has this share of the text's words, and they are this share of its own.
_OF_THE_TEXT, _OF_THE_REPLY = 0.8, 0.3
#: A reply that puts one of these among the text's words marks its entities in some other way.
_OTHER_MARKS = frozenset("@#[]{}*|<>")


class Mark(NamedTuple):
    """A marked stretch of a reply's plain text."""

    start: int
    end: int
    type: str


class MarkedText(NamedTuple):
    """A reply's text without its tags, and the stretches that the tags marked."""

    plain: str
    marks: list[Mark]
    #: This is true if a tag of one of the gold's types is never closed.
    has_unclosed_mark: bool


def marks_in(reply: str, text: str, types: GoldTypes) -> MarkedText:
    """Return a reply without its tags, and its marks. A tag that the document's own `text` has is no mark."""
    own_tags = {tag[0] for tag in _TAG.finditer(text)} | set(_REFERENCE.findall(text))
    parts, length, position = list[str](), 0, 0
    open_marks: dict[str, list[tuple[int, str | None]]] = {}
    marks = []
    for tag in (*(tag for tag in _TAG.finditer(reply) if tag[0] not in own_tags), None):
        between = reply[position : tag.start() if tag else len(reply)]
        parts.append(
            _REFERENCE.sub(lambda found: found[0] if found[0] in own_tags else html.unescape(found[0]), between)
        )
        length += len(parts[-1])
        if tag is None:
            break
        position, opened = tag.end(), open_marks.setdefault(tag[2].casefold(), [])
        if not tag[1]:
            opened += [] if tag[3].endswith("/") else [(length, _type_of(tag[2], tag[3], types))]
        elif opened:
            start, kind = opened.pop()
            marks += [Mark(start, length, kind)] if kind else []
    plain = "".join(parts)
    whole = max(len(text.strip()), 1) if text else len(plain.strip())
    # A mark around the whole text, such as <annotated>, is a wrapper unless the gold has that type.
    marks = [mark for mark in marks if mark.type in types or mark.end - mark.start < 0.9 * whole]
    has_unclosed_mark = any(kind in types for opened in open_marks.values() for _, kind in opened)
    marks = marks[:-1] if _last_wraps_the_rest(marks, plain, text, types) else marks
    return MarkedText(plain, sorted(marks), has_unclosed_mark)


def _last_wraps_the_rest(marks: Sequence[Mark], plain: str, text: str, types: GoldTypes) -> bool:
    """Return whether the mark that closes last holds all the others, and has no gold type and no place in the text."""
    if len(marks) < 2 or marks[-1].type in types or marks[-1].start > min(marks).start:
        return False
    return folded(plain[marks[-1].start : marks[-1].end]) not in folded(text)


def _type_of(name: str, attributes: str, types: GoldTypes) -> str | None:
    if named := _TYPE_ATTRIBUTE.search(attributes):
        kind = (named[1] or named[2] or "").strip()
        return types.spelt(kind) if kind and (kind in types or name.lower() not in _BLOCKS) else None
    kind = name if "=" in attributes else name + attributes  # A type may have several words.
    return types.spelt(kind) if kind in types or name.lower() not in _LAYOUT.split() else None


class _Words(NamedTuple):
    starts: list[int]
    ends: list[int]
    forms: list[str]


def _words_in(text: str) -> _Words:
    found = list(_WORD.finditer(text))
    return _Words([word.start() for word in found], [word.end() for word in found], [w[0].casefold() for w in found])


def _partners(reply: _Words, text: _Words) -> dict[int, int]:
    """Return the text's word for each of the reply's that is in a longest common subsequence of the two."""
    from rapidfuzz.distance import Indel

    numbers: dict[str, int] = {}
    first, second = ([numbers.setdefault(form, len(numbers)) for form in side.forms] for side in (reply, text))
    blocks = Indel.opcodes(first, second).as_matching_blocks()
    return {block.a + index: block.b + index for block in blocks for index in range(block.size)}


def repeats_text(plain: str, text: str, types: GoldTypes) -> bool:
    """Return whether a reply is the text again, with no sign that it names entities in a form that is not read."""
    reply, document = _words_in(plain), _words_in(text)
    if not reply.forms or len(document.forms) < _OF_THE_REPLY * len(reply.forms):
        return False
    shared = _partners(reply, document)
    if len(shared) < max(_OF_THE_TEXT * len(document.forms), _OF_THE_REPLY * len(reply.forms)):
        return False
    among = range(min(shared), max(shared) + 2)
    added = ((index, form) for index, form in enumerate(reply.forms) if index not in shared)
    return not any(form in types or (form in _OTHER_MARKS and index in among) for index, form in added)


def _around_marks(reply: _Words, marks: Sequence[Mark], length: int) -> _Words:
    """Return the words that could be in one copy of a text of this length together with all the marks."""
    first, end = bisect_right(reply.ends, marks[0].start), bisect_left(reply.starts, max(mark.end for mark in marks))
    others = max(0, length - (end - first))
    return _Words(*(column[max(0, first - others) : end + others] for column in reply))  # type: ignore[arg-type]


def aligned(plain: str, marks: Sequence[Mark], text: str) -> tuple[list[Entity], list[Position]]:
    """Return an entity for each mark, and the places of the text's words that the reply has too.

    An entity has offsets if its words are aligned with the same words of the text, and otherwise only its string.
    """
    reply, document = _words_in(plain), _words_in(text)
    if len(reply.forms) > 1.5 * len(document.forms):  # The reply may give the text once without marks, and once with.
        reply = _around_marks(reply, marks, len(document.forms))
    partners, entities = _partners(reply, document), []
    for mark in marks:
        first, last = bisect_right(reply.ends, mark.start), bisect_left(reply.starts, mark.end) - 1
        if first > last:
            continue  # The mark holds nothing but white space.
        start, end = max(mark.start, reply.starts[first]), min(mark.end, reply.ends[last])
        string, place = plain[start : min(end, start + MAX_MENTION)], None
        if first in partners and last in partners:
            place = (
                document.starts[partners[first]] + start - reply.starts[first],
                document.ends[partners[last]] + end - reply.ends[last],
            )
            if place[1] - place[0] > 2 * MAX_MENTION or folded(text[place[0] : place[1]]) != folded(string):
                place = None
        entities.append(Entity(mark.type, text[place[0] : place[1]] if place else string, place))
    if not any(entity.offsets for entity in entities):  # The marks stand apart from any copy of the text, as a list.
        return entities, []
    return entities, [(document.starts[index], document.ends[index]) for index in partners.values()]


def folded(string: str) -> str:
    """Return a string as it is compared: without white space, and in one letter case."""
    return "".join(string.split()).casefold()
