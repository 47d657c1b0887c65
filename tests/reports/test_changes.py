"""What a comparison says that a system changed, on one test set and on several."""

import json
import random
import re

import pytest

import biotester as b

KEEP = "units", "errors"


def tags(gold, predicted, **options):
    return b.score_tags([tags.split() for tags in gold], [tags.split() for tags in predicted], keep=KEEP, **options)


def counts(difference):
    return [len(getattr(difference, name)) for name in ("fixed", "broken", "removed", "added")]


@pytest.mark.parametrize("seed", range(10))
def test_the_changes_are_the_differences_of_sets(seed):
    rng = random.Random(seed)
    sides = [[" ".join(rng.choices(["O", "O", "B-A", "I-A", "B-B"], k=5)) for _ in range(30)] for _ in range(3)]
    gold, old, new = (
        {(n, *each) for n, row in enumerate(side) for each in b.tags_to_segments(row.split())} for side in sides
    )
    [difference] = b.compare(tags(sides[0], sides[1]), tags(sides[0], sides[2]), resamples=9).comparisons
    assert counts(difference) == list(
        map(len, [gold & new - old, gold & old - new, old - new - gold, new - old - gold])
    )


def test_new_false_positives_are_counted_beside_precision():
    comparison = b.compare(tags(["B-A O O"], ["B-A O O"]), tags(["B-A O O"], ["B-A B-B B-B"]), resamples=9)
    row = dict(zip(*comparison.rows()[::2], strict=True))
    assert [row[name] for name in ("fixed", "broken", "removed", "added", "precision", "recall")] == [
        0,
        0,
        0,
        2,
        1 / 3,
        1,
    ]
    assert list(comparison.errors_to_frame()["change"]) == ["added"] * 2


@pytest.mark.parametrize("options", [{"level": "concept"}, {"boundaries": "text"}, {"level": "string"}])
def test_a_wrong_prediction_is_known_by_what_the_rules_compare(options, tmp_path):
    def run(start):
        spans = [b.Span(0, 2, "X", concepts=["P"]), b.Span(start, start + 2, "X", concepts=["Q"])]
        result = b.score_spans([spans[:1]], [spans], texts=["aa bb bb"], keep=KEEP, **options)
        b.save_run(result, tmp_path / f"{start}.run", keep_errors=True)
        return tmp_path / f"{start}.run"

    assert counts(b.compare(run(3), run(6), resamples=9).comparisons[0]) == [0, 0, 0, 0]


def test_two_wrong_events_with_the_same_words_are_two(write):
    def side(name, theme):
        write(f"{name}/d.txt", "aa up bb bb")
        entities = "T1\tP 0 2\taa\nT2\tP 6 8\tbb\nT3\tP 9 11\tbb\n"
        return write(f"{name}/d.ann", f"{entities}T4\tRise 3 5\tup\nE1\tRise:T4 Theme:{theme}\n").parent

    old, new = (b.score_events(side("gold", "T1"), side(theme, theme), keep=KEEP) for theme in ("T2", "T3"))
    assert counts(b.compare(old, new, resamples=9).comparisons[0]) == [0, 0, 1, 1]


@pytest.mark.parametrize(("old", "new"), [("01 2 345 67", "0 1 2 345 67"), ("012345 67", "01234567")])
def test_a_further_merge_or_split_of_chains_breaks_one(old, new, write):
    def chains(written):
        clusters = [[[int(word)] * 2 for word in chain] for chain in written.split()]
        return write(f"{written}.jsonl", json.dumps({"doc_key": "d", "clusters": clusters}))

    runs = (b.score_coreference(chains("012 345 67"), chains(side), keep=KEEP) for side in (old, new))
    [difference] = b.compare(*runs, resamples=9).comparisons
    assert (len(difference.fixed), len(difference.broken)) == (0, 1)


def test_precision_and_recall_are_those_of_the_tested_score():
    runs = [tags(["B-A B-B O"], [predicted]) for predicted in ("B-A B-B O", "B-A O B-A")]
    system = b.compare(*runs, metric="A.f1", resamples=9).systems[1]
    assert (system["precision"], system["recall"]) == (0.5, 1)


def test_a_label_that_a_system_invents_renames_no_number():
    numbers = tags(["B-a-b B-c O"], ["B-a-b B-a_b B-macro"]).to_numbers()
    assert (numbers["a_b_f1"], numbers["macro_f1"]) == (1, 0.25)


def test_a_null_label_is_no_wrong_prediction():
    runs = (b.score_labels(["a", "no"], labels, nulls="no", keep=KEEP) for labels in (["a", "no"], ["no", "a"]))
    assert counts(b.compare(*runs, resamples=9).comparisons[0]) == [0, 2, 0, 1]


def test_with_seeds_most_of_them_must_agree():
    gold = ["B-A B-B B-C O"]
    old = [tags(gold, [row]) for row in ("O O B-C O", "O B-B B-C O", "B-A B-B B-C O")]
    new = [tags(gold, [row]) for row in ("B-A B-B O B-A", "B-A O O B-A", "O B-B B-C O")]
    [difference] = b.compare(old, new, resamples=9).comparisons
    assert [[miss.label for miss in misses] for misses in (difference.fixed, difference.broken, difference.added)] == [
        ["A"],
        ["C"],
        ["A"],
    ]


def test_a_run_without_its_errors_is_named():
    bare = b.score_tags([["B-A"]], [["O"]], keep="units")
    comparison = b.compare(tags(["B-A"], ["B-A"]), bare, names=["old", "new"], resamples=9)
    assert comparison.comparisons[0].fixed is None
    assert any("--keep-errors. These lack them: new" in notice for notice in comparison.notices)


@pytest.mark.parametrize("seeds", [1, 3])
def test_a_label_or_a_slice_that_is_the_whole_has_the_whole_interval(seeds):
    rng = random.Random(0)
    systems = [
        [
            tags(["B-A"] * 200, rng.choices(["B-A", "O"], [skill, 1], k=200), slice=["length", "unit-length"])
            for _ in range(seeds)
        ]
        for skill in (2, 4)
    ]
    [difference] = b.compare(*systems, resamples=2000).comparisons
    for row in difference.labels["A"], difference.slices["length"]["1"], difference.slices["unit-length"]["0-10"]:
        assert [row["difference"], *row["interval"]] == pytest.approx([difference.difference, *difference.interval])


@pytest.fixture
def folders(tmp_path):
    """The new system is far better on news, and worse by 0.1 on trials."""
    for system, wrong in {"old": {"news": 60, "trials": 0}, "new": {"news": 0, "trials": 10}}.items():
        (tmp_path / system).mkdir()
        for name, count in wrong.items():
            result = tags([f"B-{name}"] * 100, ["B-x"] * count + [f"B-{name}"] * (100 - count))
            b.save_run(result, tmp_path / system / f"{name}.run", keep_errors=True)
    return tmp_path / "old", tmp_path / "new"


def test_every_test_set_is_tested_under_one_correction(folders):
    report = b.compare(*folders, names=["old", "new"], resamples=2000)
    news, trials = report.comparisons
    assert (news.test_set, news.p_value) == ("news", 2 * news.raw_p_value) and trials.difference == pytest.approx(-0.1)
    assert (report.worse(), report.worse(0.09), report.worse(0.11)) == ([trials], [trials], [])
    assert [part["name"] for part in json.loads(b.render(report, "json"))["test_sets"]] == ["news", "trials"]
    assert all("trials" in b.render(report, name) for name in ("text", "html", "markdown", "csv", "latex"))
    assert report.to_numbers()["trials_new_against_old_broken"] == 10
    assert list(report.to_frame("pandas")["score"]) == pytest.approx([0.4, 1, 1, 0.9])
    assert b.table(*folders).to_numbers("test")["test_trials_new_f1"] == pytest.approx(0.9)


def test_a_fall_that_equals_the_tolerance_passes():
    gold = ["a"] * 200
    old, new = (b.score_labels(gold, ["a"] * right + ["b"] * (200 - right), keep="units") for right in (160, 140))
    report = b.compare(old, new, metric="accuracy")
    assert (0.8 - 0.7 > 0.1, report.worse(0.1), report.worse(0.099)) == (True, [], report.comparisons)


def test_the_gate_covers_every_test_set(folders, cli):
    gate = "compare", *folders, "--resamples", 2000, "--fail-if-worse"
    assert "on trials (by 0.1000" in cli(*gate, "--tolerance", 0.05, status=1).stderr
    cli(*gate, "--tolerance", 0.2)
    assert "Write 0.05" in cli(*gate, "--tolerance", 5, status=2).stderr
    (folders[1] / "trials.run").unlink()
    assert "could be worse there unseen" in cli(*gate, status=2).stderr


def test_numbers_have_names_that_trackers_accept(task):
    result = task.with_noise(0.5).run()
    numbers = result.to_numbers()
    assert all(
        re.fullmatch(r"[_a-zA-Z]\w{0,249}", name, re.ASCII) and type(value) is float for name, value in numbers.items()
    )
    assert numbers[result.main_metric] == result.to_dict()["overall"][result.main_metric]
    for library in "polars", "pandas":
        assert list(result.to_frame(library)["label"]) == [row[0] for row in result.rows()[1:]]
        assert list(result.errors_to_frame(library)["kind"]) == [miss.kind for miss in result.errors]


def test_no_two_labels_share_a_name():
    labels = ["a-b", "a_b", "a b", "药", "x" * 300, "x" * 301, "1st", "macro"]
    numbers = b.score_labels(labels, labels).to_numbers()
    assert list(numbers.values()).count(1.0) == 6 * len(labels) + 4 + 6
    assert {"u836f_f1", "_1st_f1"} <= numbers.keys() and max(map(len, numbers)) == 250
