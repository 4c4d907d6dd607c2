"""Putting marks and hints into words."""

from __future__ import annotations

from typing import Any

from tui_nlp.drawing.formula import show_value, sides
from tui_nlp.drawing.text import Look, crop
from tui_nlp.language import Text
from tui_nlp.practice import say
from tui_nlp.practice.marking import Marks, Verdict
from tui_nlp.steps.homework import Homework, Pick, Question
from tui_nlp.steps.views import Cell, Lazy, Role, Table

ROLES = {
    Verdict.RIGHT: Role.CHOSEN,
    Verdict.FOLLOWS: Role.READ,
    Verdict.WRONG: Role.WRONG,
    Verdict.UNMARKED: Role.MUTED,
}
WIDEST_ANSWER = 22


def hints(question: Question, look: Look) -> list[Text]:
    """The formula, then its numbers, then the answer."""
    if isinstance(question, Pick):
        return [*question.hints, say("answer_is", answer=question.right[0])]
    fact = question.fact
    name, *rest = sides(fact, look)
    working: list[Text] = [f"{name} = {side}" for side in rest[:-1][:2]] or [fact.note]
    return [*filter(None, working), say("answer_is", answer=show_value(fact.value, look))]


def verdict_lines(marks: Marks, homework: Homework, look: Look) -> list[Text]:
    """What a marker would write at the foot of the page."""
    error, lines = marks.first_error, list[Text]()
    if error is None:
        lines.append(say("all_right", count=len(marks.marks)))
    elif error.expected is None:
        lines.append(say("surplus", entry=error.name, given=show_value(error.given, look)))
    else:
        given, expected = show_value(error.given, look), show_value(error.expected, look)
        lines.append(say("first_error", entry=error.name, given=given, expected=expected, step=error.step))
    if error and marks.convention:
        lines.append(say("other_convention", convention=homework.say(f"convention.{marks.convention}")))
    elif marks.slip:
        lines.append(homework.say(f"slip.{marks.slip}"))
    elif error and error.too_coarse:
        lines.append(say("too_coarse"))
    if marks.notations:
        lines.append(say("written_as", convention=tuple(homework.say(f"convention.{n}") for n in marks.notations)))
    if marks.forks:
        lines.append(say("with_forks", count=marks.forks))
    if error:
        counts = {verdict.value: marks.tally(verdict) for verdict in Verdict}
        lines.append(say("tally", **counts))
    return lines + [say("left_out", count=marks.left_out)] * bool(marks.left_out)


def result_of(marks: Marks) -> dict[str, Any]:
    """What `check --result` writes."""
    error = marks.first_error
    place = error and {"part": error.key[0], "index": error.key[1:], "entry": error.name, "step": error.step}
    return {
        "correct": error is None,
        "first_error": error and place and place | {"given": error.given, "expected": error.expected},
        "slip": f"convention:{marks.convention}" if error and marks.convention else marks.slip,
        "convention": marks.convention or next(iter(marks.notations), None),
        **{verdict.value: marks.tally(verdict) for verdict in Verdict},
        "left_out": marks.left_out,
    }


def marks_table(marks: Marks, look: Look, selected: int) -> Table:
    """Every entry beside what was expected."""

    def row(position: int) -> list[Cell]:
        mark = marks.marks[position]
        expected = "" if mark.verdict is Verdict.RIGHT or mark.expected is None else show_value(mark.expected, look)
        return [
            Cell(mark.name, Role.ACTIVE if position == selected else Role.PLAIN),
            Cell(crop(show_value(mark.given, look), WIDEST_ANSWER), ROLES[mark.verdict]),
            Cell(crop(expected, WIDEST_ANSWER)),
            Cell(say(f"table.{mark.verdict}"), Role.MUTED),
        ]

    columns = [*(Cell(say(f"table.{name}")) for name in ("entry", "given", "expected")), Cell()]
    return Table("", columns, (), Lazy(len(marks.marks), row), (selected, 0), align="l")
