"""Keeping credentials out of signatures and saved runs, which people publish."""

import json
import re

from biotester.core.counts import Json
from biotester.core.values import as_json

HIDDEN = "(hidden)"
_SECRET_NAME = re.compile(
    r"(api|access|private|auth|bearer|hf|hub|session|refresh|license|subscription)_?(key|token)s?(_|$)"
    r"|secret|passw|passphrase|credential|cookie|(^|_)(auth|authorization|pwd|bearer|dsn|jwt)(_|$)|(^|_)pass$"
)
#: These may be credentials, or may choose a field or a word and so change the numbers. A number is the
#: place of an argument without a name.
_DOUBTFUL_NAME = re.compile(r"(key|token)s?(_|$)|(^|_)(login|headers)(_|$)|^\d+$")
_SECRET_TEXT = re.compile(
    r"(?<=://)[^/@\s]+(?=@)"  # a URL's user and password
    r"|(?<=[?&;])[\w-]*(key|token|secret|password|sig)=[^&;\s]+"
    r"|\b(password|passwd|pwd|secret|api_?key)\s*=\s*('[^']*'|[^\s;&]+)"
    r"|\b(sk|pk|hf|ghp|gho|gsk|xox[a-z])[-_][\w-]{16,}|\bBearer\s+\S+",
    re.IGNORECASE,
)


def redacted(name: str, value: object, *, is_declared: bool = False) -> Json:
    """An option's value as JSON holds it, without any credential in it.

    A field of rules `is_declared`. It is meant for the signature, so only a name that leaves no doubt hides it.
    """
    plain = json.loads(as_json(value))
    return _redacted(name if not is_declared or _SECRET_NAME.search(name) else "", plain)


def _redacted(name: str, value: Json) -> Json:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|\W", "_", name).lower()
    if not value or isinstance(value, int | float):
        return value
    if _SECRET_NAME.search(words):
        return HIDDEN
    if _DOUBTFUL_NAME.search(words) and not is_hidden(value):
        import hashlib

        # Enough to tell two values apart, and too little to confirm a guess.
        return f"(hidden {hashlib.sha256(as_json(value).encode(errors='replace')).hexdigest()[:4]})"
    if isinstance(value, dict):
        return {key: _redacted("" if key.isdecimal() else key, member) for key, member in value.items()}
    if isinstance(value, list):
        return [_redacted("", member) for member in value]
    return _SECRET_TEXT.sub(HIDDEN, value)


def is_hidden(value: Json) -> bool:
    return isinstance(value, str) and value.startswith("(hidden")
