"""Stored labels against scikit-learn, in the files that users save."""

import io
import json
import random

import pandas as pd
import pytest
from sklearn.metrics import precision_recall_fscore_support
from sklearn.preprocessing import MultiLabelBinarizer

import biotester as b

GOLD = ["Cause(e1,e2)", "not related", "Cause(e2,e1)", "Part(e1,e2)", "not related"]
PREDICTED = ["Cause(e1,e2)", "Part(e1,e2)", "Cause(e1,e2)", "Part(e1,e2)", "not related"]


def assert_agrees(scores, gold, predicted, labels=None):
    for key, average in ("overall", "micro"), ("macro", "macro"), ("weighted", "weighted"):
        wanted = precision_recall_fscore_support(gold, predicted, labels=labels, average=average, zero_division=0)
        assert [scores[key][name] for name in ("precision", "recall", "f1")] == pytest.approx(wanted[:3])


@pytest.mark.parametrize("seed", range(8))
def test_labels_and_sets_agree_with_scikit_learn(seed):
    rng = random.Random(seed)
    gold, predicted = (rng.choices(names, k=40) for names in ("abcn", "bcdn"))
    order = rng.sample(range(40), 40)
    by_id = {row: predicted[row] for row in order if predicted[row] != "n"}
    scores = b.score_labels(dict(enumerate(gold)), by_id, nulls="n").to_dict()
    assert_agrees(scores, gold, predicted, sorted({*gold, *predicted} - {"n"}))
    gold, predicted = ([rng.sample(names, rng.randrange(4)) for _ in range(40)] for names in ("abcd", "bcde"))
    flags = MultiLabelBinarizer().fit(gold + predicted).transform
    assert_agrees(b.score_labels(gold, predicted).to_dict(), flags(gold), flags(predicted))


def test_merged_directions_share_a_row_but_must_be_right():
    gold = ["A(e1,e2)", "A(e2,e1)", "B(e1,e2)", "Other"]
    result = b.score_labels(gold, ["A(e1, e2)", "A(e1,e2)", "Other", "C(e1,e2)"], merge_directions=True, keep="errors")
    scores = result.to_dict()
    assert {name: row["f1"] for name, row in scores["labels"].items()} == {"A": 0.5, "B": 0, "C": 0}
    assert scores["macro"]["f1"] == 0.25 and result.to_text().endswith("task 8: 25.000\n")
    assert [miss.kind for miss in result.errors] == ["wrong direction", "wrong label", "wrong label"]


def table(labels, separator="\t", heading="", quote=""):
    rows = [f"r{n}{separator}{quote}{label}{quote}\n" for n, label in enumerate(labels)]
    return heading + "".join(rows if labels is GOLD else rows[::-1])


def frame(labels, name="label"):
    return pd.DataFrame({name: labels})


FILES = {
    "lines.txt": lambda labels: "\n".join(labels),
    "crlf.txt": lambda labels: "\ufeff" + "\r\n\r\n".join(labels) + " \r\n",
    "heading.txt": lambda labels: "\n".join(["Label", *labels]),
    "unquoted.csv": lambda labels: "\n".join(labels),
    "column.csv": lambda labels: frame(labels).to_csv(index=False),
    "pandas.csv": lambda labels: frame(labels).to_csv(),
    "bare.tsv": table,
    "headed.tsv": lambda labels: table(labels, heading="ID\tRelation\n"),
    "titled.tsv": lambda labels: table(labels, heading="Run of Monday\n\nid\tlabel\n"),
    "glue.tsv": lambda labels: table(labels, heading="index\tsentiment\n"),
    "bare.csv": lambda labels: table(labels, ",", quote='"'),
    "commas.txt": lambda labels: table(labels, ",", "id,label\n", '"'),
    "bars.txt": lambda labels: table(labels, "|"),
    "table.md": lambda labels: (
        "| id | label |\n|---|:--:|\n" + "".join(f"| {n} | {x} |\n" for n, x in enumerate(labels))
    ),
    "excel.csv": lambda labels: table(labels, ";", "id;label\n") + ";\n",
    "rows.jsonl": lambda labels: "".join(json.dumps({"id": n, "label": x}) + "\n" for n, x in enumerate(labels)),
    "list.json": json.dumps,
    "columns.json": lambda labels: json.dumps({"labels": labels}),
    "pandas.json": lambda labels: frame(labels).to_json(),
    "unnamed.csv": lambda labels: pd.Series(labels).to_csv(index=False),
    "files.csv": lambda labels: table(labels, ",", "filename,diagnosis\n", '"'),
    "documents.tsv": lambda labels: "doc_id\tlabel\n" + "".join(f"d1\t{label}\n" for label in labels),
    "indented.json": lambda labels: json.dumps([{"id": n, "relation": x} for n, x in enumerate(labels)], indent=1),
    "by-id.json": lambda labels: json.dumps({f"r{n}": label for n, label in enumerate(labels)}),
}


@pytest.mark.parametrize("name", FILES)
def test_files_as_users_save_them(write, name):
    found = b.score_labels(write(f"gold/{name}", FILES[name](GOLD)), write(f"system/{name}", FILES[name](PREDICTED)))
    assert found.to_text() == b.score_labels(GOLD, PREDICTED).to_text()


def test_both_sides_in_one_table_a_workbook_or_a_frame(tmp_path):
    both = pd.DataFrame({"text": list("vwxyz"), "source": list("aabbb"), "label": GOLD, "prediction": PREDICTED})
    both.to_csv(tmp_path / "both.csv"), both.to_excel(tmp_path / "both.xlsx", index=False)
    for given in (both, tmp_path / "both.csv", tmp_path / "both.xlsx"):
        result = b.score_labels(given, keep="errors", slice="field:source")
        assert result.to_text() == b.score_labels(GOLD, PREDICTED).to_text()
        assert [miss.text for miss in result.errors] == ["w", "x"]
        assert result.to_dict()["slices"]["field:source"]["a"]["accuracy"] == 0.5
    assert b.score_labels(tmp_path / "both.csv", tmp_path / "both.csv").f1 == result.f1


@pytest.mark.parametrize(
    "cell", ['["1", "2"]', "['1' '2']", "{'2', '1'}", "[1 2]", "('2', '1')", "(1, 2)", "[np.int64(1), np.int64(2)]"]
)
def test_a_set_as_python_and_numpy_print_it(write, cell):
    assert b.score_labels([[1, 2], []], write("p.tsv", f"id\tlabels\n7\t{cell}\n8\tset()\n")).f1 == 1


def test_brackets_around_bare_names_make_sets_only_if_every_label_has_them(write):
    files = write("g", "[I10, E11]\n[J45]\n[I10]\n"), write("p", "[E11, I10]\n[J45, R05]\n[I10]\n")
    assert b.score_labels(*files).f1 == pytest.approx(8 / 9)
    assert list(b.score_labels(*[write("g", "[CLS]\nword\n")] * 2).to_dict()["labels"]) == ["[CLS]", "word"]


def test_labels_of_several_words_are_no_sets():
    labels = ["positive", "very positive", "e1 causes e2", "e2 causes e1"]
    assert b.score_labels(labels, labels).f1 == 1


def test_a_heading_with_unknown_names_is_never_scored(write):
    both = write("both.csv", "human,chat\n" + "a,a\nb,a\n" * 3)
    with pytest.raises(b.InputError, match="--gold-key human --predicted-key chat"):
        b.score_labels(both, gold_key=1, predicted_key=2)
    assert b.score_labels(both, gold_key="human", predicted_key="chat").f1 == 0.5


def test_a_name_above_numbers_is_a_heading_and_a_label_may_start_like_an_id(write):
    assert b.score_labels(write("g", "mood\n1\n0\n"), write("p", "mood\n1\n1\n"), nulls=0).precision == 0.5
    assert b.score_labels(write("g", "T1 stage\nT2 stage\n"), write("p", "T2 stage\nT1 stage\n")).f1 == 0


def test_ids_with_spaces_between_and_sets_in_cells(write):
    assert b.score_labels(write("g.txt", "1 a\n2 b\n3 a\n"), write("p.txt", "3 a\n2 a\n1 a\n")).get_recall("a") == 1
    assert b.score_labels(write("g.txt", "1: a\n2: b\n"), write("p.txt", "2: b\n1: a\n")).f1 == 1
    sets = write("sets.csv", pd.DataFrame({"gold": [["a", "b"], []], "predicted": [["b"], ["c"]]}).to_csv())
    assert b.score_labels(sets).f1 == 0.5


@pytest.mark.parametrize(
    ("gold", "predicted", "message"),
    [
        ("a\nb\n", "a\n\n", "has 2 labels, but .*p has 1"),
        ("1\ta\n2\tb\n", "1\ta\n", "no prediction for 1 gold row: 2"),
        ("1\ta\n2\tb\n", "1\ta\n2\tb\n2\ta\n", "p, line 3: an earlier row has the id '2'"),
        ("1\ta\n", "1\ta\n7\tb\n", "7.*--allow extra-documents"),
        ("1\ta\n2\tb\n", "1\ta\n2\t\n", "p, line 2: found '' where a label"),
        ("yes\nno\n", "yes\nNo\n", "the label No, which the gold has only as no"),
        ("1\n0\n", "1.0\n0.0\n", "the same whole numbers"),
        ("yes\nno\n", "1\n0\n", "Write the same names"),
        ("1\n0\n", "0.8\n0.3\n", "Write the same names"),
        ("[1, 0]\n[0, 1]\n", "[1, 0]\n[1, 1]\n", "a list of the labels that apply"),
        ("1\ta\n2\tb\n", "1\ta\t0.9\n2\tb\t0.8\n", "3 columns and no heading.*--predicted-key"),
        ("1\ta\n2\tb\n", "id\tlabel\tmodel_output_a\n1\ta\tb\n2\tb\tb\n", "unclear which column holds the predictions"),
        ("1\ta\n2\tb\n", "id\tlabel\tbert\tscore\n1\ta\tb\t.2\n2\tb\tb\t.3\n", "which column holds the predictions"),
        ("mood\n" + "a\nb\n" * 5, "mood\n" + "a\n" * 10, "--gold-key mood --predicted-key mood"),
        ("text\tlabel\nx\ta\ny\tb\n", "text\tlabel\ny\tb\nx\ta\n", "the column 'text' has another order"),
        ("a;b\nc\n", "b;a\nc\n", "seems to be a set of labels"),
        ("a|b\nc\n", "b|a\nc\n", "seems to be a set of labels"),
        ("a b\na\n", "b a\na\n", "seems to be a set of labels"),
        ("__label__a __label__b\n", "__label__c\n", "seems to be a set of labels"),
        ("hadm_id,label\n1,a\n1,b\n2,c\n", "hadm_id,label\n1,b\n2,c\n2,d\n", "line 3 has the id '1'.*with a list"),
        ("id,label\nx,a\ny,b\n", "name,label\ny,b\nx,a\n", "the column 'name' has another order"),
        ("1\ta\n2\tb\n", "0\ta\n1\tb\n", "differ by one"),
        ("id,label\n1,A(e1,e2)\n", "id,label\n1,A(e1,e2)\n", "Put each label in double quotes"),
        ("label\n[1 0 1]\n", "label\n[1 1 1]\n", "a list of the labels that apply"),
        ("\tlabel\n0\ta\n1\tb\n", "\tlabel\n1\tb\n0\ta\n", "head it `id`"),
        ("a\tb\nb\tb\n", None, "--gold-key and --predicted-key"),
        ("id\tlabel\n1\ta\n", None, "name a second file"),
    ],
)
def test_what_is_unclear_is_refused(write, gold, predicted, message):
    with pytest.raises(b.InputError, match=message):
        b.score_labels(write("g", gold), predicted and write("p", predicted))


def test_the_advice_gives_the_right_number(write, cli):
    both = write("both", "a\tb\nb\tb\n")
    printed = cli("labels", both, "--gold-key", 1, "--predicted-key", 2, "--format", "json").stdout
    assert json.loads(printed)["labels"]["b"]["precision"] == 0.5
    assert b.score_labels(write("g", "2\tb\n1\ta\n"), write("p", "1\ta\t0.9\n2\tb\t0.8\n"), predicted_key="2").f1 == 1


@pytest.mark.parametrize("form", ["{label}\n", "r{n}\t{label}\n", '{{"id": {n}, "label": "{label}"}}\n'])
def test_a_pipe_gives_the_files_result(cli, write, form):
    gold, predicted = (
        "".join(form.format(n=n, label=each) for n, each in enumerate(side)) for side in (GOLD, PREDICTED)
    )
    files = write("gold", gold), write("predicted", predicted)
    assert cli("labels", files[0], "-", stdin=predicted).stdout == b.score_labels(*files).to_text()


def test_a_pipe_has_a_limit(monkeypatch):
    monkeypatch.setattr("biotester.files.text.MAX_PIPED_BYTES", 4)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"a\nb\nc\n")))
    with pytest.raises(b.InputError, match="Save it as a file"):
        b.score_labels(["a", "b", "c"], "-")
