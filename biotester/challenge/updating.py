"""Doing whatever is due, for every challenge."""

import subprocess
import sys
import threading
from collections.abc import Callable, Sequence

from django.utils import timezone
from filelock import FileLock, Timeout

from biotester.challenge import releases, rounds, standings
from biotester.challenge.config import data_folder
from biotester.challenge.models import Challenge, Evaluation
from biotester.core.errors import BiotesterError, InputError, plural
from biotester.running.pieces import Workers

Say = Callable[[str], None]


def run_apart(*arguments: str) -> None:
    """In a process of its own, so that scoring cannot slow the site or take it down."""
    command = [sys.executable, "-m", "biotester", "challenge", "update", "--quiet", *arguments]
    subprocess.run(command, stdin=subprocess.DEVNULL, stdout=2)


def start(challenge: Challenge, *, publish: bool) -> None:
    """The wish for a release is stored, so that it is met once, by this update or by one that is ahead of it."""
    if publish:
        Challenge.objects.filter(pk=challenge.pk).update(wants_release=True)
    threading.Thread(target=run_apart, args=("--wait", "--", challenge.slug), daemon=True).start()


def update(
    slugs: Sequence[str],
    *,
    force: bool,
    retry: bool,
    say: Say,
    complain: Say,
    quiet: bool = False,
    wait: bool = False,
    workers: Workers | None = None,
) -> None:
    challenges = Challenge.objects.filter(slug__in=slugs) if slugs else Challenge.objects.all()
    if unknown := set(slugs) - {challenge.slug for challenge in challenges}:
        raise InputError(f"there is no challenge {min(unknown)}. `biotester challenge define` makes one.")
    # The system drops this lock with its process, so a killed update blocks nothing.
    lock = FileLock(data_folder() / "update.lock")
    try:
        lock.acquire(timeout=-1 if wait else 0, poll_interval=1)
    except Timeout:
        say("another update is running, so this one did nothing")
        return
    try:
        done = [
            _update(challenge, force, retry, say, complain, workers or Workers())
            for challenge in challenges.order_by("pk")
        ]
    finally:
        lock.release()
    if not any(done) and not quiet:
        say("nothing was due")


def _publish(challenge: Challenge, say: Say, complain: Say) -> None:
    slug, stored = challenge.slug, Challenge.objects.filter(pk=challenge.pk)
    if challenge.wait_until and challenge.wait_until > timezone.now():
        complain(f"{slug}: the endpoint asked to wait until {challenge.wait_until:%Y-%m-%d %H:%M:%S} UTC")
        return
    try:
        release = releases.publish(challenge)
    except Exception as error:  # the other challenges, and this one's scoring, go on
        reason = str(error) if isinstance(error, BiotesterError) else repr(error)
        failure = f"{timezone.now():%Y-%m-%d %H:%M}: {reason}"
        stored.update(last_failure=failure, wait_until=getattr(error, "wait_until", None), wants_release=False)
        complain(f"{slug}: no release was published: {reason}")
        return
    stored.update(last_failure="", wait_until=None, wants_release=False)
    say(f"{slug}: release {release.number} has {plural(release.size, 'relation')}, {release.new} of them new")
    if release.is_baseline:
        say(f"{slug}: it is a baseline that scores nobody, since the query or its source has changed")


def _update(challenge: Challenge, force: bool, retry: bool, say: Say, complain: Say, workers: Workers) -> bool:
    slug, is_due = challenge.slug, force or releases.is_due(challenge)
    if is_due:
        _publish(challenge, say, complain)
    if enrolled := rounds.enrol(challenge):
        say(f"{slug}: enrolled {plural(enrolled, 'submission')}")
    if retry:
        rounds.rerun(Evaluation.objects.filter(release__challenge=challenge, state=Evaluation.State.FAILED))
    evaluations = list(rounds.score_pending(challenge, workers))
    for failed in (evaluation for evaluation in evaluations if evaluation.state == Evaluation.State.FAILED):
        complain(f"{failed} failed: {failed.failure} {rounds.retry_advice(failed.release)}")
    results = (evaluation.result for evaluation in evaluations if evaluation.result)
    for notice in dict.fromkeys(notice for result in results for notice in standings.release_notices(result)):
        say(f"{slug}: {notice}")
    if scored := sum(evaluation.state == Evaluation.State.SCORED for evaluation in evaluations):
        say(f"{slug}: scored {plural(scored, 'submission')}")
    return is_due or bool(enrolled or evaluations)
