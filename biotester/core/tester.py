"""The Tester, which asks a classifier and a labeler about a parser's examples and counts."""

import inspect
import json
import math
import os
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Self

from biotester.core import asking, progress
from biotester.core.asking import Batch
from biotester.core.counts import UNLABELLED, Counts, Scores, add_counts, precision_recall_f1, sum_labels
from biotester.core.errors import InputError, PluginError, blame, class_name, show
from biotester.core.result import Detail, Keep, Miss, Result, details
from biotester.core.saved_answers import answer_line, as_json
from biotester.core.test_discrete import check_label, pair_counts


def _adapted(plugin: Any) -> Any:
    if "jpype" not in sys.modules:
        return plugin
    from biotester.jvm.loading import adapt

    return adapt(plugin)


def replaces_test(tester: Any) -> bool:
    return not getattr(tester.test, "__module__", "").startswith("biotester.")


class Tester:
    """An evaluation. To add one, override `count` and perhaps `score`; or replace `test` as a whole.

    `keep` names what the result holds besides its totals: "units" (for intervals and comparisons),
    "errors" and "predictions".
    """

    __test__ = False  # pytest collects classes by this prefix

    #: The methods that are called on the classifier and on the labeler.
    classifier_method = "discrete_value"
    labeler_method = "discrete_value"
    unit = "example"
    keep: frozenset[Detail] = frozenset()
    #: What the parser reads, for messages.
    source = ""
    _own_options: Mapping[str, Any] = {}
    #: In a worker, how many examples and how many sentences came before the parser's.
    _passed = 0, 0
    _result_type: type[Result] = Result

    def __new__(cls, *args: Any, **options: Any) -> Self:
        tester = super().__new__(cls)
        # A subclass's own keywords may change numbers, so they belong to the signature.
        built_in = next(kind for kind in cls.__mro__ if kind.__module__.startswith("biotester."))
        usual = inspect.signature(built_in.__init__).parameters if built_in is not cls else options  # type: ignore[misc]
        tester._own_options = {name: json.loads(as_json(value)) for name, value in options.items() if name not in usual}
        return tester

    def __init__(self, classifier: Any, labeler: Any, parser: Any, *, keep: Keep = ()) -> None:
        if isinstance(parser, str | os.PathLike):
            raise InputError(f"{show(parser)} is no parser. Pass one that reads the file, such as CoNLLParser(path).")
        for plugin in (classifier, labeler, parser):
            if isinstance(plugin, type):
                raise InputError(f"{class_name(plugin)} is a class. Pass an instance: {plugin.__name__}(...).")
        self.classifier = _adapted(classifier)
        self.labeler = _adapted(labeler)
        self.parser = _adapted(parser)
        self.keep = details(keep)

    def count(self, example: Any, predicted: Any, gold: Any) -> Mapping[str, Any]:
        """One example's counts, as `{name: number}` or `{label: {name: number}}`."""
        check_label(predicted)
        check_label(gold)
        return pair_counts(predicted, gold)

    def score(self, counts: Mapping[str, Any]) -> Scores:
        """Scores from summed counts: those of one label, or of all. A count that never occurred is 0."""
        return precision_recall_f1(counts)

    def test(self) -> Result:
        """Read every example and return the result."""
        return self._finish(self._count(self._batches()))

    @classmethod
    def main(cls, args: Sequence[str] | None = None) -> None:
        """Run the command line with this tester: `[classifier, labeler, parser, test file, option, ...]`."""
        from biotester.cli import run_tester  # late, for the command line stands above the testers

        run_tester(cls, sys.argv[1:] if args is None else args)

    # A run has three steps, so that workers can share out the batches and merge what they counted.

    def _batches(self) -> Iterator[Batch]:
        return asking.batches(asking.examples_of(self.parser), asking.batch_size(self.classifier), self._passed[0])

    def _count(self, batches: Iterable[Batch]) -> Result:
        if type(self)._record is not Tester._record:
            self._refuse_overrides()
        total = self._new_result()
        for batch in batches:
            # Sums are made batch by batch everywhere, so that rounding is the same in a parallel run.
            part = self._new_result()
            plugins = (self.classifier, self.classifier_method), (self.labeler, self.labeler_method)
            for number, example, (predicted, gold) in asking.answers(plugins, batch, self._place):
                try:
                    self._record(part, number, example, predicted, gold)
                except InputError as error:
                    raise InputError(f"{self._place(number, example)}: {error}") from error
                part.tallies["units"] += 1
            progress.advance(part.tallies["units"], self.unit)
            total.merge(part)
        return total

    def _finish(self, result: Result) -> Result:
        self._check_read(result)
        if type(self).score is not Tester.score:
            result.scorer = self._checked_score
        elif not (names := sum_labels(result.counts).keys()) & {"gold", "predicted"}:
            raise PluginError(f"{class_name(self)} counts {', '.join(sorted(names))}, so it must define score(counts).")
        return result

    def _checked_score(self, counts: Mapping[str, Any]) -> Scores:
        try:
            scores = self.score(counts)
        except Exception as error:
            blame(self, f"in score({show(dict(counts))})", error)
        if not isinstance(scores, Mapping):
            raise PluginError(
                f"{class_name(self)}.score gave {show(scores)}, where a dict of names and numbers is wanted."
            )
        plain = {name: value.item() if hasattr(value, "item") else value for name, value in scores.items()}
        return {name: None if isinstance(v, float) and not math.isfinite(v) else v for name, v in plain.items()}

    def _new_result(self) -> Result:
        return self._result_type(tester=self._name(), unit=self.unit, keep=self.keep)

    def _record(self, result: Result, number: int, example: Any, predicted: Any, gold: Any) -> None:
        try:
            counts = _by_label(self.count(example, predicted, gold))
            add_counts(result.counts, counts)
        except Exception as error:
            blame(self, f"on {self._place(number, example)}", error)
        if result.units is not None:
            result.units.append(counts, as_json(gold))
        if result.errors is not None and _is_error(counts, predicted, gold):
            label = next((label for label in (gold, *counts) if isinstance(label, str) and label in counts), UNLABELLED)
            place = f"{self.unit} {number + 1}"
            result.errors.append(Miss(place, "wrong", label, str(gold), str(predicted), text=str(example)[:1000]))
        if result.predictions is not None:
            result.predictions.append(answer_line(predicted, gold))

    def _refuse_overrides(self) -> None:
        """For the built-in testers, which would otherwise pass over these two methods in silence."""
        kind = type(self)
        if (kind.count is not Tester.count or kind.score is not Tester.score) and not replaces_test(self):
            raise PluginError(
                f"{class_name(self)} defines count or score, which this tester does not use, for it counts in bulk. "
                "Derive it from biotester.Tester, or change the answers in a classifier and a labeler."
            )

    def _name(self) -> str:
        return type(self).__name__

    def _source(self) -> str:
        source = self.source or getattr(self.parser, "source", "")
        return os.fspath(source) if isinstance(source, str | os.PathLike) else ""

    def _place(self, number: int, example: Any) -> str:
        source = self._source()
        return f"{self.unit} {number + 1}{f' of {source}' if source else ''}, {show(example, 120)}"

    def _check_read(self, result: Result) -> None:
        if not result.tallies["units"]:
            where = f" in {source}" if (source := self._source()) else ""
            raise InputError(f"{class_name(self.parser)} found no examples{where}. There is nothing to score.")
        result.remarks += self._plugin_notices()
        self._sign(result)

    def _sign(self, result: Result) -> None:
        if self._own_options:
            result.settings["options"] = dict(sorted(self._own_options.items()))

    def _plugin_notices(self) -> list[str]:
        plugins = self.parser, self.labeler, self.classifier
        return [notice for plugin in plugins for notice in getattr(plugin, "notices", None) or ()]


def _by_label(counts: Mapping[str, Any]) -> Counts:
    rows: Counts = {}
    for key, value in counts.items():
        label, row = (key, value) if isinstance(value, Mapping) else (UNLABELLED, {key: value})
        # NumPy's numbers become Python's, which JSON can hold.
        add_counts(rows, {str(label): {name: n.item() if hasattr(n, "item") else n for name, n in row.items()}})
    return rows


def _is_error(counts: Counts, predicted: Any, gold: Any) -> bool:
    total = sum_labels(counts)
    if total.keys() & {"gold", "predicted"}:
        return not total.get("gold", 0) == total.get("predicted", 0) == total.get("correct", 0)
    return as_json(predicted) != as_json(gold)
