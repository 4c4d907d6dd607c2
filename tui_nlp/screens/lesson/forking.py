"""Forking the run on screen, and undoing a fork."""

from __future__ import annotations

import dataclasses
from functools import partial
from typing import TYPE_CHECKING

from tui_nlp.drawing.text import width_of
from tui_nlp.screens import say
from tui_nlp.screens.dialogs.form import Form, ask
from tui_nlp.screens.dialogs.menu import Entry, Menu
from tui_nlp.steps.forks import Fork, Knob, Option
from tui_nlp.steps.kinds import read_number, show_number
from tui_nlp.steps.run import Run

if TYPE_CHECKING:
    from tui_nlp.screens.lesson.page import LessonPage

NOTE_ROOM = 48  # a longer note is repeated in full beneath the list


def offer(page: LessonPage) -> None:
    """List what can be changed at this step."""
    page.player.go(page.player.index)
    step = page.player.step
    entries = [_entry(page, option) for option in step.decision.options] if step.decision else []
    knobs = [*step.knobs, *filter(None, [step.formula and step.formula.knob])]
    for knob in {knob.fork[:3]: knob for knob in knobs}.values():
        entries.append(Entry(say("fork.change", name=knob.label), partial(turn, page, knob), _now(knob)))
    if entries:
        title = step.decision.question if step.decision else say("fork.title")
        page.desk.open(Menu(page.desk, title, entries, low=True), public=True)
    else:
        page.desk.warn(say("fork.nothing"))


def _now(knob: Knob) -> str:
    value = knob.fork.value
    return value if isinstance(value, str) else f"{value:.4g}"


def _entry(page: LessonPage, option: Option) -> Entry:
    ink, marker = ("wrong", "✗") if not option.legal else ("chosen", "✓") if option.chosen else ("plain", " ")
    long = width_of(page.desk.look.say(option.note)) > NOTE_ROOM
    return Entry(option.label, partial(take, page, option), option.note, option.note if long else "", ink, marker)


def take(page: LessonPage, option: Option) -> None:
    if not option.legal:
        page.desk.warn(say("fork.illegal", option=option.label, reason=option.note))
    elif option.chosen:
        page.player.go(option.fork.step)
    else:
        fork(page, option.fork)


def turn(page: LessonPage, knob: Knob) -> None:
    """Ask for a knob's new value."""

    def submit(form: Form) -> None:
        if isinstance(present, str):
            fork(page, knob.fork._replace(value=form.field.text), form)
        else:
            number = read_number(form.field.text)
            whole = isinstance(present, int) and number.is_integer()
            fork(page, knob.fork._replace(value=int(number) if whole else number), form)

    present = knob.fork.value
    shown = present if isinstance(present, str) else show_number(present)
    ask(page.desk, say("fork.change", name=knob.label), shown, say("fork.same_seed"), submit)


def fork(page: LessonPage, change: Fork, form: Form | None = None) -> None:
    before, problem = page.here(), page.problem.with_fork(change, page.run.forks_depend_on_history)

    def show(run: Run) -> None:
        page.before_forks.append(before)
        page.show(problem, run)
        del page.desk.pages[page.desk.pages.index(page) + 1 :]

    page.desk.compute(problem.run, show, form.refuse if form else None)


def undo(page: LessonPage) -> None:
    forks = page.problem.forks
    if not forks:
        if page.before_change:
            page.desk.compute(page.before_change.run, partial(page.replace, page.before_change))
        else:
            page.desk.warn(say("fork.none_to_undo"))
        return
    if page.before_forks:
        before = page.before_forks.pop()
        problem = dataclasses.replace(page.problem, forks=before.forks, step=before.step)
    else:  # the forks came with the file
        problem = dataclasses.replace(page.problem, forks=forks[:-1], step=min(page.player.index, forks[-1].step))
    page.desk.compute(problem.run, partial(page.show, problem))
