"""PubTator: for each document a title, an abstract, and rows of mentions and relations."""

import re
from collections.abc import Iterator

from biotester.core.errors import InputError, show
from biotester.files.text import decode, read_blocks
from biotester.spans.annotated import Annotated, Link
from biotester.spans.formats.source import Source

TEXT_LINE = re.compile(r"([^|\t]+)\|([ta])\|(.*)", re.S)
_OFFSET = re.compile(r" *-?\d{1,18} *")


class _Numbers(dict[str, int]):
    """Offsets repeat, and looking one up is quicker than parsing it."""

    def __missing__(self, text: str) -> int:
        number = int(text)
        if len(self) < 100_000:
            self[text] = number
        return number


_number = _Numbers().__getitem__


def read(source: Source) -> Iterator[Annotated]:
    name = source.name
    #: Rows without a text may stand in any order, as when two systems' files are joined.
    textless: dict[str, _Draft] = {}
    for number, paragraph in _paragraphs(source):
        if document := _plain_document(paragraph, name, number):
            yield document
            continue
        draft = None
        for line_number, line in enumerate(paragraph.split("\n"), number):
            if not line.strip():
                continue
            text = TEXT_LINE.fullmatch(line)
            key = (text[1] if text else line.partition("\t")[0]).strip()
            if draft and (draft.key != key or (text and text[2] in draft.texts)):
                yield draft.document()
                draft = None
            if text:
                draft = draft or _Draft(key, name, line_number)
                draft.texts[text[2]] = text[3]
            else:
                (draft or textless.setdefault(key, _Draft(key, name, line_number))).add(line, line_number)
        if draft:
            yield draft.document()
    yield from (draft.document() for draft in textless.values())


def _paragraphs(source: Source) -> Iterator[tuple[int, str]]:
    """The runs of lines between blank ones, each with its first line's number."""
    number, pending, line = 1, list[str](), 1
    for block in read_blocks(source.path, source.encoding):
        text = decode(block, source.path, line)
        line += text.count("\n")
        pending.append(text)
        if "\n\n" in text:
            *paragraphs, rest = "".join(pending).split("\n\n")
            pending = [rest]
            for paragraph in paragraphs:
                yield number, paragraph
                number += paragraph.count("\n") + 2
    yield number, "".join(pending)


def _plain_document(paragraph: str, name: str, number: int) -> Annotated | None:
    """Most are a title, an abstract and mentions of equally many columns, which can be split all at once."""
    try:
        title, abstract, rows = paragraph.split("\n", 2)
        key, _, title = title.partition("|t|")
        cells, count = rows.replace("\n", "\t").split("\t"), rows.count("\n") + 1
        width = len(cells) // count
        is_plain = width >= 5 and len(cells) == width * count and cells[::width].count(key) == count
        if not (is_plain and abstract.startswith(f"{key}|a|") and key == key.strip()):
            return None
        types = cells[4::width]
        if not all(types) or " " in "".join(types):
            return None
        starts, ends = list(map(_number, cells[1::width])), list(map(_number, cells[2::width]))
    except ValueError:
        return None
    text, quotes = _joined(title, abstract[len(key) + 3 :]), cells[3::width]
    is_within = min(starts) >= 0 and min(ends) > 0 and max(ends) <= len(text) and all(quotes)
    return Annotated(
        key,
        text,
        list(zip(starts, ends, types, strict=True)),
        quotes,
        cells[5::width] if width > 5 else (),
        range(number + 2, number + 2 + count),
        name,
        f"line {number}",
        is_checked=is_within and [text[start:end] for start, end in zip(starts, ends, strict=True)] == quotes,
        relates_concepts=True,
    )


def _joined(title: str, abstract: str) -> str:
    return f"{title} {abstract}" if abstract else title


class _Draft:
    """A document that is read line by line."""

    def __init__(self, key: str, name: str, number: int) -> None:
        self.key, self.texts = key, dict[str, str]()
        self._quotes, self._concepts, self._lines, self._relations = (
            list[str | None](),
            list[str](),
            list[int](),
            list[Link](),
        )
        self._document = Annotated(key, None, [], self._quotes, self._concepts, self._lines, name, f"line {number}")

    def add(self, line: str, number: int) -> None:
        cells = [cell.strip() for cell in line.rstrip().split("\t")]
        has_offset = [bool(_OFFSET.fullmatch(cell)) for cell in cells[1:3]]
        if len(cells) >= 5 and all(has_offset) and cells[4]:
            self._document.spans.append((int(cells[1]), int(cells[2]), cells[4]))
            self._quotes.append(cells[3] or None)
            self._concepts.append("".join(cells[5:6]))
            self._lines.append(number)
        elif len(cells) in (4, 5) and not has_offset[0] and all(cells[:4]) and cells[1][0].isalpha():
            self._relations.append(Link(*cells[1:4]))
        else:
            raise InputError(
                f"{self._document.source}, line {number}: {show(line)} is no line of PubTator. With tabs between, a "
                "mention has an id, a start, an end, a text and a type; a relation has an id, a type and two concepts."
            )

    def document(self) -> Annotated:
        document = self._document
        document.text = _joined(self.texts.get("t", ""), self.texts.get("a", "")) if self.texts else None
        document.relations, document.relates_concepts = self._relations, True
        return document
