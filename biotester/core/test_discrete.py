"""LBJ's TestDiscrete: three histograms and a set of null labels."""

import math
from collections import Counter
from typing import Any

from biotester.core.counts import UNLABELLED, Counts, Scores, f_measure, precision_recall_f1, ratio, sum_labels
from biotester.core.errors import InputError, show
from biotester.core.result import Miss, Result
from biotester.core.table import Rows, score_rows

_RATES = ("precision", "recall", "f1")


def check_label(label: object) -> None:
    if not isinstance(label, str) or not label:
        raise InputError(f"{show(label)} is no label. Labels are non-empty strings; turn class numbers into names")


def pair_counts(prediction: str, label: str) -> Counts:
    if prediction == label:
        return {label: {"gold": 1, "predicted": 1, "correct": 1}}
    return {label: {"gold": 1}, prediction: {"predicted": 1}}


def _code_units(label: str) -> bytes:
    return label.encode("utf-16-be", "surrogatepass")


class TestDiscrete(Result):
    """Counts of (prediction, label) pairs. Null labels are left out of the overall precision and recall."""

    __test__ = False  # pytest collects classes by this prefix
    kind = "discrete"
    main_metric = "f1"

    def report_prediction(self, prediction: str, label: str) -> None:
        check_label(prediction)
        check_label(label)
        counts = pair_counts(prediction, label)
        for name, row in counts.items():
            total = self.counts.setdefault(name, {})
            for key in row:
                total[key] = total.get(key, 0) + 1
        if self.units is not None:
            self.units.append(counts, label)
        self.tallies["pairs"] += 1
        if self.errors is not None and prediction != label:
            self.errors.append(Miss(f"pair {self.tallies['pairs']}", "wrong label", label, label, prediction))
        if self.predictions is not None:
            self.predictions.append(f"_\t{label}\t{prediction}\n\n")

    def _absorb(self, other: Result) -> None:
        before, offset = len(self.errors or ()), self.tallies["pairs"]
        super()._absorb(other)
        if self.errors and other.tallies["pairs"]:
            self.errors[before:] = [
                miss._replace(place=f"pair {int(miss.place[5:]) + offset}") if miss.place.startswith("pair ") else miss
                for miss in self.errors[before:]
            ]

    def report_all(self, other: "TestDiscrete") -> None:
        """Add another's histograms. As in LBJ, its null labels are not taken over."""
        self._absorb(other)

    def add_null(self, label: str) -> None:
        self.settings["nulls"] = sorted({*self._nulls, label})

    def remove_null(self, label: str) -> None:
        self.settings["nulls"] = [null for null in self._nulls if null != label]
        if not self._nulls:
            del self.settings["nulls"]

    def is_null(self, label: str) -> bool:
        return label in self._nulls

    def has_nulls(self) -> bool:
        return bool(self._nulls)

    def get_labels(self) -> list[str]:
        return [label for label in self.get_all_classes() if self.get_labeled(label)]

    def get_predictions(self) -> list[str]:
        return [label for label in self.get_all_classes() if self.get_predicted(label)]

    def get_all_classes(self) -> list[str]:
        return sorted((label for label in self.counts if label != UNLABELLED), key=_code_units)

    def get_labeled(self, label: str) -> int:
        return int(self._row(label)["gold"])

    def get_predicted(self, label: str) -> int:
        return int(self._row(label)["predicted"])

    def get_correct(self, label: str) -> int:
        return int(self._row(label)["correct"])

    def get_precision(self, label: str) -> float:
        return float(self._row(label)["precision"])

    def get_recall(self, label: str) -> float:
        return float(self._row(label)["recall"])

    def get_f1(self, label: str) -> float:
        return self.get_f(1, label)

    def get_f(self, beta: float, label: str) -> float:
        return f_measure(self.get_precision(label), self.get_recall(label), beta)

    def get_overall_stats(self, beta: float = 1) -> tuple[float, float, float, float]:
        """Precision, recall, F and accuracy, as fractions. Without null labels all four are the accuracy."""
        overall = self.scores(self.counts)["overall"]
        precision, recall, accuracy = overall["precision"], overall["recall"], overall["accuracy"]
        return precision, recall, f_measure(precision, recall, beta) if self.has_nulls() else accuracy, accuracy

    @property
    def _nulls(self) -> list[str]:
        return list(self.settings.get("nulls", ()))

    def _row(self, label: str) -> Scores:
        return precision_recall_f1(self.counts.get(label, {}))

    def scores(self, counts: Counts) -> Scores:
        nulls = self._nulls
        seen = {label: row for label, row in counts.items() if row.get("gold") or row.get("predicted")}
        labels = {label: _with_errors(seen[label]) for label in sorted(seen) if label not in nulls}
        overall = _with_errors({name: sum(row[name] for row in labels.values()) for name in _COUNTS})
        pairs = sum_labels(seen)
        overall["accuracy"] = ratio(pairs.get("correct", 0), pairs.get("gold", 0))
        rows = labels.values()
        return {
            "labels": labels,
            "overall": overall,
            "macro": {name: ratio(sum(row[name] for row in rows), len(rows)) for name in _RATES},
            "weighted": {name: ratio(sum(row[name] * row["gold"] for row in rows), overall["gold"]) for name in _RATES},
        }

    def extras(self) -> Scores:
        return {} if self.errors is None else {"confusion": self._confusion(self.errors)}

    def _confusion(self, errors: list[Miss]) -> dict[str, dict[str, int]]:
        """gold label -> predicted label -> count."""
        pairs = self._confused(errors)
        pairs.update({(label, label): self.get_correct(label) for label in self.get_all_classes()})
        matrix: dict[str, dict[str, int]] = {}
        for (gold, predicted), count in sorted((+pairs).items()):
            matrix.setdefault(gold, {})[predicted] = count
        return matrix

    def _confused(self, errors: list[Miss]) -> Counter[tuple[str, str]]:
        return Counter((miss.gold, miss.predicted) for miss in errors)

    def rows(self) -> Rows:
        return score_rows(self.scores(self.counts), [*_COUNTS, *_RATES])

    def to_text(self) -> str:
        """LBJ's table."""
        classes = self.get_all_classes()
        overall = self.scores(self.counts)["overall"]
        groups = [[_cells(label, self._row(label)) for label in classes if not self.is_null(label)]]
        if nulls := [_cells(label, self._row(label)) for label in classes if self.is_null(label)]:
            groups.append(nulls)
        pairs = sum_labels(self.counts)
        total = pairs.get("predicted", 0)
        accuracy = ["Accuracy", _rounded(ratio(100 * pairs.get("correct", 0), total)), "-", "-", "-", str(total)]
        groups.append([_cells("Overall", overall), accuracy] if self.has_nulls() else [accuracy])
        return _lbj_table(groups)


_COUNTS = ("gold", "predicted", "correct")


def _with_errors(counts: dict[str, Any]) -> Scores:
    row = precision_recall_f1(counts)
    row["false_positives"] = row["predicted"] - row["correct"]
    row["false_negatives"] = row["gold"] - row["correct"]
    return row


def _rounded(percent: float) -> str:
    return f"{math.floor(percent * 1000 + 0.5) / 1000:.3f}"


def _cells(name: str, row: Scores) -> list[str]:
    # The order of these operations decides which way a tie is rounded, and matches LBJ's.
    precision, recall = ratio(100 * row["correct"], row["predicted"]), ratio(100 * row["correct"], row["gold"])
    rates = precision, recall, f_measure(precision, recall)
    return [name, *map(_rounded, rates), str(row["gold"]), str(row["predicted"])]


def _lbj_table(groups: list[list[list[str]]]) -> str:
    def length(text: str) -> int:
        return len(_code_units(text)) // 2

    def pad(text: str, column: int, centred: bool) -> str:
        spare = widths[column] - length(text)
        left = spare // 2 if centred else spare if column else 0
        return " " * left + text + " " * (spare - left)

    heading = ["Label", "Precision", "Recall", "F1", "LCount", "PCount"]
    rows = [row for group in groups for row in group]
    widths = [max(map(length, column)) for column in zip(heading, *rows, strict=True)]
    lines = [" ".join(pad(text, column, True) for column, text in enumerate(heading))]
    for group in groups:
        lines.append("-" * (sum(widths) + len(widths) - 1))
        lines += [" ".join(pad(text, i, i > 0 and text == "-") for i, text in enumerate(row)) for row in group]
    return "\n".join(lines) + "\n"
