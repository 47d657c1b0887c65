"""Java objects as Classifiers and Parsers."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from biotester.core.errors import ForeignError, blame
from biotester.core.examples import Example
from biotester.core.interfaces import Classifier, LabelledRows, Parser
from biotester.jvm.examples import Sender, sentences_in, to_python
from biotester.jvm.runtime import bridge, raw_bytes, run, unpack

_TOKENS_READ_AHEAD = 2048
_STEP_TOKENS = 1 << 15


class JavaClassifier(Classifier):
    """A classifier that wraps the Java object `java`."""

    def __init__(self, java: Any) -> None:
        self.java = java
        self.java_name = str(java.getClass().getName())
        self._model = bridge("Model")(java)
        self._sender = Sender(self._model)
        # Callers take these methods to mean that a classifier gives matrices, so they are set only if Java has them.
        for python_name, java_name in (("score_objects", "scoreObjects"), ("score_subjects", "scoreSubjects")):
            if self._model.has(java_name, 2):
                setattr(self, python_name, partial(self._matrix, java_name))

    def candidates(self) -> list[str]:
        return unpack(run(self._model.candidates()))

    def _matrix(self, method: str, entities: list[str], predicates: list[str]) -> object:
        """Return the Java method's scores as a buffer, so that no Python object is made for each score.

        JPype shows only a rectangular array of primitives as a buffer. Any other answer is returned as a string.
        """
        matrix = run(self._model.matrix(method, entities, predicates))
        try:
            return memoryview(matrix)
        except (TypeError, BufferError):
            return str(matrix)

    @property
    def takes_tokens(self) -> bool:  # type: ignore[override]
        return bool(run(self._model.takesTokens()))

    def classify_batch(self, examples: Sequence[Example]) -> list[Any]:
        return unpack(run(self._model.discreteValues(self._sender.chunk(examples))))

    def discrete_value(self, example: Example) -> str:
        return self.classify_batch([example])[0]  # type: ignore[no-any-return]

    def discrete_value_array(self, example: Example) -> list[str]:
        return unpack(run(self._model.discreteValueArray(self._sent(example))))

    def scores(self, example: Example) -> dict[str, float]:
        flat = unpack(run(self._model.scores(self._sent(example))))
        return dict(zip(flat[::2], map(float, flat[1::2]), strict=True))

    def annotations(self, document: Example) -> Any:
        return to_python(run(self._model.invoke("annotations", self._sent(document))))

    def _sent(self, example: Example) -> Any:
        return self._sender.chunk([example]).get(0)


class JavaParser(Parser):
    """A parser that wraps the Java object `java`."""

    def __init__(self, java: Any, source: str = "") -> None:
        self.java = java
        self.java_name = str(java.getClass().getName())
        self.source = source
        self._source = bridge("Source")(java)
        self._used = False

    def __iter__(self) -> Iterator[Example]:
        return (example for group in self._groups(whole_sentences=False) for example in group)

    @property
    def reuses_examples(self) -> bool:
        """Whether it has given one object twice in a row. Python cannot see that, as it wraps the object anew."""
        return bool(self._source.reusesExamples)

    def _sentences(self) -> Iterator[list[Example]]:
        return self._groups(whole_sentences=True)

    def reset(self) -> None:
        super().reset()
        run(self._source.control("reset"))
        self._used = False

    def close(self) -> None:
        run(self._source.control("close"))

    def _begin(self) -> None:
        if self._used:
            run(self._source.control("reset"))
        self._used = True

    def _groups(self, whole_sentences: bool) -> Iterator[list[Example]]:
        self._begin()
        while groups := sentences_in(run(self._source.read(whole_sentences, _TOKENS_READ_AHEAD))):
            yield from groups

    def label_rows(
        self, classifier: object, labeler: object, *, whole_sentences: bool, open_sentences: bool, with_words: bool
    ) -> Iterator[LabelledRows] | None:
        if type(classifier) is not JavaClassifier or type(labeler) is not JavaClassifier:
            return None
        self._begin()
        models = classifier._model, labeler._model
        return _labelled_rows(bridge("Loop")(self._source, *models, whole_sentences, open_sentences, with_words), self)


def _labelled_rows(loop: Any, parser: object) -> Iterator[LabelledRows]:
    """Yield the predicted and gold labels of a test that runs inside the JVM, a block of rows at a time."""
    job = loop.step(_STEP_TOKENS)
    while True:
        try:
            step = run(job)
        except ForeignError as error:
            blame(parser, "while it was read", error)
        if not step.rows:
            return
        job = loop.step(_STEP_TOKENS)  # Java labels the next rows while these are counted.
        predicted, gold = (np.frombuffer(raw_bytes(array), np.int32) for array in (step.predicted, step.gold))
        new_labels = unpack(step.newLabels)
        yield LabelledRows(
            predicted, gold, list(zip(new_labels[::2], new_labels[1::2], strict=True)), partial(unpack, step.words)
        )
