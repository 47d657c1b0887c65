"""Rows as Markdown, CSV and LaTeX, and errors as a file. Whatever came from a corpus stays text."""

import csv
import io
import json
import re
from typing import Any

from biotester.core.errors import InputError
from biotester.core.files import StrPath, atomic_text, plain_suffix
from biotester.core.result import Miss, Result
from biotester.core.table import Rows, cell

_LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
_LATEX |= {
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "[": "{[}",
    "*": "{*}",
    **{mark: "\\" + mark for mark in "&%$#_{}"},
}


def _one_line(value: Any) -> str:
    return re.sub(r"[\t\r\n]", " ", cell(value))


def markdown(rows: Rows) -> str:
    cells = [[re.sub(r"[\\`*\[\]<>|&~$]|\b_|_\b", r"\\\g<0>", _one_line(value)) for value in row] for row in rows]
    cells.insert(1, ["---", *["---:"] * (len(rows[0]) - 1)])
    return "".join(f"| {' | '.join(row)} |\n" for row in cells)


def latex(rows: Rows) -> str:
    heading, *body = (
        " & ".join(_one_line(value).translate(str.maketrans(_LATEX)) for value in row) + r" \\" for row in rows
    )
    columns = "l" + "r" * (len(rows[0]) - 1)
    return "\n".join(
        [rf"\begin{{tabular}}{{{columns}}}", r"\hline", heading, r"\hline", *body, r"\hline", r"\end{tabular}", ""]
    )


def _inert(value: Any) -> Any:
    """A spreadsheet runs text that starts like a formula, unless an apostrophe comes first."""
    return f"'{value}" if isinstance(value, str) and re.match(r"\s*[-=+@]|[\t\r]", value) else value


def comma_separated(rows: Rows) -> str:
    out = io.StringIO()
    csv.writer(out).writerows(map(_inert, row) for row in rows)
    return out.getvalue().replace("\r\n", "\n")


def errors_of(result: Result) -> list[Miss]:
    if result.errors is None:
        raise InputError("this result holds no errors. Score again with keep='errors'.")
    return result.errors


def write_errors(result: Result, path: StrPath) -> None:
    """List each error: as TSV or CSV if the name ends so, and otherwise as JSON Lines."""
    errors, dialect = errors_of(result), {".tsv": "excel-tab", ".csv": "excel"}.get(plain_suffix(path))
    with atomic_text(path) as out:
        if dialect:
            rows = ([_inert(_one_line(value)) for value in row] for row in (Miss._fields, *errors))
            csv.writer(out, dialect, lineterminator="\n").writerows(rows)
        else:
            out.writelines(json.dumps(miss._asdict(), ensure_ascii=False) + "\n" for miss in errors)
