"""Equality under --overlap: the same but for entity locations, which need only overlap."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from biotester.anafora.annotation import Fragments
from biotester.anafora.rows import ENTITY, Item, Nodes

_BUCKET_CHARACTERS = 32
_MAX_BUCKETS = 64
_WIDE, _ALL = "wide", "all"


class Overlap:
    def __init__(self, nodes: Nodes) -> None:
        self.nodes = nodes
        # For each node: a number for what it is without its locations, and the first location in it.
        self._shapes: list[int] = []
        self._firsts: list[Fragments | None] = []
        self._shape_numbers: dict[Any, int] = {}

    def index(self) -> "Index":
        return Index(self)

    def describe(self, node: int) -> tuple[int, Fragments | None]:
        for kind, value, children in self.nodes.listed[len(self._shapes) : node + 1]:
            is_location = kind is ENTITY
            shape = None if is_location else (kind, value, *(self._shapes[child] for child in children))
            self._shapes.append(self._shape_numbers.setdefault(shape, len(self._shape_numbers)))
            firsts = (self._firsts[child] for child in children if self._firsts[child] is not None)
            self._firsts.append(value if is_location else next(firsts, None))
        return self._shapes[node], self._firsts[node]

    def equal(self, left: int, right: int) -> bool:
        """For two nodes of one shape."""
        stack, seen = [(left, right)], set()
        while stack:
            pair = stack.pop()
            if pair not in seen:
                seen.add(pair)
                (kind, ours, children), (_, theirs, others) = (self.nodes.listed[node] for node in pair)
                if kind is ENTITY and not any(a < d and c < b for a, b in ours for c, d in theirs):
                    return False
                stack += zip(children, others, strict=True)
        return True

    def distinct(self, items: Iterable[Item]) -> tuple[list[Item], "Index"]:
        """The items in order, without those that equal one already kept."""
        kept, index = [], self.index()
        for item in items:
            node = self.nodes.of_item(item)
            if not index.holds(node):
                kept.append(item)
                index.add(node)
        return kept, index


class Index:
    """Nodes by shape and by where their first location lies, so that each is compared with few others."""

    def __init__(self, overlap: Overlap) -> None:
        self._overlap = overlap
        self._buckets: defaultdict[tuple[int, Any], list[int]] = defaultdict(list)

    def _places(self, node: int) -> tuple[int, list[int] | None]:
        shape, first = self._overlap.describe(node)
        spans = [range(min(span) // _BUCKET_CHARACTERS, max(span) // _BUCKET_CHARACTERS + 1) for span in first or ()]
        wide = first is None or sum(span.stop - span.start for span in spans) > _MAX_BUCKETS
        return shape, None if wide else [bucket for span in spans for bucket in span]

    def add(self, node: int) -> None:
        shape, places = self._places(node)
        for place in (_ALL, *([_WIDE] if places is None else places)):
            self._buckets[shape, place].append(node)

    def equals(self, node: int) -> Iterator[int]:
        shape, places = self._places(node)
        for place in [_ALL] if places is None else (*places, _WIDE):
            yield from (other for other in self._buckets.get((shape, place), ()) if self._overlap.equal(node, other))

    def holds(self, node: int) -> bool:
        return next(self.equals(node), None) is not None
