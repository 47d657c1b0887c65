"""python -m tests.benchmarks.findings"""

import random

import biotester
from tests.benchmarks.harness import BIOTESTER, HERE, WORK, measure, once, row, workload


def seeds_of(system, skill):
    """A folder with five seeds on each of two test sets."""
    folder = WORK / f"system-{system}"
    folder.mkdir(exist_ok=True)
    for test_set in ("news", "trials"):
        draw = random.Random(test_set)
        gold = [draw.choices(["O", "B-A", "B-B", "B-C", "B-D"], [30, 1, 1, 1, 1], k=25) for _ in range(5000)]
        for seed in range(5):
            draw = random.Random(f"{system} {seed}")
            predicted = [[tag if draw.random() < skill else "B-A" for tag in tags] for tags in gold]
            biotester.save_run(biotester.score_tags(gold, predicted, keep="units"), folder / f"{test_set}-{seed}.run")
    return folder


if __name__ == "__main__":
    job = [BIOTESTER, f"{HERE}/busy.py:Busy", "biotester.TokenLabel", "biotester.CoNLLOutputParser"]
    job.append(workload("segments.py", "segments-50k.txt", 50_000))
    two, one = measure([*job, "--jobs", "2"], job)
    assert two.output == one.output
    row("`--jobs 2`, a CPU-bound classifier", two, "one process", one)

    first, second = workload("segments.py", "segments-50k-sentences.txt", 1_260_000), WORK / "second-system.txt"
    with open(first) as lines, open(second, "w") as out:
        out.writelines(
            line if number % 40 or line == "\n" else line.rpartition(" ")[0] + " O\n"
            for number, line in enumerate(lines)
        )
    for path in (first, second):
        once([BIOTESTER, "conll", path, "--save", f"{path}.run"])
    row(
        "`--ci`, 10,000 resamples of 50,000 sentences",
        *measure([BIOTESTER, "conll", first, "--ci", "--resamples", "10000"]),
    )
    row(
        "`compare` of two such runs, test and interval",
        *measure([BIOTESTER, "compare", f"{first}.run", f"{second}.run"]),
    )
    tokens = workload("segments.py", "segments-1m.txt", 1_000_000)
    slices = "--slice", "length", "--slice", "unit-length", "--slice", "seen", "--train", job[-1]
    row("The page of 1M tokens, with three slices", *measure([BIOTESTER, "conll", tokens, *slices, "--format", "html"]))
    systems = [seeds_of(system, 0.97 + system / 1000) for system in range(3)]
    row("`table`, 30 runs of 5,000 sentences", *measure([BIOTESTER, "table", *systems]))
