#!/usr/bin/env python3
"""Write a synthetic, GO-sized workload for `biotester ontology`.

Usage: ontology.py TARGETS OUTDIR [SEED]

OUTDIR gets ontology.obo (40,000 live terms in three namespaces, with part_of,
regulates, cross-namespace edges, alt ids and obsolete terms), gold.tsv, ia.tsv
and predictions/predictions.tsv (300 distinct terms a target, three decimals).
The ontology and IA do not depend on TARGETS. Only uniform doubles are drawn
from the generator, so the files should not change with the numpy version.
"""

import math
import sys
from collections import Counter
from pathlib import Path

import numpy as np

# name, terms, share of targets with gold, most gold terms a target, predictions a target
NAMESPACES = [
    ("biological_process", 26000, 0.70, 8, 180),
    ("molecular_function", 10000, 0.60, 4, 70),
    ("cellular_component", 4000, 0.65, 4, 50),
]
CORPUS = 20000  # background annotation sets per namespace, from which IA is counted
OBSOLETE = 2000


def uniforms(seed):
    rng = np.random.Generator(np.random.PCG64(seed))
    while True:
        yield from rng.random(65536).tolist()


def curie(number):
    return f"GO:{number:07d}"


class Namespace:
    """A DAG on 0..size-1 in which every parent precedes its children; 0 is the root."""

    def __init__(self, size, ids, draw):
        self.size, self.ids = size, ids
        self.parents = [[]]
        self.children = [[] for _ in range(size)]
        self.closure = [frozenset([0])]
        for term in range(1, size):
            first = int(draw() * term)
            parents = {first}
            for chance in (0.45, 0.15):
                if draw() < chance and self.parents[first]:
                    siblings = self.children[self.parents[first][0]]
                    near = siblings[int(draw() * len(siblings))]
                    parents.add(near if draw() < 0.6 else int(draw() * term))
            self.parents.append([first, *sorted(parents - {first})])
            for parent in parents:
                self.children[parent].append(term)
            self.closure.append(frozenset([term]).union(*(self.closure[p] for p in parents)))
        self.by_popularity = sorted(range(1, size), key=lambda _: draw())

    def popular(self, draw):
        return self.by_popularity[int(draw() ** 3 * (self.size - 1))]

    def annotate(self, most, draw):
        return sorted({self.popular(draw) for _ in range(1 + int(draw() * most))})

    def close(self, terms):
        return frozenset().union(*(self.closure[t] for t in terms))

    def accretion(self, most, draw):
        """-log2 P(term | all its parents), with one pseudo-count on each side."""
        have, have_parents = Counter(), Counter()
        holders = [set() for _ in range(self.size)]
        for item in range(CORPUS):
            for term in self.close(self.annotate(most, draw)):
                have[term] += 1
                holders[term].add(item)
        for term in range(1, self.size):
            sets = [holders[p] for p in self.parents[term]]
            have_parents[term] = len(sets[0] if len(sets) == 1 else set.intersection(*sets))
        have_parents[0] = have[0]
        return [math.log2((have_parents[t] + 1) / (have[t] + 1)) for t in range(self.size)]


def write_obo(path, spaces, spare, draw):
    stanzas = {}
    for (name, *_), space in zip(NAMESPACES, spaces):
        for term, term_id in enumerate(space.ids):
            lines = [f"id: {term_id}", f"name: synthetic term {term_id[3:]}", f"namespace: {name}"]
            if draw() < 0.05:
                lines.append(f"alt_id: {curie(next(spare))}")
            lines.append(f'def: "A made-up {name} class, number {term}, for timing only." []')
            for position, parent in enumerate(space.parents[term]):
                tag = "relationship: part_of" if position and draw() < 0.3 else "is_a:"
                lines.append(f"{tag} {space.ids[parent]} ! synthetic term {space.ids[parent][3:]}")
            if term and draw() < 0.1:
                lines.append(f"relationship: regulates {space.ids[int(draw() * term)]}")
            if term and space is not spaces[0] and draw() < 0.02:
                lines.append(f"relationship: part_of {spaces[0].ids[spaces[0].popular(draw)]}")
            stanzas[term_id] = lines
    for _ in range(OBSOLETE):
        term_id = curie(next(spare))
        stanzas[term_id] = [
            f"id: {term_id}",
            "name: obsolete synthetic term",
            f"namespace: {NAMESPACES[0][0]}",
            "is_obsolete: true",
        ]
    with open(path, "w", newline="\n") as out:
        out.write("format-version: 1.2\nontology: synthetic\n")
        for term_id in sorted(stanzas):
            out.write("\n[Term]\n" + "\n".join(stanzas[term_id]) + "\n")


def predict(space, gold, count, draw):
    scores = {}
    for term in sorted(space.close(gold)):
        if draw() < 0.35 and len(scores) < count // 2:
            scores[term] = 0.1 + 0.9 * draw()
    while len(scores) < count:
        scores.setdefault(space.popular(draw), 0.001 + 0.8 * draw() ** 5)
    return sorted(scores.items(), key=lambda item: (-item[1], item[0]))


def main(targets, outdir, seed=1):
    draw = uniforms(seed).__next__
    (outdir / "predictions").mkdir(parents=True, exist_ok=True)
    numbers = iter(sorted(range(1, 60000), key=lambda _: draw()))
    spaces = [Namespace(size, [curie(next(numbers)) for _ in range(size)], draw) for _, size, *_ in NAMESPACES]
    write_obo(outdir / "ontology.obo", spaces, numbers, draw)
    with open(outdir / "ia.tsv", "w", newline="\n") as out:
        for (*_, most, _), space in zip(NAMESPACES, spaces):
            for term_id, bits in zip(space.ids, space.accretion(most, draw)):
                out.write(f"{term_id}\t{bits:.6f}\n")
    with (
        open(outdir / "gold.tsv", "w", newline="\n") as gold_out,
        open(outdir / "predictions" / "predictions.tsv", "w", newline="\n") as pred_out,
    ):
        for number in range(targets):
            target = f"T{number:07d}"
            for (*_, share, most, count), space in zip(NAMESPACES, spaces):
                gold = space.annotate(most, draw)
                if draw() < share:
                    gold_out.writelines(f"{target}\t{space.ids[t]}\n" for t in gold)
                pred_out.writelines(
                    f"{target}\t{space.ids[t]}\t{score:.3f}\n" for t, score in predict(space, gold, count, draw)
                )


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    main(int(sys.argv[1]), Path(sys.argv[2]), *map(int, sys.argv[3:]))
