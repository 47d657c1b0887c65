"""What the site stores. Large things are files in the data folder, which are written once and never changed."""

import tempfile
from datetime import datetime
from pathlib import Path
from urllib.parse import urlsplit

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import models
from django.db.models.functions import Lower
from django.urls import reverse

from biotester.challenge import schedule
from biotester.challenge.config import data_folder
from biotester.challenge.query import Query
from biotester.core.errors import InputError


class Family(models.TextChoices):
    LINKS = "links", "Hits@k, MRR, AUROC and AUPR"
    ONTOLOGY = "ontology", "Fmax and Smin"


class Challenge(models.Model):
    slug = models.SlugField(unique=True)
    title = models.CharField(max_length=200)
    description = models.TextField(blank=True)
    dataset = models.FileField(upload_to="datasets", blank=True, max_length=300, help_text="For teams to download.")
    dataset_url = models.URLField("dataset URL", blank=True, max_length=500, help_text="Or a link to it.")
    endpoint = models.URLField(blank=True, max_length=500, help_text="A SPARQL endpoint.")
    rdf = models.CharField("RDF", max_length=500, blank=True, help_text="Or the path of an RDF file on this server.")
    query = models.TextField(help_text="A SELECT of subject, predicate and object.")
    family = models.CharField("metrics", max_length=20, choices=Family, default=Family.LINKS)
    ontology = models.FileField(upload_to="ontologies", blank=True, max_length=300, help_text="OBO, for Fmax and Smin.")
    ia = models.FileField("information accretion", upload_to="ontologies", blank=True, max_length=300)
    interval = models.CharField(max_length=20, default="monthly", validators=[schedule.validate_interval])
    is_open = models.BooleanField("open for submissions", default=True)
    last_failure = models.TextField(blank=True, editable=False)
    #: The endpoint asked to be left alone until then.
    wait_until = models.DateTimeField(null=True, editable=False)

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("challenge", args=[self.slug])

    def clean(self) -> None:
        problems = {}
        if bool(self.endpoint) == bool(self.rdf):
            problems["endpoint"] = "Give either an endpoint or a local RDF file."
        elif self.rdf and not (Path(self.rdf).is_absolute() and Path(self.rdf).is_file()):
            problems["rdf"] = f"{self.rdf} is not the full path of a file on this server."
        if self.family == Family.ONTOLOGY and not self.ontology:
            problems["ontology"] = "Fmax and Smin need an ontology."
        for name, check in (("query", self._check_query), ("ontology", self._check_ontology)):
            try:
                check()
            except InputError as error:
                problems[name] = str(error)
        if problems:
            raise ValidationError(problems)

    def _check_query(self) -> None:
        from biotester.challenge.sparql import check_syntax

        query = Query(self.query)
        if self.rdf:
            check_syntax(query)

    def _check_ontology(self) -> None:
        from biotester.ontology.accretion import Weights
        from biotester.ontology.obo import Ontology

        # An upload has no path yet, and the readers want one.
        with tempfile.TemporaryDirectory() as folder:
            paths = [Path(folder, Path(file.name or "").name) if file else None for file in (self.ontology, self.ia)]
            for path, file in zip(paths, (self.ontology, self.ia), strict=True):
                if path:
                    path.write_bytes(b"".join(file.chunks()))
            try:
                ontology = paths[0] and Ontology(paths[0])
                if ontology and paths[1]:
                    Weights(paths[1], ontology, None)
            except InputError as error:
                raise InputError(str(error).replace(f"{folder}/", "")) from error

    @property
    def public_endpoint(self) -> str:
        """Without any password or key in it."""
        parts = urlsplit(self.endpoint)
        return self.endpoint and f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"

    @property
    def latest_release(self) -> "Release | None":
        return self.releases.last()

    @property
    def next_release_at(self) -> datetime | None:
        latest = self.latest_release
        return schedule.after(latest.created_at, self.interval) if latest else None


class Release(models.Model):
    """What counted as true at one time, and the rules that everyone in its round is scored by."""

    FILES = ("relations.tsv.gz", "new.tsv.gz", "known.tsv.gz", "candidates.txt.gz")

    challenge = models.ForeignKey(Challenge, models.PROTECT, related_name="releases")
    number = models.PositiveIntegerField()
    #: When the query began: whatever was public before a submission that precedes this is in this release.
    created_at = models.DateTimeField()
    folder = models.CharField(max_length=200)
    size = models.PositiveBigIntegerField()
    new = models.PositiveBigIntegerField()
    predicates = models.JSONField()
    family = models.CharField(max_length=20, choices=Family)
    ontology = models.CharField(max_length=300, blank=True)
    ia = models.CharField(max_length=300, blank=True)
    #: Whether every submission has had its turn, so that the leaderboard is whole.
    is_scored = models.BooleanField(default=False)

    class Meta:
        ordering = ["challenge_id", "number"]
        constraints = [models.UniqueConstraint(fields=["challenge", "number"], name="one_release_per_number")]

    def __str__(self) -> str:
        return f"{self.challenge.slug} release {self.number}"

    def path(self, name: str) -> Path:
        return data_folder() / self.folder / name


class Team(models.Model):
    name = models.CharField(max_length=60)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                Lower("name"), name="one_team_per_name", violation_error_message="A team has this name already."
            )
        ]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("team", args=[self.pk])


class Membership(models.Model):
    """A user is in one team at most, or its limits would mean nothing."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="membership")
    team = models.ForeignKey(Team, models.CASCADE, related_name="memberships")

    def __str__(self) -> str:
        return f"{self.user.email} in {self.team}"


class Invitation(models.Model):
    team = models.ForeignKey(Team, models.CASCADE, related_name="invitations")
    email = models.EmailField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["team", "email"], name="one_invitation_per_address")]

    def __str__(self) -> str:
        return f"{self.email} to {self.team}"


class Action(models.Model):
    """Something that a team may do only so often."""

    team = models.ForeignKey(Team, models.CASCADE)
    kind = models.CharField(max_length=80)
    at = models.DateTimeField()

    def __str__(self) -> str:
        return f"{self.kind} by {self.team}"


class Submission(models.Model):
    challenge = models.ForeignKey(Challenge, models.PROTECT, related_name="submissions")
    team = models.ForeignKey(Team, models.PROTECT, related_name="submissions")
    submitted_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True)
    submitted_at = models.DateTimeField()
    name = models.CharField(max_length=255)
    file = models.CharField(max_length=200)
    sha256 = models.CharField(max_length=64)
    rows = models.PositiveBigIntegerField()
    enrolled_in = models.ForeignKey(Release, models.PROTECT, null=True, related_name="enrolled")

    class Meta:
        ordering = ["-submitted_at", "-pk"]

    def __str__(self) -> str:
        return f"submission {self.pk} of {self.team}"

    def get_absolute_url(self) -> str:
        return reverse("submission", args=[self.pk])

    @property
    def path(self) -> Path:
        return data_folder() / self.file

    @property
    def status(self) -> str:
        if any(evaluation.state == Evaluation.State.SCORED for evaluation in self.evaluations.all()):
            return "scored"
        return "enrolled" if self.enrolled_in_id else "waiting"


class Evaluation(models.Model):
    """One submission on one release's new relations."""

    class State(models.TextChoices):
        PENDING = "pending"
        SCORED = "scored"
        NOTHING_NEW = "nothing new"
        FAILED = "failed"

    submission = models.ForeignKey(Submission, models.CASCADE, related_name="evaluations")
    release = models.ForeignKey(Release, models.PROTECT, related_name="evaluations")
    state = models.CharField(max_length=20, choices=State, default=State.PENDING)
    #: How often scoring began. It is counted first, so that a submission that kills the process is noticed.
    attempts = models.PositiveIntegerField(default=0)
    result = models.JSONField(null=True)
    failure = models.TextField(blank=True)

    class Meta:
        ordering = ["release_id", "submission_id"]
        constraints = [models.UniqueConstraint(fields=["submission", "release"], name="scored_once")]

    def __str__(self) -> str:
        return f"{self.submission} on {self.release}"
