"""Reading plain or compressed text in whole lines."""

import codecs
import io
import os
import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import IO, Any

from biotester.core.errors import InputError
from biotester.core.paths import Encoding, StrPath
from biotester.files.encodings import advice_for, encoding_of

BLOCK_BYTES = 1 << 19
MAX_LINE_BYTES = 64 << 20
#: An archive whose content is held in memory may unpack to this many bytes.
MAX_UNPACKED_BYTES = 16 << 30
#: Once it has unpacked to more than the allowance, it may unpack to only so many times its own size.
MAX_PACKING_RATIO = 200
PACKING_ALLOWANCE = 64 << 20
#: A pipe that must be read twice is held in memory, up to this many bytes.
MAX_PIPED_BYTES = 1 << 30
#: A file with one of these suffixes is unpacked as it is read.
ARCHIVE_SUFFIXES = (".gz", ".bz2", ".xz", ".zip")
_ARCHIVE_START = re.compile(
    rb"(?P<gz>\x1f\x8b\x08)|(?P<bz2>BZh[1-9]1AY&SY)|(?P<xz>\xfd7zXZ\0)|(?P<zip>PK\x03\x04)|(?P<zst>\x28\xb5\x2f\xfd)"
    rb"|(?P<tar>.{257}ustar[\0 ])",
    re.DOTALL,
)
#: These are the first bytes of files that hold no text, each with what such a file is and what to do about it.
_NOT_TEXT = {
    b"PAR1\x15": "is Parquet, which is read only as a table or JSON Lines, from an unpacked file named .parquet",
    b"\xd0\xcf\x11\xe0": "is an .xls workbook or another old Office file, which is not read. Save it as .xlsx or CSV",
    b"ARROW1\0": "is an Arrow or Feather file, which is not read. Write it as Parquet",
    b"\xff\xff\xff\xff": "is an Arrow stream, which is not read. Write it as Parquet",
    b"\x93NUMPY": "is an array of NumPy's, which is not read. Load it in Python, or write it as CSV",
    b"\x89HDF\r\n": "is HDF5, which is not read. Write it as Parquet or CSV",
    b"SQLite format 3\0": "is an SQLite database, which is not read. Export the table as CSV",
    b"%PDF-": "is a PDF, which is not read",
    **{
        bytes([0x80, protocol]): "is a pickle, which is never read. Load it in Python, or write it as Parquet or JSON"
        for protocol in (2, 3, 4, 5)
    },
}
_WIDE_MARKS = {codecs.BOM_UTF32_LE: "utf-32", codecs.BOM_UTF16_LE: "utf-16", codecs.BOM_UTF16_BE: "utf-16"}


@dataclass(frozen=True)
class Piece(os.PathLike[str]):
    """Whole lines of a plain file, between two offsets. Readers take it in place of the file's path."""

    path: StrPath
    start: int
    stop: int
    first_line: int

    def __fspath__(self) -> str:
        return os.fspath(self.path)

    __str__ = __fspath__


@dataclass(frozen=True)
class _ReadPipe(os.PathLike[str]):
    """All that a pipe has given. Readers take it in place of the pipe's path, as often as they like."""

    path: StrPath
    content: bytes = field(repr=False)

    def __fspath__(self) -> str:
        return os.fspath(self.path)

    __str__ = __fspath__


def first_line_of(path: StrPath) -> int:
    return path.first_line if isinstance(path, Piece) else 1


def display_name(path: StrPath) -> str:
    """Return how a message names a file."""
    return "standard input" if os.fspath(path) == "-" else os.fspath(path)


def plain_suffix(path: StrPath) -> str:
    """Return the suffix that says what a file holds, such as `.jsonl` for `a.JSONL.gz`."""
    name = Path(os.fspath(path).lower())
    return Path(name.stem).suffix if name.suffix in ARCHIVE_SUFFIXES else name.suffix


def content_suffix(path: StrPath) -> str:
    """Return what `plain_suffix` does, except that a zip archive gives the suffix of the file within it."""
    if os.fspath(path).lower().endswith(".zip") and os.path.isfile(path):
        with ExitStack() as stack:
            return plain_suffix(_open(path, stack, None)[1].name) or plain_suffix(path)
    return plain_suffix(path)


def companions_of(path: StrPath) -> list[str]:
    """Return the files that are read along with this one: the other standoff files of its name, if they exist."""
    stem = Path(path)
    suffixes = {".ann": (".txt",), ".a1": (".a2", ".txt"), ".a2": (".a1", ".txt")}.get(plain_suffix(path), ())
    if not suffixes:
        return []
    stem = (stem.with_suffix("") if stem.suffix.lower() in ARCHIVE_SUFFIXES else stem).with_suffix("")
    names = (f"{stem}{spelling}" for suffix in suffixes for spelling in (suffix, suffix.upper()))
    return list(filter(os.path.exists, names))


def is_litter(name: str) -> bool:
    """Return whether this is a file that macOS or Windows leaves in folders, and so in the archives made of them."""
    *folders, file = name.split("/")
    return "__MACOSX" in folders or file in (".DS_Store", "Thumbs.db", "desktop.ini") or file.startswith("._")


class _CountingPipe(io.RawIOBase):
    """A pipe that can tell how much of it has been read."""

    def __init__(self, pipe: IO[bytes]) -> None:
        self._pipe, self._position = pipe, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._pipe.read(len(buffer))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)

    def tell(self) -> int:
        return self._position


def _only_member(raw: IO[bytes], name: str, stack: ExitStack, max_bytes: int | None) -> IO[bytes]:
    import zipfile

    try:
        archive = stack.enter_context(zipfile.ZipFile(raw))
        members = [member for member in archive.infolist() if not member.is_dir() and not is_litter(member.filename)]
        if len(members) != 1:
            found = ", ".join(member.filename for member in members[:5]) or "nothing"
            raise InputError(f"{name}: a zip archive must hold exactly one file, but this holds {found}.")
        check_unpacked_size(name, members[0].file_size, members[0].compress_size, max_bytes)
        return stack.enter_context(archive.open(members[0]))
    except (zipfile.BadZipFile, RuntimeError, NotImplementedError) as error:
        raise InputError(f"{name}: the archive is cut, damaged or locked ({error}). Make it again.") from error


def check_unpacked_size(name: str, unpacked: int, packed: int, max_bytes: int | None = MAX_UNPACKED_BYTES) -> None:
    """Raise InputError if an archive of `packed` bytes unpacks to more than the limits allow."""
    if max_bytes is not None and unpacked > max_bytes:
        raise InputError(f"{name}: it unpacks to more than the limit of {max_bytes >> 20} MiB.")
    if max_bytes is not None and unpacked > max(PACKING_ALLOWANCE, MAX_PACKING_RATIO * packed):
        raise InputError(f"{name}: it unpacks to more than the limit of {MAX_PACKING_RATIO} times its size.")


def _open_raw(path: StrPath, stack: ExitStack) -> IO[bytes]:
    if isinstance(path, _ReadPipe):
        return io.BufferedReader(io.BytesIO(path.content))
    if os.fspath(path) == "-" and sys.stdin is None:
        raise InputError("standard input is closed. Name a file.")
    try:
        return sys.stdin.buffer if os.fspath(path) == "-" else stack.enter_context(open(path, "rb"))
    except OSError as error:
        raise InputError(f"{display_name(path)}: cannot be read ({error.strerror}). Check the path.") from error


def _open(path: StrPath, stack: ExitStack, max_bytes: int | None) -> tuple[IO[bytes], IO[bytes]]:
    """Open a file, and return its raw stream and the stream of its unpacked content."""
    name = display_name(path)
    raw: Any = _open_raw(path, stack)
    suffix = os.path.splitext(name)[1].lower()
    if suffix == ".zip":
        return raw, _only_member(raw, name, stack, max_bytes)
    module = {".gz": "isal.igzip", ".bz2": "bz2", ".xz": "lzma"}.get(suffix)
    if module is None and hasattr(raw, "peek") and raw.peek(2)[:2] == b"\x1f\x8b":
        module = "isal.igzip"  # A pipe has no suffix to go by.
    if module and not raw.seekable():
        raw = _CountingPipe(raw)
    unpacked: IO[bytes] = stack.enter_context(import_module(module).open(raw)) if module else raw
    return raw, unpacked


def read_chunks(
    path: StrPath, encoding: Encoding = None, size: int = BLOCK_BYTES, max_bytes: int | None = MAX_UNPACKED_BYTES
) -> Iterator[bytes]:
    """Yield a file's content, unpacked, in UTF-8 and without a BOM. It is decoded only if an `encoding` applies."""
    encoding = encoding_of(path, encoding)
    name, start = display_name(path), True
    with ExitStack() as stack:
        raw, stream = _open(path, stack, max_bytes)
        packed, total, left = stream is not raw, 0, sys.maxsize
        if isinstance(path, Piece):
            start, left = not stream.seek(path.start), path.stop - path.start
        decoder = codecs.getincrementaldecoder(encoding)() if encoding else None
        line = 1
        while True:
            try:
                data = stream.read(min(size, left))
                left -= len(data)
                if start:
                    _check_is_text(data, name, is_nested=packed)
                chunk = decoder.decode(data, not data).encode() if decoder else data
            except UnicodeError as error:
                if isinstance(error, UnicodeDecodeError):
                    line += error.object[: error.start].decode(error.encoding, "replace").count("\n")
                raise InputError(
                    f"{name}, line {line}: not {encoding} text. Name its own encoding with --encoding {path}=NAME."
                ) from error
            except (InputError, MemoryError):
                raise
            except Exception as error:
                if not packed and not isinstance(error, OSError):
                    raise
                line = _readable_lines(path) + 1 if packed and Path(path).is_file() else line
                raise InputError(
                    f"{name}, after line {line - 1}: the file is cut or damaged ({error}). Make or copy it again."
                ) from error
            if not data and not chunk:  # A decoder may hold some text back until the end.
                return
            if start and not decoder and (wide := next(filter(data.startswith, _WIDE_MARKS), None)):
                found = f"{name} starts with the byte-order mark of {_WIDE_MARKS[wide].upper()}"
                raise InputError(f"{found}. {advice_for(path, _WIDE_MARKS[wide])}.")
            if packed:
                total += len(data)
                check_unpacked_size(name, total, raw.tell(), max_bytes)
            if decoder or (packed and not raw.seekable()):
                line += chunk.count(b"\n")
            yield chunk.removeprefix(codecs.BOM_UTF8) if start else chunk
            start = False


def _check_is_text(start: bytes, name: str, *, is_nested: bool) -> None:
    if archive := _ARCHIVE_START.match(start):
        raise InputError(_packed_otherwise(name, str(archive.lastgroup), is_nested=is_nested))
    if mark := next(filter(start.startswith, _NOT_TEXT), None):
        raise InputError(f"{name} {_NOT_TEXT[mark]}.")


def _packed_otherwise(name: str, kind: str, *, is_nested: bool) -> str:
    if is_nested:
        return f"{name}: it holds another archive, of the kind {kind}. Pack the table or the text itself, just once."
    if name.lower().endswith((".xlsx", ".xlsm", ".ods", ".numbers")):
        return f"{name} is a workbook. Only a table can be one, and only as .xlsx. Save it as that, or as text."
    advice = f"Name it .{kind}" if f".{kind}" in ARCHIVE_SUFFIXES else "Unpack it"
    workbook = " If it is a workbook, name it .xlsx." if kind == "zip" else ""
    return f"{name}: it is no text, but an archive of the kind {kind}. {advice}.{workbook}"


def _readable_lines(path: StrPath) -> int:
    """Return how many lines of a damaged archive can be read. Reads are small, as a failed one loses all it held."""
    lines = 0
    with suppress(Exception), ExitStack() as stack:
        stream: Any = _open(path, stack, None)[1]
        while data := stream.read1(1024):
            lines += data.count(b"\n")
    return lines


def read_blocks(
    path: StrPath,
    encoding: Encoding = None,
    *,
    lone_cr: bool = False,
    size: int = BLOCK_BYTES,
    max_bytes: int | None = MAX_UNPACKED_BYTES,
) -> Iterator[bytes]:
    """Yield runs of whole lines, each line ending in LF.

    CRLF always ends a line. CR alone does so if `lone_cr` is set, or if the file starts without any LF.
    """
    # The parts of a line that has not ended are joined only once, so a long line takes linear time.
    unfinished, length, is_first = list[bytes](), 0, True
    for chunk in read_chunks(path, encoding, size, max_bytes):
        if is_first:
            lone_cr, is_first = lone_cr or (b"\n" not in chunk and b"\r" in chunk[:-1]), False
        cut = chunk.rfind(b"\n") + 1
        if lone_cr and b"\r" in chunk:  # A last CR ends no line yet, since its LF may be in the next chunk.
            cut = max(cut, chunk.rstrip(b"\r").rfind(b"\r") + 1)
        if cut:
            block = b"".join((*unfinished, memoryview(chunk)[:cut]))
            yield _unix_lines(block, lone_cr) if b"\r" in block else block
            unfinished, length = [], 0
        unfinished.append(chunk[cut:])
        length += len(chunk) - cut
        if length > MAX_LINE_BYTES:
            raise InputError(f"{display_name(path)}: a line is longer than the limit of {MAX_LINE_BYTES >> 20} MiB.")
    if length:
        yield _unix_lines(b"".join((*unfinished, b"\n")), lone_cr)


def _unix_lines(data: bytes, lone_cr: bool) -> bytes:
    data = data.replace(b"\r\n", b"\n")
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n")  # CR CR LF is CRLF converted twice, not a blank line.
    return data.replace(b"\r", b"\n") if lone_cr else data


def decode(data: bytes, path: StrPath, first_line: int = 1) -> str:
    """Return the text of UTF-8 that starts on `first_line` of a file, or raise InputError with its place."""
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        line = first_line + data.count(b"\n", 0, error.start)
        found = f"the byte 0x{data[error.start]:02x}"
        raise InputError(f"{display_name(path)}, line {line}: {found} is not UTF-8. {advice_for(path)}.") from error


def read_text(path: StrPath, encoding: Encoding = None) -> str:
    """Return a whole file's text, with its line ends as they are."""
    return decode(b"".join(read_chunks(path, encoding, size=1 << 16)), path)


def read_lines(path: StrPath, encoding: Encoding = None, *, streamed: bool = False) -> Iterator[tuple[int, str]]:
    """Yield each line of a text file with its number, counted from 1, and without its line end.

    Args:
        path: A plain or compressed file, or `-` for standard input.
        encoding: Its encoding, if it is not UTF-8; or the `encoding` that a command was given, with `FILE=NAME` in it.
        streamed: Say so if the lines are not all held in memory. An archive may then unpack to any size.

    Raises:
        InputError: If the file cannot be read or decoded.

    Examples:
        >>> next(read_lines("fixtures/segments/news.conll"))
        (1, 'Ada NNP B-PER')
    """
    number = first_line_of(path)
    for block in read_blocks(path, encoding, max_bytes=None if streamed else MAX_UNPACKED_BYTES):
        lines = decode(block, path, number).split("\n")
        lines.pop()
        yield from enumerate(lines, number)
        number += len(lines)


def _is_pipe(path: StrPath) -> bool:
    return os.fspath(path) == "-" or Path(path).is_fifo() or Path(path).is_char_device()


def rereadable(path: StrPath) -> StrPath:
    """Return a path that the readers can read more than once. If it names a pipe, all of that is held in memory."""
    if not _is_pipe(path):
        return path
    with ExitStack() as stack:
        pipe, content = _open_raw(path, stack), bytearray()
        while data := pipe.read(BLOCK_BYTES):
            content += data
            if len(content) > MAX_PIPED_BYTES:
                limit = f"the limit of {MAX_PIPED_BYTES >> 20} MiB for a pipe"
                raise InputError(f"{display_name(path)} gives more than {limit}. Save it as a file.")
    return _ReadPipe(path, bytes(content))


def check_rereadable(path: StrPath) -> None:
    """Raise InputError if the path names a pipe, which cannot be read twice."""
    if _is_pipe(path):
        raise InputError(
            f"{display_name(path)} must be read more than once here, so it cannot be a pipe. Save it first."
        )
