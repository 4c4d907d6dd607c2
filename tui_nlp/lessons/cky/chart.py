"""The chart as a table. A cell's entries wrap, so each row of the chart is a band of lines."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from itertools import islice
from typing import Any

from rich.cells import cell_len

from tui_nlp.engines.syntax.normal_form import COUNT
from tui_nlp.lessons.cky import say
from tui_nlp.lessons.cky.facts import MEASURE_NAMES, Facts, written
from tui_nlp.steps.views import Cell, Lazy, Role, Table

Span = tuple[int, int]
ROOM, NARROWEST, WIDEST = 75, 9, 22  # cells across all columns, and across one
MOST_LINES, MOST_ENTRIES = 3, 12
MOST_MEASURED = 20  # words; a longer sentence has one line a row


class ChartPanel:
    def __init__(self, facts: Facts, measure: int) -> None:
        self.facts, self.measure, self.forest = facts, measure, facts.forest
        self.length, self.gap = len(self.forest.words), " " if measure == COUNT else ", "

    def _text(self, span: Span, symbol: str, value: Any) -> str:
        if (*span, symbol) in self.forest.struck:
            return f"{symbol}✗"
        if self.measure == COUNT:
            return symbol + f"×{written(value)}" * (value > 1)
        return f"{symbol} {written(value)}"

    def _texts(self, span: Span, upto: int, first: Collection[str] = ()) -> tuple[dict[str, str], int]:
        """The first few entries of a cell as text, and how many it has."""
        entries = self.forest.chart(self.measure)[span[0]][span[1]]
        if upto < span[1] or any(entry[:2] == span for entry in self.forest.struck):
            entries = self.facts.so_far(self.measure, *span, upto)
        symbols = islice(dict.fromkeys([*(symbol for symbol in first if symbol in entries), *entries]), MOST_ENTRIES)
        return {symbol: self._text(span, symbol, entries[symbol]) for symbol in symbols}, len(entries)

    @cached_property
    def shape(self) -> tuple[int, list[int]]:
        """The width of a column and the lines of each row, which the finished chart decides."""
        if self.length > MOST_MEASURED:
            return WIDEST - 8, [1] * self.length
        rows = [[self._texts((i, j), j)[0] for j in range(i + 1, self.length + 1)] for i in range(self.length)]
        longest = max((cell_len(text) for row in rows for cell in row for text in cell.values()), default=0)
        width = min(max(ROOM // max(self.length, 4) - 2, longest, NARROWEST - 2), WIDEST)
        return width, [min(max(1, *(len(_wrapped(cell, width, self.gap)) for cell in row)), MOST_LINES) for row in rows]

    def _lines(self, span: Span, upto: int, role: Role, first: Collection[str]) -> list[Cell]:
        (width, heights), whole = self.shape, ("cell", self.measure, *span, upto)
        texts, count = self._texts(span, upto)
        lines = _wrapped(texts, width, self.gap)
        if len(lines) > heights[span[0]]:  # what does not fit is counted, and what this step uses comes first
            texts = self._texts(span, upto, first)[0]
            lines = _wrapped(texts, width - 3, self.gap)[: heights[span[0]]]
        left_out, cells = count - sum(map(len, lines)), []
        for line in lines:
            more = f" +{left_out}" if left_out and line is lines[-1] else ""
            ref = ("entry", self.measure, *span, line[0], upto) if len(line) == 1 and not more else whole
            lit = role if not first or any(symbol in first for symbol in line) else Role.PLAIN
            if lit is Role.PLAIN and all((*span, symbol) in self.forest.struck for symbol in line):
                lit = Role.MUTED
            cells.append(Cell(self.gap.join(texts[symbol] for symbol in line) + more, lit, ref))
        return cells or [Cell("–", Role.MUTED if role is Role.PLAIN else role, whole)]

    def table(
        self, at: Span, upto: int, roles: Mapping[Span, Role], symbols: Mapping[Span, Collection[str]] | None = None
    ) -> Table:
        """The chart while the cell `at` has had its splits up to `upto`. `symbols` narrows a role to some entries."""
        width, heights = self.shape
        lines = [(start, line) for start, height in enumerate(heights) for line in range(height)]
        made: dict[Span, list[Cell]] = {}

        def cell(start: int, line: int, end: int) -> Cell:
            span = (start, end)
            if end <= start:
                return Cell()
            if (end, -start) > (at[1], -at[0]):
                return Cell("", Role.PLAIN if line else Role.PENDING)
            if span == at and upto <= start:
                return Cell() if line else Cell("?", Role.ACTIVE)
            if span not in made:
                first = (symbols or {}).get(span, ())
                made[span] = self._lines(span, upto if span == at else end, roles.get(span, Role.PLAIN), first)
            return made[span][line] if line < len(made[span]) else Cell()

        def row(place: int) -> Sequence[Cell]:
            return Lazy(self.length, lambda column: cell(*lines[place], column + 1))

        columns = [Cell(f"{word[:width]} {end}") for end, word in enumerate(self.forest.words, 1)]
        labels = [Cell("" if line else str(start)) for start, line in lines]
        focus, rows = (sum(heights[: at[0]]), max(at[1] - 1, 0)), Lazy(len(lines), row)
        title = say(f"title.chart_{MEASURE_NAMES[self.measure]}")
        return Table(title, columns, labels, rows, focus, width, "l", least_rows=min(len(lines), 8))


def _wrapped(texts: Mapping[str, str], width: int, gap: str) -> list[list[str]]:
    """The symbols of each line."""
    lines, used = list[list[str]](), width
    for symbol, text in texts.items():
        used += len(gap) + cell_len(text)
        if used > width:
            lines.append([])
            used = cell_len(text)
        lines[-1].append(symbol)
    return lines
