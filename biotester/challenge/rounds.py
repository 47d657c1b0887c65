"""Enrolling submissions and scoring them. Each step looks at what is stored, so any may be repeated or resumed."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import cast

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import F, QuerySet

from biotester.challenge import standings
from biotester.challenge.models import Challenge, Evaluation, Family, Release, Submission
from biotester.challenge.release_files import without_paths
from biotester.core.counts import Scores
from biotester.core.errors import BiotesterError, InputError, NothingToScoreError
from biotester.core.scorer import Scorer
from biotester.links.rules import LinkRules
from biotester.ontology.obo import UNKNOWN, Ontology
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
            due = challenge.submissions.filter(enrolled_in__number__lt=release.number, team__is_banned=False)
            due = due.exclude(evaluations__release=release)
            wanted = [Evaluation(submission=submission, release=release) for submission in due] if release.new else []
            if Evaluation.objects.bulk_create(wanted, ignore_conflicts=True):
                challenge.releases.filter(pk=release.pk).update(is_scored=False)
    return enrolled


def rerun(evaluations: QuerySet[Evaluation]) -> int:
    """They keep their last scores, and the leaderboards theirs, until the new ones are whole."""
    with transaction.atomic():
        Release.objects.filter(pk__in=evaluations.values("release")).update(is_scored=False)
        return evaluations.update(state=State.PENDING, attempts=0, failure="")


def rescore(release: Release) -> int:
    """Have the next update score a release again, by its challenge's present rules."""
    with transaction.atomic():
        Release.objects.filter(pk=release.pk).update(**release.challenge.rules)
        return rerun(release.evaluations.all())


def retry_advice(release: Release) -> str:
    if release.has_present_rules:
        mend = " If the ontology is at fault, mend it and choose Score again, under Releases in the admin pages."
        return "To run it again: update --retry-failed." + (mend if release.family == Family.ONTOLOGY else "")
    return (
        f"Release {release.number} keeps the ontology, weights and metrics that it was made with, and the challenge's "
        "have changed. Only Score again, under Releases in the admin pages, will use the new ones."
    )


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
            TripleBlock(
                ids,
                gold.renumbered(gold_ids, ids),
                TripleFile(submission.path, scored=True, was_accepted=True).read(ids),
            )
        )
        scores = scorer.result().to_dict()
        if self._release.family == Family.ONTOLOGY:
            for label, row in scores["labels"].items():
                row["gold"] = self._gold_by_namespace[label]
            scores["overall"]["gold"] = sum(row["gold"] for row in scores["labels"].values())
        # The site wrote the known file, so if none of it is of use, that is no mistake.
        notices = [
            without_paths(text, submission, self._release) for text in scores["notices"] if "no known row" not in text
        ]
        return {**{key: scores[key] for key in ("labels", "overall", "signature")}, "notices": notices}

    @cached_property
    def _namespaces(self) -> list[int]:
        """Of each new relation's term; negative if the ontology cannot place it."""
        ids, gold = self._gold
        return cast(list[int], self._ontology.locate(ids.names)[0].take(gold.objects).tolist())

    @property
    def _ontology(self) -> Ontology:
        return cast(Ontology, cast(OntologyRules, self._rules).ontology)

    @cached_property
    def _gold_by_namespace(self) -> Counter[str]:
        """The new relations that the ontology can place, by the label that they are scored under."""
        (ids, gold), names = self._gold, list(self._ontology.graphs)
        pairs = zip(gold.predicates.tolist(), self._namespaces, strict=True)
        return Counter(f"{ids.names[predicate]} {names[namespace]}" for predicate, namespace in pairs if namespace >= 0)

    def _has_nothing_new(self, error: Exception) -> bool:
        """If the ontology lacks some of the terms, it is rather the ontology that costs everyone the round."""
        if not isinstance(error, NothingToScoreError):
            return False
        return self._release.family == Family.LINKS or UNKNOWN not in self._namespaces

    def evaluate(self, evaluation: Evaluation) -> None:
        evaluation.result = None
        try:
            if evaluation.attempts >= _MAX_ATTEMPTS:
                raise InputError(f"scoring it was cut off {_MAX_ATTEMPTS} times, perhaps for lack of memory.")
            evaluation.state, evaluation.result = State.SCORED, self.score(evaluation.submission)
        except Exception as error:  # whatever it is, the other teams still get their scores
            evaluation.state = State.NOTHING_NEW if self._has_nothing_new(error) else State.FAILED
            evaluation.failure = str(error) if isinstance(error, BiotesterError) else repr(error)


def score_pending(challenge: Challenge) -> Iterator[Evaluation]:
    for release in challenge.releases.all():
        current, unchanged = _Round(release), Release.objects.filter(pk=release.pk, **release.rules)
        pending = release.evaluations.filter(state=State.PENDING).select_related("submission__team")
        evaluations = list(pending.order_by("attempts", "pk"))
        for evaluation in evaluations:
            row = Evaluation.objects.filter(pk=evaluation.pk)
            row.update(attempts=F("attempts") + 1)
            current.evaluate(evaluation)
            with transaction.atomic():
                # Meanwhile an organiser may have removed it, or given the release other rules.
                if not unchanged.select_for_update().first():
                    row.update(attempts=0)
                    break
                if not row.select_for_update().first():
                    continue
                evaluation.save(update_fields=["state", "result", "failure"])
            yield evaluation
        if evaluations or not release.is_scored:
            standings.store(release)
