import re

import pytest

from tests.challenge.sites import PASSWORD, Site, Visitor, free_port, words_of

CONFIG = 'name = "Binding Cup"\ncontact = "chair@example.org"\n'
OWNER, NEW = "owner@example.org", "another long phrase"


def reset(site, email):
    visitor = Visitor(site.url)
    visitor.post("/accounts/password/reset/", email=email)
    link = re.search(r"/accounts/password/reset/key/\S+", site.mails_to(email)[-1])
    if link:
        visitor.post(visitor.get(link[0]).url.removeprefix(site.url), password1=NEW, password2=NEW)
    return bool(link)


def signs_in(site, email, password):
    return "/accounts/login/" not in Visitor(site.url).post("/accounts/login/", login=email, password=password).url


def test_an_unverified_extra_address_gives_its_owner_nothing_and_takes_nothing(site):
    first = site.member_of("One")
    first.post("/accounts/email/", email=OWNER, action_add="")
    confirmation = site.link_mailed_to(OWNER).removeprefix(site.url)
    assert "Sign in to the account that added" in Visitor(site.url).post(confirmation).text
    assert not reset(site, OWNER)
    assert "no team yet" in site.register(OWNER).get("/team/").text
    assert reset(site, OWNER)
    assert signs_in(site, OWNER, NEW)
    assert signs_in(site, "one@example.org", PASSWORD)


def test_a_verified_extra_address_and_a_waiting_registration_can_reset(sqlite_site):
    site = sqlite_site
    first = site.member_of("One")
    token = first.token()
    first.post("/accounts/email/", email=OWNER, action_add="")
    first.post(site.link_mailed_to(OWNER).removeprefix(site.url))
    for email in (OWNER, "slow@example.org", "slow@example.org"):
        Visitor(site.url).post("/accounts/signup/", email=email, password1=PASSWORD, password2=PASSWORD)
    assert site.evaluate("from django.contrib.auth.models import User; value = User.objects.count()") == 2
    assert reset(site, OWNER) and reset(site, "slow@example.org")
    assert signs_in(site, "one@example.org", NEW)
    asked = first.session.get(f"{site.url}/api/challenges", headers={"Authorization": f"Bearer {token}"})
    assert asked.status_code == 401


def test_a_reset_link_of_the_first_release_is_void(sqlite_site):
    sqlite_site.member_of("One")
    program = """
from allauth.account.forms import EmailAwarePasswordResetTokenGenerator as Old
from django.contrib.auth.models import User
value = Old().make_token(User.objects.get())
"""
    assert (
        "Bad Token"
        in Visitor(sqlite_site.url).get(f"/accounts/password/reset/key/1-{sqlite_site.evaluate(program)}/").text
    )


def test_mails_and_pages_name_the_site_the_inviter_and_the_organiser(sqlite_site):
    site = sqlite_site
    member = site.member_of("One")
    member.post("/teams/1/invite", email="guest@example.org")
    welcome, invitation = site.mails_to("one@example.org")[0], site.mails_to("guest@example.org")[0]
    for mail in (welcome, invitation):
        assert "Subject: [Binding Cup]" in mail and "chair@example.org" in mail
    assert "Hello from Binding Cup" in welcome
    assert 'one@example.org invites you to the team "One" at Binding Cup' in invitation
    assert all("mailto:chair@example.org" in member.get(path).text for path in ("/", "/absent", "/accounts/email/"))
    assert "ORCID" not in member.get("/accounts/email/").text
    assert member.get("/accounts/3rdparty/").url.endswith("/accounts/email/")


@pytest.mark.slow
def test_with_the_mail_server_down_no_mail_is_claimed(tmp_path):
    site = Site(tmp_path, f'[mail]\nhost = "127.0.0.1"\nport = {free_port()}\n')
    with site.serving():
        visitor = Visitor(site.url)
        tries = [visitor.post("/accounts/signup/", email=OWNER, password1=PASSWORD, password2=PASSWORD) for _ in "12"]
        tries += [visitor.post("/accounts/password/reset/", email=OWNER) for _ in "12"]
        assert {(page.status_code, "could not be sent" in page.text) for page in tries} == {(503, True)}
    (site.data / "site.toml").write_text("")
    with site.serving():
        assert "no team yet" in site.register(OWNER).get("/team/").text


def test_a_stale_form_or_a_lapsed_session_gets_advice(sqlite_site):
    member = sqlite_site.member_of("One")
    stale = member.session.post(f"{sqlite_site.url}/teams/1/rename", {"csrfmiddlewaretoken": "x" * 64})
    assert (stale.status_code, "reload that page" in words_of(stale)) == (403, True)
    assert "press it again" in member.get("/teams/1/rename").text
    member.post("/accounts/logout/")
    asked = member.post("/teams/1/rename", name="Two")
    assert "nothing was done" in asked.text
    back = member.post(asked.url.removeprefix(sqlite_site.url), login="one@example.org", password=PASSWORD)
    assert (back.status_code, back.url) == (200, f"{sqlite_site.url}/teams/1/")


@pytest.mark.slow
@pytest.mark.parametrize(("proxy", "other_visitor"), [("127.0.0.1", 200), ("127.0.0.2", 429)])
def test_each_visitor_behind_the_proxy_has_a_rate_limit_of_their_own(tmp_path, proxy, other_visitor):
    site = Site(tmp_path, f'url = "http://127.0.0.1"\nproxy = "{proxy}"\n')
    with site.serving():
        visitor = Visitor(site.url)

        def sign_up(address):
            visitor.session.headers["X-Forwarded-For"] = address
            return visitor.post("/accounts/signup/")

        assert [sign_up(f"10.0.0.{n}, ::ffff:192.0.2.1").status_code for n in range(21)] == [200] * 20 + [429]
        assert "Wait a few minutes" in sign_up("192.0.2.1").text
        assert sign_up("::ffff:192.0.2.2").status_code == other_visitor
