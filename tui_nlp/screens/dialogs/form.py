"""Fields to fill in. A refusal is shown in the form, which keeps everything that was typed."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from tui_nlp.drawing.canvas import Pen
from tui_nlp.drawing.text import width_of
from tui_nlp.errors import InputError
from tui_nlp.language import Text
from tui_nlp.screens import say
from tui_nlp.screens.chrome import draw_box, draw_rule
from tui_nlp.screens.desk import Desk
from tui_nlp.screens.dialogs.editor import Editor
from tui_nlp.screens.page import Command, Page

TALLEST_FIELD = 7
WIDTH = 96


class Field:
    def __init__(
        self, label: Text, text: str = "", about: Text = "", choices: Sequence[Text] = (), multiline: bool = False
    ) -> None:
        """With `choices`, the field picks one of them, and `text` names the present one."""
        self.label, self.about, self.choices, self.initial = label, about, choices, text
        self.editor = Editor(text, multiline)
        self.chosen = choices.index(text) if text in choices else 0

    @property
    def text(self) -> str:
        return str(self.choices[self.chosen]) if self.choices else self.editor.text

    def press(self, key: str) -> bool:
        if not self.choices:
            return self.editor.press(key)
        step = {"right": 1, "space": 1, "left": -1}.get(key, 0)
        self.chosen = (self.chosen + step) % len(self.choices)
        return bool(step)


class Form(Page):
    overlay = typing = True

    def __init__(self, desk: Desk, title: Text, fields: Sequence[Field], submit: Callable[[Form], object]) -> None:
        """`submit` closes the form when it is content, and raises `InputError` or calls `refuse` when not."""
        super().__init__(desk)
        self.title, self.fields, self.submit = title, fields, submit
        self.focus = 0
        self.error: Text = ""

    @property
    def field(self) -> Field:
        return self.fields[self.focus]

    def resuming(self, draft: Form | None) -> Form:
        """Take over what was typed into an earlier form of the same fields, where their values still stand."""
        if draft:
            pairs = zip(draft.fields, self.fields, strict=True)
            self.fields = [old if old.initial == new.initial else new for old, new in pairs]
            self.focus = draft.focus
        return self

    def commands(self) -> list[Command]:
        commands = [Command("enter", say("hint.apply"), self._submit, say("hint.apply"))]
        if len(self.fields) > 1:
            commands += [
                Command("tab", "", lambda: self._focus(self.focus + 1), say("hint.field")),
                Command("shift+tab", "", lambda: self._focus(self.focus - 1)),
            ]
        if self.field.choices:
            commands.append(Command("right", "", lambda: self.press("right"), say("hint.choose"), "← →"))
        elif self.field.editor.multiline:
            commands.append(Command("ctrl+n", "", lambda: self.press("ctrl+n"), say("hint.new_line")))
        return [*commands, Command("escape", "", self.close, say("hint.back"))]

    def _focus(self, index: int) -> None:
        self.focus = index % len(self.fields)
        self.field.editor.set(self.field.editor.text)

    def _submit(self) -> None:
        self.error = ""
        try:
            self.submit(self)
        except InputError as error:
            self.refuse(error)

    def refuse(self, error: InputError) -> None:
        """Show the error, and go to the field whose name it begins with."""
        self.error, place = error.message, re.split("[:,]", str(error))[0]
        self.focus = next((index for index, field in enumerate(self.fields) if field.label == place), self.focus)
        self.field.editor.selected = False

    def press(self, key: str) -> bool:
        if not self.field.press(key) and key in ("up", "down"):
            self._focus(self.focus + (1 if key == "down" else -1))
        return True

    def paste(self, text: str) -> None:
        self.field.editor.insert(text)

    def draw(self, pen: Pen) -> None:
        look, width = pen.look, min(WIDTH, pen.width - 4)
        foot = look.paragraphs(self.error or self.field.about, width)[:5]
        foot_rows = max(len(foot), 2 if len(self.fields) > 1 else 1) + 1
        heights = [1 if field.choices else min(field.editor.rows, TALLEST_FIELD) for field in self.fields]
        box = draw_box(pen, self.title, width, sum(heights) + foot_rows, low=len(self.fields) == 1)
        room = box.height - foot_rows
        indent = max(width_of(look.say(field.label)) for field in self.fields)
        indent += 4 if indent else 0
        first = next(start for start in range(self.focus + 1) if sum(heights[start : self.focus + 1]) <= room)
        y = 0
        for index in range(first, len(self.fields)):
            if y < room:
                self._draw_field(box.within(0, y, None, min(heights[index], room - y)), index, indent)
            y += heights[index]
        draw_rule(box, room, " ".join(["▴"] * bool(first) + ["▾"] * (y > room)), "muted")
        for row, line in enumerate(foot, room + 1):
            box.put(0, row, line, "wrong" if self.error else "muted")

    def _draw_field(self, pen: Pen, index: int, indent: int) -> None:
        field, focused = self.fields[index], index == self.focus
        if indent:
            pen.say(
                pen.put(0, 0, "▸ " if focused else "  ", "accent"), 0, field.label, "accent" if focused else "muted"
            )
        self.desk.button(pen, 0, 0, pen.width, partial(self._focus, index))
        if not field.choices and not field.text and not focused:  # a bare name says little, least of all in Chinese
            pen.say(indent, 0, field.about, "pending", pen.width - indent)
            return
        if not field.choices:
            caret = field.editor.draw(pen.within(indent, 0), focused)
            self.desk.cursor = caret if focused else self.desk.cursor
            return
        texts = [pen.look.say(_worded(choice)) for choice in field.choices]
        x = min(indent, pen.width - sum(width_of(text) + 3 for text in texts[: field.chosen + 1]))
        choices = pen.within(indent, 0)
        for position, text in enumerate(texts):
            chosen = position == field.chosen
            ink = "muted" if not chosen else "selected" if focused else "plain"
            x = indent + choices.put(x - indent, 0, f"[{text}]" if chosen else f" {text} ", ink) + 1


def _worded(choice: Text) -> Text:
    """Other choices are spelled as on the command line, in either language."""
    return say(f"choice.{choice or 'unset'}") if choice in ("", "no", "yes") else choice


def destination(typed: str, suffix: str) -> Path:
    """The file that a field names for writing, with `suffix` if it has no ending."""
    path = Path(os.path.expanduser(typed.strip()))  # noqa: PTH111
    if not path.name or "\0" in typed or os.path.isdir(path):  # noqa: PTH112
        raise InputError(say("save.needs_name"))
    return path if path.suffix else path.with_name(path.name + suffix)


def ask(desk: Desk, title: Text, text: str, about: Text, submit: Callable[[Form], object]) -> None:
    """Open a form of one line."""
    desk.open(Form(desk, title, [Field("", text, about)], submit))
