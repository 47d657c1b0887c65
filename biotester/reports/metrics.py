"""Naming a result's scores: `f1`, `macro.f1`, `PER.recall`."""

from collections.abc import Iterator, Mapping
from typing import Any

from biotester.core.counts import Scores
from biotester.core.errors import InputError, nearest
from biotester.core.result import Result

#: The only built-in score for which lower is better.
LOWER_IS_BETTER = "smin"


def _leaves(group: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in group.items():
        if isinstance(value, Mapping):
            yield from _leaves(value, f"{prefix}{name}.")
        elif isinstance(value, int | float | None):
            yield prefix + name, value


def overall_metrics(scores: Scores) -> dict[str, Any]:
    """Those of `overall` by their own names, and the other groups' by dotted ones."""
    others = {key: value for key, value in scores.items() if key not in ("labels", "overall", "confusion", "official")}
    return {**dict(_leaves(scores["overall"])), **dict(_leaves(others))}


def all_metrics(scores: Scores) -> dict[str, Any]:
    return {**dict(_leaves(scores["labels"])), **overall_metrics(scores)}


def is_rate(name: str, value: Any) -> bool:
    """Whether this is a score, rather than a count or a threshold."""
    return isinstance(value, float) and not name.endswith(("threshold", ".correct"))


def find_metric(metrics: Mapping[str, Any], name: str) -> str:
    """The metric's exact name. Letter case need not match."""
    alike = [known for known in metrics if known.lower() == name.lower()]
    if name not in metrics and len(alike) != 1:
        plain = ", ".join(known for known in metrics if "." not in known)
        raise InputError(f"this result has no score {name!r}.{nearest(name, metrics)} It has {plain}, and LABEL.NAME.")
    return name if name in metrics else alike[0]


def shortfalls(result: Result, marks: Mapping[str, float]) -> list[str]:
    """A sentence for each score that is below its mark. An undefined score reaches none."""
    metrics, found = all_metrics(result.to_dict()), []
    for asked, mark in marks.items():
        name = find_metric(metrics, asked)
        value = metrics[name]
        if name.endswith(LOWER_IS_BETTER):
            raise InputError(f"a lower {name} is better, so --fail-under cannot judge it.")
        if mark > 1 and is_rate(name, value) and result.kind != Result.kind:
            raise InputError(f"{name} is a fraction, so it cannot reach {mark:g}. Write {name}={mark / 100:g}.")
        if value is None or value < mark:
            found.append(f"{name} is {'undefined' if value is None else value}, below the mark of {mark:g}")
    return found
