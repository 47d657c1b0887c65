"""An organiser's SELECT query, wrapped for counting and for paging over a total order."""

import re

from biotester.core.errors import InputError

_IRI_STRING_OR_COMMENT = re.compile(
    r'''<[^<>"{}|^`\\\s]*>|"""(?:\\.|[^\\])*?"""|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\\.|#[^\n]*''', re.S
)
_PROLOGUE = re.compile(r"(?:\s*(?:PREFIX\s*[^\s:]*:|BASE)\s*<[^>]*>)*\s*(?=SELECT\b)", re.I)
_FROM = re.compile(r"(?<![?$\w:])FROM\s+(?:NAMED\s+)?(?:<[^>]*>|[^\s{]+)", re.I)
_USUAL_NAMES = (["?subject", "?predicate", "?object"], ["?s", "?p", "?o"])


class Query:
    def __init__(self, text: str) -> None:
        text = _IRI_STRING_OR_COMMENT.sub(lambda match: "" if match[0][0] == "#" else match[0], text)
        prologue = _PROLOGUE.match(text)
        if prologue is None or "{" not in text:
            raise InputError("the query must be a SELECT, after any PREFIX lines.")
        head, brace, body = text[prologue.end() :].partition("{")
        self._prologue = prologue[0]
        # A subquery may not name the dataset, so that moves outside.
        self.dataset = " ".join(_FROM.findall(head))
        head = _FROM.sub(" ", head)
        self.variables = _variables(head, body)
        self._distinct = f"SELECT DISTINCT {' '.join(self.variables)} WHERE {{ {{ {head}{brace}{body}\n}} }}"

    def whole(self) -> str:
        return f"{self._prologue}SELECT {' '.join(self.variables)} {self.dataset} WHERE {{ {{ {self._distinct} }} }}"

    def count(self) -> str:
        return f"{self._prologue}SELECT (COUNT(*) AS ?total) {self.dataset} WHERE {{ {{ {self._distinct} }} }}"

    def page(self, offset: int, size: int) -> str:
        # Virtuoso refuses ORDER BY beside a large OFFSET, but not inside a subquery.
        names = " ".join(self.variables)
        ordered = f"{{ {{ {self._distinct} ORDER BY {names} }} }}"
        return f"{self._prologue}SELECT {names} {self.dataset} WHERE {ordered} LIMIT {size} OFFSET {offset}"


def _variables(head: str, body: str) -> list[str]:
    """Those with the usual names, or else the three that are selected, in their order."""
    selected, depth, previous = [], 0, ""
    for token in re.findall(r"[()]|[?$]\w+|\w+|\*", _IRI_STRING_OR_COMMENT.sub(" ", head)):
        depth += {"(": 1, ")": -1}.get(token, 0)
        if token[0] in "?$*" and (depth == 0 or previous.upper() == "AS"):
            selected.append(token.replace("$", "?"))
        previous = token
    offered = [name.replace("$", "?") for name in re.findall(r"[?$]\w+", body)] if selected == ["*"] else selected
    usual = _USUAL_NAMES if selected == ["*"] else _USUAL_NAMES[:1]
    names = next((names for names in usual if set(names) <= set(offered)), selected)
    if len(names) != 3:
        raise InputError("the query must select three variables, or have ?subject, ?predicate and ?object among them.")
    return names
