"""Problem sheets: the problems, a worked key, and the problem files."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path

from tui_nlp.drawing.formula import show_value
from tui_nlp.drawing.text import Look
from tui_nlp.export.document import SUFFIXES
from tui_nlp.export.handout import Writer, writer
from tui_nlp.lessons import find_homework
from tui_nlp.practice import say
from tui_nlp.practice.marking import model_answer
from tui_nlp.steps.homework import SEVERAL_LINES, Pick, Sum
from tui_nlp.steps.problem import Problem
from tui_nlp.steps.problem_file import problem_text


def sheet_files(problems: Sequence[Problem], form: str, look: Look, edition: str) -> dict[str, str]:
    """Each file's name and content. `edition` is the command that makes the same sheet again."""
    pen = writer(form)
    names = [f"problem-{number:02}.toml" for number in range(1, len(problems) + 1)]
    files = {name: _problem_file(problem, name, look) for name, problem in zip(names, problems, strict=True)}
    files["sheet" + SUFFIXES[form]] = "".join(pen.whole(_sheet(pen, problems, names, look), look))
    files["key" + SUFFIXES[form]] = "".join(pen.whole(_key(pen, problems, look, edition), look))
    return files


def _problem_file(problem: Problem, name: str, look: Look) -> str:
    """The problem, then a blank for each part of the work that it asks for."""
    homework = find_homework(problem.lesson)
    lines = [problem_text(problem, Path()), "[answer]", f"# {look.say(say('sheet.hand_in', file=name))}"]
    for part in homework.task(problem, problem.run()).parts:
        shape = homework.parts[part]
        notes = [homework.say(f"part.{part}"), *[say("sheet.named")] * (shape == "named")]
        blank = '"""\n\n"""' if shape in SEVERAL_LINES else '""'
        lines += ["", *(f"# {look.say(note)}" for note in notes), f"{part} = {blank}"]
    return "\n".join(lines) + "\n"


def _sheet(pen: Writer, problems: Sequence[Problem], names: Sequence[str], look: Look) -> Iterator[str]:
    lesson = problems[0].lesson
    yield pen.heading(say("sheet.title", lesson=lesson.card.title), look, 1)
    yield pen.paragraph(say("sheet.instructions"), look)
    for number, (problem, name) in enumerate(zip(problems, names, strict=True), 1):
        task = find_homework(lesson).task(problem, problem.run())
        yield pen.heading(say("sheet.problem", number=number, file=name), look)
        yield pen.paragraph(task.text, look)
        yield pen.picture(task.givens, look)


def _key(pen: Writer, problems: Sequence[Problem], look: Look, edition: str) -> Iterator[str]:
    yield pen.heading(say("sheet.key", lesson=problems[0].lesson.card.title), look, 1)
    yield pen.paragraph(say("sheet.edition", command=edition), look)
    for number, problem in enumerate(problems, 1):
        run = problem.run()
        yield pen.heading(say("sheet.solution", number=number), look)
        for question in model_answer(problem, run):
            if isinstance(question, Sum):
                yield pen.formula(question.fact, look)
            else:
                yield pen.paragraph(_worked(question, look), look)
        yield pen.picture(run.step(len(run) - 1).picture, look)


def _worked(question: Pick, look: Look) -> str:
    answer = say("sheet.answer", name=question.name, answer=show_value(question.right[0], look))
    others = [say("sheet.also", answers=tuple(question.right[1:4]))] if len(question.right) > 1 else []
    return " ".join(map(look.say, [answer, *question.hints[-1:], *others]))
