"""What slices need of spans: each mention's attributes, and the mentions of a training set."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from biotester.core.counts import UNLABELLED
from biotester.core.errors import InputError
from biotester.core.options import Given
from biotester.core.paths import Encoding, StrPath
from biotester.core.slices import Item, count_words
from biotester.mentions.matching import fragments_of
from biotester.mentions.slices import TrainingSet, nestings
from biotester.mentions.types import TypeFilter
from biotester.spans.annotated import Mention
from biotester.spans.comparing import Outcome
from biotester.spans.formats.source import Source
from biotester.spans.notes import Notes
from biotester.spans.offsets import refuse_causes
from biotester.spans.reading import read_documents
from biotester.spans.settling import Settled, settle_alone


def items_of(outcome: Outcome, sides: Sequence[Settled], unit: int) -> Iterator[Item]:
    gold, predicted = (nestings(m[:2] for m in side if m[0] >= 0) for side in (outcome.gold, outcome.predicted))
    for mention in outcome.gold:
        text = _words_of(mention, sides[0])
        length, nesting = None if text is None else count_words(text), gold.get(mention[:2], "flat")
        yield Item("missed" if mention in outcome.missed else "found", text, mention[2], length, nesting, unit)
    for mention in outcome.wrong:
        text = _words_of(mention, sides[1])
        length, nesting = None if text is None else count_words(text), predicted.get(mention[:2], "flat")
        yield Item("wrong", text, mention[2], length, nesting, unit)


def _words_of(mention: Mention, side: Settled) -> str | None:
    if mention[0] < 0:
        return " ".join(side.covered(mention).split())
    if side.text is None:
        return None
    return " ".join(word for start, end in fragments_of(mention) for word in side.text[start:end].split())


def read_training_set(
    paths: Sequence[StrPath], encoding: Encoding, options: Mapping[str, Given], *, like: Source | None = None
) -> TrainingSet:
    """`like` is the test set's gold, for a training set is read in the same way."""
    renamed, notices, notes = TypeFilter.of(options.get("rename", ()), (), ()).renamed, list[str](), Notes()

    def mentions() -> Iterator[tuple[str, str]]:
        for path in paths:
            source = replace(like or Source(path, "gold", encoding=encoding), path=path, notices=notices)
            for document in read_documents(source):
                side = settle_alone(document, "gold", notes)
                for mention in () if document.is_skipped else side.spans:
                    if (text := _words_of(mention, side)) is None:
                        raise InputError(f"{document.place}: it has no text, which --train needs.")
                    yield text, UNLABELLED if options.get("untyped") else renamed.get(mention[2], mention[2])
        refuse_causes(notes)

    return TrainingSet(mentions(), notices, is_raw=True)
