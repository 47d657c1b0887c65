"""A result or a comparison, in any of the output formats."""

from __future__ import annotations

import json
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from biotester.core.counts import Scores
from biotester.core.errors import InputError
from biotester.core.result import Result
from biotester.core.table import Rows, text_table

if TYPE_CHECKING:
    from biotester.reports.bootstrap import Intervals
    from biotester.reports.comparison import Comparison

FORMATS = ("text", "json", "html", "markdown", "csv", "latex")


def check_format(name: str, own: Iterable[str] = ()) -> None:
    """`own` are a command's further formats."""
    if name not in (formats := [*FORMATS, *own]):
        raise InputError(f"--format {name} is not one of {', '.join(formats)}.")


def as_dict(result: Result | Comparison, intervals: Intervals | None) -> Scores:
    scores = result.to_dict()
    if intervals is not None:
        scores["signature"] += f"|resamples:{intervals.resamples}|seed:{intervals.seed}"
        scores["notices"] = [*scores["notices"], *intervals.notices]
        scores |= {
            "intervals": intervals.overall,
            "label_intervals": intervals.labels,
            "no_interval": intervals.without,
        }
    return scores


def interval_table(result: Result, intervals: Intervals) -> str:
    from biotester.reports.metrics import overall_metrics

    points = overall_metrics(result.scores(result.counts))
    rows = [[name, points[name], *interval] for name, interval in intervals.overall.items()]
    return text_table([["overall", "score", "95% low", "95% high"], *rows])


def intervals_by_row(rows: Rows, intervals: Intervals | None) -> list[dict[str, list[float]]]:
    """For each row under the heading; the last is `overall`."""
    if intervals is None:
        return [{} for _ in rows[1:]]
    groups: dict[str, dict[str, list[float]]] = {}
    for dotted, interval in intervals.overall.items():
        group, _, name = dotted.rpartition(".")
        groups.setdefault(group, {})[name] = interval
    return [*(intervals.labels.get(row[0], groups.get(row[0], {})) for row in rows[1:-1]), intervals.overall]


def _with_intervals(rows: Rows, intervals: Intervals | None, own_columns: bool) -> Rows:
    found = intervals_by_row(rows, intervals)
    having = {name for own in found for name in own}
    table: Rows = [[] for _ in rows]
    for name, *values in zip(*rows, strict=True):
        table[0] += [name, f"{name}_low", f"{name}_high"] if own_columns and name in having else [name]
        for row, value, own in zip(table[1:], values, found, strict=True):
            bounds: Any = own.get(name)
            if own_columns:
                row += [value, *(bounds or [None, None])] if name in having else [value]
            else:
                row.append(f"{value:.4f} ({bounds[0]:.4f}, {bounds[1]:.4f})" if bounds else value)
    return table


def _text(result: Result | Comparison, intervals: Intervals | None) -> str:
    if intervals is None or not isinstance(result, Result):
        return result.to_text()
    if result.kind != "qa":
        return f"{result.to_text()}\n{interval_table(result, intervals)}"
    # The official scripts' output stays JSON, and in percent.
    official = json.loads(result.to_text())
    groups = {"": intervals.overall, **{f"{label}_": own for label, own in intervals.labels.items()}}
    named = {
        p + name: own[key]
        for p, own in groups.items()
        for name, key in _OFFICIAL_NAMES
        if p + name in official and key in own
    }
    return (
        json.dumps(
            {**official, "intervals": {name: [100 * end for end in ends] for name, ends in named.items()}}, indent=2
        )
        + "\n"
    )


_OFFICIAL_NAMES = ("exact", "exact_match"), ("exact_match", "exact_match"), ("f1", "f1")


def render(result: Result | Comparison, format: str = "text", *, intervals: Intervals | None = None) -> str:
    """The report as text, json, html, markdown, csv or latex, with any intervals."""
    check_format(format)
    if format == "text":
        return _text(result, intervals)
    if format == "json":
        return json.dumps(as_dict(result, intervals), indent=2, allow_nan=False) + "\n"
    if format == "html":
        from biotester.reports import page

        return page.of_result(result, intervals) if isinstance(result, Result) else page.of_comparison(result)
    from biotester.reports import tables

    rows = _with_intervals(result.rows(), intervals, own_columns=format == "csv")
    return {"markdown": tables.markdown, "csv": tables.comma_separated, "latex": tables.latex}[format](rows)
