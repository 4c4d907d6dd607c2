"""Saving the problem, exporting its steps, or saving its model."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from tui_nlp.errors import InputError
from tui_nlp.export.document import SUFFIXES, Document, export
from tui_nlp.formats.writing import refuse_to_overwrite, write_atomically
from tui_nlp.screens import say
from tui_nlp.screens.dialogs.form import Field, Form, destination
from tui_nlp.screens.dialogs.menu import Entry, Menu
from tui_nlp.steps.problem_file import problem_text

if TYPE_CHECKING:
    from tui_nlp.screens.lesson.page import LessonPage


class SaveForm(Form):
    """The file's ending and the chosen format follow each other."""

    def __init__(self, lesson: LessonPage) -> None:
        self.lesson, problem = lesson, lesson.here()
        self.suffixes = {"problem": ".toml", **SUFFIXES}
        if problem.lesson.saves:
            self.suffixes["model"] = Path(problem.lesson.saves).suffix
        name = str(problem.path) if problem.path else f"{problem.lesson.card.name}.toml"
        self.name = Field(say("save.file"), name, say("save.file_about"))
        formats = [problem.lesson.saved_as if f == "model" else say(f"save.as.{f}") for f in self.suffixes]
        self.form = Field(say("save.format"), "", say("save.format_about"), formats)
        self.scope = Field(say("save.steps"), "", say("save.steps_about"), [say("save.all"), say("save.one")])
        super().__init__(lesson.desk, say("command.save"), [self.name, self.form, self.scope], lambda _: self._save())

    @property
    def format(self) -> str:
        return list(self.suffixes)[self.form.chosen]

    def press(self, key: str) -> bool:
        before = self.format
        super().press(key)
        if self.format != before:
            self.name.editor.set(os.path.splitext(self.name.text)[0] + self.suffixes[self.format])  # noqa: PTH122
        self._follow_ending()
        return True

    def paste(self, text: str) -> None:
        super().paste(text)
        self._follow_ending()

    def _follow_ending(self) -> None:
        suffix, known = Path(self.name.text.strip()).suffix.lower(), list(self.suffixes.values())
        if suffix in known and self.format != "model":
            self.form.chosen = known.index(suffix)

    def _save(self) -> None:
        path = destination(self.name.text, self.suffixes[self.format])
        if self.format == "model" and not self.lesson.run.finished:
            raise InputError(say("browser.unfinished"))
        if os.path.exists(path):  # noqa: PTH110
            refuse_to_overwrite(path, self.lesson.problem.input_paths())
            entries = [Entry(say("save.keep"), lambda: None), Entry(say("save.overwrite"), lambda: self._write(path))]
            self.desk.open(Menu(self.desk, say("save.exists", file=path.name), entries, low=True))
        else:
            self._write(path)

    def _content(self, path: Path) -> str | bytes | Iterable[str]:
        problem, run = self.lesson.here(), self.lesson.run
        if self.format == "problem":
            return problem_text(problem, path.parent)
        if self.format == "model":
            return run.saved()
        indices = [self.lesson.player.index] if self.scope.chosen else range(run.ready)
        return export(Document(problem, run, indices, self.desk.look), self.format)

    def _write(self, path: Path) -> None:
        def done(_: None) -> None:
            self.close()
            self.desk.tell(say("save.done", file=str(path)))

        self.desk.compute(lambda: write_atomically(path, self._content(path)), done, self.refuse)
