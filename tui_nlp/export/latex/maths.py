"""A formula tree as mathematics."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable

from tui_nlp.drawing.formula import ATOM, INFIX, MOST_OPERANDS, NEGATION, show_value, sides, write
from tui_nlp.drawing.text import Look, crop, width_of
from tui_nlp.export.latex.text import GREEK, MATHS, OPERATORS, SUBSCRIPTS, SUPERSCRIPTS, escape
from tui_nlp.steps.formula import Expression, Fact, Operation, Term, terms_of

LINE = 92  # characters of a formula that fit across the page
WIDEST_FRACTION = 56  # a wider one is written with a slash, so that it can break
LONGEST_NAME = 400
SIGNS = {"+": " + ", "-": " - ", "*": r" \times ", "/": " / ", "dot": r" \cdot "}
FUNCTIONS = {name: f"\\{name}" for name in ("max", "min", "ln", "log", "exp", "cos", "tanh")}
AS_MATHS = MATHS | FUNCTIONS | {sign: sign for sign in "+=<>()[]/|"} | {"…": r"\dots", ",": r",\allowbreak"}
BETWEEN = {*OPERATORS, *FUNCTIONS, *"+=,"}  # TeX spaces these itself
TOKEN = re.compile(
    rf"(?P<number>(?<![\w.])-?\d+(?:,\d{{3}})*(?:\.\d+)?(?:e-?\d+)?(?![A-Za-z\d]))|(?P<sub>[{SUBSCRIPTS}]+)"
    rf"|(?P<super>[{SUPERSCRIPTS}]+)|(?P<space> +)|-∞| \| |</?\w{{1,12}}>"
    rf"|[^ {SUBSCRIPTS}{SUPERSCRIPTS}{re.escape(''.join(key for key in AS_MATHS if len(key) == 1))}]{{1,24}}|.",
    re.ASCII,
)


def formula(fact: Fact, look: Look) -> str:
    """Name = rule = numbers = value: displayed on one line if it fits, and otherwise broken as on screen."""
    look = Look(look.language)
    from_tree = _from_tree(fact, look)
    texts = [crop(side, 4 * LONGEST_NAME) for side in sides(fact, look)]
    parts = [from_tree.get(text) or _fraction_or_symbols(text) for text in texts]
    if _width(" = ".join(texts)) <= LINE:
        return f"\\[ {' = '.join(parts)} \\]\n\n"
    lines, used = [parts[0]], _width(texts[0])
    for text, part in zip(texts[1:], parts[1:], strict=True):
        used += _width(text) + 3
        if used <= LINE or len(lines) == 1 == len(parts) - 1:
            lines[-1] += f" = {part}"
        else:
            lines.append(rf"\qquad = {part}")
            used = _width(text) + 7
    body = "\\\\[4pt]\n".join(f"$\\displaystyle {line}$" for line in lines)
    return f"\\begin{{quote}}\\raggedright\\lineskip=4pt\n{body}\n\\end{{quote}}\n\n"


def _width(text: str) -> float:
    """About how wide it prints. A rare character may become a box that holds its code."""
    markup = escape(text)
    return (
        width_of(text)
        + 0.4 * sum(map(str.isupper, text))
        + 7 * (markup.count(r"\nlpglyphs") + markup.count(r"\nlpcode"))
    )


def _from_tree(fact: Fact, look: Look) -> dict[str, str]:
    """The maths for those sides that the screen writes from the tree, by their text."""
    if fact.expression is None:
        return {}

    def number(term: Term) -> str:
        return term.exact or show_value(term.value, look)

    def name(term: Term) -> str:
        return look.say(term.name) or number(term)

    writers = [number, name] if any(term.name for term in terms_of(fact.expression)) else [number]
    return {look.say(write(fact.expression, term)): _maths(fact.expression, term)[0] for term in writers}


def _maths(expression: Expression, term: Callable[[Term], str]) -> tuple[str, int]:
    """The expression, and how tightly it binds."""
    if isinstance(expression, Term):
        text = crop(Look().say(term(expression)), LONGEST_NAME)
        binds = (
            0 if text.startswith("-") else 2 if re.fullmatch(r"[\d,]+/[\d,]+|[\d.]+e-?\d+", text, re.ASCII) else ATOM
        )
        return _fraction_or_symbols(text), binds
    assert isinstance(expression, Operation)
    operator, operands = expression.operator, expression.operands
    if len(operands) > MOST_OPERANDS:
        parts = [*(_maths(operand, term) for operand in operands[:3]), (r"\dots", ATOM), _maths(operands[-1], term)]
    else:
        parts = [_maths(operand, term) for operand in operands]
    texts, narrow = [text for text, _ in parts], _width(write(expression, term)) <= WIDEST_FRACTION
    if operator == "/" and narrow:
        return rf"\frac{{{texts[0]}}}{{{texts[1]}}}", 2
    if operator == "^":
        return _bracketed(parts[0], ATOM + ("^" in texts[0])) + f"^{{{texts[1]}}}", INFIX["^"][1]
    if operator == "neg":
        return "-" + _bracketed(parts[0], 2), NEGATION
    if operator == "norm":
        return rf"\lVert {texts[0]} \rVert", ATOM
    if operator == "√" and narrow:
        return rf"\sqrt{{{texts[0]}}}", ATOM
    if operator not in SIGNS:
        return symbols(operator) + _bracketed((r",\allowbreak\ ".join(texts), 0), ATOM), ATOM
    strength = INFIX[operator][1]
    first = texts[0] if parts[0][1] == 0 else _bracketed(parts[0], strength)
    needed = strength + (operator not in ("+", "*"))
    rest = [_bracketed((text, 0 if binds == NEGATION else binds), needed) for text, binds in parts[1:]]
    return SIGNS[operator].join([first, *rest]), strength


def _bracketed(part: tuple[str, int], needed: int) -> str:
    """Brackets of a fixed size, since a line cannot break between `\\left` and `\\right`."""
    text, binds = part
    return text if binds >= needed else rf"\biggl({text}\biggr)" if r"\frac" in text else f"({text})"


def _fraction_or_symbols(text: str) -> str:
    if match := re.fullmatch(r"(-?)(\d[\d,]{0,24})/(\d[\d,]{0,24})", text, re.ASCII):
        return rf"{match[1]}\frac{{{symbols(match[2])}}}{{{symbols(match[3])}}}"
    return symbols(text)


def symbols(text: str) -> str:
    """A name or a rule, such as `δ₂(COLD)`, for maths mode. Words stay upright, as they were typed."""
    tokens, written = list(TOKEN.finditer(text)), []
    for position, match in enumerate(tokens):
        piece = match[0]
        before, after = (tokens[at][0] if 0 <= at < len(tokens) else "" for at in (position - 1, position + 1))
        if match["number"]:
            mantissa, _, exponent = piece.replace(",", "{,}").partition("e")
            written.append(mantissa + rf"{{\times}}10^{{{exponent}}}" * bool(exponent))
        elif match["sub"] or match["super"]:
            base = "" if before in GREEK or before in FUNCTIONS or (before.isascii() and before.isalpha()) else "{}"
            written.append(f"{base}{'_' if match['sub'] else '^'}{{{symbols(unicodedata.normalize('NFKC', piece))}}}")
        elif match["space"]:
            written.append(" " if BETWEEN & {before, after} else r"\allowbreak\ ")
        elif piece in (" | ", "-∞"):
            written.append(r" \mid " if piece == " | " else r"-\infty ")
        elif piece in AS_MATHS:
            written.append(AS_MATHS[piece] + " " * AS_MATHS[piece][-1].isalpha())
        elif len(piece) == 1 and piece.isascii() and piece.isalpha():
            written.append(piece)
        else:
            written.append(rf"\text{{{escape(piece)}}}" + r"\allowbreak " * (len(piece) > 12))
    return "".join(written)
