"""`gate.yml`."""

import os
import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    NonNegativeInt,
    ValidationError,
    field_validator,
    model_validator,
)

from gate.core.errors import GateError, Problems
from gate.core.exchange import Tool
from gate.core.model import Location, Model, Name, Rate, Text, Texts, explain
from gate.core.project import read_text, shown
from gate.core.scalars import resolved
from gate.core.yaml_files import Document, read_yaml
from gate.graders import AnyGrader
from gate.targets import AnyTarget
from gate.targets.embeddings import Embeddings

_VARIABLE = re.compile(r"\$\{([A-Za-z_]\w*)(?::-([^}]*))?\}")


class PromptMessage(Model):
    role: Literal["system", "developer", "user", "assistant"] = "user"
    content: Text | None = None
    file: Name | None = None

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if (self.content is None) == (self.file is None):
            raise ValueError('give either "content" or "file"')
        return self


def _messages(prompt: Any) -> Any:
    if isinstance(prompt, list):
        return prompt
    return [prompt if isinstance(prompt, dict) else {"content": prompt}]


class Category(Model):
    graders: list[AnyGrader] = Field(default_factory=list)
    min_pass_rate: Rate | None = None
    max_drop: Rate | None = None


class Policy(Model):
    max_drop: Rate = 0.0
    min_pass_rate: Rate | None = None
    max_regressed_cases: Annotated[NonNegativeInt | None, BeforeValidator(resolved)] = 0
    false_alarm_rate: float = Field(default=0.01, ge=1e-6, le=0.5)


def _repeats(value: Any) -> Any:
    if value != "auto" and (type(value) is not int or not 1 <= value <= 1000):
        raise ValueError('should be "auto" or a whole number from 1 to 1000')
    return value


class Run(Model):
    concurrency: int = Field(default=16, ge=1, le=1024)
    repeats: Annotated[Literal["auto"] | int, BeforeValidator(_repeats)] = "auto"
    timeout: float = Field(default=120, gt=0, le=86_400)
    retries: int = Field(default=4, ge=0, le=100)
    max_calls: int | None = Field(default=None, ge=0)
    requests_per_minute: float | None = Field(default=None, gt=0)

    @property
    def fixed_repeats(self) -> int | None:
        return None if self.repeats == "auto" else self.repeats


class Config(Model):
    name: Name = "main"
    baseline: Name | None = None
    cases: Texts = Field(min_length=1)
    prompt: Annotated[
        list[PromptMessage],
        Field(min_length=1),
        BeforeValidator(
            _messages, json_schema_input_type=str | PromptMessage | list[PromptMessage]
        ),
    ] = Field(default_factory=lambda: [PromptMessage(content="{{ input }}")])
    tools: list[Tool] = Field(default_factory=list)
    target: AnyTarget
    judge: AnyTarget | None = None
    embeddings: Embeddings | None = None
    graders: list[AnyGrader] = Field(default_factory=list)
    categories: dict[str, Category] = Field(default_factory=dict)
    policy: Policy = Field(default_factory=Policy)
    run: Run = Field(default_factory=Run)

    @field_validator("name")
    @classmethod
    def _fits_a_file_and_a_branch(cls, name: str) -> str:
        if not re.fullmatch(r"\w+(?:[-.]\w+)*", name) or name.endswith(".lock") or len(name) > 80:
            raise ValueError('names a file and a branch; use letters, digits, "_" and single "-"')
        return name

    @model_validator(mode="before")
    @classmethod
    def _empty_sections_are_absent(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        return {k: v for k, v in data.items() if v is not None or k not in cls.model_fields}

    @property
    def baseline_file(self) -> str:
        return self.baseline or f"baselines/{self.name}.json"


def read_config(path: Path) -> tuple[Config, Document]:
    if not path.is_file():
        raise GateError(f"{shown(path)}: no such file; name it with -c, or start with `gate init`")
    document = read_yaml(read_text(path), shown(path))
    data, problems = document.data, Problems()
    if isinstance(data, dict):
        data = data | {
            key: _expanded(data[key], (key,), document, problems)
            for key in ("target", "judge", "embeddings")
            if key in data
        }
    problems.raise_any()
    try:
        return Config.model_validate({} if data is None else data), document
    except ValidationError as error:
        raise explain(error, document.where) from None


def _expanded(value: Any, key: Location, document: Document, problems: Problems) -> Any:
    """Fill in `${NAME}` and `${NAME:-default}`. CI passes a secret that it lacks as empty."""
    if isinstance(value, dict):
        return {k: _expanded(v, (*key, k), document, problems) for k, v in value.items()}
    if isinstance(value, list):
        return [_expanded(v, (*key, i), document, problems) for i, v in enumerate(value)]
    if not isinstance(value, str) or "${" not in value:
        return value

    def fill(match: re.Match[str]) -> str:
        found = os.environ.get(match[1]) or match[2]
        if found is None:
            problems.add(
                f"{document.where(key)}: {match[1]} is empty or not set; "
                f"set it, or give a default as ${{{match[1]}:-default}}"
            )
        return found or ""

    return _VARIABLE.sub(fill, value)
