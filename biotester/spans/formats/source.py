"""A file or folder of spans, and how the user asked for it to be read."""

from dataclasses import dataclass, field

from biotester.core.paths import Encoding, StrPath
from biotester.files.text import display_name


@dataclass
class Source:
    path: StrPath
    #: `gold`, `predicted` or `input`, with which its flags start.
    side: str
    format: str | None = None
    offsets: str | None = None
    #: A key of JSON, or a spaCy span group.
    key: str | None = None
    column: int | str | None = None
    scheme: str = "lenient"
    encoding: Encoding = None
    #: Whether brat documents are named with their subfolders even if they need not be.
    full_names: bool = False
    #: The id and the file of each document to read, if that is only a part of a folder of brat.
    files: list[tuple[str, str]] | None = None
    notices: list[str] = field(default_factory=list)

    @property
    def name(self) -> str:
        return display_name(self.path)
