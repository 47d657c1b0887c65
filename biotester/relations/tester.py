"""RelationTester, its plug-ins, and the same scoring for stored files."""

import os
import re
from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

from biotester.core import progress
from biotester.core.counts import UNLABELLED
from biotester.core.errors import InputError, class_name, plural, show
from biotester.core.examples import field
from biotester.core.files import StrPath, atomic_text, display_name
from biotester.core.interfaces import Classifier, Labeler, Parser
from biotester.core.result import Keep, Miss, Result
from biotester.core.tester import Tester
from biotester.relations.files import NO_RELATION, SYSTEM_HEADING, EntityPair, read_rows, read_truth, without_markup

_PROGRESS_ROWS = 10_000


class RelationParser(Parser):
    """An EntityPair for each row of a ground-truth file."""

    def __init__(self, source: StrPath, *, encoding: str | None = None) -> None:
        self.source = os.fspath(source)
        self._encoding = encoding

    def __iter__(self) -> Iterator[EntityPair]:
        return read_truth(self.source, self._encoding)


class RelationTrigger(Labeler):
    """An entity pair's `trigger`."""

    def discrete_value(self, example: Any) -> Any:
        return field(example, "trigger")


class StoredRelations(Classifier):
    """The rows of a system file, in their order."""

    _answers_in_order = True

    def __init__(self, path: StrPath, *, encoding: str | None = None) -> None:
        self._name = display_name(path)
        self._rows = read_rows(path, SYSTEM_HEADING, encoding)

    def discrete_value(self, example: Any) -> str:
        row = next(self._rows, None)
        if row is None:
            raise InputError(
                f"{self._name} ends before {show(example)}. Give one row for each pair, with --- for none."
            )
        return _relation_in(row, example, self._name, "the test file")

    @property
    def notices(self) -> list[str]:
        if row := next(self._rows, None):
            raise InputError(f"{self._name}, line {row[0]}: there are more rows than the test file has pairs.")
        return []


def _relation_in(row: tuple[int, list[str]], pair: EntityPair, system_name: str, truth_name: str) -> str:
    number, cells = row
    if (cells[0], cells[2]) not in ((pair.entity1, pair.entity2), (pair.entity2, pair.entity1)):
        raise InputError(
            f"{system_name}, line {number}: the pair is {show(cells[0])} and {show(cells[2])}, but {truth_name}, "
            f"line {pair.line} has {show(pair.entity1)} and {show(pair.entity2)}. Rows are paired by position."
        )
    return cells[1]


class RelationResult(Result):
    kind = "relations"
    main_metric = "f1"

    def _write_predictions(self, path: StrPath, predictions: list[Any]) -> None:
        with atomic_text(path) as out:
            out.writelines(["\t".join(SYSTEM_HEADING) + "\n", *predictions])


def _new_result(tester: str, whole_words: bool, keep: Keep) -> RelationResult:
    result = RelationResult(tester=tester, unit="row", keep=keep)
    result.settings["whole_words"] = whole_words
    return result


def _has_word(text: str, word: str) -> bool:
    start = text.find(word)
    while start >= 0 and (text[start - 1 : start].isalnum() or text[start + len(word) :][:1].isalnum()):
        start = text.find(word, start + 1)
    return start >= 0


def _add(result: Result, pair: EntityPair, answer: str, source: str) -> None:
    """An extraction is correct if it contains the trigger, in any letter case."""
    gold, predicted = pair.trigger != NO_RELATION, answer != NO_RELATION
    contains = _has_word if result.settings["whole_words"] else str.__contains__
    correct = gold and predicted and contains(answer.lower(), pair.trigger.lower())
    label = UNLABELLED if pair.relation == NO_RELATION else pair.relation
    row = result.counts.get(label) or result.counts.setdefault(label, {"gold": 0, "predicted": 0, "correct": 0})
    row["gold"] += gold
    row["predicted"] += predicted
    row["correct"] += correct
    if result.units is not None:
        counts = {"gold": gold, "predicted": predicted, "correct": correct}
        result.units.append({label: counts}, (pair.entity1, pair.entity2, pair.relation, pair.trigger))
    if result.errors is not None and not correct and (gold or predicted):
        kind = "wrong relation" if gold and predicted else "missed" if gold else "spurious"
        parts = re.split(r"\{\{\{(.*?)\}\}\}", pair.sentence, maxsplit=1)
        place = f"{source}, {pair.entity1} and {pair.entity2}"
        result.errors.append(Miss(place, kind, pair.relation, pair.trigger, answer, *map(without_markup, parts)))
    if result.predictions is not None:
        result.predictions.append(f"{pair.entity1}\t{answer}\t{pair.entity2}\n")


def _one_field(text: str) -> str:
    return re.sub("[\t\r\n]", " ", text)


class RelationTester(Tester):
    """Scores a classifier's relation for each entity pair (free text, or `---`) against the labeler's trigger."""

    unit = "row"

    def __init__(
        self, classifier: Any, labeler: Any, parser: Any, *, whole_words: bool = False, keep: Keep = ()
    ) -> None:
        super().__init__(classifier, labeler, parser, keep=keep)
        self._whole_words = whole_words

    def _new_result(self) -> Result:
        return _new_result(self._name(), self._whole_words, self.keep)

    def _record(self, result: Result, number: int, example: Any, predicted: Any, gold: Any) -> None:
        for plugin, answer, usable in ((self.classifier, predicted, True), (self.labeler, gold, str(gold).strip())):
            if not isinstance(answer, str) or not usable:
                raise InputError(
                    f"{class_name(plugin)} gave {show(answer)}. Give the relation's words, or --- for none."
                )
        first, second, sentence = (
            _one_field(str(field(example, name, ""))) for name in ("entity1", "entity2", "sentence")
        )
        pair = EntityPair(first, second, sentence, str(field(example, "relation", NO_RELATION)), gold)
        line = field(example, "line")
        _add(result, pair, _one_field(predicted), f"{self._source()}, line {line}" if line else f"row {number + 1}")


def score_relations(
    truth: StrPath, system: StrPath, *, whole_words: bool = False, encoding: str | None = None, keep: Keep = ()
) -> Result:
    """Score a system file against a ground-truth file, row by row, as `biotester relations evaluate` does."""
    result = _new_result("RelationTester", whole_words, keep)
    truth_name, system_name = display_name(truth), display_name(system)
    rows = zip_longest(read_truth(truth, encoding), read_rows(system, SYSTEM_HEADING, encoding))
    count = 0
    for count, (pair, row) in enumerate(rows, 1):
        if pair is None or row is None:
            sizes = count - 1, count + sum(1 for _ in rows)
            raise InputError(
                f"{system_name} has {plural(sizes[row is not None], 'row')}, but {truth_name} has "
                f"{sizes[pair is not None]}. Give one row for each, in the same order, with --- for no relation."
            )
        answer = _relation_in(row, pair, system_name, truth_name)
        _add(result, pair, answer, "" if result.errors is None else f"{truth_name}, line {pair.line}")
        if not count % _PROGRESS_ROWS:
            progress.advance(_PROGRESS_ROWS, "row")
    if not count:
        raise InputError(f"{truth_name} has no rows under its header. There is nothing to score.")
    result.tallies["units"] = count
    return result
