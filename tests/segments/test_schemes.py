import itertools
import random

import numpy as np
import pytest
import seqeval.scheme
from seqeval.metrics import classification_report
from seqeval.metrics.sequence_labeling import get_entities

from biotester import InputError, score_tags
from tests.support import label_counts, random_tags

STRICT = {"iob1": "BIO", "iob2": "BIO", "ioe2": "IEO", "iobes": "BIESO", "bilou": "BILUO"}


def counted(gold, predicted, decode):
    sides = [{(n, *segment) for n, tags in enumerate(side) for segment in decode(tags)} for side in (gold, predicted)]
    sides.append(sides[0] & sides[1])
    return {kind: tuple(sum(s[1] == kind for s in side) for side in sides) for _, kind, _, _ in sides[0] | sides[1]}


@pytest.mark.parametrize("seed", range(20))
def test_lenient_counts_equal_seqevals(seed):
    gold, predicted = random_tags(random.Random(seed), ["BIO", "BIESO", "BIESLUO"][seed % 3])

    def decode(tags):
        return get_entities([{"L": "E", "U": "S"}.get(tag[0], tag[0]) + tag[1:] for tag in tags])

    assert label_counts(score_tags(gold, predicted)) == counted(gold, predicted, decode)


@pytest.mark.parametrize("scheme", STRICT)
@pytest.mark.parametrize("seed", range(5))
def test_strict_counts_equal_seqevals(scheme, seed):
    gold, predicted = random_tags(random.Random(seed), STRICT[scheme], ("A", "B"), sentences=300)

    def decode(tags):
        return [
            (e.tag, e.start, e.end)
            for e in seqeval.scheme.Tokens(tags, getattr(seqeval.scheme, scheme.upper())).entities
        ]

    assert label_counts(score_tags(gold, predicted, scheme)) == counted(gold, predicted, decode)


def test_averages_equal_seqevals():
    gold, predicted = random_tags(random.Random(1))
    ours, theirs = score_tags(gold, predicted).to_dict(), classification_report(gold, predicted, output_dict=True)
    for key, name in (("overall", "micro avg"), ("macro", "macro avg"), ("weighted", "weighted avg")):
        wanted = [theirs[name][metric] for metric in ("precision", "recall", "f1-score")]
        assert [ours[key][metric] for metric in ("precision", "recall", "f1")] == pytest.approx(wanted)
    assert ours["token_accuracy"] == np.mean(np.concatenate(gold) == np.concatenate(predicted))


def test_every_valid_ioe1_sequence_gives_its_segments():
    for segments in itertools.product([("A", 1), ("A", 2), ("B", 1), ("B", 2), (None, 1)], repeat=4):
        tags = []
        for (kind, length), (following, _) in zip(segments, [*segments[1:], (None, 0)], strict=True):
            tags += [f"I-{kind}"] * (length - 1) + [f"{'E' if following == kind else 'I'}-{kind}"] if kind else ["O"]
        result = score_tags([tags], [tags], "ioe1").to_dict()
        assert result["overall"]["gold"] == sum(kind is not None for kind, _ in segments), tags
        assert not result["notices"] or set(tags) == {"O"}


def test_lbj_loses_a_segment_after_a_type_with_the_same_suffix():
    gold, predicted = [["B-ADVP", "B-VP", "I-VP"]], [["B-ADVP", "I-VP", "I-VP"]]
    assert label_counts(score_tags(gold, predicted))["VP"] == (1, 1, 1)
    assert label_counts(score_tags(gold, predicted, "lbj"))["VP"] == (1, 0, 0)


def test_lbj_takes_other_prefixes_for_outside_and_says_so():
    result = score_tags([["S-A", "B-A"]], [["B-A", "B-A"]], "lbj")
    assert label_counts(result) == {"A": (1, 2, 1)}
    assert "1 gold and 0 predicted tags" in result.notices[0]


@pytest.mark.parametrize(
    ("scheme", "gold", "predicted", "fate", "wanted"),
    [
        ("lenient", "B-A I-B O I-A", "O I-A O O", "repaired", (2, 1)),
        ("lenient", "B-A E-A S-A O", "B-A I-A O E-A", "repaired", (0, 2)),
        ("lenient", "I-A E-A E-A O", "I-A I-A O O", "repaired", (0, 1)),
        ("iob2", "B-A I-A O O", "I-A I-A O I-B", "discarded", (0, 2)),
        ("iobes", "B-A O S-A O", "B-A E-A O O", "discarded", (1, 0)),
    ],
)
def test_ill_formed_transitions_are_counted_for_each_side(scheme, gold, predicted, fate, wanted):
    result = score_tags([gold.split()], [predicted.split()], scheme)
    assert "{}: {} in gold, {} in predicted".format(fate, *wanted) in result.notices[0]


def test_a_type_named_o_is_not_the_null_label():
    assert score_tags([["B-O", "B-A"]], [["O", "B-A"]]).get_overall_stats()[1] == 0.5


def test_many_types_and_one_long_sentence():
    tags = [f"B-T{i % 700}" for i in range(100_000)]
    assert label_counts(score_tags([tags], [tags[::-1]]))["T0"] == (143, 143, 0)


def test_other_containers_and_empty_sentences():
    result = score_tags(iter([np.array(["B-A", "I-A"]), ()]), [("b-A", "i-A"), []])
    assert label_counts(result) == {"A": (1, 1, 1)}


@pytest.mark.parametrize(
    ("gold", "predicted", "words"),
    [
        (["B-A", "O"], ["B-A", "O"], "flat list"),
        ([["O"], ["O", 3]], [["O"], ["O", "O"]], "sentence 2, token 2 of gold: 3 is no tag.*label_names"),
        ([["O"]], [[""]], "token 1 of predicted: the tag is empty"),
        ([["O"]], [[None]], "None is no tag"),
        ([["O"]], [[["O"]]], "is no tag"),
        ([["O"]], [["NN"]], "'NN' is no tag"),
        ([["O"]], [["B-A\n"]], "is no tag"),
        ([["O", "O"]], [["O"]], "sentence 1: gold has 2 tags but predicted has 1"),
        ([["O"], ["O"]], [["O"]], "gold has 2 sentences but predicted has 1"),
        ([], [], "nothing to score"),
    ],
)
def test_bad_lists(gold, predicted, words):
    with pytest.raises(InputError, match=words):
        score_tags(gold, predicted)


def test_a_prefix_outside_the_scheme_is_refused():
    with pytest.raises(InputError, match="'S-A' is no iob2 tag"):
        score_tags([["S-A"]], [["O"]], "IOB2")
