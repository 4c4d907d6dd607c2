"""Sending frames no faster than the line carries them, so that a held key drops frames and builds no backlog.

The buffers of SSH hide a slow line from the sender. So each frame ends in a question, and its answer shows that
the frame has arrived.
"""

from __future__ import annotations

import asyncio
import math
import time
from collections import deque
from collections.abc import Callable

QUESTION = "\x1b[6n"  # "where is the cursor?"
WINDOW = 2_500  # bytes on their way, past which the next frame waits
PATIENCE = 5.0  # seconds after which answers count as lost
MOST_QUESTIONS = 64
SLOW_LINE = 7_000  # bytes a second that fit 64 kbit/s


class Pacer:
    def __init__(self, resume: Callable[[], object], blind_rate: float = math.inf) -> None:
        """`resume` is called when a frame that had to wait may go. `blind_rate` paces a line that never answers."""
        self.resume, self.blind_rate = resume, blind_rate
        self.answers = False  # whether the far end has ever answered
        self._on_the_way: deque[int] = deque()  # the size of each frame that is not answered for
        self._clear_at = 0.0  # when a line of `blind_rate` would have carried everything
        self._timer: asyncio.TimerHandle | None = None

    def has_room(self) -> bool:
        """Whether a frame may go now. If not, `resume` will be called."""
        if self.answers:
            wait = PATIENCE if sum(self._on_the_way) >= WINDOW or len(self._on_the_way) >= MOST_QUESTIONS else 0
        else:
            wait = self._clear_at - time.monotonic() - WINDOW / self.blind_rate
        if wait > 0 and self._timer is None:
            self._timer = asyncio.get_running_loop().call_later(wait, self._stop_waiting)
        return wait <= 0

    def sent(self, size: int) -> bool:
        """Record a frame. Says whether to ask the question after it."""
        self._clear_at = max(self._clear_at, time.monotonic()) + size / self.blind_rate
        asking = len(self._on_the_way) < MOST_QUESTIONS
        if asking:
            self._on_the_way.append(size)
        return asking

    def answered(self) -> None:
        if self._on_the_way:
            self._on_the_way.popleft()
            self.answers = True
        if self._timer:
            self.stop()
            self.resume()

    def _stop_waiting(self) -> None:
        self._timer = None
        if self.answers:
            self._on_the_way.clear()
        self.resume()

    def stop(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None

    async def settled(self, seconds: float = 1.5) -> None:
        """Wait for the last answers, which would otherwise be typed into the reader's shell."""
        deadline = time.monotonic() + seconds
        while self.answers and self._on_the_way and time.monotonic() < deadline:
            await asyncio.sleep(0.01)
