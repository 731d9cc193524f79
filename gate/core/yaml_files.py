"""YAML as people type it, built from the C parser's events.

A stock loader turns `no`, `010` and `1.10` into other values, lets a repeated key win silently,
forgets lines, and has no limit on nesting or aliases.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import yaml

from gate.core import limits
from gate.core.errors import GateError
from gate.core.model import Location
from gate.core.scalars import scalar

Key = tuple[str | int, ...]


@dataclass
class Document:
    file: str
    data: Any
    lines: dict[Key, int]

    def line(self, location: Location) -> int:
        """The line of a key, or of the nearest one above it that is in the file."""
        key = tuple(location)
        while key not in self.lines:
            key = key[:-1]
        return self.lines[key]

    def where(self, location: Location) -> str:
        return f"{self.file}:{self.line(location)}"


def _line(event: Any) -> int:
    return int(event.start_mark.line) + 1


class _Builder:
    def __init__(self, events: Iterator[Any], file: str) -> None:
        self.events = events
        self.file = file
        self.lines: dict[Key, int] = {}
        self.anchors: dict[str, tuple[Any, int, int]] = {}
        self.nodes = self.characters = self.aliased_nodes = self.aliased_characters = 0

    def refuse(self, event: Any, message: str) -> GateError:
        return GateError(f"{self.file}:{_line(event)}: {message}")

    def value(self, event: Any, key: Key) -> Any:
        self.lines.setdefault(key, _line(event))
        if isinstance(event, yaml.AliasEvent):
            return self.alias(event)
        if len(key) > limits.NESTING:
            raise self.refuse(event, f"nested more than {limits.NESTING} levels deep")
        if event.tag and not event.tag.startswith("tag:yaml.org,2002:"):
            raise self.refuse(event, f'"{event.tag}" reads as a YAML tag; put the text in quotes')
        nodes, characters = self.nodes, self.characters
        self.nodes += 1
        value: Any
        if isinstance(event, yaml.ScalarEvent):
            self.characters += len(event.value)
            is_text = event.style or (event.tag or "").endswith(":str")
            value = event.value if is_text else scalar(event.value or "~")
        elif isinstance(event, yaml.SequenceStartEvent):
            items = enumerate(self.until(yaml.SequenceEndEvent))
            value = [self.value(item, (*key, index)) for index, item in items]
        else:
            value = self.mapping(key)
        if event.anchor:
            self.anchors[event.anchor] = value, self.nodes - nodes, self.characters - characters
        return value

    def alias(self, event: Any) -> Any:
        if event.anchor not in self.anchors:
            raise self.refuse(event, f'"*{event.anchor}" names no anchor; quote it if it is text')
        value, nodes, characters = self.anchors[event.anchor]
        self.nodes += nodes
        self.characters += characters
        self.aliased_nodes += nodes
        self.aliased_characters += characters
        if (
            self.aliased_nodes > limits.YAML_ALIAS_NODES
            or self.aliased_characters > limits.YAML_ALIAS_CHARACTERS
        ):
            raise self.refuse(event, "aliases expand past the limit; repeat less through them")
        return value

    def mapping(self, key: Key) -> dict[str, Any]:
        found: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        for event in self.until(yaml.MappingEndEvent):
            if not isinstance(event, yaml.ScalarEvent):
                raise self.refuse(
                    event, 'a key must be text; put text that starts with "{" in quotes'
                )
            name = event.value
            if name in found:
                raise self.refuse(event, f'the key "{name}" appears twice; remove one')
            self.lines[*key, name] = _line(event)
            value = self.value(next(self.events), (*key, name))
            if name != "<<" or event.style:
                found[name] = value
                continue
            for source in value if isinstance(value, list) else [value]:
                if not isinstance(source, dict):
                    raise self.refuse(event, '"<<" merges keys and values only')
                merged = source | merged
        return merged | found

    def until(self, end: type[yaml.Event]) -> Iterator[Any]:
        while not isinstance(event := next(self.events), end):
            yield event


def read_yaml_documents(text: str, file: str) -> list[Document]:
    """Every document in the file that is not empty."""
    events = yaml.parse(text, Loader=yaml.CSafeLoader)
    builder = _Builder(events, file)
    documents = []
    try:
        for event in events:
            if isinstance(event, yaml.DocumentStartEvent):
                builder.lines = {}
                documents.append(Document(file, builder.value(next(events), ()), builder.lines))
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise GateError(
            f"{file}:{line}: not valid YAML: {error.problem} {error.context or ''}".rstrip()
            + '; indent with spaces, and quote text that holds ": " or starts with a symbol'
        ) from None
    except yaml.YAMLError as error:
        raise GateError(f"{file}: not valid YAML: {str(error).splitlines()[0]}") from None
    return [document for document in documents if document.data is not None]


def read_yaml(text: str, file: str) -> Document:
    documents = read_yaml_documents(text, file)
    if len(documents) > 1:
        raise GateError(
            f'{documents[1].where(())}: a second document starts here; remove the "---"'
        )
    return documents[0] if documents else Document(file, None, {(): 1})
