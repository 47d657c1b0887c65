"""One side of a document as it was read, before its offsets are checked."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from biotester.core.misses import Position

#: A start, an exclusive end and a type, and then its fragments if it has gaps. Plain tuples are much the fastest.
Mention = tuple[int, int, str, *tuple[Position, ...]]
#: The offsets of a generated string until it is placed.
NOWHERE = -1, -1
#: tmVar writes one variant as `p|SUB|V|1763|M`.
_VARIANT = re.compile(r"(tmVar:)?\w*\|(SUB|DEL|INS|INDEL|DUP|FS|Allele)\|")


class Link(NamedTuple):
    """A relation. Each end is the index of a span, or a concept id."""

    type: str
    head: int | str
    tail: int | str


@dataclass(slots=True)
class Annotated:
    """`quotes`, `concepts` and `lines` are empty, or have a member for each span."""

    id: str | None
    text: str | None
    spans: list[Mention]
    #: What each span says that it covers.
    quotes: Sequence[str | None] = ()
    #: As written, such as `A|B`.
    concepts: Sequence[str] = ()
    lines: Sequence[int] = ()
    #: The file, and where the document starts in it.
    source: str = ""
    where: str = ""
    relations: Sequence[Link] = ()
    tokens: Sequence[str] | None = None
    #: In a column file, the line of each token.
    token_lines: Sequence[int] = ()
    #: What its offsets count, if the user has said so.
    offsets: str | None = None
    #: Whether its reader has found every span to be within its own text, and to cover what it quotes.
    is_checked: bool = False
    #: Whether some spans are NOWHERE.
    has_strings: bool = False
    #: Whether it is a sentence of a column file.
    is_sentence: bool = False
    #: Whether its format has only relations between concepts.
    relates_concepts: bool = False
    #: Whether its annotator passed it over.
    is_skipped: bool = False
    #: Why its relations cannot be read, which matters only if they are wanted.
    relation_fault: str = ""
    #: Keys of `notes.NOTES`.
    notes: Sequence[str] = ()
    #: Its further keys of JSON, or a parser's example: what `--slice field:KEY` looks in.
    fields: object = None

    @property
    def place(self) -> str:
        return ", ".join(filter(None, (self.source, self.where)))

    def place_of(self, index: int) -> str:
        return f"{self.source}, line {self.lines[index]}" if self.lines else f"{self.place}, span {index + 1}"

    @property
    def counts_tokens(self) -> bool:
        return self.text is None and self.tokens is not None


def mention_of(fragments: Sequence[Position], kind: str) -> Mention:
    parts = sorted(set(fragments))
    if len(parts) == 1:
        return (*parts[0], kind)
    return (parts[0][0], max(end for _, end in parts), kind, *parts)


def concept_ids(written: str, *, as_written: bool = False) -> list[str]:
    """`A|B` and `A,B` are two ids, `-1` is none, and `MESH:D1` is `D1`. Tabs part the ids that came as a list."""
    lists = ([own] if _VARIANT.match(own.strip()) else re.split("[|,]", own) for own in written.split("\t"))
    parts = [part.strip() for own in lists for part in own]
    return [part if as_written else plain_id(part) for part in parts if plain_id(part) not in ("", "-", "-1")]


def plain_id(name: str) -> str:
    return name[5:] if name[:5].upper() == "MESH:" else name
