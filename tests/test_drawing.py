"""Text on a grid, formulas, and the escape codes that repaint a terminal."""

import math
import random

import pyte
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.color import Color
from rich.style import Style

from tui_nlp.drawing.ansi import paint
from tui_nlp.drawing.canvas import Canvas
from tui_nlp.drawing.drawer import page_of
from tui_nlp.drawing.formula import sides
from tui_nlp.drawing.palette import palette
from tui_nlp.drawing.text import Look, crop, visible, width_of, wrap
from tui_nlp.language import format_number
from tui_nlp.steps.formula import Fact, Term, apply

MIXED = st.text("ab 猫狗，。（）é\u0301👩\u200d💻", max_size=60)


def test_controls_and_overrides_become_symbols():
    assert visible("a\x1b[2J\u202e\x9b[/") == "a␛[2J<U+202E><U+009B>[/"


def test_cropping_keeps_graphemes_whole():
    assert crop("e\u0301e\u0301e\u0301e", 3) == "e\u0301e\u0301…"
    assert crop("👩‍💻👩‍💻👩‍💻", 5) == "👩‍💻👩‍💻…"
    assert crop("猫狗鱼", 4) == "猫…"


def test_chinese_wraps_between_characters_but_not_before_punctuation():
    assert wrap("我爱北京，他爱 Paris。", 8) == ["我爱北", "京，他爱", "Paris。"]


@given(MIXED, st.integers(4, 30))
def test_wrapping_loses_nothing_and_fits(text, width):
    lines = wrap(text, width)
    assert "".join(lines).replace(" ", "") == text.replace(" ", "")
    assert all(width_of(line) <= width for line in lines)


@given(st.lists(st.integers(1, 12), min_size=1, max_size=30), st.integers(1, 40), st.data())
def test_a_page_of_columns_holds_the_focus(widths, room, data):
    focus = data.draw(st.integers(0, len(widths) - 1))
    page = page_of(widths, room, focus)
    assert focus in page
    assert len(page) == 1 or sum(widths[column] for column in page) <= room


@pytest.mark.parametrize(
    ("value", "shown"),
    [(0.0384, "0.0384"), (8.8544e-6, "8.85e-6"), (12345, "12,345"), (99999.7, "100,000"), (-0.0, "0")],
)
def test_numbers(value, shown):
    assert format_number(value) == shown


def test_a_formula_has_only_the_brackets_it_needs():
    a, b, c = Term(3, "a"), Term(-2, "b"), Term(0.25, "c", exact="1/4")
    fact = Fact(("x",), "x", 4.0, (a + b) / c - apply("ln", a - (a + b) * 2))
    assert sides(fact, Look())[1:3] == [
        "(a + b) / c − ln(a − (a + b) × 2)",
        "(3 + (-2)) / (1/4) − ln(3 − (3 + (-2)) × 2)",
    ]


@pytest.mark.parametrize("depth", ["truecolor", "16", "none"])
def test_painting_the_changes_equals_painting_afresh(depth):
    def shown(codes):
        screen = pyte.Screen(20, 4)
        pyte.Stream(screen).feed(codes)
        cells = [screen.buffer[y][x] for y in range(4) for x in range(20)]
        return [cell if cell.data.strip() else (cell.bg, cell.reverse, cell.underscore) for cell in cells]

    chance, inks = random.Random(0), list(palette(True, depth))
    before, sent = None, ""
    for _ in range(25):
        canvas = Canvas(20, 4, Look())
        for _ in range(8):
            text = "".join(chance.choices("ab 猫─", k=4))
            canvas.pen().put(chance.randrange(-2, 19), chance.randrange(4), text, chance.choice(inks))
        assert all(width_of("".join(row)) == 20 for row in canvas.characters)
        sent, before = sent + paint(canvas, before, True, depth), canvas
        assert shown(sent) == shown(paint(canvas, None, True, depth))


@pytest.mark.parametrize("dark", [True, False])
def test_256_colours_are_the_nearest_to_the_true_ones(dark):
    offered = [Color.from_ansi(number).get_truecolor() for number in range(16, 256)]
    for ink, definition in palette(dark).items():
        true, near = Style.parse(definition), Style.parse(palette(dark, "256")[ink])
        for wanted, shown in ((true.color, near.color), (true.bgcolor, near.bgcolor)):
            assert shown.number >= 16  # the first sixteen are whatever the terminal's scheme says
            nearest = min(math.dist(wanted.triplet, colour) for colour in offered)
            assert math.dist(wanted.triplet, shown.get_truecolor()) == nearest, ink
