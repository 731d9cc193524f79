"""Recorded outputs, looked up by case id."""

from typing import TYPE_CHECKING, Any, Literal, Self

from pydantic import PrivateAttr, ValidationError, model_validator

from gate.core.errors import CallError, GateError, Problems
from gate.core.exchange import Output, Request
from gate.core.json_files import read_items
from gate.core.model import Name, explain
from gate.core.project import Project, shown
from gate.targets.answers import Answer
from gate.targets.base import Target

if TYPE_CHECKING:
    from gate.targets.transport import Transport


class _Row(Answer):
    id: Name
    grader: Name | None = None
    """For a replayed judge: the grader this row answers. Without it, the row answers any."""
    latency: float | None = None

    @model_validator(mode="after")
    def _has_an_answer(self) -> Self:
        if self.model_fields_set.isdisjoint({"output", "tool_calls"}) and not self.failure:
            raise ValueError('"output" is required')
        return self


class Replay(Target):
    """Outputs that were recorded earlier."""

    type: Literal["replay"]
    file: Name
    """JSON Lines, one `{"id": ..., "output": ...}` for each case."""

    exact = True
    _outputs: dict[tuple[str, str | None], Output | str | None] = PrivateAttr(default_factory=dict)
    """Text in place of an output says why the recorded call failed."""
    _digest: str = PrivateAttr("")

    def prepare(self, project: Project) -> None:
        file, problems, outputs = shown(project.path(self.file)), Problems(), self._outputs
        for line, data, _ in read_items(project.read(self.file), file, problems):
            try:
                row = _row(data, f"{file}:{line}")
            except GateError as error:
                problems.add(str(error))
                continue
            key = row.id.strip(), row.grader
            if key in outputs:
                problems.add(f'{file}:{line}: a second output for "{row.id}"; keep one')
            outputs[key] = row.failure or row.given(row.latency)
        problems.raise_any()
        self._digest = project.digest([self.file])

    async def respond(self, request: Request, transport: "Transport") -> Output:
        outputs, case_id = self._outputs, request.case.id
        output = outputs.get((case_id, request.grader)) or outputs.get((case_id, None))
        if output is None:
            raise CallError(f"{self.file} has no output for this case; add a row with its id")
        if isinstance(output, str):
            raise CallError(f"{self.file} recorded {output}")
        return output

    def endpoint(self) -> Any:
        return self._digest


def _row(data: Any, where: str) -> _Row:
    try:
        return _Row.model_validate(data)
    except ValidationError as error:
        raise explain(error, lambda _: where) from None
