"""`--attribute`: further facts of a mention or a relation, such as its negation, which must agree too.

An item's attributes are written into its type, after a separator. Every way of matching compares types, so each then
compares the attributes as well, and only rows and errors need to take the two apart again.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from biotester import Collector, InputError, Result
from biotester.spans.document import Document, retyped
from biotester.spans.remarks import ONE_SIDED_ATTRIBUTES, UNREAD
from biotester.toolkit import Json, Notices, listed

_SEPARATOR = "\x1f"
#: Tables write a flag as a number or as a word, and brat leaves out one that is false.
TRUE_WORDS, FALSE_WORDS = ("true", "yes", "1"), ("false", "no", "0")
_FLAGS = dict.fromkeys(TRUE_WORDS, "true") | dict.fromkeys(FALSE_WORDS, "")
#: BioRED's `No` under this name is an answer, which a system that says nothing of novelty has not given.
_NOVELTY = "novel"
_SEEN = "attribute of "


def plain_type(kind: str) -> str:
    """Return a type without the attributes that were written into it."""
    return kind.partition(_SEPARATOR)[0]


def with_plain_type(kind: str, plain: str) -> str:
    """Return another type with the same attributes."""
    return plain + "".join(kind.partition(_SEPARATOR)[1:])


def shown_type(kind: str) -> str:
    plain, _, attributes = kind.partition(_SEPARATOR)
    return f"{plain} [{attributes}]".lstrip() if attributes else plain


def with_attributes(side: Document, names: Sequence[str], collector: Collector, *, of_relations: bool) -> Document:
    """Return a side whose relations, or else whose spans, have these attributes in their types."""
    source = side.source
    if side.reply is not None:
        raise InputError("--attribute cannot go with replies. Parse them into spans that have the attribute as a key.")
    if source.record_layout == "label-studio" or (of_relations and source.layout == "webanno"):
        raise InputError(
            f"{source.name}: --attribute cannot read this format's attributes. Write them as keys in JSON."
        )

    def marked(kind: str, fields: Iterable[tuple[str, Json]]) -> str:
        values = _values_in(fields)
        for name in values:
            collector.tally(f"{_SEEN}{source.side} {name}")
        found = [f"{name}={value}".removesuffix("=true") for name in names if (value := values.get(name.casefold()))]
        return f"{kind}{_SEPARATOR}{', '.join(found)}" if found else kind

    if of_relations:
        return replace(
            side, relations=[each._replace(type=marked(each.type, each.attributes)) for each in side.relations]
        )
    spans = [
        retyped(span, marked(span[2], fields.items()))
        for span, fields in zip(side.spans, side.span_fields, strict=False)
    ]
    return replace(side, spans=[*spans, *side.spans[len(spans) :]])


def _values_in(fields: Iterable[tuple[str, Json]]) -> dict[str, str]:
    """Return the values by their names, letter case aside. One that is false, no, 0 or empty is the same as none."""
    values: dict[str, str] = {}
    for name, value in fields:
        if name == "attributes" and isinstance(value, Mapping):
            values |= _values_in(value.items())
        else:
            text = "" if value is None else str(value).strip().casefold()
            text = text.removesuffix(".0") if text.removesuffix(".0").isdecimal() else text
            key = str(name).casefold()
            values[key] = text if (key, text) == (_NOVELTY, "no") else _FLAGS.get(text, text)
    return values


def check_attributes(result: Result, names: Sequence[str], noun: str) -> None:
    """Refuse a name that no item of either side has, and tell of one that only one side has."""
    seen = [tally.removeprefix(_SEEN).split(" ", 1) for tally in result.tallies if tally.startswith(_SEEN)]
    for name in names:
        sides = [side for side, other in seen if other == name.casefold()]
        if not sides:
            others = listed(sorted({other for _, other in seen})) or "none"
            raise InputError(f"--attribute names {name}, which no {noun} of either side has. They have {others}.")
        result.notice(ONE_SIDED_ATTRIBUTES(len(sides) == 1, side=sides[0], name=name))
    unscored = result.notice_records
    result.notice_records = Notices(n for n in unscored if n.kind != UNREAD or ("kind", "attribute") not in n.details)
