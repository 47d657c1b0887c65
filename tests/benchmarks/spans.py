"""python -m tests.benchmarks.spans"""

import json
import os

from tests.benchmarks.harness import BIOTESTER, WORK, measure, once, python, row, workload

NERVALUATE = """
import json, sys
from nervaluate import Evaluator
def read(path):
    spans = (json.loads(line)["spans"] for line in open(path))
    return [[{**span, "end": span["end"] - 1} for span in own] for own in spans]
scores = Evaluator(*map(read, sys.argv[1:]), tags=["Chemical", "Disease", "Gene", "Species"], loader="dict").evaluate()
print(scores["overall"]["strict"].actual)
"""


def one_document(count):
    """Every span overlaps a thousand others."""
    for name, shift in (("gold", 0), ("system", 1)):
        spans = [[3 * n + shift, 3 * n + 3000 + n % 7, "ABC"[n % 3]] for n in range(count)]
        (WORK / f"one-{name}.jsonl").write_text(json.dumps({"text": "ab " * (count + 1010), "spans": spans}))
    return WORK / "one-gold.jsonl", WORK / "one-system.jsonl"


if __name__ == "__main__":
    folder = workload("spans.py", "spans-50000", 50_000)
    lines, pubtator = ([folder / f"{side}.{suffix}" for side in ("gold", "system")] for suffix in ("jsonl", "PubTator"))
    jobs = {"JSON Lines": lines, "PubTator": pubtator, "JSON Lines, `--match`": [*lines, "--match"]}
    jobs["JSON Lines, `--boundaries overlap`"] = [*lines, "--boundaries", "overlap"]
    commands = ([BIOTESTER, "spans", *args, "--format", "json"] for args in jobs.values())
    *ours, peer = measure(*commands, python(NERVALUATE, *lines))
    for name, own in zip(jobs, ours, strict=True):
        assert json.loads(own.output)["overall"]["predicted"] == int(peer.output)
        row(f"50,000 documents, {name}", own, "nervaluate", peer)
    folder = workload("spans.py", "spans-brat-5000", 5000, after=["--brat"])
    command = [BIOTESTER, "spans", folder / "gold", folder / "system"]
    if classes := os.environ.get("BRATEVAL"):
        main = "au.com.nicta.csp.brateval.CompareEntities"
        own, peer = measure(command, ["java", "-cp", classes, main, "-e", folder / "system", "-g", folder / "gold"])
        row("5,000 brat documents", own, "brateval", peer)
    else:
        row("5,000 brat documents", *measure(command))
    for count in (100_000, 400_000):
        command = [BIOTESTER, "spans", *one_document(count), "--boundaries", "overlap"]
        row(f"One document of {count:,} spans, `--boundaries overlap` †", once(command))
