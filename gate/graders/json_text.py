"""Reads a model's output as JSON, strictly, and names what is wrong with it."""

import json
import re
from collections.abc import Iterator
from typing import Any, Literal

from gate.core.json_files import parse_json

Unwrap = Literal["fence", "prose"]
"""What may stand around the JSON: one Markdown fence, or any text around an object."""

_FENCE = re.compile(r"\s*+(`{3,}+|~{3,}+)[\w-]*+")
_OBJECT_START = re.compile(r"""\{\s*+(?:["'}]|\w++\s*+:)""")
_BRACE_OR_STRING = re.compile(r'[{}]|"(?:[^"\\]++|\\.)*+"?', re.DOTALL)
_HALF_A_VALUE = re.compile(
    r"t(?:ru?)?|f(?:a(?:ls?)?)?|n(?:ul?)?|-|\.|[eE][-+]?|\\?u[\da-fA-F]{0,4}|"
)

# Each is tried on the text from where the parser stopped.
_SLIPS = {
    r"['‘’]": "single quotes",
    r"[“”]": "curly quotes",
    r"(?:True|False|None)\b": "Python's True, False or None",
    r"//|/\*|#": "a comment",
    r"\w++\s*+:": "a key without quotes",
    r"[\x00-\x1f]": "a raw line break or tab in a string",
}


class NotJson(Exception):
    """Its message completes "not JSON: ..."."""


def _refuse_constant(word: str) -> None:
    raise ValueError(f"{word}, which JSON does not have")


_STRICT = json.JSONDecoder(parse_constant=_refuse_constant)


def _cause(text: str, error: json.JSONDecodeError) -> str:
    start, before, rest = text.lstrip(), text[: error.pos].rstrip(), text[error.pos :].rstrip()
    if not start:
        return "the output is empty"
    if start.startswith(("```", "~~~")):
        return 'a Markdown fence (to allow one, set "unwrap: fence")'
    if start[0] not in "{[":
        if "```" in start:
            return "prose before a Markdown fence"
        return "prose before the JSON" if re.search(r"[{\[]", start) else "plain text"
    if error.msg == "Extra data":
        return "text after the JSON"
    if error.msg.startswith("Unterminated") or _HALF_A_VALUE.fullmatch(rest):
        return "truncated before its end"
    # Python 3.13 stops at the comma, and earlier versions at the bracket.
    if re.match(r",\s*+[}\]]", before[-1:] + rest) or re.match(r",\s*+[}\]]", rest):
        slip = "a trailing comma"
    else:
        named = (words for pattern, words in _SLIPS.items() if re.match(pattern, rest))
        slip = next(named, error.msg[0].lower() + error.msg[1:])
    return f"{slip} at line {error.lineno}, column {error.colno}"


def _parse(text: str) -> Any:
    try:
        return parse_json(text, _STRICT)
    except json.JSONDecodeError as error:
        raise NotJson(_cause(text, error)) from None
    except ValueError as error:
        raise NotJson(str(error)) from None


def _unfenced(text: str) -> str:
    if not (fence := _FENCE.match(text)):
        return text
    rest = text[fence.end() :].rstrip()
    if f"\n{fence[1]}" in rest.removesuffix(fence[1]):
        raise NotJson("text after the Markdown fence")
    return rest.removesuffix(fence[1]).rstrip()


def _outermost_objects(text: str) -> Iterator[str]:
    """Not the objects inside them: a whole one within a broken one is no answer."""
    end = 0
    while start := _OBJECT_START.search(text, end):
        depth, end = 0, len(text)
        for token in _BRACE_OR_STRING.finditer(text, start.start()):
            depth += (token[0] == "{") - (token[0] == "}")
            if not depth:
                end = token.end()
                break
        yield text[start.start() : end]


def json_values(text: str, unwrap: Unwrap | None = None) -> list[Any]:
    """The one value of the output; in prose, each of its objects. Raises NotJson for none."""
    if unwrap != "prose":
        return [_parse(_unfenced(text) if unwrap else text)]
    values, failure = [], None
    for span in _outermost_objects(text):
        try:
            values.append(_parse(span))
        except NotJson as error:
            failure = failure or error
    if not values:
        raise failure or NotJson("no object in the text")
    return values
