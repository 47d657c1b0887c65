#!/usr/bin/env python3
"""Write a synthetic SQuAD 2.0 workload: squad.py QUESTIONS OUTDIR

OUTDIR receives data.json, predictions.json and na_probs.json. The same QUESTIONS
always gives the same bytes. The shape follows the 2.0 development set: ten questions
to a paragraph, half of them unanswerable, three to five gold answers for the rest.
No two no-answer probabilities are equal, so the best threshold is unambiguous.

    biotester squad OUTDIR/data.json OUTDIR/predictions.json --na-prob-file OUTDIR/na_probs.json
"""

import json
import random
import sys
from pathlib import Path

SYLLABLES = [
    "ba",
    "ce",
    "di",
    "fo",
    "gu",
    "ha",
    "ke",
    "li",
    "mo",
    "nu",
    "pa",
    "re",
    "si",
    "to",
    "vu",
    "wa",
    "ze",
    "lan",
    "mer",
    "tis",
    "cor",
    "é",
    "ün",
]
COMMON = ["the", "the", "the", "The", "a", "an", "of", "of", "and", "in", "to", "was"]


def generate(questions, random_state=2016):
    """Return (data, predictions, no-answer probabilities)."""
    draw = random.Random(random_state).random  # the one method that is stable across versions

    def below(n):
        return int(draw() * n)

    def pick(items):
        return items[below(len(items))]

    vocabulary = ["".join(pick(SYLLABLES) for _ in range(2 + below(3))) for _ in range(20000)]

    def word():
        kind = draw()
        if kind < 0.28:
            return pick(COMMON)
        if kind < 0.32:
            return str(1000 + below(1020))
        text = vocabulary[int(len(vocabulary) * draw() ** 3)]
        if draw() < 0.2:
            text = text.capitalize()
        return text + pick([",", ",", ".", "'s", ";", "\u2013"]) if draw() < 0.14 else text

    def span(words, start, length):
        start = max(0, start)
        return {
            "text": " ".join(words[start : start + max(1, length)]),
            "answer_start": sum(map(len, words[:start])) + start,
        }

    def content_word(words):
        while True:
            start = 1 + below(len(words) - 10)
            if words[start] not in COMMON:
                return start

    articles, predictions, probabilities, used = [], {}, {}, set()
    for number in range(questions):
        if number % 340 == 0:
            articles.append({"title": f"Article_{len(articles)}", "paragraphs": []})
        if number % 10 == 0:
            words = [word() for _ in range(80 + below(90))]
            qas = []
            articles[-1]["paragraphs"].append({"context": " ".join(words), "qas": qas})
        qid = f"{below(16**12):012x}{number:012x}"
        start, length = content_word(words), 1 + int(7 * draw() ** 2)
        answerable = draw() < 0.5
        answers = []
        if answerable:
            answers.append(span(words, start, length))
            for _ in range(2 + below(3)):
                extra = below(2) if draw() < 0.4 else 0
                answers.append(span(words, start - extra, length + extra + below(2)))
        qas.append(
            {
                "id": qid,
                "question": "What " + " ".join(word() for _ in range(6 + below(7))) + "?",
                "answers": answers,
                "is_impossible": not answerable,
            }
        )
        outcome = draw()
        if outcome < (0.08 if answerable else 0.55):
            predictions[qid] = ""
        elif outcome < 0.68:
            predictions[qid] = span(words, start, length)["text"]
        elif outcome < 0.88:
            predictions[qid] = span(words, start - 1, length + 1 + below(4))["text"]
        else:
            predictions[qid] = span(words, content_word(words), length)["text"]
        while True:
            probability = draw() ** 2.5 if answerable else 1 - draw() ** 2.5
            if probability not in used:
                break
        used.add(probability)
        probabilities[qid] = probability
    return {"version": "v2.0", "data": articles}, predictions, probabilities


def main(argv):
    if len(argv) != 2 or not argv[0].isdigit() or int(argv[0]) < 1:
        sys.exit("usage: squad.py QUESTIONS OUTDIR")
    outdir = Path(argv[1])
    outdir.mkdir(parents=True, exist_ok=True)
    names = ("data.json", "predictions.json", "na_probs.json")
    for name, content in zip(names, generate(int(argv[0])), strict=True):
        (outdir / name).write_text(json.dumps(content), encoding="utf-8")


if __name__ == "__main__":
    main(sys.argv[1:])
