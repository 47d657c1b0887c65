"""The result of scoring segments: LBJ's TestDiscrete, with token accuracy, SemEval's scores and notices."""

from collections import Counter

from biotester.core.counts import Scores
from biotester.core.errors import plural
from biotester.core.table import Rows
from biotester.core.test_discrete import TestDiscrete
from biotester.mentions.matching import ERROR_KINDS
from biotester.mentions.semeval import table_of, with_rows_of
from biotester.mentions.types import unlike_types
from biotester.segments.tags import NULL_LABEL, TYPE_NAMED_O, is_tag


class SegmentResult(TestDiscrete):
    tester = "BIOTester"

    def extras(self) -> Scores:
        extras = {"sentences": self.tallies["units"], "ill_formed": self._ill_formed(), **super().extras()}
        if self.errors is not None:
            kinds = Counter(miss.kind for miss in self.errors)
            extras["error_kinds"] = {kind: kinds[kind] for kind in ERROR_KINDS}
        return extras

    def rows(self) -> Rows:
        return with_rows_of(super().rows(), self.scores(self.counts), "match")

    def to_text(self) -> str:
        return super().to_text() + table_of(self.scores(self.counts), "match")

    def _ill_formed(self) -> dict[str, dict[str, int]]:
        tally, found = self.tallies, {}
        for side in ("gold", "predicted"):
            # Data without any B tag opens its segments with I by design, and data without any E closes none.
            unopened = tally[f"{side} unopened"] if tally["begin tags"] or not tally["end tags"] else 0
            unclosed = tally[f"{side} unclosed"] if tally["end tags"] else 0
            found[side] = {"repaired": unopened + unclosed, "discarded": tally[f"{side} dropped"]}
        return found

    @property
    def notices(self) -> list[str]:
        notices, tally, found = super().notices, self.tallies, self._ill_formed()
        if tally["sentences from a parser"] == tally["tokens"] > 1:
            notices.append(
                "every sentence from the parser has one token, so no segment can be longer. "
                "If that is not meant, link the tokens through `next`, or remove the blank lines between rows."
            )
        advice = {
            "repaired": "An I tag that continues nothing starts a segment, and an open segment is closed; "
            "a strict --scheme, such as iob2 or iob1, discards what it does not allow.",
            "discarded": f"They make no segment under --scheme {self.settings.get('scheme')}.",
        }
        for fate, text in advice.items():
            gold, predicted = found["gold"][fate], found["predicted"][fate]
            if gold or predicted:
                notices.append(f"ill-formed transitions {fate}: {gold} in gold, {predicted} in predicted. {text}")
        if tally["gold foreign"] or tally["predicted foreign"]:
            notices.append(
                f"{tally['gold foreign']} gold and {tally['predicted foreign']} predicted tags are neither B-type nor "
                "I-type, and count as O under --scheme lbj, as they do in LBJ. The default scheme reads them."
            )
        if tally["unlike lbj"]:
            notices.append(
                f"LBJ's BIOTester loses or misreads {plural(tally['unlike lbj'], 'segment')} of this run, so its "
                "numbers differ from these. --scheme lbj gives its numbers."
            )
        if self.settings.get("match") and self.settings.get("nulls") != [NULL_LABEL]:
            notices.append("SemEval's scores cover every segment, whatever the null labels are.")
        return notices + self._type_notices()

    def _type_notices(self) -> list[str]:
        gold, predicted = ({*side} - {NULL_LABEL} for side in (self.get_labels(), self.get_predictions()))
        notices = unlike_types(gold, predicted)
        if not gold:
            notices.append("gold has no segment, so every score is 0. Check its column and the options.")
        if self.settings.get("raw") and gold and all(label[1:2] in ("-", "_") and is_tag(label) for label in gold):
            notices.append("-r counts tokens, but these tags have prefixes. Leave it out to count segments.")
        if TYPE_NAMED_O in gold | predicted and not self.settings.get("raw"):
            notices.append(f"tags such as B-O count as segments, of the type '{TYPE_NAMED_O}'. Outside is a plain O.")
        return notices
