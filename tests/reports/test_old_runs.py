"""Runs that earlier releases saved. `fresh` scores the same files again."""

import pytest

import biotester as b
from tests.support import FIXTURES, NAMES, NEWS, TAGGED


def files(folder, *names):
    return [FIXTURES / folder / name for name in names]


def fresh(kind, keep="units"):
    live = b.load(NAMES), b.TokenLabel(), b.CoNLLParser(NEWS)
    *questions, probabilities = files("qa", "clinic.json", "predictions.json", "na-probs.json")
    *links, known = files("links", "gold.tsv", "submission.tsv", "known.tsv")
    return {
        "counts": lambda: b.Tester(*live, keep=keep).test(),
        "discrete": lambda: b.DiscreteTester(*live, nulls="O", keep=keep).test(),
        "segments": lambda: b.score_conll(TAGGED, keep=keep),
        "anafora": lambda: b.score_anafora(*files("anafora", "reference", "system"), keep=keep),
        "qa": lambda: b.score_squad(*questions, na_prob_file=probabilities, keep=keep),
        "relations": lambda: b.score_relations(*files("relations", "truth.tsv", "system.tsv"), keep=keep),
        "links": lambda: b.score_links(*links, known=known, keep=keep),
        "ontology": lambda: b.score_ontology(*files("ontology", "tiny.obo", "gold.tsv", "predictions.tsv"), keep=keep),
    }[kind]()


KINDS = ["counts", "discrete", "segments", "anafora", "qa", "relations", "links", "ontology"]


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("kind", KINDS)
def test_each_format_opens_and_compares_with_a_new_run(kind, version, tmp_path):
    old, new = b.load_run(FIXTURES / "runs" / f"{kind}-format-{version}.run"), fresh(kind)
    assert (old.to_text(), old.settings, old.curves()) == (new.to_text(), new.settings, new.curves())
    b.save_run(old, tmp_path / "again")
    b.save_run(new, tmp_path / "new")
    for pair in ((old, new), (tmp_path / "again", tmp_path / "new")):
        assert b.compare(*pair, resamples=10).comparisons[0].p_value == 1


def test_format_1_still_tells_other_gold_apart():
    other = b.score_tags([["O"]] * 6, [["O"]] * 6, keep="units")
    with pytest.raises(b.InputError, match="different gold"):
        b.compare(FIXTURES / "runs" / "segments-format-1.run", other)
