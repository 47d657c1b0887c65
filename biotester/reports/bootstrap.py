"""95% bootstrap intervals over units."""

import numpy as np

from biotester.core.errors import plural
from biotester.core.metrics import Intervals
from biotester.core.result import Result
from biotester.reports.resampling import Matrices, central_95, generator
from biotester.reports.scores import all_scores, label_scores, overall_scores, value_at

FEW_UNITS = 30


def few_units(size: int, unit: str) -> list[str]:
    return [f"the intervals rest on only {plural(size, unit)}, and are likely too narrow."] if size < FEW_UNITS else []


def intervals(result: Result, *, resamples: int = 2000, seed: int = 0) -> Intervals:
    """95% percentile intervals, from drawing a result's units with replacement.

    Args:
        result: A result that was kept with `"units"`.
        resamples: How many draws.
        seed: The seed of the draws.

    Examples:
        >>> low, high = intervals(score_conll("fixtures/segments/news-tagged.conll", keep="units")).overall["f1"]
        >>> low < 0.74 < high
        True
    """
    rng, matrices, point = generator(resamples, seed), Matrices([result]), result.scores(result.counts)
    found = Intervals({}, {label: {} for label in point["labels"]}, [], resamples, seed, [])
    groups = [(found.overall, overall_scores(result, point))]
    groups += [(own, label_scores(result, point, label)) for label, own in found.labels.items()]
    wanted = [
        (own, name, score)
        for own, scores in groups
        for name, score in scores.items()
        if score.metric.is_score and score.metric.from_sums and score.value is not None
    ]
    samples = np.empty((resamples, len(wanted)), np.float64)
    for sample, (sums,) in zip(samples, matrices.bootstrap(resamples, rng), strict=True):
        scores = matrices.scores(0, sums)
        sample[:] = [value_at(scores, score.path) for _, _, score in wanted]
    covered = set()
    for (own, name, score), column in zip(wanted, samples.T, strict=True):
        if interval := central_95(column):
            own[name] = interval
            covered.add(score.metric.name)
    for _, value, metric in all_scores(result, result.to_dict()).values():
        is_declared = result.rules.metric(metric.name) is not None
        if is_declared and metric.kind != "count" and value is not None and metric.name not in covered:
            covered.add(metric.name)
            found.without.append(metric.name)
    if found.without:
        listed = ", ".join(found.without)
        found.notices.append(f"there is no interval for {listed}: only scores made from summed counts have one.")
    found.notices += few_units(matrices.size, result.unit)
    return found
