"""Counts that add up, and the ratios made from them."""

from collections.abc import Mapping
from typing import Any

#: label -> name -> a number, or a vector of numbers (one for each threshold, say).
Counts = dict[str, dict[str, Any]]
Scores = dict[str, Any]

#: The label of counts that belong to no label.
UNLABELLED = ""


def ratio(part: float, whole: float, empty: float = 0.0) -> float:
    """The one place that says what a zero denominator gives."""
    return part / whole if whole else empty


def f_measure(precision: float, recall: float, beta: float = 1.0) -> float:
    return ratio((beta * beta + 1) * precision * recall, beta * beta * precision + recall)


def precision_recall_f1(counts: Mapping[str, Any]) -> Scores:
    """The usual scores, from the counts `gold`, `predicted` and `correct`."""
    gold, predicted, correct = counts.get("gold", 0), counts.get("predicted", 0), counts.get("correct", 0)
    precision, recall = ratio(correct, predicted), ratio(correct, gold)
    return {
        "gold": gold,
        "predicted": predicted,
        "correct": correct,
        "precision": precision,
        "recall": recall,
        "f1": f_measure(precision, recall),
    }


def add_counts(total: Counts, more: Mapping[str, Mapping[str, Any]]) -> None:
    for label, counts in more.items():
        row = total.setdefault(label, {})
        for name, value in counts.items():
            row[name] = row.get(name, 0) + value


def sum_labels(counts: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
    total: Counts = {}
    for label in sorted(counts):
        add_counts(total, {UNLABELLED: counts[label]})
    return total.get(UNLABELLED, {})
