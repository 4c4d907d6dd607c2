"""Handing the terminal to the app."""

from __future__ import annotations

import dataclasses
import os
import signal
import sys
import threading
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from tui_nlp.cli import say
from tui_nlp.cli.terminal import current_reader, warn
from tui_nlp.errors import InputError
from tui_nlp.formats.pretrained import TINY, Source
from tui_nlp.steps.problem import Problem
from tui_nlp.steps.run import Run

if TYPE_CHECKING:
    from tui_nlp.screens.desk import Desk

LAST_SECONDS = 3


def open_screen(problem: Problem | None = None, run: Run | None = None) -> None:
    """Open a lesson, or the course map."""
    from tui_nlp.screens.home import home_of, show_run

    run_app(home_of if problem is None or run is None else lambda desk: show_run(desk, problem, run))


def open_with_offer(problem: Problem, model: str) -> None:
    """Open the lesson on its tiny model, and offer to fetch the one that was asked for."""
    from tui_nlp.screens.dialogs.fetching import offer_model
    from tui_nlp.screens.home import home_of, show_run

    tiny = {name: TINY for name, value in problem.values.items() if isinstance(value, Source)}
    stand_in = dataclasses.replace(problem, values={**problem.values, **tiny}, forks=(), step=None)

    def start(desk: Desk) -> None:
        def offer() -> None:
            offer_model(desk, model, lambda: desk.compute(problem.run, partial(show_run, desk, problem)))

        def show(run: Run) -> None:
            show_run(desk, stand_in, run)
            offer()

        home_of(desk)
        desk.compute(stand_in.run, show, lambda _: offer())  # the text may be too long for the tiny model alone

    run_app(start)


def run_app(start: Callable[[Desk], object]) -> None:
    """Run the app until the reader quits. `start` opens its first pages."""
    take_keyboard()
    from tui_nlp.practice.progress.store import Progress
    from tui_nlp.screens.app import NlpApp

    reader = current_reader()

    def begin(desk: Desk) -> None:
        _leave_on_signals(app.leave)
        start(desk)

    app = NlpApp(reader.look, reader.dark, begin)
    progress = app.desk.progress = Progress.of_user()
    app.run()
    progress.save()
    if progress.trouble:
        warn(progress.trouble, app.desk.look)
    sys.exit(app.return_code)


def _leave_on_signals(leave: Callable[[int], object]) -> None:
    """Being killed gives the terminal back and saves progress, as quitting does."""
    import asyncio

    loop = asyncio.get_running_loop()

    def handle(number: int, _: object) -> None:
        deadline = threading.Timer(LAST_SECONDS, os._exit, [128 + number])  # the terminal may be gone already
        deadline.daemon = True
        deadline.start()
        if not loop.is_closed():
            loop.call_soon_threadsafe(leave, 128 + number)

    for number in signal.Signals:
        heeded = number.name in ("SIGINT", "SIGTERM") and signal.getsignal(number) != signal.SIG_IGN
        if heeded or number.name == "SIGHUP":  # even under nohup: Textual would spin for ever on the closed terminal
            signal.signal(number, handle)


def take_keyboard() -> None:
    """Read keys from the terminal, also when standard input was a pipe of data."""
    if not sys.stdin.isatty():
        try:
            os.dup2(os.open("CONIN$" if sys.platform == "win32" else "/dev/tty", os.O_RDWR), 0)
        except OSError:
            raise InputError(say("no_keyboard")) from None
