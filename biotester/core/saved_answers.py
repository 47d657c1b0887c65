"""Replaying the predictions that a tester of the user's own has saved."""

from typing import Any

from biotester.core.errors import InputError, show
from biotester.core.files import StrPath
from biotester.core.interfaces import Classifier
from biotester.core.jsonfiles import read_json_lines


class SavedAnswers(Classifier):
    """Answers each example with the next line's `predicted`, whatever it is asked."""

    _answers_in_order = True

    def __init__(self, path: StrPath) -> None:
        self._path = path
        self._lines = read_json_lines(path)

    def classify_batch(self, examples: Any) -> list[Any]:
        answers = []
        for _ in examples:
            number, record = next(self._lines, (0, None))
            if not isinstance(record, dict) or "predicted" not in record:
                found = f"line {number} is {show(record)}" if number else "it ends too soon"
                raise InputError(f"{self._path}: {found}. Each example needs a line with its `predicted`.")
            answers.append(record["predicted"])
        return answers

    @property
    def notices(self) -> list[str]:
        if left := next(self._lines, None):
            raise InputError(f"{self._path}, line {left[0]}: there are more answers than examples.")
        return []
