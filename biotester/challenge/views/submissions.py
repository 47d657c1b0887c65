"""Uploading, and a team's own submissions."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods, require_safe

from biotester.challenge import leaderboards, submitting
from biotester.challenge.models import Challenge, Evaluation, Submission
from biotester.challenge.views.teams import teams_of
from biotester.core.table import cell


@login_required
@require_http_methods(["GET", "HEAD", "POST"])
def submit(request: HttpRequest, slug: str) -> HttpResponse:
    challenge, team = get_object_or_404(Challenge, slug=slug), teams_of(request).first()
    refusal = submitting.RefusedError(200 if team or request.method != "POST" else 403)
    if team and request.method == "POST":
        try:
            stored, warnings = submitting.submit(challenge, team, request.user, request.FILES.get("file"))
        except submitting.RefusedError as error:
            refusal = error
        else:
            messages.success(request, f"Received and checked: {stored.rows:,} rows.")
            for warning in warnings:
                messages.warning(request, warning)
            return redirect(stored)
    context = {"challenge": challenge, "team": team, "limits": submitting.LIMITS, "reasons": refusal.reasons}
    return render(request, "challenge/submit.html", context, status=refusal.status)


def _own(request: HttpRequest, pk: int) -> Submission:
    return get_object_or_404(Submission, pk=pk, team__in=teams_of(request))


@login_required
@require_safe
def submission(request: HttpRequest, pk: int) -> HttpResponse:
    own, rounds = _own(request, pk), []
    for evaluation in own.evaluations.select_related("release").reverse():
        metrics = leaderboards.metrics_of(evaluation.release)
        scores = leaderboards.by_relation(evaluation.result) if evaluation.state == Evaluation.State.SCORED else {}
        rounds.append(
            (evaluation, metrics, [(name, [cell(row.get(m)) for m in metrics]) for name, row in scores.items()])
        )
    return render(request, "challenge/submission.html", {"submission": own, "rounds": rounds})


@login_required
@require_safe
def download(request: HttpRequest, pk: int) -> FileResponse:
    own = _own(request, pk)
    return FileResponse(
        own.path.open("rb"), as_attachment=True, filename=own.name, headers={"Cache-Control": "private"}
    )
