"""A guest's own desk, in the guest's own process."""

from __future__ import annotations

import asyncio
import json
import os
import socket
import traceback
from collections.abc import Callable, Sequence
from typing import Any

from tui_nlp.classroom import say
from tui_nlp.classroom.confinement import Confinement
from tui_nlp.classroom.painter import Painter, Size, capped
from tui_nlp.classroom.wire import LONGEST_LINE, encoded, unpack_models, unpack_problem, unpack_talk, unpack_text
from tui_nlp.drawing.text import Look
from tui_nlp.formats.pretrained.shelf import SHELF
from tui_nlp.language import Text
from tui_nlp.screens.desk import Desk
from tui_nlp.screens.home import home_of, show_run
from tui_nlp.screens.page import Command, Fixture
from tui_nlp.screens.talk.playing import play
from tui_nlp.steps.run import Run


class Study(Fixture):
    """The desk's host. It draws a frame only when the server has asked for one, so none ever queue up."""

    def __init__(self, writer: asyncio.StreamWriter, confinement: Confinement) -> None:
        self.writer, self.confinement = writer, confinement
        self.desk, self.painter = Desk(self, Look(), folder=None), Painter("16")
        self.desk.fixtures.append(self)
        home_of(self.desk)
        self.presenter_is_here = self._shown = self._changed = False
        self._wanted: Size | None = None  # the terminal's size, while it has room for a frame
        self._size: Size | None = None
        self.handlers: dict[str, Callable[..., object]] = {
            "key": self.desk.press,
            "paste": self.desk.paste,
            "click": self.desk.click,
            "show": self._show,
            "hide": self._hide,
            "frame": self._want_frame,
            "problem": self._open_problem,
            "talk": self._open_talk,
            "models": self._share_models,
            "presenter": self._note_presenter,
            "warn": lambda text: self.desk.act(lambda: self.desk.warn(unpack_text(text))),
        }

    def _send(self, *message: object) -> None:
        self.writer.write(encoded(*message))

    def _show(self, language: str, only_ascii: bool, dark: bool, depth: str) -> None:
        self.desk.look, self.desk.dark, self.painter = Look(language, only_ascii), dark, Painter(depth)
        self._shown = True
        self.desk.act(lambda: None)

    def _hide(self) -> None:
        """Training pauses while the guest is following."""
        self._shown, self._wanted = False, None
        self.desk.stop()

    def _open_problem(self, packed: dict[str, Any], key: str) -> None:
        def show(run: Run) -> None:
            show_run(self.desk, problem, run)
            if key:
                self.desk.press(key)

        problem = unpack_problem(packed)
        self.confinement.grant(problem.input_paths())
        self.desk.act(lambda: self.desk.compute(problem.run, show))

    def _open_talk(self, packed: dict[str, Any]) -> None:
        talk = unpack_talk(packed)
        self.confinement.grant(path for stop in talk.stops for path in stop.problem.input_paths())
        self.desk.act(lambda: play(self.desk, talk))

    def _share_models(self, packed: list[Any]) -> None:
        SHELF.models = {files.name: files for files in unpack_models(packed)}
        self.confinement.grant(path for files in SHELF.models.values() for path in files.paths)

    def _note_presenter(self, here: bool) -> None:
        self.presenter_is_here = here
        self.repaint()

    def _want_frame(self, width: int, height: int) -> None:
        self._wanted = (width, height)
        if self._changed or self._wanted != self._size:
            self.repaint()

    def repaint(self) -> None:
        self._changed = True
        asyncio.get_running_loop().call_soon(self._paint)  # keys that arrive together share one frame

    def _paint(self) -> None:
        desk, size = self.desk, self._wanted
        if not self._shown:
            desk.stop()
        elif size and self._changed:
            self._wanted, self._size, self._changed = None, size, False
            codes = self.painter.update(desk.frame(*capped(size)), size, desk.dark, desk.cursor)
            self._send("frame", codes, *desk.look, desk.dark, desk.page.typing)

    def copy(self, text: str) -> None:
        self._send("copy", text)

    def leave(self) -> None:
        self._send("leave")

    def amend(self, commands: list[Command]) -> list[Command]:
        follow = Command("F", say("command.follow"), lambda: self._send("follow"), say("hint.follow"))
        return [*[follow] * self.presenter_is_here, *commands, Command("A", say("command.ascii"), self._switch_ascii)]

    def _switch_ascii(self) -> None:
        self.desk.look = self.desk.look._replace(ascii=not self.desk.look.ascii)

    def status(self) -> Sequence[Text]:
        return [say("status.alone")] * self.presenter_is_here


async def study(line: socket.socket) -> None:
    """Serve one guest until the server hangs up. A fault ends this process, and so troubles nobody else."""
    reader, writer = await asyncio.open_connection(sock=line, limit=LONGEST_LINE)

    def fail(error: BaseException | None) -> None:
        writer.write(encoded("fault", "".join(traceback.format_exception(error))[-4_000:]))
        os._exit(1)

    asyncio.get_running_loop().set_exception_handler(lambda _, context: fail(context.get("exception")))
    confinement = Confinement()
    confinement.begin()
    SHELF.for_guest = True
    try:
        host = Study(writer, confinement)
        async for message in reader:
            name, *arguments = json.loads(message)
            host.handlers[name](*arguments)
    except Exception as error:
        fail(error)
