"""Saved runs: a zip of a JSON header and two flat arrays, from which no code is ever run."""

import json
import zipfile
from importlib import import_module
from typing import Any

import numpy as np

from biotester.core.errors import BiotesterError, InputError
from biotester.core.files import StrPath, atomic_bytes
from biotester.core.interfaces import Classifier, Parser
from biotester.core.job import find_tester
from biotester.core.loading import build
from biotester.core.result import Result
from biotester.core.units import UnitCounts
from biotester.core.version import __version__
from biotester.reports.resampling import units_of

FORMAT, VERSION = "biotester-run", 1
MAX_RUN_BYTES = 8 << 30
MAX_UNITS = 100_000_000
_MAX_HEADER_BYTES = 256 << 20
_KINDS = {
    "counts": "core.result.Result",
    "discrete": "core.test_discrete.TestDiscrete",
    "segments": "segments.result.SegmentResult",
    "anafora": "anafora.result.AnaforaResult",
    "qa": "qa.result.QAResult",
    "relations": "relations.tester.RelationResult",
    "links": "links.result.LinkResult",
    "ontology": "ontology.result.OntologyResult",
}


def _class_of(kind: str) -> Any:
    module, _, name = _KINDS[kind].rpartition(".")
    return getattr(import_module(f"biotester.{module}"), name)


def save_run(result: Result, path: StrPath) -> None:
    """Store a result's counts for each unit, its settings and a fingerprint of its gold."""
    units = units_of(result)
    if result.kind not in _KINDS or type(result).scores is not _class_of(result.kind).scores:
        raise InputError(
            f"a {type(result).__name__} has scores of its own, which a file cannot hold. Compare it in Python."
        )
    columns = list(units.columns())
    header = {
        "format": FORMAT,
        "version": VERSION,
        "biotester": __version__,
        "kind": result.kind,
        "tester": result.tester,
        "own_score": result.scorer is not Result().scorer,
        "unit": result.unit,
        "settings": result.settings,
        "inputs": result.inputs,
        "gold": units.fingerprint(),
        "units": units.size,
        "counts": result.counts,
        "tallies": result.tallies,
        "remarks": result.remarks,
        "extras": {name: getattr(result, name) for name in result.saved_attributes},
        "columns": [[*key, list(values.shape)] for key, _, values in columns],
    }
    with atomic_bytes(path) as out, zipfile.ZipFile(out, "w") as archive:
        members = {
            "run.json": json.dumps(header, default=lambda value: value.tolist()).encode(),
            "units.bin": b"".join(indices.astype("<i8").tobytes() for _, indices, _ in columns),
            "values.bin": b"".join(values.astype("<f8").tobytes() for _, _, values in columns),
        }
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, compresslevel=1)


def load_run(path: StrPath, *, tester: Any = None) -> Result:
    """The result in a saved run. If its tester has its own `score`, name that class or pass it as `tester`."""
    try:
        with zipfile.ZipFile(path) as archive:
            sizes = {member.filename: member.file_size for member in archive.infolist()}
            if sum(sizes.values()) > MAX_RUN_BYTES or sizes["run.json"] > _MAX_HEADER_BYTES:
                raise InputError(
                    f"{path} unpacks to more than the limit of {MAX_RUN_BYTES >> 30} GiB, or 256 MiB of header."
                )
            header = json.loads(archive.read("run.json"))
            if header["format"] != FORMAT or header["version"] > VERSION:
                raise InputError(
                    f"{path} is in version {header['version']} of the format. Upgrade biotester to read it."
                )
            result = _restored(header, archive, sizes)
        if header["own_score"]:
            result.scorer = _own_scorer(tester, result, path)
        result.scores(result.counts)
    except BiotesterError:
        raise
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}). Check the path.") from error
    except Exception as error:
        raise InputError(f"{path} is no saved run, or is damaged ({error!r}). Write one with --save {path}.") from error
    return result


def _restored(header: dict[str, Any], archive: zipfile.ZipFile, sizes: dict[str, int]) -> Result:
    result: Result = _class_of(header["kind"])(tester=header["tester"], unit=header["unit"])
    result.settings, result.inputs, result.remarks = header["settings"], header["inputs"], header["remarks"]
    result.tallies.update(header["tallies"])
    for label, row in header["counts"].items():
        result.counts[label] = {
            name: np.array(value) if isinstance(value, list) else value for name, value in row.items()
        }
    for name in result.saved_attributes:
        setattr(result, name, header["extras"][name])
    shapes = [shape for _, _, shape in header["columns"]]
    lengths = {"units.bin": [shape[0] for shape in shapes], "values.bin": [int(np.prod(shape)) for shape in shapes]}
    if not 0 <= header["units"] <= MAX_UNITS or any(8 * sum(parts) != sizes[name] for name, parts in lengths.items()):
        raise ValueError("the sizes disagree")
    indices, values = (
        np.split(np.frombuffer(archive.read(name), dtype), np.cumsum(lengths[name]))
        for name, dtype in (("units.bin", "<i8"), ("values.bin", "<f8"))
    )
    result.units = units = UnitCounts()
    for (label, name, shape), where, column in zip(header["columns"], indices, values, strict=False):
        if where.size and not (0 <= where.min() <= where.max() < header["units"] and np.isfinite(column).all()):
            raise ValueError("a count is out of range")
        units.put(label, name, where, column.reshape(shape))
    units.restore(header["units"], header["gold"])
    return result


def _own_scorer(tester: Any, result: Result, path: StrPath) -> Any:
    name = result.tester
    if tester is None:
        raise InputError(f"{path} was scored by {name}, which has its own score(). Name that class with --tester.")
    kind = find_tester(tester) if isinstance(tester, str | type) else type(tester)
    if kind.__name__ != name:
        raise InputError(f"{path} was scored by {name}, not by {kind.__name__}. Check --tester.")
    if not isinstance(tester, kind):  # scores are a function of counts alone, so it needs no real plug-ins
        tester = build(name, kind, [Classifier(), Classifier(), Parser()], result.settings.get("options"))
    return tester._checked_score
