"""Running the server until it is told to stop: with the presenter in this terminal, or with none."""

from __future__ import annotations

import asyncio
import contextlib
import gc
import logging
import signal
from collections.abc import Callable
from functools import partial
from logging.handlers import RotatingFileHandler

from platformdirs import user_state_path

from tui_nlp.classroom import say
from tui_nlp.classroom.presenting import present
from tui_nlp.classroom.server import Server, Settings
from tui_nlp.drawing.text import Look
from tui_nlp.screens.app import NlpApp
from tui_nlp.talks.talk import Talk

LOG_BYTES = 2**20


async def serve_headless(settings: Settings, look: Look, talk: Talk | None) -> None:
    _log_to(logging.StreamHandler(), logging.INFO)
    stop = asyncio.Event()
    _on_signals(stop.set)
    async with Server(settings, look, talk) as server:
        _settle_memory()
        rows = [label + look.say(text) for label, text in server.invitation.lines(look)]
        print(*rows, look.say(say("stop")), sep="\n", flush=True)
        await stop.wait()


async def present_here(settings: Settings, look: Look, dark: bool, talk: Talk | None) -> int:
    """Returns the exit status. The desk keeps no progress, which the class would see."""
    handler: logging.Handler = logging.NullHandler()  # the screen has taken the terminal
    with contextlib.suppress(OSError):
        path = user_state_path("tui-nlp", ensure_exists=True) / "serve.log"
        handler = RotatingFileHandler(path, maxBytes=LOG_BYTES, backupCount=1, encoding="utf-8", delay=True)
    _log_to(handler, logging.ERROR)
    async with Server(settings, look) as server:
        app = NlpApp(look, dark, partial(present, room=server.room, invitation=server.invitation, talk=talk))
        _on_signals(app.leave)
        _settle_memory()
        await app.run_async()
    return app.return_code or 0


def _log_to(handler: logging.Handler, level: int) -> None:
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    logging.basicConfig(handlers=[handler], level=logging.ERROR)
    logging.getLogger("tui_nlp").setLevel(level)


def _on_signals(stop: Callable[[], object]) -> None:
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        asyncio.get_running_loop().add_signal_handler(number, stop)


def _settle_memory() -> None:
    """Keep what has been imported out of later collections, and keep those short: each stalls the whole room."""
    gc.collect()
    gc.freeze()
    gc.set_threshold(10_000, 10, 10)
