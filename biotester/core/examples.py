"""Reading what a tester needs from an example, which may be any object or a mapping."""

from collections.abc import Mapping
from typing import Any


def field(example: Any, name: str, default: Any = None) -> Any:
    value = example.get(name) if isinstance(example, Mapping) else getattr(example, name, None)
    return default if value is None or callable(value) else value
