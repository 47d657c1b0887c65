"""Scoring tags stored in one column file, in two, or in JSON Lines."""

import os
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

from biotester.core.errors import InputError, plural, show
from biotester.core.files import StrPath, display_name, plain_suffix
from biotester.core.result import Keep
from biotester.core.test_discrete import TestDiscrete
from biotester.segments.block import TagBlock
from biotester.segments.columns import ColumnReader, Rows
from biotester.segments.counting import count_segments
from biotester.segments.layout import ColumnFile
from biotester.segments.lists import count_lists
from biotester.segments.result import SegmentResult
from biotester.segments.tags import BREAK, TagSet

_NEVER_SHORTENED = "Both files need the same tokens and sentence breaks; gold is never shortened to fit."


def score_conll(
    path: StrPath,
    predicted: StrPath | None = None,
    *,
    scheme: str = "lenient",
    delimiter: str | None = None,
    raw: bool = False,
    outside: str = "O",
    encoding: str | None = None,
    gold_key: str | None = None,
    predicted_key: str | None = None,
    count_docstart: bool = False,
    match: bool = False,
    keep: Keep = (),
) -> TestDiscrete:
    """Score the last two columns of a file, the last column of two, or JSON Lines, as `biotester conll` does."""
    tagset = TagSet(scheme, raw=raw, outside=outside)
    result = SegmentResult.under(tagset, match, keep)
    reading = {
        "delimiter": delimiter,
        "gold_key": gold_key,
        "predicted_key": predicted_key,
        "count_docstart": count_docstart,
    }
    result.inputs = {name: value for name, value in reading.items() if value}
    paths = [path] if predicted is None else [path, predicted]
    if [os.fspath(name) for name in paths] == ["-", "-"]:
        raise InputError("only one of the two files can be standard input.")
    as_json = [plain_suffix(name) in (".jsonl", ".ndjson", ".json") for name in paths]
    if any(as_json) or gold_key or predicted_key:
        if predicted is not None and len(set(as_json)) > 1:
            raise InputError(f"{path} and {predicted} must both be JSON Lines or both be column files.")
        _count_json(result, tagset, paths, (gold_key or "gold", predicted_key or "predicted"), encoding)
    else:
        files = [
            ColumnFile(name, 3 - len(paths), delimiter=delimiter, encoding=encoding, prefixed=not raw) for name in paths
        ]
        if count_docstart and (predicted is None or all(file.has_docstart for file in files)):
            for file in files:
                file.docstart_is_token = True
        for block in _one_file(files[0], tagset) if predicted is None else _two_files(files, tagset, result):
            count_segments(result, block, tagset)
        result.remarks += [notice for file in files for notice in file.notices]
    if not result.tallies["tokens"]:
        raise InputError(f"{display_name(path)} holds no tokens. There is nothing to score.")
    return result


def _block(reader: ColumnReader, rows: Rows, predicted: Rows) -> TagBlock:
    def place(row: int) -> str:
        return f"{reader.file.name}, line {rows.lines[row]}"

    return TagBlock(rows.gold, predicted.predicted, lambda: reader.words(rows), place)


def _one_file(file: ColumnFile, tagset: TagSet) -> Iterator[TagBlock]:
    reader = ColumnReader(file, tagset)
    return (_block(reader, rows, rows) for rows in reader)


def _two_files(files: list[ColumnFile], tagset: TagSet, result: SegmentResult) -> Iterator[TagBlock]:
    with_words = all(file.has_words for file in files)
    readers = [ColumnReader(file, tagset, hash_words=with_words) for file in files]
    sources = [iter(reader) for reader in readers]
    held: list[Rows | None] = [None, None]
    differing, first_difference = 0, ""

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
                ended = f"{files[1 - side].name} ends after {plural(result.tallies['tokens'], 'token')}"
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
        yield _block(readers[0], *pair)
    _notice_words(result, differing, first_difference)


def _notice_words(result: SegmentResult, differing: int, first: str) -> None:
    if differing:
        result.remarks.append(
            f"the words differ at {plural(differing, 'token')}, first at {first}. "
            "They are scored by position; check that the files are aligned."
        )


def _count_json(
    result: SegmentResult, tagset: TagSet, paths: list[StrPath], keys: tuple[str, str], encoding: str | None
) -> None:
    from biotester.core.jsonfiles import read_json_lines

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
        words = None
        if result.errors is not None or result.predictions is not None:
            words = [_words(record, len(tags)) for (_, record), tags in zip(parts[0], gold, strict=True)]
        count_lists(result, tagset, gold, predicted, words, lambda i: f"{' and '.join(names)}, line {parts[0][i][0]}")
        for (line, ours), (_, theirs), tags in zip(parts[0], parts[-1], gold, strict=True) if len(parts) > 1 else ():
            left, right = _words(ours, len(tags)), _words(theirs, len(tags))
            if isinstance(left, list) and isinstance(right, list) and left != right:
                changed = [pair for pair in zip(left, right, strict=True) if pair[0] != pair[1]]
                first_difference = first_difference or f"{names[0]}, line {line} {show(changed[0])}"
                differing += len(changed)
    _notice_words(result, differing, first_difference)


def _tags(record: Any, key: str, name: str, line: int) -> list[Any]:
    tags = record.get(key) if isinstance(record, dict) else None
    if not isinstance(tags, list):
        found = f"the keys {show(list(record))}" if isinstance(record, dict) and key not in record else show(record)
        raise InputError(
            f"{name}, line {line}: found {found} where an object with a list of tags under {key!r} is wanted. "
            "--gold-key and --predicted-key name other keys."
        )
    return tags


def _words(record: dict[str, Any], length: int) -> Any:
    given = (record.get(key) for key in ("tokens", "words"))
    return next((words for words in given if isinstance(words, list) and len(words) == length), range(1, length + 1))
