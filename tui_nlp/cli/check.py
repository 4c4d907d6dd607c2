"""`tui-nlp check`."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import click

from tui_nlp.cli import say
from tui_nlp.cli.terminal import current_look, emit, look_options, warn
from tui_nlp.drawing.formula import show_value
from tui_nlp.drawing.text import Look, width_of
from tui_nlp.errors import InputError
from tui_nlp.export.json import dumps
from tui_nlp.export.text import picture_canvas
from tui_nlp.language import Text
from tui_nlp.lessons import find_homework, find_lesson
from tui_nlp.practice.answers import is_begun
from tui_nlp.practice.feedback import marks_table, result_of, verdict_lines
from tui_nlp.practice.marking import Marks, Verdict, mark_work
from tui_nlp.steps.problem import Problem
from tui_nlp.steps.problem_file import ENDINGS, read_problem


class Marked(NamedTuple):
    path: Path
    problem: Problem
    marks: Marks


class Unreadable(NamedTuple):
    path: Path
    reason: Text
    blank: bool  # it can be read, and holds no work


@look_options
@click.command("check")
@click.argument("files", nargs=-1, required=True, type=click.Path(path_type=Path, readable=False))
@click.option("--result", is_flag=True)
@click.option("--encoding", metavar="NAME")
def command(files: Sequence[Path], result: bool, encoding: str | None) -> int:
    look = current_look()
    paths = [found for path in files for found in _problem_files(path)]
    if len(files) == 1 and paths == list(files):
        marked = _mark(paths[0], encoding)
        if isinstance(marked, Unreadable):
            raise InputError(marked.reason)
        emit([dumps(result_of(marked.marks), look), "\n"] if result else _report(marked, look))
        return int(marked.marks.first_error is not None)
    rows: list[Marked | Unreadable] = []
    for path in paths:  # one bad file does not stop the marking of a class
        rows.append(row := _mark(path, encoding))
        if isinstance(row, Unreadable) and not row.blank:
            warn(row.reason, look)
    emit((_json_line(row, look) for row in rows) if result else _class_table(rows, look))
    return max(2 if isinstance(row, Unreadable) else int(row.marks.first_error is not None) for row in rows)


def _problem_files(path: Path) -> list[Path]:
    with contextlib.suppress(OSError):
        if path.is_dir():
            if found := sorted(file for file in path.rglob("*") if file.name.lower().endswith(ENDINGS)):
                return found
            raise InputError(say("check.empty_folder", folder=str(path)))
    return [path]


def _mark(path: Path, encoding: str | None) -> Marked | Unreadable:
    try:
        problem = read_problem(path, find_lesson, encoding)
    except InputError as error:
        return Unreadable(path, error.message, blank=False)
    try:
        return Marked(path, problem, mark_work(problem))
    except InputError as error:
        reason = say("check.in_file", file=str(path), problem=error.message)
        return Unreadable(path, reason, blank=not is_begun(problem.answer))


def _report(marked: Marked, look: Look) -> Iterator[str]:
    marks = marked.marks
    for text in verdict_lines(marks, find_homework(marked.problem.lesson), look):
        yield look.say(text) + "\n"
    if marks.first_error:
        table = marks_table(marks, look, marks.marks.index(marks.first_error))
        yield "\n" + "\n".join(picture_canvas(table, look, 120).text()).rstrip() + "\n"


def _json_line(row: Marked | Unreadable, look: Look) -> str:
    failure = {"correct": None, "first_error": None, "slip": None}
    outcome = result_of(row.marks) if isinstance(row, Marked) else {**failure, "error": row.reason}
    return dumps({"file": str(row.path), **outcome}, look) + "\n"


def _class_table(rows: Sequence[Marked | Unreadable], look: Look) -> Iterator[str]:
    headings = ("file", "lesson", "verdict", "right", "follows", "wrong", "left_out", "first_error", "slip")
    table = [[look.say(say(f"check.{name}")) for name in headings]]
    for row in rows:
        cells = _class_row(row, look)
        table.append([look.say(cell) for cell in (str(row.path), *cells, *[""] * len(headings))][: len(headings)])
    widths = [max(map(width_of, column)) for column in zip(*table, strict=True)]
    for line in table:
        yield "  ".join(
            text + " " * (width - width_of(text)) for text, width in zip(line, widths, strict=True)
        ).rstrip()
        yield "\n"
    right = sum(isinstance(row, Marked) and not row.marks.first_error and not row.marks.left_out for row in rows)
    yield "\n" + look.say(say("check.summary", right=right, count=len(rows))) + "\n"


def _class_row(row: Marked | Unreadable, look: Look) -> list[object]:
    if isinstance(row, Unreadable):
        return ["", say("check.blank" if row.blank else "check.unreadable")]
    marks, error = row.marks, row.marks.first_error
    verdict = say("check.failed" if error else "check.partial" if marks.left_out else "check.passed")
    counts = [marks.tally(kind) for kind in (Verdict.RIGHT, Verdict.FOLLOWS, Verdict.WRONG)]
    place = f"{look.say(error.name)} = {show_value(error.given, look)[:30]}" if error else ""
    return [row.problem.lesson.card.name, verdict, *counts, marks.left_out, place, result_of(marks)["slip"] or ""]
