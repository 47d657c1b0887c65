"""Calling plug-ins, so that whatever goes wrong names the class and the example."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from biotester.core.errors import ForeignError, PluginError, blame, class_name, plural, show
from biotester.core.interfaces import Classifier, preferred_method


class Batch(NamedTuple):
    """Consecutive units; `start` is how many came before them."""

    start: int
    units: Iterable[Any]


def examples_of(parser: Any, *faster: str) -> Iterator[Any]:
    """A parser's examples. `faster` names methods to iterate over instead, unless a subclass has its own way."""
    method = preferred_method(parser, *faster, "__iter__", "next") or "next"
    if not hasattr(parser, method):
        raise PluginError(f"{class_name(parser)} is no parser: it has neither next() nor __iter__(). {_ORDER}")
    count = 0
    try:
        for again in (False, True):
            if again:  # an earlier test may have used it up
                if count or method != "next" or not hasattr(parser, "reset"):
                    return
                parser.reset()
            for example in _until_none(parser.next) if method == "next" else getattr(parser, method)():
                yield example
                count += 1
    except (Exception, SystemExit) as error:
        blame(parser, f"after {plural(count, 'example')}", error)


def _until_none(read: Callable[[], Any]) -> Iterator[Any]:
    while (example := read()) is not None:
        yield example


_ORDER = "The order is classifier, labeler, parser."


def batch_size(classifier: object) -> int:
    size = str(getattr(classifier, "batch_size", None) or Classifier.batch_size)
    if not size.isdecimal() or not int(size):
        raise PluginError(f"{class_name(classifier)}.batch_size is {show(size)}, but must be a whole number from 1.")
    return int(size)


def batches(units: Iterable[Any], size: int, start: int = 0) -> Iterator[Batch]:
    """Units are read only as they are used, for a parser may reuse one object for every example."""
    source = iter(units)
    for number, first in enumerate(source):
        members = starting_with(first, islice(source, size - 1))
        yield Batch(start + number * size, members)
        for _ in members:  # another worker's share
            pass


def starting_with(first: Any, rest: Iterable[Any]) -> Iterator[Any]:
    yield first
    yield from rest


def method_of(plugin: object, name: str) -> Callable[[Any], Any]:
    method = getattr(plugin, name, None)
    if not callable(method):
        raise PluginError(f"{class_name(plugin)} is no classifier: it has no {name}(example). {_ORDER}")
    return method  # type: ignore[no-any-return]


def ask_batch(plugin: object, method: str, inputs: Sequence[Any], whole: str, place: Callable[[int], str]) -> list[Any]:
    """One answer for each input, from a single call. `whole` names the batch, and `place` one example in it."""
    try:
        answers = getattr(plugin, method)(list(inputs))  # a copy, which the model may sort or empty
        answers = [] if answers is None or isinstance(answers, str) else list(answers)
    except (Exception, SystemExit) as error:
        known = isinstance(error, ForeignError) and error.index >= 0
        where = place(error.index) if known and isinstance(error, ForeignError) else whole
        blame(plugin, f"on {where}", error)
    if len(answers) != len(inputs):
        raise PluginError(
            f"{class_name(plugin)}.{method} gave {plural(len(answers), 'answer')} for {whole}, "
            f"but must return a list of {len(inputs)}, one for each input."
        )
    return answers


def answers(
    plugins: Sequence[tuple[object, str]], batch: Batch, place: Callable[[int, Any], str]
) -> Iterator[tuple[int, Any, list[Any]]]:
    """Each example's number, the example, and what each plug-in says to the method named beside it."""
    examples = batch.units
    ready: dict[int, list[Any]] = {}
    for role, (plugin, name) in enumerate(plugins):
        # Beside another kind of answer in the same class, classify_batch stands for discrete_value.
        order = ("classify_batch", name) if name == "discrete_value" else (name, "classify_batch")
        if preferred_method(plugin, *order) == "classify_batch":
            examples = listed = list(examples)
            ready[role] = _ask_together(plugin, listed, batch.start, place)
    methods = [None if role in ready else method_of(*plugin) for role, plugin in enumerate(plugins)]
    for offset, example in enumerate(examples):
        said = []
        for role, method in enumerate(methods):
            try:
                answer = method(example) if method else ready[role][offset]
                said.append(list(answer) if isinstance(answer, Iterator) else answer)
            except (Exception, SystemExit) as error:
                doing = f"on {place(batch.start + offset, example)}"
                blame(plugins[role][0], doing, error)
        yield batch.start + offset, example, said


def _ask_together(plugin: object, examples: list[Any], start: int, place: Callable[[int, Any], str]) -> list[Any]:
    whole = f"the batch of {len(examples)} that starts at {place(start, examples[0])}"
    return ask_batch(plugin, "classify_batch", examples, whole, lambda i: place(start + i, examples[i]))
