"""A test's variables: each combination of them, with files read and templates filled."""

from collections.abc import Iterator
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

from gate.core import limits
from gate.core.project import read_text
from gate.importers.conversion import Keys, Unsupported
from gate.importers.promptfoo.files import Files, is_reference
from gate.importers.promptfoo.listed_tests import Test
from gate.importers.promptfoo.templates import (
    as_javascript,
    is_template,
    render,
    stringify,
    translate,
)
from gate.importers.source import Node

MAX_CASES = 1_000_000
_PASSES = 5


class UnsupportedVariable(Unsupported):
    def __init__(self, node: Node, name: str, reason: Unsupported) -> None:
        super().__init__(f'the variable "{name}" is not carried over: {reason}')
        self.node = node


def _text_of(path: Path, files: Files) -> str:
    is_yaml = path.suffix in (".yaml", ".yml")
    return stringify(files.load(path).value) if is_yaml else read_text(path).strip()


def _choices(node: Node, files: Files, *, expand: bool) -> list[Any]:
    """A list of texts, or a glob, gives one case for each."""
    value = node.value
    expands = expand and isinstance(value, list) and value and isinstance(value[0], str)
    choices = []
    for item in node.items() if expands else [node]:
        if is_reference(item.data):
            choices += [_text_of(path, files) for path in files.matches(item)]
        else:
            choices.append(as_javascript(item.value))
    return [one.removesuffix("\n") if isinstance(one, str) else one for one in choices]


def _filled(variables: Keys, test: Test) -> Keys:
    """A variable may use the others. One that names an unknown variable stays as it is."""
    names = [
        name for name, text in variables.items() if isinstance(text, str) and is_template(text)
    ]
    for name in names * _PASSES:
        try:
            if is_template(text := variables[name]) and translate(text).needed <= variables.keys():
                size = text.count("{{") * max(len(str(value)) for value in variables.values())
                if size > limits.REPLY_BYTES:
                    raise Unsupported("filling it would make it too long")
                variables[name] = render(text, variables)
        except Unsupported as reason:
            raise UnsupportedVariable(test.variables[name], name, reason) from None
    return variables


def combinations(test: Test, files: Files) -> Iterator[Keys]:
    expand, choices = not test.is_set("disableVarExpansion"), []
    for name, node in test.variables.items():
        try:
            choices.append(_choices(node, files, expand=expand))
        except Unsupported as reason:
            raise UnsupportedVariable(node, name, reason) from None
    if prod(map(len, choices)) > MAX_CASES:
        raise test.node.refuse(f"its variables combine into more than {MAX_CASES:,} cases")
    for values in product(*choices):
        yield _filled(dict(zip(test.variables, values, strict=True)), test)
