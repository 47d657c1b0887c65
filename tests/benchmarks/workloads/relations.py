"""Write a seeded corpus, knowledge base and synonyms, and a ground truth with a system's output, of SIZE rows each.

python relations.py SIZE OUTDIR
"""

import random
import sys
from pathlib import Path

TRIGGERS = {"spouse": "wives", "founder": "founder", "buy": "bought", "child": "children", "employ": "employs"}


def main(size, folder):
    rng = random.Random(0)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "synonyms.txt").write_text("".join(f"/{r}\t{r}\t{'wife' if r == 'spouse' else r}\n" for r in TRIGGERS))
    filler = [f"w{int(50_000 ** rng.random())}" for _ in range(100_000)]

    def name():
        number = rng.randrange(size // 5)
        return f"Given{number % 997} Family{number // 997}"

    def words(most):
        return " ".join(rng.choices(filler, k=rng.randint(1, most)))

    corpus, facts, truth, system = (
        open(folder / file, "w") for file in ("corpus.txt", "facts.tsv", "truth.tsv", "system.tsv")
    )
    with corpus, facts, truth, system:
        truth.write("Entity1\tRelation\tEntity2\tRelational Word\tAnnotated Sentence\n")
        system.write("Entity1\tRelation\tEntity2\n")
        for _ in range(size):
            first, second, (relation, trigger) = name(), name(), rng.choice(list(TRIGGERS.items()))
            facts.write(f"{first}\t/{relation}\t{second}\n")
            other = second if rng.random() < 0.1 else name()
            corpus.write(f"{words(10)} {first}, {words(4)} {trigger} {words(8)} {other} {words(10)}.\n")
            truth.write(
                f"{first}\t/{relation}\t{second}\t{trigger}\t[[[PER {first}]]] {{{{{{{trigger}}}}}}} [[[PER {second}]]]\n"
            )
            system.write(f"{first}\t{rng.choice([trigger, '---', words(3)])}\t{second}\n")


if __name__ == "__main__":
    main(int(sys.argv[1]), Path(sys.argv[2]))
