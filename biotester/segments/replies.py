"""Asking a language model about sentences or examples, and turning its replies into tags or labels."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate, chain
from typing import cast

from biotester import Feeder, InputError, Miss
from biotester.replies.gold_types import tally_ignored_keys, units_ahead
from biotester.replies.items import GoldTypes
from biotester.replies.read import read_reply, reply_parser_named
from biotester.replies.reply import as_saved, shortened, tally_reply, without_reasoning
from biotester.segments.block import TagBlock, WrongEntity, blocks_of_lists, word_of
from biotester.segments.rules import SegmentRules
from biotester.segments.segment import Segment, segments_in, segments_to_tags
from biotester.segments.tags import NULL_LABEL, Labels
from biotester.toolkit import Batch, Example, Role, show

#: This label stands for a reply that gives none, and is wrong.
_NO_LABEL = "(unreadable)"
_WRITABLE_TYPE = re.compile(r"\w[\w.:/-]*")
_AROUND_A_LABEL = " \t\r\n\"'`*."


class _Replies:
    """The part that tags and labels share: the gold's answers, and the replies for one batch at a time."""

    def __init__(self, feeder: Feeder) -> None:
        self._feeder = feeder
        self._labeler, self._classifier = (
            Role(role.plugin, role.method, journal=role.journal) for role in (feeder.labeler, feeder.classifier)
        )

    def _gold_of(self, groups: Sequence[Sequence[Example]], start: int = 0) -> list[list[str]]:
        tags = iter(self._labeler.tags(groups, self._place, start))
        return [[cast(str, next(tags)) for _ in group] for group in groups]

    def _place(self, number: int, example: object) -> str:
        return show(example, 120)

    def _gold_ahead(self) -> Iterator[list[str]]:
        return (self._gold_of([group])[0] for group in units_ahead(self._feeder))

    def _namer(self, batch: Batch, groups: Sequence[Sequence[Example]]) -> Callable[[int], str]:
        def name(index: int) -> str:
            line = getattr(groups[index][0], "line", None) if groups[index] else None
            where = f"line {line}" if line else f"{self._feeder.unit} {batch.start + index + 1}"
            return ", ".join(filter(None, (self._feeder.source, where)))

        return name


class LabelReplies(_Replies):
    """A reply is a label, once its reasoning and any quotes or full stop around it are dropped."""

    def __init__(self, feeder: Feeder) -> None:
        super().__init__(feeder)
        self._known = {label for labels in self._gold_ahead() for label in labels}

    def inputs(self, groups: Sequence[Sequence[Example]]) -> list[Example]:
        """Return what the model is asked about."""
        examples = [example for group in groups for example in group]
        self._feeder.check_not_reused(examples)
        return examples

    def blocks(self, batches: Iterable[Batch], labels: Labels) -> Iterator[TagBlock[Labels]]:
        for batch in batches:
            groups = list(batch.units)
            gold, name = self._gold_of(groups), self._namer(batch, groups)
            self._known.update(label for each in gold for label in each)
            types = GoldTypes(label for label in self._known if isinstance(label, str))
            replies = cast(list[str], self._classifier.answers(self.inputs(groups), self._place))
            rest = iter(replies)
            predicted = [[self._label(next(rest), types, name(i)) for _ in group] for i, group in enumerate(groups)]
            words = [list(map(word_of, group)) for group in groups]
            firsts = [group[0] if group else None for group in groups]
            [block] = blocks_of_lists(labels, gold, predicted, words, name, whole=True, records=firsts)
            block.saved_lines = [
                json.dumps({"label": label, "reply": as_saved(reply)}) + "\n"
                for label, reply in zip(chain.from_iterable(predicted), replies, strict=True)
            ]
            yield block

    def _label(self, reply: str, types: GoldTypes, place: str) -> str:
        answer = without_reasoning(reply) or ""
        label = types.spelt(answer if answer in types else answer.strip(_AROUND_A_LABEL))
        is_readable = label in types or 0 < len(label.split()) <= 3
        tally_reply(self._feeder.scorer.collector, reply, "sound" if is_readable else "unreadable", place)
        return " ".join(label.split()) if is_readable else _NO_LABEL


class TagReplies(_Replies):
    """A reply gives the entities of a sentence, which the model sees as its words with spaces between."""

    def __init__(self, feeder: Feeder) -> None:
        """Check the options and the gold, before any request is paid for."""
        super().__init__(feeder)
        if self._rules.reply_parser:
            reply_parser_named(self._rules.reply_parser)
        if self._rules.raw or self._rules.overridden_by:
            raise InputError("a reply gives entities, not a tag for each token, so it cannot go with -r or a subclass.")
        tagset, self._known = self._rules.tagset(), set(self._rules.type_filter().renamed)
        self._known.update(segment.type for tags in self._gold_ahead() for segment in segments_in(tags, tagset))

    @property
    def _rules(self) -> SegmentRules:
        return cast(SegmentRules, self._feeder.scorer.rules)

    def inputs(self, sentences: Sequence[Sequence[Example]]) -> list[str]:
        """Return what the model is asked about."""
        return [" ".join(map(word_of, sentence)) for sentence in sentences]

    def blocks(self, batches: Iterable[Batch], labels: Labels) -> Iterator[TagBlock[Labels]]:
        for batch in batches:
            sentences, tagset = list(batch.units), self._rules.tagset()
            gold, name = self._gold_of(sentences), self._namer(batch, sentences)
            segments = [segments_in(tags, tagset) for tags in gold]
            self._known.update(segment.type for each in segments for segment in each)
            words, types = [list(map(word_of, sentence)) for sentence in sentences], GoldTypes(self._known)
            texts = self.inputs(sentences)
            replies = cast(list[str], self._classifier.answers(texts, self._place))
            wrong: list[WrongEntity] = []
            predicted = [
                self._tags(index, reply, words[index], set(segments[index]), types, name(index), wrong)
                for index, reply in enumerate(replies)
            ]
            firsts = [sentence[0] if sentence else None for sentence in sentences]
            [block] = blocks_of_lists(labels, gold, predicted, words, name, whole=True, records=firsts)
            block.wrong_entities = wrong
            block.saved_lines = [
                json.dumps({"text": text, "reply": as_saved(reply)}) + "\n"
                for text, reply in zip(texts, replies, strict=True)
            ]
            yield block

    def _tags(
        self,
        index: int,
        reply: str,
        words: list[str],
        gold: set[Segment],
        types: GoldTypes,
        place: str,
        wrong: list[WrongEntity],
    ) -> list[str]:
        """Return the tags of a reply's entities, and add to `wrong` those that tags cannot write."""
        rules, text, collector = self._rules, " ".join(words), self._feeder.scorer.collector
        reading = read_reply(reply, text, types, rules.reply_parser)
        tally_reply(collector, reply, reading.status, place)
        tally_ignored_keys(collector, reading.ignored_keys)
        if reading.status == "unreadable":
            collector.misses([Miss(place, "unreadable", "", "", shortened(reply), text, unit=index)])
        starts = list(accumulate((len(word) + 1 for word in words), initial=0))
        firsts, ends = {at: n for n, at in enumerate(starts)}, {at - 1: n for n, at in enumerate(starts)}
        entities = reading.placed_in(text, every_occurrence=rules.every_occurrence)
        wrong += [WrongEntity(index, entity.type, entity.text or "") for entity, at in entities if at is None]
        on_words = {}
        for (start, end), kind in dict.fromkeys((at, entity.type) for entity, at in entities if at):
            if start in firsts and end in ends:
                on_words[Segment(firsts[start], ends[end], kind)] = text[start:end]
            else:
                wrong.append(WrongEntity(index, kind, text[start:end]))
        written = self._writable(on_words, gold, len(words))
        wrong += [WrongEntity(index, each.type, string) for each, string in on_words.items() if each not in written]
        tags = segments_to_tags(written, len(words), rules.scheme)
        return [f"{tag[2:]}-{tag[0]}" if tag[1:2] == "-" else tag for tag in tags] if rules.suffix else tags

    def _writable(self, segments: Iterable[Segment], gold: set[Segment], length: int) -> set[Segment]:
        """Return segments that tags can write together. The right ones come first, so that all the others are wrong."""
        written, types = set(), list[str | None]([None] * length)
        for segment in sorted(segments, key=lambda each: each not in gold):
            start, end, kind = segment
            has_name = segment in gold or (_WRITABLE_TYPE.fullmatch(kind) and kind != NULL_LABEL)
            touches = self._rules.scheme == "io" and kind in types[max(0, start - 1) : end + 1]
            if has_name and not touches and not any(types[start:end]):
                written.add(segment)
                types[start:end] = [kind] * (end - start)
        return written
