"""Triples as arrays of numbered ids."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from biotester.core.units import Array

_OBO_IRI = re.compile(r"http://purl\.obolibrary\.org/obo/(?:(\w+)_(\d+)|([^\W_]+)_([^/#]+))")
#: The predicate of rows from CAFA's files, which have none.
NO_PREDICATE = ""


def short_id(name: str) -> str:
    """`http://purl.obolibrary.org/obo/GO_0008150` is `GO:0008150`."""
    match = _OBO_IRI.fullmatch(name) if name.startswith("http:") else None
    return ":".join(filter(None, match.groups())) if match else name


class Ids(dict[str, int]):
    """Numbers ids as they are looked up. Both spellings of an OBO id get one number."""

    def __init__(self) -> None:
        self.names: list[str] = []

    def __missing__(self, name: str) -> int:
        number = self[name] = self.setdefault(short_id(name), len(self.names))
        if number == len(self.names):
            self.names.append(short_id(name))
        return number

    def numbers(self, names: Iterable[str]) -> Array:
        return np.fromiter(map(self.__getitem__, names), np.int32)

    @contextmanager
    def temporarily(self) -> Iterator[None]:
        """Forget the ids met inside the block, so that one submission's do not weigh on the next."""
        spellings, names = len(self), len(self.names)
        try:
            yield
        finally:
            while len(self) > spellings:
                self.popitem()
            del self.names[names:]

    def by_name(self, numbers: Array) -> Array:
        """The distinct numbers, ordered by their ids, so that no result depends on the order of a file."""
        return np.array(sorted(np.flatnonzero(np.bincount(numbers)).tolist(), key=self.names.__getitem__), np.int64)

    def digest(self, *columns: Array) -> str:
        """Identifies the set of rows in these columns, whatever their order and numbering."""
        codes, mixed = np.zeros(len(self.names), np.uint64), np.zeros(len(columns[0]), np.uint64)
        for column in columns:
            used = np.flatnonzero(np.bincount(column))
            hashes = (
                hashlib.blake2b(self.names[number].encode(errors="replace"), digest_size=8) for number in used.tolist()
            )
            codes[used] = np.frombuffer(b"".join(code.digest() for code in hashes), "<u8")
            mixed = ((mixed >> np.uint64(31)) ^ mixed ^ codes[column]) * np.uint64(0x9E3779B97F4A7C15)
        return hashlib.sha256(distinct(mixed).astype("<u8").tobytes()).hexdigest()[:16]


class Triples(NamedTuple):
    """Rows in file order. Without a score column, every score is 0."""

    subjects: Array
    predicates: Array
    objects: Array
    scores: Array

    def where(self, chosen: Array) -> "Triples":
        return Triples(*(column[chosen] for column in self))

    def by_predicate(self, predicates: Array) -> Iterator["Triples"]:
        """The rows of each of these predicates in turn, still in file order."""
        if len(predicates) <= 8:
            yield from (self.where(np.flatnonzero(self.predicates == predicate)) for predicate in predicates)
            return
        order = np.argsort(self.predicates, kind="stable")
        starts, ends = (np.searchsorted(self.predicates[order], predicates + offset) for offset in (0, 1))
        yield from (self.where(order[start:end]) for start, end in zip(starts, ends, strict=True))


def joined(parts: Iterable[Triples]) -> Triples:
    nothing = [*[np.empty(0, np.int32)] * 3, np.empty(0)]
    return Triples(*map(np.concatenate, zip(nothing, *parts, strict=True)))


def starts_of_runs(ordered: Array) -> Array:
    return np.flatnonzero(np.concatenate(([True], ordered[1:] != ordered[:-1]))[: len(ordered)])


def distinct(values: Array) -> Array:
    """As `np.unique`, whose hashing is several times slower on large arrays."""
    ordered = np.sort(values)
    return ordered.take(starts_of_runs(ordered))
