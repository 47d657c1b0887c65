"""Notices that count something in a file, and so add up over its pieces."""

from collections.abc import Iterable
from typing import Self

from biotester.core.errors import plural


class Counted(str):
    """`before` and `noun` say which notice it is; `after` may name the first case. Without a noun it shows no count."""

    parts: tuple[str, int, str, str]

    def __new__(cls, before: str, count: int, noun: str, after: str) -> Self:
        notice = super().__new__(cls, f"{before}{plural(count, noun) if noun else ''}{after}")
        notice.parts = before, count, noun, after
        return notice

    def __reduce__(self) -> tuple[type[Self], tuple[object, ...]]:
        return type(self), self.parts


def added_up(notices: Iterable[str]) -> list[str]:
    """For those of a file's pieces in turn. The order does not depend on where the file was cut."""
    plain: dict[str, None] = {}
    counted: dict[tuple[str, str], Counted] = {}
    for notice in notices:
        if not isinstance(notice, Counted):
            plain[notice] = None
            continue
        before, count, noun, after = notice.parts
        if (before, noun) in counted:
            _, earlier, _, after = counted[before, noun].parts
            count += earlier
        counted[before, noun] = Counted(before, count, noun, after)
    return [*plain, *(counted[key] for key in sorted(counted))]
