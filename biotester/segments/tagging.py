"""Asking a classifier and a labeler for the tags of sentences, and packing their answers into blocks."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from time import monotonic

import numpy as np

from biotester import Feeder
from biotester.segments.block import TagBlock, encode, locate, numbered_place, word_of
from biotester.segments.plugins import TokenLabel
from biotester.segments.tags import Labels, TagSet
from biotester.toolkit import Array, Batch, Example, blame, class_name, show

#: So few tokens stay in the processor's cache and out of the garbage collector's oldest generation.
_BLOCK_TOKENS = 1 << 13
_BLOCK_SECONDS = 0.25


class _AnswerBuffer:
    """Consecutive sentences and the answers so far."""

    def __init__(self, feeder: Feeder, start: int) -> None:
        self.feeder, self.start = feeder, start
        self.tokens: list[Example] = []
        self.lengths: list[int] = []
        self.predicted: list[Example] = []
        self.gold: list[Example] = []
        self._ends = np.empty(0, np.int64)

    def add(self, sentence: Sequence[Example]) -> None:
        self.tokens += sentence
        self.lengths.append(len(sentence))

    def place(self, position: int) -> str:
        if line := getattr(self.tokens[position], "line", None):
            return f"{self.feeder.source or 'the input'}, line {line}"
        if len(self._ends) != len(self.lengths):
            self._ends = np.cumsum(self.lengths)
        return numbered_place(self.feeder.source, self.feeder.unit, self.start, self._ends, position)

    def example(self, position: int, token: object) -> str:
        return f"{show(token, 120)} at {self.place(position)}"

    def block(self, labels: Labels) -> TagBlock[Labels]:
        lengths = np.array(self.lengths)
        row_ends = np.cumsum(lengths + 1)

        def ids(plugin: object, answers: list[Example]) -> Array:
            def place(position: int) -> str:
                return f"{self.place(position)}, as {class_name(plugin)} labels {show(self.tokens[position])}"

            if getattr(plugin, "bare_labels", False) and isinstance(labels, TagSet):
                answers = labels.with_prefixes(answers)
            return encode([answers], lengths, labels, place)

        def words() -> list[str]:
            forms = (word_of(token) for token in self.tokens)
            return [word for length in self.lengths for word in (*(next(forms) for _ in range(length)), "")]

        def firsts() -> list[Example]:
            starts = (np.cumsum(lengths) - lengths).tolist()
            return [self.tokens[start] if length else None for start, length in zip(starts, self.lengths, strict=True)]

        def row_place(row: int) -> str:
            return self.place(row - locate(row_ends, row)[0])

        gold, predicted = ids(self.feeder.labeler.plugin, self.gold), ids(self.feeder.classifier.plugin, self.predicted)
        return TagBlock(labels, gold, predicted, words, row_place, records=firsts)


def tagged_blocks(feeder: Feeder, batches: Iterable[Batch], labels: Labels) -> Iterator[TagBlock[Labels]]:
    """Yield blocks of the tags that a feeder's classifier and labeler give to consecutive batches."""
    in_bulk = any(role.tags_sentences or role.answers_in_bulk for role in (feeder.classifier, feeder.labeler))
    pending, due = None, 0.0
    for batch in batches:
        pending = pending or _AnswerBuffer(feeder, batch.start)
        if in_bulk:
            _ask_in_bulk(list(batch.units), pending)
        elif feeder.needs_guard:
            for sentence in batch.units:
                with feeder.guard(sentence):
                    _ask_in_turn([sentence], pending)
        else:
            _ask_in_turn(batch.units, pending)
        # A slow model's blocks are small, so that progress shows and a bad tag is refused early.
        if len(pending.tokens) >= _BLOCK_TOKENS or monotonic() > due:
            yield pending.block(labels)
            pending, due = None, monotonic() + _BLOCK_SECONDS
    if pending:
        yield pending.block(labels)


def _ask_in_bulk(sentences: list[Sequence[Example]], pending: _AnswerBuffer) -> None:
    """Ask about all the sentences at once. The labeler is first, so nothing that the classifier writes becomes gold."""
    feeder, start = pending.feeder, len(pending.tokens)
    for sentence in sentences:
        pending.add(sentence)
    feeder.check_not_reused(pending.tokens[start:])
    with feeder.guard(sentences):
        # The labels are checked as they are numbered, which is once for each distinct one.
        pending.gold += replace(feeder.labeler, check=None).tags(sentences, pending.example, start)
        pending.predicted += replace(feeder.classifier, check=None).tags(sentences, pending.example, start)


def _ask_in_turn(sentences: Iterable[Sequence[Example]], pending: _AnswerBuffer) -> None:
    """Ask in LBJ's order: for each token from the left, the classifier and then the labeler.

    The labeler sees each token as the parser gave it, whatever the classifier has written into it.
    """
    classifier, labeler, predicted, gold = (
        pending.feeder.classifier,
        pending.feeder.labeler,
        pending.predicted,
        pending.gold,
    )
    journal, first = classifier.journal, len(predicted)
    if journal and journal.is_recording:  # The tags are saved together at the end.
        classifier = replace(classifier, journal=None)
    classify, label, only_reads = classifier.function, labeler.function, type(labeler.plugin) is TokenLabel
    for sentence in sentences:
        pending.add(sentence)
        asked = labeler
        try:
            # In these cases nothing depends on the order of the calls.
            if only_reads or not sentence or not hasattr(sentence[0], "next"):
                for token in sentence:
                    gold.append(label(token))
                asked = classifier
                for token in sentence:
                    predicted.append(classify(token))
                continue
            names = _text_fields(sentence[0])
            originals = [[getattr(token, name, None) for name in names] for token in sentence]
            for token, original in zip(sentence, originals, strict=True):
                asked = classifier
                predicted.append(classify(token))
                asked = labeler
                gold.append(_as_given(label, token, names, original))
        except (Exception, SystemExit) as error:
            position = len(gold if asked is labeler else predicted)
            blame(asked.plugin, f"on {pending.example(position, pending.tokens[position])}", error)
    if journal and not classifier.journal:
        journal.record(predicted[first:])


def _text_fields(token: Example) -> list[str]:
    """Return the names of the token's fields that may hold its gold label."""
    names = {"label", "part_of_speech", *getattr(token, "__dict__", ()), *getattr(token, "__slots__", ())}
    return [name for name in names - {"form", "type", "line"} if isinstance(getattr(token, name, None), str | int)]


def _as_given(label: Callable[[Example], object], token: Example, names: list[str], original: list[object]) -> object:
    written = [getattr(token, name, None) for name in names]
    if written == original:
        return label(token)
    changes = [change for change in zip(names, original, written, strict=True) if change[1] != change[2]]
    for name, value, _ in changes:
        setattr(token, name, value)
    answer = label(token)
    for name, _, value in changes:  # The classifier may read what it wrote again.
        setattr(token, name, value)
    return answer
