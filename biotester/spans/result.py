"""The result of scoring spans, with SemEval's scores, the pairs of annotators, and notices."""

from collections import Counter

from biotester.core.counts import Scores
from biotester.core.result import Result
from biotester.core.table import Rows, text_table
from biotester.core.test_discrete import confusion
from biotester.mentions.matching import ERROR_KINDS
from biotester.mentions.semeval import table_of, with_rows_of
from biotester.mentions.types import unlike_types
from biotester.spans.misses import NOT_IN_TEXT
from biotester.spans.notes import Notes

_GROUPS = "match", "pairs"


class SpanResult(Result):
    def extras(self) -> Scores:
        extras: Scores = {"documents": self.tallies["units"]}
        if self.errors is not None:
            kinds = Counter(miss.kind for miss in self.errors)
            extras["error_kinds"] = {kind: kinds[kind] for kind in (*ERROR_KINDS, NOT_IN_TEXT)}
            if not self.settings.get("untyped"):
                correct = {label: row.get("correct", 0) for label, row in self.counts.items() if label}
                extras["confusion"] = confusion(self.errors, correct)
        return extras

    def rows(self) -> Rows:
        rows, scores = super().rows(), self.scores(self.counts)
        for group in _GROUPS:
            rows = with_rows_of(rows, scores, group)
        return rows

    def to_text(self) -> str:
        scores = self.scores(self.counts)
        return text_table(super().rows()) + "".join(table_of(scores, group) for group in _GROUPS)

    @property
    def notices(self) -> list[str]:
        notes = Notes.of(self)
        if self.settings.get("boundaries") == "text" or self.settings.get("level") == "concept":
            # Where a string stands then plays no part.
            unplaced = (NOT_IN_TEXT, "several places")
            notes.firsts = {key: place for key, place in notes.firsts.items() if key[1] not in unplaced}
        gold, predicted = (
            {name for name, row in self.counts.items() if row.get(side)} for side in ("gold", "predicted")
        )
        notices = [*super().notices, *notes.notices(), *unlike_types(gold, predicted)]
        level = self.settings.get("level", "mention")
        if not gold:
            notices.append(f"gold has no {level}, so every score is 0. Check its format and the options.")
        elif not predicted:
            notices.append(f"predicted has no {level}, so every score is 0.")
        return notices
