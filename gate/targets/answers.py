"""What a user's app is told of a case, and the forms in which it, or a file, can answer."""

import re
from collections.abc import Iterator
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
    model_validator,
)

from gate.core.errors import CallError
from gate.core.exchange import Case, Finish, Output, Request, ToolCall, no_answer
from gate.core.json_files import parse_json
from gate.core.model import Data, Name, Text, TextOrData, explain
from gate.core.text import as_text

_CALLS_KEY = re.compile(r"(?:tool|function)_?calls?", re.IGNORECASE)
_CALL_BLOCKS = ("tool_use", "function_call")
_ENVELOPES = ("output", "choices", "message", "content")
_CUT_SHORT = {"length": "truncated", "max_tokens": "truncated", "content_filter": "filtered"}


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
    name: Name = Field(
        validation_alias=AliasChoices("name", "toolName", AliasPath("function", "name"))
    )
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


def _listed_calls(data: dict[str, Any]) -> list[Any]:
    """What stands under `tool_calls`, however that key is spelt."""
    found = [value for key, value in data.items() if _CALLS_KEY.fullmatch(key) and value]
    return [call for value in found for call in (value if isinstance(value, list) else [value])]


def _calls_within(output: Any) -> Iterator[Call]:
    """The calls of an output that is a provider's reply or message, or JSON that lists calls."""
    if isinstance(output, list):
        for item in output:
            yield from _calls_within(item)
    elif isinstance(output, dict):
        calls = [output] if output.get("type") in _CALL_BLOCKS else _listed_calls(output)
        for call in calls:
            with suppress(ValidationError):  # then it is only data, for the JSON graders
                yield Call.model_validate(call)
        if not calls:
            yield from _calls_within([output[key] for key in _ENVELOPES if key in output])


def _said(output: Any) -> Any:
    """The text of a provider's reply or message. Any other output stays as it is."""
    match output:
        case {"choices": [{"message": {"role": "assistant"} as message}]}:
            return _said(message)
        case {"role": "assistant", "content": [*blocks]}:
            texts = (
                block.get("text", "") if isinstance(block, dict) else block for block in blocks
            )
            return "".join(map(as_text, texts))
        case {"role": "assistant", "content": content}:
            return content
    return output


class Answer(Wire):
    output: TextOrData = None
    tool_calls: list[Call] = Field(default_factory=list)
    finish: Finish = "stop"
    error: Data = None
    input_tokens: int | None = _usage("input_tokens", "prompt_tokens")
    output_tokens: int | None = _usage("output_tokens", "completion_tokens")
    cost: float | None = _usage("cost")

    @model_validator(mode="before")
    @classmethod
    def _in_our_form(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        ours = dict(data)
        if "output" in data:
            ours["output"] = _said(data["output"])
        calls = _listed_calls(data) or list(_calls_within(data.get("output")))
        if calls or "tool_calls" in data:
            ours["tool_calls"] = calls
        if finish := _CUT_SHORT.get(str(data.get("finish_reason") or data.get("stop_reason"))):
            ours.setdefault("finish", finish)
        return ours

    @property
    def failure(self) -> str | None:
        """Why there is nothing to grade, where the answer itself says so."""
        if self.error:
            return f"an error: {as_text(self.error)}"
        said = "" if self.output is None else as_text(self.output)
        return None if self.tool_calls else no_answer(self.finish, said)

    def given(self, latency: float | None) -> Output | None:
        """None where there is neither an output nor a call."""
        if self.output is None and not self.tool_calls:
            return None
        return Output(
            "" if self.output is None else as_text(self.output),
            tuple(call.made() for call in self.tool_calls),
            self.finish,
            self.input_tokens,
            self.output_tokens,
            cost=self.cost,
            latency=latency,
        )


_ANSWER_KEYS = {*Answer.model_fields, "usage", "finish_reason", "stop_reason"}


def _is_answer(value: Any) -> bool:
    """An app's own JSON may have an `output` too, so that key alone does not make one."""
    if not isinstance(value, dict):
        return False
    others = {key for key in value if not _CALLS_KEY.fullmatch(key)}
    has_calls, has_output = len(others) < len(value), "output" in value
    if others <= _ANSWER_KEYS:
        return has_output or "tool_calls" in value
    return has_output and (has_calls or bool(value.get("error")))


def answered(value: Any, source: str, seconds: float) -> Output:
    """Text is the output. So is any JSON that is not an `Answer`."""
    try:
        answer = Answer.model_validate(value if _is_answer(value) else {"output": value})
    except ValidationError as error:
        raise CallError(str(explain(error, lambda _: f"the answer of {source}"))) from None
    if answer.failure or (output := answer.given(seconds)) is None:
        raise CallError(f"{source} returned {answer.failure or 'no output'}")
    return output
