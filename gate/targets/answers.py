"""What a user's app is told of a case, and the forms in which it, or a file, can answer."""

from contextlib import suppress
from typing import Annotated, Any

from pydantic import (
    AliasChoices,
    AliasPath,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
)

from gate.core.errors import CallError
from gate.core.exchange import Case, Finish, Output, Request, ToolCall
from gate.core.json_files import parse_json
from gate.core.model import Data, Name, Text, TextOrData, explain
from gate.core.text import as_text


class Wire(BaseModel):
    """A shape that another program wrote. Keys that we do not know are ignored."""

    model_config = ConfigDict(defer_build=True, allow_inf_nan=False)


def case_data(case: Case) -> dict[str, Any]:
    """A case as JSON, with its own variables beside its fields."""
    fields = ("id", "input", "expected", "context", "category", "tags")
    return case.variables | {name: getattr(case, name) for name in fields}


def request_data(request: Request) -> dict[str, Any]:
    """All that an app can ask for besides the prompt's text."""
    return {
        "case": case_data(request.case),
        "messages": request.messages,
        "tools": [tool.model_dump(exclude={"result"}) for tool in request.settings.tools],
    }


def tool_arguments(arguments: Any) -> Any:
    """Parsed, where they came as JSON text. Text that is not JSON stays, for graders to see."""
    if isinstance(arguments, str) and arguments:
        with suppress(ValueError):
            return parse_json(arguments)
    return {} if arguments in (None, "") else arguments


class Call(Wire):
    """A tool call, in our form, OpenAI's or Anthropic's."""

    id: Text | None = None
    name: Name = Field(validation_alias=AliasChoices("name", AliasPath("function", "name")))
    arguments: Annotated[Data, BeforeValidator(tool_arguments)] = Field(
        default_factory=dict,
        validation_alias=AliasChoices(
            "arguments", "args", "input", AliasPath("function", "arguments")
        ),
    )

    def made(self) -> ToolCall:
        return ToolCall(self.name, self.arguments, self.id or "")


def _usage(*names: str) -> Any:
    places = AliasChoices(names[0], *(AliasPath("usage", name) for name in names))
    return Field(default=None, ge=0, validation_alias=places)


class Answer(Wire):
    output: TextOrData = None
    tool_calls: list[Call] | None = None
    finish: Finish = "stop"
    input_tokens: int | None = _usage("input_tokens", "prompt_tokens")
    output_tokens: int | None = _usage("output_tokens", "completion_tokens")
    cost: float | None = _usage("cost")

    def given(self, latency: float | None) -> Output | None:
        """None where there is neither an output nor a call."""
        if self.output is None and not self.tool_calls:
            return None
        return Output(
            "" if self.output is None else as_text(self.output),
            tuple(call.made() for call in self.tool_calls or ()),
            self.finish,
            self.input_tokens,
            self.output_tokens,
            cost=self.cost,
            latency=latency,
        )


_ANSWER_KEYS = {*Answer.model_fields, "usage"}


def answered(value: Any, source: str, seconds: float) -> Output:
    """Text is the output. So is any JSON, unless it is an object with only an `Answer`'s keys."""
    is_answer = (
        isinstance(value, dict)
        and ("output" in value or "tool_calls" in value)
        and _ANSWER_KEYS.issuperset(value)
    )
    try:
        answer = Answer.model_validate(value if is_answer else {"output": value})
    except ValidationError as error:
        raise CallError(str(explain(error, lambda _: f"the answer of {source}"))) from None
    if (output := answer.given(seconds)) is None:
        raise CallError(f"{source} returned no output")
    return output
