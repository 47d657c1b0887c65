"""python -m tests.benchmarks.anafora"""

import sys

from tests.benchmarks.harness import BIOTESTER, measure, row, workload

CLOSURE = "-i", "TLINK:Type", "--temporal-closure"


def run(job, documents, flags=(), chain=0, beside=True):
    folder = workload("anafora.py", f"anafora-{documents}-{chain}", documents, after=("--chain", str(chain)))
    args = "-r", folder / "reference", "-p", folder / "system", *flags
    commands = [BIOTESTER, "anafora", "evaluate", *args], [sys.executable, "-m", "anafora.evaluate", *args]
    ours, *peer = measure(*commands[: 1 + beside])
    assert all(ours.output == other.output for other in peer)
    row(job, ours, "anaforatools", *peer)


if __name__ == "__main__":
    run("100 documents", 100)
    run("100 documents, closure", 100, CLOSURE)
    run("100 documents, `--jobs 1`", 100, ("--jobs", "1"), beside=False)
    run("100 documents, closure, `--jobs 1`", 100, (*CLOSURE, "--jobs", "1"), beside=False)
    run("A chain of 200 events, closure", 1, CLOSURE, chain=200)
    run("A chain of 2,000 events, closure", 1, CLOSURE, chain=2000, beside=False)
    run("1,000 documents", 1000, beside=False)
