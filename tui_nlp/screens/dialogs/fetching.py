"""Downloading a public corpus or a pretrained model, once its size, licence and credit have been shown."""

from __future__ import annotations

import threading
from collections.abc import Callable
from concurrent.futures import Future

from tui_nlp.drawing.canvas import Pen
from tui_nlp.errors import InputError
from tui_nlp.formats.downloads import Download
from tui_nlp.formats.pretrained import hub
from tui_nlp.screens import say
from tui_nlp.screens.desk import Desk
from tui_nlp.screens.dialogs.reading import WIDTH, Reading
from tui_nlp.screens.page import Command


def offer_model(desk: Desk, name: str, then: Callable[[], object]) -> None:
    """Ask before fetching a model, unless it has arrived meanwhile."""
    if hub.cached(name):
        then()
    else:
        desk.compute(lambda: hub.offer(name), lambda offer: desk.open(Fetching(desk, offer, then)))


class Fetching(Reading):
    def __init__(self, desk: Desk, download: Download | hub.Offer, then: Callable[[], object]) -> None:
        offer = say("fetch.offer", megabytes=download.size / 1e6)
        super().__init__(desk, download.title, [(text, "plain") for text in (download.about, *download.terms, offer)])
        self.download, self.then = download, then
        self.outcome: Future[None] | None = None
        self.done, self.cancelled = 0.0, False

    def commands(self) -> list[Command]:
        start = [] if self.outcome else [Command("enter", "", self._start, say("hint.download"))]
        return [*start, Command("escape q", "", self._cancel, say("hint.back"))]

    def _start(self) -> None:
        self.outcome = Future()
        self.parts = [*self.parts[:-1], (say("fetch.running", megabytes=self.download.size / 1e6), "plain")]
        threading.Thread(target=self._fetch, args=(self.outcome,), daemon=True).start()

    def _fetch(self, outcome: Future[None]) -> None:
        try:
            self.download.fetch(self._watch)
            outcome.set_result(None)
        except Exception as error:
            outcome.set_exception(error)

    def _watch(self, received: int, total: int) -> None:
        if self.cancelled:
            raise InputError(say("cancelled"))
        self.done = received / max(total, 1)

    def _cancel(self) -> None:
        self.cancelled = True
        self.close()

    def tick(self) -> float | None:
        if self.outcome is None:
            return None
        self.desk.act(self._finish) if self.outcome.done() else self.desk.redraw()
        return 0.1

    def _finish(self) -> None:
        assert self.outcome is not None
        self.close()
        self.outcome.result()
        self.then()

    def lines(self, pen: Pen) -> list[list[tuple[int, str, str]]]:
        length = WIDTH - 6
        bar = [(0, "░" * length, "pending"), (0, "█" * round(self.done * length), "accent.line")]
        return [*super().lines(pen), [*bar, (length + 1, f"{self.done:4.0%}", "plain")] if self.outcome else []]
