"""The ground-truth and system files: tab-separated, without quoting, under a heading."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import IO

from biotester.core.errors import InputError, plural, show
from biotester.core.paths import Encoding, StrPath
from biotester.files.dialect import SPACES
from biotester.files.table import Table, count_known, picker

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


class RelationFile:
    """The rows of a system file or, with `is_truth`, of ground truth. Its heading is checked at once."""

    def __init__(self, path: StrPath, encoding: Encoding, *, is_truth: bool = False) -> None:
        self._table = table = Table(path, encoding, max_bytes=None)
        self.name, self._wanted = table.name, TRUTH_HEADING if is_truth else SYSTEM_HEADING
        roles = ("subject", "predicate", "object", "trigger", "text")[: len(self._wanted)]
        table.find_heading(lambda cells: count_known(cells, roles) >= 2, lambda cells: sum(map(bool, cells)) >= 3)
        if table.heading is None or table.plain.delimiter == SPACES:
            number, first = next(((number, line) for number, line in table.sample if line.strip()), (1, ""))
            raise InputError(
                f"{self.name}, line {number}: found {show(first)} where a header is wanted: "
                f"{', '.join(self._wanted)}, with tabs between."
            )
        is_usual = [cell.lower() for cell in table.heading[:3]] == [cell.lower() for cell in SYSTEM_HEADING]
        is_unnamed = is_usual and not count_known(table.heading[3:], roles[3:] or ("trigger",))
        self._columns = list(range(len(roles))) if is_unnamed or (is_usual and not is_truth) else table.columns(roles)

    @property
    def notices(self) -> list[str]:
        return self._table.notices

    def rows(self) -> Iterator[tuple[int, Sequence[str]]]:
        """Each row's line number, and its fields in the usual order."""
        pick = picker(self._columns)
        for number, cells in self._table.rows():
            try:
                yield number, pick(cells)
            except IndexError:
                found = f"found {plural(len(cells), 'field')} where {max(self._columns) + 1} are wanted"
                raise InputError(f"{self.name}, line {number}: {found}: {', '.join(self._wanted)}.") from None

    def pairs(self) -> Iterator[EntityPair]:
        for number, (first, relation, second, trigger, sentence) in self.rows():
            if not trigger:
                raise InputError(f"{self.name}, line {number}: the Relational Word is empty. Write --- for none.")
            yield EntityPair(first, second, sentence, relation, trigger, number)


def write_truth(out: IO[str], pairs: Iterable[EntityPair]) -> None:
    out.write("\t".join(TRUTH_HEADING) + "\n")
    out.writelines(f"{p.entity1}\t{p.relation}\t{p.entity2}\t{p.trigger}\t{p.sentence}\n" for p in pairs)
