"""Recorded outputs, looked up by case id."""

from typing import TYPE_CHECKING, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, PrivateAttr, ValidationError

from gate.core.errors import CallError, GateError, Problems
from gate.core.exchange import Output, Request, ToolCall
from gate.core.json_files import read_jsonl
from gate.core.model import Data, Name, TextOrData, explain
from gate.core.project import Project, shown
from gate.core.text import as_text
from gate.targets.base import Target

if TYPE_CHECKING:
    from gate.targets.transport import Transport


class _Call(BaseModel):
    model_config = ConfigDict(defer_build=True)

    name: Name
    arguments: Data = Field(default_factory=dict)


class _Row(BaseModel):
    model_config = ConfigDict(defer_build=True)

    id: Name
    output: TextOrData
    grader: Name | None = None
    """For a replayed judge: the grader this row answers. Without it, the row answers any."""
    tool_calls: tuple[_Call, ...] = ()
    input_tokens: int | None = None
    output_tokens: int | None = None
    cost: float | None = None
    latency: float | None = None


class Replay(Target):
    type: Literal["replay"]
    file: Name

    exact = True
    _outputs: dict[tuple[str, str | None], Output | None] = PrivateAttr(default_factory=dict)
    _digest: str = PrivateAttr("")

    def prepare(self, project: Project) -> None:
        file, problems, outputs = shown(project.path(self.file)), Problems(), self._outputs
        for line, data in read_jsonl(project.read(self.file), file, problems):
            try:
                row = _row(data, f"{file}:{line}")
            except GateError as error:
                problems.add(str(error))
                continue
            key = row.id.strip(), row.grader
            if key in outputs:
                problems.add(f'{file}:{line}: a second output for "{row.id}"; keep one')
            outputs[key] = _output(row)
        problems.raise_any()
        self._digest = project.digest([self.file])

    async def respond(self, request: Request, transport: "Transport") -> Output:
        outputs, case_id = self._outputs, request.case.id
        output = outputs.get((case_id, request.grader)) or outputs.get((case_id, None))
        if output is None:
            raise CallError(f"{self.file} has no output for this case; add a row with its id")
        return output

    def endpoint(self) -> Any:
        return self._digest


def _row(data: Any, where: str) -> _Row:
    try:
        return _Row.model_validate(data)
    except ValidationError as error:
        raise explain(error, lambda _: where) from None


def _output(row: _Row) -> Output | None:
    if row.output is None and not row.tool_calls:
        return None
    return Output(
        "" if row.output is None else as_text(row.output),
        tuple(ToolCall(call.name, call.arguments) for call in row.tool_calls),
        input_tokens=row.input_tokens,
        output_tokens=row.output_tokens,
        cost=row.cost,
        latency=row.latency,
    )
