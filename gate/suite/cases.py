"""From rows as written to validated cases with unique ids."""

from collections import Counter
from collections.abc import Iterable, Set
from difflib import get_close_matches
from functools import cache
from typing import Annotated, Any

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    field_validator,
)

from gate.core.errors import GateError, Problems
from gate.core.exchange import Case
from gate.core.model import Text, TextOrData, Texts, explain
from gate.core.text import as_text, digest
from gate.graders import AnyGrader
from gate.graders.base import Grader
from gate.suite.case_files import Row

ROLES = ("system", "developer", "user", "assistant", "tool")


def _input(value: Any) -> Any:
    if isinstance(value, dict):
        return value
    if not isinstance(value, list):
        return "" if value is None else str(as_text(value))
    if all(isinstance(item, dict) for item in value):
        for number, message in enumerate(value, 1):
            if message.get("role") not in ROLES:
                raise ValueError(f'message {number} needs a "role": one of {", ".join(ROLES)}')
            if "content" not in message and "tool_calls" not in message:
                raise ValueError(f'message {number} needs "content"')
        return [_with_text(message) for message in value] or ""
    if any(isinstance(item, dict | list) or item is None for item in value):
        raise ValueError("a list holds either chat messages or user turns as text, not both")
    return [str(as_text(turn)) for turn in value]


def _with_text(message: dict[str, Any]) -> dict[str, Any]:
    content = message.get("content")
    if isinstance(content, int | float):
        return message | {"content": as_text(content)}
    return message


class WrittenCase(BaseModel):
    """A case in a file. Any other field is a template variable."""

    model_config = ConfigDict(extra="allow", defer_build=True, allow_inf_nan=False)

    id: Text | None = None
    input: Annotated[Any, BeforeValidator(_input)] = None
    expected: TextOrData = None
    context: TextOrData = None
    category: Text | None = None
    tags: Texts | None = None
    weight: float | None = Field(default=None, ge=0)
    critical: bool | None = None
    holdout: bool | None = None
    graders: list[AnyGrader] | None = None

    @field_validator("id", "category")
    @classmethod
    def _trimmed(cls, text: str | None) -> str | None:
        return text and text.strip()


@cache
def _meant(name: str) -> str | None:
    close = get_close_matches(name.strip().lower(), WrittenCase.model_fields, 1, 0.8)
    return close[0] if close else None


def _case(row: Row, used: Set[str]) -> tuple[Case, list[Grader]]:
    try:
        written = WrittenCase.model_validate(row.data)
    except ValidationError as error:
        raise explain(error, lambda _: f"{row.file}:{row.line}") from None
    variables = written.__pydantic_extra__ or {}
    for name in variables:
        if (meant := _meant(name)) and meant not in row.data and name not in used:
            raise GateError(
                f'{row.file}:{row.line}: unknown field "{name}"; did you mean "{meant}"?'
            )
    if written.input is None and "input" in used:
        raise GateError(f'{row.file}:{row.line}: the case has no "input"; add one')
    case = Case(
        written.id or row.stem or "",
        written.input or "",
        written.category or row.folder or "default",
        written.expected,
        written.context,
        sorted(set(written.tags)) if written.tags else [],
        1.0 if written.weight is None else written.weight,
        bool(written.critical),
        bool(written.holdout),
        variables,
        row.file,
        row.line,
    )
    return case, written.graders or []


def _name_by_input(cases: list[Case]) -> None:
    """Only where inputs collide does more of the case join the hash, so that edits keep the id."""
    hashes = [digest(case.input or case.variables) for case in cases]
    shared = Counter(hashes)
    for case, short in zip(cases, hashes, strict=True):
        case.id = short if shared[short] == 1 else digest(short, case.context, case.variables)


def read_cases(
    rows: Iterable[Row], used: Set[str], problems: Problems
) -> list[tuple[Case, list[Grader]]]:
    """Each case with its own graders, sorted by id. `used` holds the prompt's variables."""
    cases = []
    for row in rows:
        try:
            cases.append(_case(row, used))
        except GateError as error:
            problems.found += error.problems
    _name_by_input([case for case, _ in cases if not case.id])
    first: dict[str, Case] = {}
    for case, _ in cases:
        if (other := first.setdefault(case.id, case)) is not case:
            problems.add(
                f'{case.where}: duplicate id "{case.id}", also at {other.where}; '
                "give each case its own id"
            )
    return sorted(cases, key=lambda pair: pair[0].id)
