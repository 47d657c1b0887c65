"""One process's share of a parallel run.

It reads the whole input, and tests every Nth batch. The job comes in on standard input, and what it counted goes out on
standard output; both are pickles, which only pass between a parent and its own child.
"""

import atexit
import os
import pickle
import re
import sys
import traceback
import zlib
from collections.abc import Iterator
from typing import Any

from biotester.core import asking
from biotester.core.asking import Batch
from biotester.core.errors import BiotesterError, InputError, class_name, describe, show
from biotester.core.interfaces import Parser
from biotester.core.job import Job, close_parser
from biotester.core.tester import Tester, replaces_test


class _Listed(Parser):
    def __init__(self, source: str, examples: list[Any]) -> None:
        self.source = source
        self._listed = examples

    def __iter__(self) -> Iterator[Any]:
        return iter(self._listed)


def _linked_runs(parser: Any) -> Iterator[list[Any]]:
    """Examples, with the tokens of a sentence kept together."""
    run: list[Any] = []
    for example in asking.examples_of(parser):
        run.append(example)
        if not hasattr(example, "previous") or getattr(example, "next", None) is None:
            yield run
            run = []
    yield from [run] * bool(run)


def _share(job: Job, index: int, count: int) -> Iterator[tuple[str, Any]]:
    tester: Tester = job.build()
    if getattr(tester.classifier, "_answers_in_order", False):
        raise InputError(
            f"{class_name(tester.classifier)} answers in the order of its file, so it cannot be shared out."
        )
    parser, whole = tester.parser, replaces_test(tester)
    batches = asking.batches(_linked_runs(parser), asking.batch_size(tester.classifier)) if whole else tester._batches()
    order = examples = 0
    for number, batch in enumerate(batches):
        units = iter(batch.units)
        first = next(units)
        # Addresses differ from process to process, but the rest of an example's text should not.
        order = zlib.crc32(re.sub(r"0x[0-9a-fA-F]+", "", show(first, 500)).encode(errors="replace"), order)
        units = asking.starting_with(first, units)
        if whole:
            listed = [example for run in units for example in run]
            tester.parser, tester._passed = _Listed(tester.source, listed), (examples, batch.start)
            examples += len(listed)
        if number % count != index:
            continue
        part = job.tested(tester) if whole else tester._count([Batch(batch.start, units)])
        if whole and not part.adds_up:
            raise InputError(
                f"{class_name(tester)} replaces test(), and its scores do not add up, so it cannot be shared out."
            )
        yield "part", (number, part)
    tester.parser = parser
    yield (
        "end",
        (order, whole, [*([] if whole else tester._plugin_notices()), *close_parser(tester), *job.remarks(tester)]),
    )


def main() -> None:
    channel = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    sys.stdout = sys.stderr

    def send(message: tuple[str, Any]) -> None:
        channel.write(pickle.dumps(message))
        channel.flush()

    try:
        sys.path[:0] = pickle.load(sys.stdin.buffer)
        for message in _share(*pickle.load(sys.stdin.buffer)):
            send(message)
    except BrokenPipeError:
        pass  # the parent is gone
    except (Exception, SystemExit) as error:
        known = error if isinstance(error, BiotesterError) else BiotesterError(f"a worker failed: {describe(error)}")
        send(("error", (type(known), str(known), traceback.format_exc())))
    atexit._run_exitfuncs()
    sys.stderr.flush()
    os._exit(0)  # even if a plug-in left a thread running
