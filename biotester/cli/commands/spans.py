"""biotester spans [agreement]"""

import gc
from functools import wraps

import typer
from typer.core import TyperCommand

from biotester.cli.console import new_app
from biotester.cli.stored import stored_command
from biotester.core.examples import Example
from biotester.core.result import Result
from biotester.core.threads import cores
from biotester.spans.rules import SpanRules
from biotester.spans.stored import score_spans, span_agreement

_MOST_JOBS = 4
_agreement = new_app()
_agreement.command("agreement")(stored_command(span_agreement, SpanRules))


class _OrAgreement(TyperCommand):
    """`agreement` as the first word is a command of its own."""

    def main(self, args: Example = None, prog_name: str | None = None, *more: Example, **options: Example) -> Example:
        if args[:1] == ["agreement"]:
            return typer.main.get_command(_agreement).main(args[1:], f"{prog_name} agreement", *more, **options)
        return super().main(args, prog_name, *more, **options)


@wraps(score_spans)
def _on_all_cores(**arguments: Example) -> Result:
    """Unless told otherwise, and without a word where one process is faster."""
    if "jobs" in arguments or "cluster" in arguments:
        return score_spans(**arguments)
    result = score_spans(**arguments, jobs=min(cores(), _MOST_JOBS))
    result.log_lines.clear()
    return result


app = new_app()
app.command("spans", cls=_OrAgreement, epilog="`biotester spans agreement DIR DIR...` scores annotators in pairs.")(
    stored_command(
        _on_all_cores,
        SpanRules,
        without=["texts"],
        adjust=lambda *_: gc.disable(),  # reading makes millions of objects and no cycles
    )
)
