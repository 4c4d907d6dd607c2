"""A picture as boxes that flow across the page, and the views that are real tables."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import zip_longest

from tui_nlp.drawing.canvas import MARKERS, TINTS
from tui_nlp.drawing.text import Look, crop, wrap
from tui_nlp.export.handout import LONGEST_PARAGRAPH, bands, bar_extents
from tui_nlp.export.latex.arcs import arcs
from tui_nlp.export.latex.diagram import diagram
from tui_nlp.export.latex.graph import graph
from tui_nlp.export.latex.plots import curve, scatter
from tui_nlp.export.latex.text import cell_markup, cell_width, colour, escape, marked, plain
from tui_nlp.export.latex.tree import tree
from tui_nlp.export.window import Window, window
from tui_nlp.steps.views import (
    Arcs,
    Bars,
    Cell,
    Column,
    Curve,
    Diagram,
    Extra,
    Graph,
    Note,
    Picture,
    Role,
    Scatter,
    Table,
    Tokens,
    Tree,
    View,
    views_of,
)  # fmt: skip

ROOM = 104  # widths of a digit across the page
PADDING, GUTTER = 2.6, 4  # beside each column, and for the arrows into it
TALLEST_BOX = 40  # rows
BAR_LENGTH = 8  # em
DOTS = Cell("…", Role.MUTED)


def picture(shown: Picture, look: Look) -> str:
    if isinstance(shown, Extra):
        return picture(shown.part, look)
    if isinstance(shown, Column):
        return "".join(picture(part, look) for part in shown.parts)
    boxes = [box for view in views_of(shown) for box in _boxes(view, look)]
    return "\\begin{nlppicture}\n" + "".join(boxes) + "\\end{nlppicture}\n\n" if boxes else ""


def _boxes(view: View, look: Look) -> list[str]:
    """One box, or several where the view is too wide or too tall for a page."""
    part = window(view)
    match shown := part.view:
        case Table():
            bodies = _table(shown, part, look)
        case Tokens():
            bodies = _tokens(shown, part, look)
        case Arcs():
            assert isinstance(view, Arcs)
            bodies = arcs(view, part.rows.positions, look)
        case Bars():
            bodies = [_bars(shown, look)] if shown.bars else []
        case Curve():
            bodies = [curve(shown, look)]
        case Scatter():
            bodies = [scatter(shown, look)]
        case Graph():
            assert isinstance(view, Graph)
            bodies = graph(view.part(part.rows.positions), look)
        case Diagram():
            bodies = diagram(shown, look)
        case Tree():
            assert isinstance(view, Tree)
            bodies = tree(view.part(part.rows.positions), look)
        case Note():
            bodies = _note(shown, look)
    rows = [[body] for body in bodies] or [[]]
    if title := crop(plain(view.title, look), 2 * ROOM):
        rows[0][:0] = [rf"\textbf{{\boldmath {escape(line)}}}" for line in wrap(title, ROOM - 14)]
    if part.note:
        rows[-1].append(rf"\footnotesize\nlpmuted{{{escape(plain(part.note, look))}}}")
    return ["\\begin{nlpview}\n" + "\\\\\n".join(box) + "\n\\end{nlpview}\n" for box in rows if box]


def _tabular(columns: str, rows: Sequence[Sequence[str]], header: Sequence[str] = (), rules: bool = True) -> str:
    def line(cells: Sequence[str]) -> str:
        return " & ".join(cells) + r" \\"

    lines = [*([line(header), r"\midrule"] if header else []), *map(line, rows)]
    lines = [r"\toprule", *lines, r"\bottomrule"] if rules else lines
    return "\n".join([rf"\begin{{tabular}}{{{columns}}}", *lines, r"\end{tabular}"])


def _table(view: Table, part: Window, look: Look) -> list[str]:
    rows = [[Cell("·", cell.role) if cell.role is Role.PENDING else cell for cell in row] for row in view.rows]
    lines = [view.columns, *rows] if view.columns else rows
    widths = [
        max(view.width, *(cell_width(line[offset], look) for line in lines)) + PADDING + GUTTER * bool(view.arrows)
        for offset in range(len(part.columns.positions))
    ]
    room = ROOM - max((cell_width(label, look) + PADDING for label in view.labels), default=0)
    bodies, align = [], view.align or "r"
    for band in bands(widths, room) if widths or view.labels else ():
        columns, header = "l" * bool(view.labels), [""] * bool(view.labels)
        body = [[cell_markup(label, look)] for label in view.labels] or [[] for _ in rows]
        for offset in band:
            column = part.columns.start + offset
            if view.arrows and column:
                columns += "@{}p{2.4em}@{}"
                header.append("")
                for line, arrows in zip(body, _arrows(view, part, column), strict=True):
                    line.append(arrows)
            columns += "c" if view.arrows else align[min(column, len(align) - 1)]
            header.append(cell_markup(view.columns[offset], look) if view.columns else "")
            for line, row in zip(body, rows, strict=True):
                line.append(cell_markup(row[offset], look))
        spacing = "\\renewcommand{\\arraystretch}{1.35}%\n" if view.arrows else ""
        bodies.append(spacing + _tabular(columns, body, header if view.columns else ()))
    return bodies


def _arrows(view: Table, part: Window, column: int) -> list[str]:
    """For each row, the arrows into its cell. One from a row that is cut off comes over the edge."""
    assert view.arrows
    drawn: list[dict[str, None]] = [{} for _ in view.rows]
    for source, target, role in view.arrows(column):
        if target in part.rows.positions:
            rise = target - min(max(source, part.rows.start - 0.5), part.rows.stop - 0.5)
            drawn[target - part.rows.start][rf"\nlparrow{{{colour(role)}}}{{{rise:g}}}"] = None
    return [r"\hspace*{0.3em}" + "".join(arrows) if arrows else "" for arrows in drawn]


def _chip(cell: Cell, tag: Cell | None, look: Look) -> str:
    chip = cell_markup(cell, look)
    if cell.role not in (Role.ACTIVE, Role.MUTED, Role.PENDING):
        paper = "nlpraised" if cell.tint is None or cell.role is not Role.PLAIN else f"nlppaper{cell.tint % TINTS}"
        chip = rf"\nlpchip{{{paper}}}{{{chip}}}"
    elif cell.role is not Role.ACTIVE:
        chip = rf"\,{chip}\,"
    if tag is None:
        return chip
    return rf"\begin{{tabular}}[t]{{@{{}}c@{{}}}}{chip}\\\footnotesize {cell_markup(tag, look)}\end{{tabular}}"


def _tokens(view: Tokens, part: Window, look: Look) -> list[str]:
    label_width = max((cell_width(line.label, look) for line in view.lines), default=0)
    rows, heights = [], []
    for line, span in zip(view.lines, part.lines, strict=True):
        pairs: list[tuple[Cell, Cell | None]] = list(zip_longest(line.cells, line.under))
        pairs = [(DOTS, None)] * (span.start > 0) + pairs + [(DOTS, None)] * (span.stop < span.total)
        widths = [max(cell_width(cell, look) for cell in pair if cell) + 1.4 for pair in pairs]
        label = line.label._replace(role=Role.MUTED) if line.label.role is Role.PLAIN else line.label
        for band in bands(widths, max(ROOM - label_width - PADDING, ROOM / 2)):
            chips = " ".join(_chip(*pairs[position], look) for position in band)
            rows.append([cell_markup(label, look) * (band.start == 0), chips] if label_width else [chips])
            heights.append(1 + bool(line.under))
    columns, spacing = "@{}ll@{}" if label_width else "@{}l@{}", "\\renewcommand{\\arraystretch}{1.25}%\n"
    boxes = bands(heights, TALLEST_BOX) if rows else []
    return [spacing + _tabular(columns, rows[box.start : box.stop], rules=False) for box in boxes]


def _bars(view: Bars, look: Look) -> str:
    count = max(len(view.columns), *(len(bar.cells) for bar in view.bars), 1)
    rows = []
    for bar, (start, end) in zip(view.bars, bar_extents(view), strict=True):
        ink = colour(Role.PENDING if bar.role is Role.PLAIN else bar.role)
        track = r"\path" if view.maximum is None else r"\fill[nlpraised]"
        drawn = rf"\tikz[x={BAR_LENGTH}em,y=1.5ex]{{{track} (0,0) rectangle (1,1);"
        drawn += rf" \fill[{ink}] ({start:.3f},0) rectangle ({end:.3f},1);" * (end > start) + "}"
        unmarked = not any(cell.role is bar.role for cell in bar.cells)
        note = plain(bar.note, look) or MARKERS[bar.role][1].strip(" ]›") * unmarked
        cells = [cell_markup(cell, look) for cell in bar.cells] + [""] * (count - len(bar.cells))
        rows.append([*cells, drawn + rf" \textcolor{{{colour(bar.role)}}}{{{escape(crop(note, ROOM))}}}" * bool(note)])
    header = [escape(plain(text, look)) for text in view.columns]
    return _tabular("l" + "r" * (count - 1) + "l", rows, header)


def _note(view: Note, look: Look) -> list[str]:
    texts = [crop(plain(cell.content, look), LONGEST_PARAGRAPH // 4) for cell in view.paragraphs]
    width = min(max(view.width, 20) if sum(map(len, texts)) < 600 else ROOM, ROOM - 4)
    lines = [
        # The highlighter of an active cell is a box, which cannot wrap.
        rf"\textbf{{{escape(text)}}}" if cell.role is Role.ACTIVE else marked(escape(text), cell.role)
        for cell, text in zip(view.paragraphs, texts, strict=True)
    ]
    boxes = bands([len(wrap(text, width)) for text in texts], TALLEST_BOX) if lines else []
    opening = rf"\parbox[t]{{{width * 0.52:.0f}em}}{{\raggedright "
    return [opening + "\\par\n".join(lines[box.start : box.stop]) + "}" for box in boxes]
