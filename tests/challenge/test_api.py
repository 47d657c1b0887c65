import gzip

import requests

from tests.challenge.sites import EX, packed

CONFIG = "[limits]\nupload_megabytes = 1\nsubmissions_per_day = 2\n"
CONTENT = packed(("s", "binds", "b", 1))


def ask(site, path, token, file=None):
    options = {"headers": {"Authorization": f"Bearer {token}"}, "timeout": 60}
    if file:
        return requests.post(f"{site.url}/api/{path}", files={"file": ("p.tsv.gz", file)}, **options)
    return requests.get(f"{site.url}/api/{path}", **options)


def test_a_script_submits_and_reads_under_the_same_limits(site):
    member, route = site.member_of("One"), "challenges/c/submissions"
    token, other = member.token(), site.member_of("Two").token()
    assert token not in member.get("/accounts/tokens/").text
    assert token not in site.run("manage", "dumpdata", "knox")
    assert [ask(site, route, token, CONTENT).status_code for _ in "12"] == [201, 200]
    refused = ask(site, route, token, gzip.compress(b"a\tb\tc\t1\na\tb\tc\thigh\n"))
    assert (refused.status_code, "line 2" in refused.json()["reasons"][0]) == (400, True)
    member.upload(packed(("s", "binds", "b", 2)))
    assert ask(site, route, token, packed(("s", "binds", "b", 3))).status_code == 429
    assert ask(site, route, token, CONTENT).json()["submission"] == 1
    site.release("s binds a")
    site.release("s binds a", "s binds b")
    releases = requests.get(f"{site.url}/api/challenges/c/releases", timeout=60).json()["results"]
    assert [(release["release"], release["new"]) for release in releases] == [(2, 1), (1, 1)]
    assert f"{EX}b" in gzip.decompress(requests.get(releases[0]["files"]["new"]["url"], timeout=60).content).decode()
    assert [row["status"] for row in ask(site, route, token).json()["results"]] == ["scored", "scored"]
    assert ask(site, "submissions/1", token).json()["rounds"][0]["scores"]["overall"]["mrr"] == 1
    assert (ask(site, "submissions/1", other).status_code, ask(site, route, other).json()["count"]) == (404, 0)
    assert ask(site, route, site.register("alone@example.org").token(), CONTENT).status_code == 403
    site.member_of("Three").post("/accounts/tokens/", revoke=token[:15])
    assert ask(site, route, token).ok
    member.post("/accounts/tokens/", revoke=token[:15])
    for wrong in (token, "\xff", ""):
        assert (ask(site, route, wrong).status_code, "error" in ask(site, route, wrong).json()) == (401, True)


def test_the_command_needs_no_django(sqlite_site, cli, write, stub):
    site = sqlite_site
    write("bare/sitecustomize.py", "import sys\nsys.modules['django'] = sys.modules['requests'] = None")
    env = {"PYTHONPATH": "bare", "BIOTESTER_TOKEN": site.member_of("One").token()}

    def submit(file, *flags, url=site.url, slug="c", status=2):
        return cli("challenge", "submit", url, slug, file, *flags, env=env, status=status)

    plain = write('my "résultats".tsv', gzip.decompress(CONTENT))
    assert submit(plain, status=0).stdout == f"submission 1: 1 row, waiting\n{site.url}/submissions/1/\n"
    assert "sent this file already" in submit(plain, url=f"{site.url}/challenges/c/", status=0).stderr
    assert site.evaluate("value = Submission.objects.get().name") == f"{plain.name}.gz"
    assert "bad.tsv.gz, line 1" in submit(write("bad.tsv", "a\tb\n")).stderr
    assert "limit of 1 MB" in submit(write("large.tsv.gz", bytes(2 << 20))).stderr
    assert "wrong or revoked" in submit(plain, "--token", "abc").stderr
    assert "no such challenge" in submit(plain, slug="d").stderr
    assert "Check the path" in submit("absent.tsv").stderr
    assert "has moved" in submit(plain, url=stub(lambda *_: (301, {"Location": site.url}, ""))).stderr
    assert "as a challenge site does" in submit(plain, url=stub(lambda *_: (200, {}, "<html>"))).stderr
