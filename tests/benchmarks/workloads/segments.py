"""Write a seeded CoNLL file of word, part of speech, gold tag and predicted tag.

python segments.py TOKENS FILE
"""

import random
import sys

TYPES = ["NP"] * 12 + ["PP"] * 5 + ["VP"] * 5 + ["ADJP", "SBAR", "PRT"]
PARTS_OF_SPEECH = ["NN", "NNP", "IN", "DT", "JJ", "VBD", "CD", ","]
DISTINCT_SENTENCES = 5000


def sentence(rng: random.Random) -> list[str]:
    gold: list[str] = []
    for _ in range(rng.randint(3, 24)):
        kind = rng.choice(TYPES)
        length = rng.choice([0, 1, 1, 1, 2, 2, 3, 4])
        gold += [f"B-{kind}"] + [f"I-{kind}"] * (length - 1) if length else ["O"]
    rows = []
    for tag in gold:
        wrong = rng.choice(["O", f"B-{rng.choice(TYPES)}", f"I-{rng.choice(TYPES)}"])
        predicted = wrong if rng.random() < 0.05 else tag
        rows.append(f"w{rng.randrange(20000)} {rng.choice(PARTS_OF_SPEECH)} {tag} {predicted}\n")
    return rows


def main(tokens: int, path: str) -> None:
    rng = random.Random(0)
    pool = [(len(rows), "".join(rows) + "\n") for rows in (sentence(rng) for _ in range(DISTINCT_SENTENCES))]
    with open(path, "w", encoding="utf-8") as out:
        while tokens > 0:
            length, text = rng.choice(pool)
            out.write(text)
            tokens -= length


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2])
