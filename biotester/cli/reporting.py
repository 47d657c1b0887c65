"""The options that every scoring command has, and what it does with its result."""

import dataclasses
import inspect
import json
from collections.abc import Callable, Mapping
from typing import Annotated, Any

import typer

from biotester.cli import console
from biotester.core.errors import InputError
from biotester.core.job import Job
from biotester.core.result import Detail, Result

Encoding = Annotated[str | None, typer.Option(metavar="NAME", help="The input's encoding, if it is not UTF-8.")]
Debug = Annotated[bool, typer.Option("--debug", help="Show the traceback of an error.")]
Output = Annotated[str | None, typer.Option("--output", "-o", metavar="FILE", help="By default, standard output.")]
Renderer = Callable[[Result], str]

_FORMATS: dict[str, Renderer] = {
    "text": lambda result: result.to_text(),
    "json": lambda result: json.dumps(result.to_dict(), indent=2, allow_nan=False) + "\n",
}


@dataclasses.dataclass
class Report:
    format: str = "text"
    debug: Debug = False

    @property
    def keep(self) -> list[Detail]:
        return []

    def run(self, job: Job) -> Result:
        return dataclasses.replace(job, keep=self.keep).run()


def scoring(
    formats: Mapping[str, Renderer] | None = None,
    notice: str = "notice: ",
) -> Callable[[Callable[..., Result]], Callable[..., None]]:
    """Make a command of a function that takes a `report` and returns a Result. `formats` are its own further ones."""
    renderers = {**_FORMATS, **(formats or {})}

    def decorate(score: Callable[..., Result]) -> Callable[..., None]:
        def command(**arguments: Any) -> None:
            report = Report(**{field.name: arguments.pop(field.name) for field in dataclasses.fields(Report)})
            report.format = report.format.lower()
            with console.running(report.debug) as write:
                if report.format not in renderers:
                    raise InputError(f"--format {report.format} is not one of {', '.join(renderers)}.")
                with console.showing_progress():
                    result = score(report=report, **arguments)
                for line in getattr(result, "unmatched", ()):
                    console.say(f"DEBUG:{line}")
                for line in result.notices:
                    console.say(notice + line)
                write(renderers[report.format](result))

        format_option = Annotated[str, typer.Option(metavar="NAME", help=f"One of {', '.join(renderers)}.")]
        parameters = [p for p in inspect.signature(score).parameters.values() if p.name != "report"]
        parameters += [
            p.replace(annotation=format_option) if p.name == "format" else p
            for p in inspect.signature(Report).parameters.values()
        ]
        parameters = [p.replace(kind=p.KEYWORD_ONLY) for p in parameters]
        vars(command)["__signature__"] = inspect.Signature(parameters)
        command.__annotations__ = {p.name: p.annotation for p in parameters}
        command.__doc__, command.__name__ = score.__doc__, score.__name__
        return command

    return decorate
