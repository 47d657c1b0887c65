"""python -m tests.benchmarks.segments

CONLLEVAL names conlleval.pl, and BIOTESTER_LBJ_JARS the folder of LBJ's jars. A row without its peer is left out.
"""

import os
import subprocess
import timeit

from tests.benchmarks.harness import BIOTESTER, HERE, RUNS, WORK, measure, python, row, workload

FIXTURES = HERE.parent.parent / "fixtures"
STORED = "biotester.StoredPrediction", "biotester.TokenLabel", "biotester.CoNLLOutputParser"
READ = """
import sys
blocks = open(sys.argv[1]).read().strip().split("\\n\\n")
sentences = [[line.split() for line in block.splitlines()] for block in blocks]
gold, predicted = ([[row[column] for row in sentence] for sentence in sentences] for column in (-2, -1))
"""
SCRIPT = READ + "from seqeval.metrics import classification_report\nprint(classification_report(gold, predicted))"


def tokens(millions):
    return workload("segments.py", f"segments-{millions}m.txt", millions * 1_000_000)


def processes():
    small = [BIOTESTER, *STORED, FIXTURES / "segments" / "news-tagged.conll"]
    ours, peer = measure(small, python("import seqeval.metrics"), runs=3 * RUNS)
    row("A small file", ours, "importing seqeval.metrics", peer)
    ours, peer = measure([BIOTESTER, *STORED, tokens(1)], python(SCRIPT, tokens(1)))
    row("Python plug-ins called per token, 1M tokens", ours, "a seqeval script", peer)
    if script := os.environ.get("CONLLEVAL"):
        ours, peer = measure([BIOTESTER, "conll", "--format", "conlleval"], ["perl", script], stdin=tokens(5))
        assert ours.output == peer.output
        row("`conll`, 5M tokens", ours, "conlleval.pl", peer)
    row("`conll`, 50M tokens", *measure([BIOTESTER, "conll", tokens(50)]))
    if jars := os.environ.get("BIOTESTER_LBJ_JARS"):
        path = f"{jars}/LBJ2Library.jar:{jars}/LBJ2.jar:{WORK / 'classes'}"
        subprocess.run(["javac", "-cp", path, "-d", WORK / "classes", *FIXTURES.glob("java/demo/*.java")], check=True)
        job = "demo.Stored", "demo.Gold", "demo.Tokens", tokens(5)
        ours, peer = measure(
            [BIOTESTER, *job, "--classpath", path], ["java", "-cp", path, "LBJ2.nlp.seg.BIOTester", *job]
        )
        assert ours.output == peer.output
        row("All-Java run, 5M tokens", ours, "LBJ's BIOTester", peer)


def lists():
    from seqeval.metrics import classification_report
    from seqeval.scheme import IOB2

    from biotester import score_tags

    def seconds(function, *args, runs=RUNS, **options):
        return sorted(timeit.repeat(lambda: function(*args, **options), "gc.enable()", repeat=runs, number=1))[
            runs // 2
        ]

    sentences = [
        [line.split() for line in block.splitlines()] for block in tokens(1).read_text().split("\n\n") if block
    ]
    gold, predicted = ([[cells[column] for cells in sentence] for sentence in sentences] for column in (-2, -1))
    del sentences
    for scheme, options in (("lenient", {}), ("iob2", {"mode": "strict", "scheme": IOB2})):
        ours = seconds(score_tags, gold, predicted, scheme)
        peer = seconds(classification_report, gold, predicted, **options)
        print(f"| `score_tags`, 1M tokens, {scheme} | {ours:.2f} s | seqeval: {peer:.2f} s | {peer / ours:.0f} |")
    joined = [[[tag for sentence in side for tag in sentence]] for side in (gold, predicted)]
    print(f"| `score_tags`, one sentence of 1M tokens | {seconds(score_tags, *joined):.2f} s | | |")


if __name__ == "__main__":
    processes()
    lists()
