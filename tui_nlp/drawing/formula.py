"""A formula as a line of text: name = rule = numbers = value."""

from __future__ import annotations

from collections.abc import Callable

from tui_nlp.drawing.text import Look, width_of, wrap
from tui_nlp.language import format_number
from tui_nlp.steps.formula import Expression, Fact, Operation, Term, terms_of

INFIX = {"+": (" + ", 1), "-": (" − ", 1), "*": (" × ", 2), "/": (" / ", 2), "dot": (" · ", 2), "^": ("^", 4)}
NEGATION, ATOM = 3, 5  # how tightly they bind, as in INFIX
MOST_OPERANDS = 6
MOST_COMPONENTS = 4


def show_value(value: object, look: Look) -> str:
    if not isinstance(value, tuple):
        return look.say(value)
    shown = value if len(value) <= MOST_COMPONENTS else value[: MOST_COMPONENTS - 1]
    return look.say(f"({', '.join(format_number(part, 3) for part in shown)}{', …' * (shown is not value)})")


def write(expression: Expression, term: Callable[[Term], str]) -> str:
    """The expression with only the brackets it needs; `term` writes each operand."""
    return _write(expression, term)[0]


def _write(expression: Expression, term: Callable[[Term], str]) -> tuple[str, int]:
    if isinstance(expression, Term):
        text = term(expression)
        if text.startswith("-"):
            return text, 0
        return text, INFIX["/"][1] if expression.exact and text == expression.exact else ATOM
    assert isinstance(expression, Operation)
    operator, operands = expression.operator, expression.operands
    if len(operands) > MOST_OPERANDS:
        parts = [*(_write(operand, term) for operand in operands[:3]), ("…", ATOM), _write(operands[-1], term)]
    else:
        parts = [_write(operand, term) for operand in operands]
    if operator == "neg":
        return "−" + (parts[0][0] if parts[0][1] >= 2 else f"({parts[0][0]})"), NEGATION
    if operator == "norm":
        return f"‖{parts[0][0]}‖", ATOM
    if operator not in INFIX:
        return f"{operator}({', '.join(text for text, _ in parts)})", ATOM
    symbol, strength = INFIX[operator]
    texts = []
    for position, (text, binds) in enumerate(parts):
        leading_sign = position == 0 and binds == 0 and operator != "^"
        loose = binds < strength or (binds == strength and position > 0 and operator not in "+*")
        texts.append(
            f"({text})" if (loose and not leading_sign) or (position and text.startswith(("-", "−"))) else text
        )
    return symbol.join(texts), strength


def sides(fact: Fact, look: Look) -> list[str]:
    """The name, the rule, the rule with its numbers and the value, less any that would repeat another."""

    def number(term: Term) -> str:
        return term.exact or show_value(term.value, look)

    rule = numbers = ""
    if fact.expression is not None:
        numbers = look.say(write(fact.expression, number))
        if any(term.name for term in terms_of(fact.expression)):
            rule = look.say(write(fact.expression, lambda term: look.say(term.name) or number(term)))
    exact = "" if fact.exact == numbers.replace(" ", "") else fact.exact
    found = [look.say(fact.name), look.say(fact.rule) or rule, numbers, exact, show_value(fact.value, look)]
    return [side for side in dict.fromkeys(found) if side]


def formula_lines(fact: Fact, look: Look, width: int) -> list[str]:
    """One line if it fits; otherwise lines that break before an equals sign, aligned under the first."""
    name, *rest = sides(fact, look)
    lines, indent = [name], " " * min(width_of(name), 16)
    for side in rest:
        if width_of(lines[-1]) + 3 + width_of(side) <= width:
            lines[-1] += f" = {side}"
        else:
            first, *more = wrap(side, max(width - len(indent) - 3, 8))
            lines += [f"{indent} = {first}", *(f"{indent}   {line}" for line in more)]
    return lines
