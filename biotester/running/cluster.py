"""Running the shares of a job on a Dask cluster."""

import os
import time
from collections.abc import Generator
from contextlib import suppress
from typing import TYPE_CHECKING

from biotester.core.errors import BiotesterError, InputError, PluginError, missing_extra
from biotester.core.version import __version__
from biotester.running.processes import MAX_JOBS, from_processes
from biotester.running.shares import Ending, Part, Task

if TYPE_CHECKING:
    from distributed import Client, Future

PATIENCE_SECONDS = 30


def run_share(job: Task, index: int, count: int, folder: str, version: str) -> list[Part | Ending]:
    """Runs on a Dask worker. A new process keeps old plug-in code and a failing JVM away from the worker itself."""
    import distributed

    if version != __version__:
        raise InputError(f"a cluster worker has biotester {__version__}, but this is {version}. Install the same.")
    worker = distributed.get_worker()
    task = worker.state.tasks[worker.get_current_task()]
    folder = folder if os.path.isdir(folder) else "."
    # Dask cannot stop a running task, but marks it when its client is gone.
    return list(from_processes(job, range(index, index + 1), count, folder, lambda: task.state != "cancelled"))


def from_cluster(job: Task, jobs: int | None, address: str) -> Generator[Part | Ending, None, None]:
    try:
        import distributed
    except ImportError:
        raise missing_extra("--cluster", "cluster") from None
    try:
        client = distributed.Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address} ({error}).") from error
    with client:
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


def _result_of(future: "Future") -> list[Part | Ending]:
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
