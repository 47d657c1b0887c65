"""Asking plug-ins about a parser's examples, and handing their answers to the scorer."""

import copy
import itertools
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import KW_ONLY, dataclass, field
from enum import Enum
from numbers import Number
from typing import Any, NamedTuple, cast

from biotester.core import progress
from biotester.core.errors import InputError, PluginError, blame, class_name, plural, show
from biotester.core.examples import Example
from biotester.core.interfaces import Parser, preferred_method
from biotester.core.notices import Notice
from biotester.core.result import Result
from biotester.core.scorer import AnyScorer
from biotester.core.token import Token
from biotester.running.roles import ORDER_OF_ARGUMENTS, Role
from biotester.running.snapshot import restoring

_BETWEEN = "examples_between"


class Batch(NamedTuple):
    """Consecutive units, as a [`Feeder`][biotester.Feeder] takes them to the plug-ins.

    Attributes:
        start: How many units came before them.
        units: The units, which can be read only once.
    """

    start: int
    units: Iterable[Example]


#: A worker's share of a live run. Each item is a run of batches, with its number among the runs of all workers.
NumberedBatches = Iterator[tuple[int, Iterable[Batch]]]


@dataclass
class Feeder:
    """A feeder takes examples from the parser to the plug-ins, and their answers to the scorer.

    `Tester.make_feeder` may return a subclass, whose units are not single examples or whose answers come in bulk.

    Attributes:
        scorer: What counts.
        classifier: The classifier's [`Role`][biotester.toolkit.Role].
        labeler: The same for the labeler.
        parser: The parser.
        source: What the parser reads, for messages.
        unit: What an example is called.
        limit: How many units to score, or None for all.

    Examples:
        >>> class Short(Feeder):
        ...     def units(self):
        ...         return (token for token in super().units() if len(token.form) < 4)
        >>> class ShortTester(Tester):
        ...     feeder_class = Short
        >>> parser = CoNLLParser("fixtures/segments/news.conll")
        >>> ShortTester(TokenLabel(), TokenLabel(), parser).test().to_dict()["overall"]["gold"]
        16
    """

    scorer: AnyScorer
    classifier: Role
    labeler: Role
    parser: Parser
    source: str
    unit: str
    _: KW_ONLY
    limit: int | None = None
    #: While a run in one process lasts, this tells a classifier that prefetches of the examples that come next.
    _prefetch: Callable[[Sequence[Example]], None] | None = field(default=None, init=False, repr=False)

    def examples(self, *methods: str) -> Iterator[Example]:
        """Yield the parser's examples. `methods` name other ways to iterate, used unless a subclass has its own."""
        parser, count = self.parser, 0
        method = preferred_method(parser, *methods, "__iter__", "next") or "next"
        if not hasattr(parser, method):
            lack = "it has neither next() nor __iter__()"
            raise PluginError(f"{class_name(parser)} is no parser: {lack}. {ORDER_OF_ARGUMENTS}")
        try:
            for example in _by_next(parser) if method == "next" else getattr(parser, method)():
                yield example
                count += 1
        except (Exception, SystemExit) as error:
            blame(parser, f"after {plural(count, 'example')}", error)

    def units(self) -> Iterator[Example]:
        """Yield the units to score, in order."""
        return self._with_labels_intact(self.examples())

    def limited(self, units: Iterator[Example]) -> Iterator[Example]:
        """Return the first `limit` of the units, or all of them."""
        return units if self.limit is None else itertools.islice(units, self.limit)

    def batches(self) -> Iterator[Batch]:
        """Yield the units in batches, which workers share out."""
        return self.in_batches(self.limited(self.units()))

    def in_batches(self, units: Iterable[Example]) -> Iterator[Batch]:
        """Yield any units in batches of the classifier's size.

        Each unit is read only as it is used, since a parser may reuse one object for them all. What the
        classifier answers before the next batch is taken is saved as this batch's, if the run has a journal.
        """
        rest, size, journal = iter(units), self.classifier.batch_size, self.classifier.journal
        pass_number, checks = journal.new_pass() if journal else 0, not self._follows_from_file()
        if self._prefetch:
            rest = self._read_ahead(rest, pass_number, self._prefetch)
        for number, first in enumerate(rest):
            members = starting_with(first, itertools.islice(rest, size - 1))
            for kept in (
                journal.keeping(pass_number, number * size, members, checks_units=checks) if journal else [members]
            ):
                yield Batch(number * size, kept)
            for _ in members:  # Skip any units left unread, as those of another worker's batch are.
                pass

    def _follows_from_file(self) -> bool:
        """Return whether the test file, whose digest a journal has, settles the units, as under a built-in parser."""
        return not self.needs_guard and os.path.isfile(self.source) and type(self).batches is Feeder.batches

    def _read_ahead(
        self, units: Iterator[Example], pass_number: int, prefetch: Callable[[Sequence[Example]], None]
    ) -> Iterator[Example]:
        """Yield the units of each batch once the classifier has been told of the next, unless that one is saved."""
        size, journal, due = self.classifier.batch_size, self.classifier.journal, list[Example]()
        for start in itertools.count(0, size):
            following = list(itertools.islice(units, size))
            if following and not (journal and journal.has(pass_number, start)):
                prefetch(self.classifier_inputs(following))
            yield from due
            if not (due := following):
                return

    def classifier_inputs(self, units: Sequence[Example]) -> Sequence[Example]:
        """Return what `feed` gives the classifier for these units, so that it can be prefetched."""
        return units

    @property
    def reads_in_order(self) -> bool:
        """Whether every process must go through the units from the first, so that it knows each one's number."""
        return self.limit is not None or self.classifier.journal is not None

    def share(self, index: int, count: int) -> NumberedBatches | None:
        """Return the batches of worker `index` of `count`, or None if every worker must read all the examples."""
        can_split = preferred_method(self.parser, _BETWEEN, "__iter__", "next") == _BETWEEN
        return self._batches_between(index, count) if can_split and not self.replaying() else None

    def _batches_between(self, index: int, count: int) -> NumberedBatches:
        size, part = self.classifier.batch_size, copy.copy(self)
        for number in itertools.count(index, count):
            start = number * size
            try:
                examples = list(getattr(self.parser, _BETWEEN)(start, start + size))
            except (Exception, SystemExit) as error:
                blame(self.parser, f"in {_BETWEEN}({start}, {start + size})", error)
            if len(examples) > size:
                raise PluginError(f"{class_name(self.parser)}.{_BETWEEN} gave {len(examples)} examples for {size}.")
            if not examples:
                return
            part.parser = cast(Parser, examples)
            yield number, (Batch(start + batch.start, batch.units) for batch in part.batches())

    def replaying(self) -> list[Role]:
        """Return the plug-ins that answer in the order of a file, and so must be asked about every example."""
        return [role for role in (self.labeler, self.classifier) if getattr(role.plugin, "answers_in_order", False)]

    def feed_all(self) -> None:
        """Count every unit."""
        plugin: Any = self.classifier.plugin
        # A subclass that overrides `classify_batch` without `prefetching`, or `feed` without `classifier_inputs`, may
        # ask about other things than those that would be prefetched.
        prefetches = (
            self.classifier.answers_in_bulk
            and preferred_method(plugin, "prefetching", "classify_batch") == "prefetching"
            and preferred_method(self, "classifier_inputs", "feed") == "classifier_inputs"
        )
        with plugin.prefetching() if prefetches else nullcontext() as self._prefetch:
            self.feed(self.batches())

    def feed(self, batches: Iterable[Batch]) -> None:
        """Count batches that follow one another."""
        for batch in batches:
            self._feed(batch)

    def skip(self, batch: Batch) -> None:
        """Pass over another worker's batch. A plug-in that replays a file must still move on."""
        examples = list(batch.units) if self.replaying() else []
        for role in self.replaying():
            self.ask(role, examples, batch.start)

    def plugin_notices(self) -> list[Notice | str]:
        """Return the notices that the plug-ins have for the reader."""
        plugins = [self.parser, self.labeler.plugin, self.classifier.plugin, self.classifier.journal]
        if self.limit is not None:  # A plug-in that replays a file would object to the answers that are left.
            plugins = [plugin for plugin in plugins if not getattr(plugin, "answers_in_order", False)]
        # One object may play two roles, and its notices must not then add up.
        return list(dict.fromkeys(notice for plugin in plugins for notice in getattr(plugin, "notices", None) or ()))

    def result(self) -> Result:
        """Return the result of all that was fed. Raise InputError if the parser gave no examples."""
        if self.scorer._is_unused:
            where = f" in {self.source}" if self.source else ""
            raise InputError(f"{class_name(self.parser)} found no examples{where}. There is nothing to score.")
        self.scorer.notice(*self.plugin_notices())
        return self.scorer.result()

    @property
    def needs_guard(self) -> bool:
        """Whether the parser may give its examples to a later run. The built-in ones make new examples each time."""
        return not type(self.parser).__module__.startswith("biotester.")

    def guard(self, examples: Iterable[object]) -> AbstractContextManager[None]:
        """Return a context at whose end whatever the classifier wrote into these examples is undone."""
        return restoring(examples) if self.needs_guard else nullcontext()

    def _place(self, number: int, example: object) -> str:
        return f"{self.unit} {number + 1}{f' of {self.source}' if self.source else ''}, {show(example, 120)}"

    def _feed(self, batch: Batch) -> None:
        count = itertools.count()
        answers = (answer for answer, _ in zip(self._answers(batch), count, strict=False))
        self.scorer.count(answers, lambda index, example: self._place(batch.start + index, example))
        progress.advance(next(count), self.unit)

    def _answers(self, batch: Batch) -> Iterator[tuple[object, object, object]]:
        """Yield each checked example of a batch with its prediction and its gold.

        The labeler is asked first, so nothing that the classifier writes into an example can become gold.
        """
        classifier, labeler, place = self.classifier, self.labeler, self._place
        if classifier.answers_in_bulk or labeler.answers_in_bulk:
            examples = list(batch.units)
            self.check_not_reused(examples)
            checked = [self.checked(example, number) for number, example in enumerate(examples, batch.start)]
            gold = self.ask(labeler, examples, batch.start)
            with self.guard(examples):
                yield from zip(checked, self.ask(classifier, examples, batch.start), gold, strict=True)
            return
        classify, label, guard = classifier.function, labeler.function, restoring if self.needs_guard else nullcontext
        for number, example in enumerate(batch.units, batch.start):
            fit = self.checked(example, number)
            truth = labeler._answer(label, example, number, place)
            with guard([example]):
                yield fit, classifier._answer(classify, example, number, place), truth

    def check_not_reused(self, examples: Sequence[object]) -> None:
        """Raise PluginError if the examples of a batch are one object, which the parser has refilled for each."""
        if len(examples) < 2 or isinstance(self.parser, Sequence):
            return
        can_change = not isinstance(examples[0], str | bytes | Number | tuple | Enum)
        is_one_object = can_change and all(example is examples[0] for example in examples)
        if is_one_object or getattr(self.parser, "reuses_examples", False):
            raise PluginError(
                f"{class_name(self.parser)} gives the same object for each example, but this run asks about a batch of "
                "examples at once, which would then all be the last. Have it return a new object each time."
            )

    def checked(self, example: object, number: int) -> object:
        """Return the `number`th example from 0, as the rules want it."""
        try:
            return self.scorer.rules.check_example(example, number)
        except InputError as error:
            raise InputError(f"{self._place(number, example)}: {error}") from error

    def ask(self, role: Role, examples: list[object], start: int) -> list[object]:
        """Return the checked answers of `self.classifier` or `self.labeler`, for examples numbered from `start`."""
        return role.answers(examples, self._place, start)

    def _with_labels_intact(self, examples: Iterator[Example]) -> Iterator[Example]:
        """Yield the examples, and raise PluginError if the classifier has changed a token's gold label.

        A classifier can reach later tokens through `next`, before the labeler has seen them.
        """
        labels: dict[Token, str | None] = {}
        for example in examples:
            if isinstance(example, Token) and example not in labels:
                labels = {token: token.label for token in example.sentence()}
            elif isinstance(example, Token) and labels[example] not in (None, example.label):
                raise PluginError(
                    f"{class_name(self.classifier.plugin)} changed the label of {show(example)}, which is the gold. "
                    "Keep its own answers in token.type."
                )
            yield example


def starting_with(first: Example, rest: Iterable[Example]) -> Iterator[Example]:
    yield first
    yield from rest


def _by_next(parser: Parser) -> Iterator[Example]:
    example = parser.next()
    if example is None and hasattr(parser, "reset"):  # An earlier test may have used the parser up.
        parser.reset()
        example = parser.next()
    while example is not None:
        yield example
        example = parser.next()
