"""The rule of binary relations: an extraction is correct if it contains the trigger."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from biotester.core.collector import Unit
from biotester.core.counts import UNLABELLED
from biotester.core.errors import InputError, show
from biotester.core.examples import Example, field
from biotester.core.misses import Miss
from biotester.core.options import option
from biotester.core.paths import StrPath, atomic_text
from biotester.core.result import Result
from biotester.core.rules import Rules
from biotester.relations.files import NO_RELATION, SYSTEM_HEADING, EntityPair, without_markup


class RelationResult(Result):
    def write_predictions(self, path: StrPath, predictions: Sequence[str]) -> None:
        with atomic_text(path) as out:
            out.writelines(["\t".join(SYSTEM_HEADING) + "\n", *predictions])


@dataclass(frozen=True)
class RelationRules(Rules[EntityPair, str, str]):
    """An extraction is correct if it contains the gold trigger, in any letter case. `---` is no relation.

    Examples:
        >>> answers = [(EntityPair("Bo", "Ada", "Bo is the son of Ada"), "is a person", "son")]
        >>> [evaluate(RelationRules(whole_words=on), answers).to_dict()["overall"]["f1"] for on in (False, True)]
        [1.0, 0.0]
    """

    whole_words: bool = option(False, help="The trigger must not be part of a longer word.")

    kind = "relations"
    unit = "row"
    result = RelationResult

    def check_example(self, example: Example, number: int) -> EntityPair:
        first, second, text = (_one_field(str(field(example, name, ""))) for name in ("entity1", "entity2", "sentence"))
        return EntityPair(
            first, second, text, str(field(example, "relation", NO_RELATION)), line=field(example, "line")
        )

    def check_prediction(self, answer: Example) -> str:
        if not isinstance(answer, str):
            raise InputError(f"{show(answer)} is no string. Give the relation's words, or --- for none.")
        return _one_field(answer)

    def check_gold(self, answer: Example) -> str:
        if not self.check_prediction(answer):
            raise InputError("the trigger is empty. Give the relation's words, or --- for none.")
        return _one_field(answer)

    def count(self, example: EntityPair, predicted: str, gold: str, unit: Unit) -> None:
        is_gold, is_predicted = gold != NO_RELATION, predicted != NO_RELATION
        is_correct = is_gold and is_predicted and gold.lower() in predicted.lower()
        if is_correct and self.whole_words:
            is_correct = _has_word(predicted.lower(), gold.lower())
        label = UNLABELLED if example.relation == NO_RELATION else example.relation
        unit.add(label, gold=is_gold, predicted=is_predicted, correct=is_correct)
        if not is_correct and (is_gold or is_predicted):
            unit.misses(_miss(example, predicted, gold))

    def identify(self, example: EntityPair, gold: str) -> object:
        return example.entity1, example.entity2, example.relation, gold

    def saved_prediction(self, example: EntityPair, predicted: str, gold: str) -> str:
        return f"{example.entity1}\t{predicted}\t{example.entity2}\n"


def _one_field(text: str) -> str:
    """As a file would give it."""
    return unicodedata.normalize("NFC", re.sub("[\t\r\n]", " ", text).strip())


def _has_word(text: str, word: str) -> bool:
    start = text.find(word)
    while start >= 0 and (text[start - 1 : start].isalnum() or text[start + len(word) :][:1].isalnum()):
        start = text.find(word, start + 1)
    return start >= 0


def _miss(pair: EntityPair, predicted: str, gold: str) -> Iterator[Miss]:
    if gold == NO_RELATION:
        kind = "spurious"
    elif predicted == NO_RELATION:
        kind = "missed"
    else:
        kind = "wrong relation"
    parts = [without_markup(part) for part in re.split(r"\{\{\{(.*?)\}\}\}", pair.sentence, maxsplit=1)]
    span = (len(parts[0]), len(parts[0]) + len(parts[1])) if len(parts) > 1 else None
    place = f"line {pair.line}, {pair.entity1} and {pair.entity2}" if pair.line else ""
    yield Miss(place, kind, pair.relation, gold, predicted, *parts, gold_span=span)
