"""biotester ontology"""

from typing import Annotated

from typer import Argument, Option

from biotester.cli.console import new_app
from biotester.cli.reporting import Encoding, Report, scoring
from biotester.core.result import Result
from biotester.ontology.tester import score_ontology

app = new_app()


@app.command()
@scoring()
def ontology(
    report: Report,
    obo: Annotated[str, Argument(help="The ontology, in OBO format.")],
    gold: Annotated[str, Argument(help="Target and term, or subject, predicate and object.")],
    submission: Annotated[str, Argument(help="The same and a score, as .tsv, .tsv.gz or .tsv.zip.")],
    ia: Annotated[
        str | None, Option(metavar="FILE", help="Information accretion, as `biotester ia` writes it.")
    ] = None,
    known: Annotated[str | None, Option(metavar="FILE", help="Annotations to leave out, in the gold's format.")] = None,
    prop: Annotated[str, Option(metavar="max|fill", help="How scores pass to ancestors.")] = "max",
    norm: Annotated[str, Option(metavar="cafa|pred|gt", help="Which targets the averages are over.")] = "cafa",
    no_orphans: Annotated[bool, Option("--no-orphans", help="Leave out terms without parents, such as roots.")] = False,
    max_terms: Annotated[int | None, Option(help="Keep each target's first terms in each namespace.")] = None,
    step: Annotated[float, Option(help="The step between thresholds.")] = 0.01,
    encoding: Encoding = None,
) -> Result:
    """Print CAFA's Fmax and Smin for each namespace."""
    options = {"ia": ia, "known": known, "prop": prop, "norm": norm, "no_orphans": no_orphans, "max_terms": max_terms}
    return score_ontology(obo, gold, submission, step=step, encoding=encoding, keep=report.keep, **options)
