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


def java_classes():
    """Compile the demo's classes against the real LBJ, and return their class path, or None without LBJ's jars."""
    if not (jars := os.environ.get("BIOTESTER_LBJ_JARS")):
        return None
    path = f"{jars}/LBJ2Library.jar:{jars}/LBJ2.jar:{WORK / 'classes'}"
    subprocess.run(["javac", "-cp", path, "-d", WORK / "classes", *FIXTURES.glob("java/demo/*.java")], check=True)
    return path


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
    if path := java_classes():
        job = "demo.Stored", "demo.Gold", "demo.Tokens", tokens(5)
        ours, peer = measure(
            [BIOTESTER, *job, "--classpath", path], ["java", "-cp", path, "LBJ2.nlp.seg.BIOTester", *job]
        )
        assert ours.output == peer.output
        row("All-Java run, 5M tokens", ours, "LBJ's BIOTester", peer)


def training(gold, predicted, seconds):
    import numpy as np
    from seqeval import metrics

    import biotester

    def beside(job, ours, name, peer):
        print(f"| {job} | {ours:.4f} s | {name}: {peer:.4f} s | {peer / ours:.0f} |", flush=True)

    names = sorted({tag for side in (gold, predicted) for sentence in side for tag in sentence})
    labels, ids = (np.full((len(gold), max(map(len, gold)) + 2), filler) for filler in (-100, 0))
    for array, side in ((labels, gold), (ids, predicted)):
        for cells, sentence in zip(array, side, strict=True):
            cells[1 : len(sentence) + 1] = [names.index(tag) for tag in sentence]

    def recipe():
        rows = list(zip(labels, ids, strict=True))
        truth = [[names[label] for label in own if label != -100] for own, _ in rows]
        guesses = [[names[guess] for label, guess in zip(*both, strict=True) if label != -100] for both in rows]
        return metrics.classification_report(truth, guesses, output_dict=True)["micro avg"]["f1-score"]

    score = biotester.compute_metrics(names, per_type=True)
    assert abs(score((ids, labels))["f1"] - recipe()) < 1e-12
    beside(f"`compute_metrics`, ids of {labels.shape}", seconds(score, (ids, labels)), "the recipe", seconds(recipe))
    ours, peer = (seconds(module.classification_report, gold, predicted) for module in (biotester.seqeval, metrics))
    beside("`classification_report`, 1M tokens", ours, "seqeval", peer)
    batch = gold[:32], predicted[:32]
    peer = seconds(metrics.f1_score, *batch, runs=201)
    beside("`f1_score`, 32 sentences", seconds(biotester.seqeval.f1_score, *batch, runs=201), "seqeval", peer)
    beside("`score_tags`, 32 sentences", seconds(biotester.score_tags, *batch, runs=201), "seqeval", peer)
    beside("`compute_metrics`, 32 sentences", seconds(score, (ids[:32], labels[:32]), runs=201), "seqeval", peer)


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
    training(gold, predicted, seconds)
    joined = [[[tag for sentence in side for tag in sentence]] for side in (gold, predicted)]
    print(f"| `score_tags`, one sentence of 1M tokens | {seconds(score_tags, *joined):.2f} s | | |")


if __name__ == "__main__":
    processes()
    lists()
