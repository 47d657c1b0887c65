"""Notices about answers that the official rules score, but not as their author would expect."""

import re
from collections import Counter
from collections.abc import Iterator

from biotester.core.errors import plural
from biotester.qa.answers import Answered

#: Chinese, Japanese, Thai, Lao, Tibetan, Myanmar and Khmer.
_UNSPACED = re.compile("[\u0e00-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")
_ABSTENTION = re.compile(
    r"[\W_]*(un-?answerable|(no|not|cannot|can't|unable to)[ _-]?(be )?(answer(ed|able)?|found|available|known|"
    r"mentioned|specified|stated|provided|given|determined)\b.*|n/?a|none|null|nil|unknown|impossible|empty|"
    r"(i )?(don't|do not) know|(not enough|insufficient) information)[\W_]*",
    re.IGNORECASE,
)
_SAMPLE = 2000


def advice_on(answers: list[Answered], texts: list[str], language: str | None) -> Iterator[str]:
    """`texts` are the predictions, less those that are declared to be no answer."""
    golds = [answer.golds[0] for answer in answers[:: len(answers) // _SAMPLE + 1] if answer.golds]
    if language is None and 2 * sum(bool(_UNSPACED.search(gold)) for gold in golds) > len(golds):
        yield (
            "most answers are in a script without spaces, so each is one token and F1 is nearly exact match. "
            "--language zh splits Chinese characters, as MLQA does; the official SQuAD script does not."
        )
    said = Counter(text for answer, text in zip(answers, texts, strict=True) if text and not answer.golds)
    if abstentions := {text: count for text, count in said.most_common(100) if _ABSTENTION.fullmatch(text)}:
        commonest = next(iter(abstentions))
        yield (
            f"the prediction for {plural(sum(abstentions.values()), 'question')} without an answer is a word such as "
            f"{commonest!r}, which counts as a wrong answer. If it means none, say --no-answer-text {commonest!r}."
        )
