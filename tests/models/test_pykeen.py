"""PyKEENModel against PyKEEN's own scores and evaluator."""

import os

import pytest

import biotester as b
from tests.support import tsv

pytestmark = [
    pytest.mark.opt_in,
    pytest.mark.skipif(not os.environ.get("BIOTESTER_PYKEEN"), reason="needs the extra pykeen, and BIOTESTER_PYKEEN=1"),
    pytest.mark.filterwarnings("ignore"),
]


@pytest.mark.parametrize("inverse", [False, True])
@pytest.mark.parametrize(
    ("name", "options"),
    [
        *((name, {}) for name in ("DistMult", "ComplEx", "RESCAL", "RotatE", "TransE", "HolE", "SimplE", "TuckER")),
        ("TransE", {"scoring_fct_norm": 2}),
        ("TransE", {"scoring_fct_norm": 2, "power_norm": True}),
        ("DistMult", {"predict_with_sigmoid": True}),
    ],
)
def test_matrices_equal_the_models_own_and_leave_it_as_it_was(name, options, inverse):
    import torch
    from pykeen.datasets import Nations
    from pykeen.models import model_resolver

    triples = Nations(create_inverse_triples=inverse).training
    model = model_resolver.make(name, options, triples_factory=triples, random_seed=0)
    ours, interaction = b.PyKEENModel(model, triples), model.interaction
    for size in (1, 20):
        named, numbered = triples.triples[::50][:size].T, triples.mapped_triples[::50][:size]
        model.train()
        objects, subjects = ours.score_objects(named[0], named[1]), ours.score_subjects(named[2], named[1])
        assert all(layer.training for layer in model.modules()) and model.interaction is interaction
        torch.testing.assert_close(objects, model.predict_t(numbered[:, :2]), rtol=1e-4, atol=1e-4)
        torch.testing.assert_close(subjects, model.predict_h(numbered[:, 1:]), rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize(("model", "inverse"), [("DistMult", False), ("TransE", False), ("ComplEx", True)])
def test_scores_equal_pykeens_own_evaluators(model, inverse, tmp_path, write):
    from pykeen.datasets import Nations
    from pykeen.pipeline import pipeline

    data = Nations(create_inverse_triples=inverse)
    trained = pipeline(dataset=data, model=model, epochs=3, random_seed=0, use_tqdm=False)
    trained.save_to_directory(tmp_path / "run")
    test, known = write("test.tsv", tsv(data.testing.triples)), [*data.training.triples, *data.validation.triples]
    for given in (trained, tmp_path / "run"):
        tester = b.LinkTester(b.PyKEENModel(given), b.TrueObjects(), b.TripleParser(test), known=known, protocol="kgc")
        scores = tester.test().to_dict()
        for side, ours in {"both": scores["overall"], "head": scores["sides"]["subject"]}.items():
            for name in ("mrr", "mr", "hits@1", "hits@3", "hits@10"):
                assert ours[name] == pytest.approx(trained.metric_results.get_metric(f"{side}.realistic.{name}"))


def test_a_saved_models_labels_stay_text(tmp_path):
    import numpy as np
    from pykeen.pipeline import pipeline
    from pykeen.triples import TriplesFactory

    triples = TriplesFactory.from_labeled_triples(np.array([["007", "01", "7"], ["7", "01", "NA"], ["NA", "1", "007"]]))
    trained = pipeline(training=triples, testing=triples, model="DistMult", epochs=1, random_seed=0, use_tqdm=False)
    trained.save_to_directory(tmp_path)
    live, saved = b.PyKEENModel(trained), b.PyKEENModel(tmp_path)
    assert saved.candidates == ["007", "7", "NA"]
    assert saved.score_objects(["007"], ["01"]).tolist() == live.score_objects(["007"], ["01"]).tolist()
