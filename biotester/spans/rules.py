"""The rules of spans: which mentions, concepts or relations of a document agree."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import chain
from typing import Literal, NamedTuple

from biotester.core.collector import Collector
from biotester.core.counts import UNLABELLED, Counts, Scores, precision_recall_f1, sum_labels
from biotester.core.errors import InputError
from biotester.core.examples import Example
from biotester.core.options import option
from biotester.core.result import Result
from biotester.core.rules import BlockRules
from biotester.core.slices import Slice
from biotester.mentions.matching import type_of
from biotester.mentions.semeval import match_option, match_scores
from biotester.mentions.slices import TrainingSet, check_train, mention_slices, train_option
from biotester.mentions.types import TYPE_TALLY, TypeFilter, ignore_option, only_option, rename_option
from biotester.spans import comparing, objects
from biotester.spans.annotated import Annotated
from biotester.spans.comparing import Outcome
from biotester.spans.document import SpanDocument
from biotester.spans.misses import misses
from biotester.spans.notes import Notes
from biotester.spans.offsets import refuse_causes
from biotester.spans.result import SpanResult
from biotester.spans.settling import Settled, settle_alone, settle_pair
from biotester.spans.slices import items_of, read_training_set

_COUNTS = "gold", "predicted", "correct"
_OF_PAIR = "correct of "


class Pair(NamedTuple):
    gold: Annotated
    predicted: Annotated
    #: Their names, if both are annotators.
    annotators: str = ""


#: For each document its one pair of sides, or each pair of its annotators.
SpanBlock = list[Sequence[Pair]]


class _Compared(NamedTuple):
    unit: int
    annotators: str
    sides: tuple[Settled, Settled]
    outcome: Outcome


@dataclass(frozen=True)
class SpanRules(BlockRules[Annotated, Annotated, Annotated, SpanBlock]):
    """Spans by their offsets, which may nest and have gaps; or their concepts, or the relations between them.

    An example is a text, or anything with a `text` or `tokens` and perhaps an `id`. An answer is a document's spans,
    in any form that [`score_spans`][biotester.score_spans] takes.

    Examples:
        >>> answers = [("Ada left Orsk.", {"PER": ["Ada"]}, [(0, 3, "PER"), (9, 13, "LOC")])]
        >>> evaluate(SpanRules(), answers).to_dict()["overall"]["recall"]
        0.5
    """

    level: Literal["mention", "concept", "relation"] = option(
        "mention", help="What is counted: spans, each document's concept ids, or relations."
    )
    boundaries: Literal["exact", "overlap", "text"] = option(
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

    kind = "spans"
    unit = "document"
    result = SpanResult

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.match and (self.level, self.boundaries) != ("mention", "exact"):
            raise InputError("--match has its own rules for mentions, so it cannot go with --level or --boundaries.")
        if self.level == "concept" and self.boundaries != "exact":
            raise InputError("a concept has no boundaries, so --level concept cannot go with --boundaries.")
        check_train(self.slice, self.train)

    def known_slices(self) -> list[Slice]:
        of_mentions = mention_slices(self.train, nesting=True) if self.level == "mention" else []
        return [*of_mentions, *super().known_slices()]

    def check_example(self, example: Example, number: int) -> Annotated:
        return objects.from_example(example, number)

    def check_prediction(self, answer: Example) -> Annotated:
        return objects.from_answer(answer)

    def check_gold(self, answer: Example) -> Annotated:
        return objects.from_answer(answer, is_gold=True)

    def pack(self, answers: Iterable[tuple[Annotated, Annotated, Annotated]]) -> SpanBlock:
        block: SpanBlock = []
        for example, predicted, gold in answers:
            own = gold if gold.text is not None or gold.tokens is not None else example
            gold = replace(gold, id=example.id, text=own.text, tokens=own.tokens, source="", where=example.place)
            gold.fields = example.fields or gold.fields
            block.append([Pair(gold, replace(predicted, source="the prediction", where=example.place))])
        return block

    def count_block(self, block: SpanBlock, collector: Collector) -> None:
        notes, compared, retype = Notes(), [], self._retype(collector)
        for unit, pairs in enumerate(block):
            for gold, predicted, annotators in pairs:
                sides = settle_pair(gold, predicted, notes)
                compared.append(_Compared(unit, annotators, sides, self._compare(sides, retype, notes)))
        _add_by_type(collector, compared)
        if self.match:
            _add_shared(collector, compared, lambda each: comparing.semeval_counts(each.outcome))
        if self.agreement:
            _add_shared(collector, compared, _counts_of_annotators)
        notes.write(collector)
        collector.misses(
            miss
            for unit, names, sides, outcome in compared
            for miss in misses(outcome, sides, self.level, unit, names, self.boundaries == "text")
        )
        if self.level == "mention":
            collector.items(item for each in compared for item in items_of(each.outcome, each.sides, each.unit))
        collector.predictions(lambda: [_saved(each.sides) for each in compared])
        collector.close(
            len(block),
            gold=lambda: [[self._identity(pair.gold) for pair in pairs] for pairs in block],
            ids=lambda: _ids_of(block),
            texts=lambda: [_text_of(pairs[0].gold) for pairs in block],
            examples=lambda: _gold_documents(compared),
        )

    def _type_filter(self) -> TypeFilter:
        return TypeFilter.of(self.rename, self.only, self.ignore)

    def _retype(self, collector: Collector) -> comparing.Retype | None:
        """None if every type stays as it is."""
        types = self._type_filter()

        @cache
        def retype(name: str) -> str | None:
            collector.tally(TYPE_TALLY + name)
            kept = types(name) if types else name
            return UNLABELLED if self.untyped and kept is not None else kept

        return retype if types or self.untyped else None

    def _compare(self, sides: tuple[Settled, Settled], retype: comparing.Retype | None, notes: Notes) -> Outcome:
        ours, theirs = sides
        if ours.text is None and self.boundaries != "text" and self.level != "concept":
            _refuse_strings(sides)
        if self.level == "concept":
            return comparing.exactly(comparing.concepts(ours, retype or str), comparing.concepts(theirs, retype or str))
        if self.level == "mention":
            items = comparing.mentions(ours, retype), comparing.mentions(theirs, retype)
        else:
            items = self._relations(sides, retype or str, notes)
        gold = comparing.distinct(items[0], ours, "gold", notes)
        predicted = comparing.distinct(items[1], theirs, "predicted", notes)
        if self.boundaries == "text":
            return comparing.by_text(gold, predicted, sides, are_relations=self.level == "relation")
        if self.boundaries == "overlap":
            try:
                return (comparing.by_overlap if self.level == "mention" else comparing.relations_by_overlap)(
                    gold, predicted
                )
            except InputError as error:
                raise InputError(f"{theirs.document.place}: {error}") from None
        outcome = comparing.exactly(gold, predicted)
        if 2 * len(outcome.wrong) > len(predicted) and _has_spaced_span(theirs):
            notes.add("predicted", "spaced", theirs.document.place)
        return outcome

    def _relations(
        self, sides: tuple[Settled, Settled], retype: comparing.Retype, notes: Notes
    ) -> tuple[Sequence[comparing.Item], Sequence[comparing.Item]]:
        renamed, by_concepts = self._type_filter().renamed, any(map(comparing.relates_concepts, sides))

        def rename(name: str) -> str:
            retype(name)  # which tallies it
            return UNLABELLED if self.untyped else renamed.get(name, name)

        for name, side in zip(("gold", "predicted"), sides, strict=True):
            if by_concepts and side.document.relations and not comparing.relates_concepts(side):
                notes.add(name, "by concepts", side.document.place)
        gold, predicted = (comparing.relations(side, retype, rename, by_concepts) for side in sides)
        return gold, predicted

    def _identity(self, gold: Annotated) -> list[str]:
        """From the gold alone, since a text that only the other side has must not change it."""
        has_text = gold.text is not None or gold.tokens is not None
        side = settle_alone(gold, "gold", Notes()) if has_text else Settled(gold, None, gold.spans)
        if self.level == "mention":
            return sorted(set(map(repr, side.spans)))
        items = comparing.concepts(side, str) if self.level == "concept" else comparing.relations(side, str, str, False)
        return sorted(set(map(repr, items)))

    def conclude(self, result: Result) -> None:
        refuse_causes(Notes.of(result))
        result.remarks += self._type_filter().unused_notices(result.tallies)
        result.remarks += self.train.notices_for(result.counts) if self.train else []

    def scores(self, counts: Counts) -> Scores:
        scores, shared = super().scores(counts), Counter(counts.get(UNLABELLED, {}))
        if self.match:
            scores["match"] = match_scores(Counter(sum_labels(counts)), shared)
        if self.agreement:
            pairs = sorted(name.removeprefix(_OF_PAIR) for name in shared if name.startswith(_OF_PAIR))
            scores["pairs"] = {
                pair: precision_recall_f1({name: shared[f"{name} of {pair}"] for name in _COUNTS}) for pair in pairs
            }
        return scores


def _saved(sides: tuple[Settled, Settled]) -> str:
    document = objects.as_document(sides[1], as_strings=True)
    document.id = sides[0].document.id
    return objects.as_line(document)


def _refuse_strings(sides: Sequence[Settled]) -> None:
    for side in sides:
        if side.document.has_strings:
            raise InputError(
                f"{side.document.place}: it has strings without offsets, and neither side has the text to find them "
                "in. Add the text, or say --boundaries text."
            )


def _has_spaced_span(side: Settled) -> bool:
    text = side.text or ""
    return any(m[0] >= 0 and (text[m[0] : m[0] + 1].isspace() or text[m[1] - 1 : m[1]].isspace()) for m in side.spans)


def _text_of(gold: Annotated) -> str | None:
    return " ".join(gold.tokens) if gold.text is None and gold.tokens is not None else gold.text


def _gold_documents(compared: list[_Compared]) -> list[SpanDocument]:
    firsts = {each.unit: each.sides[0] for each in reversed(compared)}
    return [objects.as_document(firsts[unit], as_strings=None) for unit in sorted(firsts)]


def _ids_of(block: SpanBlock) -> list[str]:
    ids = [pairs[0].gold.id for pairs in block]
    return [] if None in ids else list(map(str, ids))


def _counts_of_annotators(each: _Compared) -> dict[str, int]:
    counts = len(each.outcome.gold), len(each.outcome.predicted), each.outcome.correct
    return {f"{name} of {each.annotators}": count for name, count in zip(_COUNTS, counts, strict=True)}


def _add_by_type(collector: Collector, compared: list[_Compared]) -> None:
    def types(part: str) -> Counter[str]:
        return Counter(map(type_of, chain.from_iterable(getattr(each.outcome, part) for each in compared)))

    @cache
    def owners(part: str) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for each in compared:
            for item in getattr(each.outcome, part):
                found.setdefault(item[2], []).append(each.unit)
        return found

    def by_unit(part: str, label: str) -> tuple[list[int], list[int]]:
        counts = Counter(owners(part)[label])
        return list(counts), list(counts.values())

    # Partners have the same type, so the few errors give the other two totals.
    gold = types("gold")
    correct = gold - types("missed")
    totals = ("gold", "gold", gold), ("predicted", "predicted", correct + types("wrong")), ("correct", "found", correct)
    for name, part, counts in totals:
        for label, total in sorted(counts.items()):
            collector.add_total(label, name, total, partial(by_unit, part, label))


def _add_shared(collector: Collector, compared: list[_Compared], count: Callable[[_Compared], dict[str, int]]) -> None:
    """Counts that belong to no type."""
    columns: dict[str, tuple[list[int], list[int]]] = {}
    for each in compared:
        for name, value in count(each).items():
            units, values = columns.setdefault(name, ([], []))
            units.append(each.unit)
            values.append(value)
    for name, column in columns.items():
        collector.add_total(UNLABELLED, name, sum(column[1]), partial(columns.__getitem__, name))
