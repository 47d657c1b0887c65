"""Running a challenge's query, on an endpoint or a local file. The answer is whole, or there is none."""

import json
import time
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from typing import Any

import pyoxigraph
import requests

from biotester.challenge.query import Query
from biotester.core.errors import BiotesterError, InputError, show
from biotester.core.version import __version__
from biotester.files.text import plain_suffix, read_chunks
from biotester.triples.table import short_id

Relation = tuple[str, ...]
PAGE_ROWS = 50_000
MAX_RELATIONS = 20_000_000
MAX_RESPONSE_BYTES = 512 << 20
TIMEOUT_SECONDS = 300
_TRIES = 4
_LONGEST_WAIT = timedelta(minutes=2)


class QueryError(BiotesterError):
    """`wait_until` is set if the endpoint asked to be left alone."""

    wait_until: datetime | None = None


def _relations(rows: Iterable[Iterable[tuple[str, str] | None]]) -> set[Relation]:
    """Each term of a row is its kind and its value, or None if it is unbound."""
    relations = set()
    for row in map(tuple, rows):
        # A blank node has another name in each answer, and would be new in every release.
        if not all(
            term and term[0] in ("uri", "literal", "typed-literal") and term[1].strip() and not {*term[1]} & {*"\t\r\n"}
            for term in row
        ):
            raise QueryError(
                f"the query gave the row {show(row, 300)}. Each value must be an IRI or a literal of one line."
            )
        relations.add(tuple(short_id(term[1]) for term in row if term))
    if not relations:
        raise QueryError("the query gave no rows.")
    return relations


def check_syntax(query: Query) -> None:
    """For a local file only, since an endpoint may have prefixes and extensions of its own."""
    try:
        pyoxigraph.Store().query(query.whole())
    except SyntaxError as error:
        raise InputError(f"the query is not valid SPARQL: {str(error)[:300]}") from error


def from_file(path: str, query: Query) -> set[Relation]:
    syntax = pyoxigraph.RdfFormat.from_extension(plain_suffix(path).lstrip(".").replace("owl", "rdf"))
    if syntax is None:
        raise QueryError(f"{path} has no known RDF suffix, such as .ttl, .nt, .nq, .trig or .rdf.")
    kinds = {pyoxigraph.NamedNode: "uri", pyoxigraph.Literal: "literal"}
    try:
        store = pyoxigraph.Store()
        store.load(b"".join(read_chunks(path)), syntax)
        solutions: Any = store.query(query.whole(), use_default_graph_as_union=not query.dataset)
        return _relations(
            [term and (kinds.get(type(term), "other"), getattr(term, "value", "")) for term in row] for row in solutions
        )
    except (SyntaxError, OSError, ValueError, RuntimeError) as error:
        raise QueryError(f"{path} or its query cannot be read: {error}") from error


def from_endpoint(url: str, query: Query, contact: str) -> set[Relation]:
    """Status 200 does not mean complete, so the distinct rows of all pages must match a count before and after."""
    names = [variable[1:] for variable in query.variables]
    with requests.Session() as session:
        session.headers.update(
            {"User-Agent": f"biotester/{__version__} ({contact})", "Accept": "application/sparql-results+json"}
        )
        try:
            expected = int(_bindings(session, url, query.count())[0]["total"]["value"])
            if expected > MAX_RELATIONS:
                raise QueryError(f"the query has {expected} rows, more than the limit of {MAX_RELATIONS}.")
            rows: set[tuple[Any, ...]] = set()
            received = 0
            # An endpoint may cap a page at any size, so go on by what came, and stop only at an empty one.
            while received == len(rows) <= expected and (
                page := _bindings(session, url, query.page(received, PAGE_ROWS))
            ):
                received += len(page)
                rows.update(tuple(_term(row.get(name)) for name in names) for row in page)
            again = int(_bindings(session, url, query.count())[0]["total"]["value"])
        except (LookupError, TypeError, ValueError, AttributeError) as error:
            raise QueryError(
                f"{url} gave an answer that is cut, or is no SPARQL result in JSON ({error!r})."
            ) from error
    if not len(rows) == received == expected == again:
        raise QueryError(
            f"{url} counted {expected} rows before and {again} after, but gave {received} ({len(rows)} distinct). "
            "Its answer is partial, or its data changed meanwhile."
        )
    return _relations([term and term[:2] for term in row] for row in rows)


def _term(term: dict[str, Any] | None) -> tuple[str, ...] | None:
    return (
        None if term is None else (term["type"], str(term["value"]), term.get("datatype", ""), term.get("xml:lang", ""))
    )


def _bindings(session: Any, url: str, text: str) -> list[Any]:
    for attempt in range(1, _TRIES + 1):
        due, body = time.monotonic() + TIMEOUT_SECONDS, bytearray()
        try:
            with session.post(
                url, data={"query": text}, timeout=(30, TIMEOUT_SECONDS), stream=True, allow_redirects=False
            ) as response:
                for chunk in response.iter_content(1 << 14):
                    body += chunk
                    if len(body) > MAX_RESPONSE_BYTES or time.monotonic() > due:
                        raise QueryError(
                            f"{url} passed the limit of {MAX_RESPONSE_BYTES >> 20} MiB or {TIMEOUT_SECONDS} s."
                        )
        except requests.RequestException as error:
            raise QueryError(f"{url} did not answer in full: {error}") from error
        if response.status_code not in (429, 503):
            break
        wait = _retry_after(response.headers.get("Retry-After", ""), attempt)
        if wait > _LONGEST_WAIT or attempt == _TRIES:
            throttled = QueryError(f"{url} is throttling (status {response.status_code}), and asks to wait {wait}.")
            throttled.wait_until = datetime.now(UTC) + wait
            raise throttled
        time.sleep(wait.total_seconds())
    if response.status_code != 200:
        said = response.headers.get("Location") or body[:300].decode(errors="replace")
        raise QueryError(f"{url} answered with status {response.status_code}: {said}")
    if state := response.headers.get("X-SQL-State"):  # Virtuoso's mark of a query that it cut short
        raise QueryError(f"{url} stopped the query early (state {state}: {response.headers.get('X-SQL-Message', '')}).")
    bindings = json.loads(body)["results"]["bindings"]
    if not isinstance(bindings, list):
        raise TypeError("the bindings are no list")
    return bindings


def _retry_after(header: str, attempt: int) -> timedelta:
    try:
        wait = (
            timedelta(seconds=int(header))
            if header.strip().isdecimal()
            else parsedate_to_datetime(header) - datetime.now(UTC)
        )
    except (TypeError, ValueError, OverflowError):
        wait = timedelta(seconds=2**attempt)
    return min(max(wait, timedelta()), timedelta(days=7))
