"""Reading a list of ids, one a line."""

from biotester.core.errors import InputError, show
from biotester.core.paths import Encoding, StrPath
from biotester.files.dialect import SPACES
from biotester.files.headings import has_role, is_index, plain_name
from biotester.files.table import Cells, Table
from biotester.files.text import decode

_USUAL_NAMES = ("object", "candidate", "candidates")


def _is_name(cell: str) -> bool:
    return (len(cell) > 1 and has_role(cell, "object")) or plain_name(cell) in ("entity", "entities", "id")


def read_id_list(path: StrPath, encoding: Encoding) -> tuple[list[str], list[str]]:
    """The distinct ids, and any notices."""
    table = Table(path, encoding)
    has_spaced_ids = sum(" " in line.strip() for _, line in table.sample) > 1

    def is_row(cells: Cells) -> bool:
        return has_spaced_ids or " " not in " ".join(cells)

    table.find_heading(lambda cells: _is_name(cells[-1]) and all(map(is_index, cells[:-1])), is_row)
    column = len(table.heading) - 1 if table.heading and table.plain.delimiter != SPACES else 0
    if table.heading and table.heading[-1].lower() not in _USUAL_NAMES:
        table.inferred.append(f"{show(table.heading[-1])} on line {table.first_line - 1} taken for a heading")
    listed: dict[str, None] = {}
    first_line = table.first_line
    for block in table.blocks():
        lines = decode(block, path, first_line).split("\n")
        for line in dict.fromkeys(lines):
            cells = (line if column else line.strip("\t")).rstrip("\t").split("\t")
            if line.strip() and len(cells) != column + 1:
                place = f"{table.name}, line {first_line + lines.index(line)}"
                raise InputError(f"{place}: found {show(line)} where one id a line is wanted.")
            if line.strip():
                listed[cells[column]] = None
        first_line += len(lines) - 1
    if not listed:
        raise InputError(f"{table.name} holds no ids.")
    return list(listed), table.notices
