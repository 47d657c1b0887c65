"""Ranking scored rows. They are read once, and come back a range of queries at a time, so memory stays flat."""

from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np

from biotester.core.arrays import Array
from biotester.core.errors import plural
from biotester.core.threads import in_threads
from biotester.links.queries import LinkTask, Queries, within
from biotester.links.ranking import Outcome, Placing, Pool, joined_placings, place
from biotester.triples.partitions import Partitions, Spill, Stored
from biotester.triples.table import Triples


def rank_rows(task: LinkTask, submission: Iterable[Triples]) -> Outcome:
    with Spill() as spill:
        partitions = [Partitions(spill, len(side), np.int32, np.float64) for side in task.sides]
        seen = _read(task, submission, partitions)
        ranked = [_ranked(task, side, own, spill) for side, own in zip(task.sides, partitions, strict=True)]
    return Outcome([placing for placing, _ in ranked], ranked[0][1], list(_notices(task, seen)))


def _read(task: LinkTask, submission: Iterable[Triples], partitions: list[Partitions]) -> Counter[str]:
    seen, has_gold = Counter[str](), np.append(task.ids.positions(task.sides[0].labels) >= 0, False)
    for part in submission:
        is_used = has_gold.take(part.predicates, mode="clip")
        seen["unused"] += int(np.count_nonzero(~is_used))
        part = part if is_used.all() else part.where(is_used)
        is_inside, are_asked = np.ones(len(part.scores), bool), []
        for side, own in zip(task.sides, partitions, strict=True):
            rows = side.turned(part)
            queries = side.numbers(rows)
            is_kept = queries >= 0
            if task.is_open:
                side.candidates.add(rows)
            else:
                is_candidate = side.candidates.has(rows.predicates, rows.objects)
                is_inside &= is_candidate | ~is_kept if task.is_kgc else is_candidate
                is_kept &= is_candidate
            own.add(queries[is_kept], rows.objects[is_kept], rows.scores[is_kept])
            are_asked.append(is_kept)
        seen["outside"] += int(np.count_nonzero(~is_inside))
        seen["object alone"] += int(np.count_nonzero(are_asked[0] & ~are_asked[-1]))
        seen["subject alone"] += int(np.count_nonzero(are_asked[-1] & ~are_asked[0]))
    return seen


def _ranked(task: LinkTask, side: Queries, partitions: Partitions, spill: Spill) -> tuple[Placing, list[Pool]]:
    firsts = np.array([start for start, _ in side.ranges])

    def ranked(work: tuple[int, int, list[Array]]) -> tuple[Placing, dict[int, Array]]:
        """With the ordered scores of the negatives, by the number of each label."""
        start, stop, rows = work
        placing, negatives = place(side, start, stop, rows, task.ids.names)
        labels = range(0) if task.is_kgc else range(firsts.searchsorted(start, "right") - 1, firsts.searchsorted(stop))
        bounds = {label: np.searchsorted(negatives.queries, side.ranges[label]) for label in labels}
        return placing, {label: np.sort(negatives.scores[low:high]) for label, (low, high) in bounds.items()}

    placings, waiting = [], list[tuple[int, Stored]]()
    for placing, pooled in in_threads(ranked, ((*own, partitions.between(*own)) for own in partitions.ranges())):
        placings.append(placing)
        waiting += [(label, spill.put(scores)) for label, scores in pooled.items()]
    whole = joined_placings(placings)
    # The negatives had to wait for the last gold score of their predicate.
    pools = [] if task.is_kgc else [Pool(whole.scores[within(side.gold, *own)]) for own in side.ranges]
    for label, stored in waiting:
        pools[label].add(spill.get(stored))
    return whole, pools


def _notices(task: LinkTask, seen: Counter[str]) -> Iterator[str]:
    if seen["outside"]:
        whose = "subject or object" if task.is_kgc else "object"
        yield f"ignored {plural(seen['outside'], 'submission row')} whose {whose} is no candidate."
    if seen["unused"]:
        yield f"ignored {plural(seen['unused'], 'submission row')} whose predicate has no gold."
    for side, other in (("object", "subject"), ("subject", "object")) if task.is_kgc else ():
        if seen[f"{side} alone"] and not seen[f"{other} alone"] and _has_unasked_rivals(task, other):
            yield (
                f"the submission seems to rank {side}s alone, so most rival {other}s are unscored, and the {other} "
                f"side and overall are too good. Score the candidates on both sides, or quote the {side} side."
            )


def _has_unasked_rivals(task: LinkTask, name: str) -> bool:
    """Whether some predicate has more candidates on this side than queries on the other."""
    side, other = task.sides if name == "object" else task.sides[::-1]
    return bool(np.any(side.candidates.sizes(side.labels) > [stop - start for start, stop in other.ranges]))
