"""Numbers as students write them: decimals, fractions and arithmetic. The text is parsed, never run."""

from __future__ import annotations

import ast
import math
import re
import unicodedata
import warnings
from decimal import Decimal
from typing import NamedTuple

from tui_nlp.errors import InputError
from tui_nlp.practice import say
from tui_nlp.steps.formula import Expression, Term, apply, evaluate

LONGEST = 300  # characters, which also bounds the nesting
BINARY = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "^"}
FUNCTIONS = {"ln": "ln", "log": "ln", "log2": "log₂", "exp": "exp", "sqrt": "√", "sigmoid": "σ", "σ": "σ"}
FUNCTIONS |= {"log10": "log₁₀", "tanh": "tanh", "max": "max", "min": "min"}
CONSTANTS = {"e": math.e, "inf": math.inf}
SYMBOLS = str.maketrans({"×": "*", "·": "*", "÷": "/", "−": "-", "–": "-", "^": "**", "∞": "inf", "。": "."})
DECIMAL = re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d{1,3})?)\s*(%?)")


class Written(NamedTuple):
    """A student's number, and how finely it was written."""

    value: float
    figures: int | None  # significant figures; None for arithmetic, which is as exact as its operands
    place: int = 0  # the power of ten of its last digit


def read_written(raw: object) -> Written:
    if isinstance(raw, bool) or not isinstance(raw, str | int | float) or len(str(raw)) > LONGEST:
        raise InputError(say("not_a_number", found=str(raw)[:30]))
    text = re.sub("[⁻⁰¹²³⁴-⁹]+", r"^(\g<0>)", str(raw))
    text = unicodedata.normalize("NFKC", text).lower().translate(SYMBOLS)
    text = re.split("[=≈]", text)[-1].strip()  # of 0.8*0.4 = 0.32, the outcome
    text = re.sub(r"(?<=[\d)])\s*x\s*(?=[\d(.-])", "*", text)
    text = re.sub(r"^([-+]?[\d.]+)\s*\*\s*10\*\*\(?(-?\d+)\)?$", r"\1e\2", text)
    text = re.sub(r"^(-?0),(\d+)$", r"\1.\2", text)  # only after a zero is a comma surely a decimal point
    if found := DECIMAL.fullmatch(text):
        decimal = Decimal(found[1]).scaleb(-2 if found[2] else 0)
        _, digits, place = decimal.as_tuple()
        return Written(float(decimal), len(digits), int(place))
    try:
        with warnings.catch_warnings(action="ignore"):
            value = float(evaluate(_expression(ast.parse(text, mode="eval").body)))  # type: ignore[arg-type]
    except (SyntaxError, ValueError, TypeError, ArithmeticError, RecursionError, MemoryError):
        value = math.nan
    if math.isnan(value):
        raise InputError(say("not_a_number", found=str(raw)[:30]))
    return Written(value, None)


def _expression(node: ast.expr) -> Expression:
    match node:
        case ast.Constant(value=int() | float() as number) if not isinstance(number, bool):
            return Term(float(number))  # floats overflow at once, where 9**9**9 in integers would never end
        case ast.Name(id=name) if name in CONSTANTS:
            return Term(CONSTANTS[name])
        case ast.UnaryOp(op=ast.USub() | ast.UAdd() as sign, operand=operand):
            return -_expression(operand) if isinstance(sign, ast.USub) else _expression(operand)
        case ast.BinOp(left=left, op=operator, right=right) if type(operator) in BINARY:
            return apply(BINARY[type(operator)], _expression(left), _expression(right))
        case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]) if name in FUNCTIONS:
            return apply(FUNCTIONS[name], *map(_expression, arguments))
    raise ValueError("not arithmetic")
