"""Scoring stored spans, from files or from memory, and the agreement between annotators."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations
from pathlib import Path

from biotester.core import progress
from biotester.core.collector import Keep
from biotester.core.errors import InputError, plural
from biotester.core.naming import names_its_files
from biotester.core.options import Given
from biotester.core.paths import Encoding, StrPath
from biotester.core.result import Result
from biotester.core.scorer import Scorer
from biotester.mentions.slices import with_training_set
from biotester.running.pieces import AnyScorer, Workers, count_pieces
from biotester.spans import objects, sharing
from biotester.spans.annotated import Annotated
from biotester.spans.formats import brat
from biotester.spans.formats.source import Source
from biotester.spans.offsets import checked_unit
from biotester.spans.pairing import each_once, paired
from biotester.spans.reading import format_of, read_documents
from biotester.spans.rules import Pair, SpanBlock, SpanRules
from biotester.spans.slices import read_training_set

#: Few enough documents for their spans to stay in the processor's cache.
_BLOCK_DOCUMENTS = 48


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
    scheme: str | None = None,
    by_position: bool = False,
    encoding: Encoding = None,
    jobs: int | None = None,
    cluster: str | None = None,
    keep: Keep = (),
    **options: Given,
) -> Result:
    """Score spans by their offsets: nested mentions, concepts, relations, or the strings that a model generated.

    In Python, a side may also be a list of documents, or a mapping from their ids. A document is a list of
    `(start, end, type)` or of dicts, `{type: [strings]}`, a dict with those under `spans`, a spaCy `Doc`, or a
    language model's answer in JSON.

    Args:
        gold: A brat folder, or a file of PubTator, BioC, JSON, JSON Lines, spaCy or columns.
        predicted: The same, in any of those formats.
        texts: The gold documents' texts, in their order or by id, if the sides lack them.
        gold_format: One of brat, pubtator, bioc, json, jsonl, spacy, conll; by default what the file looks like.
        predicted_format: The same for the predictions.
        gold_offsets: What its offsets count, if not characters: utf-16, bytes, inclusive, lf, crlf or tokens.
        predicted_offsets: The same for the predictions.
        gold_key: The key of JSON, or the group of spaCy's, that holds its spans.
        predicted_key: The same for the predictions.
        gold_column: In a column file, where its tags are: a number from 1, a negative one, or a heading.
        predicted_column: The same for the predictions.
        scheme: How the tags of a column file make spans; by default lenient.
        by_position: Pair the documents in their order, even if both sides have ids.
        encoding: The input's encoding, if it is not UTF-8.
        jobs: Share large inputs among this many processes.
        cluster: Share them among the workers of the Dask scheduler at this address.
        keep: What the result holds besides its totals: `"units"`, `"errors"` or `"predictions"`.
        **options: The options of [`SpanRules`][biotester.SpanRules].

    Raises:
        InputError: If the documents do not pair up, or a span is outside its text.

    Examples:
        >>> gold = [[(0, 12, "ORG"), (8, 12, "LOC")]]
        >>> score_spans(gold, [{"LOC": ["Orsk"]}], texts=["Bank of Orsk"]).to_dict()["overall"]["recall"]
        0.5
    """
    notices: list[str] = []
    chosen = {
        "gold": (gold, gold_format, gold_offsets, gold_key, gold_column),
        "predicted": (predicted, predicted_format, predicted_offsets, predicted_key, predicted_column),
    }
    sides, sources, inputs = [], [], {"scheme": scheme, "by_position": by_position}
    for side, (given, format, offsets, key, column) in chosen.items():
        unit = checked_unit(f"--{side}-offsets", offsets)
        inputs |= {
            f"{side}_offsets": unit,
            f"{side}_key": key,
            f"{side}_column": None if column is None else str(column),
        }
        if isinstance(given, str | os.PathLike):
            sources.append(
                Source(given, side, format, unit, key, column, scheme or "lenient", encoding, notices=notices)
            )
            sides.append(read_documents(sources[-1]))
        else:
            sides.append(objects.documents_in(given, side, key, unit))
    like_gold = partial(read_training_set, like=next((source for source in sources if source.side == "gold"), None))
    scorer = Scorer(SpanRules.from_options(**with_training_set(SpanRules, options, like_gold, encoding)), keep=keep)
    scorer.inputs = {name: value for name, value in inputs.items() if value}
    if [os.fspath(source.path) for source in sources] == ["-", "-"]:
        raise InputError("only one of the two files can be standard input.")
    _name_alike(sources)
    if texts is not None:
        sides[0] = _with_texts(sides[0], texts)
    # Two single files of brat are one document, whatever they are called.
    are_single = len(sources) == 2 and all(not os.path.isdir(s.path) and format_of(s) == "brat" for s in sources)
    workers = Workers(jobs, cluster)
    if len(sources) == 2 and texts is None and _count_shared(scorer, sources, workers, by_position):
        return _result(scorer, notices)
    pairs = paired(sides[0], sides[1], notices, by_position=by_position or are_single)
    _count(scorer, ([Pair(*pair)] for pair in pairs))
    scorer.collector.log(workers.log_lines)
    return _result(scorer, notices)


def _count_shared(scorer: AnyScorer, sources: list[Source], workers: Workers, by_position: bool) -> bool:
    last: list[Pair] = []

    def notices_of(pieces: list[sharing.Pairing]) -> list[str]:
        last.extend(Pair(*pair) for own in pieces for pair in own.unpredicted)
        sources[0].notices.extend(sharing.notices_of_whole(pieces, by_position=by_position))
        return []

    def cut() -> list[tuple[Source, Source]]:
        return sharing.cut(sources, workers.count, by_position=by_position)

    if not count_pieces(scorer, workers, cut, partial(_count_piece, by_position), notices_of):
        return False
    _count(scorer, ([pair] for pair in last))
    return True


def _count_piece(by_position: bool, scorer: AnyScorer, sides: tuple[Source, Source]) -> sharing.Pairing:
    pairing = sharing.Pairing(([], []), [], [])
    pairs = pairing.of(read_documents(sides[0]), read_documents(sides[1]), by_position=by_position)
    _count(scorer, ([Pair(*pair)] for pair in pairs))
    return pairing


def _name_alike(sources: Sequence[Source]) -> None:
    folders = [source.path for source in sources if os.path.isdir(source.path)]
    if len(folders) > 1 and any(brat.has_namesakes(brat.files_in(folder)) for folder in folders):
        for source in sources:
            source.full_names = True


def _with_texts(documents: Iterator[Annotated], texts: Iterable[str] | Mapping[str, str]) -> Iterator[Annotated]:
    if isinstance(texts, str):
        raise InputError("texts is one string, but must be a list with one for each document.")
    by_id = {str(key): text for key, text in texts.items()} if isinstance(texts, Mapping) else None
    listed = iter(() if by_id is not None else texts)
    for document in documents:
        text = next(listed, None) if by_id is None else by_id.get(str(document.id))
        if not isinstance(text, str):
            raise InputError(f"{document.place}: texts has no string for it.")
        if document.counts_tokens and document.offsets is None:
            document.offsets = "tokens"
        document.text, document.is_checked = text, False
        yield document
    if next(listed, None) is not None:
        raise InputError("there are more texts than gold documents.")


def _count(scorer: AnyScorer, units: Iterable[Sequence[Pair]]) -> None:
    block: SpanBlock = []
    for pairs in units:
        block.append(pairs)
        if len(block) == _BLOCK_DOCUMENTS:
            scorer.count_block(block)
            progress.advance(len(block), "document")
            block = []
    if block:
        scorer.count_block(block)


def _result(scorer: AnyScorer, notices: list[str]) -> Result:
    if not scorer.collected.tallies["units"]:
        raise InputError(f"there is no document to score. {' '.join(notices)}".strip())
    scorer.collected.remarks += notices
    return scorer.result()


def span_agreement(
    annotators: Sequence[StrPath], *, encoding: Encoding = None, keep: Keep = (), **options: Given
) -> Result:
    """Score each pair of annotators on the documents that both have. The overall counts are sums over the pairs.

    Args:
        annotators: A folder or file for each, in any format of spans. Of two, the earlier is taken for the gold.
        encoding: The input's encoding, if it is not UTF-8.
        keep: What the result holds besides its totals: `"units"` or `"errors"`.
        **options: The options of [`SpanRules`][biotester.SpanRules].

    Examples:
        >>> agreement = span_agreement(["fixtures/spans/gold.jsonl", "fixtures/spans/system.jsonl"])
        >>> list(agreement.to_dict()["pairs"])
        ['gold.jsonl and system.jsonl']
    """
    paths = [annotators] if isinstance(annotators, str | os.PathLike) else list(annotators)
    if len({os.path.realpath(path) for path in paths}) < max(2, len(paths)):
        raise InputError("agreement needs the work of two or more annotators, each named once.")
    scorer, notices = (
        Scorer(replace(SpanRules.from_options(encoding=encoding, **options), agreement=True), keep=keep),
        list[str](),
    )
    sources = [Source(path, "gold", encoding=encoding, notices=notices) for path in paths]
    _name_alike(sources)
    names = [Path(os.path.abspath(path)).name for path in paths]
    names = names if len(set(names)) == len(names) else [os.fspath(path) for path in paths]
    work = dict(zip(names, _by_document([list(read_documents(source)) for source in sources], notices), strict=True))
    units, alone = [], []
    for key in dict.fromkeys(key for own in work.values() for key in own):
        have = [name for name in names if key in work[name]]
        if len(have) == 1:
            alone.append(key)
        else:
            units.append([Pair(work[a][key], work[b][key], f"{a} and {b}") for a, b in combinations(have, 2)])
    if alone:
        notices.append(f"left out {plural(len(alone), 'document')} that only one annotator has, such as {alone[0]}.")
    if partial := sum(len(pairs) < len(names) * (len(names) - 1) // 2 for pairs in units):
        notices.append(f"some annotators lack {plural(partial, 'document')}; each pair counts those that both have.")
    _count(scorer, units)
    return _result(scorer, notices)


def _by_document(work: list[list[Annotated]], notices: list[str]) -> list[dict[str, Annotated]]:
    """By id if all have ids, and else by position."""
    if all(own[0].id is not None for own in work):
        return [{str(each.id): each for each in each_once(own, notices) if not each.is_skipped} for own in work]
    if len(set(map(len, work))) > 1:
        sizes = ", ".join(f"{own[0].source} has {len(own)}" for own in work)
        raise InputError(f"without ids, documents pair by position, but their numbers differ: {sizes}.")
    return [{f"number {n}": each for n, each in enumerate(own, 1) if not each.is_skipped} for own in work]
