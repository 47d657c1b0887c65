"""The two ways to feed rules of triples: a live model, and stored files."""

from biotester.core.collector import Keep
from biotester.core.result import Result
from biotester.core.scorer import Scorer
from biotester.running.tester import Tester
from biotester.triples.reading import TripleFile
from biotester.triples.rules import TripleBlock, TripleRules
from biotester.triples.table import Ids


class TripleTester(Tester):
    classifier_method = "scores"
    labeler_method = "discrete_value_array"


def score_triple_files(rules: TripleRules, gold: TripleFile, submission: TripleFile, keep: Keep = ()) -> Result:
    scorer, ids = Scorer(rules, keep=keep), Ids()
    scorer.count_block(TripleBlock(ids, gold.read(ids), submission.read(ids)))
    scorer.collected.remarks += [*gold.notices, *submission.notices]
    return scorer.result()
