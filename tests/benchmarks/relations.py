"""python -m tests.benchmarks.relations"""

from tests.benchmarks.harness import BIOTESTER, WORK, measure, row, workload

if __name__ == "__main__":
    for size in (100_000, 1_000_000):
        folder = workload("relations.py", f"relations-{size}", size)
        row(
            f"`evaluate`, {size:,} rows",
            *measure([BIOTESTER, "relations", "evaluate", folder / "truth.tsv", folder / "system.tsv"]),
        )
        inputs = [folder / name for name in ("corpus.txt", "facts.tsv", "synonyms.txt")]
        [ours] = measure([BIOTESTER, "relations", "annotate", *inputs, "-o", WORK / "annotated.tsv"], runs=1)
        row(f"`annotate`, {size:,} sentences and as many facts ({size / ours.seconds:,.0f} sentences a second)", ours)
