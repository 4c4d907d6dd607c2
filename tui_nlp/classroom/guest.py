"""One guest, who either follows the presenter or works alone in a process of their own."""

from __future__ import annotations

import logging
import string
import time
from functools import partial
from typing import TYPE_CHECKING, Any

from tui_nlp.classroom import say
from tui_nlp.classroom.painter import Painter, Size, within_margins
from tui_nlp.classroom.terminal import Terminal
from tui_nlp.classroom.wire import encoded, pack_models, pack_problem, pack_text
from tui_nlp.classroom.workers import Worker
from tui_nlp.drawing.canvas import Pen
from tui_nlp.drawing.text import Look
from tui_nlp.errors import InputError
from tui_nlp.formats.pretrained.shelf import SHELF
from tui_nlp.language import Text
from tui_nlp.screens.chrome import draw_key_bar, draw_status
from tui_nlp.screens.dialogs.editor import Editor
from tui_nlp.screens.page import Command
from tui_nlp.screens.vote.poll import LONGEST_ANSWER, Poll

if TYPE_CHECKING:
    from tui_nlp.classroom.room import Room

# Each breaks away, and then does what it does in the lesson. Digits do not, or a late vote would.
LESSON_KEYS = ("right", "left", "space", *string.ascii_lowercase.replace("q", ""))
TYPING_PAUSE = 1.0  # seconds

log = logging.getLogger(__name__)


class Guest:
    def __init__(self, room: Room, terminal: Terminal, name: str) -> None:
        self.room, self.terminal, self.name = room, terminal, name
        self.dark, self.painter = True, Painter(terminal.depth, room.stage.changes)
        self.worker: Worker | None = None  # kept while following, so that the guest's own work is still there
        self.alone = False
        self.active_at = time.monotonic()
        self.notice: Text = ""
        self.answer = Editor(limit=LONGEST_ANSWER - 1)  # being typed for a vote
        self.voted: Text | float | None = None
        self._typing = False  # if the text field is taken away, the rest of the word must not act as commands
        self._asked: Size | None = None  # the size of the frame that the worker owes

    @property
    def look(self) -> Look:
        return self.terminal.look

    def press(self, key: str) -> None:
        pause, self.active_at = time.monotonic() - self.active_at, time.monotonic()
        if key in ("ctrl+c", "ctrl+q"):
            self._quit()
        elif key == "ctrl+f" and self.room.stage.desk:  # answered here, so it works however busy the worker is
            self.follow() if self.alone else self._resume_alone()
            self._typing &= self.alone
        elif self.alone:
            self._forward("key", key)
        elif not self._typing or pause > TYPING_PAUSE:
            self.notice, self._typing = "", False
            if not (self.room.poll and self._vote(self.room.poll, key)):
                next((command.action for command in self._commands() if key in command.keys.split()), lambda: None)()
            self.repaint()

    def paste(self, text: str) -> None:
        if self.alone:
            self._forward("paste", text)
        elif self._answering:
            self.answer.insert(text[: LONGEST_ANSWER - len(self.answer.text)])
            self.repaint()

    def click(self, x: int, y: int) -> None:
        if self.alone:
            self._forward("click", *within_margins(x, y, self.terminal.size))

    def warn(self, text: Text) -> None:
        if self.alone:
            self._forward("warn", pack_text(text))
        else:
            self.notice = text
            self.repaint()

    def _commands(self) -> list[Command]:
        """A follower's keys."""
        terminal, presenting, poll = self.terminal, self.room.stage.desk is not None, self.room.poll

        def change_look(**changes: Any) -> None:
            terminal.look = self.look._replace(**changes)

        commands = [Command("F", "", self._resume_alone, say("hint.own_work") if self.worker else "")]
        if poll is None:
            commands.insert(0, Command("enter", "", self.go_alone, say("hint.alone" if presenting else "hint.begin")))
            commands += [Command(key, "", partial(self.go_alone, key)) for key in LESSON_KEYS]
        elif poll.question.options and not poll.closed:
            commands.insert(0, Command("", "", lambda: None, say("hint.vote"), f"1–{len(poll.question.options)}"))
        other_language = "zh" if self.look.language == "en" else "en"
        return [
            *commands,
            Command("L", "", partial(change_look, language=other_language), say("hint.language")),
            Command("T", "", self._switch_theme, say("hint.theme")),
            Command("A", "", partial(change_look, ascii=not self.look.ascii), say("hint.ascii")),
            Command("q", "", self._quit, say("hint.quit")),
        ]

    def _switch_theme(self) -> None:
        self.dark = not self.dark

    def _quit(self) -> None:
        self.terminal.close(say("farewell.left"))

    @property
    def _answering(self) -> bool:
        poll = self.room.poll
        return poll is not None and not poll.closed and not poll.question.options

    def _vote(self, poll: Poll, key: str) -> bool:
        """Says whether the key was part of a vote."""
        if poll.question.options and key.isdigit():
            self._cast(poll, key)
        elif not self._answering or (poll.question.numeric and not self.answer.text and key in tuple("FLTAq")):
            return False
        elif key == "enter" and self.answer.text.strip():
            self._cast(poll, self.answer.text)
        elif key == "escape":
            self.answer.set("")
        else:
            self.answer.press(key)
        return True

    def _cast(self, poll: Poll, typed: str) -> None:
        try:
            self.voted = poll.cast(self, typed)
        except InputError as error:
            self.notice = error.message
        else:
            self.answer.set("")
            self.room.recount()

    def repaint(self) -> None:
        if not self.alone:
            self.room.paint_soon(self)
        elif self.worker and self._asked != self.terminal.size and self.terminal.has_room():
            self._asked = self.terminal.size
            self.worker.send(encoded("frame", *self._asked))

    def paint(self) -> None:
        """Show a follower the stage, unless the line is full."""
        if self.alone or not self.terminal.has_room():
            return
        size, notice = self.terminal.size, self.notice or self.room.announcement
        bar = (self.look.say(notice), self.look.say(self.voted), self.answer.text, self.answer.at, bool(self.worker))
        canvas = self.room.stage.frame(size, self.look, bar, self._draw_bar)
        self.terminal.send(self.painter.update(canvas, size, self.dark))

    def _draw_bar(self, pen: Pen) -> None:
        if notice := self.notice or self.room.announcement:
            pen.say(2, 0, notice, "at_risk" if self.notice else "accent")
            return
        if self.voted is not None:
            pen = draw_status(pen, [say("status.voted", answer=self.voted)])
        elif self.room.stage.desk and not self._answering:
            pen = draw_status(pen, [say("status.following")])
        if self._answering:
            x = pen.say(2, 0, say("your_answer"), "accent") + 1
            self.answer.draw(pen.within(x, 0, 22, 1))
            draw_key_bar(None, pen.within(x + 22, 0), [Command("enter", "", lambda: None, say("hint.vote"))])
        else:
            draw_key_bar(None, pen, self._commands())

    def go_alone(self, key: str = "") -> None:
        """Break away at the presenter's screen; with no presenter, begin the talk or the course."""
        problem, fresh = self.room.problem_shown(), self.worker is None
        if self._take_desk() and self.worker:
            if problem and not self.worker.congested:
                self.worker.send(encoded("problem", pack_problem(problem), key))
            elif fresh and self.room.stage.desk is None and self.room.packed_talk:
                self.worker.send(self.room.packed_talk)
            self.repaint()

    def _resume_alone(self) -> None:
        if self.worker is None:
            self.go_alone()
        elif self._take_desk():
            self.repaint()

    def _take_desk(self) -> bool:
        self.worker = self.worker or self.room.start_worker(self._receive)
        if self.worker is None or self.worker.congested:
            self.warn(say("busy" if self.worker else "no_place"))
            return False
        self.alone, self.notice, self._asked = True, "", None
        self.worker.send(encoded("presenter", self.room.stage.desk is not None))
        self.worker.send(encoded("models", pack_models(SHELF.models.values())))
        self.worker.send(encoded("show", *self.look, self.dark, self.terminal.depth))
        self.room.recount()
        return True

    def follow(self, notice: Text = "") -> None:
        if self.alone:
            if self.worker:
                self.worker.send(encoded("hide"))
            self.alone, self.notice = False, notice
            self.painter.forget()
            self.room.recount()
            self.repaint()

    def presenter_moved(self, here: bool) -> None:
        """A presenter has come or gone."""
        self._forward("presenter", here)
        if self.alone and here:
            self.warn(say("presenter_came"))

    def vote_changed(self) -> None:
        """A vote has been opened, closed or put away."""
        self._typing |= bool(self.answer.text)
        self.voted, self.notice = self.voted if self.room.poll and self.room.poll.closed else None, ""
        self.answer.set("")
        if self.alone and self.room.poll and not self.room.poll.closed:
            self.warn(say("vote_is_open"))

    def _forward(self, *message: object) -> None:
        if self.worker and not self.worker.congested:
            self.worker.send(encoded(*message))

    def _receive(self, name: str, *arguments: Any) -> None:
        if name == "ended":
            self.lose_worker(say("worker_ended"))
        elif name == "fault":
            log.error("A guest's process failed:\n%s", "\n".join(map(Look().say, arguments[0].split("\n"))))
        elif not self.alone:
            return
        elif name == "frame":
            codes, language, only_ascii, self.dark, self._typing = arguments
            self.terminal.look, self._asked = Look(language, only_ascii), None
            self.terminal.send(codes)
            self.repaint()
        elif name == "copy":
            self.terminal.copy(arguments[0])
        elif name == "follow":
            self.follow()
        elif name == "leave":
            self._quit()

    def lose_worker(self, notice: Text = "") -> None:
        worker, self.worker = self.worker, None
        if worker:
            worker.stop()
        self.follow(notice)
        self.repaint()

    def gone(self) -> None:
        self.lose_worker()
        self.room.leave(self)
