import random

import pytest
from seqeval.metrics.sequence_labeling import get_entities

import biotester as b
from tests.support import label_counts, random_tags


def run(tester, gold, predicted, **options):
    pairs = zip(gold, predicted, strict=True)
    sentences = [[b.Token("w", label=g, prediction=p) for g, p in zip(*pair, strict=True)] for pair in pairs]
    return tester(b.StoredPrediction(), b.TokenLabel(), sentences, **options).test()


class Same(b.BIOTester):
    def induce_segments(self, tags):
        return super().induce_segments(tags)


class Equal(b.BIOTester):
    def segments_match(self, gold, predicted):
        return gold == predicted


class Touching(b.BIOTester):
    def segments_match(self, gold, predicted):
        return gold.start < predicted.end and predicted.start < gold.end


@pytest.mark.parametrize("seed", range(4))
def test_sentence_by_sentence_counts_equal_the_arrays(seed):
    sides, scheme = random_tags(random.Random(seed)), ["lenient", "iob2"][seed % 2]
    arrays, *others = (run(tester, *sides, scheme=scheme, keep="errors") for tester in (b.BIOTester, Same, Equal))
    for result in others:
        assert result.counts == arrays.counts
        assert [miss.to_dict() for miss in result.errors] == [miss.to_dict() for miss in arrays.errors]


def test_own_tags_may_make_nested_segments():
    class Levels(b.BIOTester):
        def induce_segments(self, tags):
            levels = zip(*(tag.split("+") for tag in tags), strict=True)
            return [segment for level in levels for segment in b.tags_to_segments(level)]

    result = run(Levels, [["B-ORG+O", "I-ORG+B-LOC"]], [["B-ORG+O", "I-ORG+B-PER"]], keep="errors")
    assert label_counts(result) == {"ORG": (1, 1, 1), "LOC": (1, 0, 0), "PER": (0, 1, 0)}
    assert [(miss.kind, miss.gold_span) for miss in result.errors] == [("wrong type", (1, 2))]


def test_own_matching_is_one_to_one_and_no_rate_passes_1():
    gold, predicted = [["B-A", "I-A", "I-A", "B-B"]], [["B-C", "B-C", "B-C", "I-C"]]
    assert label_counts(run(Touching, gold, predicted)) == {"A": (1, 1, 1), "B": (1, 1, 1), "C": (0, 1, 0)}
    assert (
        run(Touching, gold, predicted).to_dict()["overall"]["correct"]
        == b.score_tags(gold, predicted, match=True).counts[""]["overlap"]
    )


def test_such_runs_are_under_other_rules():
    tags = [["B-A"]]
    with pytest.raises(b.InputError, match="overridden_by: None against Touching"):
        b.compare(run(b.BIOTester, tags, tags, keep="units"), run(Touching, tags, tags, keep="units"))
    with pytest.raises(b.InputError, match="--match"):
        run(Touching, tags, tags, match=True)
    with pytest.raises(b.PluginError, match=r"induce_segments.*sentence 1.*\(0, 2, 'A'\) is no segment of 1 tokens"):
        run(type("Long", (b.BIOTester,), {"induce_segments": lambda *_: [(0, 2, "A")]}), tags, tags)


@pytest.mark.parametrize("scheme", ["lenient", "lbj", "iob1", "iob2", "ioe1", "ioe2", "iobes", "bilou"])
def test_segments_are_seqevals_and_go_to_tags_and_back(scheme):
    for tags in random_tags(random.Random(scheme), "BIIOES", "AB", 200)[0]:
        segments = b.tags_to_segments(tags)
        assert segments == [(start, last + 1, kind) for kind, start, last in get_entities(tags)]
        assert b.tags_to_segments(b.segments_to_tags(segments[::-1], len(tags), scheme), scheme) == segments


def test_overlapping_segments_cannot_be_tags():
    with pytest.raises(b.InputError, match="overlaps another"):
        b.segments_to_tags([(0, 2, "A"), (1, 2, "B")], 3)
