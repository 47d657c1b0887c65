"""biotester compare"""

from typing import Annotated

from typer import Argument, Option

from biotester.cli import console
from biotester.cli.flags import Debug, keywords_in
from biotester.reports.comparison import compare
from biotester.reports.formats import FORMATS, check_format, render
from biotester.reports.runs import load_run

app = console.new_app()


@app.command("compare")
def compare_runs(
    runs: Annotated[list[str], Argument(help="Files written by `--save`. The first is the baseline.")],
    metric: Annotated[str | None, Option(metavar="NAME", help="Such as `recall`, `macro.f1` or `PER.f1`.")] = None,
    resamples: Annotated[int, Option(metavar="N", help="How many resamples each test and interval rests on.")] = 10_000,
    seed: Annotated[int, Option(metavar="N", help="The seed of the resampling.")] = 0,
    tester: Annotated[
        str | None, Option(metavar="NAME", help="Your own tester, unless a package registers it.")
    ] = None,
    tester_arg: Annotated[
        list[str] | None, Option(metavar="KEY=X", help="A keyword for that tester, which the runs hide.")
    ] = None,
    format: Annotated[str, Option(metavar="NAME", help=f"One of {', '.join(FORMATS)}.")] = "text",
    debug: Debug = False,
) -> None:
    """Test each run against the first, by paired approximate randomisation with Holm's correction."""
    with console.running(debug) as write:
        check_format(format.lower())
        with console.showing_progress():
            results = [load_run(run, tester=tester, options=keywords_in(tester_arg)) for run in runs]
            comparison = compare(*results, names=runs, metric=metric, resamples=resamples, seed=seed)
        for notice in comparison.notices:
            console.say(f"notice: {notice}")
        write(render(comparison, format.lower()))
