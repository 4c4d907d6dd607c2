"""Logarithmic axes, and points that are only corners."""

from tui_nlp.drawing.canvas import Canvas
from tui_nlp.drawing.layout import Layout
from tui_nlp.drawing.text import Look
from tui_nlp.steps.views import Cell, Curve, Point, Role, Scatter, Segment, Series


def drawn(view):
    canvas = Canvas(40, 12, Look())
    Layout(view, Look()).draw(canvas.pen())
    return canvas.text()


def test_a_power_law_is_straight_on_log_axes():
    def plot(x):
        line = Series("f", x, [1000 / value for value in x])
        return drawn(Curve("", [line], (1, 1000), (1, 1000), log=True, last_values=False))

    def cells(lines):
        return {(x, y) for y, line in enumerate(lines) for x, sign in enumerate(line) if "\u2800" < sign <= "\u28ff"}

    assert len(cells(plot([1, 10, 100, 1000])) ^ cells(plot([1, 1000]))) <= 4
    assert plot([1, 1000])[-1].split() == ["1", "10", "100", "1,000"]


def test_a_pending_point_has_no_dot():
    points = [Point(0, 0, Cell("a")), Point(1, 1, Cell("b", Role.PENDING))]
    text = "".join(drawn(Scatter("", points, (0, 1), (0, 1), [Segment(0, 1)])))
    assert (text.count("•"), "b" in text) == (1, False)
