"""Drawing chips and bars."""

from tui_nlp.drawing.canvas import Canvas
from tui_nlp.drawing.layout import Layout
from tui_nlp.drawing.text import Look
from tui_nlp.steps.views import Bar, Bars, Cell, Lazy, Role, TokenLine, Tokens


def drawn(view, width=40, height=6):
    canvas = Canvas(width, height, Look())
    Layout(view, Look()).draw(canvas.pen())
    return canvas.text()


def line(label, texts, active="", focus=0):
    return TokenLine(Cell(label), [Cell(text, Role.ACTIVE if text == active else Role.PLAIN) for text in texts], focus)


def test_compact_chips_keep_both_markers_of_neighbours():
    view = Tokens("", [line("w", ["l", "aa", "aa", "猫", "x"], "aa")], compact=True)
    assert drawn(view)[0] == " w  l[aa][aa] 猫 x"


def test_airy_lines_are_spaced_only_where_there_is_room():
    view = Tokens("", [line("a", "x"), line("b", "y")], height=2, most_height=3, airy=True)
    assert [bool(row) for row in drawn(view, height=3)] == [True, False, True]
    assert [bool(row) for row in drawn(view, height=2)] == [True, True]


def test_a_folded_line_keeps_its_label_and_counts_the_chips_out_of_view():
    cells = Lazy(30_000, lambda number: Cell(str(number)))
    rows = drawn(Tokens("All", [TokenLine(Cell("label"), cells, 29_999)], wrap=True), height=3)
    label, first = rows[1].split()[:2]
    assert (label, rows[0].split()[-1], rows[2].split()[-1]) == ("label", f"▴{int(first):,}", "29999")


def test_of_many_lines_only_those_near_the_focus_are_made():
    made = set()
    lines = Lazy(100_000, lambda row: made.add(row) or line(str(row), "abcdefghijkl"))
    for wrap in (False, True):
        assert any("70000" in row for row in drawn(Tokens("", lines, focus=70_000, wrap=wrap)))
    assert len(made) < 40


def test_bars_keep_their_scale_with_or_without_a_note():
    plain, noted = (drawn(Bars("", [Bar([Cell("a")], 2, note=note), Bar([Cell("b")], 1)])) for note in ("", "tie"))
    assert noted[0] == plain[0] + " tie"
    assert plain[0].count("█") == 2 * plain[1].count("█")
