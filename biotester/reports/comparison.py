"""Whether runs differ: paired approximate randomisation, with Holm's correction."""

import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from biotester.core.counts import Scores
from biotester.core.errors import InputError, plural
from biotester.core.files import StrPath
from biotester.core.result import Result
from biotester.core.table import Rows, html_table, text_table
from biotester.reports.bootstrap import FEW_UNITS
from biotester.reports.metrics import all_metrics, find_metric, is_rate
from biotester.reports.resampling import Matrices, central_95, generator, units_of
from biotester.reports.runs import load_run

#: Differences this close are equal, and a tie counts against significance.
_TIE = 1e-12


@dataclass
class Difference:
    """A run's score less the baseline's. `p_value` has Holm's correction, and `raw_p_value` has none."""

    run: str
    score: float
    difference: float
    interval: list[float] | None
    p_value: float
    raw_p_value: float


@dataclass
class Comparison:
    """Each run against the first."""

    metric: str
    names: list[str]
    runs: list[Result]
    baseline_score: float
    comparisons: list[Difference]
    signature: str
    notices: list[str]

    def to_dict(self) -> Scores:
        return {
            "metric": self.metric,
            "baseline": {"run": self.names[0], "score": self.baseline_score},
            "comparisons": [asdict(difference) for difference in self.comparisons],
            "units": units_of(self.runs[0]).size,
            "signature": self.signature,
            "notices": self.notices,
        }

    def rows(self) -> Rows:
        return [
            ["run", self.metric, "difference", "95% low", "95% high", "p (Holm)"],
            [self.names[0], self.baseline_score, None, None, None, None],
            *([d.run, d.score, d.difference, *(d.interval or (None, None)), d.p_value] for d in self.comparisons),
        ]

    def to_text(self) -> str:
        return text_table(self.rows())

    def _repr_html_(self) -> str:
        return html_table(self.rows())


def holm(p_values: Sequence[float]) -> list[float]:
    adjusted, highest = list(p_values), 0.0
    for place, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        adjusted[index] = highest = min(1.0, max(highest, (len(p_values) - place) * p_values[index]))
    return adjusted


def _rules(result: Result) -> dict[str, Any]:
    # --match adds scores without changing any, and testers that count alike are the same rules under any name.
    tester = result.tester if result.kind == Result.kind else result.kind
    return {"tester": tester, **{name: value for name, value in result.settings.items() if name != "match"}}


def _check_paired(baseline: Result, other: Result, names: str) -> None:
    ours, theirs = _rules(baseline), _rules(other)
    if changed := [name for name in {**ours, **theirs} if ours.get(name) != theirs.get(name)]:
        listed = "; ".join(
            f"{name}: {ours.get(name)} against {theirs.get(name)}"
            for name in changed[: 1 if "tester" in changed else None]
        )
        raise InputError(
            f"{names} were scored under different rules ({listed}). Score them again with the same options."
        )
    units = units_of(baseline), units_of(other)
    if (units[0].size, units[0].fingerprint()) != (units[1].size, units[1].fingerprint()):
        sizes = f"{plural(units[0].size, baseline.unit)} and {units[1].size}"
        raise InputError(
            f"{names} were scored on different gold ({sizes}). A paired test needs the same gold, in the same order."
        )


def _reader(metric: str, scores: Scores) -> Any:
    def read(found: Scores | None) -> float:
        value = (
            None
            if found is None
            else found["overall"].get(metric)
            if metric in scores["overall"]
            else all_metrics(found).get(metric)
        )
        return np.nan if value is None else float(value)

    return read


def compare(
    *runs: Result | StrPath,
    names: Sequence[str] | None = None,
    metric: str | None = None,
    resamples: int = 10_000,
    seed: int = 0,
    tester: Any = None,
) -> Comparison:
    """Test each run against the first. A run is a result kept with "units", or the path of a saved one.

    `tester` is needed for saved runs of a tester with its own `score`.
    """
    if len(runs) < 2 or (names is not None and len(names) != len(runs)):
        raise InputError("a comparison needs at least two runs, and a name for each if any is named.")
    results = [run if isinstance(run, Result) else load_run(run, tester=tester) for run in runs]
    names = list(names or (f"run {n}" if isinstance(run, Result) else os.fspath(run) for n, run in enumerate(runs, 1)))
    for name, other in zip(names[1:], results[1:], strict=True):
        _check_paired(results[0], other, f"{names[0]} and {name}")
    scores = [result.scores(result.counts) for result in results]
    metrics = all_metrics(scores[0])
    if (
        metric
        and metric.lower() not in map(str.lower, metrics)
        and metric.lower() in map(str.lower, all_metrics(results[0].to_dict()))
    ):
        raise InputError(f"{metric} is not made from summed counts, so it cannot be tested. Choose another --metric.")
    rates = [name for name, value in scores[0]["overall"].items() if is_rate(name, value)]
    metric = find_metric(metrics, metric or results[0].main_metric or (rates or ["f1"])[-1])
    read = _reader(metric, scores[0])
    points = [read(own) for own in scores]
    if undefined := [name for name, point in zip(names, points, strict=True) if np.isnan(point)]:
        raise InputError(f"{undefined[0]} has no value for {metric}. Choose another --metric.")
    tests = [_test(Matrices([results[0], other]), read, resamples, seed) for other in results[1:]]
    corrected = holm([p_value for p_value, _ in tests])
    differences = [
        Difference(name, point, point - points[0], interval, p_value, raw)
        for name, point, (raw, interval), p_value in zip(names[1:], points[1:], tests, corrected, strict=True)
    ]
    notices = [f"{name}: {notice}" for name, result in zip(names, results, strict=True) for notice in result.notices]
    if (size := units_of(results[0]).size) < FEW_UNITS:
        notices.append(f"the intervals rest on only {plural(size, results[0].unit)}, and are likely too narrow.")
    signature = f"{results[0].signature}|metric:{metric}|resamples:{resamples}|seed:{seed}"
    return Comparison(metric, names, results, points[0], differences, signature, notices)


def _test(pair: Matrices, read: Any, resamples: int, seed: int) -> tuple[float, list[float] | None]:
    """The two-sided p-value, and the paired bootstrap interval of the difference."""

    def differences(samples: Any) -> Any:
        return np.array([read(pair.scores(1, second)) - read(pair.scores(0, first)) for first, second in samples])

    swapped = abs(differences(pair.swaps(resamples, generator(resamples, seed, 1))))
    # The observed arrangement is among those counted, so p is never 0.
    p_value = float(np.mean(~(swapped < swapped[0] - _TIE)))
    return p_value, central_95(differences(pair.bootstrap(resamples, generator(resamples, seed))))
