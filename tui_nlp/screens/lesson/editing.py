"""Changing a lesson's input: the edit form, hotkeys, and the examples."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING

from tui_nlp.screens import say
from tui_nlp.screens.dialogs.form import Field, Form, ask
from tui_nlp.screens.dialogs.menu import Entry, Menu
from tui_nlp.screens.page import Command
from tui_nlp.steps.kinds import Forks, Integer
from tui_nlp.steps.problem import Problem
from tui_nlp.steps.problem_file import example_problem
from tui_nlp.steps.run import Run

if TYPE_CHECKING:
    from tui_nlp.screens.lesson.page import LessonPage


def _field(problem: Problem, name: str) -> Field:
    kind, value = problem.lesson.settings[name].kind, problem.value(name)
    choices = getattr(kind, "choices", ())
    if choices and problem.lesson.settings[name].default in (None, ""):
        choices = ("", *choices)  # left to the lesson
    text = "" if value is None else kind.show(value)
    return Field(name, text, problem.lesson.describe(name), choices, kind.multiline)


def edit(page: LessonPage) -> None:
    settings = page.problem.lesson.settings
    fields = [_field(page.problem, name) for name in settings if not isinstance(settings[name].kind, Forks)]
    page.draft = Form(page.desk, say("edit.title"), fields, partial(_submit, page)).resuming(page.draft)
    page.player.go(page.player.index)
    page.desk.open(page.draft)


def _submit(page: LessonPage, form: Form) -> None:
    changed = [field for field in form.fields if field.text != field.initial]
    change(page, {str(field.label): field.text if field.text.strip() else None for field in changed}, form)


def change(page: LessonPage, options: Mapping[str, object], form: Form | None = None) -> None:
    problem = page.here().with_options(options, page.desk.origin)

    def show(run: Run) -> None:
        draft = None if form is page.draft else page.draft
        if form:
            form.close()
        if problem.step is None:
            forked = page.here() if page.problem.forks else None
            before = forked or page.before_change
            page.replace(problem, run)
            page.before_change = before
            page.greet()
            if forked:
                page.desk.tell(say("fork.dropped"))
        else:
            page.show(problem, run)
        page.draft = draft

    page.desk.compute(problem.run, show, form.refuse if form else None)


def get_model(page: LessonPage) -> None:
    """Fetch the model that the run would rather use, and begin the same input again on it."""
    from tui_nlp.screens.dialogs.fetching import offer_model

    problem = page.problem.original().at(None)
    offer_model(
        page.desk, page.run.wanted_model, lambda: page.desk.compute(problem.run, partial(page.replace, problem))
    )


def hotkeys(page: LessonPage) -> list[Command]:
    lesson = page.problem.lesson
    return [
        Command(setting.hotkey, lesson.say(f"key.{name}"), partial(_hotkey, page, name))
        for name, setting in lesson.settings.items()
        if setting.hotkey and name not in page.run.idle_settings
    ]


def _hotkey(page: LessonPage, name: str) -> None:
    field = _field(page.problem, name)
    if field.choices:
        field.press("right")
        change(page, {name: field.text or None})
    else:

        def submit(form: Form) -> None:
            change(page, {name: form.field.text if form.field.text.strip() else None}, form)

        ask(page.desk, page.problem.lesson.say(f"key.{name}"), field.text, field.about, submit)


def ask_step(page: LessonPage) -> None:
    def submit(form: Form) -> None:
        index = Integer(-len(page.run), len(page.run) - 1).read(form.field.text, page.desk.origin)
        page.player.go(index, from_end=index < 0)
        form.close()

    ask(page.desk, say("command.go"), "", say("go.about", last=len(page.run) - 1), submit)


def choose_example(page: LessonPage) -> None:
    lesson, desk = page.problem.lesson, page.desk

    def load(problem: Problem) -> None:
        desk.compute(problem.run, partial(page.replace, problem))

    def entry(name: str, key: str, detail: str = "") -> Entry:
        marker = "✓" if name == page.problem.example else " "
        about = lesson.say(detail) if detail else ""
        return Entry(lesson.say(key), lambda: load(example_problem(lesson, name)), "", about, "chosen", marker)

    entries = [Entry(say("examples.try"))]
    entries += [entry(name, f"try.{name}.question", f"try.{name}.look") for name in lesson.card.experiments]
    entries += [Entry(say("examples.title")), *(entry(name, f"example.{name}") for name in lesson.card.examples)]
    if page.own_input:
        entries.append(Entry(say("examples.own"), partial(load, page.own_input)))
    desk.open(Menu(desk, say("command.examples"), entries), public=True)
