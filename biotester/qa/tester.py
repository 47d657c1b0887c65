"""QATester, and the same scoring for stored files and for lists."""

from collections.abc import Iterable, Sequence
from typing import Any, cast

from biotester.core.errors import InputError, class_name, plural, show
from biotester.core.examples import field
from biotester.core.files import StrPath
from biotester.core.result import Keep, Result
from biotester.core.tester import Tester
from biotester.qa.files import Predictions, is_probability, read_questions
from biotester.qa.matching import accepted_answers
from biotester.qa.plugins import ABSENT
from biotester.qa.result import Answered, QAResult
from biotester.qa.scoring import Rules, score


class QATester(Tester):
    """Scores a classifier's `discrete_value` against the labeler's `discrete_value_array` of accepted answers.

    `language` chooses MLQA's normalisation. An answer whose no-answer probability is above `na_prob_thresh`, or which
    is one of `no_answer_text`, counts as no answer.
    """

    labeler_method = "discrete_value_array"
    unit = "question"
    _result_type = QAResult

    def __init__(
        self,
        classifier: Any,
        labeler: Any,
        parser: Any,
        *,
        language: str | None = None,
        na_prob_thresh: float | None = None,
        no_answer_text: Iterable[str] = (),
        keep: Keep = (),
    ) -> None:
        super().__init__(classifier, labeler, parser, keep=keep)
        self._rules = Rules(language, na_prob_thresh, no_answer_text)

    def _record(self, result: Result, number: int, example: Any, predicted: Any, gold: Any) -> None:
        answer = _answered(str(field(example, "id", number + 1)), gold, predicted, class_name(self.classifier))
        if result.errors is not None:
            answer = answer._replace(
                question=str(field(example, "question", "")), context=str(field(example, "context", ""))
            )
        result.unscored.append(answer)
        result.tallies["version 2"] += getattr(self.parser, "version_2", False)

    def _finish(self, result: Result) -> Result:
        self._check_read(result)
        answers, result.unscored = result.unscored, []
        score(cast(QAResult, result), answers, self._rules, bool(result.tallies["version 2"]), "the classifier")
        return result


def _answered(key: str, gold: Any, predicted: Any, source: str) -> Answered:
    if not isinstance(predicted, str):
        raise InputError(f'{source} gave {show(predicted)}, which is no string. Give "" for no answer.')
    probability = getattr(predicted, "no_answer_probability", None)
    probability = probability.item() if probability is not None and hasattr(probability, "item") else probability
    if probability is not None and not is_probability(probability):
        raise InputError(f"{source} gave the no-answer probability {show(probability)}, which is no finite number.")
    return Answered(key, accepted_answers(gold), None if predicted is ABSENT else str(predicted), probability)


def score_answers(
    gold: Iterable[str | Sequence[str]],
    predicted: Iterable[str],
    *,
    language: str | None = None,
    na_prob_thresh: float | None = None,
    no_answer_text: Iterable[str] = (),
    keep: Keep = (),
) -> Result:
    """Score a list of answers. Each gold item is a string, or a list of accepted ones that is empty if unanswerable."""
    if isinstance(gold, str | dict) or isinstance(predicted, str | dict):
        raise InputError("score_answers takes two lists. For one pair of strings, use token_f1 or exact_match.")
    golds, guesses = list(gold), list(predicted)
    if len(golds) != len(guesses) or not golds:
        raise InputError(
            f"gold has {plural(len(golds), 'item')} and predicted has {len(guesses)}; each needs one a question."
        )
    answers = [
        _answered(str(n), *pair, f"item {n} of predicted") for n, pair in enumerate(zip(golds, guesses, strict=True), 1)
    ]
    result = QAResult(keep=keep)
    score(result, answers, Rules(language, na_prob_thresh, no_answer_text), False, "predicted")
    return result


def score_squad(
    data: StrPath,
    predictions: StrPath,
    *,
    na_prob_file: StrPath | None = None,
    language: str | None = None,
    na_prob_thresh: float | None = None,
    no_answer_text: Iterable[str] = (),
    encoding: str | None = None,
    keep: Keep = (),
) -> Result:
    """Score stored files, as `biotester squad` does."""
    rules, result = Rules(language, na_prob_thresh, no_answer_text), QAResult(keep=keep)
    entries, version_2 = read_questions(data, encoding)
    stored = Predictions(predictions, na_prob_file, encoding)
    answers = []
    for key, golds, question, paragraph in entries:
        text = stored.text(key)
        probability = None if text is None else stored.probability(key)
        passage = (
            ("", "")
            if result.errors is None
            else (str(question.get("question", "")), str(paragraph.get("context", "")))
        )
        answers.append(Answered(key, golds, text, probability, *passage))
    if all(answer.predicted is None for answer in answers) and not all(
        isinstance(t, str) for t in stored.texts.values()
    ):
        raise InputError(
            f"{stored.name} holds no predictions: its keys are {show(list(stored.texts))}. Wanted is {{id: text}}."
        )
    result.remarks += stored.notices
    if extra := len(stored.texts.keys() - {answer.id for answer in answers}):
        result.remarks.append(f"ignored {plural(extra, 'prediction')} in {stored.name} for ids that the data lacks.")
    score(result, answers, rules, version_2 or na_prob_file is not None, stored.name, stored.probabilities or ())
    return result
