"""Reading stored labels: one on each line, a table, JSON, or a list in memory."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice

from biotester import InputError, Notice, read_lines
from biotester.labels.columns import Columns, Keys, columns_in, columns_without_heading, known_names
from biotester.labels.values import checked_labels, shared, with_sets
from biotester.toolkit import (
    Cells,
    Encoding,
    Json,
    StrPath,
    Table,
    data_frame,
    display_name,
    is_parquet,
    is_workbook,
    parse_json,
    plain_suffix,
    read_chunks,
    read_json_blocks,
    rereadable,
    show,
)

_SAMPLED_ROWS = 200
#: A title may take so many lines; and so many distinct first words show that they are ids, not parts of labels.
_FIRST_LINES = 20
_START_OF_JSON = re.compile(r'\s*(\{\s*("|$)|\[\s*(["{\[\]]|-?\d+\s*[,\]]|$))')
#: This is a row of a table without a heading: an id with a digit in it, a separator, and more.
_ID_AND_MORE = re.compile(r"(?=[^\s,;|]*\d)([^\s,;|()]+)([ ,;|]) *\S")
#: This is a label such as SemEval's `Cause-Effect(e1,e2)`, at the end of a row and without quotes.
_LABEL_WITH_A_COMMA = re.compile(r"(?<=,)[\w-]+\(\w+, ?\w+\)$")
#: This is a cell of the line that Markdown puts under a table's heading.
_RULE = re.compile(r":?-+:?")
#: These are the numbers of some rows, and their values.
Block = tuple[Sequence[int], list[Json]]


@dataclass
class Labelled:
    """The rows of one file, column by column."""

    name: str
    #: These are the labels of each side that was asked for. A label is a string, or a list of them for a set.
    sides: list[list[Json]]
    lines: Sequence[int]
    noun: str = "line"
    ids: list[str] | None = None
    #: This is the column that is named like one of ids, even if its values repeat.
    id_column: list[str] | None = None
    texts: Sequence[object] = ()
    #: These are the columns that hold no labels, by their headings.
    others: Mapping[str, Sequence[Json]] = field(default_factory=dict)
    #: This is true if its first row may be a heading with unknown names.
    may_have_heading: bool = False
    notices: list[Notice] = field(default_factory=list)

    def place(self, row: int) -> str:
        return f"{self.name}, {self.noun} {self.lines[row]}"

    def records(self) -> list[dict[str, Json]]:
        """Return each row's other columns by their headings, for slices."""
        return [dict(zip(self.others, row, strict=True)) for row in zip(*self.others.values(), strict=True)]

    def take(self, values: Sequence[list[Json]], heading: Sequence[str], columns: Columns) -> None:
        """Take its ids, texts and other columns from the values of all its columns."""
        self.texts = () if columns.text is None else values[columns.text]
        self.others = {name: values[at] for at, name in enumerate(heading) if at not in columns.sides}
        if columns.id is not None:
            keys = values[columns.id]
            ids = keys if set(map(type, keys)) == {str} else ["" if key is None else str(key) for key in keys]
            self.id_column = ids
            self.ids = ids if columns.is_id_sure or len(set(ids)) == len(ids) else None


def read_labels(given: object, keys: Keys, encoding: Encoding) -> Labelled:
    """Read the labels of the sides that `keys` has, from a file or from memory."""
    rows = (
        _of_file(given, keys, encoding)
        if isinstance(given, str | os.PathLike)
        else _in_memory(given, keys, next(iter(keys)))
    )
    if not rows.lines:
        raise InputError(f"{rows.name} holds no labels.")
    rows.sides = [checked_labels(side, rows.place) for side in rows.sides]
    return rows


def _of_file(path: StrPath, keys: Keys, encoding: Encoding) -> Labelled:
    name = display_name(path)
    if is_parquet(path):
        return _of_values(name, read_json_blocks(path), keys, "row")
    if is_workbook(path):
        return _of_table(Table(path), keys)
    path = rereadable(path)
    sample = list(islice(filter(None, (line.strip(" ") for _, line in read_lines(path, encoding))), _SAMPLED_ROWS))
    if not any(map(str.strip, sample)):
        return Labelled(name, [], [])
    if plain_suffix(path) in (".json", ".jsonl", ".ndjson") or _START_OF_JSON.match(sample[0]):
        if len(sample) > 1 and not sample[0].rstrip().endswith(("[", "{", ",")):
            return _of_values(name, read_json_blocks(path, encoding), keys, "line")
        return _in_memory(parse_json(b"".join(read_chunks(path, encoding)), path), keys, name)
    if mark := _delimiter_in(sample, plain_suffix(path)):
        if mark == "," and (cut := next(filter(None, map(_LABEL_WITH_A_COMMA.search, sample)), None)):
            raise InputError(
                f"{name}: the label {cut[0]} has a comma, as its columns have between them. "
                "Put each label in double quotes, or separate the columns with tabs."
            )
        table = Table(path, encoding, delimiter=mark if mark in " |" else None, is_csv=mark in ",;", is_content=bool)
        return _of_table(table, keys)
    return _of_lines(path, sample, keys, encoding)


def _delimiter_in(sample: list[str], suffix: str) -> str | None:
    """Return what separates a table's cells, or None if each line is one label, which may hold spaces and commas."""
    if any("\t" in line.strip() for line in sample):
        return "\t"
    outside_brackets = [re.sub(r'\([^()]*\)|\[[^][]*\]|"[^"]*"', "x", line) for line in sample]
    for mark in ",;| ":
        rows = ([cell.strip('" ') for cell in line.split(mark)] for line in sample[:_FIRST_LINES])
        # Beside a space, one known name may as well be a word of a label.
        has_heading = any(len(cells) > 1 and known_names(cells) > (mark == " ") for cells in rows)
        is_table = has_heading or (suffix == ".csv" and mark in ",;")
        if is_table and 2 * sum(mark in line for line in outside_brackets) > len(sample):
            return mark
    found = [each for line in sample if (each := _ID_AND_MORE.match(line))]
    ids = {each[1] for each in found}
    if len(ids) < max(2, len(sample) - 1):
        return None
    mark, patterns = found[-1][2], {re.sub(r"\d+", "0", key) for key in ids}
    # A few words such as `T1` and `T2` before a space may as well be parts of labels.
    are_numbered = patterns <= {"0", "0:", "0."} or (len(patterns) == 1 and mark != " ")
    return mark if are_numbered or len(ids) >= _FIRST_LINES else None


def _is_odd_one(first: str, rest: Sequence[str]) -> bool:
    """Return whether a first cell is a name above numbers, or pandas' heading `0` above names."""
    are_numbers = {cell.lstrip("-").replace(".", "").isdecimal() for cell in rest}
    if len(rest) < 2 or first[:1].isdecimal() != (first == "0"):
        return False
    return are_numbers == ({False} if first == "0" else {True}) and not first.startswith("-")


def _of_lines(path: StrPath, sample: list[str], keys: Keys, encoding: Encoding) -> Labelled:
    name, lines = display_name(path), [line.strip() for _, line in read_lines(path, encoding)]
    if plain_suffix(path) == ".csv" or all(line[0] == line[-1] == '"' for line in sample):
        lines = [line[1:-1].replace('""', '"') if line[:1] == line[-1:] == '"' else line for line in lines]
    numbers: Sequence[int] = range(1, len(lines) + 1)
    if not all(lines):
        numbers, lines = [number for number, line in enumerate(lines, 1) if line], list(filter(None, lines))
    first = "".join(lines[:1])
    is_heading = (known_names([first]) or _is_odd_one(first, lines[1:_SAMPLED_ROWS])) and lines.count(first) == 1
    start = 1 if is_heading or first in keys.values() else 0
    if len(keys) > 1 or (any(keys.values()) and not start):
        raise _has_labels_alone(name, keys)
    return Labelled(name, [with_sets(lines[start:])], numbers[start:], may_have_heading=not start)


def _has_labels_alone(name: str, keys: Keys) -> InputError:
    advice = "Give the predictions too, as a second file" if len(keys) > 1 else f"Leave out --{next(iter(keys))}-key"
    return InputError(f"{name} has only one label in each row, and no columns or keys. {advice}.")


def _of_table(table: Table, keys: Keys) -> Labelled:
    sample = [cells for _, cells in table.sampled_rows()]
    width = max(map(len, sample), default=0)

    def is_row(cells: Cells) -> bool:
        """Return whether a line fills a row, as a title does not. pandas leaves a heading's first cell empty."""
        return sum(map(bool, cells[1:])) >= min(1, width - 1)

    def is_heading(cells: Cells) -> bool:
        has_key = any(key in cells for key in keys.values() if key and not key.isdecimal())
        is_above_numbers = (
            cells == sample[0] and cells[0] != "0" and _is_odd_one(cells[0], [row[0] for row in sample[1:]])
        )
        return is_row(cells) and bool(known_names(cells) or has_key or is_above_numbers or not cells[0])

    table.find_heading(is_heading, is_row)
    if heading := table.heading:
        width = len(heading)
        sample = [[*cells, *[""] * width] for _, cells in table.sampled_rows()]
    columns = (
        columns_in(heading, sample, keys, table.name) if heading else columns_without_heading(width, keys, table.name)
    )
    numbers, values = list[int](), [list[str]() for _ in range(width)]
    for block_numbers, block in table.column_blocks(width):
        numbers += block_numbers
        for column, cells in enumerate(block):
            values[column] += shared(cells) if column in columns.sides else cells
    if table.plain.delimiter == "|" and numbers and all(_RULE.fullmatch(values[at][0]) for at in columns.sides):
        numbers, values = numbers[1:], [column[1:] for column in values]
    rows = Labelled(
        table.name, [with_sets(values[at]) for at in columns.sides], numbers, "row" if table.frame else "line"
    )
    rows.take(values, heading or (), columns)
    rows.may_have_heading, rows.notices = not heading, table.notices
    return rows


def _in_memory(given: object, keys: Keys, name: str) -> Labelled:
    if (frame := data_frame(given)) is not None:
        given = ({str(key): value for key, value in row.items()} for row in frame.iter_rows(named=True))
    elif isinstance(given, Mapping) and (
        known_names(list(map(str, given))) or any(key in given for key in keys.values())
    ):
        given = _records_in(given)
    if isinstance(given, str | bytes) or not isinstance(given, Iterable):
        raise InputError(f"{name} is {show(given)}, but must be a path, a list of labels, or a mapping from ids.")
    values = list(given.values() if isinstance(given, Mapping) else given)
    rows = _of_values(name, [(range(1, len(values) + 1), values)], keys, "row")
    rows.ids = list(map(str, given)) if isinstance(given, Mapping) else rows.ids
    return rows


def _records_in(table: Mapping[str, Json]) -> list[Mapping[str, Json]]:
    """Return the rows of a mapping from headings to columns, or the mapping alone if it is itself one row."""
    if any(isinstance(column, str) or not isinstance(column, Iterable) for column in table.values()):
        return [table]
    columns = [list(column.values() if isinstance(column, Mapping) else column) for column in table.values()]
    if len(set(map(len, columns))) > 1:
        raise InputError(f"the columns {show(list(table))} have different lengths. Give each a value for every row.")
    return [dict(zip(table, row, strict=True)) for row in zip(*columns, strict=True)]


def _of_values(name: str, blocks: Iterable[Block], keys: Keys, noun: str) -> Labelled:
    rest, numbers = iter(blocks), list[int]()
    first = list(islice(rest, 3))
    records = [value for _, values in first for value in values[:_SAMPLED_ROWS] if isinstance(value, Mapping)]
    if not records:
        if len(keys) > 1 or any(keys.values()):
            raise _has_labels_alone(name, keys)
        numbered = [*first, *rest]
        numbers += chain.from_iterable(block[0] for block in numbered)
        return Labelled(name, [[value for _, values in numbered for value in values]], numbers, noun)
    heading = list(map(str, dict.fromkeys(chain.from_iterable(records))))
    columns = columns_in(heading, [list(map(record.get, heading)) for record in records], keys, name)
    values = [list[Json]() for _ in heading]
    for block_numbers, block in chain(first, rest):
        numbers += block_numbers
        try:
            for column, key in enumerate(heading):
                members = [record.get(key) for record in block]
                values[column] += shared(members) if column in columns.sides else members
        except AttributeError:
            number, stray = next(pair for pair in zip(block_numbers, block, strict=True) if not hasattr(pair[1], "get"))
            raise InputError(f"{name}, {noun} {number}: found {show(stray)} where an object is wanted.") from None
    rows = Labelled(name, [values[column] for column in columns.sides], numbers, noun)
    rows.take(values, heading, columns)
    return rows
