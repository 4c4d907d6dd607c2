"""Reading a typed expression, such as `d = 2b; e = a + d; L = c * e`, as a graph with one operation in each node.

The text is only ever parsed. A name that is given a plain number, or that is never defined, is an input.
"""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Callable
from itertools import count
from typing import NamedTuple

import numpy as np

from tui_nlp.engines.neural import functions
from tui_nlp.engines.neural.tensor import Operand, Tensor, add, divide, multiply, negate, power, subtract, value_of

MOST_CHARACTERS, MOST_NODES, DEEPEST, LONGEST_NAME = 4000, 100, 40, 12
TOKEN = re.compile(r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?|[^\W\d]\w*|\S")
SPELLINGS = {"**": "^", "²": "^2", "³": "^3", "×": "*", "·": "*", "÷": "/", "−": "-", "–": "-", "[": "(", "]": ")"}
ALIASES = {"σ": "sigmoid", "log": "ln"}


def maximum(a: Operand, b: Operand) -> Tensor:
    """The gradient goes to the larger alone; in a tie, to the first."""
    return functions.where(value_of(a) >= value_of(b), a, b)


OPERATIONS: dict[str, Callable[..., Tensor]] = {
    "+": add, "-": subtract, "*": multiply, "/": divide, "^": power, "neg": negate, "max": maximum,
    "exp": functions.exp, "ln": functions.log, "sqrt": functions.sqrt,
    "sigmoid": functions.sigmoid, "tanh": functions.tanh, "relu": functions.relu,
}  # fmt: skip
FUNCTIONS = tuple(name for name in OPERATIONS if name.isalpha() and name != "neg")


class BadExpression(ValueError):
    def __init__(self, problem: str, where: str = "") -> None:
        super().__init__(f"bad expression ({problem}): {where}")
        self.problem, self.where = problem, where


class Node(NamedTuple):
    name: str
    operator: str  # a key of OPERATIONS
    operands: tuple[str | float, ...]  # names, and constants


class Program(NamedTuple):
    inputs: tuple[str, ...]
    nodes: tuple[Node, ...]  # each after those it uses; the last is the output
    given: dict[str, float]  # values that the text itself gives to inputs


def parse(text: str) -> Program:
    """Statements are divided by semicolons, commas or line breaks."""
    if len(text) > MOST_CHARACTERS:
        raise BadExpression("too_long")
    for typed, meant in SPELLINGS.items():
        text = text.replace(typed, meant)
    text = re.sub(r"[\n。、]", ";", unicodedata.normalize("NFKC", text))
    return _Parser(TOKEN.findall(text)).program()


class _Parser:
    """Recursive descent. Each method returns the name of the node that it made, or a constant."""

    def __init__(self, tokens: list[str]) -> None:
        self.tokens, self.at, self.depth = [*tokens, ";", ""], 0, 0
        self.nodes: list[Node] = []
        self.given: dict[str, float] = {}
        self.used: dict[str, None] = {}
        self.taken = set(tokens)  # names that an unnamed node must not have

    def program(self) -> Program:
        while self.tokens[self.at]:
            if not self._take(";", ","):
                self._statement()
        if not self.nodes:
            raise BadExpression("empty")
        if self.nodes[-1].name not in self.tokens and "L" not in self.tokens:
            self.nodes[-1] = self.nodes[-1]._replace(name="L")
        computed = {node.name for node in self.nodes}
        inputs = tuple(sorted(name for name in self.used if name not in computed))
        if len(inputs) + len(self.nodes) > MOST_NODES:
            raise BadExpression("too_long")
        return Program(inputs, tuple(self.nodes), self.given)

    def _statement(self) -> None:
        name, made = "", len(self.nodes)
        if self.tokens[self.at + 1] == "=":
            name = self._name()
            self.at += 1
        result = self._sum()
        if self.tokens[self.at] not in (";", ","):
            raise self._unexpected()
        if name in self.given or any(node.name == name for node in self.nodes):
            raise BadExpression("twice", name)
        if isinstance(result, float):
            if not name:
                raise BadExpression("bare_number", f"{result:g}")
            self.given[name] = result
            return
        if name in self.used:
            raise BadExpression("early", name)
        if len(self.nodes) == made:  # a second name for the same value
            self._node("*", result, 1.0)
        if name:
            self.taken.remove(self.nodes[-1].name)
            self.nodes[-1] = self.nodes[-1]._replace(name=name)

    def _sum(self) -> str | float:
        result = self._product()
        while operator := self._take("+", "-"):
            result = self._node(operator, result, self._product())
        return result

    def _product(self) -> str | float:
        result = self._signed()
        while operator := self._take("*", "/") or self._implied_product():
            result = self._node(operator, result, self._signed())
        return result

    def _implied_product(self) -> str:
        """As in `2b`, `w x` and `(a + 1)(b + 1)`."""
        return "*" if self.tokens[self.at] == "(" or self.tokens[self.at].isidentifier() else ""

    def _signed(self) -> str | float:
        self.depth += 1
        if self.depth > DEEPEST:
            raise BadExpression("too_long")
        if sign := self._take("-", "+"):
            result = self._node("neg", self._signed()) if sign == "-" else self._signed()
        else:
            result = self._atom()
            if self._take("^"):
                result = self._node("^", result, self._signed())
        self.depth -= 1
        return result

    def _atom(self) -> str | float:
        token = self.tokens[self.at]
        function = ALIASES.get(token.lower(), token.lower())
        if re.match(r"\.?[0-9]", token):
            self.at += 1
            return _finite(float(token), token)
        if token == "(":
            return self._arguments(token, 1)[0]
        if function in FUNCTIONS:
            self.at += 1
            return self._node(function, *self._arguments(token, 1 + (function == "max")))
        name = self._name()
        if self.tokens[self.at] == "(":
            raise BadExpression("function", name)
        self.used[name] = None
        return name

    def _arguments(self, function: str, wanted: int) -> list[str | float]:
        if not self._take("("):
            raise BadExpression("brackets", function)
        found = [self._sum()]
        while len(found) < wanted and self._take(","):
            found.append(self._sum())
        if len(found) < wanted or not self._take(")"):
            raise self._unexpected()
        return found

    def _name(self) -> str:
        name = self.tokens[self.at]
        if not name.isidentifier():
            raise self._unexpected()
        if len(name) > LONGEST_NAME:
            raise BadExpression("long_name", name[:30])
        self.at += 1
        return name

    def _take(self, *wanted: str) -> str:
        token = self.tokens[self.at]
        self.at += token in wanted
        return token if token in wanted else ""

    def _unexpected(self) -> BadExpression:
        if self.tokens[self.at] == ";":
            return BadExpression("unfinished", " ".join(self.tokens[max(self.at - 5, 0) : self.at])[-40:])
        return BadExpression("unexpected", self.tokens[self.at][:30])

    def _node(self, operator: str, *operands: str | float) -> str | float:
        if all(isinstance(operand, float) for operand in operands):  # 1/3 and -2 are just numbers
            with np.errstate(all="ignore"):
                return _finite(OPERATIONS[operator](*map(np.float64, operands)).data.item(), operator)
        if len(self.nodes) >= MOST_NODES:
            raise BadExpression("too_long")
        name = next(f"t{n}" for n in count(1) if f"t{n}" not in self.taken)
        self.taken.add(name)
        self.nodes.append(Node(name, operator, operands))
        return name


def _finite(value: float, where: str) -> float:
    if not math.isfinite(value):
        raise BadExpression("not_finite", where[:30])
    return value
