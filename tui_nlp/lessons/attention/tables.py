"""A sheet's tables as views."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from functools import partial

import numpy as np

from tui_nlp.engines.neural.tensor import Array
from tui_nlp.language import Text, format_number
from tui_nlp.lessons.attention import say
from tui_nlp.lessons.attention.given import NAMES
from tui_nlp.lessons.attention.sheet import BY_KEY, Sheet
from tui_nlp.steps.views import Cell, Lazy, Ref, Role, Table

HEAT = {"weights": (0.0, 1.0), "positions": (-1.0, 1.0)}
MOST_MEASURED = 64  # cells, in a table whose columns are made just as wide as they need be
ROOMY = 3  # columns that have room for a third decimal
RoleOf = Callable[[int, int], Role]


def brief(value: object, decimals: int = 3) -> float:
    """At most three figures."""
    return round(float(f"{value:.3g}"), decimals)


def cell_width(table: Array, decimals: int = 3) -> int:
    if table.size > MOST_MEASURED:
        largest = np.abs(table[np.isfinite(table)]).max(initial=0)
        return max(decimals + 2, len(format_number(brief(largest, 0)))) + bool(table.min() < 0)
    return max(2, *(len(format_number(brief(value, decimals))) for value in set(table.ravel().tolist())))


def plain(row: int, column: int) -> Role:
    return Role.PLAIN


def _grid(
    table: Array, role: RoleOf, ref: Callable[[int, int], Ref | None], read: Collection[Ref | None], decimals: int = 3
) -> Sequence[Sequence[Cell]]:
    def cell(row: int, column: int) -> Cell:
        if (own := role(row, column)) is Role.PENDING:
            return Cell("", own)
        found = ref(row, column)
        return Cell(brief(table[row, column], decimals), Role.READ if found in read else own, found)

    return Lazy(len(table), lambda row: Lazy(table.shape[1], partial(cell, row)))


def stage_table(
    sheet: Sheet,
    name: str,
    head: int | None = 0,
    role: RoleOf = plain,
    read: Collection[Ref | None] = (),
    focus: tuple[int, int] = (0, 0),
    title: Text = "",
    exact: bool = False,
) -> Table:
    """One head's table; or with no head, all of them side by side."""
    stage = sheet.stages[name]
    heads, _, size = stage.table.shape
    table = sheet.joined(name) if head is None else stage.table[head]

    def ref(row: int, column: int) -> Ref | None:
        return sheet.term(name, column // size if head is None else head, row, column % size).ref

    words = [Cell(word) for word in sheet.words]
    tinted = head is None and heads > 1
    numbers = [Cell(str(at + 1), tint=at // size if tinted else None) for at in range(table.shape[1])]
    symbol = (
        sheet.symbol(name, head or 0) if not tinted else " ".join(sheet.symbol(name, at) for at in range(min(heads, 4)))
    )
    meaning = "unscaled" if name == "scaled_scores" and not sheet.scale else name
    title = title or say("title.stage", symbol=symbol, name=say(f"stage.{meaning}"))
    decimals = 3 if exact or table.shape[1] <= ROOMY else 2
    width = cell_width(stage.table, decimals)
    if name in BY_KEY and len(words) > 4:  # a wide table is taken at its word, so leave room for the headings
        width = max(width, *(len(word) * (2 - word.isascii()) for word in sheet.words))
    rows = _grid(table, role, ref, read, decimals)
    return Table(title, words if name in BY_KEY else numbers, words, rows, focus, width, heat=HEAT.get(name))


def weight_table(sheet: Sheet, name: str, read: Collection[Ref | None] = (), column: int = 0) -> Table:
    table = sheet.weights[name].data
    rows = _grid(table, plain, lambda row, column: ("weight", 0, NAMES[name], row, column), read)
    across, down = ([Cell(str(at + 1)) for at in range(size)] for size in table.shape[::-1])
    return Table(NAMES[name], across, down, rows, (0, column), cell_width(table))
