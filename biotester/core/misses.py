"""One error of a system."""

from typing import NamedTuple, Self

from biotester.core.counts import Scores

#: A start and an exclusive end within a unit, in its tokens or its characters.
Position = tuple[int, int]


class _Shown(NamedTuple):
    place: str
    kind: str
    label: str
    gold: str
    predicted: str
    before: str = ""
    text: str = ""
    after: str = ""


class Miss(_Shown):
    """One error. It is a tuple of the eight strings that reports show, with its positions as further attributes.

    Args:
        place: Where it is, for a reader. If this is empty, the unit's number stands in for it.
        kind: Such as `missed` or `wrong type`.
        label: The row that it counts against.
        gold: What was wanted.
        predicted: What was given.
        before: The text before it.
        text: The part that the error is about.
        after: The text after it.
        unit: The number of its unit, from 0. Rules count from the first unit that they have not closed.
        gold_span: The start and end of the gold item within that unit.
        predicted_span: The same for the predicted item.
        predicted_label: The predicted item's label.

    Examples:
        >>> [miss] = score_tags([["O"], ["O", "B-A"]], [["O"], ["O", "O"]], keep="errors").errors
        >>> miss.kind, miss.place, miss.unit, miss.gold_span
        ('missed', 'sentence 2, token 2', 1, (1, 2))
    """

    unit: int = 0
    gold_span: Position | None = None
    predicted_span: Position | None = None
    predicted_label: str = ""
    #: What the unit is called, if `place` is just its number.
    _noun = ""

    def __new__(
        cls,
        place: str,
        kind: str,
        label: str,
        gold: str,
        predicted: str,
        before: str = "",
        text: str = "",
        after: str = "",
        *,
        unit: int = 0,
        gold_span: Position | None = None,
        predicted_span: Position | None = None,
        predicted_label: str = "",
    ) -> Self:
        miss = tuple.__new__(cls, (place, kind, label, gold, predicted, before, text, after))
        miss.unit, miss.gold_span, miss.predicted_span = unit, gold_span, predicted_span
        miss.predicted_label = predicted_label
        return miss

    def to_dict(self) -> Scores:
        """Every field, by name."""
        return {**self._asdict(), **{name: getattr(self, name) for name in POSITION_FIELDS}}

    def _moved(self, units: int, noun: str) -> Self:
        """The same error after that many more units."""
        noun = self._noun or ("" if self.place else noun)
        if not units and not noun:
            return self
        miss = self._replace(place=f"{noun} {self.unit + units + 1}" if noun else self.place)
        vars(miss).update(vars(self), unit=self.unit + units, _noun=noun)
        return miss


POSITION_FIELDS = ("unit", "gold_span", "predicted_span", "predicted_label")
