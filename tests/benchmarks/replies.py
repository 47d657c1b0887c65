"""python -m tests.benchmarks.replies

It times ChatModel against a stand-in on loopback, and what saving each answer as it comes costs a cheap classifier.
"""

import json

from tests.benchmarks.harness import BIOTESTER, WORK, measure, python, row, workload
from tests.replies.stand_in import serving
from tests.support import FIXTURES, NEWS

#: This program keeps its predictions in either case, so the journal is the only difference.
JOB = """
import shutil, sys, biotester
*names, journal = sys.argv[1:]
biotester.Job(*names, keep="predictions", journal=journal or None).run()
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
    sentences = WORK / "sentences.conll"
    sentences.write_text((NEWS.read_text() + "\n") * 20_000)
    jobs = {
        "tags": (f"{FIXTURES}/segments/taggers.py:Names", "biotester.TokenLabel", "biotester.CoNLLParser", sentences),
        "spans": ("biotester.GoldSpans", "biotester.GoldSpans", "biotester.SpanParser", documents(20_000)),
    }
    for name, job in jobs.items():
        tester = "segments" if name == "tags" else name
        saving, plain = measure(python(JOB, *job, tester, "journal"), python(JOB, *job, tester, ""))
        row(f"Saving answers as they come: {name}", saving, "without", plain)
