import gzip
import hashlib
import http.client
import io
import os
import zipfile
from concurrent.futures import ThreadPoolExecutor

from tests.challenge.sites import PASSWORD, Visitor, packed

CONFIG = "[limits]\nupload_megabytes = 1\nunpacked_megabytes = 2\nsubmissions_per_day = 6\nuploads_per_hour = 24\n"
CONTENT = packed(("s", "binds", "b", 1))
SIGN_IN = "sign in"
# The status for someone who is not signed in, for a stranger, for an invitee and for a member.
PUBLIC, MEMBERS = (200, 200, 200, 200), (SIGN_IN, 404, 404, 200)
TOKEN_ALONE = (401, 401, 401, 401)
ROUTES = {
    "home": ("get", "/", PUBLIC),
    "challenge": ("get", "/challenges/c/", PUBLIC),
    "dataset": ("get", "/challenges/c/dataset", PUBLIC),
    "stored-file": ("get", "/admin/files/datasets/knowledge.nt", (SIGN_IN, 403, 403, 403)),
    "release-file": ("get", "/challenges/c/releases/1/new.tsv.gz", PUBLIC),
    "release": ("get", "/challenges/c/releases/1/", PUBLIC),
    "challenges-api": ("get", "/api/challenges", PUBLIC),
    "challenge-api": ("get", "/api/challenges/c", PUBLIC),
    "releases-api": ("get", "/api/challenges/c/releases", PUBLIC),
    "submissions-api": ("get", "/api/challenges/c/submissions", TOKEN_ALONE),
    "submission-api": ("get", "/api/submissions/1", TOKEN_ALONE),
    "tokens": ("get", "/accounts/tokens/", (SIGN_IN, 200, 200, 200)),
    "remove-member": ("post", "/teams/1/members/9/remove", MEMBERS),
    "leaderboard": ("get", "/challenges/c/leaderboard/", PUBLIC),
    "leaderboard-api": ("get", "/api/challenges/c/leaderboard", PUBLIC),
    "submission": ("get", "/submissions/1/", MEMBERS),
    "download": ("get", "/submissions/1/download", MEMBERS),
    "my-team": ("get", "/team/", (SIGN_IN, 200, 200, 200)),
    "team": ("get", "/teams/1/", MEMBERS),
    "submit": ("post", "/challenges/c/submit/", (SIGN_IN, 200, 403, 200)),
    "rename": ("post", "/teams/1/rename", MEMBERS),
    "invite": ("post", "/teams/1/invite", MEMBERS),
    "withdraw": ("post", "/invitations/2/withdraw", MEMBERS),
    "leave": ("post", "/teams/1/leave", (SIGN_IN, 404, 200, 200)),
    "decline": ("post", "/invitations/3/decline", (SIGN_IN, 404, 404, 404)),
    "accept": ("post", "/invitations/1/accept", (SIGN_IN, 404, 200, 200)),
    "create-team": ("post", "/teams/create", (SIGN_IN, 200, 200, 200)),
}


def test_every_route_as_each_kind_of_visitor(site):
    named = "from biotester.challenge.urls import *\nvalue = [p.name for p in urlpatterns if getattr(p, 'name', None)]"
    assert set(site.evaluate(named)) == set(ROUTES)
    site.define(dataset=str(site.rdf))
    site.release("s binds a")
    member, stranger, invitee = site.member_of("One"), site.member_of("Other"), site.register("guest@example.org")
    member.upload(CONTENT)
    for email in ("Guest@example.org", "two@example.org", "three@example.org"):
        member.post("/teams/1/invite", email=email)
    stranger.post("/accounts/email/", email="three@example.org", action_add="")  # claimed, but never verified
    visitors = Visitor(site.url), stranger, invitee, member
    for method, path, wanted in ROUTES.values():
        found = []
        for number, visitor in enumerate(visitors):
            fields = {"name": f"Name {number}", "email": f"n{number}@example.org", "team": 1}
            response = (
                visitor.get(path) if method == "get" else visitor.post(path, {"file": ("p.tsv.gz", CONTENT)}, **fields)
            )
            found.append(SIGN_IN if "/accounts/login/" in response.url else response.status_code)
        assert tuple(found) == wanted, path
        if method == "post" and "submit" not in path:
            assert member.get(path).status_code == (200 if path.endswith(("leave", "remove")) else 405)
            assert member.session.post(site.url + path).status_code == 403  # without the CSRF token
    members = "sorted(m.user.email for m in t.memberships.all())"
    teams = f"value = [[t.name, t.submissions.count(), {members}] for t in Team.objects.order_by('pk')]"
    assert site.evaluate(teams) == [
        ["Name 3", 1, ["guest@example.org", "one@example.org"]],
        ["Other", 1, ["other@example.org"]],
    ]
    assert invitee.get("/submissions/1/download").content == CONTENT
    invitee.post("/teams/1/leave")
    assert invitee.get("/submissions/1/download").status_code == 404
    assert member.get("/challenges/c/releases/1/secret.key").status_code == 404
    assert "Site administration" not in member.get("/admin/").text


def test_an_unverified_address_cannot_sign_in(site):
    visitor = Visitor(site.url)
    visitor.post("/accounts/signup/", email="new@example.org", password1=PASSWORD, password2=PASSWORD)
    visitor.post("/accounts/login/", login="new@example.org", password=PASSWORD)
    assert "/accounts/login/" in visitor.get("/team/").url


def test_uploads_are_checked_limited_and_kept_unchanged(site):
    member = site.member_of("One")
    site.release("s binds a")
    refusals = [
        (
            "p.tsv.gz",
            gzip.compress(b"a\tb\tc\t1\na\tb\tc\tNaN\n\na\t<b>\n"),
            400,
            ["p.tsv.gz, line 2", "line 4", "&lt;b&gt;"],
        ),
        ("p.tsv.gz", gzip.compress(b"x\n" * 99), 400, ["line 20", "after 20 errors"]),
        ("p.tsv", b"a\tb\tc\t1\n", 400, [".tsv.gz or .tsv.zip"]),
        ("p.tsv.zip", CONTENT, 400, ["damaged"]),
        ("p.tsv.gz", CONTENT[:-9], 400, ["cut or damaged"]),
        ("p.tsv.gz", gzip.compress(b"subject\tpredicate\tobject\tscore\n"), 400, ["no rows"]),
        ("p.tsv.gz", gzip.compress(b"a\tb\tc\t1\n" * 400_000), 400, ["limit of 2 MiB"]),
        ("p.tsv.gz", os.urandom(1_200_000), 413, ["limit of 1 MB"]),
    ]
    for name, content, status, words in refusals:
        response = member.upload(content, name)
        assert response.status_code == status
        assert all(word in response.text for word in words)
        assert str(site.data) not in response.text
    connection = http.client.HTTPConnection(site.url.removeprefix("http://"), timeout=60)
    connection.request("POST", "/challenges/c/submit/", headers={"Content-Length": str(1 << 30)})
    assert connection.getresponse().status == 413  # before any of it is sent
    with zipfile.ZipFile(archive := io.BytesIO(), "w") as zipped:
        zipped.writestr("p.tsv", "s\tbnids\to\t1\n")
    accepted = member.upload(archive.getvalue(), "../P.TSV.ZIP").text
    assert hashlib.sha256(archive.getvalue()).hexdigest() in accepted
    assert "no relation of the type bnids" in accepted
    assert member.get("/submissions/1/download").content == archive.getvalue()
    with ThreadPoolExecutor(12) as pool:
        statuses = sorted(pool.map(lambda n: member.upload(packed(("s", "binds", "b", n))).status_code, range(12)))
    assert statuses == [200] * 5 + [429] * 7
    assert len(list((site.data / "submissions").iterdir())) == 6
    site.define(slug="second")
    assert "24 uploads in an hour" in [member.upload(b"x", slug="second") for _ in range(13)][-1].text
    site.define(open=False)
    assert member.upload(CONTENT).status_code == 403
