"""One self-contained HTML page for a result or a comparison."""

import base64
import hashlib
from collections import Counter

from biotester.core.counts import Json, Scores
from biotester.core.errors import plural
from biotester.core.metrics import Intervals
from biotester.core.result import Curves, Result
from biotester.reports.charts import as_svg, line_chart
from biotester.reports.comparison import Comparison
from biotester.reports.scores import overall_scores
from biotester.reports.templating import STATIC, TEMPLATES
from biotester.reports.with_intervals import as_dict, intervals_by_row

MAX_ERRORS = 200_000
MAX_CONFUSION_LABELS = 50
_MAX_HEADLINES = 6


def _page(template: str, **values: object) -> str:
    script = (STATIC / "errors.js").read_text(encoding="utf-8")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return TEMPLATES.get_template(template).render(script=script, script_digest=digest, **values)


def _confusion(matrix: dict[str, dict[str, int]]) -> Scores:
    weight: Counter[str] = Counter()
    for gold, row in matrix.items():
        for predicted, count in row.items():
            weight.update({gold: count, predicted: count})
    labels = sorted(
        (label for label, _ in weight.most_common(MAX_CONFUSION_LABELS)), key=lambda label: (label == "O", label)
    )
    counts = [[matrix.get(gold, {}).get(predicted, 0) for predicted in labels] for gold in labels]
    return {"labels": labels, "counts": counts, "omitted": len(weight) - len(labels)}


def _charts(curves: Curves) -> list[str]:
    by_title: dict[str, dict[str, Json]] = {}
    for label, own in curves.items():
        for title, axes in own.items():
            by_title.setdefault(title, {})[label] = axes
    return [
        as_svg(
            line_chart(
                title,
                list(next(iter(lines.values()))),
                {label: tuple(axes.values())[:2] for label, axes in lines.items()},
            )
        )
        for title, lines in by_title.items()
    ]


def of_result(result: Result, intervals: Intervals | None) -> str:
    scores, rows = as_dict(result.to_dict(), intervals), result.rows()
    own = intervals.overall if intervals else {}
    # Further keys of the JSON may repeat a score on another scale, so of those only the pooled ones are shown.
    summed, listed = overall_scores(result, result.scores(result.counts)), overall_scores(result, result.to_dict())
    rates = {
        name: score.value
        for name, score in listed.items()
        if score.metric.is_score and score.value is not None and (name in summed or not score.metric.from_sums)
    }
    main = result.main_metric if result.main_metric in rows[0] else ""
    highest = max([1.0, *(row[rows[0].index(main)] or 0 for row in rows[1:]), *own.get(main, ())]) if main else 1.0
    headlines = sorted(
        (name for name in rates if name in scores["overall"] and name in rows[0]), key=lambda name: name != main
    )
    errors = result.errors or []
    return _page(
        "result.html",
        title=result.tester,
        size=plural(result.units.size, result.unit) if result.units else "",
        signature=scores["signature"],
        notices=scores["notices"],
        headlines=[(name, rates[name], own.get(name)) for name in headlines[:_MAX_HEADLINES]],
        others=[(name, value, own.get(name)) for name, value in rates.items() if name not in rows[0]],
        heading=rows[0],
        rows=list(zip(rows[1:], intervals_by_row(rows, intervals), strict=True)),
        main=main,
        highest=highest,
        lower_is_better=[name for name in rates if listed[name].metric.lower_is_better],
        has_intervals=intervals is not None,
        confusion=_confusion(scores["confusion"]) if "confusion" in scores else None,
        charts=_charts(result.curves()),
        errors=None if result.errors is None else errors[:MAX_ERRORS],
        error_count=len(errors),
        kinds=Counter(miss.kind for miss in errors[:MAX_ERRORS]).most_common(),
        error_labels=Counter(miss.label for miss in errors[:MAX_ERRORS]).most_common(),
    )


def of_comparison(comparison: Comparison) -> str:
    scores = [run.scores(run.counts) for run in comparison.runs]
    metric = comparison.metric.rpartition(".")[2]
    labels = sorted({label for own in scores for label, row in own["labels"].items() if metric in row})
    reach = max(abs(end) for d in comparison.comparisons for end in (*(d.interval or ()), d.difference)) * 1.1 or 1.0
    curves = {
        f"{name}: {label}": own
        for name, run in zip(comparison.names, comparison.runs, strict=True)
        for label, own in run.curves().items()
    }
    return _page(
        "comparison.html",
        title=f"{comparison.metric}, against {comparison.names[0]}",
        size=plural(comparison.to_dict()["units"], comparison.runs[0].unit),
        signature=comparison.signature,
        notices=comparison.notices,
        comparison=comparison,
        reach=reach,
        metric=metric,
        by_label=[(label, [own["labels"].get(label, {}).get(metric) for own in scores]) for label in labels],
        charts=_charts(curves),
    )
