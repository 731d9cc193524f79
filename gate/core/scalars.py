"""Unquoted values that may be meant as text or as data, such as `1.10` and `True`."""

import json
import math
import re
from typing import Any

_NUMBER = re.compile(r"[-+]?(?:(?:0|[1-9][0-9]{0,99})(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
_WORDS = {"true": True, "false": False, "null": None, "~": None}


class Typed(str):
    """The text as typed, for fields that mean text, and its `value`, for those that mean data."""

    value: float | bool | None


def scalar(text: str) -> Any:
    """Read an unquoted value without losing how it was spelt. `no`, `010` and dates are text."""
    value: float | bool | None
    if text.lower() in _WORDS:
        value = _WORDS[text.lower()]
    elif _NUMBER.fullmatch(text) and math.isfinite(float(text)):
        value = int(text) if text.lstrip("+-").isdigit() else float(text)
    else:
        return text
    if json.dumps(value) == text or text == "~":
        return value
    typed = Typed(text)
    typed.value = value
    return typed


def resolved(data: Any) -> Any:
    """The same data with every `Typed` replaced by its value."""
    if isinstance(data, dict):
        return {key: resolved(value) for key, value in data.items()}
    if isinstance(data, list):
        return [resolved(value) for value in data]
    return data.value if isinstance(data, Typed) else data
