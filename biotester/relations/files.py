"""The ground-truth and system files: tab-separated, without quoting, under a heading."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from typing import IO

from biotester.core.errors import InputError, plural, show
from biotester.core.paths import StrPath
from biotester.files.text import display_name, read_lines

NO_RELATION = "---"
TRUTH_HEADING = ("Entity1", "Relation", "Entity2", "Relational Word", "Annotated Sentence")
SYSTEM_HEADING = TRUTH_HEADING[:3]
_MARKUP = re.compile(r"\[\[\[\S+ |\]\]\]|\{\{\{|\}\}\}|--->|<---")


@dataclass(slots=True)
class EntityPair:
    """What a classifier of relations is asked about.

    Attributes:
        entity1: The first entity's words.
        entity2: The second's.
        sentence: The sentence with its markup, which shows the trigger.
        relation: The true relation's id, or `---`.
        trigger: Its words in the sentence, or `---`.
        line: The line that it came from.

    Examples:
        >>> EntityPair("Bo", "Ada", "[[[PER Bo]]] {{{met}}} [[[PER Ada]]]").text
        'Bo met Ada'
    """

    entity1: str
    entity2: str
    sentence: str
    relation: str = NO_RELATION
    trigger: str = NO_RELATION
    line: int | None = None

    @property
    def text(self) -> str:
        """The sentence without its markup, which would give the trigger away."""
        return without_markup(self.sentence)

    def _asdict(self) -> dict[str, object]:
        return {**asdict(self), "text": self.text}

    def __repr__(self) -> str:
        return f"EntityPair({self.entity1!r}, {self.entity2!r})"


def without_markup(text: str) -> str:
    return re.sub(" +", " ", _MARKUP.sub("", text))


def read_rows(path: StrPath, heading: tuple[str, ...], encoding: str | None) -> Iterator[tuple[int, list[str]]]:
    """Each row's line number and fields. The heading is checked at once, and blank lines are no rows."""
    name, wanted = display_name(path), ", ".join(heading)
    lines = ((number, line) for number, line in read_lines(path, encoding) if line and not line.isspace())
    number, first = next(lines, (1, ""))
    if [cell.strip().lower() for cell in first.split("\t")[:3]] != [cell.lower() for cell in SYSTEM_HEADING]:
        raise InputError(
            f"{name}, line {number}: found {show(first)} where a header is wanted: {wanted}, with tabs between."
        )

    def rows() -> Iterator[tuple[int, list[str]]]:
        for number, line in lines:
            cells = line.split("\t")
            if len(cells) < len(heading):
                found = f"found {plural(len(cells), 'field')} where {len(heading)} are wanted"
                raise InputError(f"{name}, line {number}: {found}: {wanted}, with tabs between.")
            yield number, cells

    return rows()


def read_truth(path: StrPath, encoding: str | None = None) -> Iterator[EntityPair]:
    def pair(number: int, cells: list[str]) -> EntityPair:
        if not cells[3].strip():
            raise InputError(f"{display_name(path)}, line {number}: the Relational Word is empty. Write --- for none.")
        return EntityPair(cells[0], cells[2], cells[4], cells[1], cells[3], number)

    return (pair(*row) for row in read_rows(path, TRUTH_HEADING, encoding))


def write_truth(out: IO[str], pairs: Iterable[EntityPair]) -> None:
    out.write("\t".join(TRUTH_HEADING) + "\n")
    out.writelines(f"{p.entity1}\t{p.relation}\t{p.entity2}\t{p.trigger}\t{p.sentence}\n" for p in pairs)
