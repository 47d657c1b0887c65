"""The figures that papers report of relations, `--symmetric` and `--attribute`, against plain sets."""

import json
import random
from statistics import fmean

import pytest

import biotester as b

TEXT = "a b c d e"


def random_document(rng):
    spans = [
        {"start": at, "end": at + 1, "label": rng.choice("PQ"), "Negated": rng.random() < 0.3}
        for at in rng.sample(range(0, 9, 2), 4)
    ]
    ends = [rng.sample(range(4), 2) for _ in range(8)]
    relations = [
        {"type": rng.choice("rs"), "head": h, "tail": t, "novel": rng.choice(["No", "Novel"])} for h, t in ends
    ]
    return {"text": TEXT, "spans": spans, "relations": relations}


def mention_set(document, *keys):
    return {(span["label"], span["start"], *map(span.get, keys)) for span in document["spans"]}


def relation_set(document, end_keys, *keys):
    found = set()
    for relation in document["relations"]:
        ends = [tuple(map(document["spans"][relation[end]].get, end_keys)) for end in ("head", "tail")]
        found.add((relation["type"], *(sorted(ends) if relation["type"] == "s" else ends), *map(relation.get, keys)))
    return found


def counted(sides, items, label=None):
    gold, predicted = (
        {(n, *item) for n, each in enumerate(side) for item in items(each) if label in (None, item[0])}
        for side in sides
    )
    return len(gold), len(predicted), len(gold & predicted)


def counts(row):
    return row["gold"], row["predicted"], row["correct"]


@pytest.mark.parametrize("seed", range(10))
def test_each_figure_is_that_of_plain_sets(seed):
    rng = random.Random(seed)
    sides = [[random_document(rng) for _ in range(20)] for _ in range(2)]
    for keys in (), ("novel",):
        scores = b.score_spans(*sides, level="relation", symmetric="s", attribute=keys).to_dict()
        assert counts(scores["overall"]) == counted(sides, lambda d, k=keys: relation_set(d, ("start", "label"), *k))
        assert counts(scores["boundaries"]) == counted(sides, lambda d, k=keys: relation_set(d, ("start",), *k))
        assert counts(scores["mentions"]) == counted(sides, mention_set)
    scores = b.score_spans(*sides, attribute="negated").to_dict()
    rows = {label: counted(sides, lambda document: mention_set(document, "Negated"), label) for label in "PQ"}
    assert {label: counts(row) for label, row in scores["labels"].items()} == rows
    assert scores["macro"]["f1"] == pytest.approx(fmean(2 * right / (g + p) for g, p, right in rows.values()))


BRAT = "T1\tP 0 1\ta\nT2\tP 2 3\tb\nR1\tr Arg1:T1 Arg2:T2\nA1\tNegation T1\nA2\tCertainty R1 low\n"


class Affirms(b.Classifier):
    def annotations(self, document):
        relation = {"type": "r", "head": 0, "tail": 1, "Certainty": "low"}
        return {
            "spans": [(0, 1, "P"), {"start": 2, "end": 3, "label": "P", "Negation": 0.0}],
            "relations": [relation],
        }


@pytest.mark.parametrize(("level", "attribute", "f1"), [("mention", "Negation", 0.5), ("relation", "Certainty", 1)])
def test_attributes_reach_a_live_run_and_its_saved_predictions(write, tmp_path, level, attribute, f1):
    write("gold/d.txt", TEXT)
    gold, options = write("gold/d.ann", BRAT).parent, {"level": level, "attribute": attribute}
    for classifier, wanted in (Affirms(), f1), (b.GoldSpans(), 1):
        result = b.SpanTester(classifier, b.GoldSpans(), b.SpanParser(gold), keep="predictions", **options).test()
        result.save_predictions(tmp_path / "saved.jsonl")
        assert result.f1 == b.score_spans(gold, tmp_path / "saved.jsonl", **options).f1 == wanted
        assert not any("unscored" in notice for notice in result.notices)


@pytest.mark.parametrize(("name", "f1"), [("Negation", 1), ("novel", 0.5)])
def test_yes_and_no_are_flags_except_for_novelty(name, f1):
    gold = [{"start": 0, "end": 1, "label": "P", name: "no"}, {"start": 2, "end": 3, "label": "P", name: "Yes"}]
    predicted = [{"start": 0, "end": 1, "label": "P"}, {"start": 2, "end": 3, "label": "P", name: True}]
    assert b.score_spans([gold], [predicted], attribute=name).f1 == f1


def test_an_error_names_the_attribute_and_keeps_its_row(write):
    [miss] = b.score_spans(
        write("d.ann", BRAT), [[(0, 1, "P"), (2, 3, "P")]], texts=[TEXT], attribute="Negation", keep="errors"
    ).errors
    assert (miss.kind, miss.label, miss.gold, miss.predicted) == ("wrong attribute", "P", "P [Negation]: a", "P: a")


def test_a_replys_relations_have_the_same_figures(write):
    reply = {"entities": [{"text": "a", "type": "Q"}, {"text": "b", "type": "P"}], "relations": [["b", "r", "a"]]}
    scores = b.score_spans(
        write("d.ann", BRAT), [json.dumps(reply)], texts=[TEXT], level="relation", symmetric="r"
    ).to_dict()
    assert [scores[key]["f1"] for key in ("overall", "boundaries", "mentions")] == [0, 1, 0.5]


def test_a_system_that_was_given_the_entities_has_no_figure_for_them(write):
    relations = [[[0, 0, 1, 1, "r"]]]
    row = {"doc_key": "d", "sentences": [["a", "b"]], "ner": [[[0, 0, "P"], [1, 1, "P"]]], "relations": relations}
    both = write("both.jsonl", json.dumps(row | {"predicted_relations": relations}))
    scores = b.score_spans(both, both, level="relation").to_dict()
    assert scores["boundaries"]["f1"] == 1 and "mentions" not in scores


@pytest.mark.parametrize(
    ("predicted", "options", "message"),
    [
        ([[]], {"attribute": "Negated"}, "names Negated, which no span of either side has. They have negation"),
        (['{"P": ["a"]}'], {"attribute": "Negation"}, "cannot go with replies"),
        ([[]], {"symmetric": "r"}, "needs --level relation"),
        ([[]], {"symmetric": "R", "level": "relation"}, "the data spells r"),
        ([[(0, 1, "p")]], {"level": "relation"}, "--rename p=P"),
    ],
)
def test_what_would_give_a_wrong_number_is_refused(write, predicted, options, message):
    with pytest.raises(b.InputError, match=message):
        b.score_spans(write("d.ann", BRAT), predicted, texts=[TEXT], **options)
