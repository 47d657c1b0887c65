"""Enrolling submissions and scoring them. Each step looks at what is stored, so any may be repeated or resumed."""

import hashlib
from collections.abc import Iterator
from functools import cached_property

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import F, QuerySet

from biotester.challenge.models import Challenge, Evaluation, Family, Release, Submission
from biotester.core.counts import Scores
from biotester.core.errors import BiotesterError, InputError, NothingToScoreError
from biotester.core.scorer import Scorer
from biotester.links.rules import LinkRules
from biotester.ontology.rules import OntologyRules
from biotester.triples.reading import TripleFile
from biotester.triples.rules import TripleBlock, TripleRules
from biotester.triples.table import Ids, Triples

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
    def _rules(self) -> TripleRules:
        release, known = self._release, self._release.path("known.tsv.gz")
        if release.family == Family.LINKS:
            return LinkRules.from_options(known=known, candidates=release.path("candidates.txt.gz"))
        ia = default_storage.path(release.ia) if release.ia else None
        return OntologyRules.from_options(ontology=default_storage.path(release.ontology), ia=ia, known=known)

    @cached_property
    def _gold(self) -> tuple[Ids, Triples]:
        ids = Ids()
        return ids, TripleFile(self._release.path("new.tsv.gz"), scored=False).read(ids)

    def score(self, submission: Submission) -> Scores:
        with open(submission.path, "rb") as file:
            if hashlib.file_digest(file, "sha256").hexdigest() != submission.sha256:
                raise InputError(f"{submission.path} no longer has its checksum. Restore it from a backup.")
        scorer, ids, (gold_ids, gold) = Scorer(self._rules), Ids(), self._gold
        scorer.count_block(
            TripleBlock(ids, gold.renumbered(gold_ids, ids), TripleFile(submission.path, scored=True).read(ids))
        )
        scores = scorer.result().to_dict()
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
