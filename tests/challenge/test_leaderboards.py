from itertools import pairwise

from scipy.stats import rankdata

from tests.challenge.sites import Visitor, words_of

FILL = "from tests.challenge.scored import *\n"
QUERIES = """
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
with CaptureQueriesContext(connection) as queries:
    assert Client(headers={"host": "localhost"}).get("/challenges/c/leaderboard/").status_code == 200
value = [query["sql"] for query in queries]
"""


def test_standings_are_ranked_paged_and_read_without_the_evaluations(site):
    few = site.evaluate(f"{FILL}add_submissions(120); add_rounds(2)\n{QUERIES}")
    many = site.evaluate(f"{FILL}add_rounds(10)\n{QUERIES}")
    assert len(few) == len(many) and not any("challenge_evaluation" in query for query in many)
    whole = site.leaderboard(relation="p1", release=5)["rows"]
    assert [row["rank"] for row in whole] == sorted(rankdata([-row["mrr"] for row in whole], "min"))
    pages = [site.leaderboard(relation="p1", release=5, page=number) for number in (1, 2, 3, 4)]
    assert ([row for page in pages[:3] for row in page["rows"]], pages[0]["pages"], len(whole)) == (whole, 3, 120)
    assert "error" in pages[3] and "error" in site.leaderboard(release="9" * 30)
    page = Visitor(site.url).get("/challenges/c/leaderboard/?release=5&relation=p1&page=2")
    assert "51 to 100 of 120" in words_of(page) and f"#{whole[50]['submission']}," in page.text
    assert "?release=5&amp;relation=p1&amp;page=3" in page.text


def test_the_plots_release_numbers_do_not_overlap(sqlite_site, browser):
    sqlite_site.evaluate(f"{FILL}add_submissions(20); add_rounds(120)")
    page = browser.new_page(viewport={"width": 375, "height": 700})
    for release in (3, 120):
        page.goto(f"{sqlite_site.url}/challenges/c/leaderboard/?release={release}")
        ticks = page.locator(".history text[y='271']")
        boxes = sorted((box["x"], box["x"] + box["width"]) for box in (tick.bounding_box() for tick in ticks.all()))
        assert len(boxes) > 4 and all(left[1] + 2 < right[0] for left, right in pairwise(boxes))
        assert all(text.isdecimal() for text in ticks.all_text_contents())
