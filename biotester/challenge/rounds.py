"""Enrolling submissions and scoring them. Each step looks at what is stored, so any may be repeated or resumed."""

import hashlib
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import F, QuerySet

from biotester.challenge.models import Challenge, Evaluation, Family, Release, Submission
from biotester.core.counts import Scores
from biotester.core.errors import BiotesterError, InputError, NothingToScoreError
from biotester.links.result import LinkResult
from biotester.links.tester import LinkRules
from biotester.ontology.result import OntologyResult
from biotester.ontology.scoring import OntologyRules
from biotester.triples.reading import TripleFile
from biotester.triples.table import Triples

State = Evaluation.State
_MAX_ATTEMPTS = 3


def enrol(challenge: Challenge) -> int:
    """A submission is enrolled by the first release strictly after it, and scored by each later one with news."""
    enrolled = 0
    with transaction.atomic():
        for release in challenge.releases.all():
            waiting = challenge.submissions.filter(enrolled_in=None, submitted_at__lt=release.created_at)
            enrolled += waiting.update(enrolled_in=release)
            due = challenge.submissions.filter(enrolled_in__number__lt=release.number).exclude(
                evaluations__release=release
            )
            if release.new and Evaluation.objects.bulk_create(Evaluation(submission=s, release=release) for s in due):
                challenge.releases.filter(pk=release.pk).update(is_scored=False)
    return enrolled


def rerun(evaluations: QuerySet[Evaluation]) -> int:
    return evaluations.update(state=State.PENDING, attempts=0, result=None, failure="")


class _Round:
    """One release's gold, known relations and candidates, read once for all its submissions."""

    def __init__(self, release: Release) -> None:
        self._release = release

    @cached_property
    def _rules_and_gold(self) -> tuple[Any, Triples]:
        release, known = self._release, self._release.path("known.tsv.gz")
        rules: LinkRules | OntologyRules
        if release.family == Family.LINKS:
            rules = LinkRules(known, release.path("candidates.txt.gz"), (1, 3, 10))
        else:
            ia = default_storage.path(release.ia) if release.ia else None
            rules = OntologyRules(default_storage.path(release.ontology), ia=ia, known=known)
            rules.known_rows(cafa=False)
        return rules, TripleFile(release.path("new.tsv.gz"), scored=False).read(rules.ids)

    def score(self, submission: Submission) -> Scores:
        with open(submission.path, "rb") as file:
            if hashlib.file_digest(file, "sha256").hexdigest() != submission.sha256:
                raise InputError(f"{submission.path} no longer has its checksum. Restore it from a backup.")
        rules, gold = self._rules_and_gold
        result = LinkResult() if self._release.family == Family.LINKS else OntologyResult()
        with rules.ids.temporarily():
            rules.score(result, gold, TripleFile(submission.path, scored=True).read(rules.ids))
        scores = result.to_dict()
        # Teams read the notices, which must not show the server's paths.
        notices = [notice.replace(default_storage.path("") + "/", "") for notice in scores["notices"]]
        return {
            "labels": scores["labels"],
            "overall": scores["overall"],
            "signature": scores["signature"],
            "notices": notices,
        }


def score_pending(challenge: Challenge) -> Iterator[Evaluation]:
    for release in challenge.releases.all():
        current = _Round(release)
        for evaluation in release.evaluations.filter(state=State.PENDING).order_by("attempts", "pk"):
            row = Evaluation.objects.filter(pk=evaluation.pk)
            row.update(attempts=F("attempts") + 1)
            try:
                if evaluation.attempts >= _MAX_ATTEMPTS:
                    raise InputError(f"scoring it was cut off {_MAX_ATTEMPTS} times, perhaps for lack of memory.")
                evaluation.state, evaluation.result = State.SCORED, current.score(evaluation.submission)
            except NothingToScoreError:
                evaluation.state = State.NOTHING_NEW
            except Exception as error:  # whatever it is, the other teams still get their scores
                evaluation.state = State.FAILED
                evaluation.failure = str(error) if isinstance(error, BiotesterError) else repr(error)
            evaluation.save(update_fields=["state", "result", "failure"])
            yield evaluation
        challenge.releases.filter(pk=release.pk, is_scored=False).update(is_scored=True)
