"""Concept ids, as corpora write them."""

import re

#: tmVar writes one variant as `p|SUB|V|1763|M`, perhaps after a prefix.
_VARIANT = re.compile(r"(\w+:)?([pcgr]\||\w*\|(SUB|DEL|INS|INDEL|DUP|FS|Allele)\|)")


def is_variant(name: str) -> bool:
    return _VARIANT.match(name) is not None


def concept_ids(written: str, *, as_written: bool = False) -> list[str]:
    """Split a field into concept ids: `A|B`, `A,B` and `A;B` are two ids, `-1` is none, and `MESH:D1` is `D1`.

    Tabs separate ids that were given as a list.
    """
    if not written:
        return []
    names: list[str] = []
    for group in re.split("[\t;]", written):
        first = len(names)
        for part in map(str.strip, group.split(",")):
            if is_variant(part):
                names.append(part)
            elif "|" in part and len(names) > first and is_variant(names[-1]):  # The comma is within a variant's id.
                names[-1] += f",{part}"
            else:
                names += map(str.strip, part.split("|"))
    return [name if as_written else plain_id(name) for name in names if plain_id(name) not in ("", "-", "-1")]


def plain_id(name: str) -> str:
    return name[5:] if name[:5].upper() == "MESH:" else name
