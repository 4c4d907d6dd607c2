"""Redoing a formula as a student would have: from their own earlier entries, and with their rounding."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import lru_cache, reduce
from typing import NamedTuple

from tui_nlp.practice.arithmetic import Written
from tui_nlp.steps.formula import OPERATORS, Expression, Operation, Term, Value, apply, evaluate
from tui_nlp.steps.run import Run
from tui_nlp.steps.views import Ref

DEEPEST = 6  # how far to look through quantities that are not asked for, in search of ones that are
SLACK = 1e-6  # relative; engines may compute in single precision


class Habit(NamedTuple):
    """The significant figures that a student keeps; None keeps all."""

    of_quantities: int | None
    of_operations: int | None
    in_one_go: bool = False  # whether a long sum or product is one operation
    places_of_logs: int | None = None  # the decimal places kept of each logarithm, by one who rounds nothing else
    figures_of_logs: int | None = None  # or their significant figures

    @property
    def rounds_quantities(self) -> bool:
        return bool(self.of_quantities or self.places_of_logs or self.figures_of_logs)


HABITS = (
    Habit(None, None),
    Habit(None, 3),
    Habit(3, None),
    Habit(3, 3),
    Habit(4, 4),
    Habit(None, 3, True),
    Habit(3, 3, True),
    Habit(None, None, figures_of_logs=4),  # as a sheet prints them
    Habit(None, None, places_of_logs=2),
    Habit(None, None, places_of_logs=3),
)


class Redone(NamedTuple):
    values: Sequence[Value]  # one for each habit
    tainted: bool  # whether it rests on a wrong entry


def rounded(value: Value, figures: int | None) -> Value:
    if not figures or isinstance(value, int):
        return value
    return (
        tuple(_to_figures(part, figures) for part in value) if isinstance(value, tuple) else _to_figures(value, figures)
    )


@lru_cache(4096)
def _to_figures(value: float, figures: int) -> float:
    return float(f"{float(value):.{figures}g}")


class Ledger:
    """The value that the student has for each quantity so far."""

    def __init__(self) -> None:
        self.known: dict[Ref, Redone] = {}
        self.entered = False  # whether the student has handed in any number

    def enter(self, ref: Ref, value: Value, wrong: bool) -> None:
        self.entered = True
        self.known[ref] = Redone([value] * len(HABITS), wrong)

    def assume(self, ref: Ref, redone: Redone) -> None:
        """Record a quantity that the student worked out but did not hand in."""
        values = [rounded(value, habit.of_quantities) for value, habit in zip(redone.values, HABITS, strict=True)]
        self.known[ref] = redone._replace(values=values)

    def redo(self, expression: Expression, run: Run, depth: int = 0) -> Redone:
        if isinstance(expression, Term):
            return self._recall(expression, run, depth)
        assert isinstance(expression, Operation)
        operands = [self.redo(operand, run, depth) for operand in expression.operands]
        by_habit = zip(HABITS, *(operand.values for operand in operands), strict=True)
        values = [_operate(expression.operator, own, habit) for habit, *own in by_habit]
        return Redone(values, any(operand.tainted for operand in operands))

    def _recall(self, term: Term, run: Run, depth: int) -> Redone:
        if term.ref is None:
            return Redone([term.value] * len(HABITS), False)
        if term.ref not in self.known:
            origin = run.explain(term.ref).expression if depth < DEEPEST else None
            values, tainted = self.redo(origin or Term(term.value), run, depth + 1)
            # One who rounds no quantities takes this one as printed, rather than working it out again.
            kept = [
                value if habit.rounds_quantities else values[0] for value, habit in zip(values, HABITS, strict=True)
            ]
            self.assume(term.ref, Redone(kept, tainted))
        return self.known[term.ref]


def _operate(operator: str, values: list[Value], habit: Habit) -> Value:
    plain = tuple not in map(type, values)  # no vectors, so the operator applies as it is

    def once(*operands: Value) -> Value:
        try:
            value = OPERATORS[operator](*operands) if plain else evaluate(apply(operator, *map(Term, operands)))
            if operator in ("ln", "log₂", "log₁₀") and isinstance(value, float):
                value = round(value, habit.places_of_logs) if habit.places_of_logs else value
                value = rounded(value, habit.figures_of_logs)
            return math.nan if isinstance(value, complex) else rounded(value, habit.of_operations)
        except (ArithmeticError, ValueError):  # a wrong entry has left the function's domain
            return math.nan

    stepwise = len(values) != 2 and operator in ("+", "*") and not habit.in_one_go
    return reduce(once, values) if stepwise else once(*values)


def components(value: Value) -> tuple[float, ...]:
    return value if isinstance(value, tuple) else (float(value),)


def plausible(values: Sequence[Value], written: Sequence[Written]) -> list[Value]:
    """Of the values under each habit, those open to one who writes this many decimal places."""
    places = max([2, *(-number.place if number.figures else math.inf for number in written)])
    return [value for value, habit in zip(values, HABITS, strict=True) if habit.places_of_logs in (None, places)]


def fits(written: Sequence[Written], candidates: Sequence[Value], decimals: int | None) -> bool:
    """Whether each written component is a rounding of one of the candidates, or of a value between them.

    `decimals` is the number of places that the student keeps throughout, if they seem to round that way.
    """
    rows = [components(value) for value in candidates if len(components(value)) == len(written)]
    exact = all(isinstance(value, int) for value in candidates)
    return bool(rows) and all(
        _fits(number, [value for value in column if not math.isnan(value)], decimals, exact)
        for number, column in zip(written, zip(*rows, strict=True), strict=True)
    )


def _fits(number: Written, values: list[float], decimals: int | None, exact: bool) -> bool:
    if not values or math.isinf(number.value) or any(map(math.isinf, values)):
        return number.value in values
    if number.value == 0:  # never a rounding of a small probability
        return min(map(abs, values)) == 0 or min(values) < 0 < max(values)
    magnitude = math.floor(math.log10(abs(number.value)))
    if number.figures is None:
        place = magnitude - 3
    elif number.figures >= 2 or -number.place == decimals:
        place = number.place
    else:  # one figure is too coarse to be a rounding, so 0.06 stands for 0.060
        place = magnitude - 1
    margin = 0 if exact else 10.0**place / 2 + SLACK * abs(number.value)
    return min(values) - margin <= number.value <= max(values) + margin
