"""The questions: every cell, the distance, and an alignment."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

from tui_nlp.engines.words.edit_distance import BACK, DIAGONAL, MOVES
from tui_nlp.errors import InputError
from tui_nlp.language import Text
from tui_nlp.lessons.edit_distance import say as lesson_say
from tui_nlp.lessons.edit_distance.picture import neighbours
from tui_nlp.lessons.edit_distance.practice import say
from tui_nlp.lessons.edit_distance.practice.generate import generate
from tui_nlp.lessons.edit_distance.run import EditRun
from tui_nlp.lessons.edit_distance.solution import COST_NAMES, Solution, tidy
from tui_nlp.steps.formula import Expression, apply
from tui_nlp.steps.homework import Convention, Homework, Pick, Question, Sum, Task, Work
from tui_nlp.steps.problem import Problem
from tui_nlp.steps.run import Run
from tui_nlp.steps.views import Cell, Picture, Role, Row, Table

LONGEST = 40
LETTERS = {"=": 0, "s": 0, "d": 1, "i": 2}
SPELLINGS = str.maketrans("mkr", "==s")  # match, keep, replace


def questions(work: Work) -> Iterator[Question]:
    run = work.run
    assert isinstance(run, EditRun)
    solution = run.solution
    if max(solution.corner) > LONGEST:
        raise InputError(say("too_large", limit=LONGEST))
    rows, columns = (range(length + 1) for length in solution.corner)
    for row, column in sorted(((i, j) for i in rows for j in columns), key=lambda place: solution.step_of(*place)):
        step, inner = solution.step_of(row, column), bool(row and column)
        picture = partial(_asking, run, step - 1, (row, column), neighbours(solution, row, column)) if inner else None
        yield Sum(
            ("table", row, column), solution.cell(row, column), step, _slips(solution, row, column), picture, inner
        )
    yield Sum(("distance",), solution.distance(), len(run) - 1, asked=False)
    letters = "".join(edit.letter for edit in solution.edits)
    if letters:
        yield Pick(
            ("one_alignment",),
            say("name.alignment"),
            len(run) - 1,
            [letters],
            [say("hint.alignment"), say("hint.last", action=solution.action(solution.edits[-1]))],
            slips={"read-backwards": {_read_alignment(solution, letters[::-1])} - {letters}},
            read=partial(_read_alignment, solution),
            picture=partial(_asking, run, solution.filled_at, solution.corner, {}),
        )


def _costs(solution: Solution) -> Table:
    labels = [lesson_say(f"verb.{name}") for name in COST_NAMES]
    values = [getattr(solution.costs, name) for name in COST_NAMES]
    pairs = solution.costs.pairs
    rows: list[tuple[Text, float]] = [
        *zip(labels, values, strict=True),
        *((f"{old} → {new}", cost) for (old, new), cost in pairs.items()),
    ]
    return Table(say("costs"), (), [Cell(label) for label, _ in rows], [[Cell(tidy(cost))] for _, cost in rows])


def _asking(run: EditRun, step: int, place: tuple[int, int], roles: Mapping[tuple[int, int], Role]) -> Picture:
    return Row(run.panels.table(step, place, roles, lit=bool(roles)), _costs(run.solution))


def _slips(solution: Solution, row: int, column: int) -> dict[str, Expression]:
    if not (row and column):
        return {}
    before = [solution.before(row, column, move).term() for move in MOVES]
    prices = [solution.price(row, column, move).term() for move in MOVES]

    def least(*costs: Expression | float) -> Expression:
        return apply("min", *(cell + cost for cell, cost in zip(before, costs, strict=True)))

    slips = {"costs-swapped": least(prices[0], prices[2], prices[1])}
    if solution.edit(row, column, DIAGONAL).letter == "=":
        return {"match-charged": least(solution.cost("substitute").term(), *prices[1:]), **slips}
    other = 2 if solution.costs.substitute == 1 else 1
    return {"other-substitution": least(other, *prices[1:]), "no-cost": apply("min", *before), **slips}


def _read_alignment(solution: Solution, raw: object) -> str:
    """The letters in one spelling. Any cheapest alignment reads as the engine's own, as there can be millions."""
    typed = "".join(map(str, raw)) if isinstance(raw, list | tuple) else str(raw)
    letters = re.sub(r"[\s,，、]", "", typed.lower()).translate(SPELLINGS)
    (row, column), cost = solution.corner, 0.0
    for letter in reversed(letters):
        move = LETTERS.get(letter)
        if move is None or move not in solution.moves(row, column):
            return letters
        edit = solution.edit(row, column, move)
        if edit.letter != letter:
            return letters
        row, column, cost = row - BACK[move][0], column - BACK[move][1], cost + edit.cost
    cheapest = not row and not column and math.isclose(cost, solution.found.distance)
    return "".join(edit.letter for edit in solution.edits) if cheapest else letters


def task(problem: Problem, run: Run) -> Task:
    assert isinstance(run, EditRun)
    text = say("task", source=problem.value("source"), target=problem.value("target"))
    return Task(text, _asking(run, 0, (0, 0), {}), ("table", "distance", "one_alignment"))


def _rearranged(
    rearrange: Callable[[list[Any]], list[Any]], problem: Problem, answer: Mapping[str, Any]
) -> tuple[Problem, Mapping[str, Any]] | None:
    """Only a whole table can be told to be laid out another way."""
    table, run = answer.get("table", []), problem.run()
    assert isinstance(run, EditRun)
    if len({len(row) for row in table}) != 1 or len(table) * len(table[0]) != run.solution.found.table.size:
        return None
    return problem, {**answer, "table": rearrange(table)}


def _transposed(table: list[Any]) -> list[Any]:
    return [list(column) for column in zip(*table, strict=True)]


HOMEWORK = Homework(
    say,
    {"table": "table", "distance": "whole", "one_alignment": "whole"},
    questions,
    generate,
    task,
    slips=("match-charged", "other-substitution", "no-cost", "costs-swapped", "read-backwards"),
    conventions={
        "transposed": Convention(partial(_rearranged, _transposed), accepted=True),
        "bottom-up": Convention(partial(_rearranged, lambda table: table[::-1]), accepted=True),
    },
    ties_are_natural=True,
)
