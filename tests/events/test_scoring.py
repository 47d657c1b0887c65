"""Events against an oracle that tries every pairing of arguments."""

import json
import random
from collections import Counter
from itertools import permutations

import pytest

import biotester as b
from biotester.events.event import MAX_ARGUMENTS, MAX_DEPTH
from tests.support import FIXTURES

GOLD, SYSTEM = FIXTURES / "events" / "gold", FIXTURES / "events" / "system"
TEXT = "aa bb cc dd, ee ff gg hh ii"
PROTEINS = {"T1": (0, 2), "T2": (3, 5), "T3": (25, 27)}
A1 = "".join(f"{key}\tProtein {start} {end}\t{TEXT[start:end]}\n" for key, (start, end) in PROTEINS.items())
#: The gold's triggers, each with how far it is widened.
WIDENED = {(9, 11): (6, 12), (16, 18): (13, 21)}
TRIGGERS = [*WIDENED, (6, 11), (16, 21), (13, 15), (16, 24)]


def random_events(rng, triggers):
    """Each event is a type, a trigger, its arguments as (role, target, site), and whether it is negated."""
    events = []
    for _ in range(rng.randint(1, 7)):
        targets = [*PROTEINS, *range(len(events))]
        roles = rng.choices(["Theme", "Theme", "Cause"], k=rng.choice([0, 1, 1, 2, 3]))
        sites = [rng.choice([None, None, "T3"]) if role == "Theme" else None for role in roles]
        arguments = [(role, rng.choice(targets), site) for role, site in zip(roles, sites, strict=True)]
        events.append((rng.choice("AAB"), rng.choice(triggers), arguments, rng.random() < 0.3))
    return events


def perturbed(rng, gold):
    events = []
    for kind, trigger, arguments, is_negated in [*gold, *rng.choices(gold, k=2)]:
        kept = [(role, rng.choice(["T1", "T2"]) if to == "T1" else to, site) for role, to, site in arguments]
        kept = rng.sample(kept, len(kept) - (bool(kept) and rng.random() < 0.2))
        events.append((kind, rng.choice(TRIGGERS) if rng.random() < 0.3 else trigger, kept, is_negated))
    return events


def as_a2(events, triggers):
    lines = [f"T{10 + n}\tA {start} {end}\t{TEXT[start:end]}" for n, (start, end) in enumerate(triggers)]
    for number, (kind, trigger, arguments, is_negated) in reversed(list(enumerate(events))):
        parts = [f"{kind}:T{10 + triggers.index(trigger)}"]
        for n, (role, to, site) in enumerate(arguments, 1):
            suffix = n if n > 1 else ""
            parts += [f"{role}{suffix}:{to if to in PROTEINS else f'E{to}'}", *[f"Site{suffix}:{site}"] * bool(site)]
        lines += [f"E{number}\t{' '.join(parts)}", *[f"M{number}\tNegation E{number}"] * is_negated]
    return "\n".join(lines) + "\n"


def match(ours, theirs, first, second, approximate, whole):
    def arguments(event):
        return event[2] if whole or not approximate else [(r, to, None) for r, to, _ in event[2] if r == "Theme"]

    def same(one, other):
        if isinstance(one, int) and isinstance(other, int):
            return match(ours, theirs, one, other, approximate, False)
        return one == other or {one, other} == {"T1", "T2"}

    gold, predicted = ours[first], theirs[second]
    start, end = WIDENED[gold[1]] if approximate else (0, 0)
    is_placed = gold[1] == predicted[1] or start <= predicted[1][0] < predicted[1][1] <= end
    if gold[0] != predicted[0] or not is_placed or len(arguments(gold)) != len(arguments(predicted)):
        return False
    return any(
        all(g[0] == p[0] and same(g[1], p[1]) and same(g[2], p[2]) for g, p in zip(arguments(gold), order, strict=True))
        for order in permutations(arguments(predicted))
    )


def oracle(gold, predicted, approximate):
    totals = Counter()
    for is_modification in (False, True):
        wanted, given = (
            [n for n, event in enumerate(side) if event[3] or not is_modification] for side in (gold, predicted)
        )
        distinct = [n for n in given if not any(match(predicted, predicted, m, n, False, True) for m in given if m < n)]
        matched = Counter(
            frozenset(g for g in wanted if match(gold, predicted, g, p, approximate, not is_modification))
            for p in distinct
        )
        correct = sum(min(count, len(items)) for items, count in matched.items())
        totals.update(gold=len(wanted), found=len(set().union(*matched)), correct=correct)
        totals.update(predicted=correct + matched[frozenset()])
    return totals


def files(write, gold, predicted):
    write("gold/d.txt", TEXT), write("gold/d.a1", A1)
    return write("gold/d.a2", gold).parent, write("system/d.a2", predicted).parent


def counts(result):
    return {name: result.to_dict()["overall"][name] for name in ("gold", "found", "predicted", "correct")}


@pytest.mark.parametrize("seed", range(60))
def test_whole_events_agree_with_trying_every_pairing(seed, write, tmp_path):
    rng = random.Random(seed)
    gold = random_events(rng, list(WIDENED))
    predicted = perturbed(rng, gold)
    folders = files(write, "*\tEquiv T1 T2\n" + as_a2(gold, list(WIDENED)), as_a2(predicted, TRIGGERS))
    for approximate in (False, True):
        stored = b.score_events(*folders, approximate=approximate, keep=["errors", "predictions"])
        assert counts(stored) == oracle(gold, predicted, approximate)
        assert sum(bool(miss.gold) for miss in stored.errors) == counts(stored)["gold"] - counts(stored)["found"]
        stored.save_predictions(tmp_path / "saved.jsonl")
        assert counts(b.score_events(folders[0], tmp_path / "saved.jsonl", approximate=approximate)) == counts(stored)


def event(kind, start, *arguments):
    listed = [
        {"role": role, "start": at, "end": at + 1, **dict.fromkeys(["entity_type"] * len(typed), *typed[:1])}
        for role, at, *typed in arguments
    ]
    return {"event_type": kind, "trigger": {"start": start, "end": start + 1}, "arguments": listed}


def scores(gold, predicted, **options):
    return b.evaluate(b.EventRules(**options), [(list("abcdefgh"), predicted, gold)]).to_dict()


def test_parts_are_sets_of_tuples():
    gold = [event("Attack", 1, ("Agent", 0), ("Target", 2)), event("Attack", 5, ("Agent", 4)), event("Die", 7)]
    found = scores(gold, [event("Attack", 1, ("Target", 0), ("Agent", 4)), event("Hurt", 7), event("Hurt", 7)])
    wanted = {"trigger": (3, 2, 2, 1), "argument": (3, 2, 2, 1), "attached": (3, 2, 1, 0)}
    for part, (in_gold, in_predicted, identified, classified) in wanted.items():
        for task, correct in ("identification", identified), ("classification", classified):
            row = found[f"{part}_{task}"]
            assert (row["gold"], row["predicted"], row["correct"]) == (in_gold, in_predicted, correct)


def test_an_untyped_argument_matches_any_type_but_pairs_only_once():
    gold = [event("Meet", 1, ("Who", 0, "PER"), ("Who", 0, "ORG"))]
    assert scores(gold, [event("Meet", 1, ("Who", 0), ("Who", 0, "PER"))])["overall"]["f1"] == 1
    assert scores(gold, [event("Meet", 1, ("Who", 0, "PER"), ("Who", 0, "PER"))])["overall"]["f1"] == 0


def test_tokens_are_widened_by_one_on_each_side():
    found = [scores([event("Die", 3)], [event("Die", at)], approximate=True)["overall"]["f1"] for at in range(1, 6)]
    assert found == [0, 1, 1, 1, 0]


def test_names_in_another_letter_case_are_refused_until_renamed():
    gold, predicted = [event("Die", 1, ("Victim", 0))], [event("Die", 1, ("victim", 0))]
    with pytest.raises(b.InputError, match="--rename victim=Victim"):
        scores(gold, predicted)
    assert scores(gold, predicted, rename="victim=Victim")["overall"]["f1"] == 1


def test_an_error_shows_the_arguments_of_both_sides():
    miss = b.score_events(GOLD, SYSTEM, keep="errors").errors[-1]
    assert (miss.kind, miss.gold, miss.predicted, miss.text) == (
        "wrong arguments",
        "Binding: bound Theme=Sarb Theme=Orvin",
        "Binding: bound Theme=Sarb",
        "bound",
    )


TRIGGER = "T9\tA 9 11\tdd\n"


def standoff(write, folder, a2):
    write(f"{folder}/d.txt", TEXT)
    if folder == "gold":
        write("gold/d.a1", A1)
    return write(f"{folder}/d.a2", a2).parent


def test_a_renamed_role_keeps_its_number(write):
    gold = standoff(write, "gold", TRIGGER + "E1\tA:T9 Theme:T1 Theme2:T2 Site2:T3\n")
    predicted = standoff(write, "system", TRIGGER + "E1\tA:T9 Patient:T1 Patient2:T2 Site2:T3\n")
    assert b.score_events(gold, predicted, rename="Patient=Theme").f1 == 1


def test_a_modification_with_a_value_counts_as_that_says_or_is_refused(write):
    def predicted_with(value):
        sides = (standoff(write, side, f"{TRIGGER}E1\tA:T9\nA1\tNegation E1 {value}\n") for side in ("gold", "system"))
        return b.score_events(*sides).to_dict()["overall"]["predicted"]

    assert [predicted_with(value) for value in ("", "Yes", "no", "false")] == [2, 2, 1, 1]
    with pytest.raises(b.InputError, match="the value 'Affirmed'"):
        predicted_with("Affirmed")


def test_the_given_mentions_do_not_hide_a_systems_inclusive_ends(write):
    gold = standoff(write, "gold", TRIGGER + "E1\tA:T9 Theme:T1\n")
    with pytest.raises(b.InputError, match="inclusive ends"):
        b.score_events(gold, standoff(write, "system", "T9\tA 9 10\tdd\nE1\tA:T9 Theme:T1\n"))


def nested(depth, width):
    arguments = [" ".join(f"Theme{k}:E{n - 1}" for k in range(width)) if n else "Theme:T1" for n in range(depth)]
    return TRIGGER + "".join(f"E{n}\tA:T9 {listed}\n" for n, listed in enumerate(arguments))


def test_events_at_the_limits_are_scored_without_unfolding_them(write):
    for depth, width in (MAX_DEPTH, 3), (3, MAX_ARGUMENTS):
        gold = nested(depth, width)
        assert b.score_events(*files(write, gold, gold), approximate=True).f1 == 1
        result = b.score_events(*files(write, gold, gold.replace("Theme:T1", "Theme:T2")), keep=["errors", "units"])
        assert result.f1 == 0 and max(len(miss.gold) for miss in result.errors) < 1000


@pytest.mark.parametrize(
    ("predicted", "message"),
    [
        ("E1\tA:T9 Theme:T7\n", r"system/d\.a2, line 2: the event E1 refers to T7"),
        ("E1\tA:T8\n", r"line 2: the trigger of E1 is T8"),
        ("E1\tA:T9 Theme:E2\nE2\tA:T9 Theme:E1\n", r"d\.a2, line \d: .* among its own arguments: E\d -> E\d -> E\d"),
        ("M1\tNegation E4\n", r"line 2: M1 refers to E4"),
        ("E1\tA:T9\nE1\tB:T9\n", r"line 3: the event E1 has the id of an earlier one"),
        ("E1\tA T9\n", r"line 2: .* is no event"),
        (nested(MAX_DEPTH + 1, 1).removeprefix(TRIGGER), f"deeper than the limit of {MAX_DEPTH}"),
        (nested(2, MAX_ARGUMENTS + 1).removeprefix(TRIGGER), f"past the limit of {MAX_ARGUMENTS}"),
    ],
    ids=range(8),
)
def test_bad_standoff_is_refused_with_its_place(write, predicted, message):
    with pytest.raises(b.InputError, match=message):
        b.score_events(*files(write, nested(1, 1), TRIGGER + predicted))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"tokens": list("abc")}, "has 4 tokens at .*gold.jsonl, line 1, but 3"),
        ({"tokens": list("wxyz")}, "--allow other-words"),
        ({"predicted_event_mentions": []}, "may be the gold"),
        ({"wnd_id": "w2"}, "no predicted document has the id"),
        (
            {"event_mentions": [event("Die", 4)]},
            r"system.jsonl, line 1: the span 4-5 ends past the document's 4 tokens",
        ),
        ({"event_mentions": [{"event_type": "Die", "trigger": {"start": 1, "end": 1}}]}, "an end is exclusive"),
        ({"event_mentions": [event("Die", 1) | {"arguments": [{"role": "A", "entity_id": "x"}]}]}, "the mention x"),
        ({"event_mentions": [{"type": "Die"}]}, "needs a type and a trigger"),
        ({"offsets": "characters"}, "Give both sides as standoff, or both as JSON Lines"),
    ],
)
def test_bad_json_is_refused_with_its_place(write, changes, message):
    gold = {"doc_id": "d", "wnd_id": "w1", "tokens": list("abcd"), "event_mentions": [event("Die", 1)]}
    with pytest.raises(b.InputError, match=message):
        b.score_events(write("gold.jsonl", json.dumps(gold)), write("system.jsonl", json.dumps(gold | changes)))


def test_a_java_classifier(cli, java_families):
    plugins = "demo.Bindings", "biotester.GoldEvents", "biotester.EventParser", GOLD
    done = cli(*plugins, "--tester", "events", "--classpath", java_families["lbj2"], "--format", "json")
    overall = json.loads(done.stdout)["overall"]
    assert (overall["precision"], overall["recall"]) == (1, 0.2)
