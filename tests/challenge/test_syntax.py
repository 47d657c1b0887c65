import pytest

from biotester import InputError
from biotester.challenge import syntax
from biotester.challenge.query import Query, source_digest

START = "# a comment\r\nPREFIX ex: <http://example.org/#>\r\n"


def check(text, **options):
    query = Query(text)
    syntax.check_variables(query)
    syntax.check_syntax(query, **options)
    return syntax.lone_variables(query)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("SELECT ?subject ?p ?obejct { ?subject ?p ?object }", r"line 3, column 20: \?obejct is not.*\?object"),
        ("SELECT ?s ?p (STR(?oo) AS ?v) { ?s ?p ?o }", r"line 3, column 19: \?oo is not"),
        ("SELECT ?s ?p ?o { ?s ?p '?o' } # ?o", r"line 3, column 14: \?o is not"),
        ("SELECT ?s ?p ?o {\n ?s ?p ?o ; xe:a 1 }", "line 4, column 13: the prefix xe: is unknown"),
        ("SELECT ?s ?p ?o {\n ?s ?p ?o .\n FILTER(?o > ) \n\n}", r"line 5, column 14: .* at '\)'"),
        ("SELECT ?s, ?p, ?o {\n ?s ?p ?o }", r"line 3, column 8: .* at '\?s,'"),
        ("SELECT ?s ?p ?o {\n ?s ?p ?o\n ?s a ex:P }", r"line 5, column 2: .* at '\?s'"),
        ("SELECT ?s ?p ?o {\n ?s ?p ?o\n\n", "line 4, column 10: .* at its end"),
        ("ASK {}", "line 3, column 1: the query must be a SELECT"),
    ],
)
def test_a_mistake_has_its_place_in_the_text_as_typed(text, words):
    with pytest.raises(InputError, match=words):
        check(START + text)


def test_an_endpoint_may_have_its_own_prefixes_functions_and_pragmas():
    text = """DEFINE input:inference "rules#1" DEFINE get:soft 'a', 'b'
SELECT ?s ?p ?o { ?s ?p ?o ; wdt:P31 wd:Q5 FILTER(bif:length(?o) > 1)
  SERVICE SILENT wikibase:label { bd:serviceParam wikibase:language "en" } }"""
    assert check(text, for_endpoint=True) == []
    with pytest.raises(InputError, match="line 1, column 1: DEFINE is for Virtuoso"):
        check(text)
    with pytest.raises(InputError, match="line 3, column"):
        check(text[:-1], for_endpoint=True)


def test_a_variable_that_stands_once_gets_a_notice():
    assert check(f"{START}SELECT ?s ?p ?o {{ ?s ?p ?o . ?ss a ex:Protein, _:b }}") == [
        "line 3, column 30: ?ss stands only once, so it matches anything."
    ]


def test_only_a_change_of_meaning_changes_the_digest():
    query = 'SELECT ?s ?p ?o {\n?s ?p ?o FILTER(?o != "a b") }'
    same = source_digest(query, "x")
    assert source_digest(query.replace("\n", " # why\r\n   ") + "\n", "x") == same
    assert same not in (source_digest(query.replace("a b", "a  b"), "x"), source_digest(query, "y"))
