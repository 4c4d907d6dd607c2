"""Arcs with tikz-dependency. A long sentence takes several lines, and each repeats in grey the heads that it needs."""

from __future__ import annotations

from collections.abc import Sequence

from tui_nlp.drawing.text import Look
from tui_nlp.export.handout import bands
from tui_nlp.export.latex.text import cell_markup, cell_width, colour, escape, marked, plain
from tui_nlp.steps.views import Arc, Arcs, Cell, Role

ONE_LINE = 130  # widths of a digit; a line this long still reads well when it has shrunk to fit
EACH_LINE = 84  # which leaves room for the repeated heads
NARROWEST_WORD = 7  # so that a label fits over two neighbours


def arcs(view: Arcs, positions: range, look: Look) -> list[str]:
    """The words at `positions` and the arcs into them, as one diagram for each line."""
    widths = [
        max(NARROWEST_WORD, *(cell_width(row[word], look) + 2 for row in (view.words, view.tags) if row))
        for word in positions
    ]
    lines = bands(widths, ONE_LINE if sum(widths) <= ONE_LINE else EACH_LINE) if widths else []
    return [_diagram(view, positions[line.start : line.stop], look) for line in lines]


def _diagram(view: Arcs, own: range, look: Look) -> str:
    above, below = ([arc for arc in side if arc.dependent in own] for side in (view.arcs, view.mirror))
    words = sorted({*own, *(arc.head for arc in above + below)})
    column = {word: number for number, word in enumerate(words, 1)}

    def row(cells: Sequence[Cell], numbered: bool) -> str:
        texts = []
        for word in words:
            text = cell_markup(cells[word] if word in own else Cell(cells[word].content, Role.PENDING), look)
            text += rf"\nlppending{{\textsubscript{{{word}}}}}" * numbered
            texts.append(text.replace(r"\&", r"\symbol{38}"))  # here \& separates the columns
        return r" \& ".join(texts) + r" \\"

    tags = (
        ["|[font=\\scriptsize]| " + row(view.tags, False).replace(r" \& ", r" \& |[font=\scriptsize]| ")]
        if view.tags
        else []
    )
    lines = [
        r"\begin{dependency}[edge slant=2pt,label style={font=\normalsize,draw=none,fill=white,inner sep=1.5pt}]",
        r"\begin{deptext}[column sep=0.3em,nodes={minimum width=2.6em}]",
        row(view.words, len(own) < len(view.words)),
        *tags,
        r"\end{deptext}",
        *_edges(above, column, "", look),
        *_edges(below, column, "edge below,", look),
        r"\end{dependency}",
    ]
    caption = escape(plain(view.mirror_title, look)) if below else ""
    return "\n".join(lines) + rf"\\ \footnotesize\nlpmuted{{$\uparrow$ {caption}}}" * bool(caption)


def _edges(side: Sequence[Arc], column: dict[int, int], placement: str, look: Look) -> list[str]:
    """Each arc runs one level above the shorter ones under it, pending ones included, so steps look alike."""
    levels: dict[int, int] = {}
    edges = []
    for arc in sorted(side, key=lambda arc: abs(column[arc.head] - column[arc.dependent])):
        head, dependent = column[arc.head], column[arc.dependent]
        gaps = range(min(head, dependent), max(head, dependent))
        level = 1 + max((levels.get(gap, 0) for gap in gaps), default=0)
        levels |= dict.fromkeys(gaps, level)
        if arc.role is not Role.PENDING and gaps:
            label = marked(escape(plain(arc.label, look)), arc.role)
            style = colour(arc.role) + ",thick" * (arc.role not in (Role.PLAIN, Role.MUTED))
            options = f"{placement}edge height={2.7 * level:.1f}ex,edge style={{{style}}}"
            options += ",hide label" * (not label)
            edges.append(rf"\depedge[{options}]{{{head}}}{{{dependent}}}{{{label}}}")
    return edges[::-1]  # the short ones last, so that no upright strikes through their labels
