"""A task of Label Studio's JSON export."""

from collections.abc import Mapping

from biotester.core.counts import Json
from biotester.core.errors import InputError, show
from biotester.spans.annotated import Annotated, Link
from biotester.spans.formats.entities import read_entities


def is_task(record: Mapping[str, Json]) -> bool:
    return isinstance(record.get("data"), Mapping) and ("annotations" in record or "predictions" in record)


def document_of(task: Mapping[str, Json], side: str, key: str | None) -> Annotated:
    notes: list[str] = []
    document = Annotated(None if task.get("id") is None else str(task["id"]), None, [], notes=notes)
    try:
        done = [each for each in task.get(key or "annotations") or () if not each.get("was_cancelled")]
        if side == "predicted" and not key and task.get("predictions"):
            notes += ["also predictions"] if done else []
            done = done or task["predictions"]
        done = [each for each in done if each.get("ground_truth")] or done
        notes += ["several annotations"] if len(done) > 1 else []
        document.is_skipped = not done and side != "predicted"
        results = done[-1]["result"] if done else []
        document.text = _text(task["data"], results)
        _read_results(document, results, notes)
    except (AttributeError, LookupError, TypeError) as error:
        raise InputError(f"a part of this Label Studio task is missing or misshapen ({error!r}).") from error
    return document


def _text(data: Mapping[str, Json], results: list[Json]) -> str | None:
    """The export does not say which field was labelled, but it is usually called `text`, or as its tag is."""
    texts = {name: value for name, value in data.items() if isinstance(value, str)}
    names = [*(result.get("to_name") for result in results[:1]), "text", *(texts if len(texts) == 1 else ())]
    return next((texts[name] for name in names if name in texts), None)


def _read_results(document: Annotated, results: list[Json], notes: list[str]) -> None:
    entities, indices, relations = list[Json](), dict[str, int](), []
    for result in results:
        value = result.get("value") or {}
        if result.get("type") == "relation":
            relations.append(result)
        elif value.get("labels") and "start" in value:
            indices[result.get("id")] = len(entities)
            place = {name: value.get(name) for name in ("start", "end", "text")}
            # It writes a line break in a quote as \n.
            place["text"] = place["text"].replace("\\n", "\n") if isinstance(place["text"], str) else None
            entities += [{**place, "label": label} for label in value["labels"]]
        else:
            notes.append("other annotation")
    read_entities(document, entities)
    links = []
    for relation in relations:
        ends = [relation["from_id"], relation["to_id"]]
        if missing := [end for end in ends if end not in indices]:
            raise InputError(f"a relation refers to {show(missing[0])}, which is none of its spans.")
        head, tail = (indices[end] for end in ends)
        directions = {"left": [(tail, head)], "bi": [(head, tail), (tail, head)]}.get(
            relation.get("direction"), [(head, tail)]
        )
        links += [Link(label, *pair) for label in relation.get("labels") or ["relation"] for pair in directions]
    document.relations = links
