"""The JSON Lines of e2e-coref and DyGIE, with a document in each row."""

import io
from collections.abc import Iterable, Iterator

from biotester import InputError
from biotester.coreference.document import CoreferenceDocument, check_positions, checked_chains
from biotester.coreference.remarks import NO_CLUSTERS
from biotester.mentions.documents import check_no_other_gold, check_no_other_predictions
from biotester.toolkit import Json, Notices, StrPath, display_name, parse_json, show

_GOLD, _PREDICTED = "clusters", "predicted_clusters"


def read(blocks: Iterable[bytes], path: StrPath, side: str, notices: Notices) -> Iterator[CoreferenceDocument]:
    name, lines = display_name(path), enumerate((line for block in blocks for line in io.BytesIO(block)), 1)
    rows = [(f"{name}, line {n}", parse_json(line[:-1], path, n)) for n, line in lines if not line.isspace()]
    for place, row in rows:
        if not isinstance(row, dict) or not isinstance(row.get("doc_key"), str | int):
            raise InputError(f"{place}: found {show(row)}, where an object with a `doc_key` is wanted on each line.")
    key = _PREDICTED if side == "predicted" and any(_PREDICTED in row for _, row in rows) else _GOLD
    if not any(key in row for _, row in rows):
        wanted = f"`{_PREDICTED}` or `{_GOLD}`" if side == "predicted" else f"`{_GOLD}`"
        raise InputError(f"{name}: no row has {wanted}. The first has the keys {show(list(rows[0][1]), 200)}.")
    for place, row in rows:
        if row.get(key) is None:
            notices.add(NO_CLUSTERS(side=side, key=key, place=place))
        try:
            if side == "predicted" and key == _GOLD:
                check_no_other_predictions(row, key, _PREDICTED, "cluster")
            elif side != "predicted":
                check_no_other_gold(row, key)
            yield _document(row, key, place)
        except InputError as error:
            raise InputError(f"{place}: {error}") from None


def _document(row: dict[str, Json], key: str, place: str) -> CoreferenceDocument:
    chains, sentences = checked_chains([] if row.get(key) is None else row[key]), row.get("sentences")
    if sentences is None and isinstance(row.get("tokens"), list):
        sentences = [row["tokens"]]
    document = CoreferenceDocument(str(row["doc_key"]), chains, place=place)
    document.fields = {name: value for name, value in row.items() if name not in (_GOLD, _PREDICTED, "sentences")}
    if sentences is not None:
        if not isinstance(sentences, list) or not all(isinstance(sentence, list) for sentence in sentences):
            raise InputError(f"its `sentences` are {show(sentences)}, but must be a list of tokens for each sentence.")
        document.sentences = [list(map(str, sentence)) for sentence in sentences]
        document.tokens = [token for sentence in document.sentences for token in sentence]
    check_positions(chains, document)
    return document
