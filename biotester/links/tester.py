"""LinkTester, and the same scoring for stored files."""

from biotester.core.collector import Keep
from biotester.core.naming import names_its_files
from biotester.core.options import Given
from biotester.core.paths import Encoding, StrPath
from biotester.core.result import Result
from biotester.links.rules import LinkRules
from biotester.triples.reading import TripleFile
from biotester.triples.tester import TripleTester, score_triple_files


@names_its_files
def score_links(
    gold: StrPath, submission: StrPath, *, encoding: Encoding = None, keep: Keep = (), **options: Given
) -> Result:
    """Score predicted links by Hits@k, MRR, AUROC and AUPR.

    Args:
        gold: Subject, predicate and object, with tabs between.
        submission: The same and a score, as .tsv, .tsv.gz or .tsv.zip.
        encoding: The input's encoding, if it is not UTF-8.
        keep: What the result holds besides its totals: `"units"`, `"errors"` or `"predictions"`.
        **options: The options of [`LinkRules`][biotester.LinkRules].

    Examples:
        >>> result = score_links("fixtures/links/gold.tsv", "fixtures/links/submission.tsv", hits=[1])
        >>> result.to_dict()["labels"]["regulates"]["hits@1"]
        1.0
    """
    rules = LinkRules.from_options(encoding=encoding, **options)
    files = TripleFile(gold, scored=False, encoding=encoding), TripleFile(submission, scored=True, encoding=encoding)
    return score_triple_files(rules, *files, keep)


class LinkTester(TripleTester):
    """Ranks the labeler's true objects by the classifier's `scores`, for each subject and predicate.

    It takes [`Tester`][biotester.Tester]'s arguments, and the options of [`LinkRules`][biotester.LinkRules].

    Examples:
        >>> stored, queries = StoredScores("fixtures/links/submission.tsv"), TripleParser("fixtures/links/gold.tsv")
        >>> LinkTester(stored, TrueObjects(), queries).test().to_dict()["labels"]["regulates"]["mrr"]
        1.0
    """

    rules = LinkRules
    score_files = staticmethod(score_links)
