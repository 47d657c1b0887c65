"""Expected tables are LBJ 2.8.2's for the same pairs."""

import pytest

from biotester import InputError, TestDiscrete


def filled(nulls, *pairs):
    result = TestDiscrete()
    for null in nulls:
        result.add_null(null)
    for prediction, label, times in pairs:
        for _ in range(times):
            result.report_prediction(prediction, label)
    return result


def test_without_nulls_there_is_no_overall_row():
    result = filled("", ("A", "A", 1), ("B", "A", 1), ("B", "B", 3))
    assert result.to_text().splitlines() == [
        " Label   Precision Recall    F1   LCount PCount",
        "-" * 47,
        "A          100.000  50.000 66.667      2      1",
        "B           75.000 100.000 85.714      3      4",
        "-" * 47,
        "Accuracy    80.000    -      -      -         5",
    ]
    assert result.get_overall_stats(2) == (0.8,) * 4
    assert result.get_f(2, "A") == pytest.approx(5 / 9)


def test_ties_round_up_and_an_absent_null_draws_one_rule():
    lines = filled("O", ("A", "A", 1), ("B", "A", 63)).to_text().splitlines()
    assert lines[2] == "A          100.000  1.563 3.077     64      1"
    assert [line[0] for line in lines] == [*" -AB-OA"]


def test_large_counts_are_plain():
    result = filled("O")
    result.counts["A"] = dict.fromkeys(("gold", "predicted", "correct"), 30_000_000)
    assert result.to_text().splitlines()[2].split() == ["A", *["100.000"] * 3, "30000000", "30000000"]


def test_labels_sort_by_code_unit():
    assert filled("", ("\uff21", "\U0001f600", 1), ("a", "Z", 1)).get_all_classes() == [
        "Z",
        "a",
        "\U0001f600",
        "\uff21",
    ]


def test_getters_and_merging():
    result = filled("O", ("A", "O", 1))
    result.report_all(filled("X", ("A", "A", 1), ("O", "B", 2)))
    assert (result.get_labels(), result.get_predictions()) == (["A", "B", "O"], ["A", "O"])
    assert (result.get_labeled("B"), result.get_predicted("A"), result.get_correct("A")) == (2, 2, 1)
    assert (result.get_precision("B"), result.get_recall("A"), result.get_f1("none")) == (0, 1, 0)
    assert result.is_null("O")
    assert not result.is_null("X")
    result.remove_null("O")
    assert not result.has_nulls()
    with pytest.raises(InputError, match="different rules"):
        result.merge(filled("O"))


@pytest.mark.parametrize("label", [1, "", None])
def test_what_is_no_label_is_refused(label):
    with pytest.raises(InputError, match="no label"):
        TestDiscrete().report_prediction(label, "A")
