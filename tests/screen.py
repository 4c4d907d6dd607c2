"""Pressing keys on the app: at a desk with no terminal, or through a real pty."""

import asyncio
import os
import select
import signal
import struct
import subprocess
import sys
import time

import pyte
import pytest

from tests.support import problem_of
from tui_nlp.drawing.text import Look
from tui_nlp.screens.desk import Desk
from tui_nlp.screens.home import home_of, show_run

KEYS = {
    "up": "\x1b[A", "down": "\x1b[B", "right": "\x1b[C", "left": "\x1b[D", "home": "\x1b[H", "end": "\x1b[F",
    "pageup": "\x1b[5~", "pagedown": "\x1b[6~", "enter": "\r", "tab": "\t", "space": " ", "escape": "\x1b",
    "ctrl+c": "\x03", "ctrl+s": "\x13", "ctrl+p": "\x10",
}  # fmt: skip


class Seat:
    """A reader at a desk. Use it in an async test: `seat = Seat("viterbi")`, `await seat.press("right w")`."""

    def __init__(self, lesson=None, size=(80, 24), language="en", **options):
        self.size, self.clipboard, self.left = size, "", False
        self.desk = Desk(self, Look(language))
        home_of(self.desk)
        if lesson:
            problem = problem_of(lesson, **options)
            show_run(self.desk, problem, problem.run())
        self.desk.wake()

    def repaint(self):
        self.desk.frame(*self.size)

    def copy(self, text):
        self.clipboard = text

    def leave(self):
        self.left = True

    @property
    def text(self):
        return "\n".join(self.desk.frame(*self.size).text())

    async def press(self, keys):
        """Press keys, named with spaces between, and return the screen."""
        for key in keys.split():
            self.desk.press(key)
            while self.desk.busy:
                await asyncio.sleep(0.005)
        return self.text

    async def type(self, text):
        """Type a line and press Enter."""
        self.desk.paste(text)
        return await self.press("enter")

    async def sees(self, wanted, seconds=20):
        deadline = time.monotonic() + seconds
        while wanted not in self.text:
            assert time.monotonic() < deadline, f"{wanted!r} never appeared in\n{self.text}"
            await asyncio.sleep(0.02)
        return self.text


class Pty:
    """A program on a pseudo-terminal; by default, tui-nlp."""

    def __init__(self, *arguments, size=(80, 24), program=(sys.executable, "-m", "tui_nlp"), cwd=None, **environment):
        self.fcntl, self.termios = pytest.importorskip("fcntl"), pytest.importorskip("termios")
        self.fd, child = os.openpty()
        self.screen, self.output = pyte.Screen(*size), b""
        self.stream = pyte.ByteStream(self.screen)
        self.resize(*size)
        terminal = {"TERM": "xterm-256color", "COLORTERM": "truecolor", "LC_ALL": "C.UTF-8"}
        self.process = subprocess.Popen(
            [*program, *map(str, arguments)],
            stdin=child,
            stdout=child,
            stderr=child,
            cwd=cwd,
            env={**os.environ, **terminal, **environment},
            start_new_session=True,
            preexec_fn=self._take_terminal,
        )
        os.close(child)

    def _take_terminal(self):
        self.fcntl.ioctl(0, self.termios.TIOCSCTTY, 0)
        for number in (signal.SIGINT, signal.SIGHUP):  # a suite run in the background inherits them as ignored
            signal.signal(number, signal.SIG_DFL)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self.fd)

    def resize(self, columns, rows):
        self.screen.resize(rows, columns)
        self.fcntl.ioctl(self.fd, self.termios.TIOCSWINSZ, struct.pack("HHHH", rows, columns, 0, 0))

    def read(self, seconds=0.05):
        """Take in whatever arrives within the time; returns those bytes."""
        try:
            data = os.read(self.fd, 1 << 16) if select.select([self.fd], [], [], seconds)[0] else b""
        except OSError:  # the program has ended
            return b""
        self.output += data
        self.stream.feed(data)
        return data

    @property
    def text(self):
        rows, columns = range(self.screen.lines), range(self.screen.columns)
        return "\n".join("".join(self.screen.buffer[y][x].data for x in columns).rstrip() for y in rows)

    def press(self, *keys):
        os.write(self.fd, "".join(KEYS.get(key, key) for key in keys).encode())

    def sees(self, wanted, seconds=30):
        deadline = time.monotonic() + seconds
        while wanted not in self.text:
            assert time.monotonic() < deadline, f"{wanted!r} never appeared in\n{self.text}"
            self.read()
        while self.read():
            if time.monotonic() > deadline - seconds + 1:
                break
        return self.text

    def exit_status(self, seconds=30):
        deadline = time.monotonic() + seconds
        while self.read() or self.process.poll() is None:
            assert time.monotonic() < deadline, f"still running:\n{self.text}"
        return self.process.returncode
