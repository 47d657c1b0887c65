"""The result of link prediction."""

from typing import Any

from biotester.core.counts import Counts, Scores
from biotester.core.result import Result
from biotester.triples.tester import TripleResult, mean_over_labels

POOLED = ("auroc", "aupr")


class LinkResult(TripleResult):
    kind = "links"
    main_metric = "mrr"
    adds_up = False
    saved_attributes = ("pooled", "pooled_curves")
    tester = "LinkTester"
    unit = "query"

    def _prepare(self) -> None:
        #: AUROC and AUPR pool all pairs, so they are no function of counts that add up.
        self.pooled: dict[str, dict[str, float | None]] = {}
        self.pooled_curves: dict[str, Any] = {}

    def _absorb(self, other: Result) -> None:
        both = self.counts.keys() & other.counts.keys()
        super()._absorb(other)
        for name in ("pooled", "pooled_curves"):
            merged = {**getattr(self, name), **getattr(other, name, {})}
            setattr(self, name, {label: value for label, value in merged.items() if label not in both})

    def scores(self, counts: Counts) -> Scores:
        means = [*(f"hits@{k}" for k in self.settings["hits"]), "mrr"]
        labels = {
            label: {"gold": row["gold"], **{name: row[name] / row["gold"] for name in means}}
            for label, row in sorted(counts.items())
            if row["gold"]
        }
        gold = sum(row["gold"] for row in labels.values())
        return {"labels": labels, "overall": {"gold": gold, **mean_over_labels(labels, means)}}

    def to_dict(self) -> Scores:
        scores = super().to_dict()
        for label, row in scores["labels"].items():
            row |= self.pooled.get(label, dict.fromkeys(POOLED))
        whole = scores["labels"].keys() <= self.pooled.keys()
        scores["overall"] |= mean_over_labels(scores["labels"] if whole else {}, POOLED)
        return scores

    def curves(self) -> dict[str, dict[str, dict[str, list[float]]]]:
        return self.pooled_curves
