"""PubTator: for each document a title, an abstract, and rows of mentions and relations."""

import re
from collections.abc import Iterator

from biotester.core.errors import InputError, show
from biotester.files.text import decode, first_line_of, read_blocks
from biotester.spans.annotated import Annotated, Link
from biotester.spans.formats.source import Source

_TEXT_LINE = re.compile(r"([^|\t]+)\|([ta])\|(.*)", re.S)
#: Small enough to stay in the processor's cache.
_BLOCK_BYTES = 1 << 16
_OFFSET = re.compile(r" *-?\d{1,18} *")


class _Offsets(dict[str, int]):
    """They repeat, and looking one up is quicker than parsing it."""

    def __missing__(self, text: str) -> int:
        if not text.isdecimal():
            raise ValueError(text)
        if len(self) < 100_000:
            self[text] = int(text)
        return int(text)


_offset = _Offsets().__getitem__


def read(source: Source) -> Iterator[Annotated]:
    name = source.name
    #: Rows without a text may stand in any order, as when two systems' files are joined.
    textless: dict[str, _Draft] = {}
    for number, paragraph in _paragraphs(source):
        if document := _plain_document(paragraph, name, number):
            yield document
            continue
        draft = None
        for line_number, line in enumerate(paragraph, number):
            if not line.strip():
                continue
            text = _TEXT_LINE.fullmatch(line)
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


def _paragraphs(source: Source) -> Iterator[tuple[int, list[str]]]:
    """The runs of lines between empty ones, each with its first line's number."""
    number, pending = first_line_of(source.path), list[str]()
    for block in read_blocks(source.path, source.encoding, size=_BLOCK_BYTES):
        lines, start = decode(block, source.path, number + len(pending)).split("\n"), 0
        # The last is no line, but what follows the block's last line end.
        while (end := lines.index("", start)) < len(lines) - 1:
            pending += lines[start:end]
            yield number, pending
            number, pending, start = number + len(pending) + 1, [], end + 1
        pending += lines[start:end]
    yield number, pending


def _plain_document(lines: list[str], name: str, number: int) -> Annotated | None:
    """Most are a title, an abstract and mentions of equally many columns, which can be split all at once."""
    if (count := len(lines) - 2) < 1:
        return None
    key, _, title = lines[0].partition("|t|")
    cells = "\t".join(lines[2:]).split("\t")
    width = len(cells) // count
    is_plain = width >= 5 and len(cells) == width * count and cells[::width].count(key) == count
    if not (is_plain and lines[1].startswith(f"{key}|a|") and key == key.strip()):
        return None
    text, quotes, types = _joined(title, lines[1][len(key) + 3 :]), cells[3::width], cells[4::width]
    try:
        spans = list(zip(map(_offset, cells[1::width]), map(_offset, cells[2::width]), types, strict=True))
    except ValueError:
        return None
    if not all(types) or " " in "".join(types):
        return None
    length = len(text)
    return Annotated(
        key,
        text,
        spans,  # type: ignore[arg-type]
        quotes,
        cells[5::width] if width > 5 else (),
        range(number + 2, number + 2 + count),
        name,
        f"line {number}",
        notes=("other columns",) if width > 6 else (),
        is_checked=all(quotes) and [text[start:end] for start, end, _ in spans if end <= length] == quotes,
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
            self._document.notes = self._document.notes or (("other columns",) if len(cells) > 6 else ())
        elif len(cells) in (4, 5) and not has_offset[0] and all(cells[:4]) and cells[1][0].isalpha():
            self._relations.append(Link(*cells[1:4]))
            self._document.notes = self._document.notes or (("other columns",) if len(cells) > 4 else ())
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
