"""Java objects as Classifiers and Parsers."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any

import numpy as np

from biotester.core.errors import ForeignError, InputError, blame
from biotester.core.interfaces import Classifier, Parser
from biotester.jvm.examples import Sender, sentences_in, to_python
from biotester.jvm.runtime import bridge, raw_bytes, run, unpack
from biotester.segments.block import BLOCK_TOKENS, TagBlock, locate, with_breaks
from biotester.segments.tagging import numbered_place
from biotester.segments.tags import Labels

_TOKENS_READ_AHEAD = 2048


class JavaClassifier(Classifier):
    """`java` is the wrapped object."""

    def __init__(self, java: Any) -> None:
        self.java = java
        self.java_name = str(java.getClass().getName())
        self._model = bridge("Model")(java)
        self._sender = Sender(self._model)

    def classify_batch(self, examples: Sequence[Any]) -> list[Any]:
        return unpack(run(self._model.discreteValues(self._sender.chunk(examples))))

    def discrete_value(self, example: Any) -> str:
        return self.classify_batch([example])[0]  # type: ignore[no-any-return]

    def discrete_value_array(self, example: Any) -> list[str]:
        return unpack(run(self._model.discreteValueArray(self._sent(example))))

    def scores(self, example: Any) -> dict[str, float]:
        flat = unpack(run(self._model.scores(self._sent(example))))
        return dict(zip(flat[::2], map(float, flat[1::2]), strict=True))

    def annotations(self, document: Any) -> Any:
        return to_python(run(self._model.invoke("annotations", self._sent(document))))

    def _sent(self, example: Any) -> Any:
        return self._sender.chunk([example]).get(0)


class JavaParser(Parser):
    """`java` is the wrapped object."""

    def __init__(self, java: Any, source: str = "") -> None:
        self.java = java
        self.java_name = str(java.getClass().getName())
        self.source = source
        self._source = bridge("Source")(java)
        self._used = False

    def __iter__(self) -> Iterator[Any]:
        return (example for group in self._groups(whole_sentences=False) for example in group)

    def _sentences(self) -> Iterator[list[Any]]:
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

    def _groups(self, whole_sentences: bool) -> Iterator[list[Any]]:
        self._begin()
        while groups := sentences_in(run(self._source.read(whole_sentences, _TOKENS_READ_AHEAD))):
            yield from groups

    def _loop_with(
        self, classifier: Any, labeler: Any, whole_sentences: bool
    ) -> Callable[..., Iterator[TagBlock]] | None:
        """The blocks of a test that runs inside the JVM, if the other two parts are Java as well."""
        if type(classifier) is type(labeler) is JavaClassifier:
            return partial(self._blocks, (classifier, labeler), whole_sentences)
        return None

    def _blocks(
        self, plugins: Sequence[JavaClassifier], whole_sentences: bool, labels: Labels, source: str, unit: str
    ) -> Iterator[TagBlock]:
        self._begin()
        loop = bridge("Loop")(self._source, plugins[0]._model, plugins[1]._model, whole_sentences)
        id_of_number: list[int] = []
        start = 0
        while True:
            try:
                chunk = run(loop.step(BLOCK_TOKENS))
            except ForeignError as error:
                blame(self, "while it was read", error)
            lengths = np.frombuffer(raw_bytes(chunk.lengths()), np.int32)
            if not lengths.size:
                return
            numbers = np.frombuffer(raw_bytes(loop.answers()), np.int32)
            place = partial(numbered_place, source, unit, start, np.cumsum(lengths))
            for label in unpack(loop.newLabels()):
                try:
                    id_of_number.append(labels.id_of(label))
                except InputError as error:
                    position, role = divmod(int(np.argmax(numbers == len(id_of_number))), 2)
                    token = f"as {plugins[role].java_name} labels {unpack(chunk.words())[position]!r}"
                    raise InputError(f"{place(position)}, {token}: {error}.") from None
            yield _block(chunk, np.array(id_of_number, np.int32).take(numbers), lengths, place)
            start += len(lengths)


def _block(chunk: Any, ids: Any, lengths: Any, place: Callable[[int], str]) -> TagBlock:
    def words() -> list[str]:
        flat = iter(unpack(chunk.words()))
        return [word for length in lengths.tolist() for word in (*islice(flat, length), "")]

    row_ends = np.cumsum(lengths + 1)
    gold, predicted = with_breaks(ids[1::2], lengths), with_breaks(ids[::2], lengths)
    return TagBlock(gold, predicted, words, lambda row: place(row - locate(row_ends, row)[0]))
