"""python -m tests.benchmarks.links"""

from tests.benchmarks.harness import BIOTESTER, measure, python, row, workload

READ = "import polars, sys; polars.read_csv(sys.argv[1], separator='\\t', has_header=False)"

if __name__ == "__main__":
    for millions in (10, 50):
        folder = workload("links.py", f"links-{millions}000000", millions * 1_000_000)
        files = folder / "gold.tsv", folder / "submission.tsv.gz", "--known", folder / "known.tsv"
        command = [BIOTESTER, "links", *files, "--candidates", folder / "candidates.txt"]
        ours, peer = measure(command, python(READ, files[1]))
        row(f"{millions}M rows, gzip", ours, "Polars, only reading the file", peer)
