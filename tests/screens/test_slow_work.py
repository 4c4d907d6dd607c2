"""Work that a run needs before it can exist."""

import asyncio
import threading
import time

from tests.screen import Seat
from tui_nlp.steps.watching import reporter


async def test_slow_work_shows_its_progress_and_stops_when_it_is_abandoned():
    seat, stopped, results = Seat("bpe"), threading.Event(), []

    def job():
        report = reporter("Counting sheep")
        try:
            while True:
                report(0.25)
                time.sleep(0.005)
        finally:
            stopped.set()

    seat.desk.compute(job, results.append)
    await seat.sees("25%  Counting sheep")
    assert "Counting sheep" not in await seat.press("escape")
    assert await asyncio.to_thread(stopped.wait, 10)
    assert results == []
