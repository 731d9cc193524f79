"""The floor's job on the gate's own transport and loop. Arguments: URL REPEATS CONCURRENCY."""

import asyncio
import json
import os
import sys
from pathlib import Path

import uvloop
from pyreqwest.client import ClientBuilder


async def main(url, repeats, concurrency):
    cases = [json.loads(line) for line in Path("cases.jsonl").read_text().splitlines()]
    work = iter(cases * int(repeats))

    async def worker(client):
        for case in work:
            body = {"model": "m", "messages": [{"role": "user", "content": f"Say {case['input']}"}]}
            response = await client.post(f"{url}/chat/completions").body_json(body).build().send()
            reply = json.loads(bytes(await response.bytes()))
            assert case["expected"] in reply["choices"][0]["message"]["content"]

    async with ClientBuilder().build() as client:
        await asyncio.gather(*(worker(client) for _ in range(int(concurrency))))


uvloop.run(main(*sys.argv[1:]))
os._exit(0)  # as the gate does
