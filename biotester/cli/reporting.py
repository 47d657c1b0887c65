"""The options that every scoring command has, and what it does with its result."""

import dataclasses
import inspect
import math
import re
from collections import Counter
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

from biotester.cli import console
from biotester.core.errors import InputError, plural
from biotester.core.files import check_outputs
from biotester.core.job import Job
from biotester.core.result import Detail, Result
from biotester.reports.formats import FORMATS, check_format, interval_table, render

Encoding = Annotated[str | None, typer.Option(metavar="NAME", help="The input's encoding, if it is not UTF-8.")]
Debug = Annotated[bool, typer.Option("--debug", help="Show the traceback of an error.")]
Output = Annotated[str | None, typer.Option("--output", "-o", metavar="FILE", help="By default, standard output.")]
Renderer = Callable[[Result], str]


def _option(name: str, help: str, metavar: str | None = None) -> Any:
    return typer.Option(name, help=help, metavar=metavar, rich_help_panel="Reports and runs")


@dataclasses.dataclass
class Report:
    format: str = "text"
    errors: Annotated[str | None, _option("--errors", "List each error, as .jsonl, .tsv or .csv.", "FILE")] = None
    ci: Annotated[bool, _option("--ci", "Add 95% bootstrap intervals.")] = False
    resamples: Annotated[int, _option("--resamples", "How many resamples an interval rests on.", "N")] = 2000
    seed: Annotated[int, _option("--seed", "The seed of the resampling.", "N")] = 0
    save: Annotated[str | None, _option("--save", "Store the run, for `biotester compare`.", "FILE")] = None
    fail_under: Annotated[
        list[str] | None, _option("--fail-under", "Exit with 1 below a mark, as in `f1=0.9`.", "NAME=X")
    ] = None
    save_predictions: Annotated[str | None, _option("--save-predictions", "Write a live model's answers.", "FILE")] = (
        None
    )
    jobs: Annotated[int | None, _option("--jobs", "Share a model's work among this many processes.", "N")] = None
    cluster: Annotated[str | None, _option("--cluster", "Share it among a Dask scheduler's workers.", "ADDRESS")] = None
    debug: Debug = False

    def __post_init__(self) -> None:
        self.format = self.format.lower()
        self.ci = self.ci or self.format == "html"
        self._ran_job = False

    @property
    def keep(self) -> list[Detail]:
        wanted: dict[Detail, Any] = {
            "units": self.ci or self.save,
            "errors": self.errors or self.format == "html",
            "predictions": self.save_predictions,
        }
        return [detail for detail, reason in wanted.items() if reason]

    def run(self, job: Job) -> Result:
        self._ran_job = True
        return dataclasses.replace(job, keep=self.keep).run(jobs=self.jobs, cluster=self.cluster)

    def marks(self) -> dict[str, float]:
        marks: dict[str, float] = {}
        for text in self.fail_under or ():
            name, _, mark = text.rpartition("=")
            try:
                marks[name] = max(float(mark), marks.get(name, -math.inf))
            except ValueError:
                name = ""
            if not name or not math.isfinite(marks[name]):
                raise InputError(f"--fail-under {text} needs the form NAME=NUMBER, as in f1=0.9.")
        return marks

    def check(self, arguments: Mapping[str, Any]) -> None:
        """Whatever can be refused before a long run."""
        self.marks()
        values = (item for value in arguments.values() for item in (value if isinstance(value, list) else [value]))
        check_outputs(
            [self.errors, self.save, self.save_predictions],
            (re.sub(r"(?<=\.py):.*", "", value) for value in values if isinstance(value, str)),
        )
        for path in (self.errors, self.save, self.save_predictions):
            if path and Path(path).is_dir() and (path != self.save_predictions or any(Path(path).iterdir())):
                raise InputError(f"{path} is a folder that exists already. Choose a new name.")
        if self.ci:
            from biotester.reports.resampling import generator

            generator(self.resamples, self.seed)

    def write_files(self, result: Result) -> None:
        if (self.jobs or self.cluster) and not self._ran_job:
            result.remarks.append("stored files are scored in one process; --jobs and --cluster are for live models.")
        if self.save_predictions:
            result.save_predictions(self.save_predictions)
        if self.save:
            from biotester.reports.runs import save_run

            save_run(result, self.save)
        if self.errors:
            from biotester.reports.tables import errors_of, write_errors

            write_errors(result, self.errors)
            kinds = Counter(miss.kind for miss in errors_of(result))
            listed = "".join(f"; {kind}: {count}" for kind, count in kinds.most_common())
            console.say(f"wrote {plural(kinds.total(), 'error')} to {self.errors}{listed}")


def _deliver(report: Report, result: Result, own: Renderer | None, notice: str, write: Callable[[str], None]) -> None:
    report.write_files(result)
    found = None
    if report.ci:
        from biotester.reports.bootstrap import intervals

        with console.showing_progress():
            found = intervals(result, resamples=report.resamples, seed=report.seed)
    for line in getattr(result, "unmatched", ()):
        console.say(f"DEBUG:{line}")
    for line in (*result.notices, *(found.notices if found else ())):
        console.say(notice + line)
    if own and found:  # another tool's format has no room for them
        console.say(interval_table(result, found))
    write(own(result) if own else render(result, report.format, intervals=found))
    if report.fail_under:
        from biotester.reports.metrics import shortfalls

        if failed := shortfalls(result, report.marks()):
            console.say("\n".join(f"failed: {line}" for line in failed))
            raise typer.Exit(1)


def _format_option(formats: Any) -> Any:
    return Annotated[str, _option("--format", f"One of {', '.join(formats)}.", "NAME")]


def scoring(
    formats: Mapping[str, Renderer] | None = None, notice: str = "notice: ", live: bool = False
) -> Callable[[Callable[..., Result]], Callable[..., None]]:
    """Make a command of a function that takes a `report` and returns a Result. `formats` are its own further ones."""
    own = formats or {}

    def decorate(score: Callable[..., Result]) -> Callable[..., None]:
        shared = dict(inspect.signature(Report).parameters)
        shared["format"] = shared["format"].replace(annotation=_format_option([*FORMATS, *own]))
        if not live:
            del shared["save_predictions"]

        def command(**arguments: Any) -> None:
            report = Report(**{name: arguments.pop(name) for name in shared})
            with console.running(report.debug) as write:
                check_format(report.format, own)
                report.check(arguments)
                with console.showing_progress():
                    result = score(report=report, **arguments)
                _deliver(report, result, own.get(report.format), notice, write)

        parameters = [p for p in inspect.signature(score).parameters.values() if p.name != "report"]
        parameters = [p.replace(kind=p.KEYWORD_ONLY) for p in (*parameters, *shared.values())]
        vars(command)["__signature__"] = inspect.Signature(parameters)
        command.__annotations__ = {p.name: p.annotation for p in parameters}
        command.__doc__, command.__name__ = score.__doc__, score.__name__
        return command

    return decorate
