"""95% bootstrap intervals over units."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from biotester.core.errors import plural
from biotester.core.result import Result
from biotester.reports.metrics import is_rate, overall_metrics
from biotester.reports.resampling import Matrices, central_95, generator

FEW_UNITS = 30
Interval = list[float]


@dataclass
class Intervals:
    """`[low, high]` by the name of each score: `overall`, and for each of the `labels`. `without` lists the rest."""

    overall: dict[str, Interval]
    labels: dict[str, dict[str, Interval]]
    without: list[str]
    resamples: int
    seed: int
    notices: list[str]


def intervals(result: Result, *, resamples: int = 2000, seed: int = 0) -> Intervals:
    """Percentile intervals from drawing the result's units with replacement. It must have been kept with "units"."""
    rng, matrices = generator(resamples, seed), Matrices([result])

    def groups(scores: Any) -> dict[str | None, Any]:
        return {None: overall_metrics(scores), **scores["labels"]} if scores else {}

    point = groups(result.scores(result.counts))
    keys = [(label, name) for label, row in point.items() for name, value in row.items() if is_rate(name, value)]
    samples = np.empty((resamples, len(keys)), np.float64)
    for sample, (sums,) in zip(samples, matrices.bootstrap(resamples, rng), strict=True):
        scores = groups(matrices.scores(0, sums))
        sample[:] = [scores[label].get(name) if label in scores else None for label, name in keys]
    found: dict[Any, dict[str, Interval]] = {label: {} for label in point}
    for (label, name), column in zip(keys, samples.T, strict=True):
        if interval := central_95(column):
            found[label][name] = interval

    overall, shown = found.pop(None), result.to_dict()
    rows = [
        shown["overall"],
        *shown["labels"].values(),
        {k: v for k, v in shown.get("official", {}).items() if "best" in k},
    ]
    covered = {*overall, *(name for row in found.values() for name in row)}
    without = list(
        dict.fromkeys(n for row in rows for n, v in row.items() if isinstance(v, float) and n not in covered)
    )
    notices = [f"there is no interval for {', '.join(without)}: only scores made from summed counts have one."] * bool(
        without
    )
    if matrices.size < FEW_UNITS:
        notices.append(f"the intervals rest on only {plural(matrices.size, result.unit)}, and are likely too narrow.")
    return Intervals(overall, found, without, resamples, seed, notices)
