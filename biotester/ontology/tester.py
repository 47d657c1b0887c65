"""OntologyTester, and the same scoring for stored files."""

from biotester.core.collector import Keep
from biotester.core.naming import names_its_files
from biotester.core.options import Given
from biotester.core.paths import Encoding, StrPath
from biotester.core.result import Result
from biotester.ontology.rules import OntologyRules
from biotester.triples.reading import TripleFile
from biotester.triples.tester import TripleTester, score_triple_files


@names_its_files
def score_ontology(
    ontology: StrPath,
    gold: StrPath,
    submission: StrPath,
    *,
    encoding: Encoding = None,
    keep: Keep = (),
    **options: Given,
) -> Result:
    """Score predicted ontology classes by CAFA's Fmax and Smin.

    Args:
        ontology: The ontology, in OBO format.
        gold: Target and term, or subject, predicate and object.
        submission: The same and a score, as .tsv, .tsv.gz or .tsv.zip.
        encoding: The input's encoding, if it is not UTF-8.
        keep: What the result holds besides its totals: `"units"`, `"errors"` or `"predictions"`.
        **options: The other options of [`OntologyRules`][biotester.OntologyRules].

    Examples:
        >>> files = (f"fixtures/ontology/{name}" for name in ("tiny.obo", "gold.tsv", "predictions.tsv"))
        >>> list(score_ontology(*files, prop="fill").to_dict()["labels"])
        ['place', 'process']
    """
    predictions = TripleFile(submission, scored=True, cafa=None, encoding=encoding)
    truth = TripleFile(gold, scored=False, cafa=predictions.cafa, encoding=encoding)
    rules = OntologyRules.from_options(ontology=ontology, encoding=encoding, **options)
    return score_triple_files(rules, truth, predictions, keep)


class OntologyTester(TripleTester):
    """CAFA's Fmax and Smin, for the classifier's `scores` of classes against the labeler's true ones.

    It takes [`Tester`][biotester.Tester]'s arguments, and the options of [`OntologyRules`][biotester.OntologyRules].

    Examples:
        >>> stored = StoredScores("fixtures/ontology/predictions.tsv")
        >>> targets = CAFAParser("fixtures/ontology/gold.tsv")
        >>> OntologyTester(stored, TrueObjects(), targets, ontology="fixtures/ontology/tiny.obo").test().main_metric
        'fmax'
    """

    rules = OntologyRules
    score_files = staticmethod(score_ontology)
