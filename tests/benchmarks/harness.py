"""Timing whole processes beside each other. Each benchmark prints the rows of a table in docs/performance.md."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
BIOTESTER = Path(sys.executable).with_name("biotester")
WORK = Path(os.environ.get("BIOTESTER_BENCHMARK_DIR") or Path(tempfile.gettempdir()) / "biotester-benchmarks")
RUNS = int(os.environ.get("BIOTESTER_BENCHMARK_RUNS", "3"))


class Measure(NamedTuple):
    seconds: float
    megabytes: float
    output: str

    def __str__(self):
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


def workload(script, name, *before, after=()):
    """The path that a generator writes, made on first use."""
    path = WORK / name
    done = WORK / f"{name}.done"
    if not done.exists():
        WORK.mkdir(parents=True, exist_ok=True)
        subprocess.run([sys.executable, HERE / "workloads" / script, *map(str, before), path, *after], check=True)
        done.touch()
    return path


def once(command, stdin=os.devnull):
    WORK.mkdir(parents=True, exist_ok=True)
    with open(stdin, "rb") as fed, tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        started = time.perf_counter()
        process = subprocess.Popen([str(word) for word in command], stdin=fed, stdout=out, stderr=err, cwd=WORK)
        _, status, usage = os.wait4(process.pid, 0)
        seconds, process.returncode = time.perf_counter() - started, status
        out.seek(0), err.seek(0)
        if status:
            sys.exit(f"{command} failed: {err.read().decode()[-2000:]}")
        return Measure(seconds, usage.ru_maxrss / 1024, out.read().decode())


def measure(*commands, stdin=os.devnull, runs=RUNS):
    """The median of each command. They take turns, so that a busy spell slows all alike."""
    rounds = [[once(command, stdin) for command in commands] for _ in range(runs)]
    return [statistics.median_low(column) for column in zip(*rounds, strict=True)]


def row(job, ours, peer_name=None, peer=None):
    beside = f"{peer_name}: {peer} | {peer.seconds / ours.seconds:.2f}" if peer else " |"
    print(f"| {job} | {ours} | {beside} |", flush=True)


def python(program, *args):
    return [sys.executable, "-c", program, *args]
