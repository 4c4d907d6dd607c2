"""A wiring diagram with TikZ, placed as on screen."""

from __future__ import annotations

from tui_nlp.drawing.diagram_layout import Arranged, Measured, Spacing
from tui_nlp.drawing.text import Look, width_of
from tui_nlp.export.latex.text import cell_markup, colour
from tui_nlp.steps.views import Cell, Diagram, Role

ROOM = 17.0  # cm across the page; a wider diagram is shrunk
LETTER, ROW = 0.17, 0.4  # cm


def diagram(view: Diagram, look: Look) -> list[str]:
    if not view.boxes:
        return []
    plan = Arranged(Measured(view, look), Spacing(1, 2))
    scale = min(ROOM / (plan.width * LETTER), 1)
    style = f"x={LETTER}cm,y=-{ROW}cm,scale={scale:.3f},transform shape,font=\\footnotesize,inner sep=1pt"
    lines = [rf"\begin{{tikzpicture}}[{style}]"]
    for wire in sorted(view.wires, key=lambda wire: wire.role is not Role.MUTED):
        if wire.role is not Role.PENDING:
            weight = "very thick" if wire.role in (Role.ACTIVE, Role.READ) else "thin"
            tip = ",-stealth,shorten >=3pt" * bool(view.boxes[wire.target].cells)
            path = " -- ".join(f"({x},{y})" for x, y in dict.fromkeys(plan.corners(wire)))
            lines.append(rf"\draw[{colour(wire.role)},{weight}{tip}] {path};")
            if wire.label:
                x, y = plan.label_at(wire, width_of(look.say(wire.label)))
                lines.append(rf"\node[anchor=west] at ({x - 0.5},{y}) {{{cell_markup(Cell(wire.label), look)}}};")
    for number, (box, (x, y, width, height)) in enumerate(zip(view.boxes, plan.frames, strict=True)):
        if box.label:
            ink = colour(Role.PENDING if box.label.role is Role.PLAIN else box.label.role)
            corners = f"({x},{y}) rectangle ({x + width - 1},{y + height - 1})"
            name = cell_markup(Cell(box.label.content), look)
            lines.append(rf"\draw[{ink},fill=white,rounded corners] {corners};")
            lines.append(rf"\node[fill=white] at ({x + (width - 1) / 2},{y}) {{{name}}};")
        for place, cell in enumerate(box.cells):
            x, y = plan.cell_at(number, place)
            text = cell_markup(Cell("·", cell.role) if cell.role is Role.PENDING else cell, look)
            middle = x + (plan.measured.cell_widths[number] + 1 + box.gauge) / 2
            lines.append(rf"\node[fill=white] at ({middle},{y}) {{\strut {text}}};")
    return ["\n".join([*lines, r"\end{tikzpicture}"])]
