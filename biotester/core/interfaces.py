"""LBJ's three roles: a Parser reads examples, a Labeler knows the truth and a Classifier guesses."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from biotester.core.errors import PluginError, class_name


class Classifier:
    """Answers questions about examples. Override the one method that suits the model.

    A tester calls the method for its kind of answer once for each example. If the class overrides
    `classify_batch` or `tag_sentences` instead, it calls that with up to `batch_size` units at a time.
    """

    batch_size: int = 32

    def discrete_value(self, example: Any) -> str:
        """One label: a tag, an answer or a relation."""
        method = preferred_method(self, "tag_sentences", "classify_batch")
        if method == "tag_sentences":
            sentence = example.sentence()
            return str(self.tag_sentences([sentence])[0][sentence.index(example)])
        label: str = self._single(example, "discrete_value")
        return label

    def discrete_value_array(self, example: Any) -> Sequence[str]:
        """Several labels, such as all the accepted answers."""
        return [self.discrete_value(example)]

    def scores(self, example: Any) -> Mapping[str, float]:
        """A score for each candidate; higher is better."""
        scores: Mapping[str, float] = self._single(example, "scores")
        return scores

    def annotations(self, document: Any) -> Iterable[Any]:
        """A document's annotations."""
        annotations: Iterable[Any] = self._single(document, "annotations")
        return annotations

    def classify_batch(self, examples: Sequence[Any]) -> Sequence[Any]:
        """One answer for each example, of the kind that the tester asks for."""
        return [self.discrete_value(example) for example in examples]

    def tag_sentences(self, sentences: Sequence[Sequence[Any]]) -> Sequence[Sequence[str]]:
        """For each sentence, one tag for each token."""
        return [self.classify_batch(sentence) for sentence in sentences]

    def _single(self, example: Any, method: str) -> Any:
        if preferred_method(self, "classify_batch") is None:
            raise PluginError(f"{class_name(self)} gives no answer: define {method}(self, example) in it.")
        return next(iter(self.classify_batch([example])))


class Labeler(Classifier):
    """A Classifier whose answers are the truth. Any Classifier can serve as one."""


class Parser:
    """Reads examples. It is built from one string, usually a file's name; override `next` or `__iter__`."""

    source: str = ""
    #: What the reader should know, such as skipped rows. A tester copies these to its result.
    notices: Sequence[str] = ()
    _examples: Iterator[Any] | None = None

    def __init__(self, source: str = "") -> None:
        self.source = source

    def next(self) -> Any:
        """The next example, or None at the end."""
        if self._examples is None:
            if preferred_method(self, "__iter__") is None:
                raise PluginError(f"{class_name(self)} reads nothing: define next(self) or __iter__(self) in it.")
            self._examples = iter(self)
        return next(self._examples, None)

    def __iter__(self) -> Iterator[Any]:
        while (example := self.next()) is not None:
            yield example

    def reset(self) -> None:
        """Start again from the first example."""
        self._examples = None

    def close(self) -> None:
        """Release whatever the parser holds."""
        self._examples = None


def preferred_method(plugin: object, *names: str) -> str | None:
    """Which of these methods the most derived class defines; the first wins a tie.

    So a subclass that overrides the plain method is never bypassed through its parent's faster one.
    """
    owners = [vars(kind) for kind in type(plugin).__mro__ if kind not in (Classifier, Parser)]
    for members in (getattr(plugin, "__dict__", {}), *owners):
        for name in names:
            if callable(members.get(name)) or isinstance(members.get(name), staticmethod | classmethod):
                return name
    return None
