"""The same job in pydantic-evals, calling through aiohttp. Arguments: URL REPEATS CONCURRENCY."""

import asyncio
import json
import sys
from dataclasses import dataclass
from pathlib import Path

import aiohttp
from pydantic_evals import Case, Dataset
from pydantic_evals.evaluators import Evaluator


@dataclass
class HasExpected(Evaluator):
    async def evaluate(self, ctx):
        return ctx.expected_output in ctx.output


async def main(url, repeats, concurrency):
    rows = [json.loads(line) for line in Path("cases.jsonl").read_text().splitlines()]
    cases = [Case(name=r["id"], inputs=r["input"], expected_output=r["expected"]) for r in rows]
    dataset = Dataset(name="speed", cases=cases, evaluators=[HasExpected()])
    async with aiohttp.ClientSession() as session:

        async def answer(text):
            body = {"model": "m", "messages": [{"role": "user", "content": f"Say {text}"}]}
            async with session.post(f"{url}/chat/completions", json=body) as response:
                return (await response.json())["choices"][0]["message"]["content"]

        report = await dataset.evaluate(
            answer, max_concurrency=int(concurrency), repeat=int(repeats), progress=False
        )
    assert not report.failures
    assert report.averages().assertions == 1


asyncio.run(main(*sys.argv[1:]))
