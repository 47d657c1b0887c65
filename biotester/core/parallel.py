"""Sharing a job among processes, here or on a Dask cluster. Parts merge in order, as one process merges them."""

import dataclasses
import inspect
import os
import pickle
import queue
import subprocess
import sys
import threading
import time
from collections.abc import Generator
from contextlib import closing, suppress
from typing import Any

from biotester.core import progress
from biotester.core.errors import BiotesterError, InputError, PluginError, missing_extra
from biotester.core.files import check_rereadable
from biotester.core.interfaces import Classifier, Parser
from biotester.core.job import Job, find_tester
from biotester.core.result import Result
from biotester.core.version import __version__

MAX_JOBS = 256
CLUSTER_PATIENCE_SECONDS = 30
Message = tuple[str, Any]


def run_shared(job: Job, jobs: int | None, cluster: str | None) -> Result:
    if jobs is not None and not 1 <= jobs <= MAX_JOBS:
        raise InputError(f"--jobs is {jobs}, but must be from 1 to {MAX_JOBS}.")
    check_rereadable(job.testfile)
    kind = find_tester(job.tester)
    if not isinstance(job.tester, str) and not kind.__module__.startswith("biotester."):
        job = dataclasses.replace(job, tester=f"{inspect.getfile(kind)}:{kind.__qualname__}")
    messages = _from_cluster(job, jobs, cluster) if cluster else _from_processes(job, range(jobs or 1), jobs or 1)
    total: Result | None = None
    waiting: dict[int, Result] = {}
    merged, ends = 0, []
    with closing(messages):
        for name, content in messages:
            if name == "end":
                ends.append(content)
                continue
            waiting[content[0]] = content[1]
            progress.advance(content[1].tallies["units"] or 1, content[1].unit)
            while (part := waiting.pop(merged, None)) is not None:
                if total is not None:
                    total.merge(part)
                total, merged = total or part, merged + 1
    if waiting or len({order for order, _, _ in ends}) != 1:
        raise PluginError(
            f"{job.parser} gave the workers different examples. It must read the same ones in the same order."
        )
    if total is None:  # the tester says what an empty input means
        return job.run()
    total.remarks += [remark for _, _, remarks in ends for remark in remarks]
    _, replaces_test, _ = ends[0]
    if replaces_test:  # then each part is finished already
        return total
    # The last step needs the tester's options, but no model.
    return job.tester_of(Classifier(), Classifier(), Parser(job.testfile))._finish(total)


def _from_processes(job: Job, indices: range, count: int, folder: str | None = None) -> Generator[Message, None, None]:
    inbox: queue.Queue[tuple[subprocess.Popen[bytes], Message]] = queue.Queue(4 * len(indices))
    # One hash seed keeps sets in one order everywhere, and numeric libraries should share the cores.
    threads = str(max(1, (os.cpu_count() or 1) // count))
    environment = {"PYTHONHASHSEED": "0", **({} if folder else {"OMP_NUM_THREADS": threads}), **os.environ}
    package = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
    program = f"import sys; sys.path.append({package!r}); from biotester.core.worker import main; main()"
    workers: list[subprocess.Popen[bytes]] = []
    stopped = threading.Event()

    def listen(worker: Any) -> None:
        name = "part"
        with worker.stdout:
            while name == "part" and not stopped.is_set():
                try:
                    name, content = pickle.load(worker.stdout)
                except Exception as error:
                    name, content = "died", None if isinstance(error, EOFError) else error
                while not stopped.is_set():
                    with suppress(queue.Full):
                        inbox.put((worker, (name, content)), timeout=0.1)
                        break

    try:
        for index in indices:
            # Its own process group keeps Ctrl-C for this process, which then ends the workers.
            worker = subprocess.Popen(
                [sys.executable, "-c", program],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                cwd=folder,
                env=environment,
                process_group=0,
            )
            workers.append(worker)
            with suppress(BrokenPipeError), worker.stdin as stdin:  # type: ignore[union-attr]
                stdin.write(pickle.dumps([] if folder else sys.path) + pickle.dumps((job, index, count)))
            threading.Thread(target=listen, args=(worker,), daemon=True).start()
        running = len(workers)
        while running:
            worker, (name, content) = inbox.get()
            if name == "error":
                raise content[0](content[1]) from BiotesterError(f"in a worker:\n{content[2]}")
            if name == "died":
                with suppress(subprocess.TimeoutExpired):
                    worker.wait(5)
                raise PluginError(
                    f"a worker died ({content or f'exit status {worker.returncode}'}), so nothing was scored."
                )
            running -= name == "end"
            yield name, content
        for worker in workers:
            with suppress(subprocess.TimeoutExpired):
                worker.wait(10)  # for the plug-ins' exit handlers
    finally:
        stopped.set()
        for worker in workers:
            worker.kill()
            worker.wait()


def cluster_share(job: Job, index: int, count: int, folder: str, version: str) -> list[Message]:
    """Runs on a Dask worker. A new process keeps old plug-in code and a failing JVM away from the worker itself."""
    if version != __version__:
        raise InputError(f"a cluster worker has biotester {__version__}, but this is {version}. Install the same.")
    return list(_from_processes(job, range(index, index + 1), count, folder if os.path.isdir(folder) else "."))


def _from_cluster(job: Job, jobs: int | None, address: str) -> Generator[Message, None, None]:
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
        pending = {
            client.submit(
                cluster_share,
                job,
                index,
                count,
                os.getcwd(),
                __version__,
                pure=False,
                workers=[workers[index % len(workers)]],
                allow_other_workers=True,
            )
            for index in range(count)
        }
        while pending:
            time.sleep(0.1)
            _workers_of(client, address)
            for future in [future for future in pending if future.done()]:
                with suppress(TimeoutError):  # its worker may have died just now, and the share is then run again
                    yield from _result_of(future)
                    pending.remove(future)


def _result_of(future: Any) -> list[Message]:
    try:
        return list(future.result(timeout=CLUSTER_PATIENCE_SECONDS))
    except (BiotesterError, TimeoutError):
        raise
    except Exception as error:
        raise PluginError(f"the cluster lost a share of the work ({error!r}), so nothing was scored.") from error


def _workers_of(client: Any, address: str) -> list[str]:
    due = time.monotonic() + CLUSTER_PATIENCE_SECONDS
    while True:
        try:
            if workers := sorted(client.nthreads()):
                return workers
        except Exception as error:
            raise PluginError(f"the scheduler at {address} was lost ({error!r}), so nothing was scored.") from error
        if time.monotonic() > due:
            raise PluginError(
                f"the cluster at {address} has had no workers for {CLUSTER_PATIENCE_SECONDS} s, so nothing was scored."
            )
        time.sleep(0.5)
