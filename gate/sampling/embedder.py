"""Gathers the texts that graders want embedded into batches, and embeds each only once."""

import asyncio
import json
from array import array
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from gate.core.exchange import Case, Output, Request
from gate.core.text import digest

if TYPE_CHECKING:
    from gate.sampling.caller import Caller

_GATHER_SECONDS = 0.01
_BATCH_TEXTS = 256
_BATCH_CHARACTERS = 200_000  # under the 300,000 tokens that OpenAI takes in one request


class Embedder:
    def __init__(self, caller: "Caller") -> None:
        self._caller = caller
        self._endpoint = caller.suite.endpoints["embeddings"]
        self._vectors: dict[str, array[float]] = {}
        self._sending: dict[str, asyncio.Task[None]] = {}
        self._open: dict[str | None, tuple[dict[str, str], asyncio.Task[None]]] = {}

    async def embed(self, texts: list[str], model: str | None = None) -> list[list[float]]:
        keys = ["vector/" + digest(self._endpoint.identity, model, text) for text in texts]
        for key, text in zip(keys, texts, strict=True):
            if key in self._vectors or key in self._sending:
                continue
            if kept := self._caller.recall(key):
                self._vectors[key] = array("d", json.loads(kept.text))
                continue
            if model not in self._open:
                self._open[model] = {}, asyncio.create_task(self._send(model))
            waiting, self._sending[key] = self._open[model]
            waiting[key] = text
        await asyncio.gather(*{self._sending[key] for key in keys if key not in self._vectors})
        return [self._vectors[key].tolist() for key in keys]

    async def _send(self, model: str | None) -> None:
        await asyncio.sleep(_GATHER_SECONDS)
        waiting, _ = self._open.pop(model)
        settings = self._endpoint.target.settings()
        settings = replace(settings, model=model or settings.model)
        try:
            for batch in _batches(waiting):
                messages = [{"role": "user", "content": text} for text in batch.values()]
                reply = await self._caller.call(
                    "embeddings", Request(Case("", ""), messages, settings)
                )
                for key, vector in zip(batch, json.loads(reply.text), strict=True):
                    self._vectors[key] = array("d", vector)
                    if self._caller.journal:
                        self._caller.journal.add(key, Output(json.dumps(vector)))
        finally:
            for key in waiting:
                del self._sending[key]


def _batches(texts: dict[str, str]) -> Iterator[dict[str, str]]:
    batch: dict[str, str] = {}
    size = 0
    for key, text in texts.items():
        if batch and (len(batch) == _BATCH_TEXTS or size + len(text) > _BATCH_CHARACTERS):
            yield batch
            batch, size = {}, 0
        batch[key] = text
        size += len(text)
    yield batch
