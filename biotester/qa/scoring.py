"""The one scorer of answers: choosing the rules, abstaining, and the search for the best threshold."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from itertools import accumulate, compress
from operator import add, ne
from typing import Any

from biotester.core.counts import UNLABELLED
from biotester.core.errors import InputError, plural, show
from biotester.core.result import Miss
from biotester.qa.files import is_probability
from biotester.qa.matching import RIGHT, WRONG, Match, best_match, tokenizer
from biotester.qa.result import METRICS, Answered, QAResult

_CONTEXT_CHARACTERS = 100


@dataclass
class Rules:
    language: str | None = None
    na_prob_thresh: float | None = None
    no_answer_text: Iterable[str] = ()

    def __post_init__(self) -> None:
        self.language = self.language and self.language.lower()
        tokenizer(self.language)
        texts = [self.no_answer_text] if isinstance(self.no_answer_text, str) else self.no_answer_text
        self.no_answer_text = sorted(set(map(_folded, texts)))
        if self.na_prob_thresh is not None and not is_probability(self.na_prob_thresh):
            raise InputError(f"--na-prob-thresh is {show(self.na_prob_thresh)}, but must be a finite number.")


def _folded(text: str) -> str:
    return text.strip().removesuffix(".").lower()


def score(
    result: QAResult, answers: list[Answered], rules: Rules, version_2: bool, source: str, order: Iterable[str] = ()
) -> None:
    """`source` names where the predictions came from, and `order` is that of the ids in a file of probabilities."""
    with_probabilities = any(answer.probability is not None for answer in answers)
    version_2 = version_2 or with_probabilities or not all(answer.golds for answer in answers)
    if result.predictions is not None:
        result.predictions += answers
    answers = _checked(result, answers, version_2, with_probabilities, source)
    result.settings["rules"] = "2.0" if version_2 else "mlqa" if rules.language else "1.1"
    chosen = {"language": rules.language, "no_answer_text": rules.no_answer_text}
    result.settings.update((name, value) for name, value in chosen.items() if value)

    tokens = tokenizer(rules.language)
    texts = [answer.predicted or "" for answer in answers]
    if silent := set(rules.no_answer_text):
        texts = ["" if _folded(text) in silent else text for text in texts]
    predicted = [tokens(text) if text else [] for text in texts]
    matches = by_text = [
        WRONG
        if answer.predicted is None
        else RIGHT
        if said and text in answer.golds
        else best_match(answer.golds, said, tokens, version_2)
        for answer, text, said in zip(answers, texts, predicted, strict=True)
    ]
    if version_2:
        threshold = result.settings["na_prob_thresh"] = 1.0 if rules.na_prob_thresh is None else rules.na_prob_thresh
        abstains = [(answer.probability or 0.0) > threshold for answer in answers]
        matches = [
            (WRONG if a.golds else RIGHT) if no else m for a, m, no in zip(answers, by_text, abstains, strict=True)
        ]
        if with_probabilities:
            _search(result, answers, by_text, texts, predicted, order)
        texts = ["" if no else text for text, no in zip(texts, abstains, strict=True)]
    elif rules.na_prob_thresh is not None:
        result.remarks.append("--na-prob-thresh plays no part under the 1.1 rules, which this data has.")
    _count(result, answers, matches, version_2)
    if result.errors is not None:
        result.errors += [_miss(*error) for error in zip(answers, texts, matches, strict=True) if not error[2][0]]


def _checked(
    result: QAResult, answers: list[Answered], version_2: bool, with_probabilities: bool, source: str
) -> list[Answered]:
    by_id = {answer.id: answer for answer in answers}
    if repeats := len(answers) - len(by_id):
        first = next(answer.id for answer in answers if by_id[answer.id] is not answer)
        rule = "only the last of each counts" if version_2 else "every one counts"
        result.remarks.append(f"the data repeats an id {plural(repeats, 'time')}, first {first!r}; {rule}.")
        answers = list(by_id.values()) if version_2 else answers
    if missing := [answer.id for answer in answers if answer.predicted is None]:
        found = f"{source} has no prediction for {plural(len(missing), 'question')}"
        if version_2:
            listed = ", ".join(missing[:5]) + ", ..." * (len(missing) > 5)
            raise InputError(f'{found} ({listed}). Under the 2.0 rules each needs one; write "" for no answer.')
        result.remarks.append(f"{found}, scored as 0: {', '.join(missing)}")
    if with_probabilities and (bare := next((answer for answer in answers if answer.probability is None), None)):
        raise InputError(f"{source} gave no no-answer probability for {bare.id!r}, but did for other questions.")
    return answers


def _count(result: QAResult, answers: list[Answered], matches: list[Match], version_2: bool) -> None:
    groups = {UNLABELLED: [True] * len(answers)}
    if version_2:
        groups |= {"HasAns": [bool(a.golds) for a in answers], "NoAns": [not a.golds for a in answers]}
    columns = {"total": [1] * len(answers), **dict(zip(METRICS, zip(*matches, strict=True), strict=True))}
    # From Python 3.12, sum() rounds otherwise than a loop; the 2.0 script uses the one, and the others the other.
    total: Any = sum if version_2 else partial(reduce, add)
    for label, chosen in groups.items():
        if any(chosen):
            result.counts[label] = {name: total(compress(column, chosen)) for name, column in columns.items()}
            for name, column in columns.items() if result.units is not None else ():
                units: Any = result.units
                units.put(label, name, list(compress(range(len(answers)), chosen)), list(compress(column, chosen)))
    result.tallies["units"] = len(answers)
    if result.units is not None:
        result.units.close_units(len(answers), repr([(answer.id, answer.golds) for answer in answers]).encode())


def _search(
    result: QAResult,
    answers: list[Answered],
    matches: list[Match],
    texts: list[str],
    tokens: list[list[str]],
    order: Iterable[str],
) -> None:
    """Start from abstaining everywhere, and admit the questions by rising probability."""
    probabilities: list[Any] = [answer.probability for answer in answers]
    position = {answer.id: index for index, answer in enumerate(answers)}
    ranked = [position[key] for key in order if key in position] or list(range(len(answers)))
    ranked.sort(key=probabilities.__getitem__)
    rising = [probabilities[index] for index in ranked]
    # A threshold can only fall after a whole group of equal probabilities.
    stops = [*map(ne, rising, rising[1:]), True]
    unanswerable = sum(not answer.golds for answer in answers)
    script_differs = not all(stops) or any(
        t and not said and not a.golds for a, t, said in zip(answers, texts, tokens, strict=True)
    )

    def best(metric: int, answered: Sequence[Any], allowed: list[bool]) -> tuple[float, float | None]:
        gains = [m[metric] if a.golds else -bool(said) for a, m, said in zip(answers, matches, answered, strict=True)]
        totals = list(compress(accumulate(map(gains.__getitem__, ranked), initial=unanswerable), [True, *allowed]))
        peak = totals.index(max(totals))
        return 100.0 * totals[peak] / len(answers), list(compress(rising, allowed))[peak - 1] if peak else None

    for metric, name in enumerate(("best_exact", "best_f1")):
        value, threshold = best(metric, tokens, stops)
        result.best |= {name: value, f"{name}_thresh": 0.0 if threshold is None else threshold}
        if threshold is None:
            result.remarks.append(
                f"nothing beats abstaining on every question, so {name}_thresh is 0.0 by convention. "
                "A threshold that does so must lie below every probability."
            )
        if script_differs and (script := best(metric, texts, [True] * len(ranked))) != (value, threshold):
            result.remarks.append(
                f"the official script gives {name} {script[0]} at {script[1] or 0.0}: it can stop among equal "
                "probabilities, and it charges for answers that have no tokens."
            )


def _miss(answer: Answered, text: str, match: Match) -> Miss:
    kind = "spurious" if not answer.golds else "missed" if not text else "partly right" if match[1] else "wrong answer"
    target = answer.golds[0] if answer.golds else text
    start = answer.context.find(target)
    passage = answer.question, "", ""
    if start >= 0 and target:
        before, end = answer.context[max(0, start - _CONTEXT_CHARACTERS) : start], start + len(target)
        passage = f"{answer.question} | {before}", target, answer.context[end : end + _CONTEXT_CHARACTERS]
    gold = " | ".join(dict.fromkeys(answer.golds))
    return Miss(f"id {answer.id}", kind, "HasAns" if answer.golds else "NoAns", gold, text, *passage)
