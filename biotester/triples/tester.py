"""The two ways to feed rules of triples: a live model, and stored rows."""

from typing import cast

from biotester.core.collector import Keep
from biotester.core.paths import Encoding, StrPath
from biotester.core.result import Result
from biotester.core.scorer import Scorer
from biotester.running.pieces import Workers
from biotester.running.tester import Tester
from biotester.triples.memory import TripleRows, is_path
from biotester.triples.reading import TripleFile
from biotester.triples.rules import TripleBlock, TripleRules
from biotester.triples.sharing import SharedTripleFile
from biotester.triples.source import TripleSource
from biotester.triples.table import Ids


class TripleTester(Tester):
    classifier_method = "scores"
    labeler_method = "discrete_value_array"


def triples_in(
    given: object, side: str, *, cafa: bool | None = False, encoding: Encoding = None, workers: Workers | None = None
) -> TripleSource:
    """For a file or rows in memory. `side` is `gold` or `submission`, which alone may have `workers`."""
    if not is_path(given):
        return TripleRows(given, side, scored=side == "submission", cafa=cafa)
    if workers:
        return SharedTripleFile(cast(StrPath, given), cafa, encoding, workers)
    return TripleFile(cast(StrPath, given), scored=side == "submission", cafa=cafa, encoding=encoding)


class Gold:
    """It is read once, for any number of submissions."""

    def __init__(self, source: TripleSource) -> None:
        self.ids = Ids()
        self.rows, self.notices = source.read(self.ids), source.notices

    def score(self, rules: TripleRules, submission: TripleSource, keep: Keep = ()) -> Result:
        scorer, ids = Scorer(rules, keep=keep), self.ids.copy()
        scorer.count_block(TripleBlock(ids, self.rows, submission.filled_parts(ids)))
        result = scorer.result()
        result.remarks += [*self.notices, *submission.notices]
        result.log_lines += submission.log_lines
        return result
