"""A computation graph with TikZ, in the same layers as on screen."""

from __future__ import annotations

from tui_nlp.drawing.layers import layers_of
from tui_nlp.drawing.text import Look
from tui_nlp.export.handout import bands
from tui_nlp.export.latex.text import cell_markup, cell_width, colour
from tui_nlp.steps.views import Cell, Graph, Node, Role

ROOM = 17.0  # cm across the page; a longer graph continues below
LETTER, ROW, PADDING, GAP = 0.16, 0.45, 0.45, 0.9  # cm


def graph(view: Graph, look: Look) -> list[str]:
    layers = layers_of(view, 1)
    widths = [0.0] * len(layers.rows)
    for node, layer in zip(view.nodes, layers.layer_of, strict=True):
        letters = max(view.width + 2, *(cell_width(cell, look) + 2 * (at == 2) for at, cell in enumerate(_cells(node))))
        widths[layer] = max(widths[layer], letters * LETTER + PADDING)
    pictures = []
    for band in bands([width + GAP for width in widths], ROOM) if widths else ():
        lefts = {at: sum(widths[band.start : at]) + GAP * (at - band.start) for at in range(band.start, band.stop + 1)}
        lefts[band.start - 1] = -GAP - widths[band.start - 1]
        lines = [rf"\begin{{tikzpicture}}[y=-{ROW}cm,font=\footnotesize,inner sep=2pt]"]
        for source, target, role, backwards in sorted(view.edges, key=lambda edge: edge.role is not Role.MUTED):
            first, last = layers.layer_of[source], layers.layer_of[target]
            for at in range(max(first, band.start - 1), min(last, band.stop)):
                out, arrives = lefts[at] + widths[at], at + 1 == last
                start, end = layers.rows[at][source], layers.rows[at + 1][target if arrives else source]
                tip = "stealth-" * (at == first) if backwards else "-stealth" * arrives
                weight = "very thick" if role in (Role.ACTIVE, Role.READ) else "thin"
                through = f"({lefts[at]:.2f},{start}) -- " * (at > first and at in band)
                bend = f".. controls ({out + GAP / 2:.2f},{start}) and ({out + GAP / 2:.2f},{end}) .."
                path = f"{through}({out:.2f},{start}) {bend} ({out + GAP:.2f},{end})"
                lines.append(rf"\draw[{colour(role)},{weight},{tip}] {path};")
        for number, (node, at) in enumerate(zip(view.nodes, layers.layer_of, strict=True)):
            if at in band:
                ink = colour(Role.PENDING if node.label.role is Role.PLAIN else node.label.role)
                style = f"draw={ink},rounded corners,align=center,anchor=west,minimum width={widths[at]:.2f}cm"
                texts = [cell_markup(cell, look) for cell in _cells(node)]
                body = r"\\".join(r"\strut " + r"$\partial$ " * (row == 2) + text for row, text in enumerate(texts))
                lines.append(rf"\node[{style}] at ({lefts[at]:.2f},{layers.rows[at][number]}) {{{body}}};")
        pictures.append("\n".join([*lines, r"\end{tikzpicture}"]))
    return pictures


def _cells(node: Node) -> list[Cell]:
    label = node.label._replace(role=Role.PLAIN) if node.label.role in (Role.ACTIVE, Role.READ) else node.label
    figures = [cell for cell in (node.value, node.gradient) if cell is not None]
    return [label, *(Cell("·", cell.role) if cell.role is Role.PENDING else cell for cell in figures)]
