"""One reader's screen: a stack of pages, with the keys that work on all of them. It knows no terminal."""

from __future__ import annotations

import asyncio
import contextlib
import threading
from collections.abc import Callable
from concurrent.futures import Future
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from tui_nlp.drawing.canvas import Canvas, Pen
from tui_nlp.drawing.text import Look
from tui_nlp.errors import InputError
from tui_nlp.formats.pretrained import NotDownloaded
from tui_nlp.language import Text
from tui_nlp.screens import say
from tui_nlp.screens.chrome import SMALLEST, draw_key_bar, draw_status, draw_too_small
from tui_nlp.screens.page import Command, Fixture, Page
from tui_nlp.screens.talk import say as say_of_talks
from tui_nlp.steps.kinds import Origin
from tui_nlp.steps.run import Progress as RunProgress
from tui_nlp.steps.watching import watching

if TYPE_CHECKING:
    from tui_nlp.practice.progress.store import Progress

Result = TypeVar("Result")

ANNOUNCED = "accent"  # the ink of the only notices that a class sees
TYPE_AHEAD = 100  # keys that are kept while the screen is working
PATIENCE = 0.08  # seconds that a key waits for its work before the screen says "working"


class Host(Protocol):
    """The terminal that a desk is shown on."""

    def repaint(self) -> None:
        """Ask the desk for a frame, now or as soon as the line has room."""

    def copy(self, text: str) -> None: ...

    def leave(self) -> None: ...


class Desk:
    def __init__(self, host: Host, look: Look, dark: bool = True, folder: Path | None = Path()) -> None:
        self.host, self.look, self.dark = host, look, dark
        self.origin = Origin(folder)  # with no folder, nothing here reads, writes or lists a file
        self.pages: list[Page] = []
        self.fixtures: list[Fixture] = []
        self.talk_file: Path | None = None  # where screens are being added as stops
        self.progress: Progress | None = None  # only the user at this machine has any
        self.notice: tuple[Text, str] | None = None  # with its ink; it takes the key bar's place until the next key
        self.cursor: tuple[int, int] | None = None  # where text is being typed, for the input method's window
        self._buttons: list[tuple[int, range, Callable[[], object]]] = []
        self._job: Future[Any] | None = None
        self._working: Text = ""  # how far the job has come
        self._typed_ahead: list[Callable[[], None]] = []
        self._timer: asyncio.TimerHandle | None = None

    @property
    def page(self) -> Page:
        return self.pages[-1]

    @property
    def busy(self) -> bool:
        return self._job is not None

    @property
    def public_pages(self) -> list[Page]:
        """The pages that a class may see: all beneath the first private dialog."""
        return list(takewhile(lambda page: page.public or not page.overlay, self.pages))

    def open(self, page: Page, public: bool = False) -> None:
        page.public |= public
        self.pages.append(page)

    def close(self, page: Page) -> None:
        """Close a page and all that is over it."""
        if page in self.pages[1:]:
            del self.pages[self.pages.index(page) :]

    def tell(self, text: Text) -> None:
        self.notice = (text, "chosen")

    def announce(self, text: Text) -> None:
        """Tell the reader, and any class that follows."""
        self.notice = (text, ANNOUNCED)

    def warn(self, text: Text) -> None:
        self.notice = (text, "at_risk")

    def commands(self) -> list[Command]:
        """The top page's commands, then those of every page that is not taking text."""
        from tui_nlp.screens.dialogs.help import KeyHelp, Palette

        own = list(self.page.commands())
        if self.page.typing:
            return own
        overlay = self.page.overlay
        if not overlay:
            for fixture in self.fixtures:
                own = fixture.amend(own)
            if self.origin.folder and len(self.pages) > 1:
                own.append(Command("A", say_of_talks("add.now"), lambda: self._add_to_talk(captioned=False)))
                own.append(Command("ctrl+t", say_of_talks("add.captioned"), lambda: self._add_to_talk(captioned=True)))
        return [
            *own,
            Command("?", say("command.keys"), lambda: self.open(KeyHelp(self)), "" if overlay else say("hint.keys")),
            Command("ctrl+p", say("command.palette"), lambda: self.open(Palette(self))),
            Command("L", say("command.language"), self.switch_language),
            Command("T", say("command.theme"), self._switch_theme),
            Command("q", say("command.quit"), self.page.close if overlay else self.host.leave),
        ]

    def _add_to_talk(self, captioned: bool) -> None:
        from tui_nlp.screens.talk.adding import add_screen

        add_screen(self, captioned)

    def switch_language(self) -> None:
        self.look = self.look._replace(language="zh" if self.look.language == "en" else "en")

    def _switch_theme(self) -> None:
        self.dark = not self.dark

    def press(self, key: str) -> None:
        """Answer a key: a printable character, or a name such as "right", "space" or "ctrl+s"."""
        if key in ("ctrl+c", "ctrl+q") or (self._job and key == "q"):
            self.host.leave()
        elif self._job is None:
            command = next((command for command in self.commands() if key in command.keys.split()), None)
            self.act(command.action if command else lambda: self.page.press(key))
        elif key == "escape":
            self._job = None
            self._typed_ahead.clear()
            self.act(lambda: self.warn(say("cancelled")))
        elif len(self._typed_ahead) < TYPE_AHEAD:
            self._typed_ahead.append(lambda: self.press(key))

    def paste(self, text: str) -> None:
        if self._job is None:
            self.act(lambda: self.page.paste(text))
        elif len(self._typed_ahead) < TYPE_AHEAD:
            self._typed_ahead.append(lambda: self.paste(text))

    def click(self, x: int, y: int) -> None:
        for row, columns, action in reversed(self._buttons):
            if row == y and x in columns and self._job is None:
                self.act(action)
                return

    def button(self, pen: Pen, x: int, y: int, width: int, action: Callable[[], object]) -> None:
        """Make some cells of this frame clickable."""
        self._buttons.append((pen.y + y, range(pen.x + x, pen.x + x + width), action))

    def act(self, action: Callable[[], object]) -> None:
        """Do something as a key would: show any refusal, and draw again."""
        self.notice = None
        try:
            action()
        except InputError as error:
            self.show_error(error)
        self.wake()
        self.redraw()

    def show_error(self, error: InputError) -> None:
        from tui_nlp.screens.dialogs.reading import Reading

        self.open(Reading(self, say("cannot"), [(error.message, "wrong")]))

    def compute(
        self,
        job: Callable[[], Result],
        then: Callable[[Result], object],
        failed: Callable[[InputError], object] | None = None,
    ) -> None:
        """Do work that may be slow without freezing the screen. Esc abandons it."""
        future: Future[Result] = Future()
        loop = asyncio.get_running_loop()

        def watch(progress: RunProgress) -> None:
            if self._job is not future:
                raise InputError(say("cancelled"))  # nobody is waiting, so the work may as well stop
            shown = say("working_on", done=round(progress.done, 2), label=progress.label)
            if shown != self._working:
                self._working = shown
                loop.call_soon_threadsafe(self.redraw)

        def work() -> None:
            try:
                with watching(watch):
                    future.set_result(job())
            except Exception as error:
                future.set_exception(error)
            with contextlib.suppress(RuntimeError):  # the reader has quit meanwhile
                loop.call_soon_threadsafe(finish_late)

        def finish_late() -> None:
            if self._job is future:
                self.act(finish)
                while self._typed_ahead and not self.busy:
                    self._typed_ahead.pop(0)()

        def finish() -> None:
            self._job = None
            try:
                result = future.result()
            except NotDownloaded as missing:
                from tui_nlp.screens.dialogs.fetching import offer_model

                offer_model(self, missing.name, lambda: self.compute(job, then, failed))
            except InputError as error:
                (failed or self.show_error)(error)
            else:
                then(result)

        self._job, self._working = future, say("working")
        worker = threading.Thread(target=work, daemon=True)
        worker.start()
        worker.join(PATIENCE)
        if future.done():
            finish()

    def wake(self, delay: float = 0.002) -> None:
        """Let the top page do its timed work soon. The pause is what lets keys in during training."""
        self.stop()
        self._timer = asyncio.get_running_loop().call_later(delay, self._tick)

    def stop(self) -> None:
        if self._timer:
            self._timer.cancel()

    def _tick(self) -> None:
        if self._job is None and (delay := self.page.tick()) is not None:
            self.wake(max(delay, 0.002))

    def redraw(self) -> None:
        if self.progress:
            self.page.note_progress()
        self.host.repaint()
        for fixture in self.fixtures:
            fixture.changed()

    def frame(self, width: int, height: int) -> Canvas:
        canvas = Canvas(width, height, self.look)
        pen, self.cursor, self._buttons = canvas.pen(), None, []
        if width < SMALLEST[0] or height < SMALLEST[1]:
            draw_too_small(pen)
            return canvas
        self._draw(pen, self.pages, public=False)
        notice = (self._working, "at_risk") if self._job else self.notice
        if notice:
            pen.say(2, height - 1, *notice)
        else:
            status = [wording for fixture in self.fixtures for wording in fixture.status()]
            draw_key_bar(self, draw_status(pen.within(0, height - 1), status), self.commands())
        return canvas

    def public_frame(self, width: int, height: int, look: Look) -> Canvas:
        """What a follower sees, with the last row left blank. Drawing it changes nothing here."""
        canvas, own = Canvas(width, height, look), (self._buttons, self.cursor)
        try:
            self._draw(canvas.pen(), [page.twin() for page in self.public_pages], public=True)
        finally:
            self._buttons, self.cursor = own
        return canvas

    def _draw(self, pen: Pen, pages: list[Page], public: bool) -> None:
        strip = [row for fixture in self.fixtures for row in fixture.strip(pen.look, pen.width, public)]
        del strip[pen.height // 3 :]
        room = pen.height - 1 - len(strip)
        first = max(index for index, page in enumerate(pages) if not page.overlay)
        for page in pages[first:]:
            self._buttons, self.cursor = [], None
            page.draw(pen.within(0, 0, None, room))
        for y, (label, line, ink) in enumerate(strip, room):
            pen.fill(y, "band")
            pen.say(pen.say(2, y, label, "band.accent"), y, line, ink)
