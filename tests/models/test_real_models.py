"""Real models, against their own pipelines and known answers. BIOTESTER_MODELS=1 allows the downloads."""

import os
import sys

import pytest

import biotester as b
from tests.support import FIXTURES, NEWS


def with_models(test):
    return pytest.mark.opt_in(
        pytest.mark.skipif(not os.environ.get("BIOTESTER_MODELS"), reason="needs BIOTESTER_MODELS=1")(test)
    )


def test_a_missing_extra_gives_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(b.BiotesterError, match=r"pip install '\.\[huggingface\]'"):
        b.HuggingFaceTagger("any")


@with_models
def test_the_tagger_maps_subwords_to_words_in_any_window():
    from transformers import pipeline

    model = "dslim/bert-base-NER"
    tagger, reference = b.HuggingFaceTagger(model), pipeline("token-classification", model, ignore_labels=[])
    sentences = [token.sentence() for token in b.CoNLLParser(NEWS) if token.next is None]
    for sentence, tags in zip(sentences, tagger.tag_sentences(sentences), strict=True):
        pieces = reference(" ".join(token.form for token in sentence))
        assert tags == [piece["entity"] for piece in pieces if not piece["word"].startswith("##")]
    words = ["\u200b", *["We", "flew", "to", "Ouagadougou", "and", "rested", "."] * 300]
    for windowed in (tagger, b.HuggingFaceTagger(model, window=40)):
        [tags] = windowed.tag_sentences([[b.Token(word) for word in words]])
        assert [index for index, tag in enumerate(tags) if tag != "O"] == list(range(4, len(words), 7))


@with_models
def test_the_reader_finds_an_answer_far_into_a_context():
    model = "distilbert/distilbert-base-cased-distilled-squad"
    reader, parser = b.HuggingFaceReader(model), b.SQuADParser(FIXTURES / "qa" / "clinic.json")
    assert b.QATester(reader, b.GoldAnswers(), parser).test().to_dict()["labels"]["HasAns"]["exact_match"] == 1
    question = b.Question("q", "Who founded the clinic?", "The river was low. " * 400 + "Mira Holt founded the clinic.")
    assert reader.discrete_value(question) == "Mira Holt"
    assert b.HuggingFaceReader(model, "2.0").discrete_value(question).no_answer_probability < 0.5
    with pytest.raises(b.InputError, match="not trained for this task"):
        b.HuggingFaceTagger(model)


@with_models
def test_spans_in_raw_text_are_the_pipelines_in_any_window():
    from transformers import pipeline

    model, text = "dslim/bert-base-NER", "😀 We flew (with Angela Merkel) to Ouagadougou,\nand rested. "
    gold = [(16, 29, "PER"), (34, 45, "LOC")]
    found = pipeline("token-classification", model, aggregation_strategy="first")([text])
    assert b.score_spans([gold], found, texts=[text]).to_dict()["overall"]["f1"] == 1
    # On the tagger's spaced words the model itself errs, in the pipeline too, from about twenty repeats.
    whole, windowed, tagger = (
        b.HuggingFaceSpans(model),
        b.HuggingFaceSpans(model, window=64),
        b.HuggingFaceTagger(model),
    )
    for classifier, repeats in ((whole, 60), (windowed, 60), (tagger, 10)):
        spans = [(s + n * len(text), e + n * len(text), k) for n in range(repeats) for s, e, k in gold]
        documents = [{"text": text * repeats, "spans": spans}, {"text": "", "spans": []}]
        assert b.SpanTester(classifier, b.GoldSpans(), documents).test().recall == 1
    strided = pipeline("token-classification", model, aggregation_strategy="first", stride=512 // 3)(text * 60)
    assert whole.annotations({"text": text * 60}) == [(e["start"], e["end"], e["entity_group"]) for e in strided]
