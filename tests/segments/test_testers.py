import pytest
from sklearn.metrics import precision_recall_fscore_support

from biotester import (
    BIOTester,
    BiotesterError,
    Classifier,
    CoNLLOutputParser,
    CoNLLParser,
    DiscreteTester,
    InputError,
    Labeler,
    Parser,
    PluginError,
    Rules,
    StoredPrediction,
    Tester,
    Token,
    TokenLabel,
    score_conll,
)
from tests.support import NEWS, STORED, TAGGED

WANTED = score_conll(TAGGED).counts


class BySentence(Classifier):
    batch_size = 4

    def __init__(self):
        self.calls = []

    def tag_sentences(self, sentences):
        self.calls.append(len(sentences))
        return [[token.prediction for token in sentence] for sentence in sentences]


class ByBatch(Classifier):
    def classify_batch(self, tokens):
        return (token.prediction for token in tokens)


def test_batch_models_are_called_in_batches():
    model = BySentence()
    assert BIOTester(model, TokenLabel(), CoNLLOutputParser(TAGGED)).test().counts == WANTED
    assert model.calls == [4, 2]
    assert BIOTester(ByBatch(), TokenLabel(), CoNLLOutputParser(TAGGED)).test().counts == WANTED


def test_batch_models_also_answer_for_one_token():
    token = list(CoNLLOutputParser(TAGGED))[1]
    assert BySentence().discrete_value(token) == ByBatch().discrete_value(token) == "I-PER"


def test_a_subclass_is_not_bypassed_through_its_parents_faster_method():
    class Silent(BySentence):
        def discrete_value(self, token):
            return "O"

    class Blank(CoNLLOutputParser):
        def next(self):
            if token := super().next():
                token.prediction = "O"
            return token

    for classifier, parser in ((Silent(), CoNLLOutputParser(TAGGED)), (StoredPrediction(), Blank(TAGGED))):
        assert BIOTester(classifier, TokenLabel(), parser).test().to_dict()["overall"]["predicted"] == 0


def test_the_classifier_is_asked_before_the_labeler_from_the_left():
    calls = []

    class Spy(Labeler):
        def __init__(self, role):
            self.role = role

        def discrete_value(self, token):
            calls.append(self.role + token.form)
            return "O"

    BIOTester(Spy("c"), Spy("l"), [[Token("1"), Token("2")]]).test()
    assert calls == ["c1", "l1", "c2", "l2"]


def test_parsers_of_tokens_or_sentences_can_be_tested_twice():
    class ByNext(Parser):
        def __init__(self, path):
            self.tokens, self.at = list(CoNLLOutputParser(path)), -1

        def next(self):
            self.at += 1
            return self.tokens[self.at] if self.at < len(self.tokens) else None

        def reset(self):
            self.at = -1

    class BySentences(Parser):
        def __iter__(self):
            for token in CoNLLOutputParser(self.source):
                if token.next is None:
                    yield [Token(t.form, label=t.label, prediction=t.prediction) for t in token.sentence()]

    for parser in (ByNext(TAGGED), BySentences(TAGGED)):
        tester = BIOTester(StoredPrediction(), TokenLabel(), parser)
        assert tester.test().counts == tester.test().counts == WANTED


def test_links_that_are_broken_or_would_join_a_segment_are_refused():
    first, second = Token("a", label="B-A"), Token("b", label="I-A")
    assert "one token" in BIOTester(TokenLabel(), TokenLabel(), [first, Token("c", label="O")]).test().notices[0]
    with pytest.raises(InputError, match="Link the tokens through `next`"):
        BIOTester(TokenLabel(), TokenLabel(), [first, second]).test()
    second.previous = first
    with pytest.raises(PluginError, match=r"sentence 2, token 1.*has a previous token"):
        BIOTester(TokenLabel(), TokenLabel(), [first, second]).test()
    first.next = second
    with pytest.raises(PluginError, match="the parser ended"):
        BIOTester(TokenLabel(), TokenLabel(), [first]).test()


@pytest.mark.parametrize(
    ("method", "answer", "words"),
    [
        (
            "discrete_value",
            lambda self, token: 1 / (token.form != "Porto") and "O",
            r"Model failed on Token\('Porto'\) at .*line 13: ZeroDivisionError.*test_testers.py, line",
        ),
        ("discrete_value", lambda self, token: 7, r"line 1, as .*Model labels Token\('Ada'\): 7 is no tag"),
        ("tag_sentences", lambda self, sentences: [["O"] for _ in sentences], "gave 1 tag.*sentence of 8"),
        ("classify_batch", lambda self, tokens: ["O"], "gave 1 answer for the batch"),
        ("other", None, "define discrete_value"),
    ],
)
def test_failing_classifiers(method, answer, words):
    with pytest.raises(BiotesterError, match=words):
        BIOTester(type("Model", (Classifier,), {method: answer})(), TokenLabel(), CoNLLParser(NEWS)).test()


def test_the_label_is_never_offered_as_the_part_of_speech(write):
    token = CoNLLParser(write("f", "dog NN\n")).next()
    assert (token.form, token.part_of_speech, token.label) == ("dog", None, "NN")


def test_discrete_tester_agrees_with_scikit_learn():
    tokens = list(CoNLLOutputParser(TAGGED))
    gold, predicted = [t.label for t in tokens], [t.prediction for t in tokens]
    result = DiscreteTester(StoredPrediction(), TokenLabel(), CoNLLOutputParser(TAGGED), nulls=["O"]).test()
    wanted = precision_recall_fscore_support(gold, predicted, labels=sorted({*gold} - {"O"}), average="micro")
    assert result.get_overall_stats()[:3] == pytest.approx(wanted[:3])


def test_discrete_tester_takes_any_example_even_a_reused_one():
    def examples():
        example = {}
        for number in range(100):
            example["n"] = number
            yield example

    class Modulo(Classifier):
        def __init__(self, base):
            self.base = base

        def discrete_value(self, example):
            return "other" if example["n"] % self.base else "multiple"

    assert DiscreteTester(Modulo(2), Modulo(4), examples()).test().get_overall_stats() == (0.75,) * 4

    class InBatches(Modulo):
        def classify_batch(self, examples):
            return list(map(super().discrete_value, examples))

    for tester in DiscreteTester, Tester:
        with pytest.raises(PluginError, match="a new object each time"):
            tester(InBatches(2), Modulo(4), examples()).test()
        copies = map(dict, examples())
        assert tester(InBatches(2), Modulo(4), copies).test().to_dict()["overall"]["correct"] == 75


def test_main_prints_the_report(capsys):
    BIOTester.main([*STORED, TAGGED])
    assert capsys.readouterr().out == score_conll(TAGGED).to_text()


def test_a_parser_may_refill_its_list_and_a_model_may_change_its_batch():
    def sentences():
        sentence = []
        for token in CoNLLOutputParser(TAGGED):
            sentence.append(token)
            if token.next is None:
                yield sentence
                sentence.clear()

    class Empties(Classifier):
        def tag_sentences(self, sentences):
            return [[sentence.pop(0).prediction for _ in range(len(sentence))] for sentence in sentences]

    assert BIOTester(Empties(), TokenLabel(), sentences()).test().counts == WANTED


def rules_with(**methods):
    return type("MyRules", (Rules,), {"count": lambda *args: args[-1].add(gold=1, correct=1), **methods})


@pytest.mark.parametrize(
    ("base", "methods", "words"),
    [
        (DiscreteTester, {"count": lambda *_: {}}, r"defines count\(\).*subclass of Rules"),
        (Tester, {"score": lambda *_: {}}, r"defines score\(\).*subclass of Rules"),
        (Tester, {"rules": rules_with(count=lambda *args: args[-1].add(seen=1))}, "must define score"),
        (Tester, {"rules": rules_with(score=lambda *_: 1 / 0)}, "in score.*ZeroDivisionError"),
        (Tester, {"rules": rules_with(score=lambda *_: 1)}, "a dict of names"),
    ],
)
def test_a_testers_own_faults(base, methods, words):
    with pytest.raises(PluginError, match=words):
        type("Mine", (base,), methods)(TokenLabel(), TokenLabel(), CoNLLParser(NEWS)).test().to_dict()


def test_a_hashtag_is_a_word_among_plain_labels(write):
    path = write("f", "I O O\nlike O O\n#Quill PER O\nand O O\nBob PER PER\n")
    assert score_conll(path, raw=True).get_labeled("PER") == 2
    assert DiscreteTester(StoredPrediction(), TokenLabel(), CoNLLOutputParser(path)).test().get_labeled("PER") == 2
