"""The rules of spans: which mentions, concepts or relations of a document agree."""

import json
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property

from biotester import InputError, Result, Rules, Slice, Unit, option
from biotester.mentions.documents import PAIRED_TOKENS
from biotester.mentions.figures import add_figure, figures_in
from biotester.mentions.semeval import match_option, match_scores
from biotester.mentions.slices import NESTING, TrainingSet, check_train, mention_slices, train_option
from biotester.mentions.types import (
    TypeFilter,
    check_types,
    counted_types,
    ignore_option,
    only_option,
    rename_option,
)
from biotester.mentions.word_check import check_words
from biotester.replies.gold_types import check_ignored_keys, tally_ignored_keys
from biotester.replies.read import (
    PARSER_ADVICE,
    Reading,
    ReplyParser,
    every_occurrence_option,
    read_reply,
    reply_parser_option,
)
from biotester.replies.reply import as_saved, check_some_are_readable, shortened, tally_reply
from biotester.spans import comparing, memory, relations, remarks, replies
from biotester.spans.alignment import Aligner
from biotester.spans.attributes import check_attributes, plain_type
from biotester.spans.comparing import Outcome
from biotester.spans.criteria import Boundaries, Criteria, Level, ReplyRelations, Sides
from biotester.spans.document import NO_TYPE, Document, Part
from biotester.spans.examples import SpanDocument, as_example
from biotester.spans.final_checks import (
    GOLD_ANNOTATIONS,
    check_classifier_unit,
    check_gold_is_read,
    check_numbered_types,
    check_symmetric,
)
from biotester.spans.json_lines import as_line
from biotester.spans.misses import misses
from biotester.spans.quotes import check_side
from biotester.spans.result import RELATION_FIGURES, UNCOUNTED, SpanResult, relation_figures
from biotester.spans.slices import items_of, read_training_set
from biotester.toolkit import (
    UNLABELLED,
    Counts,
    Example,
    Scores,
    macro_scores,
    original_option,
    sorted_strings,
    sum_labels,
)

_SIDES = "gold", "predicted"
#: Up to this many types in a document, a pass over its items for each type is quicker than a Counter.
_FEW_TYPES = 8
#: This starts the name of the count of what two annotators agree on. Their names follow it.
_OF_PAIR = "correct of "


@dataclass(frozen=True)
class SpanRules(Rules[Document, Document, Document]):
    """Spans by their offsets, which may nest and have gaps; or their concepts, or the relations between them.

    An example is a text, or anything with a `text` or `tokens` and perhaps an `id`. An answer is a document's spans,
    in any form that [`score_spans`][biotester.score_spans] takes.

    Examples:
        >>> answers = [("Ada left Orsk.", {"PER": ["Ada"]}, [(0, 3, "PER"), (9, 13, "LOC")])]
        >>> evaluate(SpanRules(), answers).to_dict()["overall"]["recall"]
        0.5
    """

    level: Level = option(
        "mention", help="What is counted: spans, each document's concept ids, relations, or each document's strings."
    )
    boundaries: Boundaries = option(
        "exact", help="What two spans must share: all their offsets, a character, or the text that they cover."
    )
    untyped: bool = option(False, help="Types play no part.")
    rename: tuple[str, ...] = rename_option()
    only: tuple[str, ...] = only_option()
    ignore: tuple[str, ...] = ignore_option()
    match: bool = match_option()
    #: Whether the sides are annotators, of whom none is the gold.
    agreement: bool = False
    train: TrainingSet | None = train_option(read_training_set)
    directed: bool = option(False, help="Pairs of concept ids in PubTator or BioC gold have a direction.")
    symmetric: tuple[str, ...] = option(
        (), help="Relations of this type have no direction.", metavar="TYPE", parse=sorted_strings
    )
    attribute: tuple[str, ...] = option(
        (), help="This attribute, such as Negation, must agree too.", metavar="NAME", parse=sorted_strings
    )
    original: bool = original_option()
    reply_parser: str | ReplyParser | None = reply_parser_option()
    every_occurrence: bool = every_occurrence_option()

    kind = "spans"
    scores_arrays = True
    unit = "document"
    result = SpanResult

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.match and (self.level, self.boundaries) != ("mention", "exact"):
            raise InputError("--match has its own rules for mentions, so it cannot go with --level or --boundaries.")
        if self.level in ("concept", "string") and self.boundaries != "exact":
            raise InputError(f"a {self.level} has no boundaries, so --level {self.level} cannot go with --boundaries.")
        if self.every_occurrence and self.level != "mention":
            raise InputError("--every-occurrence places mentions, so it cannot go with --level.")
        if (self.directed or self.symmetric) and self.level != "relation":
            flag = "--directed" if self.directed else "--symmetric"
            raise InputError(f"only relations have a direction, so {flag} needs --level relation.")
        check_train(self.slice, self.train)

    def known_slices(self) -> list[Slice]:
        of_mentions = mention_slices(self.train, nesting=True) if self.level == "mention" else []
        return [*of_mentions, *super().known_slices()]

    def check_example(self, example: Example, number: int) -> Document:
        return memory.from_example(example, number)

    def check_prediction(self, answer: Example) -> Document:
        return memory.from_answer(answer, "predicted", with_attributes=bool(self.attribute))

    def check_gold(self, answer: Example) -> Document:
        return memory.from_answer(answer, "gold", with_attributes=bool(self.attribute))

    def text_of(self, example: Document | SpanDocument) -> str | None:
        return example.plain_text if isinstance(example, Document) else example.text

    def saved_prediction(self, example: Document, predicted: Document, gold: Document) -> None:
        return None

    def count(self, example: Document, predicted: Document, gold: Document, unit: Unit) -> None:
        if example is not gold:  # These are a plug-in's answers, which do not say what document they are about.
            gold, predicted = memory.labelled(example, gold), replace(predicted, where=example.where)
        if gold.is_skipped:
            unit.skip(remarks.SKIPPED(side="gold", place=gold.place))
        else:
            self._count_pair(gold, predicted, unit)

    def _count_pair(self, gold: Document, predicted: Document, unit: Unit, annotators: str = "") -> Outcome:
        """Count two sides of a document. If both are annotators, `annotators` has their names."""
        if gold.faults or predicted.faults:
            gold.require(*self._scored_parts)
            predicted.require(*self._scored_parts)
        aligner = Aligner(as_written=self.original)
        sides = aligned = aligner.pair(gold, predicted)
        reply, criteria = None, self._criteria
        if predicted.reply is not None or (
            predicted.source.has_replies and not (predicted.spans or predicted.relations)
        ):
            sides, reply = self._with_reply_read(sides, aligner, unit)
        elif self.every_occurrence and predicted.has_strings and sides[1].text is not None:
            sides = sides[0], replies.strings_everywhere(predicted, sides[1])
        outcome = criteria.outcome(sides, aligner, unit, reply)
        for figure, further in criteria.further.items():
            if _can_give(figure, sides):  # Their notices would only repeat those of the strict score.
                add_figure(unit, figure, *further.outcome(sides, Aligner(as_written=True), unit, reply).counts)
            else:
                unit.add(**{UNCOUNTED + figure: 1})
        if aligner.notices or aligner.tallies:
            self._add_findings(unit, aligner)
        unit.tally(GOLD_ANNOTATIONS, len(gold.relations if self.level == "relation" else gold.spans))
        _add_by_type(unit, outcome, has_attributes=bool(self.attribute))
        if self.match:
            unit.add(**comparing.semeval_counts(outcome))
        unit.describe(gold.id)
        unit.misses(misses(outcome, sides, self.level, annotators, self.boundaries == "text"))
        if self.slice:
            unit.slice_as(lambda: as_example(sides[0]))
            if self.level == "mention":
                unit.items(items_of(outcome, sides, with_text=self._slices_need_text))
        unit.predictions(lambda: [_saved_line(gold, predicted, aligned[1])])
        return outcome

    def _with_reply_read(self, sides: Sides, aligner: Aligner, unit: Unit) -> tuple[Sides, ReplyRelations]:
        """Read the predicted side's reply. Return the sides with its entities, and what it says of relations."""
        gold, predicted = sides
        reading = Reading("sound")
        gold_types = predicted.source.gold_types or replies.gold_types_of([gold]).with_renamed(self.rename)
        if predicted.reply is not None:
            reading = read_reply(predicted.reply, gold.text or "", gold_types, self.reply_parser)
            tally_reply(unit, predicted.reply, reading.status, predicted.place)
            tally_ignored_keys(unit, reading.ignored_keys)
            if reading.status == "unreadable":
                unit.miss("unreadable", predicted=shortened(predicted.reply), place=gold.id or gold.place)
        entities = replies.entities_of(reading, gold.text, every_occurrence=self.every_occurrence)
        sides = gold, replies.with_entities(predicted, entities)
        if self.level != "relation":
            unplaced = sum(place is None for _, place in entities)
            aligner.notices.add(remarks.NOT_IN_TEXT(unplaced, side="predicted", place=predicted.place))
        return sides, (reading, gold_types.relations)

    def _add_findings(self, unit: Unit, aligner: Aligner) -> None:
        """Add the notices and tallies that aligning and comparing a document gave."""
        if aligner.notices:
            has_places = self.boundaries != "text" and self.level not in ("concept", "string")
            about_places = () if has_places else (remarks.NOT_IN_TEXT, remarks.SEVERAL_PLACES)
            unit.notices(notice for notice in aligner.notices if notice.kind not in about_places)
        for name, count in aligner.tallies.items():
            unit.tally(name, count)

    @cached_property
    def _slices_need_text(self) -> bool:
        return any(each.of == "item" and each is not NESTING for each in self.chosen_slices())

    @cached_property
    def _scored_parts(self) -> list[Part]:
        parts: dict[str, Part] = {
            "mention": "mentions",
            "concept": "concepts",
            "relation": "relations",
            "string": "mentions",
        }
        can_lack_types = NO_TYPE in self.ignore or (self.untyped and not self.only and not self.ignore)
        return [parts[self.level]] if can_lack_types else [parts[self.level], "types"]

    @cached_property
    def _criteria(self) -> Criteria:
        return Criteria(
            self.level,
            self.boundaries,
            TypeFilter.of(self.rename, self.only, self.ignore),
            is_typed=not self.untyped,
            has_typed_ends=not self.untyped,
            attributes=self.attribute,
            symmetric=self.symmetric,
            has_directed_pairs=self.directed or self.original,
            tallies_types=self.level == "relation",
        )

    def identify(self, example: Document, gold: Document) -> object:
        document = gold if example is gold else memory.labelled(example, gold)
        return [] if document.is_skipped else [self._identity(document)]

    def _identity(self, gold: Document) -> list[str]:
        """Return what identifies a gold document. It uses the gold alone, lest the other side's text alter it."""
        side = gold if gold.plain_text is None else Aligner(as_written=True).alone(gold)
        if self.level in ("mention", "string"):
            return sorted(set(map(repr, comparing.mentions(side, None, comparing.given_mentions(side)))))
        items = comparing.concepts(side, str) if self.level == "concept" else relations.as_written(side)
        return sorted(set(map(repr, items)))

    def conclude(self, result: Result) -> None:
        if not result.tallies["units"]:
            super().conclude(result)
        for side in _SIDES:
            check_side(memory.plugin_source(side), result.tallies, result.notice_records, as_written=self.original)
        check_some_are_readable(result, PARSER_ADVICE)
        check_ignored_keys(result, counted_types(result.counts)[0])
        check_classifier_unit(result)
        check_gold_is_read(result, self.level)
        check_words(result, result.tallies[PAIRED_TOKENS])
        check_types(result, self._criteria.types, compares_types=not self.untyped)
        check_symmetric(result, self.symmetric, self._criteria.types.renamed)
        if self.attribute:
            check_attributes(result, self.attribute, "relation" if self.level == "relation" else "span")
        check_numbered_types(result)
        relations.check_role_orders(result.tallies)
        result.notice(*(self.train.notices_for(result.counts) if self.train else ()))

    def scores(self, counts: Counts) -> Scores:
        scores, shared = super().scores(counts), Counter(counts.get(UNLABELLED, {}))
        scores["macro"] = macro_scores(scores["labels"].values() or [scores["overall"]])
        scores |= relation_figures(counts)
        if self.match:
            scores["match"] = match_scores(Counter(sum_labels(counts)), shared)
        if self.agreement:
            named = {name.removeprefix(_OF_PAIR) for name in shared if name.startswith(_OF_PAIR)}
            scores["pairs"] = figures_in(counts, sorted(named - {*RELATION_FIGURES}))
        return scores

    def check_merge(self, first: Result, second: Result) -> None:
        figures = [relation_figures(result.counts).keys() for result in (first, second) if result.counts]
        if figures and figures[0] != figures[-1]:
            raise InputError("only one of the results counts `boundaries` and `mentions`. Score the other again.")


def _can_give(figure: str, sides: Sides) -> bool:
    """Return whether a figure can be counted. A system that was given the entities has none of its own to score."""
    if figure != "mentions":
        return True
    lacks_places = sides[0].text is None and any(side.has_strings for side in sides) and sides[1].reply is not None
    return not lacks_places and not any("mentions" in (side.faults or ()) for side in sides)


def _saved_line(gold: Document, as_read: Document, aligned: Document) -> str:
    """Return a prediction as a line of JSON. A reply stays as the model wrote it, so that it can be read again."""
    if as_read.reply is not None:
        return json.dumps({**({} if gold.id is None else {"id": gold.id}), "reply": as_saved(as_read.reply)}) + "\n"
    example = replace(as_example(aligned, as_read), id=gold.id)
    return as_line(example, span_fields=example.attributes)


def _add_by_type(unit: Unit, outcome: Outcome, *, has_attributes: bool) -> None:
    # Matched items have the same type, so the other two counts follow from the errors, which are few.
    gold = [item[2] for item in outcome.gold]
    missed, wrong = [item[2] for item in outcome.missed], [item[2] for item in outcome.wrong]
    if has_attributes:
        gold, missed, wrong = (list(map(plain_type, types)) for types in (gold, missed, wrong))
    if len(labels := {*gold, *wrong}) > _FEW_TYPES:
        in_gold, in_missed, in_wrong = (Counter(types).__getitem__ for types in (gold, missed, wrong))
    else:
        in_gold, in_missed, in_wrong = gold.count, missed.count, wrong.count
    for label in labels:
        total = in_gold(label)
        correct = total - in_missed(label)
        unit.add(label, gold=total, predicted=correct + in_wrong(label), correct=correct)
