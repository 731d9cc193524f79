"""Shows how a run is going."""

from collections.abc import Iterator
from contextlib import contextmanager

from gate.sampling.session import Watcher


@contextmanager
def watching() -> Iterator[Watcher | None]:
    yield None
