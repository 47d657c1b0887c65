"""Models of links that read their scores from a table, for tests here and in workers."""

import random

import numpy as np

from biotester import Classifier


def random_graph(seed):
    """Gold, known and scored triples, with ties, repeats, unscored gold and gold that is known."""
    rng = random.Random(seed)
    predicates = [f"p{n}" for n in range(rng.choice([1, 3, 10]))]

    def triples(count):
        return [(f"e{rng.randrange(12)}", p, f"e{rng.randrange(12)}") for p in predicates for _ in range(count)]

    gold, known = triples(9), triples(25)
    scored = [(*row, rng.choice([-2, 0, 0.5, round(rng.random(), 1), rng.random()])) for row in triples(250)]
    return gold, known, scored[:: rng.choice([1, 1, 9])]


class Table(Classifier):
    batch_size = 3

    def __init__(self, seed):
        rows = sorted(random_graph(int(seed))[2], key=lambda row: row[3])
        self.table = {row[:3]: row[3] for row in rows}
        self.candidates = [f"e{n}" for n in random.Random(seed).sample(range(12), 12)]


class Dicts(Table):
    def scores(self, query):
        return {o: score for (s, p, o), score in self.table.items() if (s, p) == query[:2]}


class Matrices(Table):
    def score_objects(self, subjects, predicates):
        assert len(subjects) <= self.batch_size
        asked = zip(subjects, predicates, strict=True)
        return np.array([[self.table.get((s, p, o), -np.inf) for o in self.candidates] for s, p in asked])

    def score_subjects(self, objects, predicates):
        asked = zip(objects, predicates, strict=True)
        return [[self.table.get((s, p, o), -np.inf) for s in self.candidates] for o, p in asked]
