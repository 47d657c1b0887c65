"""The one scorer of tags: blocks go in, counts come out."""

import numpy as np

from biotester.core import progress
from biotester.core.counts import UNLABELLED, add_counts
from biotester.core.result import Miss, Result
from biotester.core.test_discrete import TestDiscrete
from biotester.core.units import Array
from biotester.segments import matching
from biotester.segments.block import TagBlock, passage
from biotester.segments.result import SegmentResult
from biotester.segments.schemes import Segments, decode, decode_as_lbj
from biotester.segments.tags import BEGIN, BREAK, END, INSIDE, LAST, NULL_LABEL, Labels, TagSet


class _Recorder:
    """Adds one block's counts to the totals and, when they are kept, to its sentences."""

    def __init__(self, result: Result, block: TagBlock, labels: Labels) -> None:
        self.result = result
        is_break = block.gold == BREAK
        self.sentences = int(np.count_nonzero(is_break))
        self.tokens = len(is_break) - self.sentences
        self.sentence_of = np.cumsum(is_break) if result.units is not None else is_break
        self.gold = block.gold_digest(labels) if result.units is not None else b""
        if result.predictions is not None:
            result.predictions.append(block.as_columns(labels))

    def add(self, label: str, name: str, rows: Array) -> None:
        """One count for each of these rows."""
        if len(rows):
            add_counts(self.result.counts, {label: {name: len(rows)}})
            if self.result.units is not None:
                self.result.units.put(label, name, *np.unique(self.sentence_of[rows], return_counts=True))

    def add_where(self, name: str, chosen: Array) -> None:
        if self.result.units is None:
            add_counts(self.result.counts, {UNLABELLED: {name: int(np.count_nonzero(chosen))}})
        else:
            self.add(UNLABELLED, name, np.flatnonzero(chosen))

    def add_by_label(self, names: list[str], name: str, rows: Array, ids: Array) -> None:
        totals = np.bincount(ids)
        present = np.flatnonzero(totals).tolist()
        if self.result.units is None:
            add_counts(self.result.counts, {names[i]: {name: int(totals[i])} for i in present})
        elif present:
            groups = np.split(rows[np.argsort(ids, kind="stable")], np.cumsum(totals[present])[:-1])
            for label, group in zip(present, groups, strict=True):
                self.add(names[label], name, group)

    def close(self, unit: str) -> None:
        self.result.tallies.update(units=self.sentences, tokens=self.tokens)
        if self.result.units is not None:
            self.result.units.close_units(self.sentences, self.gold)
        progress.advance(self.tokens, unit)


def count_labels(result: TestDiscrete, block: TagBlock, labels: Labels) -> None:
    """Example by example: each token is one (prediction, label) pair."""
    record = _Recorder(result, block, labels)
    rows = np.flatnonzero(block.gold)
    gold, predicted = block.gold[rows], block.predicted[rows]
    right = gold == predicted
    record.add_by_label(labels.names, "gold", rows, gold)
    record.add_by_label(labels.names, "predicted", rows, predicted)
    record.add_by_label(labels.names, "correct", rows[right], gold[right])
    if result.errors is not None:
        words = block.words()
        for row in rows[~right].tolist():
            truth, guess = labels.names[block.gold[row]], labels.names[block.predicted[row]]
            context = passage(words, block.gold, row, row + 1)
            result.errors.append(Miss(block.place(row), "wrong label", truth, truth, guess, *context))
    record.close("example")


def count_segments(result: SegmentResult, block: TagBlock, tagset: TagSet, *, beside_lbj: bool = False) -> None:
    """LBJ's pairs: equal spans give one pair of their types, and any other segment is paired with O."""
    record = _Recorder(result, block, tagset)
    gold, predicted = decode(block.gold, tagset), decode(block.predicted, tagset)
    in_gold, in_predicted = matching.same_spans(gold, predicted, len(block.gold))
    agree = gold.types.take(in_gold) == predicted.types.take(in_predicted)
    correct = in_gold[agree]
    record.add_by_label(tagset.types, "gold", gold.starts, gold.types)
    record.add_by_label(tagset.types, "predicted", predicted.starts, predicted.types)
    record.add_by_label(tagset.types, "correct", gold.starts.take(correct), gold.types.take(correct))
    gold_left, predicted_left = matching.unpaired(gold, in_gold), matching.unpaired(predicted, in_predicted)
    record.add(NULL_LABEL, "gold", predicted_left.starts)
    record.add(NULL_LABEL, "predicted", gold_left.starts)
    is_token = block.gold != BREAK
    record.add_where("tokens", is_token)
    record.add_where("correct_tokens", is_token & (block.gold == block.predicted))
    for side, tags, segments in (("gold", block.gold, gold), ("predicted", block.predicted, predicted)):
        _tally_ill_formed(result, side, tags, segments, tagset)
        if beside_lbj and _may_differ_from_lbj(tagset):
            result.tallies["unlike lbj"] += _differences(segments, decode_as_lbj(tags, tagset), len(tags))
    if result.settings.get("match"):
        left = matching.spans(gold_left), matching.spans(predicted_left)
        record.add(UNLABELLED, "same_span", gold.starts[in_gold])
        for name, pair_up in (("overlap", matching.overlapping), ("typed_overlap", matching.overlapping_by_type)):
            record.add(UNLABELLED, name, np.array([pair[0][0] for pair in pair_up(*left)], np.intp))
    if result.errors is not None:
        mistyped = matching.spans(gold.where(in_gold[~agree])), matching.spans(predicted.where(in_predicted[~agree]))
        found: list[tuple[str, matching.Pair]] = [("wrong type", pair) for pair in zip(*mistyped, strict=True)]
        found += matching.boundary_errors(matching.spans(gold_left), matching.spans(predicted_left))
        _list_errors(result, found, block, tagset)
    record.close("token")


def _tally_ill_formed(result: Result, side: str, tags: Array, segments: Segments, tagset: TagSet) -> None:
    result.tallies[f"{side} dropped"] += segments.dropped
    if tagset.foreign:
        result.tallies[f"{side} foreign"] += int(np.isin(tags, list(tagset.foreign)).sum())
    if tagset.scheme in ("lenient", "lbj"):
        # Which of these are faults depends on the prefixes that the whole run uses; the notice decides.
        prefix_of = tagset.tables()[0]
        firsts = np.bincount(prefix_of.take(tags.take(segments.starts)), minlength=8)
        result.tallies["begin tags"] += int(firsts[BEGIN])
        result.tallies[f"{side} unopened"] += int(firsts[INSIDE] + firsts[END] + firsts[LAST])
        unclosed = len(segments.starts)
        if prefix_of.max() > INSIDE:
            unclosed = int(np.count_nonzero(prefix_of.take(tags.take(segments.ends - 1)) <= INSIDE))
        result.tallies["end tags"] += len(segments.starts) - unclosed
        result.tallies[f"{side} unclosed"] += unclosed


def _may_differ_from_lbj(tagset: TagSet) -> bool:
    names = tagset.names[1:]
    if len(names) > 200 or not all(name.startswith(("B-", "I-")) for name in names[1:]):
        return True
    return any(a[2:] != b[2:] and a.endswith(b[2:]) for a in names for b in names[1:])


def _differences(ours: Segments, theirs: Segments, length: int) -> int:
    return max(len(ours.starts), len(theirs.starts)) - len(matching.same_spans(ours, theirs, length)[0])


def _list_errors(
    result: SegmentResult, found: list[tuple[str, matching.Pair]], block: TagBlock, tagset: TagSet
) -> None:
    words = block.words()
    listed = []
    for kind, pair in found:
        present = [span for span in pair if span]
        start, end = min(span[0] for span in present), max(span[1] for span in present)
        gold, predicted = (tagset.types[span[2] if span else 0] for span in pair)
        result.confusion[gold, predicted] += 1
        sides = [f"{tagset.types[s[2]]}: {' '.join(words[s[0] : s[1]])}" if s else "" for s in pair]
        label = gold if pair[0] else predicted
        context = passage(words, block.gold, start, end)
        listed.append((start, end, Miss(block.place(start), kind, label, sides[0], sides[1], *context)))
    if result.errors is not None:
        result.errors += [miss for _, _, miss in sorted(listed)]
