"""Teams and invitations. To anyone but a member, a team's pages do not exist."""

import logging
from datetime import timedelta
from typing import Any, cast

from allauth.account.models import EmailAddress
from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.core.mail import send_mail
from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from biotester.challenge.models import Challenge, Invitation, Membership, Team
from biotester.challenge.submitting import RefusedError, spend

INVITATIONS_PER_DAY = 30


class TeamForm(forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        model = Team
        fields = ["name"]

    def clean_name(self) -> str:
        name = " ".join(self.cleaned_data["name"].split())
        if not name.isprintable():
            raise forms.ValidationError("The name has a character that cannot be shown.")
        return name


class InvitationForm(forms.Form):
    email = forms.EmailField(max_length=254)


def _user(request: HttpRequest) -> User:
    return cast(User, request.user)  # every view here requires a sign-in


def teams_of(request: HttpRequest) -> QuerySet[Team]:
    return Team.objects.filter(memberships__user=_user(request))


def _invitations_to(request: HttpRequest) -> QuerySet[Invitation]:
    verified = EmailAddress.objects.filter(user=request.user, verified=True).values_list("email", flat=True)
    return Invitation.objects.filter(email__in=[email.lower() for email in verified])


def _is_valid(request: HttpRequest, form: Any) -> bool:
    for problem in (problem for problems in form.errors.values() for problem in problems):
        messages.error(request, problem)
    return not form.errors


@login_required
@require_safe
def mine(request: HttpRequest) -> HttpResponse:
    if own := teams_of(request).first():
        return redirect(own)
    return render(request, "challenge/no_team.html", {"invitations": _invitations_to(request)})


@login_required
@require_POST
def create(request: HttpRequest) -> HttpResponse:
    form = TeamForm(request.POST)
    try:
        with transaction.atomic():
            if _is_valid(request, form):
                Membership.objects.create(user=_user(request), team=form.save())
    except IntegrityError:
        messages.error(request, "You are in a team already, or its name has just been taken.")
    return redirect("my-team")


@login_required
@require_safe
def team(request: HttpRequest, pk: int) -> HttpResponse:
    own = get_object_or_404(teams_of(request), pk=pk)
    context = {
        "team": own,
        "submissions": own.submissions.select_related("challenge").prefetch_related("evaluations"),
        "challenges": Challenge.objects.filter(is_open=True),
        "invitations": _invitations_to(request),
    }
    return render(request, "challenge/team.html", context)


@login_required
@require_POST
def rename(request: HttpRequest, pk: int) -> HttpResponse:
    form = TeamForm(request.POST, instance=get_object_or_404(teams_of(request), pk=pk))
    try:
        if _is_valid(request, form):
            form.save()
    except IntegrityError:
        messages.error(request, "That name has just been taken.")
    return redirect("team", pk)


@login_required
@require_POST
def invite(request: HttpRequest, pk: int) -> HttpResponse:
    own, form = get_object_or_404(teams_of(request), pk=pk), InvitationForm(request.POST)
    if not _is_valid(request, form):
        return redirect(own)
    email = form.cleaned_data["email"].lower()
    try:
        spend(own, "invitations", INVITATIONS_PER_DAY, timedelta(days=1))
        Invitation.objects.get_or_create(team=own, email=email)
        link = request.build_absolute_uri(reverse("my-team"))
        text = f'You are invited to the team "{own}". To accept, sign in or register with this address at:\n\n{link}\n'
        send_mail("An invitation to a challenge team", text, None, [email])
        messages.success(request, f"{email} is invited, and joins on accepting.")
    except RefusedError as refusal:
        messages.error(request, refusal.reasons[0])
    except OSError:
        logging.getLogger(__name__).exception("an invitation could not be mailed")
        messages.warning(request, f"{email} is invited, but the mail could not be sent. Tell them to sign in here.")
    return redirect(own)


@login_required
@require_POST
def withdraw(request: HttpRequest, pk: int) -> HttpResponse:
    get_object_or_404(Invitation, pk=pk, team__in=teams_of(request)).delete()
    return redirect("my-team")


@login_required
@require_POST
def accept(request: HttpRequest, pk: int) -> HttpResponse:
    try:
        with transaction.atomic():
            invitation = get_object_or_404(_invitations_to(request).select_for_update(), pk=pk)
            Membership.objects.create(user=_user(request), team=invitation.team)
            invitation.delete()
    except IntegrityError:
        messages.error(request, "You can be in only one team. Leave yours first.")
    return redirect("my-team")


@login_required
@require_POST
def decline(request: HttpRequest, pk: int) -> HttpResponse:
    get_object_or_404(_invitations_to(request), pk=pk).delete()
    return redirect("my-team")


@login_required
@require_POST
def leave(request: HttpRequest, pk: int) -> HttpResponse:
    with transaction.atomic():
        own = Team.objects.select_for_update().get(pk=get_object_or_404(teams_of(request), pk=pk).pk)
        if own.memberships.count() > 1:
            own.memberships.filter(user=_user(request)).delete()
        elif own.submissions.exists():
            messages.error(request, "You are the last member of a team with submissions. Invite someone first.")
        else:
            own.delete()
    return redirect("my-team")
