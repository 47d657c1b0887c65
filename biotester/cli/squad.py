"""biotester squad"""

import gc
from typing import Annotated

from typer import Argument, Option

from biotester.cli.console import new_app
from biotester.cli.reporting import Encoding, Report, scoring
from biotester.core.result import Result
from biotester.qa.matching import LANGUAGES
from biotester.qa.tester import score_squad

app = new_app()


@app.command()
@scoring()
def squad(
    report: Report,
    data: Annotated[str, Argument(help="SQuAD's JSON, or Hugging Face's JSON Lines.")],
    predictions: Annotated[str, Argument(help="`{id: text}`, or a list of `{id, prediction_text}`.")],
    na_prob_file: Annotated[
        str | None, Option("--na-prob-file", "-n", metavar="FILE", help="No-answer probabilities, as `{id: number}`.")
    ] = None,
    na_prob_thresh: Annotated[
        float | None, Option("--na-prob-thresh", "-t", help="Abstain above this probability (by default 1.0).")
    ] = None,
    language: Annotated[
        str | None, Option(metavar="CODE", help=f"Normalise as MLQA does for {', '.join(LANGUAGES)}.")
    ] = None,
    no_answer_text: Annotated[
        list[str] | None, Option(metavar="TEXT", help="What the system writes for no answer; repeatable.")
    ] = None,
    encoding: Encoding = None,
) -> Result:
    """Print exact match and token F1, as the official SQuAD and MLQA scripts do."""
    gc.disable()  # JSON makes millions of objects and no cycles
    return score_squad(
        data,
        predictions,
        na_prob_file=na_prob_file,
        language=language,
        na_prob_thresh=na_prob_thresh,
        no_answer_text=no_answer_text or (),
        encoding=encoding,
        keep=report.keep,
    )
