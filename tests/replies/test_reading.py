"""Replies as models write them. Each is scored against the same gold, and no reply may stop a run."""

import json
import random
import sys

import pytest

import biotester as b
from biotester.replies.items import GoldTypes
from biotester.replies.json_values import values_in
from biotester.replies.read import read_reply
from tests.spans.test_matching import counts

TEXT = "No skelt at first. Then Velmimab eased a bad skelt & brask\nfever."
GOLD = {"text": TEXT, "spans": [(24, 32, "Drug"), (45, 50, "Disease"), (53, 64, "Disease")]}
OTHER = {"text": "Ada left.", "spans": [(0, 3, "PER")]}
DRUG = '{"text": "Velmimab", "type": "Drug"}'


def scored(reply, **options):
    """Return the predicted and right entities of a reply, and how it was read."""
    result = b.score_spans([GOLD, OTHER], [reply, "[]"], **options)
    tallies = result.to_dict()["replies"]
    status = "unreadable" if tallies["unreadable"] else "repaired" if tallies["repaired"] else "sound"
    return (*counts(result)[1:], status)


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        (f"Here you go:\n```json\n[{DRUG}]\n```\nAnything else?", (1, 1, "sound")),
        (f'```\n{{"Drug": ["name"]}}\n```\nSo:```json[{DRUG}]', (1, 1, "sound")),
        (f"[{DRUG}]\n```", (1, 1, "sound")),
        (f"The list [as asked] is [{DRUG}]. See [1], or [] for none.", (1, 1, "sound")),
        (f"Like [{DRUG}]. Here:\n[]", (0, 0, "sound")),
        (f'<think>{{"Drug": ["bad"]}}</think>[{DRUG}]', (1, 1, "sound")),
        (f"<think>[{DRUG}]", (0, 0, "unreadable")),
        (f"[{DRUG},]", (1, 1, "repaired")),
        ("[('Velmimab', 'Drug'), ('Disease', \"brask fever\")]", (2, 2, "repaired")),
        ('{Drug: ["Velmimab"] // the only one\n}', (1, 1, "repaired")),
        ('{"Drug": ["a "bad" one", "Velmimab"]}', (2, 1, "repaired")),
        (f'1. {DRUG}\n2. {{"text": "brask fever", "type": "disease"}}', (2, 2, "repaired")),
        (f'[{DRUG}, {{"text": "brask fever", "type": "Disease"', (1, 1, "repaired")),
        ('{"entities": {"Drug": ["Velmimab"], "Disease": ["brask', (1, 1, "repaired")),
        (f'```[{DRUG}]``` or rather ```[{{"te', (0, 0, "unreadable")),
        ('{"reasoning": "hm", "confidence": 1, "drug": "VELMIMAB", "PER": "Then", "Disease": null}', (2, 1, "sound")),
        ('{"Velmimab": "Drug"}', (1, 1, "sound")),
        ('{"error": "I cannot."}', (0, 0, "unreadable")),
        (f'[{DRUG}, {{"text": "skelt"}}]', (2, 1, "sound")),
        ('{"Disease": ["skelt", "skelt", "skelt"], "Drug": ["None"]}', (3, 1, "sound")),
        ('[{"text": "skelt", "type": "Disease", "start": 38, "end": 900}]', (1, 1, "sound")),
        ('[[24, 33, "Drug"], [-1, 5, "Drug"], [70, 90, "Drug"]]', (3, 1, "sound")),
        ("No skelt. <drug>Velmimab</drug> eased a bad <span class='Disease'>skelt</span> &amp; more", (2, 2, "sound")),
        (f"{TEXT}\n\n<out><p>{TEXT[:45]}<Disease>skelt</Disease>{TEXT[50:]}</p></out>", (1, 1, "sound")),
        (f"{TEXT} Also <Disease>skelt</Disease>.", (1, 0, "sound")),
        ("<Disease>Brask fever</Disease> came. " + TEXT[:50], (1, 1, "sound")),
        (f"[{DRUG}]\nNobody is named, so PER is []", (1, 1, "sound")),
        (f'[{DRUG}]\nIt could be {{"PER": ["Velmimab"]}} too, but I doubt that.', (1, 1, "sound")),
        (f'{{"PER": ["Velmimab"]}}\nNo, the answer is [{DRUG}].', (1, 1, "sound")),
        (f'{{"PER": ["Velmimab"]}}\nCorrected:\n[{DRUG}]', (1, 1, "sound")),
        (f'Form:\n{{"PER": ["name"]}}\nAnswer:\n[{DRUG}]', (1, 1, "sound")),
        (f'Drugs:\n[{DRUG}]\nDiseases:\n{{"Disease": ["brask fever"]}}', (2, 2, "repaired")),
        ('Drug: ["Velmimab"]\n**Disease**: ["brask fever"]\nORG: []', (2, 2, "repaired")),
        ('[{"Drug": "Velmimab"}, {"Disease": "brask fever"}]', (2, 2, "sound")),
        ('[{"type": "Drug", "entities": ["Velmimab"]}, {"type": "PER", "entities": []}]', (1, 1, "sound")),
        ('{"text": "Then", "category": "news", "Drug": ["Velmimab"], "confidence": [0.9]}', (1, 1, "sound")),
        ("<reasoning>Hm.</reasoning><found>1. <Drug>Velmimab</Drug></found>", (1, 1, "sound")),
        ("<ORG>Then <Drug>Velmimab</Drug></ORG>", (2, 1, "sound")),
        (f"{TEXT}\n<Drug>Velmimab</Drug>", (1, 1, "sound")),
        (TEXT.replace("Velmimab", "@@Velmimab##"), (0, 0, "unreadable")),
        (TEXT.replace("Velmimab", "Velmimab (Drug)"), (0, 0, "unreadable")),
        ("| Drug | Velmimab |\n| PER | [] |", (0, 0, "unreadable")),
        (f"```\n{TEXT}\n```\nIt has these:\n[{DRUG}]", (1, 1, "sound")),
        (f"I mark like <PER>this</PER>:\n```\n{TEXT}\n```", (0, 0, "sound")),
        (TEXT.replace("Velmimab", "<Drug>Velmimab"), (0, 0, "unreadable")),
        ("<Drug> </Drug> I am sorry.", (0, 0, "unreadable")),
        ('{"Velmimab": "Drug", "Norvex": "Drug", "fever": "Sign", "Then": "O", "reasoning": "hm"}', (3, 1, "sound")),
        ('{"Drug": ["Velmimab"], "commonest": "Drug"}', (1, 1, "sound")),
        (f'{{"entities": [{DRUG}], "notes": ["unsure"]}}', (1, 1, "sound")),
        ('{"Drug": ["Velmimab"], "confidence": [1, 0.9], "Year": [1999]}', (2, 1, "sound")),
        ('{"entities": [["Velmimab", "Drug", "D1"], ["fever", "Sign", "D2"]]}', (2, 1, "sound")),
        ('Sign: ["fever"]\nDrug: ["Velmimab"]', (2, 1, "repaired")),
        ('Drug: ["Velmimab"]\nSign: ["fever"]', (2, 1, "repaired")),
        ('Reasoning: ["one", "two"]\nDrug: ["Velmimab"]\nExcluded: ["fever"]', (1, 1, "sound")),
        ('Drug: ["fever"]\nWait, that is wrong.\nResult: []', (0, 0, "sound")),
        ('{"Velmimab": "Drug", "error": "Drug"}', (1, 1, "sound")),
        ('{"Drug": ["Velmimab"], "counts": {"commonest": "Drug"}}', (1, 1, "sound")),
        ('{"Drug": ["Velmimab"], "Sign": ["fever"], "entities": []}', (2, 1, "sound")),
        (f"```\n// There are none.\n[]\n```\nElse I would give:\n[{DRUG}]", (0, 0, "sound")),
        (f"```\n{TEXT}\n```\nThere are none, so nothing like [{DRUG}] is given.", (0, 0, "sound")),
        ('[[24.00, 32.00, "Drug"]]', (1, 1, "sound")),
        ("- [ ] Velmimab", (0, 0, "unreadable")),
        (f"### Output\n{TEXT}", (0, 0, "sound")),
        (TEXT, (0, 0, "sound")),
        ("", (0, 0, "unreadable")),
        ("__import__('sys').exit(3)", (0, 0, "unreadable")),
    ],
)
def test_a_reply_is_read_as_a_careful_reader_would(reply, expected):
    assert scored(reply) == expected


@pytest.mark.parametrize("before", ["", "Here is the annotated text:\n", "Ada left.\nAda came back.\n\n"])
def test_a_mark_keeps_its_occurrence_whatever_comes_before_the_text(before):
    gold = {"text": "Ada left.\nAda came back.", "spans": [(10, 13, "PER")]}
    assert counts(b.score_spans([gold], [before + "Ada left.\n<PER>Ada</PER> came back."])) == (1, 1, 1)


@pytest.mark.parametrize(
    ("reply", "expected"),
    [('{"Dose": [2.50, 007]}', (2, 2, 2)), ('{"Dose": ["2.50", "None"]}', (2, 1, 1))],
)
def test_numbers_keep_their_spelling_and_none_is_sought_as_a_word(reply, expected):
    gold = {"text": "Take 2.50 of 007 nonetheless.", "spans": [(5, 9, "Dose"), (13, 16, "Dose")]}
    assert counts(b.score_spans([gold], [reply])) == expected


def test_strings_at_every_occurrence_and_as_a_set():
    by_type = {"Disease": ["skelt", "skelt", "norvitis", "norvitis"]}
    assert scored(json.dumps(by_type), every_occurrence=True)[:2] == (3, 1)
    assert counts(b.score_spans([GOLD], [by_type], every_occurrence=True)) == (3, 3, 1)
    assert counts(b.score_spans([GOLD], ['{"Disease": ["SKELT", "skelt", "braskfever"]}'], level="string")) == (3, 2, 2)


def test_only_the_users_parser_reads_and_its_failure_is_one_unreadable_reply():
    def parser(reply):
        return [(word[2:-2], "Drug") for word in reply.split() if word.startswith("@@")] or 1 / 0

    replies = [TEXT.replace("Velmimab", "@@Velmimab##"), "Ada left."]
    result = b.score_spans([GOLD, OTHER], replies, reply_parser=parser, keep="errors")
    assert (counts(result), result.to_dict()["replies"]["unreadable"]) == ((4, 1, 1), 1)
    assert [miss.predicted for miss in result.errors if miss.kind == "unreadable"] == ["Ada left."]
    with pytest.raises(b.InputError, match="--reply-parser"):
        b.score_spans([GOLD], ["Drug: Velmimab"])


def test_a_live_run_knows_the_types_of_later_gold_or_is_refused():
    class Model(b.Classifier):
        def annotations(self, document):
            return '{"per": "Then"}' if "Then" in document["text"] else "[]"

    assert counts(b.SpanTester(Model(), b.GoldSpans(), [GOLD, OTHER]).test()) == (4, 1, 0)
    with pytest.raises(b.InputError, match="as a list"):
        b.SpanTester(Model(), b.GoldSpans(), iter([GOLD, OTHER])).test()


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ([["velmimab", "Treats", "skelt"], ["Velmimab", "treats", "skelt"], ["Velmimab", "treats", "x"]], (2, 1)),
        ([{"subject": "brask fever", "predicate": "with", "object": "skelt"}], (1, 1)),
        ([{"head": "Velmimab", "relation": "treats", "tail": "skelt", "tail_type": "Drug"}], (1, 0)),
        (["Velmimab", "treats", "skelt"], (1, 1)),
        ({"treats": [["Velmimab", "skelt"]]}, (1, 1)),
        ('1. ("Velmimab", "treats", "skelt")\n2. ("skelt", "with", "brask fever")', (2, 2)),
        (f'Relations:\n[["Velmimab", "treats", "skelt"]]\nEntities:\n[{DRUG}]', (1, 1)),
        ({"entities": [["skelt", "Drug"]], "relations": [["Velmimab", "treats", "skelt"], ["oops"]]}, (2, 0)),
        (
            {
                "entities": [json.loads(DRUG), ["skelt", "Disease"]],
                "relations": [{"head": 0, "type": "treats", "tail": 1}],
            },
            (1, 1),
        ),
    ],
)
def test_relations_are_compared_by_the_text_of_their_ends(reply, expected):
    relations = [{"head": 0, "type": "treats", "tail": 1}, {"head": 1, "type": "with", "tail": 2, "directed": False}]
    written = reply if isinstance(reply, str) else json.dumps(reply)
    assert counts(b.score_spans([GOLD | {"relations": relations}], [written], level="relation")) == (2, *expected)


def openai_row(key, content, status=200):
    body = {"choices": [{"message": {"content": content}, "finish_reason": "length"}], "usage": {"prompt_tokens": 7}}
    return {"custom_id": key, "response": {"status_code": status, "body": body}, "error": None}


def anthropic_row(key, content, status=200):
    blocks = [{"type": "thinking", "thinking": "[]"}, {"type": "text", "text": content}]
    message = {"content": blocks, "stop_reason": "max_tokens", "usage": {"input_tokens": 7}}
    return {
        "custom_id": key,
        "result": {"type": "succeeded", "message": message} if status == 200 else {"type": "expired"},
    }


@pytest.mark.parametrize("row", [openai_row, anthropic_row])
def test_a_failed_request_is_refused_until_it_is_sent_again_or_allowed(write, row):
    def file(*rows):
        return write("batch.jsonl", "".join(json.dumps(each) + "\n" for each in rows))

    gold, rows = {"a": GOLD, "b": OTHER}, [row("b", "", 429), row("a", f"[{DRUG}]")]
    for given in (rows, rows[1:]):
        with pytest.raises(b.InputError, match="failed-requests"):
            b.score_spans(gold, file(*given))
    assert counts(b.score_spans(gold, file(*rows), allow="failed-requests")) == (4, 1, 1)
    result = b.score_spans(gold, file(*rows, row("b", "<PER>Ada</PER> left.")))
    assert counts(result) == (4, 2, 2)
    assert (result.to_dict()["replies"]["prompt_tokens"], result.to_dict()["replies"]["cut_off"]) == (14, 2)
    with pytest.raises(b.InputError, match="no fixed order"):
        b.score_spans([GOLD, OTHER], file(*rows))
    questions = write("q.jsonl", '{"id": "a", "answers": ["Ada"]}\n{"id": "b", "answers": ["Bo"]}\n')
    answers = file(row("a", "<think>Bo?</think> Ada"), row("b", "", 500))
    with pytest.raises(b.InputError, match="failed-requests"):
        b.score_squad(questions, answers)
    assert b.score_squad(questions, answers, allow="failed-requests").to_dict()["overall"]["exact_match"] == 0.5


def test_every_tool_call_is_read(write):
    row = openai_row("a", None)
    arguments = DRUG, '{"Disease": ["brask fever"]}'
    row["response"]["body"]["choices"][0]["message"]["tool_calls"] = [{"function": {"arguments": a}} for a in arguments]
    assert counts(b.score_spans({"a": GOLD}, write("batch.jsonl", json.dumps(row)))) == (3, 2, 2)


@pytest.mark.parametrize("row", [openai_row, anthropic_row])
def test_a_reply_that_was_cut_off_before_its_text_is_no_abstention(write, row):
    questions = write("q.jsonl", '{"id": "a", "answers": ["Ada"]}\n{"id": "b", "answers": []}\n')
    answers = write("batch.jsonl", f"{json.dumps(row('a', 'Ada'))}\n{json.dumps(row('b', None))}\n")
    report = b.score_squad(questions, answers).to_dict()
    assert (report["overall"]["exact_match"], report["replies"]["unreadable"]) == (0.5, 1)


def test_a_null_among_replies_is_a_failed_request():
    with pytest.raises(b.InputError, match="failed-requests"):
        b.score_spans([GOLD, OTHER], [{"output": "[]"}, {"output": None}], predicted_key="output")


def test_reasoning_that_never_ends_is_no_abstention():
    result = b.score_answers([[], ["Ada"], ["Bo"]], ["<think>hm", "<think>Ada", "x</think>Bo"], keep="errors")
    assert (result.to_dict()["overall"]["f1"], [miss.kind for miss in result.errors]) == (1 / 3, ["unreadable"] * 2)


def random_value(rng, depth=0):
    if depth and (depth > 3 or rng.random() < 0.5):
        return rng.choice([None, True, -3, 0.5, "".join(rng.choices("a é🙂'\"\\,:[]{}#/\n\x00", k=rng.randrange(6)))])
    members = [random_value(rng, depth + 1) for _ in range(rng.randrange(4))]
    return members if rng.random() < 0.5 else {f"k{n}": member for n, member in enumerate(members)}


@pytest.mark.parametrize("seed", range(3))
def test_json_and_pythons_literals_read_as_their_own_parsers_read_them(seed):
    rng = random.Random(seed)
    for value in (random_value(rng) for _ in range(300)):
        for written in (json.dumps(value), json.dumps(value, ensure_ascii=False, indent=1), repr(value)):
            assert [found.value for found in values_in(f"So: {written}.")] == [value]


def test_a_reply_that_is_cut_anywhere_keeps_its_whole_entities_alone():
    entities = [json.dumps({"type": "X", "text": f"word {n}", "start": 10 + n, "end": 120 + n}) for n in range(3)]
    reply = f'```json\n{{"entities": [{", ".join(entities)}]}}\n```'
    for end in range(len(reply)):
        read = [entity.text for entity in read_reply(reply[:end], TEXT, GoldTypes()).entities]
        assert read == [f"word {n}" for n, entity in enumerate(entities) if entity in reply[:end]]


PIECES = [
    *"[]{}(),:'\"\\#<>/ \n&",
    *[
        "```",
        "</think>",
        "<think>",
        "<Drug>",
        "</Drug>",
        '<a class="',
        "&#xd800;",
        "\\ud800",
        "\ud800",
        "9" * 30,
        "1e999",
    ],
    *['"text":', '"type":', '"start":', '"end":', '"head":', '"tail":', '"relations":', '"entities":', '"Drug"', '"O"'],
    *['"skelt"', "skelt", "null", "-1", "7", '""', DRUG, '["a","b","c"]', "²", '"²"', "İ"],
]


@pytest.mark.parametrize("options", [{}, {"level": "relation"}, {"level": "string"}, {"every_occurrence": True}])
def test_no_reply_stops_a_run(options):
    rng = random.Random(0)
    replies = ["".join(rng.choices(PIECES, k=rng.randrange(25))) for _ in range(1500)]
    keys = ["text", "type", "start", "end", "head", "tail", "relations", "entities", "Drug", "id", "span", "concepts"]

    def shaped(depth):
        if depth > 3 or rng.random() < 0.3:
            return rng.choice(["skelt", "Drug", "", " ", "²", 0, 5, -1, 2.5, 10**30, None, True])
        members = [shaped(depth + 1) for _ in range(rng.randrange(5))]
        return members if rng.random() < 0.5 else dict(zip(rng.sample(keys, len(members)), members, strict=True))

    replies += [json.dumps(shaped(0)) for _ in range(1500)]
    result = b.score_spans([GOLD] * len(replies), replies, keep=["errors", "units", "predictions"], **options)
    assert result.to_dict()["replies"]["total"] == len(replies)


def calls_to_read(reply):
    calls = 0

    def count(*_):
        nonlocal calls
        calls += 1

    sys.setprofile(count)
    try:
        read_reply(reply, TEXT, GoldTypes(["Drug"])).placed_in(TEXT, every_occurrence=False)
    finally:
        sys.setprofile(None)
    return calls


@pytest.mark.parametrize("seed", range(25))
def test_the_work_grows_in_step_with_a_repetitive_or_nested_reply(seed):
    rng = random.Random(seed)
    opening, closing = ("".join(rng.choices([p for p in PIECES if "think" not in p], k=3)) for _ in range(2))
    small, large = (calls_to_read(opening * times + closing * times) for times in (100, 400))
    assert large < 5 * small
