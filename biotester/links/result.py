"""The result of link prediction, with the scores that pool all of a predicate's pairs."""

from collections import Counter

from biotester.core.counts import Scores
from biotester.core.result import Curves, Result
from biotester.triples.rules import mean_over_labels

POOLED = ("auroc", "aupr")


class LinkResult(Result):
    def _pooled(self) -> dict[str, Scores]:
        """They are no sums, so a predicate that was counted in parts has none."""
        records = self.recorded.get("labels", ())
        parts = Counter(record["label"] for record in records)
        return {record["label"]: record for record in records if parts[record["label"]] == 1 and "aupr" in record}

    def to_dict(self) -> Scores:
        scores, pooled = super().to_dict(), self._pooled()
        for label, row in scores["labels"].items():
            row |= {name: pooled.get(label, {}).get(name) for name in POOLED}
        whole = scores["labels"].keys() <= pooled.keys()
        scores["overall"] |= mean_over_labels(scores["labels"] if whole else {}, POOLED)
        return scores

    @property
    def notices(self) -> list[str]:
        if self.counts.keys() <= self._pooled().keys():
            return super().notices
        return [
            *super().notices,
            "AUROC and AUPR do not add up, so a predicate that was merged from parts has neither.",
        ]

    def curves(self) -> Curves:
        return {label: record["curves"] for label, record in self._pooled().items()}
