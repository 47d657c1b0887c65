"""The slices of questions."""

import re

from biotester.core.slices import Slice, count_words, short_length
from biotester.qa.answers import Question

_QUESTION_WORD = re.compile(r"\b(what|which|who|whom|whose|when|where|why|how)\b", re.I)


def _length(question: Question) -> str | None:
    return short_length(count_words(question.answers[0])) if question.answers else "no answer"


def _question_word(question: Question) -> str | None:
    if not question.question:
        return None
    first = _QUESTION_WORD.search(question.question)
    return first[0].lower() if first else "other"


SLICES = [Slice("length", _length), Slice("question", _question_word)]
