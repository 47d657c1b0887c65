"""Reading the first format of saved runs."""

import inspect

from biotester.core.counts import Scores
from biotester.core.redaction import redacted

_KINDS = ("counts", "discrete", "segments", "anafora", "qa", "relations", "links", "ontology")


def upgrade(header: Scores) -> None:
    """Make its header like the present one. It still has no `scores`."""
    settings, extras, records = header["settings"], header["extras"], {}
    if header["kind"] not in _KINDS:
        raise ValueError(f"format 1 has no kind {header['kind']!r}")
    if header["kind"] == "qa":
        settings["version"] = settings.pop("rules")
        if extras["best"]:
            records["best"] = [{"questions": header["units"], "scores": extras["best"]}]
    elif header["kind"] == "links":
        records["labels"] = [{"label": label, "gold": {}, "candidates": None} for label in header["counts"]]
        for record in records["labels"]:
            if record["label"] in extras["pooled"]:
                record |= {**extras["pooled"][record["label"]], "curves": extras["pooled_curves"][record["label"]]}
    if "options" in settings:
        header["keywords"] = settings["options"]  # to build the tester with; they go no further
        settings["options"] = {name: redacted(name, value) for name, value in settings["options"].items()}
    header["records"] = records


def doubts(tester: object, settings: Scores) -> list[str]:
    """It recorded a tester's keywords, but neither its positional arguments nor its scores."""
    if not isinstance(tester, type):
        return []
    parameters = list(inspect.signature(tester.__init__).parameters.values())[4:]  # type: ignore[misc]
    names = [p.name for p in parameters if p.kind is p.POSITIONAL_OR_KEYWORD and p.name not in ("keep", "encoding")]
    if unknown := [name for name in names if name not in settings.get("options", ())]:
        return [
            f"this run does not record {', '.join(unknown)}, so the default is used. "
            "If it was given by position, pass load_run a tester that is built the same way."
        ]
    return []
