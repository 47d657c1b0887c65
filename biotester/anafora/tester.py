"""AnaforaTester, and agreement between annotators."""

import os
from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import Any, cast

from biotester.anafora.annotation import Annotation, Annotations, Fragments, checked
from biotester.anafora.comparing import SIDES, Comparison
from biotester.anafora.plugins import (
    NO_FILE,
    XML_NAME_REGEX,
    AnaforaParser,
    AnaforaPredictions,
    AnaforaReference,
    Document,
)
from biotester.anafora.result import AnaforaResult
from biotester.anafora.selection import Selection
from biotester.anafora.xmlfiles import as_xml, read_annotations
from biotester.core.counts import UNLABELLED, Counts, add_counts
from biotester.core.errors import InputError, class_name
from biotester.core.examples import field
from biotester.core.files import StrPath
from biotester.core.interfaces import Classifier
from biotester.core.result import Keep, Miss, Result
from biotester.core.tester import Tester

_CONTEXT_CHARACTERS = 80


class AnaforaTester(Tester):
    """Compares the `annotations` that a classifier and a labeler give for each document.

    `include` and `exclude` hold expressions of the form TYPE, TYPE:PROPERTY or TYPE:PROPERTY:VALUE.
    """

    classifier_method = labeler_method = "annotations"
    unit = "document"

    def __init__(
        self,
        classifier: Any,
        labeler: Any,
        parser: Any,
        *,
        include: Iterable[str] = (),
        exclude: Iterable[str] = (),
        overlap: bool = False,
        temporal_closure: bool = False,
        per_document: bool = False,
        verbose: bool = False,
        keep: Keep = (),
    ) -> None:
        super().__init__(classifier, labeler, parser, keep=keep)
        include, exclude = (sorted({given} if isinstance(given, str) else {*given}) for given in (include, exclude))
        self._selection = Selection(include, exclude)
        self._rules = {"include": include, "exclude": exclude, "overlap": overlap, "temporal_closure": temporal_closure}
        self._per_document = per_document
        self._verbose = verbose

    def _new_result(self) -> AnaforaResult:
        result = AnaforaResult(tester=self._name(), keep=self.keep)
        result.settings.update((name, value) for name, value in self._rules.items() if value)
        pattern = getattr(getattr(self.parser, "_pattern", None), "pattern", XML_NAME_REGEX)
        if pattern != XML_NAME_REGEX:
            result.settings["xml_name_regex"] = pattern
        result.documents = [] if self._per_document else None
        return result

    def _finish(self, result: Result) -> Result:
        self._check_read(result)
        if UNLABELLED not in result.counts and result.tallies["scored"]:
            result.remarks.append("no row was selected. Check the spelling and letter case after -i and -e")
        return result

    def _record(self, result: Result, number: int, example: Any, predicted: Any, gold: Any) -> None:
        name = _name_of(example, number)
        result.remarks += getattr(example, "warnings", ())
        gold, predicted = _checked(self.labeler, gold), _checked(self.classifier, predicted)
        if result.predictions is not None:
            result.predictions.append((_file_for(example, name), as_xml(predicted, name)))
        if looped := gold.self_referential():
            result.remarks.append(f"{name}: skipped, for its reference is self-referential at {_id_of(looped[0])}")
            return
        if looped := predicted.self_referential():
            result.remarks.append(
                f"{name}: scored as empty, for its prediction is self-referential at {_id_of(looped[0])}"
            )
            predicted = Annotations()
        comparison = self._compare(result, name, example, gold, predicted)
        counts: Counts = {":".join(counted.row.name): counted.counts for counted in comparison.rows}
        for counted in comparison.broadest():
            add_counts(counts, {UNLABELLED: counted.counts})
        self._close_document(result, name, counts, [gold])
        if self._verbose and predicted.origin != NO_FILE:
            cast(AnaforaResult, result).unmatched += _unmatched(comparison, name, _text_of(example))

    def _compare(
        self, result: Result, name: str, document: Any, gold: Annotations, predicted: Annotations
    ) -> Comparison:
        rules = self._rules
        comparison = Comparison(
            gold,
            predicted,
            self._selection,
            bool(rules["overlap"]),
            bool(rules["temporal_closure"]),
            self._verbose or result.errors is not None,
        )
        result.remarks += [f"{name}: invalid relation for temporal closure {link}" for link in comparison.invalid]
        if comparison.contradictory:
            sides = " and the ".join(side for side in SIDES if side in comparison.contradictory)
            result.remarks.append(
                f"{name}: the {sides} links contradict each other, so closure infers too much from them"
            )
        if result.errors is not None:
            result.errors += _errors(comparison, name, _text_of(document))
        return comparison

    def _close_document(self, result: Result, name: str, counts: Counts, golds: list[Annotations]) -> None:
        add_counts(result.counts, counts)
        result.tallies["scored"] += 1
        if (documents := cast(AnaforaResult, result).documents) is not None:
            documents.append((name, counts))
        if result.units is not None:
            result.units.append(counts, [sorted(map(Annotation.describe, gold)) for gold in golds])


class StoredTester(AnaforaTester):
    """As in the original, a directory without documents gives an empty table."""

    def _name(self) -> str:
        return "AnaforaTester"

    def _check_read(self, result: Result) -> None:
        if not result.tallies["units"]:
            result.remarks.append(f"{self._source()}: found no folder with a file whose name matches -x")
            result.tallies["units"] = 1
        super()._check_read(result)


class AgreementTester(StoredTester):
    """Scores each pair of annotators' files in a document. It reads them itself, so its two models say nothing."""

    def _new_result(self) -> AnaforaResult:
        result = super()._new_result()
        result.settings["agreement"] = True
        return result

    def _record(self, result: Result, number: int, example: Any, predicted: Any, gold: Any) -> None:
        files = list(_annotators(example, result.remarks))
        if len(files) < 2:
            result.remarks.append(f"{example.name}: found fewer than 2 annotators: {[name for name, _ in files]}")
            return
        counts: Counts = {}
        for (first, gold), (second, predicted) in combinations(files, 2):
            comparison = self._compare(result, f"{example.name} ({first}, {second})", example, gold, predicted)
            roles = [name if name == "gold" else "annotator" for name in (first, second)]
            pairs = dict.fromkeys("-vs-".join(sorted(names)) for names in ((first, second), roles))
            for counted in comparison.rows:
                add_counts(counts, {":".join((pair, *counted.row.name)): counted.counts for pair in pairs})
            for counted in comparison.broadest():
                add_counts(counts, {UNLABELLED: counted.counts})
        self._close_document(result, example.name, counts, [annotations for _, annotations in files[:-1]])


class NoAnnotations(Classifier):
    def annotations(self, document: Any) -> list[Annotation]:
        return []


def _annotators(document: Document, warnings: list[str]) -> Iterator[tuple[str, Annotations]]:
    for name in document.files:
        path = os.path.join(document.folder, name)
        if ".inprogress." in name or ".preannotation." in name or not os.path.getsize(path):
            continue
        if name.count(".") < 2:
            raise InputError(f"{path}: the name shows no annotator. Name it DOC.SCHEMA.ANNOTATOR.STATUS.xml")
        annotations = read_annotations(path)
        if looped := annotations.self_referential():
            warnings.append(f"{path}: skipped, for {_id_of(looped[0])} is self-referential")
        else:
            yield name.split(".")[-3], annotations


def score_anafora(
    reference: StrPath,
    predicted: StrPath | None = None,
    *,
    xml_name_regex: str = XML_NAME_REGEX,
    text: StrPath | None = None,
    **options: Any,
) -> Result:
    """Score two directories, or without `predicted` the agreement within one. `options` are AnaforaTester's."""
    parser = AnaforaParser(reference, xml_name_regex, text)
    if predicted is None:
        return AgreementTester(NoAnnotations(), NoAnnotations(), parser, **options).test()
    return StoredTester(AnaforaPredictions(predicted), AnaforaReference(), parser, **options).test()


def _checked(plugin: object, answer: Any) -> Annotations:
    if type(plugin) in (AnaforaReference, AnaforaPredictions):  # straight from the reader, so checked already
        return cast(Annotations, answer)
    try:
        return checked(answer)
    except InputError as error:
        raise InputError(f"from {class_name(plugin)}: {error}.") from None


def _id_of(annotation: Annotation) -> str:
    return repr(annotation.id or annotation)


def _name_of(document: Any, number: int) -> str:
    return name if isinstance(name := field(document, "name"), str) else f"document{number + 1}"


def _text_of(document: Any) -> str:
    if isinstance(document, Document):
        return document.text_to_show()
    return document if isinstance(document, str) else str(field(document, "text") or "")


def _file_for(document: Any, name: str) -> str:
    """Where a document's predictions go, so that the same -x finds them."""
    if not isinstance(document, Document):
        safe = name.replace("/", "_").replace("\\", "_").lstrip(".") or "document"
        return os.path.join(safe, f"{safe}.Anafora.system.completed.xml")
    fields = document.files[0].split(".")
    file = f"{name}.{fields[-4] if len(fields) > 4 else 'Anafora'}.system.completed.xml"
    return os.path.join(document.subfolder, file if document.pattern.search(file) else document.files[0])


def _quoted(text: str, fragments: Fragments) -> str:
    return "...".join(text[start:end] for start, end in fragments) if text else ""


def _unmatched(comparison: Comparison, name: str, text: str) -> Iterator[str]:
    for counted in comparison.rows:
        for other, misses in zip(SIDES[::-1], comparison.misses(counted), strict=True):
            for fragments, annotation in misses:
                item = f"{':'.join(counted.row.name)} {annotation.describe()}"
                yield f'{name}: not in {other}: "{_quoted(text, fragments)}" {item}'


def _errors(comparison: Comparison, name: str, text: str) -> list[Miss]:
    found = []
    for counted in comparison.broadest():
        gold, predicted = comparison.misses(counted)
        rivals: dict[tuple[Fragments, str], list[Annotation]] = {}
        for fragments, annotation in predicted:
            rivals.setdefault((fragments, annotation.type), []).append(annotation)
        for fragments, annotation in gold:
            rival = rivals.get((fragments, annotation.type))
            guess = rival.pop(0).describe() if rival else ""
            found.append(
                (fragments, "wrong properties" if guess else "missed", annotation.type, annotation.describe(), guess)
            )
        found += [(at, "spurious", kind, "", left.describe()) for (at, kind), rest in rivals.items() for left in rest]
    errors = []
    for fragments, *fields in sorted(found):
        start, end = (max(0, min(s for s, _ in fragments)), max(e for _, e in fragments)) if fragments else (0, 0)
        before, after = text[max(0, start - _CONTEXT_CHARACTERS) : start], text[end : end + _CONTEXT_CHARACTERS]
        errors.append(Miss(f"{name}, offset {start}", *fields, before, _quoted(text, fragments), after))  # type: ignore[call-arg]
    return errors
