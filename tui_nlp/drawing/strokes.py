"""Lines that join where they meet."""

from __future__ import annotations

from tui_nlp.drawing.canvas import Pen
from tui_nlp.steps.views import Role

LEFT, RIGHT, UP, DOWN = 1, 2, 4, 8
JOINTS = " ───│╯╰┴│╮╭┬│┤├┼"  # indexed by the directions in which a line leaves the cell
# Where strokes share a cell, the later role here gives the colour.
EMPHASIS = [Role.PENDING, Role.MUTED, Role.PLAIN, Role.READ, Role.CHOSEN, Role.AT_RISK, Role.WRONG, Role.ACTIVE]


class Strokes:
    def __init__(self) -> None:
        self.cells: dict[tuple[int, int], tuple[int, Role]] = {}

    def path(self, role: Role, *corners: tuple[int, int]) -> None:
        """A line through corners that share a row or a column."""
        x, y = corners[0]
        for to_x, to_y in corners[1:]:
            dx, dy = (to_x > x) - (to_x < x), (to_y > y) - (to_y < y)
            out, back = (RIGHT, LEFT) if dx > 0 else (LEFT, RIGHT) if dx else (DOWN, UP) if dy > 0 else (UP, DOWN)
            while (x, y) != (to_x, to_y):
                self._add(x, y, out, role)
                x, y = x + dx, y + dy
                self._add(x, y, back, role)

    def _add(self, x: int, y: int, direction: int, role: Role) -> None:
        directions, strongest = self.cells.get((x, y), (0, role))
        if strongest is not role and EMPHASIS.index(role) > EMPHASIS.index(strongest):
            strongest = role
        self.cells[x, y] = (directions | direction, strongest)

    def draw(self, pen: Pen) -> None:
        for (x, y), (directions, role) in self.cells.items():
            pen.put(x, y, JOINTS[directions], f"{role}.line")
