"""Scoring stored coreference."""

import os
from collections.abc import Iterable
from typing import Any

from biotester import Collector, InputError, Result, Scorer
from biotester.coreference.document import CoreferenceDocument, check_positions
from biotester.coreference.read.conll import Words
from biotester.coreference.read.detection import is_anafora, read_documents
from biotester.coreference.rules import CoreferenceRules
from biotester.mentions.documents import check_lengths, compare_words, paired_by_id
from biotester.toolkit import Encoding, Keep, Notices, StrPath, names_its_files, progress

Pairs = Iterable[tuple[CoreferenceDocument, CoreferenceDocument | None]]


@names_its_files
def score_coreference(
    gold: StrPath,
    predicted: StrPath,
    *,
    xml_name_regex: str | None = None,
    text: StrPath | None = None,
    encoding: Encoding = None,
    keep: Keep = (),
    **options: Any,
) -> Result:
    """Score chains of mentions by MUC, B-cubed, CEAF, BLANC, LEA and the CoNLL score.

    Args:
        gold: CoNLL-2012's columns, JSON Lines with `clusters`, or Anafora's folders.
        predicted: The same. JSON Lines may have `predicted_clusters`.
        xml_name_regex: For Anafora, which file names hold annotations.
        text: For Anafora, a flat directory of raw texts.
        encoding: The input's encoding, if it is not UTF-8.
        keep: What the result holds besides its totals: `"units"`, `"errors"` or `"predictions"`.
        **options: The options of [`CoreferenceRules`][biotester.CoreferenceRules].

    Raises:
        InputError: If a bracket is not closed, or the documents do not pair up.

    Examples:
        >>> round(score_coreference("fixtures/coreference/gold.conll", "fixtures/coreference/system.jsonl").f1, 3)
        0.798
    """
    scorer = Scorer(CoreferenceRules.from_options(**options), keep=keep)
    if os.fspath(gold) == os.fspath(predicted) == "-":
        raise InputError("only one of the two files can be standard input.")
    if is_anafora(gold) != is_anafora(predicted):
        raise InputError(
            f"{os.fspath(gold if is_anafora(gold) else predicted)} has no file whose name ends in `conll`, so it is "
            "taken for Anafora's folders, and the other side must be such folders too. If it holds JSON Lines, name "
            "one file with all the documents."
        )
    if is_anafora(gold):
        pairs = _anafora_pairs(gold, predicted, xml_name_regex, text, encoding, scorer.collector)
    elif xml_name_regex or text:
        raise InputError("-x and -t are for Anafora's folders, and neither side is one.")
    else:
        pairs = _file_pairs(gold, predicted, encoding, scorer.collector)
    for document, prediction in pairs:
        scorer.count([(document, prediction.chains if prediction else (), document.chains)], lambda _, at: at.place)
        progress.advance(1, "document")
    return scorer.result()


def _anafora_pairs(
    gold: StrPath, predicted: StrPath, regex: str | None, text: StrPath | None, encoding: Encoding, collector: Collector
) -> Pairs:
    # These load lxml, which the other formats do not need.
    from biotester import AnaforaPredictions
    from biotester.coreference.read import anafora

    parser, predictions = anafora.parser_of(gold, regex, text, encoding), AnaforaPredictions(predicted)
    yield from paired_by_id(anafora.gold_documents(parser), anafora.predicted_documents(parser, predictions), collector)
    collector.notices(anafora.notices_of(parser, predictions))


def _file_pairs(gold: StrPath, predicted: StrPath, encoding: Encoding, collector: Collector) -> Pairs:
    notices = Notices()
    sides = read_documents(gold, "gold", encoding, notices), read_documents(predicted, "predicted", encoding, notices)
    for document, prediction in paired_by_id(*sides, collector):
        if prediction:
            _check_tokens(document, prediction, collector)
        yield document, prediction
    collector.notices(notices)


def _check_tokens(gold: CoreferenceDocument, predicted: CoreferenceDocument, collector: Collector) -> None:
    """Check that both sides have the same tokens. A side that has none takes the other's."""
    ours, theirs = gold.tokens, predicted.tokens
    if ours is not None and theirs is not None:
        check_lengths(gold, predicted, (len(ours), len(theirs)))
        positions = ours.unlike(theirs) if isinstance(ours, Words) and isinstance(theirs, Words) else range(len(ours))
        compare_words(ours, theirs, positions, predicted.place, collector)
        return
    without = gold if ours is None else predicted
    without.tokens = theirs if ours is None else ours
    try:
        check_positions(without.chains, without)
    except InputError as error:
        raise InputError(f"{without.place}: {error}") from None
