"""Fmax and Smin, from sums over targets at every threshold."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from biotester.core.counts import Counts, Scores
from biotester.core.table import Rows, score_rows
from biotester.core.units import Array
from biotester.ontology.counting import WEIGHTED
from biotester.triples.tester import TripleResult, mean_over_labels

#: Results this close are a tie that rounding must not break.
_TIE = 1e-12


def grid(step: float) -> Array:
    """CAFA's thresholds. Some lie just above their decimal, and published figures rest on that."""
    return np.arange(step, 1, step)


def _divided(part: Array, whole: Any) -> Array:
    quotient: Array = np.divide(part, whole, out=np.zeros(len(part)), where=np.asarray(whole) > 0)
    return quotient


def _first_best(values: Array, usable: Array) -> int | None:
    if not usable.any():
        return None
    best = values[usable].max()
    return int(np.argmax(usable & (values >= best - _TIE * max(1, abs(best)))))


class OntologyResult(TripleResult):
    kind = "ontology"
    main_metric = "fmax"
    adds_up = False
    tester = "OntologyTester"
    unit = "target"

    def _averages(self, sums: Mapping[str, Any], prefix: str) -> dict[str, Array]:
        norm, targets, covered = self.settings["norm"], sums[f"{prefix}targets"], sums[f"{prefix}covered"]
        rest = covered if norm == "pred" else targets
        divisors = {
            "precision": targets if norm == "gt" else covered,
            "recall": rest,
            "misinformation": rest,
            "remaining_uncertainty": rest,
        }
        means = {name: _divided(sums[prefix + name], whole) for name, whole in divisors.items()}
        means["f"] = _divided(2 * means["precision"] * means["recall"], means["precision"] + means["recall"])
        means["s"] = np.hypot(means["misinformation"], means["remaining_uncertainty"])
        means["coverage"] = _divided(covered, targets)
        return means

    def best_threshold(self, sums: Mapping[str, Any]) -> int | None:
        """The index of Fmax's threshold."""
        return _first_best(self._averages(sums, "")["f"], sums["covered"] > 0)

    def _row(self, sums: Mapping[str, Any]) -> Scores:
        thresholds, usable = grid(self.settings["step"]), sums["covered"] > 0

        def at(values: Array, index: int | None, otherwise: float | None = 0.0) -> float | None:
            return otherwise if index is None else float(values[index])

        plain = means = self._averages(sums, "")
        best = _first_best(plain["f"], usable)
        row: Scores = {
            "targets": sums["targets"],
            "fmax": at(plain["f"], best),
            "fmax_threshold": at(thresholds, best, None),
        }
        row |= {name: at(plain[name], best) for name in ("precision", "recall", "coverage")}
        row["max_coverage"] = float(plain["coverage"][0])
        prefix = WEIGHTED if "ia" in self.settings else ""
        if prefix:
            means = self._averages(sums, prefix)
            best = _first_best(means["f"], usable)
            row |= {"weighted_fmax": at(means["f"], best), "weighted_fmax_threshold": at(thresholds, best, None)}
        if self.settings["norm"] == "pred":  # where nothing of weight is predicted, S would be a perfect 0
            usable = usable & (sums[f"{prefix}covered"] > 0)
        best = _first_best(-means["s"], usable)
        empty = float(_divided(sums[f"{prefix}remaining_uncertainty"], sums[f"{prefix}targets"])[0])
        return row | {"smin": at(means["s"], best, empty), "smin_threshold": at(thresholds, best, None)}

    def scores(self, counts: Counts) -> Scores:
        labels = {label: self._row(sums) for label, sums in sorted(counts.items()) if sums["targets"]}
        names = ["fmax", *["weighted_fmax"] * ("ia" in self.settings), "smin", "coverage"]
        return {"labels": labels, "overall": mean_over_labels(labels, names)}

    def curves(self) -> dict[str, dict[str, dict[str, list[float]]]]:
        curves = {}
        for label, sums in sorted(self.counts.items()):
            usable, plain = sums["covered"] > 0, self._averages(sums, "")
            weighted = self._averages(sums, WEIGHTED) if "ia" in self.settings else None
            drawn = {
                "precision-recall": (plain, ("recall", "precision", "coverage")),
                "weighted precision-recall": (weighted, ("recall", "precision")),
                "uncertainty-misinformation": (weighted or plain, ("remaining_uncertainty", "misinformation")),
            }
            thresholds = grid(self.settings["step"])[usable].tolist()
            curves[label] = {
                title: {**{axis: means[axis][usable].tolist() for axis in axes}, "threshold": thresholds}
                for title, (means, axes) in drawn.items()
                if means
            }
        return curves

    def extras(self) -> Scores:
        return {"curves": self.curves()}

    def rows(self) -> Rows:
        columns = [
            "targets",
            "fmax",
            "fmax_threshold",
            "coverage",
            *["weighted_fmax"] * ("ia" in self.settings),
            "smin",
            "smin_threshold",
        ]
        return score_rows(self.scores(self.counts), columns)
