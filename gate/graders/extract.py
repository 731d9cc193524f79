"""Picks the part of an output that a grader sees."""

from typing import Self

from pydantic import model_validator

from gate.core.json_files import parse_json
from gate.core.model import Model
from gate.core.patterns import JmesPath, Pattern, query, search
from gate.core.text import as_text


class NothingToExtract(Exception):
    pass


class Extract(Model):
    regex: Pattern | None = None
    jmespath: JmesPath | None = None

    @model_validator(mode="after")
    def _has_one_way(self) -> Self:
        if (self.regex is None) == (self.jmespath is None):
            raise ValueError('give either "regex" or "jmespath"')
        return self

    def pick(self, text: str) -> str:
        if self.jmespath is not None:
            try:
                data = parse_json(text)
            except ValueError:
                raise NothingToExtract("the output is not JSON") from None
            if (found := query(self.jmespath, data)) is None:
                raise NothingToExtract(f"the output has no {self.jmespath}")
            return as_text(found)
        match = search(self.regex or "", text)
        group: str | None = match[1 if match.re.groups else 0] if match else None
        if group is None:
            raise NothingToExtract(f"no match for {self.regex}")
        return group
