"""Turns a case into the request that is sent."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from gate.core.errors import Problems
from gate.core.exchange import Case, Message, Request, Settings
from gate.core.project import Project, shown
from gate.core.templates import Template, variables_of
from gate.core.yaml_files import Document
from gate.suite.config import PromptMessage


@dataclass(frozen=True)
class Prompt:
    parts: list[tuple[str, Template]]
    """Each message's role and template."""

    @classmethod
    def load(cls, messages: list[PromptMessage], project: Project, document: Document) -> Self:
        parts, problems = list[tuple[str, Template]](), Problems()
        for index, message in enumerate(messages):
            where = document.where(("prompt", index))
            with problems.gather(where if message.file else ""):
                if message.file:
                    file = shown(project.path(message.file))
                    template = Template(project.read(message.file), file, whole_file=True)
                else:
                    template = Template(message.content or "", where)
                parts.append((message.role, template))
        problems.raise_any()
        return cls(parts)

    @classmethod
    def stored(cls, messages: Iterable[Message]) -> Self:
        return cls([(m["role"], Template(m["content"], "the baseline")) for m in messages])

    @property
    def sources(self) -> list[Message]:
        return [{"role": role, "content": template.source} for role, template in self.parts]

    @property
    def names(self) -> set[str]:
        return {name for _, template in self.parts for name in template.names}

    def request(self, case: Case, settings: Settings) -> Request:
        variables = variables_of(case)
        if not isinstance(case.input, list):
            return Request(case, self._render(variables), settings)
        if isinstance(case.input[0], str):
            first, *turns = case.input
            return Request(case, self._continue([_user(first)], variables), settings, tuple(turns))
        return Request(case, self._continue(case.input, variables), settings)

    def _render(self, variables: dict[str, object]) -> list[Message]:
        return [{"role": role, "content": part.render(variables)} for role, part in self.parts]

    def _continue(self, history: list[Message], variables: dict[str, object]) -> list[Message]:
        """The conversation's last user message is `input`; the rest stands around it."""
        spoken = [
            index
            for index, message in enumerate(history)
            if message["role"] == "user" and isinstance(message["content"], str)
        ]
        last = spoken[-1] if spoken else None
        messages = self._render(
            variables | {"input": "" if last is None else history[last]["content"]}
        )
        slots = [
            index
            for index, (role, template) in enumerate(self.parts)
            if role == "user" and "input" in template.names
        ]
        if not slots:
            return messages + history
        slot = slots[-1]
        if last is not None:
            history = [*history[:last], history[last] | messages[slot], *history[last + 1 :]]
        return [*messages[:slot], *history, *messages[slot + 1 :]]


def _user(text: str) -> Message:
    return {"role": "user", "content": text}
