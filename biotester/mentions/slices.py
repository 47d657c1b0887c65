"""The slices of segments and spans: by length, by nesting, and by what a training set had."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from operator import attrgetter

from biotester.core.errors import InputError
from biotester.core.misses import Position
from biotester.core.options import Given, Reader, Resource, option, options_of
from biotester.core.paths import Encoding
from biotester.core.rules import AnyRules
from biotester.core.slices import Item, Slice, short_length


class TrainingSet(Resource):
    """The types that each run of words has in some training files."""

    def __init__(self, mentions: Iterable[tuple[str, str]], notices: Sequence[str]) -> None:
        """Each mention is its text and its type."""
        self.types: dict[str, set[str]] = {}
        for text, kind in mentions:
            self.types.setdefault(" ".join(text.split()), set()).add(kind)
        if not self.types:
            raise InputError("--train has no segment or span. Check that it is the training set's gold.")
        self.notices = notices
        listed = sorted((text, sorted(kinds)) for text, kinds in self.types.items())
        super().__init__(hashlib.sha256(ascii(listed).encode()).hexdigest()[:16])


def train_option(read: Reader) -> TrainingSet | None:
    return option(None, help="The training set, for --slice seen. Repeatable.", affects="extras", read=read)


def with_training_set(
    rules: type[AnyRules], options: Mapping[str, Given], read: Reader, encoding: Encoding
) -> Mapping[str, Given]:
    """The options with `train` read by `read`, which knows more of the layout than the rules do."""
    if options.get("train") is None:
        return options
    others = vars(rules.from_options(**{**options, "slice": (), "train": None}))
    return {
        **options,
        "train": replace(options_of(rules)["train"], read=read).value_of(options["train"], encoding, others),
    }


def check_train(slices: Sequence[str], train: object) -> None:
    wants_it = any(type(name) is not Slice and name.lower() == "seen" for name in slices)
    if wants_it != (train is not None):
        raise InputError("--slice seen and --train FILE go together: it says which words the training set had.")


def mention_slices(train: TrainingSet | None, *, nesting: bool = False) -> list[Slice]:
    slices = [Slice("length", _length, "item"), Slice("seen", partial(_seen, train), "item")]
    return [*slices, Slice("nesting", attrgetter("nesting"), "item")] if nesting else slices


def _length(item: Item) -> str | None:
    return short_length(item.length)


def _seen(train: TrainingSet | None, item: Item) -> str | None:
    if train is None or item.text is None:
        return None
    types = train.types.get(" ".join(item.text.split()))
    if types is None:
        return "unseen"
    return "seen" if item.type in types else "other type"


def nestings(extents: Iterable[Position]) -> dict[Position, str]:
    """`inner` for each that lies within another, and `outer` for any other that holds one."""
    ordered = sorted(set(extents), key=lambda extent: (extent[0], -extent[1]))
    found: dict[Position, str] = {}
    furthest: Position | None = None
    for extent in ordered:
        if furthest and extent[1] <= furthest[1]:
            found[extent] = "inner"
        else:
            furthest = extent
    nearest_end = None
    for extent in reversed(ordered):
        if nearest_end is not None and nearest_end <= extent[1]:
            found.setdefault(extent, "outer")
        else:
            nearest_end = extent[1]
    return found
