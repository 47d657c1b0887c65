"""SpanTester, for a live model."""

from dataclasses import replace
from functools import cache
from typing import cast

from biotester import Feeder, Tester
from biotester.replies.gold_types import units_ahead
from biotester.replies.items import GoldTypes
from biotester.replies.read import reply_parser_named
from biotester.spans.document import Document
from biotester.spans.memory import plain_answer
from biotester.spans.plugins import GoldSpans, SpanParser
from biotester.spans.replies import gold_types_of
from biotester.spans.rules import SpanRules
from biotester.spans.tagging import TaggedSpans, is_tagger


class SpanTester(Tester):
    """Compares the `annotations` that a classifier and a labeler give for each document: spans, or strings.

    It takes [`Tester`][biotester.Tester]'s arguments, and the options of [`SpanRules`][biotester.SpanRules]. A
    classifier that tags tokens instead is given each document's sentences, and its tags become spans.

    Examples:
        >>> class Drugs(Classifier):
        ...     def annotations(self, document):
        ...         return {"Drug": [word for word in document.text.split() if word.endswith("mab")]}
        >>> tester = SpanTester(Drugs(), GoldSpans(), SpanParser("fixtures/spans/gold.jsonl"), only="Drug")
        >>> tester.test().to_dict()["overall"]["precision"]
        1.0
    """

    rules = SpanRules
    classifier_method = labeler_method = "annotations"

    def make_feeder(self) -> Feeder:
        feeder = super().make_feeder()
        rules = cast(SpanRules, feeder.scorer.rules)
        if rules.reply_parser:
            reply_parser_named(rules.reply_parser)  # A wrong name fails before the model is asked.

        @cache
        def gold_ahead() -> GoldTypes | None:
            if type(self.parser) is SpanParser and type(self.labeler) is GoldSpans and self.parser._gold_types:
                return self.parser._gold_types.with_renamed(rules.rename)  # The parser's own check has seen them all.
            gold = [feeder.ask(feeder.labeler, [example], n)[0] for n, example in enumerate(units_ahead(feeder))]
            return gold_types_of(cast(list[Document], gold)).with_renamed(rules.rename) if gold else None

        def check(answer: object) -> Document:
            document = rules.check_prediction(answer)
            if document.reply is not None:
                document.source.gold_types = gold_ahead()
            return document

        plugin = TaggedSpans(self.classifier) if is_tagger(self.classifier) else self.classifier
        feeder.classifier = replace(feeder.classifier, plugin=plugin, check=check, as_saved=plain_answer)
        return feeder
