"""The collector, to which rules write their counts and errors. It alone knows what is kept, so rules never ask."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Literal, cast

from biotester.core.counts import UNLABELLED, Count, Counts, Json, add_counts, plain_count
from biotester.core.errors import InputError
from biotester.core.examples import Example
from biotester.core.misses import Miss, Position
from biotester.core.notices import LOG, Notice, Notices
from biotester.core.slices import Item, Slice

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from biotester.core.units import UnitCounts

Detail = Literal["units", "errors", "predictions"]
#: This says what a result holds besides its totals: one or more of `units`, `errors` and `predictions`.
Keep = Detail | Iterable[Detail]
_DETAILS: tuple[Detail, ...] = ("units", "errors", "predictions")
_COUNTED_AS = {"found": ("gold", "predicted", "correct"), "missed": ("gold",), "wrong": ("predicted",)}
GIVES_ITEMS = "lists of items"
_PLAIN_NUMBERS = frozenset((int, bool, float))


def details(keep: Keep) -> frozenset[Detail]:
    kept: frozenset[Detail] = frozenset([keep] if isinstance(keep, str) else keep)
    if unknown := kept - set(_DETAILS):
        raise InputError(f"keep takes 'units', 'errors' and 'predictions', not {min(unknown)!r}.")
    return kept


class Collected:
    """All that has been counted for some units. A result adds the rules to it; a worker sends it without them."""

    unit = "example"

    def __init__(self, keep: Keep = ()) -> None:
        kept = details(keep)
        self.counts: Counts = {}
        #: These count events that are not part of any score. The entry `units` is the number of units.
        self.tallies: Counter[str] = Counter()
        self.notice_records = Notices()
        self.recorded: dict[str, list[Json]] = {}
        self.units: UnitCounts | None = None
        if "units" in kept:
            from biotester.core import units  # NumPy is slow to import, and many testers need it only here.

            self.units = units.UnitCounts()
        self.errors: list[Miss] | None = [] if "errors" in kept else None
        self.predictions: list[object] | None = [] if "predictions" in kept else None
        #: This maps the name of each slice of units to the value that each unit has in it.
        self._unit_slices: dict[str, list[str]] = {}
        #: This maps the name of each slice of items to counts whose labels are the slice's values.
        self._item_slices: dict[str, UnitCounts] = {}
        #: Pooled rules count all their blocks at once, so the blocks wait here until the last has come.
        self._waiting: list[object] = []

    def _absorb(self, other: "Collected") -> None:
        if self.errors is not None and other.errors is not None:
            self.errors += [miss._moved(self.tallies["units"], self.unit) for miss in other.errors]
        if self.units is not None and other.units is not None:
            self.units.extend(other.units)
        if self.predictions is not None and other.predictions is not None:
            self.predictions += other.predictions
        for detail in _DETAILS:
            if getattr(other, detail) is None:  # A partial list would be mistaken for a complete one.
                setattr(self, detail, None)
        add_counts(self.counts, other.counts)
        self.tallies.update(other.tallies)
        for name, values in other.recorded.items():
            self.recorded.setdefault(name, []).extend(values)
        for name, values in other._unit_slices.items():
            self._unit_slices.setdefault(name, []).extend(values)
        for name, counts in other._item_slices.items():
            self._item_slices.setdefault(name, type(counts)()).extend(counts)
        if other.notice_records:
            self.notice_records.add(*other.notice_records)
        self._waiting += other._waiting


class Collector:
    """The receiver of the counts of a block of units, in [`BlockRules.count_block`][biotester.BlockRules].

    Units are numbered from 0 until `close` is called. Whatever is passed as a function or a generator is run only if
    it is kept.

    Examples:
        >>> class Accuracy(BlockRules):
        ...     def pack(self, answers):
        ...         return np.array([(predicted, gold) for _, predicted, gold in answers])
        ...     def count_block(self, block, collector):
        ...         right = np.flatnonzero(block[:, 0] == block[:, 1])
        ...         collector.add_total("", "right", len(right), lambda: (right, np.ones(len(right))))
        ...         collector.add_total("", "all", len(block), lambda: (range(len(block)), np.ones(len(block))))
        ...         collector.close(len(block), gold=lambda: block[:, 1].tolist())
        ...     def score(self, counts):
        ...         return {"accuracy": counts["right"] / counts["all"]}
        >>> evaluate(Accuracy(), [(None, 1, 1), (None, 0, 1)]).to_dict()["overall"]
        {'accuracy': 0.5}
    """

    def __init__(self, collected: Collected, slices: Sequence[Slice] = ()) -> None:
        self._collected, self._slices = collected, slices

    def add_total(
        self, label: str, name: str, total: Count, by_unit: "Callable[[], tuple[ArrayLike, ArrayLike]]"
    ) -> None:
        """Add to one count. `by_unit` gives the units that make up the total, and the share of each."""
        add_counts(self._collected.counts, {label: {name: plain_count(total)}})
        if self._collected.units is not None:
            self._collected.units.put(label, name, *by_unit())

    def misses(self, misses: Iterable[Miss]) -> None:
        """Add errors to the result, if it keeps them."""
        collected = self._collected
        if collected.errors is not None:
            collected.errors += [miss._moved(collected.tallies["units"], collected.unit) for miss in misses]

    def items(self, items: Iterable[Item]) -> None:
        """Add each gold item and each wrong prediction, for the slices of [items][biotester.Item]."""
        self.equal_items((item, (item.unit,)) for item in items)

    def equal_items(self, groups: Iterable[tuple[Item, Sequence[int]]]) -> None:
        """Do what `items` does, but faster: each item stands for several equal ones, and comes with their units."""
        if slices := [each for each in self._slices if each.of == "item"]:
            self.tally(GIVES_ITEMS)
            owners: dict[tuple[Slice, str, str], list[int]] = {}
            # No item is stored, since the texts of nested items can far exceed their unit's.
            for item, units in groups:
                for each in slices:
                    owners.setdefault((each, each._value_of(item), item.outcome), []).extend(units)
            for (each, value, outcome), units in owners.items():
                for name in _COUNTED_AS[outcome]:
                    self._counts_of(each).put(value, name, units, [1] * len(units))

    def _counts_of(self, name: str) -> "UnitCounts":
        return self._collected._item_slices.setdefault(str(name), type(cast("UnitCounts", self._collected.units))())

    def predictions(self, predictions: Callable[[], Iterable[object]]) -> None:
        """Add what `Result.write_predictions` is to write: by default, lines of text."""
        if self._collected.predictions is not None:
            self._collected.predictions += predictions()

    def notice(self, text: Notice | str) -> None:
        """Tell the reader of the scores something, such as that a row was skipped.

        A plain string may quote the text, so pages and saved runs leave it out. They show a
        [`Notice`][biotester.Notice], without its place and quote.
        """
        self._collected.notice_records.add(text)

    def notices(self, notices: Iterable[Notice | str]) -> None:
        """Add several notices."""
        self._collected.notice_records.add(*notices)

    def tally(self, name: str, count: int = 1) -> None:
        """Count something that is no part of a score, in `Result.tallies`."""
        self._collected.tallies[name] += count

    def record(self, name: str, value: Json) -> None:
        """Add a value that is no sum, such as an AUROC, to a list in `Result.recorded`. Merging joins the lists."""
        self._collected.recorded.setdefault(name, []).append(value)

    def log(self, lines: Iterable[str]) -> None:
        """Add lines for standard error. Unlike notices they are in no report or saved run."""
        if text := "\n".join(lines):
            self.notice(LOG(text=text))

    def close(
        self,
        size: int,
        *,
        gold: Callable[[], Iterable[object]],
        ids: Callable[[], Iterable[str]] = tuple,
        attributes: Callable[[], Iterable[Mapping[str, Json]]] = tuple,
        texts: Callable[[], Iterable[str | None]] = tuple,
        examples: Callable[[], Iterable[Example]] = tuple,
        former_gold: Callable[[], bytes] | None = None,
    ) -> None:
        """Finish the next `size` units, and record what identifies them.

        Args:
            size: The number of units.
            gold: For each, a value whose `repr` identifies its gold; or an array of 64-bit digests.
            ids: Their ids, if they have any.
            attributes: Further facts about each.
            texts: Their texts, whose digest tells a test set from a copy with the same gold.
            examples: What slices of units are given.
            former_gold: What identified them in format 1 of saved runs, if these rules are that old.
        """
        self._collected.tallies["units"] += size
        if (units := self._collected.units) is not None:
            units.ids.update(enumerate(ids(), units.size))
            units.attributes.update(enumerate(attributes(), units.size))
            units.close(size, gold(), texts(), former_gold() if former_gold else None)
            self._close_slices(size, examples)

    def _close_slices(self, size: int, examples: Callable[[], Iterable[Example]]) -> None:
        listed = list(examples()) if any(each.of == "unit" for each in self._slices) else []
        for each in self._slices:
            if each.of == "item":
                self._counts_of(each).close_unidentified(size)
            elif len(listed) == size:
                self._collected._unit_slices.setdefault(str(each), []).extend(map(each._value_of, listed))
            else:
                raise InputError(f"--slice {each} needs the rules to pass `examples` to Collector.close.")


class Unit(Collector):
    """The receiver of the counts and errors of one example, in [`Rules.count`][biotester.Rules].

    Examples:
        >>> class Phrases(Rules):
        ...     def count(self, document, predicted, gold, unit):
        ...         unit.describe(document["id"], source=document["source"])
        ...         unit.add(gold=len(gold), predicted=len(predicted), correct=len(gold & predicted))
        ...         for phrase in sorted(gold - predicted):
        ...             unit.miss("missed", gold=phrase)
        >>> result = evaluate(Phrases(), [({"id": "d1", "source": "web"}, {"a"}, {"a", "b"})], keep=["units", "errors"])
        >>> result.errors[0].gold, result.units.ids, result.units.attributes
        ('b', {0: 'd1'}, {0: {'source': 'web'}})
    """

    _is_skipped = False
    #: This is the id that `describe` gave the unit that is being counted.
    _id = ""
    #: This is the function that `slice_as` was given for that unit.
    _sliced: Callable[[], object] | None = None

    def add(self, label: str = UNLABELLED, /, **counts: Count) -> None:
        """Add numbers, or vectors of numbers, to the counts of a label or to those without one."""
        collected = self._collected
        row = collected.counts.get(label) or collected.counts.setdefault(label, {})
        for name, value in counts.items():
            if type(value) not in _PLAIN_NUMBERS:
                counts[name] = value = plain_count(value)
            row[name] = row.get(name, 0) + value
        if collected.units is not None:
            collected.units.add(label, counts)

    def miss(
        self,
        kind: str,
        *,
        label: str = UNLABELLED,
        gold: object = "",
        predicted: object = "",
        passage: Sequence[str] = (),
        gold_span: Position | None = None,
        predicted_span: Position | None = None,
        place: str = "",
    ) -> None:
        """Add an error. `passage` is the text before it, in it and after it; [`Miss`][biotester.Miss] has the rest."""
        if self._collected.errors is not None:
            shown = place or self._id, kind, label, str(gold), str(predicted), *passage
            self.misses([Miss(*shown, gold_span=gold_span, predicted_span=predicted_span)])

    def describe(self, id: object = None, /, **attributes: Json) -> None:
        """Give the unit an id, by which runs are paired, and attributes. A saved run has a digest of the id.

        The unit's later errors are named by its id, unless they have a `place` of their own.
        """
        self._id = self._id if id is None else str(id)
        if (units := self._collected.units) is not None:
            if id is not None:
                units.ids[units.size] = str(id)
            if attributes:
                units.attributes[units.size] = attributes

    def slice_as(self, example: Callable[[], object]) -> None:
        """Have slices of units look at what this function returns, in place of the example that `count` was given."""
        self._sliced = example

    def skip(self, notice: Notice | str) -> None:
        """Leave this example out, and say why. Call it before adding anything."""
        self.notice(notice)
        self.tally("skipped")
        self._is_skipped = True
