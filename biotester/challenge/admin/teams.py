"""Renaming, banning and deleting teams."""

from typing import Any

from django.contrib import admin
from django.http import HttpRequest

from biotester.challenge import removing, rounds, standings
from biotester.challenge.admin.base import Inline, Removable, submissions_line
from biotester.challenge.models import Challenge, Membership, Team
from biotester.core.errors import plural


class _Members(Inline):
    model = Membership
    extra = max_num = 0  # people join only by accepting an invitation
    readonly_fields = ["user"]


@admin.register(Team)
class TeamAdmin(Removable):
    list_display = ["name", "state"]
    search_fields = ["name", "memberships__user__email"]
    view_on_site = False  # its pages are for its members
    inlines = [_Members]

    def state(self, team: Team) -> str:
        return "banned" if team.is_banned else ""

    def save_model(self, request: HttpRequest, obj: Team, form: Any, change: bool) -> None:
        obj.save()
        if "is_banned" in form.changed_data:
            for release in standings.releases_with(obj.submissions.all()):
                standings.store(release)
            for challenge in Challenge.objects.filter(submissions__team=obj).distinct():
                rounds.enrol(challenge)  # for the rounds that it missed

    def remove(self, obj: Team) -> None:
        removing.remove_team(obj)

    def goes_with(self, obj: Team) -> list[str]:
        members = f"The places of {plural(obj.memberships.count(), 'member')}, whose accounts stay"
        return [submissions_line(obj.submissions.all()), members]
