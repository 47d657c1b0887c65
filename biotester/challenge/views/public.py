"""What anyone may see."""

from typing import Any

from django.core.files.storage import default_storage
from django.db.models import Q
from django.http import FileResponse, Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from biotester.challenge import leaderboards
from biotester.challenge.config import site_config
from biotester.challenge.models import Challenge, Release
from biotester.core.table import cell

_SITE_NAME = site_config()["name"]


def site_context(request: HttpRequest) -> dict[str, Any]:
    return {"site_name": _SITE_NAME}


def address_of(user: Any) -> str:
    return str(user.email)


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    return render(request, "challenge/home.html", {"challenges": Challenge.objects.order_by("-is_open", "title")})


@require_safe
def challenge(request: HttpRequest, slug: str) -> HttpResponse:
    shown = get_object_or_404(Challenge, slug=slug)
    context = {
        "challenge": shown,
        "releases": shown.releases.reverse(),
        "scored": list(leaderboards.scored_releases(shown)),
    }
    return render(request, "challenge/challenge.html", context)


@require_safe
def dataset(request: HttpRequest, slug: str) -> FileResponse:
    stored = get_object_or_404(Challenge, slug=slug).dataset
    if not stored:
        raise Http404
    return FileResponse(stored.open("rb"), as_attachment=True)


@require_safe
def stored_file(request: HttpRequest, name: str) -> Any:
    """What the admin pages link to; the URL requires an organiser."""
    if not Challenge.objects.filter(Q(dataset=name) | Q(ontology=name) | Q(ia=name)).exists():
        raise Http404
    return FileResponse(default_storage.open(name), as_attachment=True)


@require_safe
def release_file(request: HttpRequest, slug: str, number: int, name: str) -> FileResponse:
    release = get_object_or_404(Release, challenge__slug=slug, number=number)
    if name not in Release.FILES:
        raise Http404
    return FileResponse(release.path(name).open("rb"), as_attachment=True, filename=f"{slug}-{number}-{name}")


def _chosen(request: HttpRequest, releases: list[Release]) -> Release | None:
    """The release that is asked for, or else the latest that has scores."""
    if not (asked := request.GET.get("release")):
        return releases[-1] if releases else None
    if release := next((release for release in releases if str(release.number) == asked), None):
        return release
    raise Http404


@require_safe
def leaderboard(request: HttpRequest, slug: str) -> HttpResponse:
    shown = get_object_or_404(Challenge, slug=slug)
    releases = list(leaderboards.scored_releases(shown))
    context: dict[str, Any] = {"challenge": shown, "releases": releases[::-1]}
    if release := _chosen(request, releases):
        tables, metrics = leaderboards.rankings(release), leaderboards.metrics_of(release)
        # A round may have nothing new of the type that was chosen in another.
        relation = next((name for name in tables if name == request.GET.get("relation")), leaderboards.OVERALL)
        metric = next((name for name in metrics if name == request.GET.get("metric")), metrics[0])
        context |= {
            "release": release,
            "relations": list(tables),
            "relation": relation,
            "metrics": metrics,
            "metric": metric,
            "rows": [(row, [cell(row[name]) for name in metrics]) for row in tables[relation]],
            "chart": leaderboards.history_chart(releases, relation, metric),
        }
    return render(request, "challenge/leaderboard.html", context)


@require_safe
def leaderboard_api(request: HttpRequest, slug: str) -> JsonResponse:
    try:
        release = _chosen(request, list(leaderboards.scored_releases(get_object_or_404(Challenge, slug=slug))))
    except Http404:
        return JsonResponse({"error": "there is no such challenge, or no such scored release"}, status=404)
    tables, asked = leaderboards.rankings(release) if release else {}, request.GET.get("relation")
    rows = [row for relation, table in tables.items() if asked in (None, relation) for row in table]
    return JsonResponse(
        {
            "challenge": slug,
            "release": release and release.number,
            "released_at": release and release.created_at,
            "rows": rows,
        }
    )
