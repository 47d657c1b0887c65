"""biotester conll"""

from typing import Annotated

from typer import Argument, Option

from biotester.cli.console import new_app
from biotester.cli.reporting import Encoding, Report, scoring
from biotester.core.errors import InputError
from biotester.core.result import Result
from biotester.segments import conlleval
from biotester.segments.stored import score_conll
from biotester.segments.tags import SCHEMES

app = new_app()


@app.command()
@scoring({"conlleval": conlleval.as_text, "conlleval-latex": conlleval.as_latex})
def conll(
    report: Report,
    file: Annotated[
        str, Argument(help="Columns that end with gold and predicted, or JSON Lines. `-` is standard input.")
    ] = "-",
    predicted: Annotated[str | None, Argument(help="With this, the last column of each file is used.")] = None,
    scheme: Annotated[str, Option(metavar="NAME", help=f"One of {', '.join(SCHEMES)}.")] = "lenient",
    delimiter: Annotated[
        str | None, Option("--delimiter", "-d", help="What separates columns; by default tabs, or else spaces.")
    ] = None,
    raw: Annotated[bool, Option("--raw", "-r", help="Tags have no prefix, and each token is a segment.")] = False,
    outside: Annotated[str, Option("--outside", "-o", metavar="TAG", help="Another tag that means O.")] = "O",
    latex: Annotated[bool, Option("-l", help="The same as `--format conlleval-latex`.")] = False,
    gold_key: Annotated[str | None, Option(metavar="KEY", help="JSON Lines: the key to use for `gold`.")] = None,
    predicted_key: Annotated[str | None, Option(metavar="KEY", help="JSON Lines: the same for `predicted`.")] = None,
    match: Annotated[bool, Option("--match", help="Add SemEval-2013's exact, partial and type scores.")] = False,
    encoding: Encoding = None,
) -> Result:
    """Score stored tags, and print LBJ's table."""
    if latex:
        if report.format not in ("text", "conlleval", "conlleval-latex"):
            raise InputError(f"-l asks for conlleval's LaTeX table, so it cannot go with --format {report.format}.")
        report.format = "conlleval-latex"
    return score_conll(
        file,
        predicted,
        scheme=scheme,
        delimiter=delimiter,
        raw=raw,
        outside=outside,
        encoding=encoding,
        gold_key=gold_key,
        predicted_key=predicted_key,
        count_docstart=report.format.startswith("conlleval"),
        match=match,
        keep=report.keep,
    )
