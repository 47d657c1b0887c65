"""The events in brat's and BioNLP's standoff. The readers of spans have read its mentions and its text."""

from collections.abc import Container, Sequence

from biotester import Collector, InputError
from biotester.events.event import Events, StatedEvent, modification_named, resolved
from biotester.events.remarks import OTHER_LINES
from biotester.spans.attributes import FALSE_WORDS, TRUE_WORDS
from biotester.spans.document import Document, Mention, StandoffLine
from biotester.toolkit import show

#: Each of these values says that an event has a modification, as the modification's own name does.
_AFFIRMING = "", *TRUE_WORDS, "negated", "speculated"


def events_of(document: Document, collector: Collector) -> Events:
    """Return the events of a document whose spans have been checked against its text."""
    lines, side, ids = document.standoff_lines, document.source.side, document.span_ids or {}
    mentions = {key: document.spans[index] for key, index in ids.items() if index is not None}
    stated = [_event(line, mentions) for line in lines if line.kind == "E"]
    by_id, equivalents = {event.id: event for event in stated}, []
    for line in lines:
        name, *targets = line.cell.split() or [""]
        if line.kind in "AM" and (modification := modification_named(name)) and targets and targets[0] not in mentions:
            _check_are_known(line, targets[:1], ids)
            if targets[0] in by_id and _holds(line, modification, " ".join(targets[1:])):
                by_id[targets[0]].modifications.append(modification)
        elif line.kind == "*" and name.lower() == "equiv":
            if side != "predicted":  # A system gains nothing by saying that two mentions are the same.
                _check_are_known(line, targets, ids)
                equivalents.append([mentions[key] for key in targets if key in mentions])
        elif line.kind in "AMR*":
            collector.notice(OTHER_LINES(side=side, place=line.place))
    return Events(resolved(stated), document.spans, equivalents)


def _holds(line: StandoffLine, modification: str, value: str) -> bool:
    """Return whether a modification's value, which is usually empty, says that the event has it."""
    if value.lower() not in (*_AFFIRMING, *FALSE_WORDS, modification.lower()):
        raise InputError(
            f"{line.place}: {modification} has the value {show(value)}, so it is unclear whether the event has it. "
            "Leave the value out if it has, and the whole line if not."
        )
    return value.lower() not in FALSE_WORDS


def _check_are_known(line: StandoffLine, keys: Sequence[str], known: Container[str]) -> None:
    if unknown := [key for key in keys if key not in known]:
        raise InputError(f"{line.place}: {line.id} refers to {unknown[0]}, which the document lacks.")


def _event(line: StandoffLine, mentions: dict[str, Mention]) -> StatedEvent:
    parts = [part.rpartition(":")[::2] for part in line.cell.split()]
    if not parts or not all(map(all, parts)):
        wanted = "E1, a tab and `Type:T1 Role:T2 Role:E2`"
        raise InputError(f"{line.place}: {show(line.text)} is no event. Wanted are {wanted}.")
    (kind, trigger), *arguments = parts
    if trigger not in mentions:
        raise InputError(f"{line.place}: the trigger of {line.id} is {trigger}, which is no span of the document.")
    targets = [(role, mentions.get(key, key)) for role, key in arguments]
    return StatedEvent(line.id, kind, mentions[trigger], targets, [], line.place)
