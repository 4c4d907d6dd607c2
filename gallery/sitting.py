"""The app on a pseudo-terminal, for a new user, with waits that hold on a busy machine."""

import os
import shlex
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager

from tests.screen import Pty
from tui_nlp.language import LANGUAGES, render
from tui_nlp.screens import say

QUIET = 0.25  # seconds without output, after which the screen is taken to be at rest
PATIENCE = 120  # seconds
BUSY = [render(say("working"), language) for language in LANGUAGES]


@contextmanager
def app(arguments: str, size: tuple[int, int] = (80, 24)) -> Iterator[Pty]:
    for taste in ("NO_COLOR", "COLORFGBG"):
        os.environ.pop(taste, None)
    with tempfile.TemporaryDirectory() as home:
        folders = {f"XDG_{name}_HOME": home for name in ("CACHE", "DATA", "STATE")}
        with Pty(*shlex.split(arguments), size=size, **folders) as terminal:
            _settle(terminal)
            yield terminal


def press(terminal: Pty, keys: str) -> None:
    """Keys with spaces between, of which `right*3` is three at once. Each must change the screen."""
    for word in keys.split():
        key, _, times = word.partition("*")
        terminal.press(*[key] * int(times or 1))
        if not terminal.read(10):
            raise SystemExit(f"The key {key} did nothing on this screen:\n{terminal.text}")
        _settle(terminal)


def _settle(terminal: Pty) -> None:
    deadline = time.monotonic() + PATIENCE
    while terminal.read(QUIET) or not terminal.text.strip() or any(sign in terminal.text for sign in BUSY):
        if time.monotonic() > deadline or terminal.process.poll() is not None:
            break
    if time.monotonic() > deadline or terminal.process.poll() is not None:
        raise SystemExit(f"The app stopped, or never came to rest:\n{terminal.text}")
