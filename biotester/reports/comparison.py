"""What `compare` returns: the differences between systems, on one test set or on several."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any

from biotester.core.counts import Scores
from biotester.core.errors import InputError
from biotester.core.export import Library, flat_numbers, frame_of
from biotester.core.misses import FIELDS, Miss
from biotester.core.result import Result
from biotester.core.table import Rows, html_table, printable, text_table
from biotester.reports.changes import Changes
from biotester.reports.resampling import units_of
from biotester.reports.significance import LEVEL, check_resamples

#: These are the names of the lists of changes, in the order in which reports show them.
CHANGES = Changes._fields
_BESIDE_THE_MAIN_SCORE = "precision", "recall"


@dataclass
class Difference:
    """One system against another, in a [`Comparison`][biotester.Comparison].

    With seeds, an item counts as wrong in a system if it is wrong in most of its seeds, and as right likewise. The four
    lists of errors are None unless every run has its errors.

    Attributes:
        run: Its name.
        score: Its score, or the mean over its seeds.
        difference: Its score minus the baseline's.
        interval: The difference's 95% interval, without correction.
        p_value: The p-value with Holm's correction.
        raw_p_value: The p-value without that correction.
        baseline: The name of the system that it is tested against. This is the first, unless all pairs were tested.
        fixed: The baseline's errors on gold items that this system has right.
        broken: This system's errors on gold items that the baseline has right.
        slices: By slice and value, the `baseline`'s score, this one's `score`, the `difference` and its `interval`.
        labels: The same by label.
        removed: The baseline's wrong predictions that this system does not make. None if the rules have no such thing.
        added: This system's wrong predictions that the baseline does not make.
        test_set: The name of the test set, if the systems were given as folders or lists.

    Examples:
        >>> poor, good = (score_tags([["B-A"]], [[tag]], keep=["units", "errors"]) for tag in ("B-B", "B-A"))
        >>> [difference] = compare(poor, good).comparisons
        >>> difference.p_value, len(difference.fixed), len(difference.broken), len(difference.removed)
        (1.0, 1, 0, 1)
    """

    run: str
    score: float
    difference: float
    interval: list[float] | None
    p_value: float
    raw_p_value: float
    baseline: str = ""
    fixed: list[Miss] | None = None
    broken: list[Miss] | None = None
    slices: Scores = field(default_factory=dict)
    labels: Scores = field(default_factory=dict)
    removed: list[Miss] | None = None
    added: list[Miss] | None = None
    test_set: str = ""

    def _changes(self) -> dict[str, list[Miss]]:
        return {name: misses for name in CHANGES if (misses := getattr(self, name)) is not None}

    def _as_dict(self) -> Scores:
        if_any = "slices", "labels", "test_set"
        found = {name: value for name, value in vars(self).items() if name not in (*CHANGES, *if_any)}
        found |= {name: len(misses) for name, misses in self._changes().items()}
        found |= {f"{name}_items": [miss.to_dict() for miss in misses] for name, misses in self._changes().items()}
        return found | {name: getattr(self, name) for name in if_any if getattr(self, name)}


class _Report:
    """What a comparison on one test set shares with one on several."""

    names: list[str]
    comparisons: list[Difference]

    def rows(self) -> Rows:
        raise NotImplementedError

    @property
    def parts(self) -> Sequence["Comparison"]:
        raise NotImplementedError

    def worse(self, tolerance: float = 0.0) -> list[Difference]:
        """Return the differences of the systems that are significantly worse than the first, by more than `tolerance`.

        Raises InputError if that cannot be told: if the metric has no better direction, if the resamples are too few
        for any significance, or if a system lacks a test set that the first has.
        """
        for part in self.parts:
            part._check_can_judge(tolerance, len(self.comparisons))
        # Rounding keeps a fall that equals the tolerance, as 0.8 - 0.7 does 0.1, from passing it by a float's error.
        return [
            difference
            for part in self.parts
            for difference in part.comparisons[: len(self.names) - 1]
            if verdict(part, difference) == "worse" and round(abs(difference.difference) - tolerance, 12) > 0
        ]

    def to_numbers(self, prefix: str = "") -> dict[str, float]:
        """Return each system's scores and each difference as a flat dict, as `Result.to_numbers` does."""
        groups: list[tuple[str, Scores]] = []
        for part in self.parts:
            name = part.test_set if len(self.parts) > 1 else ""
            for system in part.systems:
                scores = {key: system.get(key) for key in (*_BESIDE_THE_MAIN_SCORE, "sd")} | {
                    part.metric: system["score"]
                }
                groups.append((name, {system["name"]: scores}))
            for each in part.comparisons:
                numbers = dict(zip(("low", "high"), each.interval or (), strict=False))
                numbers |= {change: len(misses) for change, misses in each._changes().items()}
                numbers |= {"difference": each.difference, "p_value": each.p_value}
                groups.append((name, {f"{each.run} against {each.baseline}": numbers}))
        return flat_numbers(groups, prefix)

    def to_frame(self, library: Library = "polars") -> Any:
        """Return the rows of the table as a data frame of `polars` or `pandas`."""
        return frame_of(self.rows(), library)

    def errors_to_frame(self, library: Library = "polars") -> Any:
        """Return a data frame with a row for each item that was fixed or broken, and each removed or added."""
        if not any(difference._changes() for difference in self.comparisons):
            raise InputError("these runs hold no errors. Score them with keep='errors', and save with keep_errors.")
        rows = (
            [each.test_set, each.run, each.baseline, change, *miss.to_dict().values()]
            for each in self.comparisons
            for change, misses in each._changes().items()
            for miss in misses
        )
        return frame_of([["test_set", "run", "baseline", "change", *FIELDS], *rows], library)

    def _repr_html_(self) -> str:
        return html_table(self.rows())


@dataclass
class Comparison(_Report):
    """Systems against each other on one test set, as [`compare`][biotester.compare] returns it.

    It has the methods `worse`, `to_numbers`, `to_frame` and `errors_to_frame` too, which
    [Comparing systems](comparing.md#in-python) describes.

    Attributes:
        metric: The score that was tested.
        runs: Each system's first run.
        baseline_score: The score of the first system.
        comparisons: A [`Difference`][biotester.Difference] for each pair that was tested.
        lower_is_better: None if the rules do not say which way is better.
        seeds: Each system's runs.
        systems: Each system's `name`, `score`, standard deviation `sd`, the `scores` of its seeds, and any
            `precision` and `recall` that go with the tested score.
        test_set: Its name, if the systems were given as folders or lists.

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
    seeds: list[list[Result]] = field(default_factory=list)
    systems: list[Scores] = field(default_factory=list)
    resamples: int = 10_000
    test_set: str = ""
    #: The first system has these test sets, and some other lacks them.
    _untested: Sequence[str] = field(default=(), init=False, repr=False)

    @property
    def parts(self) -> Sequence["Comparison"]:
        return [self]

    def _check_can_judge(self, tolerance: float, tests: int) -> None:
        if self.lower_is_better is None:
            raise InputError(f"the rules do not say whether a higher {self.metric} is better. Declare it as a Metric.")
        check_resamples(self.seeds, tests, self.resamples)
        if not tolerance >= 0:
            raise InputError(f"--tolerance is {tolerance:g}, but must be 0 or more.")
        if tolerance > 1 and self.runs[0].metric_named(self.metric.rpartition(".")[2]).kind == "rate":
            raise InputError(
                f"{self.metric} is a fraction, so it cannot fall by {tolerance:g}. Write {tolerance / 100:g}."
            )
        if self._untested:
            raise InputError(
                f"not every system has a run on {', '.join(self._untested)}, as the first does, so one could be worse "
                "there unseen. Add those runs, or name the one test set to judge with --test-set."
            )

    def to_dict(self) -> Scores:
        """Return what `--format json` prints."""
        return {
            "metric": self.metric,
            "lower_is_better": self.lower_is_better,
            "baseline": {"run": self.names[0], "score": self.baseline_score},
            "comparisons": [difference._as_dict() for difference in self.comparisons],
            "systems": self.systems,
            "units": units_of(self.runs[0]).size,
            "signature": self.signature,
            "notices": self.notices,
        }

    def rows(self) -> Rows:
        """Return the rows of the table, unrounded."""
        listed = self.comparisons
        systems = [self.systems[0], *(second for _, second in list(combinations(self.systems, 2))[: len(listed)])]
        columns: dict[str, Sequence[object]] = {"run": [system["name"] for system in systems]}
        if len(listed) >= len(self.names):  # All pairs were tested.
            columns["against"] = [None, *(difference.baseline for difference in listed)]
        further: dict[str, Sequence[object]] = {}
        if has_seeds(self):
            further["sd"] = [system["sd"] for system in systems]
            further["seeds"] = [len(system["scores"]) for system in systems]
        tests = [(None,) * 4, *((d.difference, *(d.interval or (None, None)), d.p_value) for d in listed)]
        further |= zip(("difference", "95% low", "95% high", "p (Holm)"), zip(*tests, strict=True), strict=True)
        for name in CHANGES:
            lists = [getattr(difference, name) for difference in listed]
            if any(misses is not None for misses in lists):
                further[name] = [None, *(None if misses is None else len(misses) for misses in lists)]
        further |= {name: [system.get(name) for system in systems] for name in scores_beside(self)}
        every = [*columns.items(), (self.metric, [system["score"] for system in systems]), *further.items()]
        return [list(row) for row in zip(*([name, *values] for name, values in every), strict=True)]

    def to_text(self) -> str:
        """Return the text that the command prints by default."""
        text = text_table(self.rows()) + (f"A lower {self.metric} is better.\n" if self.lower_is_better else "")
        return text + "".join(f"\n{text_table(rows)}" for rows in slice_differences(self))


@dataclass
class Comparisons(_Report):
    """Systems against each other on several test sets. Holm's correction covers the tests on all of them.

    It has the methods of a [`Comparison`][biotester.Comparison].

    Attributes:
        test_sets: The comparison on each.
        comparisons: The differences on all of them.

    Examples:
        >>> runs = [score_tags([[tag]], [[tag]], keep="units") for tag in ("B-A", "B-B")]
        >>> [comparison.test_set for comparison in compare(runs, runs).test_sets]
        ['test set 1', 'test set 2']
    """

    test_sets: list[Comparison]

    def __post_init__(self) -> None:
        self.names = self.test_sets[0].names
        self.comparisons = [difference for part in self.test_sets for difference in part.comparisons]
        self.notices = list(dict.fromkeys(notice for part in self.test_sets for notice in part.notices))

    @property
    def parts(self) -> Sequence[Comparison]:
        return self.test_sets

    def to_dict(self) -> Scores:
        return {
            "test_sets": [{"name": part.test_set, **part.to_dict()} for part in self.parts],
            "notices": self.notices,
        }

    def rows(self) -> Rows:
        """Return all the tables as one. Test sets may differ in their metric, so that has a column of its own."""
        records = []
        for part in self.parts:
            heading, *body = part.rows()
            heading[heading.index(part.metric)] = "score"
            records += [
                {"test set": part.test_set, "metric": part.metric, **dict(zip(heading, row, strict=True))}
                for row in body
            ]
        names = list(dict.fromkeys(name for record in records for name in record))
        return [names, *([record.get(name) for name in names] for record in records)]

    def to_text(self) -> str:
        return "\n".join(f"{printable(part.test_set)}\n{part.to_text()}" for part in self.parts)


def has_seeds(comparison: Comparison) -> bool:
    return any(len(runs) > 1 for runs in comparison.seeds)


def scores_beside(comparison: Comparison) -> list[str]:
    """Return the names of the scores that are shown beside the tested one."""
    return [name for name in _BESIDE_THE_MAIN_SCORE if name in comparison.systems[0] and name != comparison.metric]


def verdict(comparison: Comparison, difference: Difference) -> str:
    if difference.p_value >= LEVEL:
        return "no clear difference"
    if comparison.lower_is_better is None:
        return "higher" if difference.difference > 0 else "lower"
    return "better" if (difference.difference < 0) == comparison.lower_is_better else "worse"


def _slice_rows(comparison: Comparison, difference: Difference) -> Rows:
    rows = (
        [f"{name}: {value}", row["baseline"], row["score"], row["difference"], *(row["interval"] or (None, None))]
        for name, by_value in difference.slices.items()
        for value, row in by_value.items()
    )
    names = difference.baseline, difference.run, "difference", "95% low", "95% high"
    return [[f"{comparison.metric} by slice", *names], *rows]


def slice_differences(report: Comparison | Comparisons) -> list[Rows]:
    """Return a table of the scores by slice for each pair of systems that has slices."""
    tables = [(part, _slice_rows(part, each)) for part in report.parts for each in part.comparisons if each.slices]
    for part, rows in tables if len(report.parts) > 1 else ():
        rows[0][0] += f" of {part.test_set}"
    return [rows for _, rows in tables]
