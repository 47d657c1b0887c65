"""Notices, which record all that a run has to tell its user, and the functions that declare their kinds."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Literal, SupportsInt

from biotester.core.errors import InputError, plural

#: A `public` notice may be published, less its place and quote. A `private` one may hold the text anywhere in its
#: words. A `console` one is about how the run went, and is in no report or saved run.
Audience = Literal["public", "private", "console"]

#: This holds every kind that an imported module has declared, by its name.
DECLARED: dict[str, "NoticeKind"] = {}


@dataclass(frozen=True)
class NoticeKind:
    """A kind of notice, as `remark` and `refusal` return it. Calling it makes a notice of this kind."""

    name: str
    text: str
    noun: str = ""
    advice: str = ""
    once_allowed: str = ""
    audience: Audience = "public"

    @property
    def is_refusal(self) -> bool:
        return bool(self.once_allowed)

    def __call__(self, count: SupportsInt = 1, /, *, place: str = "", quote: str = "", **details: object) -> "Notice":
        return Notice(self, int(count), tuple((name, str(details[name])) for name in sorted(details)), place, quote)


def remark(name: str, text: str, noun: str = "", *, audience: Audience = "public") -> NoticeKind:
    """Declare a kind of notice that says what a run did. Call the kind to make a [`Notice`][biotester.Notice].

    Args:
        name: What the manual and saved runs call it.
        text: Its sentence. `{count}` stands for the count with its noun, and any other field for a detail.
        noun: What is counted, in the singular.
        audience: `public`; `private` if a detail may quote the text; or `console` to keep it out of every report.

    Examples:
        >>> blank = remark("blank-lines", "{side}: skipped {count}.", "blank line")
        >>> str(blank(2, side="gold", place="line 7"))
        'gold: skipped 2 blank lines. First at line 7.'
    """
    DECLARED[name] = NoticeKind(name, text, noun, audience=audience)
    return DECLARED[name]


def refusal(name: str, text: str, noun: str = "", *, advice: str, once_allowed: str) -> NoticeKind:
    """Declare a kind of notice that stops a run, unless `--allow` names it.

    Args:
        name: What `--allow` takes.
        text: The sentence that says what was found, as for [`remark`][biotester.remark].
        noun: What is counted, in the singular.
        advice: The sentence that says how to get the right number.
        once_allowed: The sentence that says what the run does if it goes on.

    Examples:
        >>> cut = refusal("cut-off", "{count} ended early.", "answer", advice="Ask again.", once_allowed="They stand.")
        >>> str(cut(3))
        '3 answers ended early. They stand.'
    """
    DECLARED[name] = NoticeKind(name, text, noun, advice, once_allowed)
    return DECLARED[name]


@dataclass(frozen=True)
class Notice:
    """Something that the reader of the scores should know. `str` gives its sentences.

    Attributes:
        kind: What [`remark`][biotester.remark] or [`refusal`][biotester.refusal] declared.
        count: How often it happened.
        details: The names and values of the other fields of its sentence. Notices add up if these and the kind agree.
        place: Where it first happened. This may name a document, so pages and saved runs leave it out.
        quote: What stood there, which they leave out too.

    Examples:
        >>> notice = remark("odd-words", "found {count}.", "odd word")(place="line 3", quote="'Orsk'")
        >>> notice.count, str(notice)
        (1, "found 1 odd word. First at line 3: 'Orsk'.")
    """

    kind: NoticeKind
    count: int = 1
    details: tuple[tuple[str, str], ...] = ()
    place: str = ""
    quote: str = ""

    def _filled(self, text: str) -> str:
        return text.format(count=plural(self.count, self.kind.noun), **dict(self.details))

    def _finding(self) -> str:
        first = ": ".join(filter(None, (f" First at {self.place}" if self.place else " First", self.quote)))
        return self._filled(self.kind.text) + (f"{first}." if self.place or self.quote else "")

    def __str__(self) -> str:
        return " ".join(filter(None, (self._finding(), self._filled(self.kind.once_allowed))))

    def as_error(self) -> InputError:
        way_on = f"Or go on with --allow {self.kind.name}. {self._filled(self.kind.once_allowed)}"
        return InputError(f"{self._finding()} {self._filled(self.kind.advice)} {way_on}")


#: A plain string from a plug-in, from a user's rules or from an earlier release's saved run may quote anything.
FREE_TEXT = NoticeKind("free-text", "{text}", audience="private")
#: These are the lines of `Collector.log`.
LOG = NoticeKind("log", "{text}", audience="console")
LEFT_OUT = remark("left-out", "left out {count} that may quote the text. --keep-errors shows them.", "notice")


class Notices:
    """Notices, added up by kind and details. Their order does not depend on how the work was split."""

    def __init__(self, notices: Iterable[Notice | str] = ()) -> None:
        self._by_key: dict[tuple[str, tuple[tuple[str, str], ...]], Notice] = {}
        if notices:
            self.add(*notices)

    def add(self, *notices: Notice | str) -> None:
        """Add notices. One whose count is 0 says nothing, and is dropped."""
        for entry in notices:
            notice = entry if isinstance(entry, Notice) else FREE_TEXT(text=entry)
            key = notice.kind.name, notice.details
            if (first := self._by_key.get(key)) is None:
                if notice.count:
                    self._by_key[key] = notice
            elif first.kind.noun:
                self._by_key[key] = Notice(first.kind, first.count + notice.count, key[1], first.place, first.quote)

    def __iter__(self) -> Iterator[Notice]:
        def order(notice: Notice) -> tuple[object, ...]:
            details = notice.details if notice.kind.audience == "public" else ()
            return not notice.kind.is_refusal, notice.kind.name, details

        return iter(sorted(self._by_key.values(), key=order))

    def __bool__(self) -> bool:
        return bool(self._by_key)

    def find(self, kind: NoticeKind, **details: object) -> Notice | None:
        """Return the first notice of this kind that has these details."""
        wanted = {(name, str(value)) for name, value in details.items()}
        return next((notice for notice in self if notice.kind == kind and wanted <= set(notice.details)), None)

    def texts(self) -> list[str]:
        """Return the sentences that a report shows."""
        return [str(notice) for notice in self if notice.kind.audience != "console"]

    def without_text(self) -> "Notices":
        """Return what may be published: nothing in it quotes the text or names a document."""
        public = (replace(notice, place="", quote="") for notice in self if notice.kind.audience == "public")
        return Notices([*public, LEFT_OUT(sum(notice.kind.audience == "private" for notice in self))])
