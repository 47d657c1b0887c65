"""Coreference against the metrics' definitions, worked out pair by pair."""

import gzip
import json
import random
from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

import biotester as b
from biotester.coreference.assignment import largest_sum
from tests.support import FIXTURES

GOLD, SYSTEM = FIXTURES / "coreference" / "gold.conll", FIXTURES / "coreference" / "system.jsonl"


def best(worths):
    matrix = np.array(worths, float).reshape(len(worths), -1) if worths else np.zeros((0, 0))
    return matrix[linear_sum_assignment(matrix, maximize=True)].sum()


def links(chains):
    return {pair for chain in chains for pair in combinations(sorted(chain), 2)}


def recall_counts(ours, theirs):
    """Each metric's numerator and denominator for one document, with `ours` as the gold."""
    mentions, other = set().union(*ours), set().union(*theirs)

    def partner(mention):
        return next((chain for chain in theirs if mention in chain), set())

    def resolved(chain):
        return len(links([chain]) & links(theirs)) / len(links([chain])) if len(chain) > 1 else chain in theirs

    parts = sum(len({frozenset(partner(mention) or {mention}) for mention in chain}) for chain in ours)
    non_links = [set(combinations(sorted(each), 2)) - links(side) for each, side in ((mentions, ours), (other, theirs))]
    return {
        "mentions": (len(mentions & other), len(mentions)),
        "muc": (len(mentions) - parts, len(mentions) - len(ours)),
        "bcubed": (sum(len(chain & partner(m)) / len(chain) for chain in ours for m in chain), len(mentions)),
        "ceafm": (best([[len(g & s) for s in theirs] for g in ours]), len(mentions)),
        "ceafe": (best([[2 * len(g & s) / (len(g) + len(s)) for s in theirs] for g in ours]), len(ours)),
        "lea": (sum(len(chain) * resolved(chain) for chain in ours), len(mentions)),
        "links": (len(links(ours) & links(theirs)), len(links(ours))),
        "non-links": (len(non_links[0] & non_links[1]), len(non_links[0])),
    }


def oracle(documents):
    rows, totals = {}, {}
    sides = [[recall_counts(*pair[::step]) for pair in documents] for step in (1, -1)]
    for name in sides[0][0]:
        sums = [np.sum([counts[name] for counts in side], axis=0) for side in sides]
        recall, precision = (part / whole if whole else 0 for part, whole in sums)
        f1 = 2 * precision * recall / (precision + recall) if precision + recall else 0
        rows[name], totals[name] = {"precision": precision, "recall": recall, "f1": f1}, sums[0][1]
    kinds = [row for name in ("links", "non-links") for row in [rows.pop(name)] if totals[name]]
    rows["blanc"] = {name: np.mean([row[name] for row in kinds] or [0]) for name in rows["muc"]}
    return rows


def random_chains(rng, spans):
    chains, count = {}, rng.randint(1, 5)
    for span in rng.sample(spans, rng.randint(1, len(spans))):
        chains.setdefault(rng.randrange(count), set()).add(span)
    return list(chains.values())


def as_conll(documents, size, separator="|"):
    lines = []
    for number, chains in enumerate(documents):
        lines.append(f"#begin document (d); part {number:03}")
        mentions = [(first, last, label) for label, chain in enumerate(chains) for first, last in chain]
        for at in range(size):
            ends = [f"{label})" for first, last, label in mentions if first < last == at]
            whole = [f"({label})" for first, last, label in mentions if first == last == at]
            starts = [f"({label}" for first, last, label in mentions if at == first < last]
            lines.append(f"d\t0\t{at}\tw{at}\t{separator.join(ends + starts + whole) or '-'}")
        lines.append("#end document")
    return "\n".join(lines) + "\n"


@pytest.mark.parametrize("seed", range(60))
def test_every_metric_follows_its_definition(seed, write):
    rng = random.Random(seed)
    spans = [(0, 0), (0, 3), (1, 2), (2, 2), (3, 3), (4, 7), (4, 5), (5, 5), (6, 7), (7, 7)][: rng.randint(1, 10)]
    documents = [(random_chains(rng, spans), random_chains(rng, spans)) for _ in range(rng.randint(1, 3))]
    gold = write("gold", as_conll([pair[0] for pair in documents], 8, rng.choice(["|", ""])))
    rows = [{"doc_key": f"d_{n}", "clusters": list(map(sorted, pair[1]))} for n, pair in enumerate(documents)]
    predicted = write("predicted", "".join(json.dumps(row) + "\n" for row in rows[::-1]))
    if no_singletons := seed % 3 == 0 and any(len(chain) > 1 for chain in documents[0][0]):
        documents = [[[chain for chain in side if len(chain) > 1] for side in pair] for pair in documents]
    scores, wanted = b.score_coreference(gold, predicted, no_singletons=no_singletons).to_dict(), oracle(documents)
    assert scores["labels"] == {name: pytest.approx(row) for name, row in wanted.items()}
    assert scores["overall"]["f1"] == pytest.approx(np.mean([wanted[n]["f1"] for n in ("muc", "bcubed", "ceafe")]))


@pytest.mark.parametrize("seed", range(30))
def test_the_pairing_is_the_best_one(seed):
    rng = np.random.default_rng(seed)
    shape = rng.integers(1, 60, 2)
    worths = (rng.random(shape) if seed % 2 else rng.integers(1, 4, shape)) * (rng.random(shape) < rng.random() ** 2)
    sparse = [{column: worth for column, worth in enumerate(row) if worth} for row in worths.tolist()]
    assert largest_sum(sparse) == pytest.approx(best(worths.tolist()))


def test_errors_show_the_mentions_of_their_chains():
    errors = b.score_coreference(GOLD, SYSTEM, keep="errors").errors
    assert Counter(miss.kind for miss in errors) == {"split chain": 2, "merged chain": 1, "spurious mention": 1}
    assert (errors[0].gold, errors[0].predicted, errors[0].text) == (
        "{Ada Quill (0-1), She (9), her (16)}",
        "{Ada Quill (0-1), She (9)} {her (16)}",
        "her",
    )


SAVED = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "spaces": lambda text: text.replace("\t", "   ").encode(),
    "trailing tabs": lambda text: text.replace("\n", "\t\n").encode(),
    "comments": lambda text: ("# made today\n" + text.replace("\n\n", "\n# a sentence\n \n")).encode(),
    "spaced marks": lambda text: text.replace("#begin", "# begin").replace("#end", "# END").encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
}


@pytest.mark.parametrize("how", SAVED)
def test_a_file_as_users_save_it(write, how):
    saved = write("gold", SAVED[how](GOLD.read_text()))
    assert b.score_coreference(saved, SYSTEM).to_dict() == b.score_coreference(GOLD, SYSTEM).to_dict()
    assert b.CoreferenceParser(saved).next().sentences == b.CoreferenceParser(GOLD).next().sentences


def test_a_folder_of_conll_files_and_a_document_of_many_blocks(write):
    chains = [{(at, at), (at + 1, at + 2)} for at in range(0, 60_000, 30)]
    text = "#begin document long\n" + "".join(
        f"d 0 {at} word {dict(enumerate(['({})', '({}', '{})'])).get(at % 30, '-').format(at // 30)}\n"
        for at in range(60_000)
    )
    folder = write("gold/deep/a.v4_gold_conll", text + "#end document\n").parents[1]
    predicted = write("p.jsonl", json.dumps({"doc_key": "long", "clusters": list(map(sorted, chains))}))
    assert b.score_coreference(folder, predicted).f1 == 1
    with pytest.raises(b.InputError, match=r"line 60002: the mention that `\(9` opens"):
        b.score_coreference(write("bad", text + "d 0 1 word (9\n#end document\n"), predicted)


def document(*fields, name="d"):
    return (
        f"#begin document {name}\n"
        + "".join(f"{n} w{n} {field}\n" for n, field in enumerate(fields))
        + "#end document\n"
    )


SOUND = document("(1)", "-", "(1)")
REFUSED = [
    (document("(1", "-", "(1)"), r"predicted, line 2: .*never closed"),
    (document("(1)", "1)", "-"), r"predicted, line 3: .*none of that chain is open"),
    (document("(1)", "NN", "-"), r"predicted, line 3: its last field is 'NN'"),
    (document("(1)", "(1)||(2)", "-"), r"predicted, line 3: its last field"),
    (SOUND.removesuffix("#end document\n"), r"predicted, line 1: this document is never ended"),
    ("My system\n" + SOUND, r"predicted, line 1: 'My system' is outside any document"),
    (SOUND * 2, r"predicted, line 6: an earlier document has the id 'd'"),
    (document("(1)", "(1)"), r"'d' has 3 tokens at .*gold, line 1, but 2 at"),
    (document("(1)", "-", "(1)", name="e"), "no predicted document has the id"),
    (SOUND + document("-", name="e"), "--allow extra-documents"),
    (document("(1)|(2)", "(2)", "(1)"), "--allow shared-mentions"),
    (SOUND.replace(" w", " x"), "--allow other-words"),
    ('{"doc_key": "d", "clusters": [[[0, 3]]]}', r"predicted, line 1: the mention \[0, 3\] is past the 3 tokens"),
    ('{"doc_key": "d", "clusters": [[[-1, 0]]]}', "has the offset -1"),
    ('{"doc_key": "d", "clusters": [[[2, 1]]]}', "ends before it starts"),
    ('{"doc_key": "d", "clusters": [[0, 1]]}', "cannot be read"),
    ('{"doc_key": "d", "chains": []}', "no row has `predicted_clusters` or `clusters`"),
    ("# global.Entity = eid\n1\tw\t_\t_\t_\t_\t_\t_\t_\t_\n", "CorefUD"),
    ('{"doc_key": "d", "clusters": [], "pred_clusters": []}', "Put the predictions under `predicted_clusters`"),
    ('{"doc_key": "d", "clusters": [], "tokens": ["w", "##0"]}', "has 3 tokens"),
    ("\n", "holds no documents"),
]


@pytest.mark.parametrize(("predicted", "message"), REFUSED)
def test_bad_input_is_refused_with_its_place(write, predicted, message):
    with pytest.raises(b.InputError, match=message):
        b.score_coreference(write("gold", SOUND), write("predicted", predicted))


def test_a_systems_clusters_are_never_taken_for_the_gold_beside_them(write):
    both = write("both", '{"doc_key": "d", "gold_clusters": [[[0, 0], [1, 1]]], "clusters": [[[0, 0], [2, 2]]]}')
    with pytest.raises(b.InputError, match="Put the gold under `clusters`"):
        b.score_coreference(both, both)


def test_a_shared_mention_stays_in_the_chain_that_a_field_starts_with_one_token(write):
    predicted = write("predicted", document("(2|(1)", "2)", "(2)|(1)|(1)"))
    result = b.score_coreference(write("gold", SOUND), predicted, allow="shared-mentions")
    assert result.to_dict()["labels"]["muc"]["f1"] == 1
    assert any("left out 1 mention that a chain repeats" in notice for notice in result.notices)


def test_a_row_without_predictions_never_falls_back_to_its_gold(write):
    rows = [{"doc_key": key, "clusters": [[[0, 0], [1, 1]]]} for key in "ab"]
    rows[0]["predicted_clusters"] = rows[0]["clusters"]
    both = write("both.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
    assert b.score_coreference(both, both).to_dict()["labels"]["muc"]["recall"] == 0.5


def anafora(*chains):
    spans = {"a": "0,3", "b": "8,11;14,16", "c": "20,23"}
    entities = "".join(
        f"<entity><id>{key}</id><span>{span}</span><type>M</type></entity>" for key, span in spans.items()
    )
    relations = "".join(
        f"<relation><id>r{first}</id><type>Identical</type><properties><FirstInstance>{first}</FirstInstance>"
        + "".join(f"<Coreferring_String>{key.strip()}</Coreferring_String>" for key in rest)
        + "</properties></relation>"
        for first, *rest in chains
    )
    return f"<data><annotations>{entities}{relations}</annotations></data>"


def test_anaforas_chains_stored_and_live(write):
    gold, system = (write(f"{side}/n/n.xml", anafora(chain)).parents[1] for side, chain in (("g", "abc"), ("s", "ab ")))
    assert b.score_coreference(gold, system).to_dict()["labels"]["muc"] == pytest.approx(
        {"precision": 1, "recall": 0.5, "f1": 2 / 3}
    )
    assert b.CoreferenceTester(b.GoldChains(), b.GoldChains(), b.CoreferenceParser(gold)).test().f1 == 1
    with pytest.raises(b.InputError, match=r"n\.xml: the chain ra names 'z'"):
        b.score_coreference(gold, write("z/n/n.xml", anafora("az")).parents[1])
    with pytest.raises(b.InputError, match="the other side must be such folders too"):
        b.score_coreference(gold, SYSTEM)


def test_a_java_classifier(cli, write, java_families):
    gold = write("gold", document("(1)", "-", "(1)").replace("w2", "w0"))
    plugins = "demo.Repeats", "biotester.GoldChains", "biotester.CoreferenceParser", gold
    done = cli(*plugins, "--tester", "coreference", "--classpath", java_families["lbj2"], "--format", "json")
    rows = json.loads(done.stdout)["labels"]
    assert (rows["muc"]["f1"], rows["mentions"]["precision"]) == (1, 2 / 3)
