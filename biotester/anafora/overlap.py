"""Equality under --overlap: the same but for entity locations, which need only overlap."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator

from biotester.anafora.annotation import Fragments
from biotester.anafora.rows import ENTITY, Item, Nodes

#: How many of a node's locations can narrow a search.
_MAX_LOCATIONS = 16
_FEW_CANDIDATES = 4


class Overlap:
    def __init__(self, nodes: Nodes) -> None:
        self.nodes = nodes
        # For each node: a number for what it is without its locations, and the first few of those.
        self._shapes: list[int] = []
        self.locations: list[list[Fragments]] = []
        self._shape_numbers: dict[Hashable, int] = {}

    def index(self) -> "Index":
        return Index(self)

    def shape_of(self, node: int) -> int:
        for kind, value, children in self.nodes.listed[len(self._shapes) : node + 1]:
            is_location = kind is ENTITY
            shape = None if is_location else (kind, value, *[self._shapes[child] for child in children])
            self._shapes.append(self._shape_numbers.setdefault(shape, len(self._shape_numbers)))
            below = [location for child in children for location in self.locations[child]]
            self.locations.append([value] if is_location else below[:_MAX_LOCATIONS])
        return self._shapes[node]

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


class _Fragments:
    """Nodes by where their fragments start. Those of like length are kept together, which bounds how far they reach."""

    def __init__(self) -> None:
        self.size = 0
        self._by_reach: dict[int, tuple[list[int], list[int]]] = {}

    def add(self, location: Fragments, node: int) -> None:
        self.size += 1
        for start, end in map(sorted, location):
            reach = 2 ** (end - start).bit_length() - 1
            starts, nodes = self._by_reach.setdefault(reach, ([], []))
            at = bisect_right(starts, start)
            starts.insert(at, start)
            nodes.insert(at, node)

    def near(self, location: Fragments) -> list[tuple[list[int], range]]:
        """Stretches of lists, among which are all the nodes that overlap it."""
        return [
            (nodes, range(bisect_right(starts, start - reach), bisect_left(starts, end)))
            for start, end in map(sorted, location)
            for reach, (starts, nodes) in self._by_reach.items()
        ]


class Index:
    """Nodes by shape and by their locations, so that each is compared with few others."""

    def __init__(self, overlap: Overlap) -> None:
        self._overlap = overlap
        self._by_shape: defaultdict[int, list[int]] = defaultdict(list)
        #: For each shape and position of a location in it. They are filled when asked for.
        self._fragments: defaultdict[tuple[int, int], _Fragments] = defaultdict(_Fragments)

    def add(self, node: int) -> None:
        self._by_shape[self._overlap.shape_of(node)].append(node)

    def _candidates(self, node: int) -> Iterable[int]:
        """By whichever location has the fewest, since many links may share their source or their target."""
        shape, locations = self._overlap.shape_of(node), self._overlap.locations
        alike = self._by_shape[shape]
        best, fewest = [(alike, range(len(alike)))], len(alike)
        for position, location in enumerate(locations[node]):
            if fewest <= (_FEW_CANDIDATES if position else 0):
                break
            fragments = self._fragments[shape, position]
            for other in alike[fragments.size :]:
                fragments.add(locations[other][position], other)
            stretches = fragments.near(location)
            if (count := sum(len(places) for _, places in stretches)) < fewest:
                best, fewest = stretches, count
        return (nodes[place] for nodes, places in best for place in places)

    def equals(self, node: int) -> Iterator[int]:
        return (other for other in self._candidates(node) if self._overlap.equal(node, other))

    def holds(self, node: int) -> bool:
        return next(self.equals(node), None) is not None
