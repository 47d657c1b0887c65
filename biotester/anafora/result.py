"""The result of an Anafora evaluation, and the original's table."""

import os
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from biotester.core.counts import UNLABELLED, Counts, Scores, f_measure, ratio
from biotester.core.errors import InputError
from biotester.core.files import StrPath
from biotester.core.result import Result


class AnaforaResult(Result):
    kind = "anafora"
    main_metric = "f1"
    tester = "AnaforaTester"
    unit = "document"

    def _prepare(self) -> None:
        #: Each document's own rows, if asked for.
        self.documents: list[tuple[str, Counts]] | None = None
        #: The lines of --verbose.
        self.unmatched: list[str] = []

    def _absorb(self, other: Result) -> None:
        super()._absorb(other)
        self.unmatched += getattr(other, "unmatched", ())
        if self.documents is not None:
            self.documents += getattr(other, "documents", None) or ()

    def _row(self, counts: Mapping[str, Any]) -> Scores:
        row = {name: counts.get(name, 0) for name in ("gold", "predicted", "correct")}
        if self.settings.get("temporal_closure"):
            row["recalled"] = counts.get("recalled", 0)
        precision = ratio(row["correct"], row["predicted"], empty=1.0)
        recall = ratio(row.get("recalled", row["correct"]), row["gold"], empty=1.0)
        return {**row, "precision": precision, "recall": recall, "f1": f_measure(precision, recall)}

    def scores(self, counts: Counts) -> Scores:
        overall = self._row(counts.get(UNLABELLED, {}))
        if UNLABELLED not in counts:  # nothing was scored, which is no perfect score
            overall |= dict.fromkeys(("precision", "recall", "f1"))
        return {"labels": {name: self._row(counts[name]) for name in sorted(counts) if name}, "overall": overall}

    def extras(self) -> Scores:
        if self.documents is None:
            return {}
        return {"documents": [{"name": name, **self.scores(counts)} for name, counts in self.documents]}

    def to_text(self) -> str:
        def line(names: list[str], counts: Mapping[str, Any]) -> str:
            row = self._row(counts)
            correct = (row["correct"], row["recalled"]) if "recalled" in row else row["correct"]
            cells = [f"{cell!s:<5}" for cell in (row["gold"], row["predicted"], correct)]
            rates = [f"{row[name]:.3f}" for name in ("precision", "recall", "f1")]
            return "\t".join([*(name.ljust(40) for name in names), *cells, *rates])

        if self.documents is None:
            lines = [line([name], self.counts[name]) for name in sorted(self.counts) if name]
        else:
            lines = [
                line([document, name], row) for document, rows in self.documents for name, row in rows.items() if name
            ]
        blank = [" " * 40] * (1 if self.documents is None else 2)
        return "\n".join(["\t".join([*blank, " ref ", "pred ", "corr ", "  P  ", "  R  ", " F1  "]), *lines]) + "\n"

    def _write_predictions(self, path: StrPath, predictions: list[Any]) -> None:
        target = Path(path)
        check_new_folder(target)
        try:
            with tempfile.TemporaryDirectory(dir=target.absolute().parent, prefix=f".{target.name}.") as draft:
                for name, content in predictions:
                    file = Path(draft, "new", name)
                    file.parent.mkdir(parents=True, exist_ok=True)
                    file.write_bytes(content)
                Path(draft, "new").mkdir(exist_ok=True)
                os.replace(Path(draft, "new"), target)
        except OSError as error:
            raise InputError(f"{path}: cannot be written ({error.strerror}).") from error


def check_new_folder(path: Path) -> None:
    # Files left from an earlier run would be scored along with the new ones.
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise InputError(f"{path} exists already. Anafora predictions are saved in a new or empty folder.")
