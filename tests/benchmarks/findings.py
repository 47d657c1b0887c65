"""python -m tests.benchmarks.findings"""

from tests.benchmarks.harness import BIOTESTER, HERE, WORK, measure, once, row, workload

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
