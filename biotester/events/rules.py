"""The rules of events."""

import json
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from biotester import InputError, Metric, Result, Rules, Unit, option
from biotester.events.counting import PARTS, Outcome, outcome_of, parts_of
from biotester.events.event import Argument, Event, EventDocument, Events
from biotester.events.matching import Equivalence
from biotester.events.misses import digests_of, misses
from biotester.events.read import records
from biotester.events.read.sides import check_offsets
from biotester.events.remarks import REPEATED_EVENTS
from biotester.events.roles import renamed_role, with_plain_roles
from biotester.events.triggers import WidenedTriggers
from biotester.mentions.documents import PAIRED_TOKENS
from biotester.mentions.figures import add_figure, figures_in, table_of_figures, with_figures
from biotester.mentions.remarks import NO_PREDICTION
from biotester.mentions.types import TypeFilter, ignore_option, only_option, rename_option, tallied_types, tally_type
from biotester.mentions.word_check import check_words
from biotester.spans.document import Mention, retyped
from biotester.toolkit import Count, Counts, Example, Rows, Scores, f_measure, field, ratio, text_table

_GOLD_EVENTS = "gold events"
#: This starts the name of the tally of each row that `--only` and `--ignore` could name.
_ROW = "row "


class EventResult(Result):
    def rows(self) -> Rows:
        return with_figures(super().rows(), figures_in(self.counts, PARTS))

    def to_text(self) -> str:
        return f"{text_table(super().rows())}\n{table_of_figures('part', figures_in(self.counts, PARTS))}"


@dataclass(frozen=True)
class EventRules(Rules[EventDocument, Events, Events]):
    """Whole events as BioNLP 2013 counts them, and their triggers and arguments as TextEE does.

    An example is a text, a list of tokens, or anything with a `text` or `tokens`. Offsets count its tokens if it has
    any. An answer is a list of [events](events.md#json).

    Examples:
        >>> hit = {"event_type": "Attack", "trigger": {"start": 1, "end": 2}}
        >>> gold = [hit | {"arguments": [{"role": "Attacker", "start": 0, "end": 1}]}]
        >>> scores = evaluate(EventRules(), [(["Ada", "hit", "Bo"], [hit], gold)]).to_dict()
        >>> scores["overall"]["f1"], scores["trigger_classification"]["f1"]
        (0.0, 1.0)
    """

    approximate: bool = option(False, help="Use BioNLP's primary criteria: wider triggers, and inner events by Theme.")
    rename: tuple[str, ...] = rename_option()
    only: tuple[str, ...] = only_option()
    ignore: tuple[str, ...] = ignore_option()

    kind = "events"
    scores_arrays = True
    unit = "document"
    result = EventResult
    metrics = (*Rules.metrics, Metric("found", kind="count"))

    def check_example(self, example: Example, number: int) -> EventDocument:
        if isinstance(example, EventDocument):
            return example
        if isinstance(example, str):
            return EventDocument(None, example)
        key = field(example, "id", field(example, "wnd_id", field(example, "doc_id")))
        document = EventDocument(None if key is None else str(key), field(example, "text"), fields=example)
        if (tokens := example if isinstance(example, list) else field(example, "tokens")) is not None:
            document.tokens, document.offsets = list(map(str, tokens)), "tokens"
            document.text = " ".join(document.tokens)
        return document

    def check_prediction(self, answer: Example) -> Events:
        return records.events_in(answer)

    def check_gold(self, answer: Example) -> Events:
        return records.events_in(answer)

    def identify(self, example: EventDocument, gold: Events) -> object:
        events = zip(digests_of(gold.events), (sorted(event.modifications) for event in gold.events), strict=True)
        return sorted(events), sorted(map(sorted, gold.equivalents))

    def saved_prediction(self, example: EventDocument, predicted: Events, gold: Events) -> object:
        events = records.as_record(predicted)[records.EVENTS]
        if example.id is None:  # JSON Lines of events needs an id, so this is a line for SavedAnswers.
            return super().saved_prediction(example, events, records.as_record(gold)[records.EVENTS])
        return json.dumps({"doc_id": example.id, "offsets": example.offsets, records.EVENTS: events}) + "\n"

    def count(self, example: EventDocument, predicted: Events, gold: Events, unit: Unit) -> None:
        unit.describe(example.id)
        unit.tally(_GOLD_EVENTS, len(gold.events))
        gold, predicted = self._scored(gold, example, "gold", unit), self._scored(predicted, example, "predicted", unit)
        widened = WidenedTriggers(gold, example) if self.approximate else None
        whole = outcome_of(gold.events, predicted.events, Equivalence(gold.equivalents), widened)
        outcome = Outcome(*([item for item in items if self._rows(item.row)] for items in whole))
        found, missed, correct, wrong, _ = (Counter(item.row for item in items) for items in outcome)
        for row in found | missed | correct | wrong:
            right = {"found": found[row], "correct": correct[row]}
            unit.add(row, gold=found[row] + missed[row], predicted=correct[row] + wrong[row], **right)
        for name, ours, theirs in zip(PARTS, parts_of(gold.events), parts_of(predicted.events), strict=True):
            add_figure(unit, name, len(ours), len(theirs), len(ours & theirs))
        unit.notice(REPEATED_EVENTS(len(outcome.repeated), place=example.id or ""))
        unit.misses(misses(example, (gold.events, predicted.events), outcome.missed, outcome.wrong))

    @cached_property
    def _names(self) -> TypeFilter:
        return TypeFilter.of(self.rename, (), ())

    @cached_property
    def _rows(self) -> TypeFilter:
        return TypeFilter({}, self.only, self.ignore)

    def _scored(self, side: Events, document: EventDocument, name: str, unit: Unit) -> Events:
        """Return a side with the types and the roles by which it is compared."""
        check_offsets(side, document)
        for row in {name for event in side.events for name in (event.type, *event.modifications)} if self._rows else ():
            unit.tally(_ROW + self._names.renamed.get(row, row))
        for written in _names_in(side):
            tally_type(unit, name, written)
        side = _renamed(side, self._names.renamed, has_numbers=document.offsets != "tokens") if self.rename else side
        return side if document.offsets == "tokens" else side._replace(events=list(map(with_plain_roles, side.events)))

    def score(self, counts: Mapping[str, Count]) -> Scores:
        row = {name: counts[name] for name in ("gold", "found", "predicted", "correct")}
        precision, recall = ratio(row["correct"], row["predicted"]), ratio(row["found"], row["gold"])
        return {**row, "precision": precision, "recall": recall, "f1": f_measure(precision, recall)}

    def scores(self, counts: Counts) -> Scores:
        return super().scores(counts) | figures_in(counts, PARTS)

    def conclude(self, result: Result) -> None:
        check_words(result, result.tallies[PAIRED_TOKENS])
        if not result.tallies[_GOLD_EVENTS]:
            raise InputError(
                "the gold has no event, so there is nothing to score. For mentions, use `biotester spans`."
            )
        gold, predicted = tallied_types(result.tallies)
        rows = {name.removeprefix(_ROW) for name in result.tallies if name.startswith(_ROW)}
        result.notice(*self._names.check_names(gold | predicted), *self._rows.check_names(rows))
        result.notice(NO_PREDICTION(not predicted, item="event"))
        self._names.check_spellings(gold, predicted)


def _names_in(side: Events) -> set[str]:
    """Return the types of a side's events and of their arguments, its roles and its modifications."""
    arguments = [argument for event in side.events for argument in event.arguments]
    names = {name for event in side.events for name in (event.type, *event.modifications)}
    return (
        names | {role for role, _, _ in arguments} | {to[2] for _, to, _ in arguments if isinstance(to, tuple)} - {""}
    )


def _renamed(side: Events, names: Mapping[str, str], *, has_numbers: bool) -> Events:
    """Return a side under new names. `has_numbers` says that a role's final number is no part of its name."""

    def role_of(written: str) -> str:
        return renamed_role(written, names) if has_numbers else names.get(written, written)

    def mention(written: Mention) -> Mention:
        return retyped(written, names.get(written[2], written[2]))

    def event(written: Event) -> Event:
        arguments = [
            Argument(role_of(role), target if isinstance(target, int) else mention(target))
            for role, target, _ in written.arguments
        ]
        modifications = [names.get(name, name) for name in written.modifications]
        return Event(names.get(written.type, written.type), written.trigger, arguments, modifications)

    return Events(list(map(event, side.events)), side.mentions, [list(map(mention, each)) for each in side.equivalents])
