"""biotester links"""

from typing import Annotated

from typer import Argument, Option

from biotester.cli.console import new_app
from biotester.cli.reporting import Encoding, Report, scoring
from biotester.core.result import Result
from biotester.links.tester import score_links

app = new_app()


@app.command()
@scoring()
def links(
    report: Report,
    gold: Annotated[str, Argument(help="Subject, predicate and object, with tabs between.")],
    submission: Annotated[str, Argument(help="The same and a score, as .tsv, .tsv.gz or .tsv.zip.")],
    known: Annotated[str | None, Option(metavar="FILE", help="Triples that are neither right nor wrong.")] = None,
    candidates: Annotated[str | None, Option(metavar="FILE", help="The objects to rank, one a line.")] = None,
    hits: Annotated[str, Option(metavar="K,K", help="The k of each Hits@k.")] = "1,3,10",
    encoding: Encoding = None,
) -> Result:
    """Print Hits@k, MRR, AUROC and AUPR for each predicate."""
    return score_links(
        gold, submission, known=known, candidates=candidates, hits=hits, encoding=encoding, keep=report.keep
    )
