"""A curve with pgfplots, and a map with TikZ."""

from __future__ import annotations

import math

from tui_nlp.drawing.canvas import TINTS
from tui_nlp.drawing.text import Look, crop
from tui_nlp.export.latex.text import cell_markup, cell_width, colour, escape, marked, plain
from tui_nlp.steps.views import Cell, Curve, Role, Scatter

MAP_WIDTH, MAP_HEIGHT = 9.0, 6.0  # cm
LETTER, LINE = 0.14, 0.28  # cm, of a label
WIDEST_LABEL = 20
DASHES = ("solid", "dashed", "dotted", "dashdotted")  # so that curves differ in black and white too


def _axis(bounds: tuple[float, float]) -> tuple[float, float]:
    low, high = bounds if all(map(math.isfinite, bounds)) else (0.0, 1.0)
    return low, max(high, low + max(abs(low) * 1e-3, 1e-9)) if high > low else low + max(abs(low), 1)


def _held(value: float, low: float, high: float) -> float:
    """A value out of range stays at the edge, as on screen."""
    return high if math.isnan(value) else min(max(float(value), low), high)


def curve(view: Curve, look: Look) -> str:
    across, up = _axis(view.x_range), _axis(view.y_range)
    lines = [
        r"\begin{tikzpicture}",
        r"\begin{axis}[width=7.5cm,height=5cm,axis lines=left,font=\footnotesize,no markers,",
        f"  xmin={across[0]:.6g},xmax={across[1]:.6g},ymin={up[0]:.6g},ymax={up[1]:.6g},",
        f"  xlabel={{{escape(plain(view.x_label, look))}}}," + "xmode=log,ymode=log," * view.log,
        "  legend style={draw=none,fill=none},legend cell align=left]",
    ]
    for number, series in enumerate(line for line in view.series if len(line.x)):
        points = (f"({_held(x, *across):.5g},{_held(y, *up):.5g})" for x, y in zip(series.x, series.y, strict=True))
        legend = escape(f"{plain(series.name, look)} {plain(series.y[-1], look) * view.last_values}".strip())
        faint = series.role is Role.PENDING
        style = "forget plot" if faint else f"thick,{DASHES[number % len(DASHES)]}"
        lines.append(rf"\addplot[{colour(series.role)},{style}]")
        lines.append(f"  coordinates {{{' '.join(points)}}};")
        lines += [rf"\addlegendentry{{{marked(legend, series.role)}}}"] * (not faint)
    for mark in view.marks:
        ends = (f"(axis cs:{_held(mark, *across):.5g},{y:.6g})" for y in up)
        lines.append(rf"\draw[nlpaccent,dotted] {' -- '.join(ends)};")
    return "\n".join([*lines, r"\end{axis}", r"\end{tikzpicture}"])


def scatter(view: Scatter, look: Look) -> str:
    def scaled(value: float, bounds: tuple[float, float], size: float) -> float:
        low, high = _axis(bounds)
        return (_held(value, low, high) - low) / (high - low) * size

    places = [(scaled(p.x, view.x_range, MAP_WIDTH), scaled(p.y, view.y_range, MAP_HEIGHT)) for p in view.points]
    at = [f"({x:.2f},{y:.2f})" for x, y in places]
    lines = [
        r"\begin{tikzpicture}[font=\scriptsize,inner sep=2pt]",
        rf"\draw[nlpraised] (-0.3,-0.3) rectangle ({MAP_WIDTH + 0.3},{MAP_HEIGHT + 0.3});",
    ]
    if view.axes:
        x, y = scaled(0, view.x_range, MAP_WIDTH), scaled(0, view.y_range, MAP_HEIGHT)
        lines.append(rf"\draw[nlpraised] ({x:.2f},0) -- ({x:.2f},{MAP_HEIGHT}) (0,{y:.2f}) -- ({MAP_WIDTH},{y:.2f});")
    for start, end, role in view.segments:
        ink = _ink(view.points[end].label._replace(role=role))
        lines.append(rf"\draw[{ink},densely dotted] {at[start]} -- {at[end]};")
    taken: list[tuple[float, float, float]] = []
    for point, (x, y), place in zip(view.points, places, at, strict=True):
        if point.label.role is Role.PENDING:
            continue
        cell = point.label._replace(content=crop(plain(point.label.content, look), WIDEST_LABEL))
        side = cell.content and _free_side(x, y, cell_width(cell, look) * LETTER, taken)
        label = f" node[{side}] {{{cell_markup(cell, look)}}}" if side else ""
        lines.append(rf"\fill[{_ink(cell)}] {place} circle (1.3pt){label};")
    return "\n".join([*lines, r"\end{tikzpicture}"])


def _ink(cell: Cell) -> str:
    return f"nlptint{cell.tint % TINTS}" if cell.tint is not None and cell.role is Role.PLAIN else colour(cell.role)


def _free_side(x: float, y: float, width: float, taken: list[tuple[float, float, float]]) -> str | None:
    """Claim room for a label beside its dot. Each entry of `taken` is a left edge, a right edge and a height."""
    sides = {"right": (x, y), "left": (x - width, y), "above": (x - width / 2, y + LINE * 0.7)}
    for side, (left, level) in (sides | {"below": (x - width / 2, y - LINE * 0.7)}).items():
        inside = left >= -0.3 and left + width <= MAP_WIDTH + 0.3
        if inside and not any(
            left < end and start < left + width and abs(level - at) < LINE for start, end, at in taken
        ):
            taken.append((left, left + width, level))
            return side
    return None
