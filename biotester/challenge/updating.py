"""Doing whatever is due, for every challenge."""

from collections.abc import Callable, Sequence

from django.utils import timezone
from filelock import FileLock, Timeout

from biotester.challenge import releases, rounds
from biotester.challenge.config import data_folder
from biotester.challenge.models import Challenge, Evaluation
from biotester.core.errors import BiotesterError, InputError, plural

Say = Callable[[str], None]


def update(slugs: Sequence[str], *, force: bool, retry: bool, say: Say, complain: Say, quiet: bool = False) -> None:
    challenges = Challenge.objects.filter(slug__in=slugs) if slugs else Challenge.objects.all()
    if unknown := set(slugs) - {challenge.slug for challenge in challenges}:
        raise InputError(f"there is no challenge {min(unknown)}. `biotester challenge define` makes one.")
    # The system drops this lock with its process, so a killed update blocks nothing.
    lock = FileLock(data_folder() / "update.lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        say("another update is running, so this one did nothing")
        return
    try:
        done = [_update(challenge, force, retry, say, complain) for challenge in challenges.order_by("pk")]
    finally:
        lock.release()
    if not any(done) and not quiet:
        say("nothing was due")


def _update(challenge: Challenge, force: bool, retry: bool, say: Say, complain: Say) -> bool:
    slug, is_due = challenge.slug, force or releases.is_due(challenge)
    if is_due and challenge.wait_until and challenge.wait_until > timezone.now():
        complain(f"{slug}: the endpoint asked to wait until {challenge.wait_until:%Y-%m-%d %H:%M:%S} UTC")
    elif is_due:
        stored = Challenge.objects.filter(pk=challenge.pk)
        try:
            release = releases.publish(challenge)
        except Exception as error:  # the other challenges, and this one's scoring, go on
            reason = str(error) if isinstance(error, BiotesterError) else repr(error)
            stored.update(
                last_failure=f"{timezone.now():%Y-%m-%d %H:%M}: {reason}", wait_until=getattr(error, "wait_until", None)
            )
            complain(f"{slug}: no release was published: {reason}")
        else:
            stored.update(last_failure="", wait_until=None)
            say(f"{slug}: release {release.number} has {plural(release.size, 'relation')}, {release.new} of them new")
    if enrolled := rounds.enrol(challenge):
        say(f"{slug}: enrolled {plural(enrolled, 'submission')}")
    if retry:
        rounds.rerun(Evaluation.objects.filter(release__challenge=challenge, state=Evaluation.State.FAILED))
    evaluations = list(rounds.score_pending(challenge))
    for failed in (evaluation for evaluation in evaluations if evaluation.state == Evaluation.State.FAILED):
        complain(f"{failed} failed: {failed.failure} To run it again: update --retry-failed")
    notices = (notice for evaluation in evaluations if evaluation.result for notice in evaluation.result["notices"])
    for notice in dict.fromkeys(notice for notice in notices if "gold row" in notice):  # the organiser's to mend
        say(f"{slug}: {notice}")
    if scored := sum(evaluation.state == Evaluation.State.SCORED for evaluation in evaluations):
        say(f"{slug}: scored {plural(scored, 'submission')}")
    return is_due or bool(enrolled or evaluations)
