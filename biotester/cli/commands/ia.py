"""biotester ia"""

from typing import Annotated

from typer import Argument, Option

from biotester.cli import console
from biotester.cli.flags import Debug, Encoding, Output
from biotester.cli.outputs import check_outputs
from biotester.ontology.accretion import compute

app = console.new_app()


@app.command()
def ia(
    obo: Annotated[str, Argument(help="The ontology, in OBO format.")],
    annotations: Annotated[str, Argument(help="Target and term: the training set, not the test set.")],
    output: Output = None,
    triples: Annotated[bool, Option("--triples", help="The annotations are subject, predicate and object.")] = False,
    encoding: Encoding = None,
    debug: Debug = False,
) -> None:
    """Write each term's information accretion, for `biotester ontology --ia`."""
    with console.running(debug, output) as write:
        check_outputs([output], [obo, annotations])
        with console.showing_progress():
            values, notices = compute(obo, annotations, triples, encoding)
        for notice in notices:
            console.say(f"notice: {notice}")
        write("".join(f"{term}\t{value!r}\n" for term, value in values.items()))
