"""Starting workers on this machine, and listening to them."""

import os
import pickle
import queue
import subprocess
import sys
import threading
from collections.abc import Callable, Generator
from contextlib import suppress
from pathlib import Path

from biotester.core.errors import BiotesterError, PluginError
from biotester.running.shares import Ending, Part, Task
from biotester.running.worker import Failure

MAX_JOBS = 256
_POLL_SECONDS = 0.1
Process = subprocess.Popen[bytes]


def from_processes(
    job: Task, indices: range, count: int, folder: str | None = None, is_wanted: Callable[[], bool] = lambda: True
) -> Generator[Part | Ending, None, None]:
    """What the workers with these of `count` shares send. With a `folder`, they run there as on another machine."""
    inbox: queue.Queue[tuple[Process, object]] = queue.Queue(4 * len(indices))
    workers: list[Process] = []
    stopped = threading.Event()
    try:
        for index in indices:
            workers.append(worker := _start(count, folder))
            with suppress(BrokenPipeError):
                assert worker.stdin  # it stays open, for the worker ends when it closes
                worker.stdin.write(pickle.dumps([] if folder else sys.path) + pickle.dumps((job, index, count)))
                worker.stdin.flush()
            threading.Thread(target=_listen, args=(worker, inbox, stopped), daemon=True).start()
        running = len(workers)
        while running and is_wanted():
            with suppress(queue.Empty):
                message = _checked(*inbox.get(timeout=10 * _POLL_SECONDS))
                running -= isinstance(message, Ending)
                yield message
        for worker in () if running else workers:
            with suppress(subprocess.TimeoutExpired):
                worker.wait(10)  # for the plug-ins' exit handlers
    finally:
        stopped.set()
        for worker in workers:
            worker.kill()
            worker.wait()
            with suppress(BrokenPipeError):
                assert worker.stdin
                worker.stdin.close()


def _start(count: int, folder: str | None) -> Process:
    # One hash seed keeps sets in one order everywhere, and numeric libraries should share the cores.
    environment = {"PYTHONHASHSEED": "0"}
    if not folder:
        environment["OMP_NUM_THREADS"] = str(max(1, (os.cpu_count() or 1) // count))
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
            try:
                message = pickle.load(worker.stdout)
            except Exception as error:
                message = error
            while not stopped.is_set():
                with suppress(queue.Full):
                    inbox.put((worker, message), timeout=_POLL_SECONDS)
                    break
            if not isinstance(message, Part):
                return


def _checked(worker: Process, message: object) -> Part | Ending:
    if isinstance(message, Part | Ending):
        return message
    if isinstance(message, Failure):
        raise message.kind(message.text) from BiotesterError(f"in a worker:\n{message.traceback}")
    with suppress(subprocess.TimeoutExpired):
        worker.wait(5)
    cause = f"exit status {worker.returncode}" if isinstance(message, EOFError) else message
    raise PluginError(f"a worker died ({cause}), so nothing was scored.")
