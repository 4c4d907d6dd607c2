"""A tree with TikZ, placed as on screen."""

from __future__ import annotations

import math

from tui_nlp.drawing.text import Look
from tui_nlp.drawing.tree import LIGHT
from tui_nlp.drawing.tree_layout import sideways, upright
from tui_nlp.export.latex.text import cell_markup, cell_width, colour, words_of
from tui_nlp.steps.views import Tree

LETTER, LEVEL, ROW = 0.17, 0.8, 0.42  # cm
WIDEST, TALLEST = 150, 30  # letters and levels that still read well once shrunk to the page
FARTHEST = 1500  # letters; TeX cannot measure much more


def tree(view: Tree, look: Look) -> list[str]:
    texts = [words_of(branch.cell, look) for branch in view.branches]
    parents = tuple(branch.parent for branch in view.branches)
    widths = tuple(math.ceil(cell_width(branch.cell, look)) + 2 for branch in view.branches)
    placing = upright(parents, widths)
    on_side = view.sideways or placing.width > WIDEST or placing.height > TALLEST
    if on_side:
        placing = sideways(parents, widths, False)
        placing = placing if placing.width <= WIDEST else sideways(parents, widths, True)
    unit = LETTER * min(FARTHEST / max(placing.width, 1), 1)
    lines = [rf"\begin{{tikzpicture}}[x={unit:.3f}cm,y=-{ROW if on_side else LEVEL}cm,inner sep=2pt]"]
    for node, (cell, parent, role) in enumerate(view.branches):
        place, anchor = f"({placing.x[node]},{placing.y[node]})", "west" if on_side else "center"
        label = rf"\node[anchor={anchor}] (n{node}) at {place} {{\strut {cell_markup(cell, look)}}};"
        lines.append(label if texts[node] else rf"\coordinate (n{node}) at {place};")
        if parent < 0:
            continue
        if not on_side:
            bend = f"({placing.x[node]},{placing.y[parent] + 0.68}) -- " * (placing.y[node] > placing.y[parent] + 1)
            path = f"(n{parent}.south) -- {bend}(n{node}.north)" if texts[parent] else f"(n{parent}) -| (n{node}.north)"
        elif placing.y[parent + 1] == placing.y[parent]:
            path = f"(n{parent}.east) -- ({placing.x[node] - 1},{placing.y[parent]}) |- (n{node}.west)"
        else:
            path = f"({placing.x[node] - 1},{placing.y[parent] + 0.4}) |- (n{node}.west)"
        lines.append(rf"\draw[{colour(role)},{'thin' if role in LIGHT else 'very thick'}] {path};")
    return ["\n".join([*lines, r"\end{tikzpicture}"])] if texts else []
