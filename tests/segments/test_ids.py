import json
import pickle
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest

import biotester as b

NAMES = ["O", "B-PER", "I-PER", "B-LOC", "I-LOC", "[PAD]"]


def padded(seed, sentences=40, width=12):
    """Labels with subwords and padding, and logits that are right more often than not."""
    rng = np.random.default_rng(seed)
    labels = rng.integers(5, size=(sentences, width))
    logits = rng.random((sentences, width, 6)) + 0.5 * np.eye(6)[labels] - np.eye(6)[5]
    labels[(rng.random(labels.shape) < 0.2) | (np.arange(width) >= rng.integers(width, size=(sentences, 1)))] = -100
    return labels, logits


def named(labels, ids):
    return [
        [NAMES[own] for own, label in zip(*row, strict=True) if label != -100] for row in zip(ids, labels, strict=True)
    ]


@pytest.mark.parametrize("seed", range(3))
def test_every_form_of_ids_scores_as_the_usual_recipe(seed, monkeypatch):
    from seqeval import metrics

    monkeypatch.setattr("biotester.segments.block.BLOCK_TOKENS", 50)
    labels, logits = padded(seed)
    ids = logits.argmax(-1)
    gold, predicted = named(labels, labels), named(labels, ids)
    functions = {"precision": metrics.precision_score, "recall": metrics.recall_score, "f1": metrics.f1_score}
    wanted = {name: score(gold, predicted) for name, score in {**functions, "accuracy": metrics.accuracy_score}.items()}
    ends = [max(np.flatnonzero(row != -100), default=-1) + 1 for row in labels]

    def ragged(rows):
        return [row[:end] for row, end in zip(rows, ends, strict=True)]

    forms = [
        (logits, labels),
        (ids.astype(np.float32), labels.astype(np.int8)),
        SimpleNamespace(predictions=(logits, None), label_ids=labels),
        (np.split(logits, 4), np.split(labels, 4)),
        (ragged(logits.tolist()), ragged(labels.tolist())),
        (ragged(ids.tolist()), labels),  # as a CRF decodes
        (predicted, labels),
    ]
    score = b.compute_metrics(NAMES)
    for form in forms:
        assert json.loads(json.dumps(score(form))) == pytest.approx(wanted)
    assert score((logits[:7], labels[:7]), compute_result=False) == {}
    assert score((logits[7:], labels[7:]), compute_result=True) == pytest.approx(wanted)
    result = b.score_tags(labels, ids, label_names=NAMES, words=gold, keep=["errors", "units"])
    assert (result.precision, result.recall, result.f1) == pytest.approx(list(wanted.values())[:3])
    assert result.errors == b.score_tags(gold, predicted, words=gold, keep="errors").errors


@pytest.mark.parametrize(
    "names",
    [
        dict(enumerate(NAMES)),
        {str(number): name for number, name in enumerate(NAMES)},
        {name: number for number, name in enumerate(NAMES)},
        np.array(NAMES),
        SimpleNamespace(names=NAMES),
        SimpleNamespace(feature=SimpleNamespace(names=NAMES)),
    ],
)
def test_the_forms_of_label_names(names):
    assert b.score_tags([[1, 2, 3]], [[1, 2, 0]], label_names=names).get_recall("PER") == 1


def test_accumulators_merge_and_stay_small():
    labels, logits = padded(0, 400)
    parts = [b.TagAccumulator(NAMES, per_type=True, scheme="iob2") for _ in range(2)]
    for start in range(0, 400, 8):
        parts[start < 100].update(labels[start : start + 8], logits[start : start + 8])
    parts[0].update([], [])
    assert len(pickle.dumps(parts[0])) < 1500
    parts[0].merge(pickle.loads(pickle.dumps(parts[1])))
    assert parts[0].compute() == b.compute_metrics(NAMES, per_type=True, scheme="iob2")((logits, labels))
    with pytest.raises(b.InputError, match="different options"):
        parts[0].merge(b.TagAccumulator(NAMES))
    parts[0].reset()
    parts[0].update([[1]], [[1]])
    assert (parts[0].compute()["PER_support"], parts[0].compute()["LOC_f1"]) == (1, 0)


@pytest.mark.parametrize(
    ("predicted", "gold", "words"),
    [
        ([[0, -100]], [[0, 1]], "sentence 1, position 2 of predicted: it is -100"),
        ([[0, 0]], [[0, -1]], "position 2 of gold: the id -1 has no name"),
        ([[0, 9]], [[0, 0]], "the id 9 has no name"),
        ([[0, 5]], [[0, 0]], r"'\[PAD\]' is no tag"),
        ([[0, 0, 0]], [[0, 0]], "gold is never shortened"),
        ([[0]], [[0], [0]], "gold has 2 sentences"),
        (np.zeros((1, 2, 4)), [[0, 0]], "the logits have 4 classes"),
        (np.full((1, 2), 0.5), [[0, 0]], "whole numbers"),
        ([[0, 0]], np.zeros((1, 2, 6)), "gold has the shape"),
        ([0, 0], [0, 0], "not a flat list"),
        ([[0]], [[-100]], "nothing to score"),
    ],
)
def test_mistakes_are_named_and_leave_nothing_behind(predicted, gold, words):
    score = b.compute_metrics(NAMES)
    if "nothing" not in words:
        score(([[0]], [[1]]), compute_result=False)
    with pytest.raises(b.InputError, match=words):
        score((predicted, gold))
    assert score(([[1]], [[1]]))["f1"] == 1


def test_json_lines_of_ids(cli, write):
    labels, logits = padded(1)
    rows = (
        {"gold": gold, "predicted": ids} for gold, ids in zip(labels.tolist(), logits.argmax(-1).tolist(), strict=True)
    )
    write("a.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
    assert "--label-names" in cli("conll", "a.jsonl", status=2).stderr
    write("config.json", json.dumps({"id2label": dict(enumerate(NAMES))}))
    for names in (",".join(NAMES), "config.json", write("names.txt", "\r\n".join(NAMES))):
        printed = cli("conll", "a.jsonl", "--label-names", names, "--format", "json").stdout
        assert json.loads(printed)["overall"]["f1"] == b.score_tags(labels, logits, label_names=NAMES).f1


def test_series_and_a_subclass_with_attributes_of_its_own():
    import pandas as pd
    import polars as pl

    rows = [[1, 2], [0, 3, -100]]
    for series in (pd.Series, pl.Series):
        assert b.score_tags(series(rows), series(rows), label_names=NAMES).f1 == 1
    result = b.TestDiscrete()
    result.precision = "mine"
    assert result.precision == "mine"


def test_none_of_this_imports_torch_or_hides_seqeval():
    program = """
import sys, seqeval
from biotester import *
import biotester.seqeval
assert seqeval is sys.modules["seqeval"]
assert compute_metrics(["O", "B-A"])(([[1]], [[1]]))["f1"] == biotester.seqeval.f1_score([["B-A"]], [["B-A"]]) == 1
assert not {"torch", "sklearn", "transformers"} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.slow
def test_a_users_typed_program_passes_mypy(write, tmp_path):
    pytest.importorskip("mypy", reason="needs the dev extra")
    program = """
import numpy as np, pandas as pd
from biotester import Result, TagAccumulator, score_tags
from biotester.seqeval import f1_score
ids = np.zeros((2, 3), np.int64)
result: Result = score_tags(ids, ids, label_names={0: "O"})
frame = pd.DataFrame({"tags": [["O"]]})
total: float = result.f1 + score_tags(frame["tags"], [["O"]]).recall + f1_score([["O"]], [["O"]], scheme="IOB2")
TagAccumulator(["O"]).update(ids, [[0, 0, 0]])
"""
    command = [sys.executable, "-m", "mypy", "--strict", "--follow-imports=silent", "--cache-dir", tmp_path / "cache"]
    done = subprocess.run([*command, write("user.py", program)], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
