"""OntologyTester, and the same scoring for stored files."""

from typing import Any

from biotester.core.errors import InputError
from biotester.core.files import StrPath
from biotester.core.result import Keep, Result
from biotester.ontology.result import OntologyResult
from biotester.ontology.scoring import OntologyRules
from biotester.triples.reading import TripleFile
from biotester.triples.tester import TripleTester


class OntologyTester(TripleTester):
    """CAFA's Fmax and Smin, for the classifier's `scores` of classes against the labeler's true ones.

    `ontology` names the OBO file. The other options are those of `biotester ontology`.
    """

    unit = "target"
    _result_type = OntologyResult

    def __init__(
        self,
        classifier: Any,
        labeler: Any,
        parser: Any,
        *,
        ontology: StrPath | None = None,
        ia: StrPath | None = None,
        known: StrPath | None = None,
        prop: str = "max",
        norm: str = "cafa",
        no_orphans: bool = False,
        max_terms: int | None = None,
        step: float = 0.01,
        encoding: str | None = None,
        keep: Keep = (),
    ) -> None:
        super().__init__(classifier, labeler, parser, keep=keep)
        if ontology is None:
            raise InputError("OntologyTester needs an ontology. Name its OBO file with --ontology.")
        self._rules = OntologyRules(
            ontology,
            ia=ia,
            known=known,
            prop=prop,
            norm=norm,
            no_orphans=no_orphans,
            max_terms=max_terms,
            step=step,
            encoding=encoding,
        )


def score_ontology(
    ontology: StrPath,
    gold: StrPath,
    submission: StrPath,
    *,
    encoding: str | None = None,
    keep: Keep = (),
    **options: Any,
) -> Result:
    """Score stored files, as `biotester ontology` does. `options` are OntologyTester's."""
    predictions = TripleFile(submission, scored=True, cafa=None, encoding=encoding)
    truth = TripleFile(gold, scored=False, cafa=predictions.cafa, encoding=encoding)
    rules = OntologyRules(ontology, encoding=encoding, **options)
    result = OntologyResult(keep=keep)
    rows = predictions.read(rules.ids)
    rules.score(result, truth.read(rules.ids), rows)
    result.remarks += [*truth.notices, *predictions.notices]
    return result
