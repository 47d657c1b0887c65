"""Running the shares of a job, or the pieces of a file, on a Dask cluster."""

import os
import pickle
import time
import warnings
from collections import deque
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, TypeVar, cast

from biotester.core.errors import BiotesterError, InputError, PluginError, missing_extra
from biotester.core.examples import Example
from biotester.core.version import __version__
from biotester.running.processes import MAX_JOBS, from_processes, map_in_processes
from biotester.running.shares import Ending, Part, Task

if TYPE_CHECKING:
    from distributed import Client, Future

T = TypeVar("T")
R = TypeVar("R")
PATIENCE_SECONDS = 30


def _folder_here(folder: str, version: str) -> str:
    if version != __version__:
        raise InputError(f"a cluster worker has biotester {__version__}, but this is {version}. Install the same.")
    return folder if os.path.isdir(folder) else "."


def run_share(job: Task, index: int, count: int, folder: str, version: str) -> list[Part | Ending]:
    """Runs on a Dask worker. A new process keeps old plug-in code and a failing JVM away from the worker itself."""
    import distributed

    worker, folder = distributed.get_worker(), _folder_here(folder, version)
    task = worker.state.tasks[worker.get_current_task()]
    # Dask cannot stop a running task, but marks it when its client is gone.
    return list(from_processes(job, range(index, index + 1), count, folder, lambda: task.state != "cancelled"))


def run_piece(work: bytes, folder: str, version: str) -> list[object]:
    """The same for a pickled function and item, in a process that can have the client's working folder."""
    folder = _folder_here(folder, version)
    function, item = pickle.loads(work)
    return list(map_in_processes(function, [item], 1, folder))


def _client(address: str) -> "Client":
    try:
        import distributed
    except ImportError:
        raise missing_extra("--cluster", "cluster") from None
    try:
        return distributed.Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address} ({error}).") from error


def count_workers(address: str) -> int:
    with _client(address) as client:
        return min(len(_workers_of(client, address)), MAX_JOBS)


def from_cluster(job: Task, jobs: int | None, address: str) -> Generator[Part | Ending, None, None]:
    with _client(address) as client:
        workers = _workers_of(client, address)
        count = jobs or min(len(workers), MAX_JOBS)
        pending = set()
        for index in range(count):
            share = job, index, count, os.getcwd(), __version__
            preferred = [workers[index % len(workers)]]
            pending.add(client.submit(run_share, *share, pure=False, workers=preferred, allow_other_workers=True))
        while pending:
            time.sleep(0.1)
            _workers_of(client, address)
            for future in [future for future in pending if future.done()]:
                with suppress(TimeoutError):  # its worker may have died just now, and the share is then run again
                    yield from _result_of(future)
                    pending.remove(future)


def map_on_cluster(
    function: Callable[[T], R], items: Sequence[T], jobs: int | None, address: str
) -> Generator[R, None, None]:
    with _client(address) as client:
        at_once, pending = jobs or 2 * len(_workers_of(client, address)), deque["Future"]()

        def first() -> R:
            while True:
                _workers_of(client, address)
                with suppress(TimeoutError):  # as for a share
                    if pending[0].done():
                        [result] = _result_of(pending[0])
                        pending.popleft()
                        return cast(R, result)
                time.sleep(0.02)

        for item in items:
            if len(pending) == at_once:
                yield first()
            with warnings.catch_warnings():
                # Dask would rather have data scattered, but that is lost with its worker.
                warnings.filterwarnings("ignore", "Sending large graph")
                work = pickle.dumps((function, item))
                pending.append(client.submit(run_piece, work, os.getcwd(), __version__, pure=False))
        while pending:
            yield first()


def _result_of(future: "Future") -> list[Example]:
    try:
        return list(future.result(timeout=PATIENCE_SECONDS))
    except (BiotesterError, TimeoutError):
        raise
    except Exception as error:
        raise PluginError(f"the cluster lost a share of the work ({error!r}), so nothing was scored.") from error


def _workers_of(client: "Client", address: str) -> list[str]:
    due = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            if workers := sorted(client.nthreads()):
                return workers
        except Exception as error:
            raise PluginError(f"the scheduler at {address} was lost ({error!r}), so nothing was scored.") from error
        if time.monotonic() > due:
            raise PluginError(
                f"the cluster at {address} has had no workers for {PATIENCE_SECONDS} s, so nothing was scored."
            )
        time.sleep(0.5)
