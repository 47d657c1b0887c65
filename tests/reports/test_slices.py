import json
import random
from collections import Counter
from itertools import product

import pytest
from seqeval.metrics.sequence_labeling import get_entities

import biotester as b
from biotester.mentions.slices import nestings
from tests.support import FIXTURES, TAGGED, random_tags

COUNTS = "gold", "predicted", "correct"


def counts_of(result, name):
    return {value: tuple(row[key] for key in COUNTS) for value, row in result.to_dict()["slices"][name].items()}


def columns(*sides):
    return "\n".join(
        "".join(" ".join(row) + "\n" for row in zip(*own, strict=True)) for own in zip(*sides, strict=True)
    )


@pytest.mark.parametrize("seed", range(5))
def test_length_and_seen_agree_with_seqevals_segments(write, seed):
    rng = random.Random(seed)
    (gold, predicted), (trained, _) = (random_tags(rng, "BIIO", "XY", sentences=80) for _ in range(2))
    words, known = ([[rng.choice("aAb") for _ in own] for own in side] for side in (gold, trained))

    def segments(side, text):
        return {(n, i, tuple(text[n][i : j + 1]), t) for n, own in enumerate(side) for t, i, j in get_entities(own)}

    had = {own[2:] for own in segments(trained, known)}
    functions = {
        "length": lambda text, _: str(len(text)) if len(text) < 4 else "4+",
        "seen": lambda *own: "seen" if own in had else "other type" if own[0] in dict(had) else "unseen",
    }
    ours, theirs = segments(gold, words), segments(predicted, words)
    files = write("gold.txt", columns(words, gold)), write("said.txt", columns(words, predicted))
    train = write("train.txt", columns(known, trained))
    for score, (name, function) in product((b.score_conll, b.score_spans), functions.items()):
        sides = [Counter(function(*own[2:]) for own in side) for side in (ours, theirs, ours & theirs)]
        wanted = {value: tuple(side[value] for side in sides) for value in sides[0] + sides[1]}
        assert counts_of(score(*files, slice=list(functions), train=train), name) == wanted


def test_nesting():
    rng = random.Random(0)
    for _ in range(200):
        extents = {(start := rng.randrange(9), start + rng.randint(1, 5)) for _ in range(5)}
        within = {(a, c) for a, c in product(extents, extents) if a != c and c[0] <= a[0] and a[1] <= c[1]}
        assert nestings(extents) == {c: "outer" for _, c in within} | {a: "inner" for a, _ in within}
    gold, predicted = [(0, 12, "ORG"), (8, 12, "LOC"), (13, 17, "X")], [(0, 12, "ORG"), (9, 12, "LOC"), (14, 17, "Y")]
    exact, overlap = (
        b.score_spans([gold], [predicted], slice="nesting", boundaries=way) for way in ("exact", "overlap")
    )
    assert counts_of(exact, "nesting") == {"flat": (1, 1, 0), "inner": (1, 1, 0), "outer": (1, 1, 1)}
    assert counts_of(overlap, "nesting")["inner"] == (1, 1, 1)


def test_a_slice_of_units_scores_as_those_units_alone(write):
    gold, predicted = random_tags(random.Random(1))
    records = [
        {"gold": g, "predicted": p, "meta": {"odd": n % 2}}
        for n, (g, p) in enumerate(zip(gold, predicted, strict=True))
    ]
    result = b.score_conll(write("a.jsonl", "\n".join(map(json.dumps, records))), slice="field:meta.odd")
    alone = b.score_tags(gold[1::2], predicted[1::2], keep="units")
    assert result.to_dict()["slices"]["field:meta.odd"]["1"] == alone.to_dict()["overall"]
    assert (
        b.intervals(result, resamples=99).overall["slices.field:meta.odd.1.f1"]
        == b.intervals(alone, resamples=99).overall["f1"]
    )


def test_fields_of_spans_stored_and_live(write):
    documents = [{"text": "Ada", "spans": [[0, 3, "PER"]], **more} for more in ({"lang": "de"}, {"lang": "de"}, {})]
    path = write("gold.jsonl", "\n".join(map(json.dumps, documents)))
    live = b.SpanTester(b.GoldSpans(), b.GoldSpans(), b.SpanParser(path), slice="field:lang").test()
    for result in (b.score_spans(path, path, slice="field:lang"), live):
        assert counts_of(result, "field:lang") == {"de": (2, 2, 2), "(none)": (1, 1, 1)}


def test_questions(cli, write):
    asked = [("In WHICH city?", ["Orsk"]), ("Who and when?", ["a b c d e"]), ("Name it.", [])]
    qas = [{"id": n, "question": text, "answers": answers} for n, (text, answers) in enumerate(asked)]
    data = write(
        "data.json", json.dumps({"data": [{"title": "T", "paragraphs": [{"context": "x " * 11, "qas": qas}]}]})
    )
    said = write("said.json", '{"0": "Orsk", "1": "z", "2": ""}')
    names = "question", "length", "field:title", "unit-length"
    printed = json.loads(cli("squad", data, said, "--ci", *(f"--slice={name}" for name in names)).stdout)["slices"]
    assert {name: {value: round(row["exact"]) for value, row in own.items()} for name, own in printed.items()} == {
        "question": {"which": 100, "who": 0, "other": 100},
        "length": {"1": 100, "4+": 0, "no answer": 100},
        "field:title": {"T": 67},
        "unit-length": {"11-20": 67},
    }
    live = b.QATester(b.StoredAnswers(said), b.GoldAnswers(), b.SQuADParser(data), slice=names).test()
    assert live.to_dict()["slices"] == b.score_squad(data, said, slice=names).to_dict()["slices"]


def everything(_):
    return "all"


@pytest.mark.slow
def test_every_tester_slices_saves_and_shares_out(task, tmp_path):
    job = task.with_noise(0.3, options={**task.job.options, "slice": everything})
    if job.tester.endswith("Whole"):
        with pytest.raises(b.InputError, match="has no --slice"):
            job.run()
        return
    result = job.run()
    wanted = result.scores(result.counts)["overall"]
    b.save_run(result, tmp_path / "a.run")
    for own in (result, b.load_run(tmp_path / "a.run", tester=job.tester), job.run(jobs=2)):
        assert own.to_dict()["slices"]["everything"]["all"] == pytest.approx(wanted)
    intervals = b.intervals(result, resamples=20)
    assert any(name.startswith("slices.everything.all.") for name in intervals.overall)
    for format in ("text", "markdown", "csv", "html"):
        assert "everything" in b.render(result, format, intervals=intervals)


def test_slices_of_items_merge_and_are_saved(tmp_path):
    gold, predicted = random_tags(random.Random(2))
    whole, first, second = (
        b.score_tags(gold[part], predicted[part], slice=["length", "unit-length"])
        for part in (slice(30), slice(9), slice(9, 30))
    )
    b.save_run(first, tmp_path / "first.run")
    merged = b.load_run(tmp_path / "first.run")
    merged.merge(second)
    assert json.dumps(merged.to_dict()["slices"]) == json.dumps(whole.to_dict()["slices"])
    assert b.intervals(merged, resamples=20).overall == b.intervals(whole, resamples=20).overall


def test_a_training_set_is_read_as_the_gold_is(write):
    test = write("test.txt", "Ada B-PER O B-PER\nOrsk B-LOC O O\n")
    train = write("train.txt", "Ada B-person B-X\nOrsk O B-LOC\n")
    result = b.score_conll(test, gold_column=2, predicted_column=4, slice="seen", train=train, rename="person=PER")
    assert counts_of(result, "seen") == {"seen": (1, 1, 1), "unseen": (1, 0, 0)}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"slice": "seen"}, "go together"),
        ({"train": TAGGED}, "go together"),
        ({"slice": "lenght"}, "Did you mean length"),
        ({"slice": "nesting"}, "no --slice nesting here"),
        ({"slice": "field:source"}, "has no value in any sentence"),
        ({"slice": "seen", "train": TAGGED}, "has no value in any sentence"),
        ({"slice": lambda sentence: random.random()}, "past the limit of 200"),
        ({"slice": [lambda _: 1, lambda _: 2]}, "two slices are called"),
        ({"slice": lambda sentence: 1 / 0}, "ZeroDivisionError"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(b.BiotesterError, match=message):
        b.score_tags([["B-A"]] * 300, [["O"]] * 300, **options)


def test_a_tester_without_items_refuses_a_slice_of_them():
    with pytest.raises(b.InputError, match="has no items"):
        b.score_squad(FIXTURES / "qa/clinic.json", FIXTURES / "qa/predictions.json", slice=b.Slice("x", len, "item"))


def gold_by_value(result, name):
    return {value: row["gold"] for value, row in result.to_dict()["slices"][name].items() if row["gold"]}


def test_seen_passes_over_tokenisation_and_unicode_forms(write):
    train = write("train.conll", "non B-X\n- I-X\nsmall I-X\n\n北 B-X\n京 I-X\n\nZu\u0308rich B-X\n")
    gold = [[(0, 9, "X"), (10, 12, "X"), (13, 19, "X")]]
    result = b.score_spans(gold, gold, texts=["non-small 北京 Zürich"], slice=["seen", "length"], train=train)
    assert (gold_by_value(result, "seen"), gold_by_value(result, "length")) == ({"seen": 3}, {"1": 2, "2": 1})


@pytest.mark.parametrize(
    ("name", "train", "wanted", "words"),
    [
        ("a.txt", "Ada B-PER\n", "seen", ""),
        ("a.txt", "Ada B-PER B-LOC\nBo B-PER B-PER\n", "seen", "the first was taken for the gold"),
        ("a.jsonl", '{"tokens": ["Ada"], "ner_tags": ["B-PER"]}', "seen", ""),
        ("a.txt", "Ada B-person\n", "other type", "--train has the types person"),
    ],
)
def test_training_sets_in_other_layouts(name, train, wanted, words, write):
    for column in (None, -2):
        test = write("test.txt", "Ada B-PER B-PER\n")
        result = b.score_conll(test, gold_column=column, slice="seen", train=write(name, train))
        assert gold_by_value(result, "seen") == {wanted: 1}
        assert column or words in "".join(result.notices)


def test_anafora_by_length():
    gold = [b.Annotation("EVENT", [(0, 4)]), b.Annotation("EVENT", [(5, 15)])]
    result = b.evaluate(
        b.AnaforaRules(slice="length"), [("scan high fever", [gold[0], b.Annotation("X", [(5, 9)])], gold)]
    )
    rows = result.to_dict()["slices"]["length"]
    assert {value: (r["gold"], r["predicted"], r["correct"]) for value, r in rows.items()} == {
        "1": (1, 2, 1),
        "2": (1, 0, 0),
    }


def test_slices_are_tables_of_their_own_and_none_is_dropped_in_silence():
    runs = [b.score_tags([["B-A", "B-B"]], [own], slice="length", keep="units") for own in (["B-A", "O"], ["O", "O"])]
    comparison = b.compare(*runs, resamples=9)
    assert b.render(runs[0], "latex").count(r"\begin{tabular}") == b.render(comparison, "latex").count(r"\begin") == 2
    assert "Slices that fell most" in b.render(comparison, "html")
    assert any("no differences by length" in text for text in b.compare(*runs, metric="A.f1", resamples=9).notices)
    with pytest.raises(b.InputError, match="none could be significant"):
        comparison.worse()


def test_places_fix_and_break_nothing_where_only_text_counts():
    gold, options = (
        [[(0, 2, "A"), (3, 5, "A")]],
        {"texts": ["ab ab"], "boundaries": "text", "keep": ["units", "errors"]},
    )
    [difference] = b.compare(*(b.score_spans(gold, [[span]], **options) for span in gold[0]), resamples=9).comparisons
    assert difference.fixed == difference.broken == []
