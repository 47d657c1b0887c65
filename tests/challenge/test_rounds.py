import gzip
import json
import signal
import time

import pytest
import requests

from tests.challenge.sites import EX, Site, packed
from tests.support import FIXTURES, tsv

A, B, C, D = (f"s binds {name}" for name in "abcd")
EVALUATIONS = "value = list(Evaluation.objects.values_list('release__number', 'submission', 'state'))"


def test_the_timeline_of_the_rules(site, cli, write):
    first, second = site.member_of("One"), site.member_of("Two")
    site.release(A)
    first.upload(packed(*(("s", "binds", name, score) for name, score in zip("abcd", (9, 8, 2, 1), strict=True))))
    assert first.status_of(1) == "waiting"
    site.release(A, B)
    assert (first.status_of(1), site.leaderboard()["rows"]) == ("enrolled", [])
    content = packed(("s", "binds", "c", 1), ("t", "binds", "junk", 5), ("t", "binds", "a", 5), ("t", "binds", "d", 1))
    second.upload(content)
    site.release(A, B, C)
    assert [(row["team"], row["relation"], row["mrr"]) for row in site.leaderboard()["rows"]] == [
        ("One", "overall", 1),
        ("One", f"{EX}binds", 1),
    ]
    assert (first.status_of(1), second.status_of(2)) == ("scored", "enrolled")
    site.release(A, C, D, "t binds d")
    fourth = site.leaderboard(relation="overall")
    assert [(row["rank"], row["team"], row["mrr"]) for row in fourth["rows"]] == [(1, "Two", 0.75), (2, "One", 0.7)]
    assert "0 of them new" in site.release(A, B, C, D)
    assert site.leaderboard(relation="overall") == fourth
    assert site.evaluate(EVALUATIONS) == [[3, 1, "scored"], [4, 1, "scored"], [4, 2, "scored"]]
    assert site.run("update") == "nothing was due\n"

    new, known, candidates = (
        write(name, first.get(f"/challenges/c/releases/4/{name}").content)
        for name in ("new.tsv.gz", "known.tsv.gz", "candidates.txt.gz")
    )
    again = cli(
        "links", new, write("s.tsv.gz", content), "--known", known, "--candidates", candidates, "--format", "json"
    )
    assert json.loads(again.stdout)["overall"]["auroc"] == fourth["rows"][0]["auroc"]


def test_an_update_that_is_killed_or_doubled_loses_and_repeats_nothing(site):
    member = site.member_of("One")
    for score in range(3):
        member.upload(packed(("s", "binds", "b", score)))
    site.release(A)
    site.know(A, B)

    def killed(moment, *args):
        site.env["KILL_AT"] = moment
        site.run("update", *args, status=-signal.SIGKILL)
        del site.env["KILL_AT"]
        assert site.leaderboard()["rows"] == []

    killed("before c release", "--force")
    killed("after c release", "--force")
    killed("before submission 2")
    updates = [site.start("update") for _ in range(3)]
    assert sum(update.communicate()[0].count("scored 2 submissions") for update in updates) == 1
    assert site.evaluate(EVALUATIONS) == [[2, number, "scored"] for number in (1, 2, 3)]
    assert site.evaluate("value = [e.attempts for e in Evaluation.objects.all()]") == [1, 2, 1]


def test_a_failing_submission_does_not_stop_the_others_and_can_be_rerun(site):
    member = site.member_of("One")
    for score in range(2):
        member.upload(packed(("s", "binds", "b", score)))
    site.release(A)
    path = site.data / site.evaluate("value = Submission.objects.get(pk=1).file")
    content = path.read_bytes()
    path.write_bytes(packed(("s", "binds", "b", 7)))
    assert "checksum" in site.release(A, B, status=1)
    assert [row["submission"] for row in site.leaderboard(relation="overall")["rows"]] == [2]
    assert "Scoring failed" in member.get("/submissions/1/").text
    path.write_bytes(content)
    site.run("update", "--retry-failed")
    assert [(row["rank"], row["submission"]) for row in site.leaderboard(relation="overall")["rows"]] == [
        (1, 1),
        (1, 2),
    ]


def test_before_is_strict_and_the_interval_decides_what_is_due(site):
    site.member_of("One").upload(packed(("s", "binds", "b", 1)))
    site.know(A)
    program = """
from datetime import timedelta
from biotester.challenge import releases, rounds
challenge, moment = Challenge.objects.get(), Submission.objects.get().submitted_at
value = []
for now in (moment - timedelta(days=32), moment, moment + timedelta(microseconds=1)):
    releases.publish(challenge, now)
    value += [rounds.enrol(challenge), releases.is_due(challenge)]
"""
    assert site.evaluate(program) == [0, True, 0, False, 1, False]


def test_an_ontology_challenge(site):
    site.define(family="ontology", ontology=str(FIXTURES / "ontology" / "tiny.obo"))
    member = site.member_of("One")
    member.upload(
        gzip.compress(tsv([(f"{EX}s", f"{EX}has", "EX:06", 0.5), (f"{EX}s", f"{EX}has", "EX:04", 0.5)]).encode())
    )
    assert "below 0 or above 1" in member.upload(packed(("s", "has", "o", 90))).text
    for terms in (["03"], ["03", "02"], ["03", "06"]):
        site.rdf.write_text(
            "".join(f"<{EX}s> <{EX}has> <http://purl.obolibrary.org/obo/EX_{term}> .\n" for term in terms)
        )
        site.run("update", "--force")
    assert site.evaluate(EVALUATIONS) == [[2, 1, "nothing new"], [3, 1, "scored"]]
    assert site.leaderboard(relation=f"{EX}has process")["rows"][0]["fmax"] == pytest.approx(0.8)
    assert all("0.8000" in member.get(path).text for path in ("/challenges/c/leaderboard/", "/submissions/1/"))


@pytest.mark.slow
def test_serve_updates_by_itself_and_keeps_its_key(tmp_path):
    site = Site(tmp_path)
    site.define()
    site.know(A)
    key = site.data / "secret.key"
    before = key.read_text()
    with site.serving("serve", "--update-every", 5):
        for _ in range(600):
            if published := requests.get(f"{site.url}/challenges/c/releases/1/new.tsv.gz", timeout=60).ok:
                break
            time.sleep(0.1)
    assert published
    assert (key.read_text(), key.stat().st_mode & 0o777) == (before, 0o600)


@pytest.mark.slow
def test_an_organisers_mistakes_are_named(tmp_path, write):
    site = Site(tmp_path)
    wrong = write("c.toml", 'slug = "c"\ntitle = "t"\nquery = "ASK {}"\ninterval = "often"\nfamily = "ontology"')
    said = site.run("define", wrong, status=2)
    assert all(word in said for word in ("must be a SELECT", "interval:", "endpoint:", "need an ontology"))
    write("c.toml", wrong.read_text() + '\nontology = "c.toml"')
    assert "no live [Term]" in site.run("define", wrong, status=2)
    assert "Did you mean endpoint" in site.run("define", write("d.toml", 'endpont = "x"'), status=2)
    assert "no site's data folder" in site.run("update", "--data", tmp_path / "absent", status=2)
    assert "public `url`" in site.run("serve", "--host", "example.org", status=2)
    (site.data / "uses-postgresql").touch()
    assert "--database" in site.run("update", status=2)


def test_the_core_starts_without_the_extra(cli, write):
    write("site/sitecustomize.py", "import sys\nsys.modules['django'] = None")
    assert "pip install '.[challenge]'" in cli("challenge", "demo", env={"PYTHONPATH": "site"}, status=2).stderr
    assert "Overall" in cli("conll", FIXTURES / "segments" / "news-tagged.conll", env={"PYTHONPATH": "site"}).stdout


def test_workers_score_a_round_as_one_process_does(sqlite_site, cluster):
    site, results = sqlite_site, "value = [[e.state, e.result] for e in Evaluation.objects.order_by('pk')]"
    member = site.member_of("One")
    for score in range(3):
        member.upload(packed(("s", "binds", "b", score), ("s", "binds", "c", 1)))
    site.release(A, "t binds c")
    site.release(A, B)
    alone = site.evaluate(results)
    assert len({json.dumps(result) for result in alone}) == 3
    for how in (("--jobs", "2"), ("--cluster", cluster.scheduler_address)):
        site.evaluate("value = Evaluation.objects.update(state='pending', attempts=0, result=None)")
        assert "scored 3 submissions" in site.run("update", *how)
        assert site.evaluate(results) == alone
