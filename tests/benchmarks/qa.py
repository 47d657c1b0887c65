"""python -m tests.benchmarks.qa

SQUAD_SCRIPT names the official evaluate-v2.0.py.
"""

import os
import sys

from tests.benchmarks.harness import BIOTESTER, measure, row, workload

if __name__ == "__main__":
    folder = workload("squad.py", "squad-120000", 120_000)
    args = folder / "data.json", folder / "predictions.json", "--na-prob-file", folder / "na_probs.json"
    ours, peer = measure([BIOTESTER, "squad", *args], [sys.executable, os.environ["SQUAD_SCRIPT"], *args])
    assert ours.output == peer.output
    row("120,000 questions", ours, "the official 2.0 script", peer)
