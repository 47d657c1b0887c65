"""Queries, and the plug-ins that read them from a gold file."""

import os
from collections.abc import Iterator
from typing import Any, NamedTuple

from biotester.core.examples import field
from biotester.core.files import StrPath
from biotester.core.interfaces import Classifier, Labeler, Parser
from biotester.triples.reading import TripleFile
from biotester.triples.table import Ids, short_id


class Query(NamedTuple):
    """`objects` are the true ones. The predicate of a row from CAFA's files is the empty string."""

    subject: str
    predicate: str
    objects: tuple[str, ...] = ()


class TripleParser(Parser):
    """A Query for each subject and predicate in a file of triples."""

    _cafa = False

    def __init__(self, source: StrPath, *, encoding: str | None = None) -> None:
        self.source = os.fspath(source)
        self._encoding = encoding

    def __iter__(self) -> Iterator[Query]:
        ids, file = Ids(), TripleFile(self.source, scored=False, cafa=self._cafa, encoding=self._encoding)
        columns = [map(ids.names.__getitem__, column.tolist()) for column in file.read(ids)[:3]]
        self.notices = file.notices
        queries: dict[tuple[str, str], dict[str, None]] = {}
        for subject, predicate, value in zip(*columns, strict=True):
            queries.setdefault((subject, predicate), {})[value] = None
        return (Query(*key, tuple(objects)) for key, objects in queries.items())


class CAFAParser(TripleParser):
    """A Query for each target in CAFA's file of targets and terms."""

    _cafa = True


class TrueObjects(Labeler):
    """A query's `objects`."""

    def discrete_value_array(self, example: Any) -> Any:
        return example["objects"] if isinstance(example, dict) else example.objects


class StoredScores(Classifier):
    """The scores in a submission, of triples or in CAFA's form. A repeated row keeps its highest."""

    def __init__(self, path: StrPath, *, encoding: str | None = None) -> None:
        ids, file = Ids(), TripleFile(path, scored=True, cafa=None, encoding=encoding)
        rows, self.notices = file.read(ids), file.notices
        self._scores: dict[tuple[str, str], dict[str, float]] = {}
        for subject, predicate, value, score in zip(*(column.tolist() for column in rows), strict=True):
            own, name = self._scores.setdefault((ids.names[subject], ids.names[predicate]), {}), ids.names[value]
            own[name] = max(score, own.get(name, score))

    def scores(self, example: Any) -> dict[str, float]:
        return self._scores.get((short_id(field(example, "subject")), short_id(field(example, "predicate", ""))), {})
