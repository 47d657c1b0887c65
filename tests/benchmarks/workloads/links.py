#!/usr/bin/env python3
"""Write a synthetic workload for `biotester links`.

Usage: links.py ROWS OUTDIR [SEED]

OUTDIR gets gold.tsv, known.tsv, candidates.txt (20,000 ids) and submission.tsv.gz
with exactly ROWS rows: 200 a subject and predicate, three predicates, scores of
four decimals (so ties are common). About a third of the gold is left unscored, a
tenth of the subjects have no gold, and a few triples are repeated or both gold and
known. The dense matrix has about 90 times as many cells as there are rows.
"""

import gzip
import sys
from pathlib import Path

import numpy as np

PREDICATES = ["interacts_with", "regulates", "associated_with"]
OBJECTS = 20000
PER_QUERY = 200


def main(rows, outdir, seed=1):
    uniform = np.random.Generator(np.random.PCG64(seed)).random
    outdir.mkdir(parents=True, exist_ok=True)
    names = [f"OBJ:{i:06d}" for i in range(OBJECTS)]
    (outdir / "candidates.txt").write_bytes("".join(n + "\n" for n in names).encode())
    with (
        open(outdir / "gold.tsv", "w", newline="\n") as gold,
        open(outdir / "known.tsv", "w", newline="\n") as known,
        gzip.GzipFile(outdir / "submission.tsv.gz", "wb", compresslevel=4, mtime=0) as out,
    ):
        for query, start in enumerate(range(0, rows, PER_QUERY)):
            subject, predicate = divmod(query, len(PREDICATES))
            head = f"SUB:{subject:07d}\t{PREDICATES[predicate]}\t"
            drawn = (uniform(3 * PER_QUERY) ** 2 * OBJECTS).astype(int).tolist()
            objects = list(dict.fromkeys(drawn))
            scored, unscored = objects[:PER_QUERY], objects[PER_QUERY:]
            scores = 0.9 * uniform(PER_QUERY) ** 8
            n_gold, n_known, overlap, repeat = uniform(4).tolist()
            n_gold = 0 if subject % 10 == 9 else 1 + int(n_gold * 5)
            n_known = int(n_known * 10)
            scores[: n_gold + n_known] = uniform(n_gold + n_known) ** 0.5
            new = [scored[i] if u < 0.67 else unscored[i] for i, u in enumerate(uniform(n_gold))]
            old = scored[n_gold : n_gold + n_known] + (new[:1] if overlap < 0.02 else [])
            gold.writelines(f"{head}{names[o]}\n" for o in new)
            known.writelines(f"{head}{names[o]}\n" for o in old)
            if repeat < 0.05:
                scored[-1] = scored[0]
            order = np.argsort(uniform(PER_QUERY), kind="stable")[: rows - start].tolist()
            values = scores.tolist()
            out.write("".join(f"{head}{names[scored[i]]}\t{values[i]:.4f}\n" for i in order).encode())


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    main(int(sys.argv[1]), Path(sys.argv[2]), *map(int, sys.argv[3:]))
