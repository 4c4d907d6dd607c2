"""A table as a heat map, with and without colour."""

import math

import pytest
from rich.style import Style

from tui_nlp.drawing.canvas import Canvas
from tui_nlp.drawing.heat import SHADES, shade_of
from tui_nlp.drawing.layout import Layout
from tui_nlp.drawing.palette import palette
from tui_nlp.drawing.text import Look
from tui_nlp.steps.views import Cell, Role, Table


def drawn(values, only_ascii=False, **fields):
    cells = [value if isinstance(value, Cell) else Cell(value, ref=("x", n)) for n, value in enumerate(values)]
    canvas = Canvas(40, 3, Look(ascii=only_ascii))
    Layout(Table("", [], [], [cells], **fields), canvas.look).draw(canvas.pen())
    return canvas


def test_shades_cover_the_range_and_only_its_bottom_is_blank():
    assert [shade_of(value, 0, 1) for value in (-5, 0, 1e-4, 0.5, 1, math.inf)] == [0, 0, 1, 4, 8, 8]
    assert [shade_of(value, -1, 2) for value in (-math.inf, -1, 0, 1, 2)] == [-4, -4, 0, 4, 8]
    assert [shade_of(value, 3, 3) for value in (3, math.nan, "3")] == [0, None, None]


def test_patterns_show_the_shade_without_colour():
    values = [0, 1, 4, 8, Cell(8, Role.ACTIVE), Cell(8, Role.PENDING)]
    assert drawn(values, heat=(0, 8)).text()[0] == " 0 ░1 ▒4 █8 [8] ·"
    assert drawn(values, heat=(0, 8), compact=True).text()[:2] == [" .░░▒▒██[]·", "0  ░░▒▒▓▓██ 8"]
    assert drawn([-8, 1, 8], only_ascii=True, heat=(-8, 8), compact=True).text()[0] == "-#::##"


@pytest.mark.parametrize("compact", [False, True])
def test_why_reaches_every_shaded_cell(compact):
    assert [spot.ref for spot in drawn([1, 2], heat=(0, 2), compact=compact).spots] == [("x", 0), ("x", 1)]


@pytest.mark.parametrize("dark", [True, False])
def test_numbers_keep_their_contrast_on_every_shade(dark):
    def luminance(colour):
        levels = [((level + 0.055) / 1.055) ** 2.4 for level in colour.triplet.normalized]
        return 0.2126 * levels[0] + 0.7152 * levels[1] + 0.0722 * levels[2]

    for shade in range(-SHADES, SHADES + 1):
        style = Style.parse(palette(dark)[f"heat{shade}"])
        darker, lighter = sorted([luminance(style.color), luminance(style.bgcolor)])
        assert (lighter + 0.05) / (darker + 0.05) >= 4.4
        assert all(f"heat{shade}.fill" in palette(dark, depth) for depth in ("256", "16", "none"))
