"""Formulas as small trees of values. They are shown, exported, followed by "why" and checked against the engine."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from typing import Any, NamedTuple, TypeAlias

from tui_nlp.language import Text
from tui_nlp.steps.forks import Knob
from tui_nlp.steps.views import Ref

Value: TypeAlias = float | Fraction | tuple[float, ...]  # a tuple is a vector


class Expression:
    """Built with Python's operators: `Term(0.32, "δ₁(HOT)", ref) * Term(0.4, "A(HOT, COLD)", ref)`."""

    __slots__ = ()

    def __add__(self, other: Expression | float) -> Operation:
        return apply("+", self, other)

    def __sub__(self, other: Expression | float) -> Operation:
        return apply("-", self, other)

    def __mul__(self, other: Expression | float) -> Operation:
        return apply("*", self, other)

    def __truediv__(self, other: Expression | float) -> Operation:
        return apply("/", self, other)

    def __pow__(self, other: Expression | float) -> Operation:
        return apply("^", self, other)

    def __neg__(self) -> Operation:
        return apply("neg", self)


@dataclass(frozen=True, slots=True)
class Term(Expression):
    """An operand. With a `ref`, "why" can follow it to its own origin."""

    value: Value
    name: Text = ""
    ref: Ref | None = None
    exact: str = ""  # how to write a value that comes from counts, as "3/12"


@dataclass(frozen=True, slots=True)
class Operation(Expression):
    operator: str  # a key of OPERATORS
    operands: tuple[Expression, ...]


def apply(operator: str, *operands: Expression | float) -> Operation:
    """`apply("max", a, b)`, `apply("σ", score)`; `+`, `*`, `max` and `min` take any number of operands."""
    return Operation(operator, tuple(item if isinstance(item, Expression) else Term(item) for item in operands))


def _log(function: Callable[[float], float]) -> Callable[[float], float]:
    return lambda x: function(x) if x > 0 else -math.inf


ELEMENTWISE: dict[str, Callable[..., Any]] = {
    "+": lambda *terms: sum(terms),
    "-": lambda *terms: reduce(lambda a, b: a - b, terms),
    "*": lambda *factors: math.prod(factors),
    "/": lambda a, b: a / b if b else math.nan,
    "^": pow,
    "neg": lambda x: -x,
    "max": lambda *values: max(values),
    "min": lambda *values: min(values),
    "ln": _log(math.log),
    "log₂": _log(math.log2),
    "log₁₀": _log(math.log10),
    "tanh": math.tanh,
    "exp": lambda x: math.exp(x) if x < 709 else math.inf,
    "√": math.sqrt,
    "σ": lambda x: 1 / (1 + math.exp(-x)) if x > -709 else 0.0,
}
OVER_VECTORS: dict[str, Callable[..., float]] = {
    "dot": lambda u, v: math.fsum(a * b for a, b in zip(u, v, strict=True)),
    "norm": lambda u: math.hypot(*u),
}
OPERATORS = ELEMENTWISE | OVER_VECTORS


def evaluate(expression: Expression) -> Value:
    if isinstance(expression, Term):
        return expression.value
    assert isinstance(expression, Operation)
    values = [evaluate(operand) for operand in expression.operands]
    function = OPERATORS[expression.operator]
    size = next((len(value) for value in values if isinstance(value, tuple)), None)
    if size is None or expression.operator in OVER_VECTORS:
        return function(*values)
    vectors = [value if isinstance(value, tuple) else (value,) * size for value in values]
    return tuple(map(function, *vectors))


def terms_of(expression: Expression | None) -> list[Term]:
    """The operands, left to right."""
    if isinstance(expression, Operation):
        return [term for operand in expression.operands for term in terms_of(operand)]
    return [expression] if isinstance(expression, Term) else []


class Evidence(NamedTuple):
    """A line of the corpus that was counted."""

    line: int  # its number in the file
    tokens: Sequence[str]
    hits: Sequence[int]  # positions of the tokens that were counted
    separator: str = " "


class Fact(NamedTuple):
    """One quantity and where it comes from: a formula, corpus lines, or a note such as "given in the problem"."""

    ref: Ref
    name: Text
    value: Value | Text  # the engine's own; `expression` must evaluate to it
    expression: Expression | None = None
    rule: Text = ""  # the formula in symbols; by default it is written from the operands' names
    note: Text = ""
    evidence: Sequence[Evidence] = ()
    knob: Knob | None = None  # lets the reader change this number and fork
    exact: str = ""  # as in `Term`

    def term(self) -> Term:
        """This fact as an operand of another."""
        assert isinstance(self.value, int | float | Fraction | tuple)
        return Term(self.value, self.name, self.ref, self.exact)
