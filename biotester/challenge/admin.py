"""The organisers' pages. Releases, submissions and scores are records, and cannot be edited."""

from typing import TYPE_CHECKING, Any

from django.contrib import admin
from django.db import models, transaction
from django.http import HttpRequest

from biotester.challenge import releases, rounds
from biotester.challenge.models import Challenge, Evaluation, Membership, Release, Submission, Team

if TYPE_CHECKING:
    _Admin = admin.ModelAdmin[Any]
    _Inline = admin.TabularInline[Any, Any]
else:
    _Admin = admin.ModelAdmin
    _Inline = admin.TabularInline

admin.site.site_header = admin.site.site_title = "Challenge administration"


@admin.register(Challenge)
class ChallengeAdmin(_Admin):
    list_display = ["slug", "title", "is_open", "latest_release", "next_release_at", "last_failure"]
    readonly_fields = ["last_failure", "wait_until"]

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest | None, **kwargs: Any) -> Any:
        if isinstance(db_field, models.URLField):
            kwargs["assume_scheme"] = "https"
        return super().formfield_for_dbfield(db_field, request, **kwargs)  # type: ignore[arg-type]


class _Record(_Admin):
    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_rerun_permission(self, request: HttpRequest) -> bool:
        return bool(getattr(request.user, "is_superuser", False))


@admin.register(Release)
class ReleaseAdmin(_Record):
    list_display = ["__str__", "created_at", "size", "new", "is_scored"]
    list_filter = ["challenge"]
    actions = ["score_again"]

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    @admin.action(description="Score again, with the challenge's present metrics and ontology", permissions=["rerun"])
    def score_again(self, request: HttpRequest, chosen: Any) -> None:
        with transaction.atomic():
            for release in chosen:
                releases.adopt_rules(release)
                release.is_scored = False
                release.save()
            count = rounds.rerun(Evaluation.objects.filter(release__in=chosen))
        self.message_user(request, f"The next update will score {count} again.")


@admin.register(Submission)
class SubmissionAdmin(_Record):
    list_display = ["__str__", "challenge", "submitted_at", "rows", "status"]
    list_filter = ["challenge"]


@admin.register(Evaluation)
class EvaluationAdmin(_Record):
    list_display = ["__str__", "state", "failure"]
    list_filter = ["state", "release__challenge"]
    actions = ["retry"]

    @admin.action(description="Run the failed ones again at the next update", permissions=["rerun"])
    def retry(self, request: HttpRequest, chosen: Any) -> None:
        self.message_user(
            request, f"The next update will score {rounds.rerun(chosen.filter(state=Evaluation.State.FAILED))} again."
        )


class _Members(_Inline):
    model = Membership
    extra = max_num = 0  # people join only by accepting an invitation
    readonly_fields = ["user"]


@admin.register(Team)
class TeamAdmin(_Admin):
    inlines = [_Members]
