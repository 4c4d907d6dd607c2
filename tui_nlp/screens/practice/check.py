"""Check my work: typing in finished work, and reading its marks."""

from __future__ import annotations

import dataclasses
from functools import partial
from typing import TYPE_CHECKING, Any

from tui_nlp.drawing.canvas import Pen
from tui_nlp.drawing.layout import Layout
from tui_nlp.errors import InputError
from tui_nlp.lessons import find_homework
from tui_nlp.practice.answers import as_typed, is_begun, shaped
from tui_nlp.practice.feedback import marks_table, verdict_lines
from tui_nlp.practice.marking import Marks, mark_work
from tui_nlp.screens.chrome import draw_header, draw_rule
from tui_nlp.screens.dialogs.form import Field, Form
from tui_nlp.screens.page import Command, Page
from tui_nlp.screens.practice import say
from tui_nlp.steps.homework import SEVERAL_LINES
from tui_nlp.steps.problem import Problem

if TYPE_CHECKING:
    from tui_nlp.screens.lesson.page import LessonPage


def check(lesson: LessonPage) -> None:
    """Mark the work that came with the problem, or ask for it."""
    desk, problem = lesson.desk, _as_set(lesson)
    lesson.player.go(lesson.player.index)
    if is_begun(problem.answer):
        mark = partial(mark_work, problem)
        desk.compute(mark, lambda marks: desk.open(MarksPage(lesson, marks)), lambda error: enter(lesson).refuse(error))
    else:
        enter(lesson)


def _as_set(lesson: LessonPage) -> Problem:
    """The problem without the forks tried out on screen, which are no part of the homework."""
    problem = lesson.problem
    return dataclasses.replace(problem, forks=lesson.before_forks[0].forks) if lesson.before_forks else problem


def enter(lesson: LessonPage) -> Form:
    desk, homework = lesson.desk, find_homework(lesson.problem.lesson)
    try:
        given: dict[str, Any] = shaped(lesson.problem.answer, homework)
    except InputError:
        given = dict(lesson.problem.answer)
    fields = [
        Field(name, as_typed(given.get(name, ""), shape), homework.say(f"part.{name}"), (), shape in SEVERAL_LINES)
        for name, shape in sorted(homework.parts.items(), key=lambda part: part[0] not in given)  # those set come first
    ]

    def submit(form: Form) -> None:
        changed = {str(field.label): field.text for field in form.fields if field.text != field.initial}
        answer = {name: raw for name, raw in (given | changed).items() if name not in changed or raw.strip()}
        lesson.problem = dataclasses.replace(lesson.problem, answer=answer)  # so that Ctrl+S keeps it

        def show(marks: Marks) -> None:
            desk.pages[desk.pages.index(lesson) + 1 :] = [MarksPage(lesson, marks)]

        desk.compute(partial(mark_work, _as_set(lesson)), show, form.refuse)

    form = lesson.work_draft = Form(desk, say("your_work"), fields, submit).resuming(lesson.work_draft)
    desk.open(form)
    return form


class MarksPage(Page):
    def __init__(self, lesson: LessonPage, marks: Marks) -> None:
        super().__init__(lesson.desk)
        self.lesson, self.marks = lesson, marks
        self.selected = marks.marks.index(marks.first_error) if marks.first_error else 0

    def commands(self) -> list[Command]:
        return [
            Command("down j", say("key.move"), partial(self._move, 1), say("key.move"), "↑ ↓"),
            Command("up k", "", partial(self._move, -1)),
            Command("enter", say("key.see"), self._see, say("key.see")),
            Command("e", say("key.edit"), partial(enter, self.lesson), say("key.edit")),
            Command("escape C", say("key.back"), self.close, say("key.back")),
        ]

    def _move(self, by: int) -> None:
        self.selected = max(min(self.selected + by, len(self.marks.marks) - 1), 0)

    def _see(self) -> None:
        self.lesson.player.go(self.marks.marks[self.selected].step)
        self.close()

    def draw(self, pen: Pen) -> None:
        problem, look = self.lesson.problem, pen.look
        draw_header(pen, problem.lesson.card.title, [say("your_work"), problem.title()])
        first, *rest = verdict_lines(self.marks, find_homework(problem.lesson), look)
        y = 2
        for text, ink in [
            (first, "wrong" if self.marks.first_error else "chosen"),
            *((text, "plain") for text in rest),
        ]:
            for line in look.paragraphs(text, min(pen.width - 4, 110))[:3]:
                pen.put(2, y, line, ink)
                y += 1
        draw_rule(pen.within(1, 0, pen.width - 2), y + 1)
        Layout(marks_table(self.marks, look, self.selected), look).draw(pen.within(1, y + 2, pen.width - 2))
