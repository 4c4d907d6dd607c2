"""Lines that join where they meet."""

from __future__ import annotations

from tui_nlp.drawing.canvas import Pen
from tui_nlp.steps.views import Role

LEFT, RIGHT, UP, DOWN = 1, 2, 4, 8
JOINTS = " ───│╯╰┴│╮╭┬│┤├┼"  # indexed by the directions in which a line leaves the cell
# Likewise with heavy lines: each direction is a digit in base 3, which is 0 for no line, 1 for light and 2 for heavy.
WEIGHTED_JOINTS = " ─━──╾━╼━│╯┙╰┴┵┕┶┷┃┚┛┖┸┹┗┺┻│╮┑╭┬┭┍┮┯│┤┥├┼┽┝┾┿╿┦┩┞╀╃┡╄╇┃┒┓┎┰┱┏┲┳╽┧┪┟╁╅┢╆╈┃┨┫┠╂╉┣╊╋"
# Where strokes share a cell, the later role here gives the colour.
EMPHASIS = [Role.PENDING, Role.MUTED, Role.PLAIN, Role.READ, Role.CHOSEN, Role.AT_RISK, Role.WRONG, Role.ACTIVE]


class Strokes:
    def __init__(self) -> None:
        self.cells: dict[tuple[int, int], tuple[int, Role]] = {}
        self.heavy: dict[tuple[int, int], int] = {}  # the directions in which a heavy line leaves a cell

    def path(self, role: Role, *corners: tuple[int, int], heavy: bool = False) -> None:
        """A line through corners that share a row or a column. A heavy one can be followed without colour."""
        x, y = corners[0]
        for to_x, to_y in corners[1:]:
            dx, dy = (to_x > x) - (to_x < x), (to_y > y) - (to_y < y)
            out, back = (RIGHT, LEFT) if dx > 0 else (LEFT, RIGHT) if dx else (DOWN, UP) if dy > 0 else (UP, DOWN)
            while (x, y) != (to_x, to_y):
                self._add(x, y, out, role, heavy)
                x, y = x + dx, y + dy
                self._add(x, y, back, role, heavy)

    def _add(self, x: int, y: int, direction: int, role: Role, heavy: bool) -> None:
        if heavy:
            self.heavy[x, y] = self.heavy.get((x, y), 0) | direction
        directions, strongest = self.cells.get((x, y), (0, role))
        if strongest is not role and EMPHASIS.index(role) > EMPHASIS.index(strongest):
            strongest = role
        self.cells[x, y] = (directions | direction, strongest)

    def draw(self, pen: Pen) -> None:
        for (x, y), (directions, role) in self.cells.items():
            pen.put(x, y, _joint(directions, self.heavy.get((x, y), 0), pen.look.ascii), f"{role}.line")


def _joint(directions: int, heavy: int, ascii: bool) -> str:
    if not heavy:
        return JOINTS[directions]
    if ascii:
        return "=" if directions <= LEFT | RIGHT else JOINTS[directions]
    return WEIGHTED_JOINTS[sum(3**bit * ((directions >> bit & 1) + (heavy >> bit & 1)) for bit in range(4))]
