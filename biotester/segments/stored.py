"""Scoring tags stored in one column file, in two, or in JSON Lines."""

import os
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import cast

import numpy as np

from biotester.core import progress
from biotester.core.collector import Keep
from biotester.core.counts import Json
from biotester.core.errors import InputError, plural, show
from biotester.core.options import Given
from biotester.core.paths import Encoding, StrPath
from biotester.core.scorer import Scorer
from biotester.core.test_discrete import TestDiscrete
from biotester.files.text import display_name, plain_suffix
from biotester.segments.block import TagBlock, blocks_of_lists
from biotester.segments.columns import ColumnReader, Rows
from biotester.segments.layout import ColumnFile
from biotester.segments.rules import SegmentRules
from biotester.segments.tags import BREAK, TagSet

_NEVER_SHORTENED = "Both files need the same tokens and sentence breaks; gold is never shortened to fit."


def score_conll(
    path: StrPath,
    predicted: StrPath | None = None,
    *,
    delimiter: str | None = None,
    encoding: Encoding = None,
    gold_key: str | None = None,
    predicted_key: str | None = None,
    count_docstart: bool = False,
    keep: Keep = (),
    **options: Given,
) -> TestDiscrete:
    """Score stored tags, as `biotester conll` does.

    Args:
        path: Columns that end with gold and predicted, or JSON Lines. `-` is standard input.
        predicted: With this, the last column of each file is used.
        delimiter: What separates columns; by default tabs, or else spaces.
        encoding: The input's encoding, if it is not UTF-8.
        gold_key: JSON Lines: the key to use for `gold`.
        predicted_key: JSON Lines: the key to use for `predicted`.
        count_docstart: Count `-DOCSTART-` rows as tokens, as conlleval.pl does.
        keep: What the result holds besides its totals: `"units"`, `"errors"` or `"predictions"`.
        **options: The options of [`SegmentRules`][biotester.SegmentRules].

    Examples:
        >>> score_conll("fixtures/segments/news-tagged.conll", scheme="iob2").get_labeled("PER")
        4
    """
    rules = SegmentRules.from_options(**options)
    scorer, tagset, notices = Scorer(rules, keep=keep), rules.tagset(), list[str]()
    reading = {"delimiter": delimiter, "gold_key": gold_key, "predicted_key": predicted_key}
    scorer.inputs = {name: value for name, value in {**reading, "count_docstart": count_docstart}.items() if value}
    paths = [path] if predicted is None else [path, predicted]
    if [os.fspath(name) for name in paths] == ["-", "-"]:
        raise InputError("only one of the two files can be standard input.")
    as_json = [plain_suffix(name) in (".jsonl", ".ndjson", ".json") for name in paths]
    files: list[ColumnFile] = []
    if any(as_json) or gold_key or predicted_key:
        if predicted is not None and len(set(as_json)) > 1:
            raise InputError(f"{path} and {predicted} must both be JSON Lines or both be column files.")
        blocks = _json_blocks(tagset, paths, (gold_key or "gold", predicted_key or "predicted"), encoding, notices)
    else:
        files = [
            ColumnFile(name, 3 - len(paths), delimiter=delimiter, encoding=encoding, prefixed=not rules.raw)
            for name in paths
        ]
        if count_docstart and (predicted is None or all(file.has_docstart for file in files)):
            for file in files:
                file.docstart_is_token = True
        blocks = _one_file(files[0], tagset) if predicted is None else _two_files(files, tagset, notices)
    for block in blocks:
        scorer.count_block(block)
        progress.advance(block.tokens, "token")
    if not scorer.collected.tallies["tokens"]:
        raise InputError(f"{display_name(path)} holds no tokens. There is nothing to score.")
    scorer.collected.remarks += [*notices, *(notice for file in files for notice in file.notices)]
    return cast(TestDiscrete, scorer.result())


def _block(reader: ColumnReader, rows: Rows, predicted: Rows) -> TagBlock[TagSet]:
    def place(row: int) -> str:
        return f"{reader.file.name}, line {rows.lines[row]}"

    return TagBlock(reader.tagset, rows.gold, predicted.predicted, lambda: reader.words(rows), place)


def _one_file(file: ColumnFile, tagset: TagSet) -> Iterator[TagBlock[TagSet]]:
    reader = ColumnReader(file, tagset)
    return (_block(reader, rows, rows) for rows in reader)


def _two_files(files: list[ColumnFile], tagset: TagSet, notices: list[str]) -> Iterator[TagBlock[TagSet]]:
    with_words = all(file.has_words for file in files)
    readers = [ColumnReader(file, tagset, hash_words=with_words) for file in files]
    sources = [iter(reader) for reader in readers]
    held: list[Rows | None] = [None, None]
    differing, first_difference, tokens = 0, "", 0

    def token(side: int, rows: Rows, row: int) -> str:
        word = readers[side].words(rows.where(slice(row, row + 1)))[0]
        return f"{files[side].name}, line {rows.lines[row]}" + (f" ({show(word)})" if files[side].has_words else "")

    while True:
        held = [
            rows if rows and rows.lines.size else next(source, None) for rows, source in zip(held, sources, strict=True)
        ]
        gold, predicted = held
        if gold is None or predicted is None:
            if rest := gold or predicted:
                side = 0 if gold else 1
                ended = f"{files[1 - side].name} ends after {plural(tokens, 'token')}"
                raise InputError(f"{ended}, but the other goes on: {token(side, rest, 0)}. {_NEVER_SHORTENED}")
            break
        size = min(len(gold.lines), len(predicted.lines))
        held = [gold.where(slice(size, None)), predicted.where(slice(size, None))]
        pair = gold.where(slice(size)), predicted.where(slice(size))
        is_token = pair[0].gold != BREAK
        if (unequal := np.flatnonzero(is_token != (pair[1].gold != BREAK))).size:
            row = int(unequal[0])
            side = 0 if is_token[row] else 1
            raise InputError(
                f"{files[1 - side].name}, line {pair[1 - side].lines[row]}: the sentence ends here, "
                f"but in the other file it goes on: {token(side, pair[side], row)}. {_NEVER_SHORTENED}"
            )
        changed = np.flatnonzero((pair[0].word_keys != pair[1].word_keys) & is_token)
        if changed.size and not differing:
            first_difference = " against ".join(token(side, pair[side], int(changed[0])) for side in (0, 1))
        differing += changed.size
        tokens += int(np.count_nonzero(is_token))
        yield _block(readers[0], *pair)
    _notice_words(notices, differing, first_difference)


def _notice_words(notices: list[str], differing: int, first: str) -> None:
    if differing:
        notices.append(
            f"the words differ at {plural(differing, 'token')}, first at {first}. "
            "They are scored by position; check that the files are aligned."
        )


def _json_blocks(
    tagset: TagSet, paths: list[StrPath], keys: tuple[str, str], encoding: Encoding, notices: list[str]
) -> Iterator[TagBlock[TagSet]]:
    from biotester.files.jsonfiles import read_json_lines

    sources = [read_json_lines(path, encoding) for path in paths]
    names = [display_name(path) for path in paths]
    differing, first_difference = 0, ""
    while any(parts := [list(islice(source, 2000)) for source in sources]):
        if len(parts[0]) != len(parts[-1]):
            short = int(len(parts[0]) > len(parts[1]))
            line = parts[1 - short][len(parts[short])][0]
            raise InputError(f"{names[short]} ends, but {names[1 - short]} goes on at line {line}. {_NEVER_SHORTENED}")
        gold = [_tags(record, keys[0], names[0], line) for line, record in parts[0]]
        predicted = [_tags(record, keys[1], names[-1], line) for line, record in parts[-1]]
        words = [_words(record, len(tags)) for (_, record), tags in zip(parts[0], gold, strict=True)]
        yield from blocks_of_lists(
            tagset, gold, predicted, words, lambda i: f"{' and '.join(names)}, line {parts[0][i][0]}"
        )
        for (line, ours), (_, theirs), tags in zip(parts[0], parts[-1], gold, strict=True) if len(parts) > 1 else ():
            left, right = _words(ours, len(tags)), _words(theirs, len(tags))
            if isinstance(left, list) and isinstance(right, list) and left != right:
                changed = [pair for pair in zip(left, right, strict=True) if pair[0] != pair[1]]
                first_difference = first_difference or f"{names[0]}, line {line} {show(changed[0])}"
                differing += len(changed)
    _notice_words(notices, differing, first_difference)


def _tags(record: Json, key: str, name: str, line: int) -> list[object]:
    tags = record.get(key) if isinstance(record, dict) else None
    if not isinstance(tags, list):
        found = f"the keys {show(list(record))}" if isinstance(record, dict) and key not in record else show(record)
        raise InputError(
            f"{name}, line {line}: found {found} where an object with a list of tags under {key!r} is wanted. "
            "--gold-key and --predicted-key name other keys."
        )
    return tags


def _words(record: dict[str, Json], length: int) -> Sequence[object]:
    given = (record.get(key) for key in ("tokens", "words"))
    return next((words for words in given if isinstance(words, list) and len(words) == length), range(1, length + 1))
