import pytest

import biotester as b
from tests.support import FIXTURES, TAGGED

MARKUP = "</script><img src=x onerror=alert(1)><!--{{7*7}}"


@pytest.fixture
def show(browser, write):
    complaints = []

    def show(result, intervals=None, width=1100):
        page = browser.new_page(viewport={"width": width, "height": 800})
        url = write("report.html", b.render(result, "html", intervals=intervals)).as_uri()
        page.on("request", lambda request: request.url != url and complaints.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(error))
        page.goto(url)
        return page

    yield show
    assert complaints == []


def test_errors_are_highlighted_and_filtered_on_a_phone(show):
    result = b.score_conll(TAGGED, keep=["units", "errors"])
    page = show(result, b.intervals(result), width=375)
    assert page.locator("#errors mark").all_inner_texts() == ["Quill Labs", "Monday", "Bank of Arden", "Arden", "Reed"]
    page.select_option("#label", "ORG")
    page.select_option("#kind", "wrong type")
    assert page.locator("#errors li").count() == 1
    assert "Ada Quill founded Quill Labs in Lisbon" in page.inner_text("#errors")
    assert page.locator("#confusion tbody tr").count() == 4
    assert page.evaluate("document.documentElement.scrollWidth") == 375


def test_corpus_text_stays_text(show):
    result = b.score_tags([[f"B-{MARKUP}"]], [["O"]], words=[[MARKUP]], keep=["units", "errors"])
    page = show(result)
    page.select_option("#label", MARKUP)
    assert page.inner_text("#errors mark") == page.inner_text("#scores tbody th") == MARKUP
    assert page.locator("img").count() == 0
    assert MARKUP in show(b.compare(result, result, names=["a", MARKUP], resamples=9)).inner_text("#scores")


def test_only_a_page_of_100000_errors_is_drawn(show):
    words = [[f"w{number}"] for number in range(100_000)]
    page = show(b.score_tags([["B-A"]] * 100_000, [["O"]] * 100_000, words=words, keep="errors"))
    assert page.inner_text("#count") == "Showing 50 of 100,000"
    page.click("#more")
    assert page.locator("#errors li").count() == 100
    page.fill("#search", "w99999")
    assert page.locator("#errors mark").all_inner_texts() == ["w99999"]


def test_curves(show):
    links = b.score_links(FIXTURES / "links" / "gold.tsv", FIXTURES / "links" / "submission.tsv")
    assert show(links).locator("figcaption").all_inner_texts() == ["ROC", "precision-recall"]
    ontology = b.score_ontology(*(FIXTURES / "ontology" / name for name in ("tiny.obo", "gold.tsv", "predictions.tsv")))
    assert show(ontology).locator("polyline").count() == 4


def test_labels_stay_text_in_tables():
    result = b.score_tags([["B-=a|b_&"]], [["O"]])
    assert "\n'=a|b_&,1," in b.render(result, "csv")
    assert r"| =a\|b\_\& | 1 |" in b.render(result, "markdown")
    assert r"=a\textbar{}b\_\& & 1" in b.render(result, "latex")
