"""BIOTester and DiscreteTester, LBJ's two programs."""

import dataclasses
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, cast

from biotester.core.errors import InputError
from biotester.core.test_discrete import TestDiscrete
from biotester.running.feeder import Feeder
from biotester.running.tester import Tester
from biotester.segments.custom import Overrides
from biotester.segments.feeder import LabelFeeder, SegmentFeeder
from biotester.segments.rules import DiscreteRules, SegmentRules
from biotester.segments.segment import Segment, tags_to_segments


class BIOTester(Tester):
    """Induces segments from the tags that a classifier and a labeler give to tokens, and counts those that agree.

    It takes [`Tester`][biotester.Tester]'s arguments, and the options of [`SegmentRules`][biotester.SegmentRules]. A
    subclass may override `induce_segments` and `segments_match`; it then works sentence by sentence, not on arrays.

    Examples:
        >>> class Overlapping(BIOTester):
        ...     def segments_match(self, gold, predicted):
        ...         return gold.type == predicted.type and gold.start < predicted.end and predicted.start < gold.end
        >>> plugins = StoredPrediction(), TokenLabel(), CoNLLOutputParser("fixtures/segments/news-tagged.conll")
        >>> [tester(*plugins).test().to_dict()["overall"]["correct"] for tester in (BIOTester, Overlapping)]
        [10, 11]
    """

    rules = SegmentRules
    feeder = SegmentFeeder
    option_attributes = ("scheme", "match")
    scheme: str

    def induce_segments(self, tags: Sequence[str]) -> Iterable[tuple[int, int, str]]:
        """The segments of one side of a sentence, each with a start, an exclusive end and a type. They may overlap."""
        return tags_to_segments(tags, getattr(self, "scheme", SegmentRules.scheme))

    def segments_match(self, gold: Segment, predicted: Segment) -> bool:
        """Whether a prediction is right for a gold segment of its sentence.

        The largest one-to-one matching counts, and a right prediction counts under its gold segment's type.
        """
        return gold == predicted

    def _overrides(self) -> Overrides | None:
        induces = type(self).induce_segments is not BIOTester.induce_segments
        if not induces and type(self).segments_match is BIOTester.segments_match:
            return None
        return Overrides(self, self.induce_segments if induces else None, self.segments_match)

    def make_rules(self) -> SegmentRules:
        rules = cast(SegmentRules, super().make_rules())
        if not self._overrides():
            return rules
        if rules.match:
            raise InputError(
                f"--match has its own rules of matching flat segments, so it cannot go with {type(self).__name__}'s."
            )
        return dataclasses.replace(rules, overridden_by=type(self).__name__)

    def make_feeder(self) -> Feeder:
        feeder = cast(SegmentFeeder, super().make_feeder())
        feeder.overrides = self._overrides()
        return feeder

    if TYPE_CHECKING:

        def test(self) -> TestDiscrete: ...


class DiscreteTester(Tester):
    """Compares labels example by example, as LBJ's TestDiscrete program does.

    It takes [`Tester`][biotester.Tester]'s arguments, and the options of [`DiscreteRules`][biotester.DiscreteRules].

    Examples:
        >>> parser = CoNLLOutputParser("fixtures/segments/news-tagged.conll")
        >>> DiscreteTester(StoredPrediction(), TokenLabel(), parser, nulls=["O"]).test().get_recall("B-PER")
        0.75
    """

    rules = DiscreteRules
    feeder = LabelFeeder
    option_attributes = ("nulls",)

    if TYPE_CHECKING:

        def test(self) -> TestDiscrete: ...
