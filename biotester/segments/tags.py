"""Tags as small integers, each with a prefix and a type."""

import re
from collections.abc import Iterable

import numpy as np

from biotester.core.arrays import Array
from biotester.core.errors import InputError, show
from biotester.core.test_discrete import NULL_LABEL as NULL_LABEL
from biotester.core.test_discrete import check_label

PREFIXES = "OBIESLU"
OUTSIDE, BEGIN, INSIDE, END, SINGLE, LAST, UNIT = range(len(PREFIXES))

#: The id that follows every sentence in an array of tags. It behaves as O does.
BREAK = 0
UNTYPED = "_"
#: What the type of `B-O` is called, to keep it apart from the null label.
TYPE_NAMED_O = "O (type)"
MAX_TAGS = 100_000

_TAG = re.compile(r"[Oo]|[BIESLUbieslu](?:-[^\s\x00-\x1f](?:[^\x00-\x1f]*[^\s\x00-\x1f])?)?")
_SCHEME_PREFIXES = {"iob1": "OBI", "iob2": "OBI", "ioe1": "OIE", "ioe2": "OIE", "iobes": "OBIES", "bilou": "OBILU"}
SCHEMES = ("lenient", "lbj", *_SCHEME_PREFIXES)


def is_tag(text: str) -> bool:
    return _TAG.fullmatch(text) is not None


def scheme_named(scheme: str) -> str:
    if str(scheme).lower() not in SCHEMES:
        raise InputError(f"{show(scheme)} is no scheme. The schemes are {', '.join(SCHEMES)}.")
    return scheme.lower()


class Labels:
    """Numbers labels as they come. Ids start at 1."""

    def __init__(self) -> None:
        self.ids: dict[object, int] = {}
        self.names = [""]

    def id_of(self, label: object) -> int:
        """The id of a label, which is checked the first time. The error does not say where it stood."""
        known = self.ids.get(label) if isinstance(label, str) else None
        if known is None:
            known = self._admit(label)
            self.ids[label] = known
        return known

    def _admit(self, label: object) -> int:
        check_label(label)
        self.names.append(str(label))
        return len(self.names) - 1


class TagSet(Labels):
    """The tags seen so far. Type 0 is that of O and of sentence breaks."""

    def __init__(self, scheme: str = "lenient", *, raw: bool = False, outside: Iterable[str] = ()) -> None:
        super().__init__()
        self.scheme = scheme_named(scheme)
        self.raw = raw
        self.names = ["O", "O"]
        self.ids = dict.fromkeys(("O", *outside), 1)
        self.types = [NULL_LABEL]
        #: Under the lbj scheme, the tags that LBJ takes for O.
        self.foreign: set[int] = set()
        self._type_ids: dict[str, int] = {}
        self._prefix_of = [OUTSIDE, OUTSIDE]
        self._type_of = [0, 0]
        self._tables = np.empty(0), np.empty(0)

    def tables(self) -> tuple[Array, Array]:
        """The prefix and the type of each id."""
        if len(self._tables[0]) != len(self.names):
            self._tables = np.array(self._prefix_of, np.uint8), np.array(self._type_of, np.int32)
        return self._tables

    def type_id(self, kind: str) -> int:
        name = TYPE_NAMED_O if kind == NULL_LABEL else kind
        if name not in self._type_ids:
            self._type_ids[name] = len(self.types)
            self.types.append(name)
        return self._type_ids[name]

    def _admit(self, label: object) -> int:
        self._check(label)
        tag = str(label)
        if not self.raw and tag[0].islower() and self.scheme != "lbj":
            return self.id_of(tag[0].upper() + tag[1:])
        prefix, kind = ("B", tag) if self.raw else (tag[0].upper(), tag[2:] or UNTYPED)
        if prefix not in _SCHEME_PREFIXES.get(self.scheme, PREFIXES):
            raise InputError(
                f"{show(tag)} is no {self.scheme} tag, whose prefixes are {', '.join(_SCHEME_PREFIXES[self.scheme])}. "
                "Name the data's own scheme with --scheme, or leave it out to read any"
            )
        if self.scheme == "lbj" and not tag.startswith(("B-", "I-")):
            self.foreign.add(len(self.names))
            prefix = "O"
        self.names.append(tag)
        self._prefix_of.append(PREFIXES.index(prefix))
        self._type_of.append(0 if prefix == "O" else self.type_id(kind))
        return len(self.names) - 1

    def _check(self, label: object) -> None:
        if not isinstance(label, str):
            numeric = hasattr(label, "__index__") or isinstance(label, float)
            advice = "Turn class numbers into their names (id2label) first" if numeric else "Give each token one"
            raise InputError(f"{show(label)} is no tag: a tag is a string such as 'B-PER' or 'O'. {advice}")
        if not label:
            raise InputError("the tag is empty. Write O for a token outside every segment")
        if not self.raw and not is_tag(label):
            raise InputError(
                f"{show(label)} is no tag: a tag is O, or B, I, E, S, L or U with a hyphen and a type, as in B-PER. "
                "For labels without a prefix use conll -r, or --tester DiscreteTester"
            )
        if len(self.names) > MAX_TAGS:
            raise InputError(f"there are more distinct tags than the limit of {MAX_TAGS}. Check the columns")
