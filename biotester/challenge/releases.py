"""Publishing a release: its files first, and then the one row that makes it exist."""

import secrets
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path

from django.utils import timezone

from biotester.challenge import schedule, sparql
from biotester.challenge.config import site_config
from biotester.challenge.models import Challenge, Release
from biotester.challenge.query import Query
from biotester.challenge.sparql import Relation
from biotester.core.paths import atomic_text
from biotester.files.text import read_lines

_HEADING = "subject\tpredicate\tobject\n"


def is_due(challenge: Challenge) -> bool:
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
        relations = sparql.from_endpoint(challenge.endpoint, query, site_config()["url"] or "a CERLIB challenge")
    else:
        relations = sparql.from_file(challenge.rdf, query)
    previous = challenge.latest_release
    # A retracted relation stays known, so it is not new when it returns.
    known = (
        {row for name in ("known.tsv.gz", "new.tsv.gz") for row in _read(previous.path(name))} if previous else set()
    )
    new, number = relations - known, previous.number + 1 if previous else 1
    release = Release(
        challenge=challenge,
        number=number,
        created_at=started,
        folder=f"releases/{challenge.pk}/{number}-{secrets.token_hex(4)}",
        size=len(relations),
        new=len(new),
        predicates=sorted({relation[1] for relation in relations}),
    )
    adopt_rules(release)
    release.path("").mkdir(parents=True)
    for name, rows in zip(Release.FILES, (relations, new, known), strict=False):
        _write(release.path(name), _HEADING, rows)
    _write(release.path("candidates.txt.gz"), "object\n", {row[2:] for rows in (known, new) for row in rows})
    release.save()
    return release


def adopt_rules(release: Release) -> None:
    challenge = release.challenge
    release.family, release.ontology, release.ia = (
        challenge.family,
        challenge.ontology.name or "",
        challenge.ia.name or "",
    )
