"""What a tester returns: counts, and the scores that follow from them."""

import json
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from contextvars import ContextVar
from typing import IO, TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple, Self

from biotester.core.counts import UNLABELLED, Counts, Scores, add_counts, precision_recall_f1, sum_labels
from biotester.core.errors import InputError
from biotester.core.files import StrPath, atomic_text
from biotester.core.table import Rows, html_table, score_rows, text_table
from biotester.core.version import __version__

if TYPE_CHECKING:
    from biotester.core.units import UnitCounts

Detail = Literal["units", "errors", "predictions"]
Keep = Detail | Iterable[Detail]
#: What the running job wants kept, for a result that a user's own `test()` builds without saying.
requested: ContextVar[Keep] = ContextVar("requested", default=())


class Miss(NamedTuple):
    """One error. `before + text + after` is the passage, and `text` the part that the error is about."""

    place: str
    kind: str
    label: str
    gold: str
    predicted: str
    before: str = ""
    text: str = ""
    after: str = ""


def details(keep: Keep) -> frozenset[Detail]:
    kept: frozenset[Any] = frozenset([keep] if isinstance(keep, str) else keep)
    if unknown := kept - {"units", "errors", "predictions"}:
        raise InputError(f"keep takes 'units', 'errors' and 'predictions', not {min(unknown)!r}.")
    return kept


class Result:
    """Summed counts, by label. Scores are functions of them, so results merge, resample and reload.

    `units`, `errors` and `predictions` are None unless the run was asked to keep them.
    """

    #: Names the scoring rules in a saved run.
    kind: ClassVar[str] = "counts"
    #: The score that comparisons use unless told otherwise; None for the last one.
    main_metric: ClassVar[str | None] = None
    #: Whether merging finished results gives what one run over all their units would.
    adds_up: ClassVar[bool] = True
    #: What a saved run holds besides the counts.
    saved_attributes: ClassVar[tuple[str, ...]] = ()

    tester = "Tester"
    unit = "example"

    def __init__(self, *, tester: str | None = None, unit: str | None = None, keep: Keep | None = None) -> None:
        kept = details(requested.get() if keep is None else keep)
        self.tester = tester or self.tester
        self.unit = unit or self.unit
        self.counts: Counts = {}
        #: The rules of scoring, which runs must share to be merged or compared.
        self.settings: dict[str, Any] = {}
        #: Options that say how the input was read. They change numbers too, but are no rules of scoring.
        self.inputs: dict[str, Any] = {}
        #: How often something worth a notice was seen.
        self.tallies: Counter[str] = Counter()
        self.remarks: list[str] = []
        self.units: UnitCounts | None = None
        if "units" in kept:
            from biotester.core import units  # NumPy is slow to import, and most testers need it for this alone

            self.units = units.UnitCounts()
        self.errors: list[Miss] | None = [] if "errors" in kept else None
        self.predictions: list[Any] | None = [] if "predictions" in kept else None
        #: Answers that wait for the end of the run, where the rules depend on all of them.
        self.unscored: list[Any] = []
        self.scorer: Callable[[Mapping[str, Any]], Scores] = precision_recall_f1
        self._prepare()

    def _prepare(self) -> None:
        """Where a subclass sets up what it holds besides."""

    def scores(self, counts: Counts) -> Scores:
        """`{"labels": ..., "overall": ...}` for any sum of this run's units."""
        labels = {label: self.scorer(Counter(counts[label])) for label in sorted(counts) if label != UNLABELLED}
        return {"labels": labels, "overall": self.scorer(Counter(sum_labels(counts)))}

    def extras(self) -> Scores:
        """Further keys of the JSON form, which no resampling covers."""
        return {}

    @property
    def notices(self) -> list[str]:
        """What a reader of the numbers should know. The command prints these on standard error."""
        return list(dict.fromkeys(self.remarks))

    @property
    def signature(self) -> str:
        """One line with the version, the tester and every option that changes a number."""
        options = (
            f"{name}:{value if isinstance(value, str) and value.isidentifier() else json.dumps(value)}"
            for name, value in sorted({**self.settings, **self.inputs}.items())
        )
        return "|".join([f"biotester:{__version__}", f"tester:{self.tester}", *options])

    def merge(self, other: Self) -> None:
        """Add the units of another run under the same rules."""
        if (self.kind, self.settings) != (other.kind, other.settings):
            raise InputError(f"results under different rules do not merge: {self.signature} and {other.signature}")
        self._absorb(other)

    def _absorb(self, other: "Result") -> None:
        add_counts(self.counts, other.counts)
        self.tallies.update(other.tallies)
        self.remarks += other.remarks
        self.unscored += other.unscored
        for detail in ("units", "errors", "predictions"):
            mine, theirs = getattr(self, detail), getattr(other, detail)
            if theirs is None:  # half a list would pass for a whole one
                setattr(self, detail, None)
            elif mine is not None:
                mine.extend(theirs)

    def to_dict(self) -> Scores:
        """What `--format json` prints."""
        return {**self.scores(self.counts), **self.extras(), "signature": self.signature, "notices": self.notices}

    def rows(self) -> Rows:
        """The table of scores, unrounded."""
        return score_rows(self.to_dict())

    def to_text(self) -> str:
        """What the command prints by default."""
        return text_table(self.rows())

    def print_performance(self, out: IO[str] | None = None) -> None:
        (out or sys.stdout).write(self.to_text())

    def save_predictions(self, path: StrPath) -> None:
        """Write the classifier's answers in the task's usual format."""
        if self.predictions is None:
            raise InputError("this result holds no predictions. Build the tester with keep='predictions'.")
        self._write_predictions(path, self.predictions)

    def _write_predictions(self, path: StrPath, predictions: list[Any]) -> None:
        with atomic_text(path) as out:
            out.writelines(predictions)

    def _repr_html_(self) -> str:
        return html_table(self.rows())

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.scores(self.counts)['overall']}>"
