"""Anafora's directories as a parser of documents, a labeler and a classifier."""

import os
import re
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

from biotester.anafora.annotation import Annotations
from biotester.anafora.xmlfiles import read_annotations
from biotester.core.errors import InputError
from biotester.core.files import StrPath, decode, read_chunks
from biotester.core.interfaces import Classifier, Labeler, Parser

XML_NAME_REGEX = "[.]xml$"


class Document:
    """A folder of annotation files. `subfolder` is its path below the root, and `text` its raw text."""

    def __init__(
        self,
        name: str,
        folder: str,
        subfolder: str,
        files: list[str],
        text_path: str,
        pattern: re.Pattern[str],
        encoding: str | None,
    ) -> None:
        self.name = name
        self.folder = folder
        self.subfolder = subfolder
        self.files = files
        self.text_path = text_path
        self.pattern = pattern
        self.warnings: list[str] = []
        self._encoding = encoding

    @cached_property
    def text(self) -> str:
        return decode(b"".join(read_chunks(self.text_path, self._encoding)), self.text_path)

    def text_to_show(self) -> str:
        """The text for messages, which a missing or damaged file must not stop."""
        if not os.path.isfile(self.text_path):
            return ""
        with open(self.text_path, encoding=self._encoding or "utf-8-sig", errors="replace", newline="") as file:
            return file.read()

    def _asdict(self) -> dict[str, Any]:
        return {"name": self.name, "folder": self.folder, "text": self.text if os.path.isfile(self.text_path) else None}

    def __repr__(self) -> str:
        return f"Document({self.name!r})"


def existing_folder(path: StrPath) -> str:
    if not os.path.isdir(path):
        raise InputError(f"{os.fspath(path)}: there is no such directory. Check the path.")
    return os.fspath(path)


class AnaforaParser(Parser):
    """A Document for each folder that has no subfolders and holds a file whose name matches the regex.

    Raw text is the file named as the folder, in that folder or else in the flat directory `text`.
    """

    def __init__(
        self,
        source: StrPath,
        xml_name_regex: str = XML_NAME_REGEX,
        text: StrPath | None = None,
        *,
        encoding: str | None = None,
    ) -> None:
        self.source = existing_folder(source)
        self._text = existing_folder(text) if text else None
        self._encoding = encoding
        try:
            self._pattern = re.compile(xml_name_regex)
        except re.error as error:
            raise InputError(
                f"-x {xml_name_regex} is no regular expression ({error}). For *.xml, write [.]xml$"
            ) from error

    def __iter__(self) -> Iterator[Document]:
        notices: list[str] = []
        self.notices = notices
        return self.documents(notices.append)

    def documents(self, warn: Callable[[str], None]) -> Iterator[Document]:
        def refuse(error: OSError) -> None:
            raise InputError(f"{error.filename}: cannot be read ({error.strerror}).")

        for folder, subfolders, names in os.walk(self.source, onerror=refuse):
            subfolders.sort()
            files = sorted(filter(self._pattern.search, names))
            for link in (os.path.join(folder, name) for name in subfolders):
                if os.path.islink(link):
                    warn(f"{link}: skipped, for links to folders are not followed")
            if files and subfolders:
                warn(f"{folder}: skipped, for it holds subfolders ({subfolders[0]}) as well as XML files")
            elif files:
                name = os.path.basename(folder)
                name = os.path.basename(os.path.abspath(folder)) if name in (".", "..") else name
                text_path = os.path.join(self._text or folder, name)
                subfolder = os.path.relpath(folder, self.source)
                yield Document(name, folder, subfolder, files, text_path, self._pattern, self._encoding)


def _read_first(document: Document, folder: str, files: list[str], side: str) -> Annotations:
    if len(files) > 1:
        document.warnings.append(f"{document.name}: expected one {side} file, found {files}; using the first")
    return read_annotations(os.path.join(folder, files[0]))


class AnaforaReference(Labeler):
    """The annotations in a document's own folder."""

    def annotations(self, document: Document) -> Annotations:
        return _read_first(document, document.folder, document.files, "reference")


class AnaforaPredictions(Classifier):
    """The annotations stored for a document under another directory."""

    batch_size = 4  # small, so that workers get even shares

    def __init__(self, directory: StrPath) -> None:
        self._directory = existing_folder(directory)

    def annotations(self, document: Document) -> Annotations:
        folder, prefix = os.path.normpath(os.path.join(self._directory, document.subfolder)), document.name
        files = [
            name
            for name in (sorted(os.listdir(folder)) if os.path.isdir(folder) else ())
            if name.startswith(prefix) and name.endswith(".xml") and document.pattern.search(name)
            if not (prefix and name[len(prefix) :][:1].isalnum())  # doc10 is not doc1
        ]
        if files:
            return _read_first(document, folder, files, "predicted")
        document.warnings.append(f"{document.name}: no predicted file in {folder}; it is scored as empty")
        return Annotations(origin=NO_FILE)


#: The origin of the annotations of a document that has no predicted file.
NO_FILE = "-"
