"""python -m tests.benchmarks.links"""

from tests.benchmarks.harness import BIOTESTER, measure, python, row, workload

READ = "import polars, sys; polars.read_csv(sys.argv[1], separator='\\t', has_header=False)"

if __name__ == "__main__":
    folder = workload("links.py", "links-10000000", 10_000_000)
    files = folder / "gold.tsv", folder / "submission.tsv.gz", "--known", folder / "known.tsv"
    command = [BIOTESTER, "links", *files, "--candidates", folder / "candidates.txt"]
    ours, peer = measure(command, python(READ, files[1]))
    row("10M rows", ours, "Polars, only reading", peer)
