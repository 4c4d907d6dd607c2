"""`tui-nlp LESSON`: a command made from the lesson's input, and showing a problem with or without a screen."""

from __future__ import annotations

import dataclasses
from pathlib import Path
from typing import Any

import click

from tui_nlp.cli import say
from tui_nlp.cli.terminal import ProgressLine, current_look, emit, look_options, on_terminal, warn
from tui_nlp.errors import InputError
from tui_nlp.export.document import SUFFIXES, Document, export
from tui_nlp.formats.pretrained import NotDownloaded
from tui_nlp.formats.writing import refuse_to_overwrite, write_atomically
from tui_nlp.lessons import find_lesson
from tui_nlp.steps.kinds import Flag, Origin
from tui_nlp.steps.lesson import Lesson
from tui_nlp.steps.problem import Problem
from tui_nlp.steps.problem_file import read_problem, starting_point
from tui_nlp.steps.run import Run
from tui_nlp.steps.watching import watching


@dataclasses.dataclass(frozen=True)
class Wishes:
    """What to do with a problem."""

    step: int | None = None
    form: str | None = None
    result: bool = False
    save: Path | None = None
    output: Path | None = None


def output_options() -> list[click.Parameter]:
    formats = click.Choice(list(SUFFIXES), case_sensitive=False)
    return [
        click.Option(["--step"], type=int, metavar="N"),
        click.Option(["--print", "form"], type=formats),
        click.Option(["--result"], is_flag=True),
        click.Option(["--encoding"], metavar="NAME"),
    ]


def lesson_command(lesson: Lesson) -> click.Command:
    card, file = lesson.card, click.Path(path_type=Path, readable=False)
    parameters: list[click.Parameter] = [
        click.Option(["--example"], metavar="NAME"),
        click.Option(["--problem"], type=file, metavar="FILE"),
        *(_option(lesson, name) for name in lesson.settings),
    ]
    if "seed" not in lesson.settings:  # nothing in the lesson is random, so every seed gives the same run
        parameters.append(click.Option(["--seed"], type=int, hidden=True, expose_value=False))
    if lesson.saves:
        parameters.append(click.Option(["--save"], type=file, metavar="FILE"))
    if lesson.labels:
        parameters.append(click.Option(["--output"], type=file, metavar="FILE"))

    def start(example: str | None, problem: Path | None, encoding: str | None, **given: Any) -> None:
        wishes = Wishes(**{field.name: given.pop(field.name, None) for field in dataclasses.fields(Wishes)})
        options = {name: value for name, value in given.items() if value not in (None, ())}
        if problem and example:
            raise InputError(say("example_and_problem"))
        base = read_problem(problem, find_lesson, encoding) if problem else starting_point(lesson, example, options)
        if base.lesson is not lesson:
            raise InputError(say("other_lesson", file=str(problem), lesson=base.lesson.card.name))
        changed = base.with_options(options, Origin(encoding=encoding, stdin=True))
        if changed.forks[: len(base.forks)] != base.forks:
            warn(say("forks_dropped"), current_look())
        show(changed, wishes)

    return look_options(click.Command(card.name, callback=start, params=parameters + output_options()))


def _option(lesson: Lesson, name: str) -> click.Option:
    kind, flag = lesson.settings[name].kind, "--" + name.replace("_", "-")
    if isinstance(kind, Flag):
        return click.Option([f"{flag}/--no-{flag[2:]}", name], default=None)
    return click.Option([flag, name], metavar=kind.metavar, multiple=kind.repeatable)


def show(problem: Problem, wishes: Wishes) -> None:
    """Run the problem, write the files asked for, and then print it or open it on screen."""
    look = current_look()
    _check_destinations(problem, wishes)
    on_screen = on_terminal() and not wishes.form and not wishes.result
    try:
        with ProgressLine(look) as progress, watching(progress):
            run = problem.run()
    except NotDownloaded as missing:
        if not on_screen or wishes.save or wishes.output:
            raise  # the stand-in's numbers must not pass for the model's
        from tui_nlp.cli.screen import open_with_offer

        return open_with_offer(problem if wishes.step is None else problem.at(wishes.step), missing.name)
    step = wishes.step if wishes.step is not None or not on_screen else problem.step
    whole = wishes.result or wishes.save or wishes.output or (step is None and not on_screen)
    with ProgressLine(look) as progress:
        run.reach(-1 if whole else 0 if on_screen else step or 0, progress)
    if step is not None and (run.finished or not on_screen) and not -len(run) <= step < len(run):
        raise InputError(say("no_step", step=step, last=len(run) - 1))
    if wishes.save:
        write_atomically(wishes.save, run.saved())
    if wishes.output:
        write_atomically(wishes.output, run.labelled())
    if on_screen:
        from tui_nlp.cli.screen import open_screen

        open_screen(problem.at(step), run)
    elif wishes.result:
        _print_result(problem, run)
    elif wishes.form or step is not None or not (wishes.save or wishes.output):
        indices = range(len(run)) if step is None else [step % len(run)]
        emit(export(Document(problem, run, indices, look), wishes.form or "text"))
    else:
        _warn_of_remarks(problem, run)


def _check_destinations(problem: Problem, wishes: Wishes) -> None:
    """Refuse before the training rather than after it."""
    if wishes.output and all(problem.value(name) is None for name in problem.lesson.labels_from):
        raise InputError(say("output_needs_test"))
    if wishes.save and wishes.output and wishes.save.resolve() == wishes.output.resolve():
        raise InputError(say("same_destination"))
    for path in filter(None, (wishes.save, wishes.output)):
        refuse_to_overwrite(path, [*problem.input_paths(), *filter(None, [problem.path])])
        if path.is_dir() or not path.resolve().parent.is_dir():
            raise InputError(say("bad_destination", file=str(path)))


def _print_result(problem: Problem, run: Run) -> None:
    from tui_nlp.export.json import dumps

    line = dumps(run.result(), current_look())
    _warn_of_remarks(problem, run)
    emit([line, "\n"])


def _warn_of_remarks(problem: Problem, run: Run) -> None:
    for remark in problem.remarks(run):
        warn(remark, current_look())
