"""Pairing the documents of two sides, by id or else by position, while holding as few as it can."""

from collections.abc import Iterable, Iterator
from itertools import chain

from biotester.core.errors import InputError, plural, show
from biotester.spans.annotated import Annotated
from biotester.spans.words import squeezed

#: So far the predictions are searched for a document before it is put off. The units then stay in the gold's order,
#: except that with more predictions than this, the documents that have none come last.
_LOOK_AHEAD = 2000
_NAMED = 10
Pairs = Iterator[tuple[Annotated, Annotated]]


def paired(
    gold: Iterable[Annotated], predicted: Iterable[Annotated], notices: list[str], *, by_position: bool
) -> Pairs:
    ours, theirs = iter(gold), iter(predicted)
    firsts = next(ours), next(theirs)
    ours, theirs = chain(firsts[:1], ours), chain(firsts[1:], theirs)
    if by_position or firsts[0].id is None or firsts[1].id is None:
        pairs = _by_position(ours, theirs, firsts[0].source, firsts[1].source)
    else:
        pairs = _by_id(each_once(ours, notices), each_once(theirs, notices), notices)
    skipped = []
    for pair in pairs:
        if pair[0].is_skipped:
            skipped.append(pair[0].id or pair[0].where)
        else:
            yield pair
    if skipped:
        notices.append(
            f"left out {plural(len(skipped), 'gold document')} that nobody annotated or accepted: {_listed(skipped)}."
        )


def _listed(names: list[str]) -> str:
    return ", ".join(names[:_NAMED]) + (f" and {len(names) - _NAMED} more" if len(names) > _NAMED else "")


def each_once(documents: Iterable[Annotated], notices: list[str]) -> Iterator[Annotated]:
    """A document that is repeated whole, as one of the NCBI corpus is, counts once."""
    seen: dict[str, int] = {}
    repeated, name = [], ""
    for document in documents:
        if document.id is None:
            raise InputError(f"{document.place}: it has no id, as others do. Give it one, or say --by-position.")
        strings = document.quotes if document.has_strings else document.tokens or ()
        content = hash((document.text, *document.spans, *document.relations, "|".join(document.concepts), *strings))
        if document.id not in seen:
            seen[document.id] = content
            yield document
        elif seen[document.id] == content:
            repeated.append(document.id)
            name = document.source
        else:
            raise InputError(
                f"{document.place}: an earlier document has the id {show(document.id)} too, and differs from it. "
                "Give each its own id or, if both sides are in the same order, say --by-position."
            )
    if repeated:
        notices.append(f"{name} repeats {plural(len(repeated), 'document')}, counted once: {_listed(repeated)}.")


def _by_id(gold: Iterator[Annotated], predicted: Iterator[Annotated], notices: list[str]) -> Pairs:
    ahead: dict[str | None, Annotated] = {}
    put_off: dict[str | None, Annotated] = {}
    missing: list[str] = []
    is_used_up, count = False, 0

    def unpredicted(document: Annotated) -> tuple[Annotated, Annotated]:
        missing.extend([] if document.is_skipped else [str(document.id)])
        return document, Annotated(document.id, None, [], where=f"the missing prediction for {document.id}")

    def release() -> Pairs:
        yield from map(unpredicted, put_off.values())
        put_off.clear()

    for document in gold:
        while document.id not in ahead and not is_used_up:
            other = next(predicted, None)
            if other is None:
                is_used_up = True
            elif other.id in put_off:
                count += 1
                yield put_off.pop(other.id), other
            else:
                ahead[other.id] = other
                if len(ahead) > _LOOK_AHEAD:
                    break
        if document.id in ahead:
            count += 1
            yield document, ahead.pop(document.id)
        else:
            put_off[document.id] = document
            if is_used_up and (not ahead or count + len(ahead) <= _LOOK_AHEAD):
                yield from release()
    extra = [str(key) for key in ahead]
    for other in predicted:
        if other.id in put_off:
            count += 1
            yield put_off.pop(other.id), other
        else:
            extra.append(str(other.id))
    yield from release()
    if not count:
        raise InputError(
            f"no predicted document has the id of a gold one: gold has {show(missing[:3])}, and predicted has "
            f"{show(extra[:3])}. If both sides are in the same order, say --by-position."
        )
    if missing:
        notices.append(
            f"no prediction for {plural(len(missing), 'gold document')}, counted as missed: {_listed(missing)}."
        )
    if extra:
        notices.append(f"ignored {plural(len(extra), 'predicted document')} without gold: {_listed(extra)}.")


class _Queue:
    """Documents, of which the next can be looked at."""

    def __init__(self, documents: Iterator[Annotated]) -> None:
        self._documents = documents
        self.next = next(documents, None)

    def take(self) -> Annotated:
        taken, self.next = self.next, next(self._documents, None)
        assert taken is not None
        return taken

    def count_left(self) -> int:
        return 0 if self.next is None else 1 + sum(1 for _ in self._documents)


def _by_position(gold: Iterator[Annotated], predicted: Iterator[Annotated], *names: str) -> Pairs:
    count, queues = 0, (_Queue(gold), _Queue(predicted))
    while queues[0].next and queues[1].next:
        ours, theirs = queues[0].take(), queues[1].take()
        count += 1
        yield _filling(ours, queues[0], theirs), _filling(theirs, queues[1], ours)
    if queues[0].next or queues[1].next:
        sizes = [count + queue.count_left() for queue in queues]
        raise InputError(
            f"{names[0]} has {plural(sizes[0], 'document')}, but {names[1]} has {sizes[1]}. Unless both sides have "
            "ids, they pair by position; gold is never shortened to fit."
        )


def _filling(sentence: Annotated, following: _Queue, other: Annotated) -> Annotated:
    """A column file's sentence, with those after it if the other side's text goes on with them."""
    if not sentence.is_sentence or other.text is None:
        return sentence
    letters, words = squeezed(other.text), squeezed("".join(sentence.tokens or ()))
    if not letters.startswith(words):
        return sentence
    sentences, at = [sentence], len(words)
    while at < len(letters) and following.next:
        words = squeezed("".join(following.next.tokens or ()))
        if not letters.startswith(words, at):
            break
        sentences.append(following.take())
        at += len(words)
    if len(sentences) == 1:
        return sentence
    from biotester.spans.formats.columns import joined

    return joined(sentences)
