"""Arcs with tikz-dependency. A long sentence takes several lines; each repeats the heads that it needs."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from tui_nlp.drawing.text import Look
from tui_nlp.export import say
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
    diagrams = [_diagram(view, positions[line.start : line.stop], look) for line in lines]
    titles = {"above": view.arcs_title, "below": view.mirror_title}
    named = tuple(say(f"arcs.{side}", title=title) for side, title in titles.items() if title)
    if diagrams and named:
        diagrams[-1] += rf"\\ \footnotesize\nlpmuted{{{escape(plain(named, look))}}}"
    return diagrams


def _diagram(view: Arcs, own: range, look: Look) -> str:
    above, below = ([arc for arc in side if arc.dependent in own] for side in (view.arcs, view.mirror))
    words = sorted({*own, *(arc.head for arc in above + below)})
    column = {word: number for number, word in enumerate(words, 1)}

    def text(cells: Sequence[Cell], word: int) -> str:
        markup = cell_markup(cells[word] if word in own else Cell(cells[word].content, Role.PENDING), look)
        if cells is view.words and len(own) < len(view.words):
            markup += rf"\nlppending{{\textsubscript{{{word}}}}}"
            markup = markup if word in own else rf"\nlppending{{(}}{markup}\nlppending{{)}}"
        return markup.replace(r"\&", r"\symbol{38}")  # here \& separates the columns

    gaps = ["", *(rf" \&[{gap:.1f}em] " if gap else r" \& " for gap in _gaps(view, words, above + below, look))]
    tags = [rf"|[font=\scriptsize]| {text(view.tags, word)}" for word in words] if view.tags else []
    lines = [
        r"\begin{dependency}[edge slant=2pt,label style={font=\normalsize,draw=none,fill=white,inner sep=1.5pt}]",
        r"\begin{deptext}[column sep=0.3em,nodes={minimum width=2.6em}]",
        "".join(gap + text(view.words, word) for gap, word in zip(gaps, words, strict=True)) + r" \\",
        *[r" \& ".join(tags) + r" \\"] * bool(tags),
        r"\end{deptext}",
        *_edges(above, column, "", look),
        *_edges(below, column, "edge below,", look),
        r"\end{dependency}",
    ]
    return "\n".join(lines)


def _gaps(view: Arcs, words: Sequence[int], drawn: Sequence[Arc], look: Look) -> list[float]:
    """The extra room, in em, between each two neighbours, so that a label does not hide the arc between them."""
    gaps = []
    for pair in pairwise(words):
        labels = [Cell(arc.label, arc.role) for arc in drawn if {arc.head, arc.dependent} == {*pair}]
        needed = max((0.4 * cell_width(label, look) + 1.5 for label in labels), default=0)
        gaps.append(max(needed - sum(max(0.25 * cell_width(view.words[word], look), 1.4) for word in pair), 0))
    return gaps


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
