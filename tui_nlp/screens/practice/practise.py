"""Practise: the picture empties, and the reader fills it in."""

from __future__ import annotations

import random
from collections import Counter
from functools import partial
from typing import TYPE_CHECKING

from tui_nlp.drawing.canvas import Pen, Spotlight
from tui_nlp.drawing.drawer import Viewport
from tui_nlp.drawing.formula import show_value
from tui_nlp.drawing.layout import Layout
from tui_nlp.drawing.text import width_of
from tui_nlp.errors import InputError
from tui_nlp.language import Text
from tui_nlp.practice.feedback import hints
from tui_nlp.practice.fresh import LEVELS, fresh_problems
from tui_nlp.practice.marking import Mark, Marker, Verdict, expected_of, model_answer, name_of
from tui_nlp.screens.chrome import draw_header, draw_rule
from tui_nlp.screens.dialogs.editor import Editor
from tui_nlp.screens.dialogs.form import Field, Form
from tui_nlp.screens.page import Command, Page
from tui_nlp.screens.practice import say
from tui_nlp.steps.formula import terms_of
from tui_nlp.steps.homework import Pick, Question, Sum
from tui_nlp.steps.kinds import Integer
from tui_nlp.steps.problem import Problem
from tui_nlp.steps.views import Picture, views_of

if TYPE_CHECKING:
    from tui_nlp.screens.lesson.page import LessonPage

PANEL_ROWS = 7
LONGEST_ANSWER = 2_000
SEEDS = 10_000


class Exercise:
    """One problem being worked through, from its first question after step `start`."""

    def __init__(self, problem: Problem, start: int = 0, level: int | None = None, seed: int = 0) -> None:
        self.level, self.seed = level, seed
        self.marker = Marker(problem)
        steps = [question.step for question in model_answer(problem, self.marker.work.run) if question.asked]
        if not steps:
            raise InputError(say("no_questions"))
        self.start = start if start < max(steps) else 0
        self.total = sum(step > self.start or not self.start for step in steps)
        self.outcomes = Counter[str]()  # "unaided", "helped" and "shown"
        self._questions = self.marker.questions()
        self.question = self._next()

    def _next(self) -> Question | None:
        for question in self._questions:
            if question.asked and (question.step > self.start or not self.start):
                return question
            self.marker.settle(question, None)
        return None

    def advance(self, mark: Mark | None, outcome: str) -> None:
        assert self.question is not None
        self.marker.settle(self.question, mark)
        self.outcomes[outcome] += 1
        self.question = self._next()

    def picture(self) -> Picture:
        run, question = self.marker.work.run, self.question
        if question is None:
            return run.step(run.ready - 1).picture
        return question.picture() if question.picture else run.step(max(question.step - 1, 0)).picture


def fresh_exercise(problem: Problem, level: int, seed: int, language: str) -> Exercise:
    return Exercise(next(fresh_problems(problem.lesson, seed, level, language)), 0, level, seed)


def practise(lesson: LessonPage) -> None:
    """Practise the problem on screen or, if it is no work for a person, a fresh one."""
    desk, problem, index = lesson.desk, lesson.problem.original(), lesson.player.index

    def instead(error: InputError) -> None:
        fresh = partial(fresh_exercise, problem, 1, random.randrange(SEEDS), desk.look.language)
        desk.compute(fresh, lambda exercise: desk.open(PracticePage(lesson, exercise, say("instead"))))

    lesson.player.go(index)
    desk.compute(lambda: Exercise(problem, index), lambda found: desk.open(PracticePage(lesson, found)), instead)


class PracticePage(Page):
    def __init__(self, lesson: LessonPage, exercise: Exercise, greeting: Text = "") -> None:
        super().__init__(lesson.desk)
        self.lesson, self.editor = lesson, Editor(limit=LONGEST_ANSWER)
        self.panel: int | None = None
        self._begin(exercise, greeting)

    def _begin(self, exercise: Exercise, greeting: Text = "") -> None:
        self.exercise = exercise
        welcome = say("welcome.sum" if isinstance(exercise.question, Sum) else "welcome.pick")
        self._ask([(greeting or welcome, "muted")])

    def _ask(self, feedback: list[tuple[Text, str]]) -> None:
        self.feedback, self.hints_shown, self.helped = feedback, 0, False
        self.viewports: dict[int, Viewport] = {}
        self.editor.set("")
        self.picture = self.exercise.picture()
        self.typing = self.exercise.question is not None
        if not self.typing:
            self._finish()

    def _finish(self) -> None:
        exercise = self.exercise
        counts = {name: exercise.outcomes[name] for name in ("unaided", "helped", "shown")}
        self.feedback.append((say("finished", **counts), "heading"))
        if progress := self.desk.progress:
            name = self.lesson.problem.lesson.card.name
            progress.practised(name, counts["unaided"], sum(counts.values()), exercise.level)

    @property
    def options(self) -> list[str]:
        question = self.exercise.question
        return list(question.options) if isinstance(question, Pick) and len(question.options) <= 9 else []

    def commands(self) -> list[Command]:
        shared = [
            Command("ctrl+n", say("key.new"), self._choose_problem, say("key.new")),
            Command("tab", say("key.panel"), self._next_panel, say("key.panel")),
            Command("down", "", partial(self._scroll, 1)),
            Command("up", "", partial(self._scroll, -1)),
            Command("escape", say("key.back"), self.close, say("key.back")),
        ]
        if self.exercise.question is None:
            another = Command("enter", say("key.another"), self._another, say("key.another"))
            return [another, Command("s", say("key.study"), self._study, say("key.study")), *shared]
        empty = not self.editor.text or self.editor.selected
        return [
            Command("enter", "", lambda: self._answer(self.editor.text), say("key.answer")),
            Command(
                "? ？" if empty or isinstance(self.exercise.question, Sum) else "f1", "", self._hint, say("key.hint")
            ),
            Command("pagedown", "", self._show_answer, say("key.skip")),
            *(Command(str(n), "", partial(self._answer, text)) for n, text in enumerate(self.options, 1) if empty),
            *shared,
        ]

    def press(self, key: str) -> bool:
        return self.typing and self.editor.press(key)

    def paste(self, text: str) -> None:
        self.editor.insert(text)

    def _answer(self, text: str) -> None:
        question, marker = self.exercise.question, self.exercise.marker
        if question is None or not text.strip():
            return
        try:
            mark = marker.judge(question, text)
        except InputError as error:
            self.feedback = [(error.message, "at_risk")]
            return
        given = show_value(mark.given, self.desk.look)
        if mark.verdict is Verdict.RIGHT:
            self.exercise.advance(mark, "helped" if self.helped else "unaided")
            self._ask([(say("right", name=mark.name, value=given), "chosen")])
        else:
            advice = say("more_figures" if mark.too_coarse else "try_again")
            slip = marker.homework.say(f"slip.{mark.slips[0]}") if mark.slips else advice
            self.feedback, self.helped = [*self._hints(), (say("wrong", value=given, why=slip), "wrong")], True
            self.editor.set(self.editor.text)

    def _hint(self) -> None:
        assert self.exercise.question is not None
        stages = hints(self.exercise.question, self.desk.look)
        if self.hints_shown + 1 >= len(stages):
            self._show_answer()
        else:
            self.hints_shown, self.helped = self.hints_shown + 1, True
            self.feedback = self._hints()

    def _hints(self) -> list[tuple[Text, str]]:
        """Those that were asked for, which stay in view until the question is done."""
        assert self.exercise.question is not None
        return [(text, "read") for text in hints(self.exercise.question, self.desk.look)[: self.hints_shown]]

    def _show_answer(self) -> None:
        question = self.exercise.question
        assert question is not None
        value = show_value(expected_of(question), self.desk.look)
        self.exercise.advance(None, "shown")
        self._ask([(say("shown", name=name_of(question), value=value), "at_risk")])

    def _next_panel(self) -> None:
        following = 0 if self.panel is None else self.panel + 1
        self.panel = following if following < len(views_of(self.picture)) else None

    def _scroll(self, by: int) -> None:
        self.viewports.setdefault(self.panel or 0, Viewport()).scroll += by

    def _another(self) -> None:
        self._start_fresh(self.exercise.level or 1, random.randrange(SEEDS))

    def _start_fresh(self, level: int, seed: int, form: Form | None = None) -> None:
        def begin(exercise: Exercise) -> None:
            if form:
                form.close()
            self._begin(exercise)

        self.desk.compute(partial(fresh_exercise, self.lesson.problem, level, seed, self.desk.look.language), begin)

    def _choose_problem(self) -> None:
        level = Field(say("level"), "", say("level_about"), [say(f"levels.{number}") for number in LEVELS])
        level.chosen = (self.exercise.level or 1) - 1
        seed = Field(say("seed"), str(random.randrange(SEEDS)), say("seed_about"))

        def submit(form: Form) -> None:
            self._start_fresh(LEVELS[level.chosen], Integer(0, 10**9).read(seed.text, self.desk.origin), form)

        self.desk.open(Form(self.desk, say("key.new"), [level, seed], submit))

    def _study(self) -> None:
        work = self.exercise.marker.work
        self.lesson.replace(work.problem.at(0), work.run)
        self.close()

    def _spotlight(self) -> Spotlight | None:
        question = self.exercise.question
        if isinstance(question, Sum):
            operands = terms_of(question.fact.expression) if self.hints_shown else []
            return Spotlight(question.fact.ref, frozenset(term.ref for term in operands if term.ref))
        return Spotlight(question.ref) if question and question.ref else None

    def draw(self, pen: Pen) -> None:
        exercise, look = self.exercise, pen.look
        done, work = exercise.outcomes.total(), exercise.marker.work
        source = say("fresh", level=exercise.level, seed=exercise.seed) if exercise.level else work.problem.title()
        position = say("position", index=done + 1, count=max(exercise.total, done + 1)) if exercise.question else ""
        draw_header(pen, work.problem.lesson.card.title, [say("title"), source], position)
        pen.canvas.spotlight = self._spotlight()
        rows = PANEL_ROWS if pen.height < 30 else PANEL_ROWS + 2
        Layout(self.picture, look, self.viewports, self.panel).draw(self.lesson.picture_area(pen, rows))
        panel = pen.within(1, pen.height - rows, pen.width - 2)
        draw_rule(panel, 0)
        y = self._draw_question(panel.within(1, 1, panel.width - 2)) + 1 if exercise.question else 1
        lines = [(line, ink) for text, ink in self.feedback for line in look.paragraphs(text, panel.width - 2)]
        y += y + len(lines) < panel.height - 1
        for row, (line, ink) in enumerate(lines[-(panel.height - y) :], y):
            panel.put(1, row, line, ink)

    def _draw_question(self, pen: Pen) -> int:
        """Returns the rows used."""
        assert self.exercise.question is not None
        x = pen.put(pen.say(0, 0, name_of(self.exercise.question), "active.line", pen.width - 24), 0, " = ")
        self.desk.cursor = self.editor.draw(pen.within(x, 0, 60, 1))
        x, y = 0, 1
        for number, option in enumerate(self.options, 1):
            text = f" {pen.look.say(option)} "
            if x and x + width_of(text) + 2 > pen.width:
                x, y = 0, y + 1
            end = pen.put(pen.put(x, y, f"{number} ", "accent"), y, text, "plain.chip")
            self.desk.button(pen, x, y, end - x, partial(self._answer, option))
            x = end + 2
        return y + bool(self.options)
