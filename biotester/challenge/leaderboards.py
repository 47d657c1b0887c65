"""Rankings of a release, and teams' scores over time."""

from typing import Any

from django.db.models import QuerySet

from biotester.challenge.models import Challenge, Evaluation, Family, Release
from biotester.reports.charts import as_svg, line_chart

OVERALL = "overall"
_METRICS = {
    Family.LINKS: ["mrr", "hits@1", "hits@3", "hits@10", "auroc", "aupr"],
    Family.ONTOLOGY: ["fmax", "smin", "coverage"],
}
_DATES_SHOWN = 4


def metrics_of(release: Release) -> list[str]:
    """The first decides the rank."""
    return _METRICS[Family(release.family)] + ["weighted_fmax"] * bool(release.family == Family.ONTOLOGY and release.ia)


def scored_releases(challenge: Challenge) -> QuerySet[Release]:
    return challenge.releases.filter(is_scored=True, evaluations__state=Evaluation.State.SCORED).distinct()


def by_relation(result: dict[str, Any]) -> dict[str, Any]:
    # A relation type may itself be called "overall".
    labels = {
        f"{name} (relation)" if name == OVERALL else name: result["labels"][name] for name in sorted(result["labels"])
    }
    return {OVERALL: result["overall"], **labels}


def rankings(release: Release) -> dict[str, list[dict[str, Any]]]:
    """For `overall` and each relation type, a row for each submission, the best first. Equal scores share a rank."""
    tables: dict[str, list[dict[str, Any]]] = {}
    metrics = metrics_of(release)
    for evaluation in release.evaluations.filter(state=Evaluation.State.SCORED).select_related("submission__team"):
        submission = evaluation.submission
        entry = {"team": submission.team.name, "submission": submission.pk, "submitted_at": submission.submitted_at}
        for relation, scores in by_relation(evaluation.result).items():
            row = {"rank": 0, **entry, "relation": relation, **{name: scores.get(name) for name in metrics}}
            tables.setdefault(relation, []).append(row)
    for rows in tables.values():
        rows.sort(key=lambda row: (-row[metrics[0]], row["submitted_at"]))
        ranks: dict[float, int] = {}
        for place, row in enumerate(rows, 1):
            row["rank"] = ranks.setdefault(row[metrics[0]], place)
    return tables


def history_chart(releases: list[Release], relation: str, metric: str) -> str:
    """For each team, the score of its best-ranked submission in each round. The latest leaders come first."""
    start = releases[0].created_at
    days = {release.pk: (release.created_at - start).total_seconds() / 86400 for release in releases}
    series: dict[str, tuple[list[float], list[float]]] = {}
    for release in reversed(releases):
        best: dict[str, float] = {}
        for row in rankings(release).get(relation, ()):
            if row.get(metric) is not None:
                best.setdefault(row["team"], row[metric])
        for team, value in best.items():
            xs, ys = series.setdefault(team, ([], []))
            xs.append(days[release.pk])
            ys.append(value)
    labelled = releases[:: -max(1, -(-len(releases) // _DATES_SHOWN))]
    dates = {days[release.pk]: f"{release.created_at:%d %b %y}" for release in labelled}
    return as_svg(line_chart(f"{metric} over time: {relation}", ("release", metric), series, dates))
