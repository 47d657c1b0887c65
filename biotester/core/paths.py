"""Naming files, and writing them whole or not at all."""

import io
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, cast

from biotester.core.errors import InputError

StrPath = str | os.PathLike[str]
#: A name for every file, `FILE=NAME` for one, a list of those, or names by file.
Encoding = str | Sequence[str] | Mapping[str, str] | None


def draft_beside(target: Path) -> Path:
    return target.with_name(f".{target.name[:40]}.{os.urandom(4).hex()}.part")


def is_stream(path: StrPath) -> bool:
    """A device, a pipe, or a descriptor's name, behind which the shell may have opened a log. None may be replaced."""
    is_descriptor = re.fullmatch(r"/dev/(stdout|stderr|fd/\d+)|/proc/self/fd/\d+", os.path.abspath(path))
    return bool(is_descriptor) or (os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path))


@contextmanager
def atomic_bytes(path: StrPath) -> Iterator[IO[bytes]]:
    """A stream whose content replaces `path` only if the block ends well."""
    try:
        if is_stream(path):
            with open(path, "ab") as stream:
                yield stream
            return
        target = Path(os.path.realpath(path))
        draft = draft_beside(target)
        try:
            with open(draft, "xb") as stream:
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({error.strerror}).") from error


@contextmanager
def atomic_text(path: StrPath) -> Iterator[IO[str]]:
    """As `atomic_bytes`, for UTF-8 text, which is compressed if the name ends in `.gz`."""
    import gzip

    with atomic_bytes(path) as stream, ExitStack() as stack:
        if os.fspath(path).lower().endswith(".gz"):
            stream = cast(IO[bytes], stack.enter_context(gzip.GzipFile("", "wb", 6, stream, mtime=0)))
        text = io.TextIOWrapper(stream, encoding="utf-8", errors="backslashreplace", newline="")
        try:
            yield text
        finally:
            text.detach()


def write_text(path: StrPath, text: str) -> None:
    with atomic_text(path) as out:
        out.write(text)
