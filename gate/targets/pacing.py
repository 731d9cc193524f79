"""When the next call to one server may start. The whole pool shares it."""

import asyncio
import time


class Pace:
    def __init__(self, per_minute: float | None) -> None:
        self._gap = 60 / per_minute if per_minute else 0.0
        self._next = 0.0
        self._paused_until = 0.0
        self._line = asyncio.Lock()

    async def turn(self) -> None:
        """Wait out any pause and keep to the rate, first come first served."""
        if not self._gap and not self._line.locked() and time.monotonic() >= self._paused_until:
            return
        async with self._line:
            while (wait := max(self._next, self._paused_until) - time.monotonic()) > 0:
                await asyncio.sleep(wait)
            # Counting from the planned start keeps late wake-ups from adding up.
            self._next = max(self._next, time.monotonic() - self._gap / 4) + self._gap

    def pause(self, seconds: float) -> None:
        self._paused_until = max(self._paused_until, time.monotonic() + seconds)
