"""Removing challenges, teams and submissions with their files. The rows go first, so none names a missing file."""

import shutil
from pathlib import Path

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Q, QuerySet

from biotester.challenge import standings
from biotester.challenge.models import Challenge, Release, Submission, Team


def _unlink_on_commit(paths: list[Path]) -> None:
    def unlink() -> None:
        for path in paths:
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink(missing_ok=True)

    transaction.on_commit(unlink)


@transaction.atomic
def remove_submissions(submissions: QuerySet[Submission]) -> None:
    releases = standings.releases_with(submissions)
    _unlink_on_commit([submission.path for submission in submissions])
    submissions.delete()
    for release in releases:
        standings.store(release)


@transaction.atomic
def remove_team(team: Team) -> None:
    remove_submissions(team.submissions.all())
    team.delete()


@transaction.atomic
def remove_challenge(challenge: Challenge) -> None:
    names = {getattr(challenge, field).name for field in Challenge.FILE_FIELDS}
    names.update(name for release in challenge.releases.all() for name in (release.ontology, release.ia))
    remove_submissions(challenge.submissions.all())
    _unlink_on_commit([release.path("") for release in challenge.releases.all()])
    challenge.releases.all().delete()
    challenge.delete()
    _unlink_on_commit([Path(default_storage.path(name)) for name in names if name and not is_in_use(name)])


def save_challenge(challenge: Challenge) -> None:
    """And remove a data set that it replaces. An ontology stays, for a release in the making may name it."""
    former = Challenge.objects.filter(pk=challenge.pk).values_list("dataset", flat=True).first()
    challenge.save()
    if former and not is_in_use(former):
        _unlink_on_commit([Path(default_storage.path(former))])


def is_in_use(name: str) -> bool:
    """Whether a challenge or a release has this one of the organisers' files."""
    scoring = Q(ontology=name) | Q(ia=name)
    return Challenge.objects.filter(scoring | Q(dataset=name)).exists() or Release.objects.filter(scoring).exists()
