"""A worker process.

A function comes in on standard input, and all that it yields goes out on standard output. Both are pickles, which only
pass between a parent and its own child.
"""

import atexit
import gc
import os
import pickle
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple, TypeVar

from biotester.core.errors import BiotesterError, describe

T = TypeVar("T")
R = TypeVar("R")
_PR_SET_PDEATHSIG = 1


class Failure(NamedTuple):
    kind: type[BiotesterError]
    text: str
    traceback: str


def results_of(function: Callable[[T], R], items: Sequence[T]) -> Iterator[list[R]]:
    """Each in a list, which no failure is."""
    gc.set_threshold(20_000)  # as the command does
    return ([function(item)] for item in items)


def _end_with_parent(pipe: int) -> None:
    """The parent never writes again, so the pipe ends only when the parent does, however that comes about."""

    def watch() -> None:
        os.read(pipe, 1)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
    if sys.platform == "linux":  # the kernel can end a process even while a plug-in's C code holds every thread up
        import ctypes

        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


def main() -> None:
    # Plug-ins must neither read from nor print to the pipes.
    orders, channel = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr

    def send(message: object) -> None:
        channel.write(pickle.dumps(message))
        channel.flush()

    with suppress(BrokenPipeError):  # the parent is gone
        try:
            sys.path[:0] = pickle.load(orders)
            work = pickle.load(orders)
            _end_with_parent(orders.fileno())
            for message in work():
                send(message)
        except BiotesterError as error:
            send(Failure(type(error), str(error), traceback.format_exc()))
        except (Exception, SystemExit) as error:
            send(Failure(BiotesterError, f"a worker failed: {describe(error)}", traceback.format_exc()))
    atexit._run_exitfuncs()
    sys.stderr.flush()
    os._exit(0)  # even if a plug-in left a thread running
