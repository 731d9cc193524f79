"""The floor: the calls and the check, and nothing else. Arguments: URL REPEATS CONCURRENCY."""

import asyncio
import json
import sys
from pathlib import Path

import aiohttp


async def main(url, repeats, concurrency):
    cases = [json.loads(line) for line in Path("cases.jsonl").read_text().splitlines()]
    work = iter(cases * int(repeats))

    async def worker(session):
        for case in work:
            body = {"model": "m", "messages": [{"role": "user", "content": f"Say {case['input']}"}]}
            async with session.post(f"{url}/chat/completions", json=body) as response:
                reply = await response.json()
            assert case["expected"] in reply["choices"][0]["message"]["content"]

    async with aiohttp.ClientSession() as session:
        await asyncio.gather(*(worker(session) for _ in range(int(concurrency))))


asyncio.run(main(*sys.argv[1:]))
