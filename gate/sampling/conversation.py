"""Plays a request to its end: each user turn, and each tool call that has a canned result."""

import json
from dataclasses import replace
from typing import TypeVar

from gate.core import limits
from gate.core.errors import CallError
from gate.core.exchange import Message, Output, Request
from gate.core.text import as_text, digest
from gate.sampling.caller import Caller

N = TypeVar("N", int, float)


async def converse(request: Request, caller: Caller, key: str, *, optional: bool = False) -> Output:
    """The last answer, with every call that was made on the way and the usage of them all."""
    output = await caller.call("target", request, key, optional=optional)
    if caller.suite.config.target.exact or not (request.turns or output.tool_calls):
        return output
    results = {t.name: t.result for t in request.settings.tools if t.result is not None}
    outputs, turns, rounds = [output], list(request.turns), 0
    history: list[Message] = []
    while True:
        answerable = output.tool_calls and all(call.name in results for call in output.tool_calls)
        if not answerable and not turns:
            break
        history += _said(output, results, len(outputs))
        rounds = rounds + 1 if answerable else 0
        if rounds > limits.TOOL_ROUNDS:
            raise CallError(f"still calling tools after {limits.TOOL_ROUNDS} rounds")
        if not answerable:
            history.append({"role": "user", "content": turns.pop(0)})
        further = replace(request, messages=[*request.messages, *history], turns=())
        output = await caller.call("target", further, f"{key}/{digest(history)}", optional=optional)
        outputs.append(output)
    return Output(
        output.text,
        tuple(call for step in outputs for call in step.tool_calls),
        output.finish,
        _total([step.input_tokens for step in outputs]),
        _total([step.output_tokens for step in outputs]),
        sum(step.cached_tokens for step in outputs),
        _total([step.cost for step in outputs]),
        _total([step.latency for step in outputs]),
        tuple(history),
    )


def _said(output: Output, results: dict[str, object], step: int) -> list[Message]:
    """The answer as messages. APIs refuse a call without a result, so each gets one."""
    if not output.tool_calls:
        return [{"role": "assistant", "content": output.text}]
    calls = {call.id or f"call_{step}_{n}": call for n, call in enumerate(output.tool_calls)}
    asked = [
        {
            "id": name,
            "type": "function",
            "function": {"name": call.name, "arguments": json.dumps(call.arguments)},
        }
        for name, call in calls.items()
    ]
    answers = [
        {"role": "tool", "tool_call_id": name, "content": as_text(results.get(call.name, "ok"))}
        for name, call in calls.items()
    ]
    return [{"role": "assistant", "content": output.text or None, "tool_calls": asked}, *answers]


def _total(values: list[N | None]) -> N | None:
    known = [value for value in values if value is not None]
    return sum(known) if len(known) == len(values) else None
