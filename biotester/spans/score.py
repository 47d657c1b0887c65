"""Scoring stored spans, from files or from memory."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, islice
from typing import Any

from biotester import InputError, Result, Scorer
from biotester.mentions.slices import with_training_set
from biotester.replies.read import reply_parser_named
from biotester.spans import memory
from biotester.spans.document import Document
from biotester.spans.formats.layouts import LAYOUTS
from biotester.spans.offset_units import with_units
from biotester.spans.pairing import paired
from biotester.spans.quotes import check_side
from biotester.spans.read import file_layout, file_source, read_documents, unify_names, with_named_offsets
from biotester.spans.replies import gold_types_of
from biotester.spans.rules import SpanRules
from biotester.spans.slices import read_training_set
from biotester.spans.source import Source
from biotester.toolkit import Encoding, Keep, StrPath, digested, names_its_files, progress

_DOCUMENTS_BETWEEN_REPORTS = 500


@names_its_files
def score_spans(
    gold: StrPath | Iterable[object],
    predicted: StrPath | Iterable[object],
    *,
    texts: Iterable[str] | Mapping[str, str] | None = None,
    gold_format: str | None = None,
    predicted_format: str | None = None,
    gold_offsets: str | None = None,
    predicted_offsets: str | None = None,
    gold_key: str | None = None,
    predicted_key: str | None = None,
    gold_column: int | str | None = None,
    predicted_column: int | str | None = None,
    gold_annotator: str | None = None,
    predicted_annotator: str | None = None,
    scheme: str | None = None,
    by_position: bool = False,
    unlisted_empty: bool = False,
    encoding: Encoding = None,
    keep: Keep = (),
    **options: Any,
) -> Result:
    """Score spans by their offsets: nested mentions, concepts, relations, or the strings that a model generated.

    In Python, a side may also be a list of documents, or a mapping from their ids. A document is a list of
    `(start, end, type)` or of dicts, `{type: [strings]}`, a dict with those under `spans`, a spaCy `Doc`, or a
    language model's reply.

    Args:
        gold: A file or folder in any format of spans, such as brat, PubTator, BioC, JSON, a table or columns.
        predicted: The same, in any of those formats.
        texts: The gold documents' texts, in their order or by id, if the sides lack them.
        gold_format: The name of its layout, such as brat, table, doccano or jsonl; by default what the file looks like.
        predicted_format: The same for the predictions.
        gold_offsets: What its offsets count, if not characters: utf-16, bytes, inclusive, lf, crlf or tokens.
        predicted_offsets: The same for the predictions.
        gold_key: What holds its spans: a JSON key, a spaCy group or a WebAnno feature.
        predicted_key: The same for the predictions.
        gold_column: In a column file, where its tags are: a number from 1, a negative one, or a heading.
        predicted_column: The same for the predictions.
        gold_annotator: In Label Studio's export, whose spans to read: a `completed_by` or a `model_version`.
        predicted_annotator: The same for the predictions.
        scheme: How the tags of a column file make spans; by default lenient.
        by_position: Pair the documents in their order, even if both sides have ids.
        unlisted_empty: Take a predicted document that the gold does not list for one without mentions.
        encoding: The input's encoding, if it is not UTF-8.
        keep: What the result holds besides its totals: `"units"`, `"errors"` or `"predictions"`.
        **options: The options of [`SpanRules`][biotester.SpanRules].

    Raises:
        InputError: If the documents do not pair up, or a span is outside its text.

    Examples:
        >>> gold = [[(0, 12, "ORG"), (8, 12, "LOC")]]
        >>> score_spans(gold, [{"LOC": ["Orsk"]}], texts=["Bank of Orsk"]).to_dict()["overall"]["recall"]
        0.5
    """
    sources = [
        _source("gold", gold, gold_format, gold_offsets, gold_key, gold_column, gold_annotator),
        _source(
            "predicted",
            predicted,
            predicted_format,
            predicted_offsets,
            predicted_key,
            predicted_column,
            predicted_annotator,
        ),
    ]
    for source in sources:
        source.scheme, source.encoding = scheme or source.scheme, encoding
    sources[1].gold, sources[0].predicted = sources
    if [os.fspath(source.path) for source in sources] == ["-", "-"]:
        raise InputError("only one of the two files can be standard input.")
    like_gold = partial(read_training_set, like=sources[0] if sources[0].path else None)
    scorer = Scorer(SpanRules.from_options(**with_training_set(SpanRules, options, like_gold, encoding)), keep=keep)
    for source in sources:
        source.wants_attributes = bool(vars(scorer.rules)["attribute"])
    if parser := vars(scorer.rules)["reply_parser"]:
        reply_parser_named(parser)
    inputs = {"scheme": scheme, "by_position": by_position, "unlisted_empty": unlisted_empty}
    scorer.inputs = {
        name: value for name, value in (inputs | _inputs(sources[0]) | _inputs(sources[1])).items() if value
    }
    formats = [file_layout(source).name if source.path else None for source in sources]
    if scheme and "conll" not in formats and all(formats) and not {"json", "jsonl"} & set(formats):
        raise InputError("--scheme says how tags make spans, and neither side has tags.")
    if formats == ["conll", "conll"] and all(os.path.isfile(source.path) for source in sources):
        from biotester.spans.formats.columns import choose_columns  # It loads NumPy, which is slow to import.

        choose_columns(*sources)
    unify_names(sources)
    gold_documents, predicted_documents = (
        read_documents(source) if source.path else with_named_offsets(memory.documents_in(contents, source), source)
        for source, contents in zip(sources, (gold, predicted), strict=True)
    )
    gold_documents = gold_documents if texts is None else _with_texts(gold_documents, texts)
    gold_documents, predicted_documents = _peeked(gold_documents), _peeked(predicted_documents)
    if sources[1].has_replies:  # A reply is read with the help of all the gold's types.
        gold_documents = iter(whole_gold := list(gold_documents))
        sources[1].gold_types = gold_types_of(whole_gold).with_renamed(vars(scorer.rules)["rename"])
    if not by_position and any(map(_is_one_document, sources)):
        firsts = list(islice(gold_documents, 2)), list(islice(predicted_documents, 2))
        gold_documents, predicted_documents = chain(firsts[0], gold_documents), chain(firsts[1], predicted_documents)
        # A file's name is no sure id. Two lone documents pair if both are such files or have a text to compare.
        have_texts = all(documents[0].plain_text is not None for documents in firsts)
        by_position = list(map(len, firsts)) == [1, 1] and (have_texts or all(map(_is_one_document, sources)))
    pairs = paired(gold_documents, predicted_documents, by_position=by_position, unlisted_empty=unlisted_empty)
    result = scored(scorer, ((sides[0], sides[1], sides[0]) for sides in with_units(pairs)), sources)
    result.inputs |= {f"{each.side}_format": each.record_layout or each.layout for each in sources if each.path}
    return result


def _peeked(documents: Iterator[Document]) -> Iterator[Document]:
    """Return the same documents, having read the first, by which time their source's layout is decided."""
    return chain([next(documents)], documents)


def _is_one_document(source: Source) -> bool:
    """Return whether a source is a single file of a layout in which each file is a document."""
    return bool(source.layout and LAYOUTS[source.layout].suffixes) and not os.path.isdir(source.path)


def _source(
    side: str,
    path_or_documents: object,
    format: str | None,
    offsets: str | None,
    key: str | None,
    column: int | str | None,
    annotator: str | None,
) -> Source:
    settings = {"format": format, "offsets": offsets, "key": key, "column": column}
    if isinstance(path_or_documents, str | os.PathLike):
        source = file_source(side, path_or_documents, **settings)
    elif format is not None or column is not None:
        raise InputError(f"{side}_{'format' if format else 'column'} is for a file, but {side} is held in memory.")
    else:
        source = Source(side, side, offsets=offsets, key=key)
    source.annotator = None if annotator is None else str(annotator)
    return source


def _inputs(source: Source) -> dict[str, str]:
    """Return the entries of the signature that say how a side is read."""
    values = {name: getattr(source, name) for name in ("offsets", "key", "column", "annotator")}
    if source.annotator is not None:  # It may be somebody's e-mail address.
        values["annotator"] = digested(source.annotator)
    return {f"{source.side}_{name}": str(value) for name, value in values.items() if value is not None}


def _with_texts(documents: Iterator[Document], texts: Iterable[str] | Mapping[str, str]) -> Iterator[Document]:
    if isinstance(texts, str):
        raise InputError("texts is one string, but must be a list with one for each document.")
    by_id = {str(key): text for key, text in texts.items()} if isinstance(texts, Mapping) else None
    listed = iter(() if by_id is not None else texts)
    for document in documents:
        text = next(listed, None) if by_id is None else by_id.get(str(document.id))
        if not isinstance(text, str):
            raise InputError(f"{document.place}: texts has no string for it.")
        if document.has_only_tokens and document.offsets is None:
            document.offsets = "tokens"
        document.text = text
        yield document
    if next(listed, None) is not None:
        raise InputError("there are more texts than gold documents.")


def scored(
    scorer: Scorer[Any, Any, Any], answers: Iterable[tuple[Document, object, object]], sources: Sequence[Source]
) -> Result:
    """Count the documents, each with its prediction and its gold, and return the result with the sources' notices."""
    rest = iter(answers)
    for first in rest:
        done = scorer.tallies["units"]
        # A document's errors name their own file and line.
        scorer.count(chain([first], islice(rest, _DOCUMENTS_BETWEEN_REPORTS)), place=lambda *_: "")
        progress.advance(scorer.tallies["units"] - done, "document")
    notices = [notice for source in sources for notice in source.notices]
    if not scorer.tallies["units"]:
        raise InputError(" ".join(["there is no document to score.", *map(str, notices)]))
    for source in sources:
        check_side(source, scorer.tallies, scorer.notice_records, as_written=vars(scorer.rules)["original"])
    scorer.notice(*notices)
    return scorer.result()
