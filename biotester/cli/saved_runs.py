"""The flags of the commands that read saved runs."""

from typing import Annotated

from typer import Option

from biotester.reports.formats import FORMATS

Names = Annotated[list[str] | None, Option("--name", metavar="NAME", help="What to call each system, in order.")]
MetricName = Annotated[str | None, Option(metavar="NAME", help="Such as `recall`, `macro.f1` or `PER.f1`.")]
Resamples = Annotated[int, Option(metavar="N", help="How many resamples each test and interval rests on.")]
Seed = Annotated[int, Option(metavar="N", help="The seed of the resampling.")]
TesterName = Annotated[str | None, Option(metavar="NAME", help="Your own tester, unless a package registers it.")]
TesterArgs = Annotated[
    list[str] | None, Option(metavar="KEY=X", help="A keyword for that tester, which the runs hide.")
]
Format = Annotated[str, Option(metavar="NAME", help=f"One of {', '.join(FORMATS)}.")]
