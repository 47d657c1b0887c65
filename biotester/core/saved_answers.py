"""Saving and replaying the answers given to a tester of the user's own."""

import ast
import json
import re
from typing import Any

from biotester.core.errors import InputError, show
from biotester.core.files import StrPath
from biotester.core.interfaces import Classifier


def as_json(value: Any) -> str:
    """Any value, in a form that is the same in every run."""

    def plain(other: Any) -> Any:
        if isinstance(other, set | frozenset):
            return sorted(other, key=as_json)
        if hasattr(other, "tolist"):
            return other.tolist()
        names = [*getattr(other, "__dict__", ()), *getattr(other, "__slots__", ())] if not callable(other) else []
        fields = {name: getattr(other, name, None) for name in names if not name.startswith("_")}
        return fields or re.sub(" at 0x[0-9a-f]+", "", str(other))

    try:
        return json.dumps(value, default=plain, ensure_ascii=False, skipkeys=True)
    except ValueError:  # it refers to itself
        return json.dumps(show(value))


def answer_line(predicted: Any, gold: Any) -> str:
    """JSON has no tuples or sets, so an answer that it would change is also written as a Python literal."""
    record = {"gold": gold, "predicted": predicted}
    if not isinstance(predicted, str) and repr(json.loads(as_json(predicted))) != repr(predicted):
        record["python"] = repr(predicted)
        try:
            ast.literal_eval(record["python"])
        except (ValueError, SyntaxError):
            raise InputError(
                f"the answer {show(predicted)} cannot be saved. Use strings, numbers, lists, tuples, sets or dicts."
            ) from None
    return as_json(record) + "\n"


class SavedAnswers(Classifier):
    """Answers each example with the next line's `predicted`, whatever it is asked."""

    _answers_in_order = True

    def __init__(self, path: StrPath) -> None:
        from biotester.core.jsonfiles import read_json_lines

        self._path = path
        self._lines = read_json_lines(path)

    def classify_batch(self, examples: Any) -> list[Any]:
        answers = []
        for _ in examples:
            number, record = next(self._lines, (0, None))
            if not isinstance(record, dict) or "predicted" not in record:
                found = f"line {number} is {show(record)}" if number else "it ends too soon"
                raise InputError(f"{self._path}: {found}. Each example needs a line with its `predicted`.")
            answers.append(ast.literal_eval(record["python"]) if "python" in record else record["predicted"])
        return answers

    @property
    def notices(self) -> list[str]:
        if left := next(self._lines, None):
            raise InputError(f"{self._path}, line {left[0]}: there are more answers than examples.")
        return []
