"""Text that is put into English or Chinese only when it is shown, so one step serves every reader."""

from __future__ import annotations

import math
import string
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from numbers import Integral, Real
from pathlib import Path
from typing import Any, TypeAlias

LANGUAGES = ("en", "zh")
LIST_SEPARATOR = {"en": ", ", "zh": "、"}
SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


@dataclass(frozen=True, slots=True)
class Message:
    """A key in a package's `en.toml` and `zh.toml`, with the values of its placeholders."""

    package: str
    key: str
    arguments: Mapping[str, object]


@dataclass(frozen=True, slots=True)
class Bilingual:
    """Text that carries both of its languages."""

    en: str
    zh: str


Text: TypeAlias = str | Message | Bilingual  # a plain string is data or a symbol, and is never translated


class Catalog:
    """The messages of one package: `say = Catalog(__name__)`, then `say("cell.best", state="HOT")`.

    In a template, `{x}` takes text, a number or a tuple of them, `{x:.1%}` is Python's format, and
    `{n:arc|arcs}` picks the singular or plural.
    """

    def __init__(self, package: str) -> None:
        self.package = package

    def __call__(self, key: str, /, **arguments: object) -> Message:
        return Message(self.package, key, arguments)

    def __contains__(self, key: str) -> bool:
        return key in templates(self.package, "en")


@cache
def templates(package: str, language: str) -> dict[str, str]:
    """A package's templates by dotted key."""
    path = Path(__file__).parent.parent.joinpath(*package.split("."), f"{language}.toml")
    return dict(_flatten(tomllib.loads(path.read_text("utf-8"))))


def _flatten(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def render(value: object, language: str = "en") -> str:
    """Text, a number or a tuple of them, as a reader of `language` sees it."""
    if isinstance(value, str):
        return value
    if isinstance(value, Message):
        parts = []
        for literal, name, spec, _ in string.Formatter().parse(templates(value.package, language)[value.key]):
            parts.append(literal)
            if name is not None:
                parts.append(_fill(value.arguments[name], spec or "", language))
        return "".join(parts)
    if isinstance(value, Bilingual):
        return value.zh if language == "zh" else value.en
    if isinstance(value, tuple | list):
        return LIST_SEPARATOR[language].join(render(item, language) for item in value)
    return format_number(value) if isinstance(value, Real) else str(value)


def _fill(argument: object, spec: str, language: str) -> str:
    if "|" in spec:
        return spec.split("|")[argument != 1]
    return format(argument, spec) if spec else render(argument, language)


def format_number(value: Real | float, digits: int = 4) -> str:
    """A number to `digits` significant figures (one fewer with an exponent); counts and fractions stay exact."""
    if isinstance(value, Integral):
        return f"{int(value):,}"
    if isinstance(value, Fraction):
        return str(value)
    number = float(value) + 0.0  # turns -0.0 into 0.0
    if math.isinf(number):
        return "∞" if number > 0 else "-∞"
    if 10**digits <= abs(number) + 0.5 < 1e9:
        return f"{number:,.0f}"
    if number and (abs(number) < 1e-3 or abs(number) >= 1e9):
        mantissa, exponent = f"{number:.{digits - 2}e}".split("e")
        return f"{float(mantissa):g}e{int(exponent)}"
    return f"{number:.{digits}g}"


def subscript(index: int) -> str:
    """12 as ₁₂."""
    return str(index).translate(SUBSCRIPTS)
