"""Whether runs differ: paired approximate randomisation, with Holm's correction."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass

import numpy as np

from biotester.core.arrays import Array
from biotester.core.counts import Scores
from biotester.core.errors import InputError, plural
from biotester.core.paths import StrPath
from biotester.core.result import Result, differing_arguments, rule_differences
from biotester.core.table import Rows, html_table, text_table
from biotester.reports.bootstrap import few_units
from biotester.reports.resampling import Matrices, central_95, generator, units_of
from biotester.reports.runs import load_run
from biotester.reports.scores import Path, Score, all_scores, find_score, value_at

#: Differences this close are equal, and a tie counts against significance.
_TIE = 1e-12


@dataclass
class Difference:
    """One run against the baseline, in a [`Comparison`][biotester.Comparison].

    Attributes:
        run: Its name.
        score: Its score.
        difference: That less the baseline's.
        interval: The difference's 95% interval.
        p_value: With Holm's correction.
        raw_p_value: Without it.

    Examples:
        >>> run = score_tags([["B-A"]], [["B-A"]], keep="units")
        >>> compare(run, run).comparisons[0].p_value
        1.0
    """

    run: str
    score: float
    difference: float
    interval: list[float] | None
    p_value: float
    raw_p_value: float


@dataclass
class Comparison:
    """Each run against the first, as [`compare`][biotester.compare] returns it.

    Attributes:
        metric: The score that was tested.
        baseline_score: Its value in the first run.
        comparisons: A [`Difference`][biotester.Difference] for each further run.
        lower_is_better: None if the rules do not say which way is better.

    Examples:
        >>> run = score_tags([["B-A"]], [["B-A"]], keep="units")
        >>> compare(run, run).to_dict()["comparisons"][0]["difference"]
        0.0
    """

    metric: str
    names: list[str]
    runs: list[Result]
    baseline_score: float
    comparisons: list[Difference]
    signature: str
    notices: list[str]
    lower_is_better: bool | None = False

    def to_dict(self) -> Scores:
        """What `--format json` prints."""
        return {
            "metric": self.metric,
            "lower_is_better": self.lower_is_better,
            "baseline": {"run": self.names[0], "score": self.baseline_score},
            "comparisons": [asdict(difference) for difference in self.comparisons],
            "units": units_of(self.runs[0]).size,
            "signature": self.signature,
            "notices": self.notices,
        }

    def rows(self) -> Rows:
        """The table, unrounded."""
        return [
            ["run", self.metric, "difference", "95% low", "95% high", "p (Holm)"],
            [self.names[0], self.baseline_score, None, None, None, None],
            *([d.run, d.score, d.difference, *(d.interval or (None, None)), d.p_value] for d in self.comparisons),
        ]

    def to_text(self) -> str:
        """What the command prints by default."""
        return text_table(self.rows()) + (f"A lower {self.metric} is better.\n" if self.lower_is_better else "")

    def _repr_html_(self) -> str:
        return html_table(self.rows())


def holm(p_values: Sequence[float]) -> list[float]:
    adjusted, highest = list(p_values), 0.0
    for place, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        adjusted[index] = highest = min(1.0, max(highest, (len(p_values) - place) * p_values[index]))
    return adjusted


def _pairing(baseline: Result, other: Result, names: str) -> Array:
    if differences := rule_differences(baseline, other, but_extras=True):
        raise InputError(
            f"{names} were scored under different rules ({'; '.join(differences)}). "
            "Score them again with the same options."
        )
    ours, theirs = units_of(baseline), units_of(other)
    pairing = ours.pairing(theirs)
    if pairing is None:
        old = ours.size == theirs.size and (ours.digests is None or theirs.digests is None)
        raise InputError(
            f"{names} were scored on different gold ({plural(ours.size, baseline.unit)} and {theirs.size}). "
            "A paired test needs the same gold, in the same order."
            + (" A run in format 1 must also have been merged from the same shards, if any." if old else "")
        )
    return pairing


def _tested(result: Result, metric: str | None) -> tuple[str, Score]:
    summed = all_scores(result, result.scores(result.counts))
    if metric is None:
        overall = [name for name, score in summed.items() if score.path[0] == "overall" and score.metric.is_score]
        metric = result.main_metric if result.main_metric in summed else (overall or ["f1"])[-1]
    shown = all_scores(result, result.to_dict()) | summed
    name = find_score(shown, str(metric))
    if name not in summed or not summed[name].metric.from_sums:
        raise InputError(f"{name} is not made from summed counts, so it cannot be tested. Choose another --metric.")
    return name, summed[name]


def compare(
    *runs: Result | StrPath,
    names: Sequence[str] | None = None,
    metric: str | None = None,
    resamples: int = 10_000,
    seed: int = 0,
    tester: object = None,
) -> Comparison:
    """Test each run against the first, by paired approximate randomisation with Holm's correction.

    Args:
        *runs: Results that were kept with `"units"`, or the paths of saved runs.
        names: What reports call them.
        metric: Such as `recall`, `macro.f1` or `PER.f1`; by default the rules' main one.
        resamples: How many resamples each test and interval rests on.
        seed: The seed of the resampling.
        tester: As for [`load_run`][biotester.load_run].

    Raises:
        InputError: If the runs differ in their gold or their rules.

    Examples:
        >>> gold = [["B-A"]] * 20
        >>> poor, good = (score_tags(gold, predicted, keep="units") for predicted in ([["O"]] * 20, gold))
        >>> compare(poor, good).comparisons[0].p_value < 0.05
        True
    """
    if len(runs) < 2 or (names is not None and len(names) != len(runs)):
        raise InputError("a comparison needs at least two runs, and a name for each if any is named.")
    results = [run if isinstance(run, Result) else load_run(run, tester=tester) for run in runs]
    names = list(names or (f"run {n}" if isinstance(run, Result) else os.fspath(run) for n, run in enumerate(runs, 1)))
    pairings = [
        _pairing(results[0], other, f"{names[0]} and {name}")
        for name, other in zip(names[1:], results[1:], strict=True)
    ]
    metric, tested = _tested(results[0], metric)
    points = [value_at(result.scores(result.counts), tested.path) for result in results]
    if undefined := [name for name, point in zip(names, points, strict=True) if np.isnan(point)]:
        raise InputError(f"{undefined[0]} has no value for {metric}. Choose another --metric.")
    tests = [
        _test(Matrices([results[0], other], pairing), tested.path, resamples, seed)
        for other, pairing in zip(results[1:], pairings, strict=True)
    ]
    corrected = holm([p_value for p_value, _ in tests])
    differences = [
        Difference(name, point, point - points[0], interval, p_value, raw)
        for name, point, (raw, interval), p_value in zip(names[1:], points[1:], tests, corrected, strict=True)
    ]
    notices = [f"{name}: {notice}" for name, result in zip(names, results, strict=True) for notice in result.notices]
    notices += [notice for other in results[1:] for notice in differing_arguments(results[0], other)]
    notices += few_units(units_of(results[0]).size, results[0].unit)
    signature = f"{results[0].signature}|metric:{metric}|resamples:{resamples}|seed:{seed}"
    return Comparison(metric, names, results, points[0], differences, signature, notices, tested.metric.lower_is_better)


def _test(pair: Matrices, path: Path, resamples: int, seed: int) -> tuple[float, list[float] | None]:
    """The two-sided p-value, and the paired bootstrap interval of the difference."""

    def differences(samples: Iterable[Sequence[Array]]) -> Array:
        return np.array([value_at(pair.scores(1, b), path) - value_at(pair.scores(0, a), path) for a, b in samples])

    swapped = abs(differences(pair.swaps(resamples, generator(resamples, seed, 1))))
    # The observed arrangement is among those counted, so p is never 0.
    p_value = float(np.mean(~(swapped < swapped[0] - _TIE)))
    return p_value, central_95(differences(pair.bootstrap(resamples, generator(resamples, seed))))
