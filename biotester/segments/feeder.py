"""Feeding the two testers of tags: sentences go to the plug-ins, and their answers come back as arrays."""

import copy
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import cast

import numpy as np

from biotester import Feeder, InputError, Parser
from biotester.segments.block import TagBlock, numbered_place
from biotester.segments.counting import unlike_lbj
from biotester.segments.overrides import Overrides
from biotester.segments.plugins import CoNLLOutputParser, CoNLLParser, parsers_of_pieces
from biotester.segments.replies import LabelReplies, TagReplies
from biotester.segments.rules import SegmentRules
from biotester.segments.sentences import groups_of, sentences_of
from biotester.segments.tagging import tagged_blocks
from biotester.segments.tags import BREAK, Labels, TagSet
from biotester.toolkit import Batch, Example, LabelledRows, LabellingParser, NumberedBatches, class_name, progress


class LabelFeeder(Feeder):
    """Feeds DiscreteTester. Its unit is one example, or the tokens of a sentence."""

    _whole_sentences = False

    def units(self) -> Iterator[Sequence[Example]]:
        self._tell_parser(None)
        return groups_of(self, self._takes_tokens())

    @property
    def reads_in_order(self) -> bool:
        return self.limit is not None if self._can_cut() else super().reads_in_order

    def _can_cut(self) -> bool:
        return type(self.parser) in (CoNLLParser, CoNLLOutputParser) and not self.replaying()

    def share(self, index: int, count: int) -> NumberedBatches | None:
        if not self._can_cut():
            return super().share(index, count)
        self.units()  # This call tells the parser what a tag is.
        # A resumed run cuts the file as the broken one did, so that its batches are those that were saved.
        journal = self.classifier.journal
        workers = count if not journal or journal.saved_workers is None else journal.saved_workers
        pieces = parsers_of_pieces(cast(CoNLLParser, self.parser), workers) if workers else []
        return self._batches_of(pieces, range(index, len(pieces), count), workers) if pieces else None

    def _batches_of(self, pieces: Sequence[Parser], numbers: range, workers: int) -> NumberedBatches:
        part = copy.copy(self)

        def batches() -> Iterator[Batch]:
            yield from part.batches()
            self.scorer.notice(*part.parser.notices)

        for number in numbers:
            part.parser = pieces[number]
            if self.classifier.journal:
                self.classifier.journal.start_piece(workers, number)
            yield number, batches()

    def feed_all(self) -> None:
        journal = self.classifier.journal
        if journal and journal.saved_workers and (pieces := self.share(0, 1)):
            for _, batches in pieces:
                self.feed(batches)
        elif (rows := self._rows_from_parser()) is not None:
            self._count(self._blocks_of(journal.keeping_rows(rows, self.classifier.batch_size) if journal else rows))
        else:
            super().feed_all()

    def _rows_from_parser(self) -> Iterator[LabelledRows] | None:
        """Return the labels from a parser that runs the whole loop in its own runtime, or None if it cannot."""
        journal = self.classifier.journal
        # Only Python's loop can give saved answers again, or take a checksum of the examples.
        needs_python = journal and (journal.saved_workers is not None or not self._follows_from_file())
        if not isinstance(self.parser, LabellingParser) or self.limit is not None or needs_python:
            return None
        return self.parser.label_rows(
            self.classifier.plugin,
            self.labeler.plugin,
            whole_sentences=self._whole_sentences,
            open_sentences=self._takes_tokens(),
            with_words=bool(self.scorer.keep),
        )

    def feed(self, batches: Iterable[Batch]) -> None:
        if getattr(self.classifier.plugin, "gives_replies", False):
            self._count(self._replies.blocks(batches, self._labels()))
        else:
            self._count(tagged_blocks(self, batches, self._labels()))

    def classifier_inputs(self, units: Sequence[Sequence[Example]]) -> Sequence[Example]:
        if getattr(self.classifier.plugin, "gives_replies", False):
            return self._replies.inputs(units)
        return [example for unit in units for example in unit]

    @cached_property
    def _replies(self) -> LabelReplies | TagReplies:
        return TagReplies(self) if self._whole_sentences else LabelReplies(self)

    def limited(self, units: Iterator[Sequence[Example]]) -> Iterator[Sequence[Example]]:
        return super().limited(units) if self._whole_sentences or self.limit is None else _first(units, self.limit)

    def skip(self, batch: Batch) -> None:
        super().skip(Batch(batch.start, (token for sentence in batch.units for token in sentence)))

    def _tell_parser(self, is_tag: Callable[[str], bool] | None) -> None:
        if isinstance(self.parser, CoNLLParser):
            self.parser.is_tag = is_tag

    def _takes_tokens(self) -> bool:
        """Return whether a plug-in takes tokens, so that a sentence from the parser is many examples, not one."""
        return any(getattr(role.plugin, "takes_tokens", False) for role in (self.classifier, self.labeler))

    def _labels(self) -> Labels:
        return Labels()

    def _prepared(self, block: TagBlock[Example]) -> TagBlock[Example]:
        return block

    def _count(self, blocks: Iterable[TagBlock[Labels]]) -> None:
        for block in blocks:
            self.scorer.count_block(self._prepared(block))
            progress.advance(block.tokens, "token" if self._whole_sentences else "example")

    def _blocks_of(self, steps: Iterable[LabelledRows]) -> Iterator[TagBlock[Labels]]:
        labels, ids, sentences = self._labels(), [BREAK], 0
        for rows in steps:
            block = self._block_of(rows, labels, ids, sentences)
            sentences += len(block.gold) - block.tokens
            yield block

    def _block_of(self, rows: LabelledRows, labels: Labels, ids: list[int], sentences: int) -> TagBlock[Labels]:
        """Return a block for rows that another runtime has labelled.

        `ids` maps that runtime's label numbers to ours, and new labels are appended to it.
        """
        row_ends = np.flatnonzero(rows.gold == BREAK) + 1

        def place(row: int) -> str:
            return numbered_place(self.source, self.unit, sentences, row_ends, row)

        for label, example in rows.new_labels:
            try:
                ids.append(labels.id_of(label))
            except InputError as error:
                row, side = np.argwhere(np.transpose([rows.predicted, rows.gold]) == len(ids))[0].tolist()
                model = class_name((self.classifier, self.labeler)[side].plugin)
                raise InputError(f"{place(row)}, as {model} labels {example}: {error}.") from None
        table = np.array(ids)
        return TagBlock(labels, table.take(rows.gold), table.take(rows.predicted), rows.words, place)


def _first(groups: Iterator[Sequence[Example]], examples: int) -> Iterator[Sequence[Example]]:
    """Yield groups until they hold so many examples. The last may be cut short."""
    for group in groups:
        yield group[:examples]
        if (examples := examples - len(group)) <= 0:
            return


class SegmentFeeder(LabelFeeder):
    """Feeds BIOTester. Its unit is a whole sentence."""

    _whole_sentences = True
    overrides: Overrides | None = None

    def units(self) -> Iterator[Sequence[Example]]:
        self._tell_parser(self._labels().tag_test())
        return sentences_of(self)

    def _labels(self) -> TagSet:
        if self.overrides and self.overrides.induce:  # A subclass that induces segments may use any label as a tag.
            return TagSet(raw=True)
        return cast(SegmentRules, self.scorer.rules).tagset()

    def _prepared(self, block: TagBlock[TagSet]) -> TagBlock[TagSet]:
        collector = self.scorer.collector
        collector.tally("sentences from a parser", len(block.gold) - block.tokens)
        if self.overrides:
            block.pairing = self.overrides.pairing(block, collector)
        elif block.labels.scheme == "lenient" and not block.labels.raw and not block.labels.suffix:
            collector.tally("unlike lbj", unlike_lbj(block))
        return block
