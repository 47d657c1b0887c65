"""BIOTester and DiscreteTester, LBJ's two programs."""

from collections.abc import Iterable, Iterator
from typing import Any, cast

from biotester.core import asking
from biotester.core.asking import Batch
from biotester.core.errors import InputError, class_name
from biotester.core.result import Keep, Result
from biotester.core.test_discrete import TestDiscrete
from biotester.core.tester import Tester
from biotester.segments.block import TagBlock
from biotester.segments.counting import count_labels, count_segments
from biotester.segments.result import SegmentResult
from biotester.segments.sentences import groups_of, sentences_of
from biotester.segments.tagging import tagged_blocks
from biotester.segments.tags import Labels, TagSet, scheme_named


class _TagTester(Tester):
    """What both share: sentences go to the plug-ins, and their answers come back as arrays."""

    _whole_sentences = True

    def test(self) -> TestDiscrete:
        """Read every example and return the result."""
        # With three Java parts the whole loop runs in the JVM, which also reads the parser.
        loop = getattr(self.parser, "_loop_with", None)
        native = loop and loop(
            self.classifier, self.labeler, self._whole_sentences, self._takes_tokens(), bool(self.keep - {"units"})
        )
        result = self._count_blocks(native) if native else self._count(self._batches())
        return cast(TestDiscrete, self._finish(result))

    def _takes_tokens(self) -> bool:
        """If so, a sentence from the parser is a run of examples rather than one."""
        return any(getattr(plugin, "_takes_tokens", False) for plugin in (self.classifier, self.labeler))

    def _batches(self) -> Iterator[Batch]:
        units = sentences_of(self.parser) if self._whole_sentences else groups_of(self.parser, self._takes_tokens())
        return asking.batches(units, asking.batch_size(self.classifier), self._passed[1])

    def _count(self, batches: Iterable[Batch]) -> Result:
        plugins = self.classifier, self.labeler
        return self._count_blocks(lambda *naming: tagged_blocks(plugins, batches, *naming))

    def _count_blocks(self, blocks: Any) -> Result:
        self._refuse_overrides()
        result, labels = self._new_result(), self._labels()
        for block in blocks(labels, self._source(), self.unit):
            self._add(result, block, labels)
        return result

    def _finish(self, result: Result) -> Result:
        if not result.tallies["tokens"]:
            result.tallies["units"] = 0
        self._check_read(result)
        return result

    def _labels(self) -> Labels:
        return Labels()

    def _add(self, result: Any, block: TagBlock, labels: Any) -> None:
        count_labels(result, block, labels)


class BIOTester(_TagTester):
    """Induces segments from the tags that a classifier and a labeler give to tokens, and counts those that agree.

    `scheme` says how tags make segments; `match` adds SemEval-2013's scores.
    """

    unit = "sentence"
    scheme = "lenient"
    match = False

    def __init__(
        self,
        classifier: Any,
        labeler: Any,
        parser: Any,
        *,
        scheme: str | None = None,
        match: bool = False,
        keep: Keep = (),
    ) -> None:
        super().__init__(classifier, labeler, parser, keep=keep)
        self.scheme = scheme_named(scheme or self.scheme)
        self.match = match or self.match

    def _labels(self) -> TagSet:
        return TagSet(self.scheme)

    def _new_result(self) -> SegmentResult:
        return SegmentResult.under(self._labels(), self.match, self.keep, self._name())

    def _add(self, result: Any, block: TagBlock, labels: Any) -> None:
        count_segments(result, block, labels, beside_lbj=labels.scheme == "lenient")

    def _finish(self, result: Result) -> Result:
        if result.tallies["units"] == result.tallies["tokens"] > 1:
            result.remarks.append(
                f"every sentence from {class_name(self.parser)} has one token, so no segment can be longer. "
                "If that is not meant, link the tokens through `next`, or remove the blank lines between rows."
            )
        return super()._finish(result)


class DiscreteTester(_TagTester):
    """Compares labels example by example. `nulls` are left out of the overall precision and recall."""

    _whole_sentences = False
    _result_type = TestDiscrete
    nulls: Iterable[str] = ()

    def __init__(
        self, classifier: Any, labeler: Any, parser: Any, *, nulls: Iterable[str] = (), keep: Keep = ()
    ) -> None:
        super().__init__(classifier, labeler, parser, keep=keep)
        self.nulls = [nulls] if isinstance(nulls, str) else list(nulls) or self.nulls
        if not all(isinstance(null, str) for null in self.nulls):
            raise InputError(f"null labels are strings, not {self.nulls}.")

    def _new_result(self) -> TestDiscrete:
        result = cast(TestDiscrete, super()._new_result())
        for null in self.nulls:
            result.add_null(null)
        return result

    def _finish(self, result: Result) -> Result:
        if result.tallies["units"] < result.tallies["tokens"]:
            result.unit = "sentence"
        if unseen := [null for null in self.nulls if null not in result.counts]:
            result.remarks.append(f"null labels that never occur: {', '.join(unseen)}.")
        return super()._finish(result)
