"""Fills a site with many scored rounds at once. It runs among the site's models."""

import random
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from biotester.challenge import standings
from biotester.challenge.models import Challenge, Evaluation, Release, Submission, Team

METRICS = "mrr", "hits@1", "hits@3", "hits@10", "auroc", "aupr"


def add_submissions(count):
    teams = [Team.objects.create(name=f"Team {number}") for number in range(count // 10)]
    usual = {"challenge": Challenge.objects.get(), "submitted_at": timezone.now(), "rows": 1, "notices": []}
    Submission.objects.bulk_create(Submission(team=teams[number // 10], **usual) for number in range(count))


@transaction.atomic
def add_rounds(count):
    rng, challenge = random.Random(count), Challenge.objects.get()
    first = challenge.releases.count() + 1

    def scores():
        return {"gold": 40, **{name: round(rng.random(), 2) for name in METRICS}}

    def result():
        return {"overall": scores(), "labels": {f"p{n}": scores() for n in range(3)}, "notices": [], "signature": ""}

    for number in range(first, first + count):
        moment = timezone.now() + timedelta(days=number)
        usual = {"size": 1, "new": 1, "predicates": [], "source": challenge.source, **challenge.rules}
        release = Release.objects.create(challenge=challenge, number=number, created_at=moment, **usual)
        Evaluation.objects.bulk_create(
            Evaluation(submission=submission, release=release, state="scored", result=result())
            for submission in Submission.objects.all()
        )
        standings.store(release)
