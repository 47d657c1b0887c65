"""The items of a document at each level, and which of them are right."""

from collections.abc import Callable, Container, Hashable, Sequence
from operator import itemgetter
from typing import Any, NamedTuple

from biotester import InputError
from biotester.mentions import matching
from biotester.mentions.matching import fragments_of, type_of
from biotester.spans.concepts import concept_ids
from biotester.spans.document import Document, Mention, Unplaced, is_placed, retyped

#: An item is a mention, (a concept id, "", a type) or (a head, a tail, a type), so the type is always third. After it,
#: a relation may have the names of its roles, or UNDIRECTED.
UNDIRECTED = None
ScoredItem = tuple[Any, ...]
#: A mention or a concept id.
End = Mention | str
#: Returns the name under which a type is scored, or None if the type is left out.
Retype = Callable[[str], str | None]
#: Up to this many pairs of mentions are quicker to try one by one than to match.
_FEW_PAIRS = 200


class Outcome(NamedTuple):
    """Both sides' items, and those of each that have no partner."""

    gold: set[ScoredItem]
    predicted: set[ScoredItem]
    missed: set[ScoredItem]
    wrong: set[ScoredItem]

    @property
    def found(self) -> set[ScoredItem]:
        return self.gold - self.missed

    @property
    def correct(self) -> int:
        return len(self.gold) - len(self.missed)

    @property
    def counts(self) -> tuple[int, int, int]:
        """Return the numbers of gold, predicted and correct items."""
        return len(self.gold), len(self.predicted), self.correct


def given_mentions(*sides: Document) -> set[Mention]:
    """Return the mentions that count on neither side."""
    return {side.spans[index] for side in sides for index in side.given}


def mentions(side: Document, retype: Retype | None, given: Container[Mention] = ()) -> Sequence[ScoredItem]:
    spans = [mention for mention in side.spans if mention not in given] if given else side.spans
    if retype is None:
        return spans
    return [retyped(mention, kind) for mention in spans if (kind := retype(mention[2])) is not None]


def concepts(side: Document, retype: Retype) -> set[ScoredItem]:
    written = {(ids, retype(mention[2])) for ids, mention in zip(side.concepts, side.spans, strict=False)}
    return {(name, "", kind) for ids, kind in written if kind is not None for name in concept_ids(ids)}


def exactly(gold: set[ScoredItem], predicted: set[ScoredItem]) -> Outcome:
    return Outcome(gold, predicted, gold - predicted, predicted - gold)


def wrong_ones(outcome: Outcome) -> tuple[list[Any], list[Any]]:
    """Return the missed and the wrong items, sorted so that the same one of two rivals is paired in every run."""
    gold, predicted = outcome.missed, outcome.wrong
    try:
        return sorted(gold), sorted(predicted)
    except TypeError:  # Relations whose ends mix mentions and concept ids cannot be compared directly.
        return sorted(gold, key=repr), sorted(predicted, key=repr)


def _placed_errors(outcome: Outcome) -> tuple[list[Any], list[Any]]:
    """Return the wrong mentions that have a place in the text, and so may overlap others."""
    gold, predicted = sorted(outcome.missed), sorted(outcome.wrong)
    if (gold and not is_placed(gold[0])) or (predicted and not is_placed(predicted[0])):
        return list(filter(is_placed, gold)), list(filter(is_placed, predicted))
    return gold, predicted


def _paired(
    gold: set[ScoredItem], predicted: set[ScoredItem], pairs: Sequence[tuple[ScoredItem, ScoredItem]]
) -> Outcome:
    return Outcome(gold, predicted, gold - {pair[0] for pair in pairs}, predicted - {pair[1] for pair in pairs})


def by_text(
    gold: set[ScoredItem], predicted: set[ScoredItem], sides: Sequence[Document], *, are_relations: bool
) -> Outcome:
    """Match items by text, as multisets. Those in the same place pair first, so errors show where they were made."""
    keys = [_text_key(side, are_relations) for side in sides]
    pairs = [(item, item) for item in gold & predicted if keys[0](item) == keys[1](item)]
    left = wrong_ones(_paired(gold, predicted, pairs))
    keyed_gold, keyed_predicted = ([(key(item), item) for item in items] for key, items in zip(keys, left, strict=True))
    pairs += [(first[1], second[1]) for first, second in matching.equal_by(keyed_gold, keyed_predicted, itemgetter(0))]
    return _paired(gold, predicted, pairs)


def string_finder(side: Document, purpose: str) -> Callable[[Mention], str]:
    """Return a function that gives a mention's text or else its quote. `purpose` says what needs it."""
    quoted = {} if side.text is not None else dict(zip(map(matching.place_of, side.spans), side.quotes, strict=False))

    def string_of(mention: Mention) -> str:
        string = side.covered(mention) or quoted.get(matching.place_of(mention))
        if string is None and is_placed(mention):
            raise InputError(f"{side.place}: {purpose} needs the text, which neither side has.")
        return string or ""

    return string_of


def _text_key(side: Document, are_relations: bool) -> Callable[[ScoredItem], Hashable]:
    string_of = string_finder(side, "--boundaries text")

    def key(end: Any) -> Hashable:
        if isinstance(end, str) or (isinstance(end, Unplaced) and end.is_misquoted):
            return end
        return " ".join(string_of(end).split()), end[2]

    def relation_key(item: ScoredItem) -> Hashable:
        ends = key(item[0]), key(item[1])
        return frozenset(ends) if item[-1] is UNDIRECTED else ends, item[2:]

    return relation_key if are_relations else key


def _may_overlap(first: Sequence[ScoredItem], second: Sequence[ScoredItem]) -> bool:
    """Return False if the two lists are short, and no mention of one overlaps a mention of the other."""
    if len(first) * len(second) > _FEW_PAIRS:
        return True
    return any(ours[0] < theirs[1] and theirs[0] < ours[1] for ours in first for theirs in second)


def _typed_overlaps(
    outcome: Outcome, left: tuple[list[Any], list[Any]]
) -> tuple[list[tuple[ScoredItem, ScoredItem]], set[ScoredItem]]:
    """Return the pairs that complete a largest matching by overlap and type, and the exact matches they replace."""
    pairs, replaced, equal = list[tuple[ScoredItem, ScoredItem]](), set[ScoredItem](), None
    for gold_spans, predicted_spans in matching.grouped(*left, type_of):
        near = matching.overlapping(gold_spans, predicted_spans)
        if len(near) < min(len(gold_spans), len(predicted_spans)):
            # Breaking up an exact match may then make two pairs.
            equal = matching.by_key(outcome.found, type_of) if equal is None else equal
            exact = equal.get(gold_spans[0][2], [])
            if _may_overlap(gold_spans, exact) and _may_overlap(predicted_spans, exact):
                whole = matching.overlapping(sorted(gold_spans + exact), sorted(predicted_spans + exact))
                if len(whole) > len(near) + len(exact):
                    near = whole
                    replaced.update(exact)
        pairs += near
    return pairs, replaced


def by_overlap(gold: set[ScoredItem], predicted: set[ScoredItem]) -> Outcome:
    exact = exactly(gold, predicted)
    pairs, replaced = _typed_overlaps(exact, _placed_errors(exact))
    return _paired(gold, predicted, pairs + [(item, item) for item in exact.found - replaced])


def relations_by_overlap(gold: set[ScoredItem], predicted: set[ScoredItem]) -> Outcome:
    """Match relations whose ends both overlap and agree in type. An end that is a concept must be equal."""

    def kinds(item: ScoredItem) -> Hashable:
        return item[2:], *((end,) if isinstance(end, str) else end[2] for end in item[:2])

    def located(end: End) -> Mention:
        return (0, 1, "") if isinstance(end, str) else end

    def meet(ours: End, theirs: End) -> bool:
        return any(a < d and c < b for a, b in fragments_of(located(ours)) for c, d in fragments_of(located(theirs)))

    def placed(items: set[ScoredItem]) -> list[ScoredItem]:
        return sorted((item for item in items if all(is_placed(located(end)) for end in item[:2])), key=repr)

    pairs = []
    for gold_group, predicted_group in matching.grouped(placed(gold), placed(predicted), kinds):
        # Many relations may share one end, so they are searched by the other.
        searched = int(len({item[1] for item in gold_group}) > len({item[0] for item in gold_group}))
        near = matching.overlaps(
            [located(item[searched]) for item in gold_group], [located(item[searched]) for item in predicted_group]
        )
        edges = {(g, p) for g, p in near if meet(gold_group[g][1 - searched], predicted_group[p][1 - searched])}
        pairs += [(gold_group[g], predicted_group[p]) for g, p in matching.largest_matching(edges)]
    return _paired(gold, predicted, pairs)


def semeval_counts(outcome: Outcome) -> dict[str, int]:
    """Return the counts that SemEval's schemes need, given the outcome of matching by exact boundaries."""
    if not outcome.missed or not outcome.wrong:
        return {"same_span": outcome.correct}
    left = _placed_errors(outcome)
    mistyped, (pairs, replaced) = matching.same_place(*left), _typed_overlaps(outcome, left)
    return {
        "same_span": outcome.correct + len(mistyped),
        "overlap": len(matching.overlapping(*matching.without(*left, mistyped))),
        "typed_overlap": len(pairs) - len(replaced),
    }
