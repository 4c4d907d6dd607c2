"""The part of a view that is exported, so that a step of a huge run has a bounded size."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, TypeVar

from tui_nlp.export import say
from tui_nlp.language import Text
from tui_nlp.steps.views import Arcs, Bars, Curve, Diagram, Graph, Note, Scatter, Table, Tokens, Tree, View

Item = TypeVar("Item")


class Limits(NamedTuple):
    rows: int
    columns: int
    words: int  # under arcs
    tokens: int  # in all the lines of a view
    points: int  # of a map
    samples: int  # of each curve
    branches: int  # of a tree


PAGE = Limits(rows=40, columns=30, words=80, tokens=400, points=120, samples=250, branches=150)
DATA = Limits(rows=100, columns=50, words=200, tokens=2000, points=200, samples=500, branches=1000)


class Span(NamedTuple):
    """Items `start` up to `stop` of `total`."""

    start: int = 0
    stop: int = 0
    total: int = 0

    @classmethod
    def near(cls, total: int, focus: int, most: int) -> Span:
        start = max(min(focus - most // 2, total - most), 0)
        return cls(start, min(start + most, total), total)

    @property
    def positions(self) -> range:
        return range(self.start, self.stop)

    @property
    def is_cut(self) -> bool:
        return self.stop - self.start < self.total

    def of(self, items: Sequence[Item]) -> Sequence[Item]:
        return items[self.start : self.stop]

    def cuts(self, unit: str) -> list[Text]:
        return [say(f"cut.{unit}", first=self.start + 1, last=self.stop, total=self.total)] * self.is_cut


class Window(NamedTuple):
    """A view that holds only its part in focus. Positions in it (focus, arcs, arrows) still count in the whole."""

    view: View
    rows: Span = Span()  # also bars, lines, paragraphs, words, points or nodes
    columns: Span = Span()
    lines: Sequence[Span] = ()  # the tokens of each line
    cuts: Sequence[Text] = ()

    @property
    def note(self) -> Text:
        """Where the view is cut; empty if it is whole."""
        return say("cut.showing", parts=tuple(self.cuts)) if self.cuts else ""


def window(view: View, limits: Limits = PAGE) -> Window:
    match view:
        case Table():
            return _table(view, limits)
        case Tokens():
            return _tokens(view, limits)
        case Arcs():
            return _arcs(view, limits)
        case Curve():
            return _curve(view, limits)
        case Bars():
            rows = Span.near(len(view.bars), view.focus, limits.rows)
            return Window(view._replace(bars=rows.of(view.bars)), rows, cuts=rows.cuts("rows"))
        case Note():
            rows = Span.near(len(view.paragraphs), 0, limits.rows)
            return Window(view._replace(paragraphs=rows.of(view.paragraphs)), rows, cuts=rows.cuts("rows"))
        case Graph():
            rows = Span.near(len(view.nodes), view.focus, limits.rows)
            edges = [edge for edge in view.edges if edge.target in rows.positions]  # a source may lie outside
            return Window(view._replace(nodes=rows.of(view.nodes), edges=edges), rows, cuts=rows.cuts("nodes"))
        case Diagram():
            return Window(view)
        case Tree():
            rows = Span.near(len(view.branches), view.focus, limits.branches)
            return Window(view._replace(branches=rows.of(view.branches)), rows, cuts=rows.cuts("nodes"))
        case Scatter():
            rows = Span.near(len(view.points), 0, limits.points)
            segments = [line for line in view.segments if max(line.start, line.end) < rows.stop][: limits.points]
            return Window(view._replace(points=rows.of(view.points), segments=segments), rows, cuts=rows.cuts("points"))


def _table(view: Table, limits: Limits) -> Window:
    rows = Span.near(len(view.rows), view.focus[0], limits.rows)
    columns = Span.near(len(view.columns) or (len(view.rows[0]) if view.rows else 0), view.focus[1], limits.columns)
    cells = [columns.of(row) for row in rows.of(view.rows)]
    part = view._replace(columns=columns.of(view.columns), labels=rows.of(view.labels), rows=cells)
    return Window(part, rows, columns, cuts=rows.cuts("rows") + columns.cuts("columns"))


def _tokens(view: Tokens, limits: Limits) -> Window:
    rows = Span.near(len(view.lines), view.focus, limits.rows)
    whole = rows.of(view.lines)
    most = _fair_share([len(line.cells) for line in whole], limits.tokens)
    spans = [Span.near(len(line.cells), line.focus, most) for line in whole]
    lines = [
        line._replace(cells=span.of(line.cells), under=span.of(line.under))
        for line, span in zip(whole, spans, strict=True)
    ]
    cuts = rows.cuts("rows") + [say("cut.tokens")] * any(span.is_cut for span in spans)
    return Window(view._replace(lines=lines), rows, lines=spans, cuts=cuts)


def _fair_share(lengths: Sequence[int], budget: int) -> int:
    """The length to cut lines to, once the short ones have had all that they need."""
    for done, length in enumerate(sorted(lengths)):
        share = budget // (len(lengths) - done)
        if length > share:
            return share
        budget -= length
    return max(lengths, default=0)


def _arcs(view: Arcs, limits: Limits) -> Window:
    """The words in focus, with the arcs into them. A head may lie outside."""
    rows = Span.near(len(view.words), view.focus, limits.words)
    arcs, mirror = ([arc for arc in side if arc.dependent in rows.positions] for side in (view.arcs, view.mirror))
    part = view._replace(words=rows.of(view.words), tags=rows.of(view.tags), arcs=arcs, mirror=mirror)
    cut = say("cut.words", first=rows.start, last=rows.stop - 1, total=rows.total - 1)  # word 0 is the root
    return Window(part, rows, cuts=[cut] * rows.is_cut)


def _curve(view: Curve, limits: Limits) -> Window:
    def thinned(values: Sequence[float]) -> list[float]:
        kept = min(len(values), limits.samples)
        return [values[index * (len(values) - 1) // max(kept - 1, 1)] for index in range(kept)]

    series = [line._replace(x=thinned(line.x), y=thinned(line.y)) for line in view.series]
    longest = max((len(line.x) for line in view.series), default=0)
    return Window(view._replace(series=series), cuts=Span.near(longest, 0, limits.samples).cuts("samples"))
