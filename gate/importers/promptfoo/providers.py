"""A provider as a target, with the defaults that promptfoo would have sent written out."""

import re
from dataclasses import dataclass
from typing import Any

from gate.core.json_files import parse_json
from gate.core.secrets import names_credential
from gate.importers.conversion import Conversion, Keys, Unsupported, given
from gate.importers.promptfoo.files import IS_CODE, Files, is_reference
from gate.importers.promptfoo.templates import is_template, translate
from gate.importers.source import Node

_COMPATIBLE = {
    "cerebras": ("https://api.cerebras.ai/v1", "CEREBRAS_API_KEY"),
    "deepseek": ("https://api.deepseek.com/v1", "DEEPSEEK_API_KEY"),
    "fireworks": ("https://api.fireworks.ai/inference/v1", "FIREWORKS_API_KEY"),
    "groq": ("https://api.groq.com/openai/v1", "GROQ_API_KEY"),
    "openrouter": ("https://openrouter.ai/api/v1", "OPENROUTER_API_KEY"),
    "perplexity": ("https://api.perplexity.ai", "PERPLEXITY_API_KEY"),
    "togetherai": ("https://api.together.xyz/v1", "TOGETHER_API_KEY"),
    "xai": ("https://api.x.ai/v1", "XAI_API_KEY"),
}
_NOT_CHAT = re.compile(
    r"(?:completion|image|video|voice|tts|transcription|realtime|live|assistant|agents|moderation"
    r"|chatkit|codex[\w-]*|claude-(?:agent-sdk|code))(?::|\Z)"
)
_REASONING = re.compile(r"(?:^|/|ft:)(?:o[134]|gpt-[5-9])")
_NO_SAMPLING = re.compile(r"claude-(?:opus-4[-.][7-9]\b|[a-z-]+-(?:[5-9]|[1-9]\d)\b)")
_PARAMS = {
    "openai": {
        *("temperature", "max_tokens", "max_completion_tokens", "top_p", "seed", "stop", "user"),
        *("presence_penalty", "frequency_penalty", "reasoning_effort", "verbosity", "store"),
        *("response_format", "tools", "tool_choice", "service_tier", "metadata"),
    },
    "anthropic": {
        *("temperature", "max_tokens", "top_p", "top_k", "stop_sequences"),
        *("thinking", "tools", "tool_choice", "metadata", "service_tier"),
    },
}
_SERVER_KEYS = {
    *("apiBaseUrl", "apiHost", "apiKey", "apiKeyEnvar", "apiKeyRequired", "headers", "model"),
    *("passthrough", "extra_body", "omitDefaults", "cost", "inputCost", "outputCost"),
}
_ENV = re.compile(
    r"""\{\{\s*env(?:\.(\w+)|\[['"](\w+)['"]\])\s*"""
    r"""(?:\|\s*default\(\s*['"]([^'"}]*)['"](?:\s*,\s*true)?\s*\)\s*)?\}\}"""
)
_PICK = re.compile(r"\s*json((?:\??\.[A-Za-z_]\w*|\[\d+\])*)\s*", re.ASCII)


@dataclass(frozen=True)
class Provider:
    node: Node
    names: list[str]
    """Its label, if it has one, and its id."""
    target: Keys
    prompts: list[str] | None
    """The only prompts that it is tested with."""


class Providers:
    def __init__(self, files: Files, result: Conversion) -> None:
        self.files = files
        self.result = result

    def read(self, listed: Node) -> list[Provider]:
        providers = []
        for entry in self.files.follow(listed).items():
            with self.result.listing(entry, "the provider"):
                for node in self.files.entries(entry):
                    with self.result.listing(node, "the provider"):
                        providers.append(self.one(node))
        return providers

    def one(self, node: Node) -> Provider:
        if isinstance(node.data, dict):
            fields = self.files.fields(node)
            name = node.get("id").text("")
            if not name and len(fields) == 1:
                ((name, options),) = fields.items()
                fields = self.files.fields(options)
        else:
            name, fields = node.text(), {}
        if fields.get("transform"):
            raise Unsupported(f'"transform" changes what is graded; {IS_CODE}')
        config = self.files.fields(fields["config"]) if "config" in fields else {}
        target = self.target(node, name, {key: value for key, value in config.items() if value})
        self.result.lose_other_keys(fields, {"id", "label", "config", "prompts"})
        label, only = fields.get("label"), fields.get("prompts")
        prompts = [item.text() for item in only.items()] if only else None
        return Provider(node, [label.text(), name] if label else [name], target, prompts)

    def target(self, node: Node, name: str, config: dict[str, Node]) -> Keys:
        family, _, rest = name.partition(":")
        if name == "echo":
            # The command target drops one final newline, so one is added.
            return {"type": "command", "run": ["sh", "-c", "cat; echo"]}
        if family in ("http", "https"):
            return self.http(node, name, config)
        if family in ("file", "exec", "python", "golang", "ruby", "package"):
            raise Unsupported(f"{IS_CODE}; a python or command target can call it")
        if family not in (*_PARAMS, *_COMPATIBLE) or _NOT_CHAT.match(rest):
            kind = ":".join(name.split(":")[:2])
            raise Unsupported(f'the gate has no target for "{kind}"; a python target can call it')
        model = re.sub(r"^(?:chat|messages|responses|embeddings?)(?::|\Z)", "", rest)
        if not (model := model or ("model" in config and config["model"].text()) or ""):
            raise Unsupported("it names no model")
        if rest.startswith("responses") or re.match(r"openai:gpt-(?:5\.[6-9]|[6-9])", name):
            self.result.lose(node, "the model is called through chat completions, not Responses")
        kind = "anthropic" if family == "anthropic" else "openai"
        self.result.lose_other_keys(config, _SERVER_KEYS | _PARAMS[kind])
        is_embedding = "embedding" in rest
        return given(
            type=kind,
            model=self.setting(model),
            **self.server(family, config),
            params={} if is_embedding else self.params(kind, model, config),
            prices=_prices(config),
        )

    def server(self, family: str, config: dict[str, Node]) -> Keys:
        url, key = _COMPATIBLE.get(family, (None, None))
        if "apiHost" in config:
            url = f"https://{config['apiHost'].text()}/v1"
        elif "apiBaseUrl" in config:
            url = config["apiBaseUrl"].text()
        if "apiKeyEnvar" in config:
            key = config["apiKeyEnvar"].text()
        if "apiKey" in config:
            if variable := _ENV.fullmatch(config["apiKey"].text()):
                key = variable[1] or variable[2]
            else:
                key = key or f"{family.upper()}_API_KEY"
                self.result.lose(config["apiKey"], f"the key is not copied; set {key} to it")
                key = key if family in _COMPATIBLE or "apiKeyEnvar" in config else None
        headers = self.guarded(config["headers"]) if "headers" in config else None
        base_url = url and self.address(url, config.get("apiHost") or config.get("apiBaseUrl"))
        return {"base_url": base_url, "api_key_env": key, "headers": self.setting(headers)}

    def params(self, kind: str, model: str, config: dict[str, Node]) -> Keys:
        omit = config.get("omitDefaults")
        params: Keys = {} if omit and omit.flag() else {"temperature": 0, "max_tokens": 1024}
        extra: Keys = {}
        for name, node in config.items():
            with self.result.listing(node, f'"{name}"'):
                if name in _PARAMS[kind]:
                    params[name] = self.setting(self.loaded(node))
                elif name in ("passthrough", "extra_body"):
                    extra |= self.setting({k: v.value for k, v in node.fields().items()})
        if "tools" in params:
            message = "promptfoo grades a tool call as JSON text; here only tool_calls graders do"
            self.result.lose(config["tools"], message)
        thinks = isinstance(params.get("thinking"), dict) and params["thinking"]
        if thinks and thinks.get("type") != "disabled":
            params.pop("temperature", None)
            params["max_tokens"] = config["max_tokens"].value if "max_tokens" in config else 2048
            message = "promptfoo grades the thinking with the answer; here only the answer is"
            self.result.lose(config["thinking"], message)
        return {k: v for k, v in params.items() if k not in _never_sent(kind, model)} | extra

    def loaded(self, node: Node) -> Any:
        if is_reference(node.data):
            return self.files.content(node)
        if isinstance(node.data, dict):
            return {name: self.loaded(field) for name, field in node.fields().items()}
        return list(map(self.loaded, node.items())) if isinstance(node.data, list) else node.value

    def setting(self, value: Any, *, per_case: bool = False) -> Any:
        """`{{ env.NAME }}` becomes `${NAME}`, and stays unread."""
        if isinstance(value, dict):
            return {name: self.setting(item, per_case=per_case) for name, item in value.items()}
        if isinstance(value, list):
            return [self.setting(item, per_case=per_case) for item in value]
        if not isinstance(value, str):
            return value
        if re.search(r"\$\{\w", value):
            raise Unsupported("it holds ${...}, which the gate would take for a variable")
        text = _ENV.sub(
            lambda m: f"${{{m[1] or m[2]}{'' if m[3] is None else ':-' + m[3]}}}", value
        )
        if is_template(text) and not per_case:
            raise Unsupported("it is a template, and a target's settings are the same in each case")
        return translate(text).template.source if is_template(text) else text

    def guarded(self, node: Node) -> Any:
        """The value, with a variable standing for each credential that is written out in it."""
        if isinstance(node.data, dict):
            return {name: self.guarded(field) for name, field in node.fields().items()}
        if isinstance(node.data, list):
            return list(map(self.guarded, node.items()))
        name = str(node.key[-1])
        if not isinstance(node.data, str) or "{{" in node.data or not names_credential(name):
            return node.value
        variable = re.sub(r"\W", "_", name).upper()
        self.result.lose(node, f'the value of "{name}" is not copied; set {variable} to it')
        return f"{{{{env.{variable}}}}}"

    def address(self, url: str, node: Node | None, *, per_case: bool = False) -> str:
        named = re.findall(r"[?&]([^=&]+)=(?!\{\{)", url)
        if node and (re.search(r"//[^/{]*@", url) or any(map(names_credential, named))):
            self.result.lose(node, "the URL holds a credential and is not copied; set TARGET_URL")
            return "${TARGET_URL}"
        return str(self.setting(url, per_case=per_case))

    def http(self, node: Node, name: str, config: dict[str, Node]) -> Keys:
        known = {"url", "method", "headers", "body", "transformResponse", "responseParser"}
        if others := sorted(config.keys() - known - {"maxRetries"}):
            raise Unsupported(f'the http target has no "{others[0]}"')
        parser = config.get("transformResponse") or config.get("responseParser")
        if not (path := parser and _PICK.fullmatch(parser.text())):
            raise Unsupported('only a "transformResponse" like json.a[0].b is carried')
        if not (body := config.get("body")):
            raise Unsupported('it has no "body"')
        if isinstance(body.data, str):
            try:
                body = Node(body.source, body.key, parse_json(body.data))
            except ValueError:
                raise Unsupported("its body is not JSON; write it as keys and values") from None
        method = config["method"].text().upper() if "method" in config else "POST"
        url = config["url"].text() if "url" in config else name
        if method not in ("POST", "PUT", "PATCH") or re.match(r"\w+://[^/]*\{\{(?!\s*env)", url):
            raise Unsupported("the http target sends a body by POST, PUT or PATCH to a fixed host")
        self.result.lose_other_keys(config, known)
        headers = self.guarded(config["headers"]) if "headers" in config else None
        return given(
            type="http",
            url=self.address(url, config.get("url", node), per_case=True),
            method=None if method == "POST" else method,
            headers=self.setting(headers, per_case=True),
            body=self.setting(self.guarded(body), per_case=True),
            output=path[1].replace("?.", ".").removeprefix(".") or "@",
        )


def _never_sent(kind: str, model: str) -> set[str]:
    """Settings that promptfoo keeps from a model, which would refuse them."""
    if _NO_SAMPLING.search(model):
        return {"temperature", "top_p", "top_k"}
    if kind == "anthropic":
        return set()
    if _REASONING.search(model):
        return {"temperature", "max_tokens"}
    return {"max_completion_tokens", "verbosity"} | (
        set() if "gpt-oss" in model else {"reasoning_effort"}
    )


def _prices(config: dict[str, Node]) -> Keys:
    """promptfoo's are per token."""
    sides = {side: config.get(f"{side}Cost") or config.get("cost") for side in ("input", "output")}
    prices = {side: round(node.number() * 1e6, 9) for side, node in sides.items() if node}
    return prices if len(prices) == len(sides) else {}
