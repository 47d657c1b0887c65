"""One self-contained HTML page for a result or a comparison."""

import base64
import hashlib
from collections import Counter
from typing import Any

from biotester.core.errors import plural
from biotester.core.result import Result
from biotester.reports.bootstrap import Intervals
from biotester.reports.charts import as_svg, line_chart
from biotester.reports.comparison import Comparison
from biotester.reports.formats import as_dict, intervals_by_row
from biotester.reports.metrics import LOWER_IS_BETTER, is_rate, overall_metrics
from biotester.reports.templating import STATIC, TEMPLATES

MAX_ERRORS = 200_000
MAX_CONFUSION_LABELS = 50
_MAX_HEADLINES = 6


def _page(template: str, **values: Any) -> str:
    script = (STATIC / "errors.js").read_text(encoding="utf-8")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return TEMPLATES.get_template(template).render(script=script, script_digest=digest, **values)


def _confusion(matrix: dict[str, dict[str, int]]) -> dict[str, Any]:
    weight: Counter[str] = Counter()
    for gold, row in matrix.items():
        for predicted, count in row.items():
            weight.update({gold: count, predicted: count})
    labels = sorted(
        (label for label, _ in weight.most_common(MAX_CONFUSION_LABELS)), key=lambda label: (label == "O", label)
    )
    counts = [[matrix.get(gold, {}).get(predicted, 0) for predicted in labels] for gold in labels]
    return {"labels": labels, "counts": counts, "omitted": len(weight) - len(labels)}


def _charts(curves: dict[str, dict[str, dict[str, list[float]]]]) -> list[str]:
    by_title: dict[str, dict[str, Any]] = {}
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


def _curves_of(result: Result) -> dict[str, Any]:
    return dict(getattr(result, "curves", dict)())


def of_result(result: Result, intervals: Intervals | None) -> str:
    scores, rows = as_dict(result, intervals), result.rows()
    own = intervals.overall if intervals else {}
    rates = {name: value for name, value in overall_metrics(scores).items() if is_rate(name, value)}
    main = result.main_metric or ""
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
        has_intervals=intervals is not None,
        confusion=_confusion(scores["confusion"]) if "confusion" in scores else None,
        charts=_charts(_curves_of(result)),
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
        for label, own in _curves_of(run).items()
    }
    return _page(
        "comparison.html",
        title=f"{comparison.metric}, against {comparison.names[0]}",
        size=plural(comparison.to_dict()["units"], comparison.runs[0].unit),
        signature=comparison.signature,
        notices=comparison.notices,
        comparison=comparison,
        sign=-1 if metric == LOWER_IS_BETTER else 1,
        reach=reach,
        metric=metric,
        by_label=[(label, [own["labels"].get(label, {}).get(metric) for own in scores]) for label in labels],
        charts=_charts(curves),
    )
