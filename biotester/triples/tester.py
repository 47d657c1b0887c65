"""For LinkTester and OntologyTester: a live model's scores are gathered as triples, then scored as a file's."""

from collections.abc import Iterable
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from biotester.core.errors import InputError, class_name, show
from biotester.core.examples import field
from biotester.core.files import StrPath, atomic_text
from biotester.core.result import Result
from biotester.core.tester import Tester
from biotester.core.units import Array
from biotester.triples.table import NO_PREDICATE, Triples


class _Answered(NamedTuple):
    subject: str
    predicate: str
    gold: list[str]
    objects: list[str]
    scores: Array


class TripleResult(Result):
    def curves(self) -> dict[str, dict[str, dict[str, list[float]]]]:
        """label -> curve -> axis -> values, with the x axis first."""
        return {}

    def _write_predictions(self, path: StrPath, predictions: list[Any]) -> None:
        with atomic_text(path) as out:
            for answer in predictions:
                head = f"{answer.subject}\t" + (f"{answer.predicate}\t" if answer.predicate else "")
                out.writelines(
                    f"{head}{o}\t{s!r}\n" for o, s in zip(answer.objects, answer.scores.tolist(), strict=True)
                )


def mean_over_labels(labels: dict[str, dict[str, Any]], names: Iterable[str]) -> dict[str, Any]:
    columns = {name: [row[name] for row in labels.values() if row.get(name) is not None] for name in names}
    return {name: sum(values) / len(values) if values else None for name, values in columns.items()}


class TripleTester(Tester):
    classifier_method = "scores"
    labeler_method = "discrete_value_array"
    unit = "query"

    #: Has `ids`, and `score(result, gold, submission)`.
    _rules: Any

    def _record(self, result: Result, number: int, example: Any, predicted: Any, gold: Any) -> None:
        subject, predicate = field(example, "subject"), field(example, "predicate", NO_PREDICATE)
        if subject is None and type(example) in (tuple, list) and len(example) >= 2:
            subject, predicate = example[:2]
        _check_ids([subject, predicate or "none"], "the example needs a `subject` and a `predicate`, but has")
        true = [gold] if isinstance(gold, str) else list(gold) if isinstance(gold, Iterable) else [gold]
        _check_ids(true, f"{class_name(self.labeler)} gave")
        model = class_name(self.classifier)
        try:
            scored = dict(predicted.items())
            scores = np.fromiter(scored.values(), np.float64, len(scored))
        except (AttributeError, TypeError, ValueError):
            raise InputError(f"{model} gave {show(predicted)}, where a dict of ids and numbers is wanted.") from None
        _check_ids(scored, f"{model} scored")
        if not np.isfinite(scores).all():
            bad = list(scored.items())[int(np.argmin(np.isfinite(scores)))]
            raise InputError(f"{model} gave {bad[0]!r} the score {bad[1]}, which is no finite number.")
        result.unscored.append(_Answered(subject, predicate, true, list(scored), scores))

    def _finish(self, result: Result) -> Result:
        self._check_read(result)
        ids, answers, result.unscored = self._rules.ids, result.unscored, []
        if result.predictions is not None:
            result.predictions += answers
        keys = ids.numbers(a.subject for a in answers), ids.numbers(a.predicate for a in answers)

        def triples(lists: list[list[str]], scores: Array | None = None) -> Triples:
            sizes, objects = list(map(len, lists)), ids.numbers(chain.from_iterable(lists))
            scores = np.zeros(len(objects)) if scores is None else scores
            return Triples(keys[0].repeat(sizes), keys[1].repeat(sizes), objects, scores)

        gold = triples([answer.gold for answer in answers])
        self._rules.score(
            result, gold, triples([a.objects for a in answers], np.concatenate([a.scores for a in answers]))
        )
        return result


def _check_ids(names: Any, complaint: str) -> None:
    def is_sound(listed: Any) -> bool:
        try:
            text = "".join(listed)
        except TypeError:
            return False
        return all(listed) and "\t" not in text and "\n" not in text

    if not is_sound(names):
        bad = next(name for name in names if not is_sound([name]))
        raise InputError(f"{complaint} {show(bad)}. An id is a non-empty string without tabs or line ends.")
