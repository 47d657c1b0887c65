"""ChatModel against a stand-in on loopback, and against a real server if one is named."""

import json
import os
import threading
import time

import pytest

import biotester as b
from tests.replies.stand_in import serving
from tests.spans.test_matching import counts
from tests.support import FIXTURES, label_counts

DOCUMENTS = [{"id": n, "text": f"Drug{n} helps.", "spans": [(0, len(f"Drug{n}"), "Drug")]} for n in range(20)]


@pytest.fixture
def prompt(write):
    return write("prompt.txt", "{{ text }}\n")


def first_word(prompt):
    return f'Sure!\n```json\n{{"drug": ["{prompt.split()[0]}", "invented"]}}\n```'


def test_requests_run_at_once_and_replies_keep_their_order(prompt, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-secret")
    with serving(first_word, delay=0.05) as server:
        model = b.ChatModel(server.address, "small", prompt, "concurrency=4", "max-tokens=36")
        result = b.SpanTester(model, b.GoldSpans(), DOCUMENTS).test()
    assert (counts(result), 1 < server.most_running <= 4) == ((20, 20, 20), True)
    assert {(each["model"], each["temperature"], each["key"]) for each in server.requests} == {
        ("small", 0, "Bearer sk-secret")
    }
    tallies = {
        "total": 20,
        "repaired": 20,
        "unreadable": 0,
        "cut_off": 20,
        "prompt_tokens": 200,
        "completion_tokens": 60,
    }
    assert result.to_dict()["replies"] == tallies
    assert all(entry in result.signature for entry in ("model:small", "max_tokens:36", "temperature:0", "prompt:"))
    assert "secret" not in json.dumps(result.to_dict())


@pytest.mark.parametrize("tester", ["spans", "tags", "labels"])
def test_the_next_batch_is_asked_for_while_one_request_is_slow_and_none_twice(prompt, write, tester):
    words, last_was_asked = ["Same", "Same", *(f"Drug{n}" for n in range(10))], threading.Event()

    def answer(prompt):
        if prompt == "Drug5":  # This is the last of the second batch.
            last_was_asked.set()
        return "[]" if prompt != "Drug0" or last_was_asked.wait(20) else 400

    with serving(answer) as server:
        model = b.ChatModel(server.address, "small", prompt, concurrency=2)
        if tester == "spans":
            run = b.SpanTester(model, b.GoldSpans(), [{"text": word, "spans": [(0, 4, "X")]} for word in words])
        else:
            parser = b.CoNLLParser(write("a.conll", "".join(f"{word} B-X\n\n" for word in words)))
            run = (b.BIOTester if tester == "tags" else b.DiscreteTester)(model, b.TokenLabel(), parser)
        run.limit = 10
        assert run.test().to_dict()["replies"]["total"] == 10
    assert sorted(each["messages"][0]["content"] for each in server.requests) == sorted(words[:10])


def test_a_subclass_that_changes_the_examples_pays_for_no_prefetched_request(prompt):
    class Shouting(b.ChatModel):
        def classify_batch(self, examples):
            return super().classify_batch([example["text"].upper() for example in examples])

    with serving(first_word) as server:
        b.SpanTester(Shouting(server.address, "small", prompt), b.GoldSpans(), DOCUMENTS).test()
    assert len(server.requests) == len(DOCUMENTS)


def test_a_run_that_fails_drops_the_requests_that_are_waiting(prompt):
    with serving(lambda _: 401, delay=0.2) as server:
        model = b.ChatModel(server.address, "small", prompt, concurrency=1)
        with pytest.raises(b.PluginError, match="401"):
            b.SpanTester(model, b.GoldSpans(), DOCUMENTS).test()
        server.answer, server.delay = first_word, 0
        model.classify_batch(["Last"])  # With one thread, this comes after every request that was not dropped.
    assert len(server.requests) <= 3


def test_throttling_failures_and_time_outs_are_retried(prompt):
    faults = [429, 503, "slow"]

    def answer(prompt):
        fault = faults.pop(0) if faults else None
        time.sleep(1 if fault == "slow" else 0)
        return fault if isinstance(fault, int) else first_word(prompt)

    with serving(answer) as server:
        model = b.ChatModel(server.address, "small", prompt, timeout=0.5)
        assert counts(b.SpanTester(model, b.GoldSpans(), DOCUMENTS[:1]).test()) == (1, 2, 1)
    assert len(server.requests) >= 4
    assert server.requests[1]["time"] - server.requests[0]["time"] >= 1  # Retry-After was 1.


def test_a_failed_run_keeps_its_replies_but_never_the_key(prompt, write, cli, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-secret")
    gold, failing = write("gold.jsonl", "".join(json.dumps(each) + "\n" for each in DOCUMENTS)), {"Drug17 helps."}
    with serving(lambda prompt: 500 if prompt in failing else first_word(prompt)) as server:
        arguments = (
            word for each in (server.address, "small", prompt, "concurrency=1") for word in ("--classifier-arg", each)
        )
        command = "biotester.ChatModel", "biotester.GoldSpans", "biotester.SpanParser", gold, "--tester", "spans"
        command += *arguments, "--save-predictions", "replies.jsonl", "--format", "json"
        error = cli(*command, status=2).stderr
        assert ("--resume" in error, "500" in error, "secret" in error) == (True, True, False)
        assert not any(b"secret" in path.read_bytes() for path in tmp_path.rglob("*.answers"))
        failing.clear()
        server.requests.clear()
        report = json.loads(cli(*command, "--resume").stdout)
    assert (len(server.requests), report["replies"]["prompt_tokens"], report["overall"]["correct"]) == (4, 200, 20)
    assert json.loads((tmp_path / "replies.jsonl").read_text().splitlines()[0])["reply"] == first_word("Drug0")
    assert b.score_spans(gold, tmp_path / "replies.jsonl").to_dict()["overall"] == report["overall"]


def test_a_request_that_the_server_refuses_is_a_failed_one(prompt, write, tmp_path):
    def run(**options):
        model = b.ChatModel(server.address, "small", prompt)
        return b.SpanTester(model, b.GoldSpans(), DOCUMENTS, keep="predictions", **options).test()

    with serving(lambda prompt: 400 if "Drug7 " in prompt else first_word(prompt)) as server:
        with pytest.raises(b.InputError, match=r"400.*--allow failed-requests"):
            run()
        result = run(allow="failed-requests")
        server.answer = lambda _: 400
        with pytest.raises(b.InputError, match=r"every request failed.*400"):
            run(allow="failed-requests")
    result.save_predictions(saved := tmp_path / "replies.jsonl")
    with pytest.raises(b.InputError, match="failed-requests"):
        b.score_spans(DOCUMENTS, saved)
    assert counts(result) == counts(b.score_spans(DOCUMENTS, saved, allow="failed-requests")) == (20, 38, 19)


def test_a_resumed_run_sends_only_the_failed_requests_again(prompt, write, tmp_path):
    gold = write("a.conll", "".join(f"Drug{n} B-Drug\n\n" for n in range(40)))
    with serving(lambda prompt: 400 if prompt.endswith("7") else first_word(prompt)) as server:
        plugins, arguments = (
            ("biotester.ChatModel", "biotester.TokenLabel", "biotester.CoNLLParser"),
            [server.address, "small", str(prompt)],
        )
        job = b.Job(*plugins, str(gold), classifier_args=arguments, journal=tmp_path / "journal", resume=True)
        with pytest.raises(b.InputError, match="failed-requests"):
            job.run()
        server.answer, server.requests = first_word, []
        assert (counts(job.run()), len(server.requests)) == ((40, 80, 40), 4)


def test_a_fault_in_the_gold_is_found_before_any_request(prompt, write):
    parser = b.CoNLLParser(write("a.conll", "Ada B-PER\n\n" * 300 + "Bo Q-PER\n"))
    with serving(first_word) as server, pytest.raises(b.InputError, match="Q-PER"):
        b.BIOTester(b.ChatModel(server.address, "small", prompt), b.TokenLabel(), parser).test()
    assert not server.requests


def test_a_last_batch_of_refused_requests_can_be_allowed(prompt):
    with serving(lambda prompt: 400 if prompt.startswith(("Drug18", "Drug19")) else first_word(prompt)) as server:
        model = b.ChatModel(server.address, "small", prompt)
        model.batch_size = 18
        assert counts(b.SpanTester(model, b.GoldSpans(), DOCUMENTS, allow="failed-requests").test()) == (20, 36, 18)


def test_an_object_among_the_settings_is_not_published(prompt):
    model = b.ChatModel("http://127.0.0.1:9/v1", "small", prompt, 'metadata={"pin": "s3cret"}', "reasoning_effort=low")
    assert ("s3cret" in repr(model.signature), model.signature["reasoning_effort"]) == (False, "low")


@pytest.mark.parametrize("scheme", ["lenient", "iob2"])
def test_tags_score_as_the_same_replies_do_as_spans(prompt, write, tmp_path, scheme):
    gold = write("a.conll", "Ada B-PER\nQuill I-PER\nleft O\nOrsk B-LOC\n\nBo B-PER\nran O\n\nHm O\n")
    replies = {
        "Ada Quill left Orsk": '{"per": ["Ada", "Ada Quill", "Cy"], "LOC": "Orsk", "odd one": ["left"], "O": ["left"]}',
        "Bo ran": "<PER>B</PER>o <loc>ran</loc>",
        "Hm": "I cannot.",
    }
    with serving(replies.get) as server:
        model = b.ChatModel(server.address, "small", prompt)
        keep = "errors", "units", "predictions"
        result = b.BIOTester(model, b.TokenLabel(), b.CoNLLParser(gold), scheme=scheme, keep=keep).test()
    result.save_predictions(tmp_path / "replies.jsonl")
    assert counts(result) == counts(b.score_spans(gold, tmp_path / "replies.jsonl")) == (3, 8, 2)
    assert result.units.totals()["PER"]["predicted"] == label_counts(result)["PER"][1] == 4
    assert [miss.unit for miss in result.errors if miss.kind == "unreadable"] == [2]


def test_questions_and_labels(write, tmp_path):
    questions = [
        {"id": n, "question": "Who?", "context": name, "answers": ["Ada"]} for n, name in enumerate(["Ada", "Bo"])
    ]
    with serving(lambda prompt: f"<think>Hm.</think>\n{prompt.split()[-1]}.") as server:
        reader = b.ChatModel(server.address, "small", write("q.txt", "{{ question }} {{ context }}"))
        assert b.QATester(reader, b.GoldAnswers(), questions).test().to_dict()["overall"]["exact_match"] == 0.5

        class Gold(b.Labeler):
            def discrete_value(self, example):
                return example["label"]

        examples = [{"text": "it is Spam", "label": "spam"}, {"text": "SPAM", "label": "ham"}]
        model = b.ChatModel(server.address, "small", write("t.txt", "{{ text }}"))
        result = b.DiscreteTester(model, Gold(), examples, keep="predictions").test()
    result.save_predictions(saved := tmp_path / "labels.jsonl")
    assert json.loads(saved.read_text().splitlines()[0])["reply"] == "<think>Hm.</think>\nSpam."
    again = b.score_labels(write("gold.txt", "spam\nham\n"), saved)
    assert label_counts(result) == label_counts(again) == {"spam": (1, 2, 1), "ham": (1, 0, 0)}


@pytest.mark.parametrize(
    ("address", "template", "settings", "message"),
    [
        ("", "{{ text }}", (), "no server's address"),
        ("http://127.0.0.1:9/v1", "{{ text }} {{ spans }}", (), "can use only text"),
        ("http://127.0.0.1:9/v1", "{text}", (), "never shows the example"),
        ("http://127.0.0.1:9/v1", "{{ question }}", (), "This example has text"),
        ("http://127.0.0.1:9/v1", "{{ text.__class__.__mro__ }}", (), "cannot be filled in"),
        ("http://127.0.0.1:9/v1", "{{ text }}", ("api_key=x",), "OPENAI_API_KEY"),
        ("http://127.0.0.1:9/v1", "{{ text }}", ("api_token=x",), "OPENAI_API_KEY"),
        ("http://127.0.0.1:9/v1", "{{ text }}", ('extra_headers={"a": "x"}',), "OPENAI_API_KEY"),
        ("http://127.0.0.1:9/v1", "{{ text }}", ("concurrency=0",), "from 1 to"),
    ],
)
def test_bad_arguments_are_refused_before_any_request(write, address, template, settings, message):
    with pytest.raises(b.InputError, match=message):
        b.ChatModel(address, "small", write("p.txt", template), *settings).classify_batch(DOCUMENTS)


@pytest.mark.opt_in
@pytest.mark.skipif("BIOTESTER_CHAT_SERVER" not in os.environ, reason="needs BIOTESTER_CHAT_SERVER")
def test_a_real_server(write):
    model = os.environ.get("BIOTESTER_CHAT_MODEL", "HuggingFaceTB/SmolLM2-135M-Instruct")
    prompt = write("q.txt", "{{ context }}\n\n{{ question }} Answer in a few words.")
    reader = b.ChatModel(os.environ["BIOTESTER_CHAT_SERVER"], model, prompt, max_tokens=20, concurrency=1)
    report = b.QATester(reader, b.GoldAnswers(), b.SQuADParser(FIXTURES / "qa" / "clinic.json")).test().to_dict()
    assert report["replies"]["total"] == 5
    assert report["replies"]["completion_tokens"] > 0
    assert report["overall"]["f1"] > 0
