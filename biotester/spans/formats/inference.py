"""Deciding once, from a file's first rows, where its JSON records hold their spans."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Literal, NamedTuple

from biotester import InputError
from biotester.replies.responses import at_path
from biotester.spans.formats import dygie, keys, label_studio
from biotester.spans.formats.layouts import LAYOUTS, Layout, Record, Sample, layout_named
from biotester.spans.formats.values import ValueKind, held_by, is_by_type, types_in
from biotester.spans.remarks import CHOSEN_KEY
from biotester.spans.source import Source
from biotester.toolkit import Json, show

#: The layout is decided from this many rows. If none holds a span, more are read, up to the second number.
_SAMPLE, _LONGEST_SAMPLE = 1000, 100_000
#: The records of these layouts are no plain lists of spans under a key, so each has a module of its own.
_OWN_READERS = "label-studio", "bioc", "dygie", "batch"
#: No known layout has only these keys. Skipping the search saves time, as it would be made for each live answer.
_KEYS_OF_AN_ANSWER = frozenset(["spans", "relations", "given", keys.SPAN_ATTRIBUTES])
_NAME_OF_GOLD = re.compile(r"(^|_)(gold|true|truth|ref|reference|expected)(_|$)", re.IGNORECASE)


class Row(NamedTuple):
    """One document as its file or list has it."""

    where: str
    #: Its key, if the documents are in an object keyed by id.
    id: str | None
    value: Json

    def error(self, source: Source, problem: object) -> InputError:
        return InputError(f"{source.name}, {self.where}: {problem}" if self.where else str(problem))


@dataclass(frozen=True)
class RecordLayout:
    """How every record of a file is read."""

    name: Literal["keyed", "by type", "label-studio", "bioc", "dygie", "batch"] = "keyed"
    #: The key that holds the spans, or None if no row of the sample has any.
    key: str | None = None
    #: What the offsets count, if the layout implies it.
    offsets: str | None = None
    has_inclusive_ends: bool = False
    #: The keys that are known not to compete with `key` for the spans. Any other is checked when a row has it.
    settled_keys: frozenset[str] = frozenset()
    #: The key that holds the gold, in a file of predictions that has both sides.
    gold_key: str | None = None

    def check(self, record: Record, source: Source) -> None:
        """Refuse a record that holds spans under a key which the first rows did not settle."""
        groups = record.get("spans")
        has_key = self.key in record or (isinstance(groups, Mapping) and self.key in groups)
        for name in record:
            if name in self.settled_keys or (has_key and (source.key or source.side != "predicted")):
                continue
            is_strings = self.key not in record and self.name == "keyed" and is_by_type({name: record[name]})
            if held_by(name, record) or (is_strings and record[name] and _is_by_type_alone(record)):
                elsewhere = (
                    f"those of the file are under `{self.key}`" if self.key else "the first rows have none there"
                )
                raise InputError(
                    f"it has spans under `{name}`, but {elsewhere}. Use one key in every row. "
                    f"If the file holds several sets of spans: {source.advice('key')}"
                )


def usual_layout(answer: Json) -> RecordLayout | None:
    """Return the layout of a plug-in's answer if it has one of the usual shapes, which leave nothing to decide."""
    if type(answer) is dict:
        is_usual = type(answer.get("spans")) is list and answer.keys() <= _KEYS_OF_AN_ANSWER
    else:
        is_usual = type(answer) is list and as_record(answer) is answer
    return _USUAL_LAYOUT if is_usual else None


_USUAL_LAYOUT = RecordLayout("keyed", "spans", settled_keys=_KEYS_OF_AN_ANSWER)


def as_record(value: Json) -> Json:
    """Turn a (text, annotations) pair, as in spaCy's training data, into a record. Return anything else as it is."""
    if isinstance(value, list | tuple) and len(value) == 2 and isinstance(value[0], str):
        return {"text": value[0], **(value[1] if isinstance(value[1], Mapping) else {"spans": value[1]})}
    return value


def decide(rows: Iterable[Row], source: Source) -> tuple[RecordLayout, Iterator[Row]]:
    """Return the layout that the first rows show, and an iterator over all the rows."""
    rest, sample, records = iter(rows), list[Row](), list[Record]()
    holdings: dict[str, ValueKind] = {}
    for row in rest:
        sample.append(row)
        if isinstance(record := as_record(row.value), Mapping):
            records.append(record)
            holdings |= {name: held for name in record if name not in holdings and (held := held_by(name, record))}
        if len(sample) >= (_SAMPLE if holdings or not records or _has_own_reader(records[:1]) else _LONGEST_SAMPLE):
            break
    try:
        layout = _layout_of(records, holdings, source) if records else RecordLayout()
    except InputError as error:
        raise InputError(f"{source.name}: {error}" if sample[0].where else str(error)) from None
    source.has_replies |= any(isinstance(row.value, str) for row in sample)
    source.chosen_key, source.keys = layout.key, frozenset(chain.from_iterable(records))
    return layout, chain(sample, rest)


def _sample(records: Sequence[Record]) -> Sample:
    return Sample(records, frozenset(chain.from_iterable(records)), None)


def _has_own_reader(records: Sequence[Record]) -> bool:
    return any(_fits(LAYOUTS[name], _sample(records)) for name in _OWN_READERS)


def _fits(layout: Layout, sample: Sample) -> bool:
    return layout.fits_json is not None and layout.fits_json(sample)


def _known_layout(sample: Sample, source: Source) -> Layout | None:
    """Return the layout that the user has named, or else the first that fits. Without a key, each tries its own."""
    named = layout_named(source.flag("format"), source.format) if source.format else None
    if named and named.fits_json:
        return named
    if sample.keys <= _KEYS_OF_AN_ANSWER:
        return None
    for layout in LAYOUTS.values():
        key = sample.key or (layout.key if layout.key in sample.keys else None)
        if _fits(layout, sample._replace(key=key)):
            return layout
    return None


def _is_by_type_alone(record: Record) -> bool:
    return is_by_type({name: value for name, value in record.items() if name not in keys.DESCRIBING})


def _layout_of(records: list[Record], holdings: dict[str, ValueKind], source: Source) -> RecordLayout:
    sample = _sample(records)
    layout = _known_layout(sample, source)
    source.record_layout = layout.name if layout and layout.name in _OWN_READERS else None
    if source.record_layout == "label-studio":
        key, gold_key = label_studio.key_of(records, source)
        return RecordLayout("label-studio", key, "characters", gold_key=gold_key)
    if source.record_layout == "bioc":
        return RecordLayout("bioc")
    if source.record_layout == "batch" and not source.key:
        if source.side != "predicted":
            raise InputError("it is a batch file of a model's replies, which can only be the predictions.")
        source.has_replies = source.lists_requests = True
        return RecordLayout("batch")
    if (
        source.key
        and "." in source.key
        and not sample.has(source.key)
        and any(at_path(record, source.key) is not None for record in records)
    ):
        source.has_replies = source.lists_requests = any(
            isinstance(at_path(record, source.key), str) for record in records
        )
        return RecordLayout("keyed", source.key, settled_keys=sample.keys)
    if source.record_layout == "dygie":
        return RecordLayout("dygie", dygie.key_of(sample, source))
    present = list(dict.fromkeys(chain.from_iterable(records)))
    known = _entity_keys(records, present, holdings)
    if layout and layout.key and layout.key in present and layout.key not in known:
        known = [layout.key]
    if source.key:
        key = source.key
    elif source.side == "predicted" and (predictions := _prediction_keys(records, present, holdings)):
        key = _only(predictions, holdings, source)
    elif known:
        key = _only(known, holdings, source)
    elif source.side == "predicted" and list(holdings) == ["reply"]:  # This is how --save-predictions keeps replies.
        key = "reply"
    elif any(map(_is_by_type_alone, records)):
        return RecordLayout("by type", settled_keys=frozenset(present))
    elif holdings and (source.side == "predicted" or not all(map(keys.is_prediction, holdings))):
        raise _no_key(holdings, source)
    else:
        return RecordLayout(settled_keys=frozenset([*keys.DESCRIBING, *holdings]))
    gold_key = next((name for name in known if name != key and name in holdings), None)
    gold_key = gold_key if source.side == "predicted" and key not in keys.ENTITIES else None
    if not source.key:
        _refuse_rivals(key, records, holdings, source)
        if gold_key:
            source.notices.add(CHOSEN_KEY(side=source.side, key=key, other=gold_key))
    beside = {name for record in records if key in record for name in record if _is_filled(record[name])}
    if source.side != "predicted":
        beside.update(filter(keys.is_prediction, present))
    elif source.gold and source.gold.chosen_key and key not in keys.ENTITIES:
        beside.add(source.gold.chosen_key)
    source.has_replies = any(isinstance(record.get(key), str) for record in records)
    sample = sample._replace(key=key)
    layout = LAYOUTS["gliner"] if _follows_gliner(sample, source) else _known_layout(sample, source)
    source.record_layout = layout.name if layout else None
    offsets, has_inclusive_ends = (layout.offsets, layout.has_inclusive_ends) if layout else (None, False)
    settled_keys = frozenset([key, *keys.DESCRIBING, *beside])
    return RecordLayout("keyed", key, offsets, has_inclusive_ends, settled_keys, gold_key)


def _is_filled(value: Json) -> bool:
    return value is not None and not (isinstance(value, list | tuple | dict | str) and not value)


def _no_key(holdings: Iterable[str], source: Source) -> InputError:
    names = " and ".join(f"`{name}`" for name in holdings)
    return InputError(
        f"no document has `spans`, `entities` or `ents`, but there are spans under {names}. {source.advice('key')}"
    )


def _entity_keys(records: list[Record], present: list[str], holdings: Mapping[str, ValueKind]) -> list[str]:
    """Return the usual keys that the file has. `label` and `tags` may also be the classes of a whole document."""

    def is_for_spans(name: str) -> bool:
        values = [record[name] for record in records if name in record]
        return name in holdings or name not in keys.OR_CLASSES or all(v is None or v in ([], ()) for v in values)

    if "ents" in present and any(isinstance(record.get("spans"), Mapping) for record in records):
        return ["ents"]  # This is spaCy's Doc.to_json, whose `spans` are further groups.
    return [name for name in keys.ENTITIES if name in present and is_for_spans(name)]


def _prediction_keys(records: list[Record], present: list[str], holdings: Mapping[str, ValueKind]) -> list[str]:
    def is_for_spans(name: str) -> bool:
        is_empty = not any(_is_filled(record.get(name)) for record in records)
        return name in holdings or name in keys.PREDICTIONS or is_empty

    return [name for name in present if keys.is_prediction(name) and is_for_spans(name)]


def _only(names: Sequence[str], holdings: Mapping[str, ValueKind], source: Source) -> str:
    """Return the only one of these keys that holds spans. A key of spans is preferred to a key of tags."""
    filled = [name for name in names if name in holdings]
    filled = [name for name in filled if holdings[name] != "tags"] or filled
    if len(filled) > 1:
        raise InputError(f"it has entities under both `{filled[0]}` and `{filled[1]}`. {source.advice('key')}")
    return next(iter(filled or names))


def _refuse_rivals(key: str, records: list[Record], holdings: Mapping[str, ValueKind], source: Source) -> None:
    """Refuse other keys that may hold what is wanted, since gold might otherwise be scored against itself."""
    others = [name for name in holdings if name != key]
    if source.side != "predicted":
        if key not in holdings and (unread := [name for name in others if not keys.is_prediction(name)]):
            raise InputError(f"its `{key}` are empty, but it has spans under `{unread[0]}`. {source.advice('key')}")
        return
    gold_keys = source.gold.keys if source.gold else frozenset()
    own_types = types_in(key, records) if others else set()
    for name in others:
        if name in keys.ENTITIES or keys.is_prediction(name):
            is_harmless = key not in keys.ENTITIES or name in gold_keys or key not in gold_keys
        else:
            is_other_layer = (holdings[name] == "tags" or name in gold_keys) and key in holdings
            is_harmless = bool(_NAME_OF_GOLD.search(name)) or (
                is_other_layer and not own_types & types_in(name, records)
            )
        if not is_harmless:
            raise InputError(
                f"it has spans under both `{key}` and {show(name)}, so it is unclear which are the predictions. "
                + source.advice("key")
            )


def _follows_gliner(sample: Sample, source: Source) -> bool:
    """Return whether these are predictions under `ner` beside GLiNER's gold, whose ends are then inclusive too."""
    if not (source.gold and source.gold.record_layout == "gliner") or source.offsets:
        return False
    has_text = sample.has(*keys.TEXTS)
    if sample.key != "ner" and isinstance(sample.first(sample.key), list | tuple) and not has_text:
        raise InputError(
            f"the gold's ends are inclusive, and nothing says whether those under `{sample.key}` are. "
            f"{source.advice('offsets', 'inclusive')} If not: {source.advice('offsets', 'tokens')}"
        )
    return sample.key == "ner" and not has_text and not isinstance(sample.first("ner"), Mapping)
