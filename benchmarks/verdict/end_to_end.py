"""Simulated pull requests through the real command and a local server.

python -m benchmarks.verdict.end_to_end [TRIALS]

The simulator is given the same luck as the server, so the two should agree trial by trial.
"""

import asyncio
import sys
from functools import cache
from pathlib import Path
from random import Random
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import NamedTuple

from aiohttp import web
from tabulate import tabulate

from benchmarks.verdict.command import check, update, write_suite
from benchmarks.verdict.gates import Sampler, run
from benchmarks.verdict.simulate import CHANGES, OURS, SEED, STANDARD
from benchmarks.verdict.worlds import Case

ROWS = [list(CHANGES)[n] for n in (0, 1, 2, 3, 5, 6)]


class Trial(NamedTuple):
    blocked: bool
    calls: float
    """Per case, as counted by the server."""
    same_verdict: bool
    same_calls: bool


def luck(seed: str) -> Sampler:
    """Each side of each case has its own stream, so the order of the calls does not matter."""
    stream = cache(lambda name, side: Random(f"{seed}/{name}/{side}"))
    return lambda case, side, n: run(case, getattr(case, side), n, stream(case.id, side))


async def through_the_command(cases: list[Case], seed: str) -> Trial:
    by_id, sample = {case.id: case for case in cases}, luck(seed)
    sides, calls = {"main": "before", "pr": "new"}, 0

    async def answer(request: web.Request) -> web.Response:
        nonlocal calls
        calls += 1
        prompt, name = (await request.json())["messages"][0]["content"].split()
        text = "right" if sample(by_id[name], sides[prompt], 1)[0] else "wrong"
        message = {"role": "assistant", "content": text}
        return web.json_response({"choices": [{"message": message, "finish_reason": "stop"}]})

    runner = web.ServerRunner(web.Server(answer))
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    url = f"http://127.0.0.1:{runner.addresses[0][1]}/v1"
    target = {"type": "openai", "model": "m", "base_url": url, "depends_on": []}
    rows = [{"id": c.id, "category": c.category, "input": c.id, "expected": "right"} for c in cases]
    with TemporaryDirectory() as name:
        folder = Path(name)
        write_suite(folder, {"prompt": "main {{ input }}", "target": target}, rows)
        await asyncio.to_thread(update, folder)
        sides["main"], calls = "old", 0
        write_suite(folder, {"prompt": "pr {{ input }}", "target": target}, rows)
        report = await asyncio.to_thread(check, folder)
    await runner.cleanup()

    assert report["usage"]["calls"] == calls
    blocked, simulated = report["verdict"] == "regression", OURS.judge(cases, luck(seed))
    per_case = calls / len(cases)
    return Trial(blocked, per_case, blocked == simulated.blocked, per_case == simulated.calls)


def trial(change: str, number: int) -> Trial:
    seed = f"{SEED}{number}"
    random = Random(seed)
    cases = STANDARD(random)
    CHANGES[change](cases, random)
    return asyncio.run(through_the_command(cases, seed))


def main(trials: int = 20) -> None:
    rows = []
    for change in ROWS:
        results = [trial(change, number) for number in range(trials)]
        blocked, calls, *same = zip(*results, strict=True)
        rows.append([change, f"{sum(blocked)} of {trials}", f"{fmean(calls):.2f}", *map(sum, same)])
    headers = ["change", "blocked", "calls per case", "same verdict", "same calls"]
    print(tabulate(rows, headers, "github", floatfmt=".2f"))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
