"""Python's end of a test that runs inside the JVM."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from biotester.core.errors import ForeignError, InputError, blame
from biotester.jvm.runtime import raw_bytes, run, unpack
from biotester.segments.block import BLOCK_TOKENS, TagBlock
from biotester.segments.tagging import numbered_place
from biotester.segments.tags import BREAK, Labels


def blocks_of(
    loop: Any, parser: object, models: Sequence[str], labels: Labels, source: str, unit: str
) -> Iterator[TagBlock]:
    ids = [BREAK]
    sentences = 0
    job = loop.step(BLOCK_TOKENS)
    while True:
        try:
            step = run(job)
        except ForeignError as error:
            blame(parser, "while it was read", error)
        if not step.rows:
            return
        job = loop.step(BLOCK_TOKENS)  # Java goes on while this block is counted
        block = _block(step, models, labels, ids, (source, unit, sentences))
        sentences += len(block.gold) - int(np.count_nonzero(block.gold))
        yield block


def _block(step: Any, models: Sequence[str], labels: Labels, ids: list[int], origin: tuple[str, str, int]) -> TagBlock:
    """`ids` maps Java's label numbers to ours, and grows here."""
    answers = [np.frombuffer(raw_bytes(array), np.int32) for array in (step.predicted, step.gold)]
    row_ends: list[Any] = []

    def place(row: int) -> str:
        row_ends[:] = row_ends or [np.flatnonzero(answers[0] == BREAK) + 1]
        return numbered_place(*origin, row_ends[0], row)

    met = unpack(step.newLabels)
    for label, example in zip(met[::2], met[1::2], strict=True):
        try:
            ids.append(labels.id_of(label))
        except InputError as error:
            row, role = np.argwhere(np.transpose(answers) == len(ids))[0].tolist()
            raise InputError(f"{place(row)}, as {models[role]} labels {example}: {error}.") from None
    table = np.array(ids)
    return TagBlock(table.take(answers[1]), table.take(answers[0]), lambda: unpack(step.words), place)
