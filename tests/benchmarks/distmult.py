"""The model of `kgc.py`, in NumPy."""

import numpy as np


class DistMult:
    def __init__(self, folder):
        self.entities, self.relations, *names = np.load(f"{folder}/weights.npz").values()
        self.candidates = names[0].tolist()
        self.numbers = {name: number for own in names for number, name in enumerate(own.tolist())}

    def score_objects(self, entities, predicates):
        rows = [[self.numbers[name] for name in side] for side in (entities, predicates)]
        return self.entities[rows[0]] * self.relations[rows[1]] @ self.entities.T

    score_subjects = score_objects
