"""The server's end of the guests' own processes."""

from __future__ import annotations

import asyncio
import contextlib
import itertools
import json
import os
import socket
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from tui_nlp.classroom import limits
from tui_nlp.classroom.nursery import ORDER
from tui_nlp.classroom.wire import LONGEST_LINE

PACKAGE_HOME = Path(__file__).parent.parent.parent
INHERITED = ("HOME", "PATH", "XDG_CACHE_HOME", "LD_LIBRARY_PATH", "PYTHONPATH", "PYTHONHOME", "PYTHONUSERBASE")
ONE_THREAD = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


class Worker:
    """One guest's process. `receive` gets each of its messages, and last of all "ended", unless it was stopped."""

    def __init__(self, line: socket.socket, receive: Callable[..., object], release: Callable[[], object]) -> None:
        self._line, self._receive = line, receive
        self._early = bytearray()  # sent before the line was set up
        self._writer: asyncio.StreamWriter | None = None
        self._task = asyncio.create_task(self._listen())
        self._task.add_done_callback(lambda _: self._writer.transport.abort() if self._writer else line.close())
        self._release = release

    @property
    def congested(self) -> bool:
        """Whether it is too far behind to be sent more keys."""
        unsent = self._writer.transport.get_write_buffer_size() if self._writer else len(self._early)
        return unsent > limits.UNSENT_BYTES

    def send(self, message: bytes) -> None:
        if self._writer is None:
            self._early += message
        elif not self._writer.is_closing():
            self._writer.write(message)

    async def _listen(self) -> None:
        try:
            reader, self._writer = await asyncio.open_connection(sock=self._line, limit=LONGEST_LINE)
            self._writer.write(self._early)
            self._early = bytearray()
            async for message in reader:
                self._receive(*json.loads(message))
        except (OSError, ValueError):
            pass  # it died in the middle of a message
        self._receive("ended")

    def stop(self) -> None:
        self._receive = lambda *_: None
        self._task.cancel()
        self._release()


class Workers:
    """A bounded pool: a process a guest, so that none can wait for, crash or look at another."""

    def __init__(self, most: int) -> None:
        self.most, self._live, self._numbers = most, set[int](), itertools.count()
        self._start_nursery()

    def _start_nursery(self) -> None:
        self._orders, theirs = socket.socketpair()
        self._orders.setblocking(False)
        environment = {name: os.environ[name] for name in INHERITED if name in os.environ}
        allowed = (limits.CPU_SECONDS, limits.MEMORY_BYTES, limits.NICENESS)
        with theirs:
            self.nursery = subprocess.Popen(
                [sys.executable, "-m", "tui_nlp.classroom.nursery", *map(str, allowed)],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                cwd=PACKAGE_HOME,
                env=environment | dict.fromkeys(ONE_THREAD, "1"),
                process_group=0,  # Ctrl+C reaches the server, which ends the workers in good order
            )

    @property
    def full(self) -> bool:
        return len(self._live) >= self.most

    def start(self, receive: Callable[..., object]) -> Worker | None:
        if self.full:
            return None
        if self.nursery.poll() is not None:
            self._orders.close()
            self._start_nursery()
        number = next(self._numbers)
        ours, theirs = socket.socketpair()
        try:
            with theirs:
                socket.send_fds(self._orders, [ORDER.pack(number)], [theirs.fileno()])
        except OSError:
            ours.close()
            return None
        self._live.add(number)
        return Worker(ours, receive, lambda: self._end(number))

    def _end(self, number: int) -> None:
        self._live.discard(number)
        with contextlib.suppress(OSError):  # it also ends by itself, once it sees that its line has closed
            self._orders.send(ORDER.pack(number))

    async def close(self) -> None:
        self._orders.close()
        if next(self._numbers) == 0:  # it has no workers to end, and may still be importing
            self.nursery.kill()
        try:
            await asyncio.to_thread(self.nursery.wait, 3)
        except subprocess.TimeoutExpired:
            self.nursery.kill()
