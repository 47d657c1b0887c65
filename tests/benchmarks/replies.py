"""python -m tests.benchmarks.replies

It times ChatModel against a stand-in on loopback, and what saving each answer as it comes costs a cheap classifier.
"""

import json

from tests.benchmarks.harness import BIOTESTER, WORK, measure, python, row, workload
from tests.benchmarks.segments import java_classes, tokens
from tests.replies.stand_in import serving
from tests.support import FIXTURES

#: This program saves its predictions in either case, so the journal is the only difference.
JOB = """
import shutil, sys, biotester
*names, jobs, classpath, journal = sys.argv[1:]
job = biotester.Job(*names, classpath=classpath.split(), keep="predictions", journal=journal or None)
job.run(jobs=int(jobs)).save_predictions("predictions.out")
shutil.rmtree(journal, ignore_errors=True)
"""


def documents(count):
    path = WORK / f"documents-{count}.jsonl"
    lines = (FIXTURES / "spans" / "gold.jsonl").read_text().splitlines()
    path.write_text("".join(json.dumps(json.loads(lines[n % len(lines)]) | {"id": n}) + "\n" for n in range(count)))
    return path


if __name__ == "__main__":
    WORK.mkdir(parents=True, exist_ok=True)
    with serving(lambda _: '{"Drug": ["Velmimab"]}', delay=0.1) as server:
        settings = server.address, "small", FIXTURES / "replies" / "prompt.txt", "concurrency=32"
        plugins = "biotester.ChatModel", "biotester.GoldSpans", "biotester.SpanParser"
        arguments = [word for setting in settings for word in ("--classifier-arg", setting)]
        abstracts = workload("spans.py", "spans-1000", 1000) / "gold.jsonl"
        for name, gold in {"short documents": documents(1000), "abstracts": abstracts}.items():
            row(f"1,000 {name}, 32 at once", *measure([BIOTESTER, *plugins, gold, "--tester", "spans", *arguments]))
    tags = f"{FIXTURES}/segments/taggers.py:Names", "biotester.TokenLabel", "biotester.CoNLLParser", tokens(1)
    spans = "biotester.GoldSpans", "biotester.GoldSpans", "biotester.SpanParser", documents(20_000)
    jobs = {
        "Tags, 1M tokens": (*tags, "segments", 1, ""),
        "The same with `--jobs 2`": (*tags, "segments", 2, ""),
        "Spans, 20,000 short documents": (*spans, "spans", 1, ""),
    }
    if path := java_classes():
        jobs["All-Java tags, 5M tokens"] = "demo.Stored", "demo.Gold", "demo.Tokens", tokens(5), "segments", 1, path
    for name, job in jobs.items():
        saving, plain = measure(python(JOB, *job, "journal"), python(JOB, *job, ""))
        row(f"Saving answers as they come: {name}", saving, "without", plain)
