"""Reading the entities and relations of one reply: from its JSON, from its marks, or by the user's own function."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from biotester import InputError, option
from biotester.replies import marks, placing
from biotester.replies.item_lists import Items
from biotester.replies.items import Entity, GoldTypes, Triple
from biotester.replies.json_answer import json_answer
from biotester.replies.reply import Status, without_reasoning
from biotester.toolkit import Position, find, show

#: A reply that is longer than this, without its reasoning, is unreadable.
MAX_REPLY_CHARACTERS = 2_000_000
PARSER_ADVICE = "Ask for JSON or for marked-up text, or name a function that reads the replies with --reply-parser."
_FENCE = "```"
_LANGUAGE = re.compile(r"[A-Za-z]\w{0,20}(?=[ \t]*[\r\n\[{])")
#: This is the start of JSON that begins a line or follows a colon, and so is no aside within a sentence.
_SET_APART = re.compile(r"[\n:][ \t]*+[\[{]")
ReplyParser = Callable[[str], object]


class Reading(NamedTuple):
    """What a reply states."""

    status: Status
    entities: Sequence[Entity] = ()
    relations: Sequence[Triple] = ()
    #: These keys of its JSON were taken for no types.
    ignored_keys: Collection[str] = ()
    #: If the reply is marked-up text, these are the places of the document's words that the reply repeats.
    repeated_words: Sequence[Position] | None = None

    @property
    def states_something(self) -> bool:
        return bool(self.entities or self.relations)

    def placed_in(self, text: str, *, every_occurrence: bool) -> list[placing.Placed]:
        if every_occurrence and self.repeated_words is None:
            return placing.placed_everywhere(self.entities, text)
        return placing.placed(self.entities, text, passed_over=self.repeated_words or ())


def reply_parser_option() -> str | ReplyParser | None:
    help = "A function from a reply to its entities, for replies that are neither JSON nor marked-up text."
    return option(None, help=help, metavar="NAME", affects="extras", parse=lambda name: name or None)


def every_occurrence_option() -> bool:
    return option(False, help="Place each generated string at all its occurrences.", affects="extras")


@cache
def reply_parser_named(name: str | ReplyParser) -> ReplyParser:
    """Return the function that a name stands for, or the function itself."""
    parser: ReplyParser = find(name) if isinstance(name, str) else name
    if not callable(parser):
        raise InputError(f"--reply-parser is {show(name)}, but must name a function.")
    return parser


def read_reply(reply: str, text: str, types: GoldTypes, parser: str | ReplyParser | None = None) -> Reading:
    """Return what a reply states about a document's text. With a `parser`, only that reads it."""
    answer = without_reasoning(reply)
    if answer is None or len(answer) > MAX_REPLY_CHARACTERS:
        return Reading("unreadable")
    if parser:
        return _by_parser(reply_parser_named(parser), answer, text, types)
    parts = answer.split(_FENCE)
    if fences := parts[1::2]:
        fenced = fences[-1][language.end() :] if (language := _LANGUAGE.match(fences[-1])) else fences[-1]
        reading = _read(fenced, text, types)
        if reading.states_something or fenced.lstrip().startswith(("[", "{")):
            return reading
        if reading.status != "unreadable":
            # If the fence only repeats the text, the answer may come after it.
            rest = parts[-1] if len(parts) % 2 and reading.repeated_words is not None else ""
            after = _read(rest, text, types) if _SET_APART.search(rest) else reading
            return after if after.states_something else reading
    return _read(answer, text, types)


def _by_parser(parser: ReplyParser, answer: str, text: str, types: GoldTypes) -> Reading:
    items = Items(text.casefold(), types)
    try:
        value = parser(answer)
        members = list(value) if isinstance(value, Iterator | set | frozenset) else value
        if isinstance(members, list | tuple):
            members = [member._asdict() if hasattr(member, "_asdict") else member for member in members]
        items.add(members)
    except Exception:
        return Reading("unreadable")
    return _reading_of(items, "sound") if items.is_answer else Reading("unreadable")


def _reading_of(items: Items, status: Status) -> Reading:
    return Reading(status, items.entities, items.relations, items.ignored_keys)


def _read(answer: str, text: str, types: GoldTypes) -> Reading:
    items, is_valid = json_answer(answer, text, types)
    if not (items.is_answer and (items.entities or items.relations)):
        plain, found, has_unclosed_mark = marks.marks_in(answer, text, types)
        entities, repeated_words = marks.aligned(plain, found, text) if found else ([], [])
        if entities:
            return Reading("sound", entities, repeated_words=repeated_words)
        if not items.is_answer:
            is_copy = not has_unclosed_mark and marks.repeats_text(plain, text, types)
            return (
                Reading("sound", repeated_words=())
                if is_copy
                else Reading("unreadable", ignored_keys=items.ignored_keys)
            )
    return _reading_of(items, "sound" if is_valid else "repaired")
