"""Starting workers on this machine, and listening to them."""

import os
import pickle
import queue
import subprocess
import sys
import threading
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import IO, NoReturn, TypeVar

from biotester.core.errors import BiotesterError, InputError, PluginError
from biotester.running.shares import Ending, Part, Task, share_of
from biotester.running.worker import Failure, results_of

T = TypeVar("T")
R = TypeVar("R")
MAX_JOBS = 256
_POLL_SECONDS = 0.1
Process = subprocess.Popen[bytes]


def check_jobs(jobs: int | None) -> None:
    if jobs is not None and not 1 <= jobs <= MAX_JOBS:
        raise InputError(f"--jobs is {jobs}, but must be from 1 to {MAX_JOBS}.")


def from_processes(
    job: Task, indices: range, count: int, folder: str | None = None, is_wanted: Callable[[], bool] = lambda: True
) -> Generator[Part | Ending, None, None]:
    """What the workers with these of `count` shares send. With a `folder`, they run there as on another machine."""
    inbox: queue.Queue[tuple[Process, object]] = queue.Queue(4 * len(indices))
    stopped = threading.Event()
    with _working([partial(share_of, job, index, count) for index in indices], count, folder) as workers:
        try:
            for worker in workers:
                threading.Thread(target=_listen, args=(worker, inbox, stopped), daemon=True).start()
            running = len(workers)
            while running and is_wanted():
                with suppress(queue.Empty):
                    worker, message = inbox.get(timeout=10 * _POLL_SECONDS)
                    if not isinstance(message, Part | Ending):
                        _fail(worker, message)
                    running -= isinstance(message, Ending)
                    yield message
            for worker in () if running else workers:
                with suppress(subprocess.TimeoutExpired):
                    worker.wait(10)  # for the plug-ins' exit handlers
        finally:
            stopped.set()


def map_in_processes(
    function: Callable[[T], R], items: Sequence[T], count: int, folder: str | None = None
) -> Generator[R, None, None]:
    """The items are dealt out in turn. A worker that is ahead waits at its pipe, so results do not pile up."""
    orders = [partial(results_of, function, items[index::count]) for index in range(count)]
    with _working(orders, count, folder) as workers, ExitStack() as stack:
        pipes = [stack.enter_context(worker.stdout) for worker in workers if worker.stdout]
        for number in range(len(items)):
            message = _received(pipes[number % count])
            if not isinstance(message, list):
                _fail(workers[number % count], message)
            yield message.pop()


@contextmanager
def _working(
    orders: Sequence[Callable[[], Iterable[object]]], count: int, folder: str | None
) -> Iterator[list[Process]]:
    workers: list[Process] = []
    try:
        workers.extend(_start(count, folder) for _ in orders)
        for worker, order in zip(workers, orders, strict=True):
            with suppress(BrokenPipeError):
                assert worker.stdin  # it stays open, for the worker ends when it closes
                worker.stdin.write(pickle.dumps([] if folder else sys.path) + pickle.dumps(order))
                worker.stdin.flush()
        yield workers
    finally:
        for worker in workers:
            worker.kill()
            worker.wait()
            with suppress(BrokenPipeError):
                assert worker.stdin
                worker.stdin.close()


def _received(pipe: IO[bytes]) -> object:
    try:
        return pickle.load(pipe)
    except Exception as error:
        return error


def _start(count: int, folder: str | None) -> Process:
    # One hash seed keeps sets in one order everywhere, and numeric libraries should share the cores.
    environment = {"PYTHONHASHSEED": "0"}
    if not folder:
        environment["OMP_NUM_THREADS"] = environment["POLARS_MAX_THREADS"] = str(max(1, (os.cpu_count() or 1) // count))
    root = str(Path(__file__).parents[2])
    return subprocess.Popen(
        [
            sys.executable,
            "-c",
            f"import sys; sys.path.append({root!r}); import biotester.running.worker as w; w.main()",
        ],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        cwd=folder,
        env=environment | dict(os.environ),
        process_group=0,  # which keeps Ctrl-C for this process, which then ends the workers
    )


def _listen(worker: Process, inbox: "queue.Queue[tuple[Process, object]]", stopped: threading.Event) -> None:
    assert worker.stdout
    with worker.stdout:
        while not stopped.is_set():
            message = _received(worker.stdout)
            while not stopped.is_set():
                with suppress(queue.Full):
                    inbox.put((worker, message), timeout=_POLL_SECONDS)
                    break
            if not isinstance(message, Part):
                return


def _fail(worker: Process, message: object) -> NoReturn:
    if isinstance(message, Failure):
        raise message.kind(message.text) from BiotesterError(f"in a worker:\n{message.traceback}")
    with suppress(subprocess.TimeoutExpired):
        worker.wait(5)
    cause = f"exit status {worker.returncode}" if isinstance(message, EOFError) else message
    raise PluginError(f"a worker died ({cause}), so nothing was scored.")
