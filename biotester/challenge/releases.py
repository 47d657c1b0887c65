"""Publishing a release: its files first, and then the one row that makes it exist."""

import secrets
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path

from django.utils import timezone

from biotester.challenge import schedule, sparql
from biotester.challenge.identity import contact_for_endpoints
from biotester.challenge.models import Challenge, Release
from biotester.challenge.query import Query
from biotester.challenge.sparql import Relation
from biotester.core.paths import atomic_text
from biotester.files.text import read_lines

BASELINE_AHEAD = (
    "The query or its source has changed since the latest release, so the next is a baseline that scores nobody."
)
_HEADING = "subject\tpredicate\tobject\n"


def is_due(challenge: Challenge) -> bool:
    if challenge.wants_release:
        return True
    if challenge.latest_release is None:
        return challenge.interval.strip().lower() != schedule.MANUAL
    due = challenge.next_release_at
    return due is not None and due <= timezone.now()


def _read(path: Path) -> Iterable[Relation]:
    return (tuple(line.split("\t")) for number, line in read_lines(path) if number > 1)


def _write(path: Path, heading: str, rows: Iterable[Relation]) -> None:
    with atomic_text(path) as out:
        out.write(heading)
        out.writelines("\t".join(row) + "\n" for row in sorted(rows))


def publish(challenge: Challenge, now: datetime | None = None) -> Release:
    started, query = now or timezone.now(), Query(challenge.query)
    if challenge.endpoint:
        relations = sparql.from_endpoint(challenge.endpoint, query, contact_for_endpoints())
    else:
        relations = sparql.from_file(challenge.rdf, query)
    previous = challenge.latest_release
    # A retracted relation stays known, so it is not new when it returns.
    known = (
        {row for name in ("known.tsv.gz", "new.tsv.gz") for row in _read(previous.path(name))} if previous else set()
    )
    is_baseline = challenge.needs_baseline
    if is_baseline:
        known |= relations
    new, number = relations - known, previous.number + 1 if previous else 1
    release = Release(
        challenge=challenge,
        number=number,
        created_at=started,
        folder=f"releases/{challenge.pk}/{number}-{secrets.token_hex(4)}",
        size=len(relations),
        new=len(new),
        predicates=sorted({relation[1] for relation in relations}),
        source=challenge.source,
        is_baseline=is_baseline,
        **challenge.rules,
    )
    release.path("").mkdir(parents=True)
    for name, rows in (("relations.tsv.gz", relations), ("new.tsv.gz", new), ("known.tsv.gz", known)):
        _write(release.path(name), _HEADING, rows)
    _write(release.path("candidates.txt.gz"), "object\n", {row[2:] for rows in (known, new) for row in rows})
    release.save()
    return release


def continue_source(challenge: Challenge, former_source: str) -> None:
    """Take the organiser's word that the knowledge is the same, so that the next release is no baseline.

    Said along with a change, it covers that change alone: moving an endpoint does not excuse an earlier, wider query.
    """
    latest = challenge.latest_release
    if latest and former_source in (latest.source, challenge.source):
        Release.objects.filter(pk=latest.pk).update(source=challenge.source)


def example_relation(release: Release) -> Relation | None:
    path = release.path("relations.tsv.gz")
    return next(iter(_read(path)), None) if path.is_file() else None
