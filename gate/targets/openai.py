"""OpenAI's chat completions, and any server that speaks them."""

from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from gate.core.exchange import Finish, Output, Request, ToolCall
from gate.core.json_files import parse_json
from gate.targets.hosted import Provider

if TYPE_CHECKING:
    from gate.targets.transport import Transport

_FINISHES: dict[str | None, Finish] = {"length": "truncated", "content_filter": "filtered"}


class Wire(BaseModel):
    model_config = ConfigDict(defer_build=True)


class _Function(Wire):
    name: str
    arguments: Any = None


class _Call(Wire):
    id: str | None = None
    function: _Function


class _Part(Wire):
    type: str = "text"
    text: str = ""


class _Message(Wire):
    content: str | list[_Part] | None = None
    refusal: str | None = None
    tool_calls: list[_Call] | None = None


class _Choice(Wire):
    message: _Message
    finish_reason: str | None = None


class _Details(Wire):
    cached_tokens: int | None = None


class Usage(Wire):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    prompt_tokens_details: _Details | None = None


class _Completion(Wire):
    choices: list[_Choice] = Field(min_length=1)
    usage: Usage | None = None


def _tool_call(call: _Call) -> ToolCall:
    arguments = call.function.arguments or {}
    try:
        parsed = parse_json(arguments) if isinstance(arguments, str) else arguments
    except ValueError:
        parsed = arguments
    return ToolCall(call.function.name, parsed, call.id or "")


class OpenAIServer(Provider):
    own_url = "https://api.openai.com/v1"
    url_env = "OPENAI_BASE_URL"
    key_env = "OPENAI_API_KEY"

    @cached_property
    def all_headers(self) -> dict[str, str]:
        key = self.key()
        given = {name.lower(): value for name, value in self.headers.items()}
        return ({"authorization": f"Bearer {key}"} if key else {}) | given


class OpenAI(OpenAIServer):
    type: Literal["openai"]

    @cached_property
    def _url(self) -> str:
        return self.url("/chat/completions")

    async def respond(self, request: Request, transport: "Transport") -> Output:
        reply = await transport.send(self._url, self.all_headers, self._body(request))
        completion = reply.parsed(_Completion, "a chat completion")
        choice, usage = completion.choices[0], completion.usage or Usage()
        text = choice.message.content or ""
        if isinstance(text, list):
            text = "".join(part.text for part in text if part.type == "text")
        details = usage.prompt_tokens_details
        output = Output(
            text or choice.message.refusal or "",
            tuple(map(_tool_call, choice.message.tool_calls or ())),
            "refused" if choice.message.refusal else _FINISHES.get(choice.finish_reason, "stop"),
            usage.prompt_tokens,
            usage.completion_tokens,
            (details and details.cached_tokens) or 0,
            latency=reply.seconds,
        )
        if choice.message.content is None and not output.shown and output.finish == "stop":
            raise reply.unusable("the reply has no content")
        return output

    def _body(self, request: Request) -> dict[str, Any]:
        body: dict[str, Any] = {"model": request.settings.model, "messages": request.messages}
        if request.settings.tools:
            body["tools"] = [
                {"type": "function", "function": tool.model_dump(exclude={"result"})}
                for tool in request.settings.tools
            ]
        if request.reply_schema:
            schema = {"name": "reply", "schema": request.reply_schema, "strict": True}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        return body | request.settings.params
