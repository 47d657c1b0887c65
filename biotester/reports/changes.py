"""What one system changed against another: the gold items it fixed and broke, and its wrong predictions."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from biotester.core.misses import Miss
from biotester.core.result import Result
from biotester.reports.resampling import units_of
from biotester.reports.significance import pairing_of
from biotester.reports.systems import Run

#: Such a function returns a key for each gold item of an error, or else for each of its wrong predictions. A key is
#: unique within its unit.
Identify = Callable[[Miss], Sequence[Hashable]]


class Changes(NamedTuple):
    """What one system changes against another. Each change is given as the error of the system that has it wrong.

    `removed` and `added` are None under rules that have no wrong predictions, such as those of questions.
    """

    fixed: list[Miss] | None = None
    broken: list[Miss] | None = None
    removed: list[Miss] | None = None
    added: list[Miss] | None = None


def has_errors(run: Run) -> bool:
    """Return whether a run has its errors, and says which unit each is of, as one saved in format 1 does not."""
    return run.result.errors is not None and units_of(run.result).digests is not None


def changes_between(baseline: Sequence[Run], other: Sequence[Run]) -> Changes:
    """Return what most of one system's seeds have right and most of the other's have wrong."""
    runs = [*baseline, *other]
    if not all(map(has_errors, runs)):
        return Changes()
    units = [pairing_of(baseline[0], run).tolist() for run in runs]

    def wrong_in_one(identify: Identify) -> tuple[list[Miss], list[Miss]]:
        found = [_by_item(run.result.errors or [], rows, identify) for run, rows in zip(runs, units, strict=True)]
        ours, theirs = found[: len(baseline)], found[len(baseline) :]
        return _only_in(ours, theirs), _only_in(theirs, ours)

    first = baseline[0].result
    counts_predictions = "predicted" in first.scores(first.counts)["overall"]
    is_wrong = _counts_against_precision(first) if counts_predictions else _is_spurious
    wrong = [miss for run in runs for miss in run.result.errors or () if is_wrong(miss)]
    if not (counts_predictions or wrong):
        return Changes(*wrong_in_one(_gold_items))
    are_named = all(miss.predicted_item for miss in wrong)  # A run that an earlier release saved has no such names.

    def predicted_items(miss: Miss) -> Sequence[Hashable]:
        if not is_wrong(miss):
            return ()
        label = miss.predicted_label or ("" if counts_predictions else miss.label)
        return [(label, miss.predicted_item) if are_named else (label, miss.predicted_span, miss.predicted)]

    return Changes(*wrong_in_one(_gold_items), *wrong_in_one(predicted_items))


def _gold_items(miss: Miss) -> Sequence[Hashable]:
    if miss.item:
        return [(miss.label, line) for line in miss.item.split("\n")]
    return [(miss.label, miss.gold_span or miss.gold)] if miss.gold and miss.kind != "spurious" else ()


def _is_spurious(miss: Miss) -> bool:
    return bool(miss.predicted) and not _gold_items(miss)


def _counts_against_precision(result: Result) -> Callable[[Miss], bool]:
    nulls = set(result.settings.get("nulls", ()))
    return lambda miss: (
        bool(miss.predicted) and miss.kind not in ("missed", "unreadable") and miss.predicted_label not in nulls
    )


def _by_item(errors: Sequence[Miss], units: Sequence[int], identify: Identify) -> dict[Hashable, Miss]:
    """Return the errors by their items. Equal items of one unit are numbered."""
    found, seen = dict[Hashable, Miss](), dict[Hashable, int]()
    for miss in errors:
        for item in identify(miss):
            key = units[miss.unit], item
            seen[key] = number = seen.get(key, 0) + 1
            found[key, number] = miss
    return found


def _only_in(ours: Sequence[dict[Hashable, Miss]], theirs: Sequence[dict[Hashable, Miss]]) -> list[Miss]:
    """Return an error for each item that is wrong in most of our seeds, and right in most of theirs."""
    our_counts, their_counts = (Counter(item for seed in side for item in seed) for side in (ours, theirs))
    return [
        next(seed[item] for seed in ours if item in seed)
        for item, count in our_counts.items()
        if 2 * count > len(ours) and 2 * their_counts.get(item, 0) < len(theirs)
    ]
