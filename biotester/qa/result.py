"""The result of span QA, and the official scripts' JSON."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from biotester.core.counts import UNLABELLED, Counts, Scores, ratio
from biotester.core.files import StrPath, write_text
from biotester.core.result import Result

METRICS = ("exact_match", "f1", "precision", "recall")


class Answered(NamedTuple):
    """A question with what was said of it. `predicted` is None if a stored file has no answer."""

    id: str
    golds: list[str]
    predicted: str | None
    probability: float | None = None
    question: str = ""
    context: str = ""


class QAResult(Result):
    kind = "qa"
    main_metric = "f1"
    adds_up = False
    saved_attributes = ("best",)
    tester = "QATester"
    unit = "question"

    def _prepare(self) -> None:
        self.best: dict[str, float] = {}

    def _absorb(self, other: Result) -> None:
        super()._absorb(other)
        self.best = {}  # a threshold search does not add up

    def scores(self, counts: Counts) -> Scores:
        def means(row: Mapping[str, Any]) -> Scores:
            return {
                "total": row.get("total", 0),
                **{name: ratio(row.get(name, 0), row.get("total", 0)) for name in METRICS},
            }

        labels = {label: means(counts[label]) for label in ("HasAns", "NoAns") if counts.get(label, {}).get("total")}
        return {"labels": labels, "overall": means(counts.get(UNLABELLED, {}))}

    def extras(self) -> Scores:
        return {"official": self._official()}

    def _official(self) -> Scores:
        def percent(label: str, name: str) -> float:
            return ratio(100.0 * self.counts[label][name], self.counts[label]["total"])

        if self.settings["rules"] != "2.0":
            return {name: percent(UNLABELLED, name) for name in METRICS[:2]}
        official: Scores = {}
        for label, prefix in ((UNLABELLED, ""), ("HasAns", "HasAns_"), ("NoAns", "NoAns_")):
            if label in self.counts:
                official[f"{prefix}exact"], official[f"{prefix}f1"] = (percent(label, name) for name in METRICS[:2])
                official[f"{prefix}total"] = self.counts[label]["total"]
        return official | self.best

    def to_text(self) -> str:
        return json.dumps(self._official(), indent=2 if self.settings["rules"] == "2.0" else None) + "\n"

    def _write_predictions(self, path: StrPath, predictions: list[Any]) -> None:
        given: list[Answered] = [answer for answer in predictions if answer.predicted is not None]
        content: Any = {answer.id: answer.predicted for answer in given}
        if any(answer.probability is not None for answer in given):
            content = [
                {"id": a.id, "prediction_text": a.predicted, "no_answer_probability": a.probability} for a in given
            ]
        write_text(path, json.dumps(content, indent=1) + "\n")
