"""python -m tests.benchmarks.kgc

A DistMult with random weights, on a random graph of FB15k-237's size. It needs the extra `pykeen`.
"""

import json
import math
import subprocess

import numpy as np

from tests.benchmarks.harness import BIOTESTER, HERE, WORK, measure, python, row

ENTITIES, RELATIONS, TEST, KNOWN, DIMENSIONS = 14_541, 237, 20_466, 290_000, 50
FOLDER = WORK / "kgc"
EVALUATE = """
import sys, torch
from pykeen.evaluation import RankBasedEvaluator
from pykeen.triples import TriplesFactory
model = torch.load(f"{sys.argv[1]}/trained_model.pkl", weights_only=False)
known = TriplesFactory.from_path_binary(f"{sys.argv[1]}/training_triples")
test = TriplesFactory.from_path(f"{sys.argv[1]}/test.tsv", entity_to_id=known.entity_to_id, relation_to_id=known.relation_to_id)
scores = RankBasedEvaluator().evaluate(model, test.mapped_triples, 32, additional_filter_triples=known.mapped_triples, use_tqdm=False)
print(scores.get_metric("both.realistic.mr"))
"""  # noqa: E501


def write_inputs():
    import torch
    from pykeen.models import DistMult
    from pykeen.triples import TriplesFactory

    rng = np.random.default_rng(0)
    drawn = (rng.random((2 * KNOWN, 3)) ** [2, 3, 2] * [ENTITIES, RELATIONS, ENTITIES]).astype(int)
    triples = rng.permutation(np.unique(drawn, axis=0))[: TEST + KNOWN]
    named = np.char.add(np.array(["/m/", "/r/", "/m/"]), np.char.zfill(triples.astype(str), 5))
    FOLDER.mkdir(parents=True, exist_ok=True)
    for name, rows in (("test.tsv", named[:TEST]), ("known.tsv", named[TEST:])):
        np.savetxt(FOLDER / name, rows, "%s", "\t")
    factory = TriplesFactory.from_labeled_triples(named[TEST:])
    model = DistMult(triples_factory=factory, embedding_dim=DIMENSIONS, random_seed=0)
    factory.to_path_binary(FOLDER / "training_triples")
    torch.save(model, FOLDER / "trained_model.pkl")
    weights = (own[0]().detach().numpy() for own in (model.entity_representations, model.relation_representations))
    np.savez(FOLDER / "weights.npz", *weights, list(factory.entity_to_id), list(factory.relation_to_id))


if __name__ == "__main__":
    if not (FOLDER / "weights.npz").exists():
        # In a process of its own, for a child's peak memory starts at its parent's.
        subprocess.run(python("from tests.benchmarks.kgc import write_inputs; write_inputs()"), check=True)
    job = ["biotester.TrueObjects", "biotester.TripleParser", FOLDER / "test.tsv", "--known", FOLDER / "known.tsv"]
    job += ["--tester", "links", "--protocol", "kgc", "--format", "json", "--classifier-arg", FOLDER]
    models = {"A NumPy model": f"{HERE}/distmult.py:DistMult", "`PyKEENModel`": "biotester.PyKEENModel"}
    *ours, peer = measure(*([BIOTESTER, model, *job] for model in models.values()), python(EVALUATE, FOLDER))
    for name, own in zip(models, ours, strict=True):
        assert math.isclose(json.loads(own.output)["overall"]["mr"], float(peer.output), rel_tol=1e-5)
        row(name, own, "PyKEEN's evaluator", peer)
