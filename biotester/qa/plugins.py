"""Questions and answers, and the plug-ins for SQuAD's files."""

import os
from collections.abc import Iterator
from typing import Any, NamedTuple, Self

from biotester.core.examples import field
from biotester.core.files import StrPath
from biotester.core.interfaces import Classifier, Labeler, Parser
from biotester.qa.files import Predictions, read_questions


class Question(NamedTuple):
    """`answers` are the accepted ones; an unanswerable question has none."""

    id: str
    question: str
    context: str
    answers: tuple[str, ...] = ()


class Answer(str):
    """A classifier's answer, with how likely it holds the question to be unanswerable."""

    no_answer_probability: float | None

    def __new__(cls, text: str, no_answer_probability: float | None = None) -> Self:
        answer = super().__new__(cls, text)
        answer.no_answer_probability = no_answer_probability
        return answer


#: What StoredAnswers says of a question that its file leaves out.
ABSENT = Answer("")


class SQuADParser(Parser):
    """Questions from SQuAD's JSON or Hugging Face's JSON Lines."""

    #: Whether the file calls itself version 2.0.
    version_2 = False

    def __init__(self, source: StrPath, *, encoding: str | None = None) -> None:
        self.source = os.fspath(source)
        self._entries, self.version_2 = read_questions(source, encoding)

    def __iter__(self) -> Iterator[Question]:
        for key, answers, question, paragraph in self._entries:
            yield Question(key, question.get("question", ""), paragraph.get("context", ""), tuple(answers))


class GoldAnswers(Labeler):
    """A question's `answers`."""

    def discrete_value_array(self, example: Any) -> Any:
        return example["answers"] if isinstance(example, dict) else example.answers


class StoredAnswers(Classifier):
    """The answers in a predictions file."""

    def __init__(self, path: StrPath, na_prob_file: StrPath | None = None) -> None:
        self._predictions = Predictions(path, na_prob_file)
        self.notices = self._predictions.notices

    def discrete_value(self, example: Any) -> str:
        key = str(field(example, "id"))
        text = self._predictions.text(key)
        return ABSENT if text is None else Answer(text, self._predictions.probability(key))
