from tui_nlp.drawing.canvas import Canvas
from tui_nlp.drawing.layout import Layout
from tui_nlp.drawing.text import Look
from tui_nlp.steps.views import Box, Cell, Diagram, Role, Wire


def drawn(view, width, height, look=None):
    canvas = Canvas(width, height, look or Look())
    Layout(view, canvas.look).draw(canvas.pen())
    return canvas


def chain(count, focus=0, role=Role.PLAIN):
    boxes = [Box([Cell(100 + n, role, ("h", n))], 0, n, Cell(f"h{n}")) for n in range(count)]
    return Diagram("", boxes, [Wire(n, n + 1) for n in range(count - 1)], focus)


def test_wires_run_between_boxes_and_one_that_is_read_is_heavy():
    boxes = [Box([Cell(1), Cell(-2)], 0, 0, Cell("a")), Box([Cell(3)], 0, 1, Cell("b")), Box([Cell("x")], 1, 0)]
    view = Diagram("", boxes, [Wire(0, 1, Role.READ, label="U"), Wire(2, 0), Wire(2, 1, route="-|")])
    assert drawn(view, 10, 6).text() == [
        " ╭a─╮ U╭b╮",
        " │ 1│━▸│3│",
        " │-2│  ╰─╯",
        " ╰──╯   ▴",
        "   ▴    │",
        "   x ───╯",
    ]


def test_a_pending_number_is_a_dot_that_keeps_its_room_and_has_no_origin():
    known, pending = (drawn(chain(3, role=role), 40, 3) for role in (Role.PLAIN, Role.PENDING))
    assert known.text()[::2] == pending.text()[::2]
    assert "100" not in pending.text()[1]
    assert ([spot.ref for spot in known.spots], pending.spots) == ([("h", 0), ("h", 1), ("h", 2)], [])


def test_a_long_chain_turns_its_pages_to_the_focus():
    for focus in range(30):
        text = drawn(chain(30, focus), 40, 3).text()
        assert f"{100 + focus}" in text[1]
        assert text[0].startswith("◂") == ("100" not in text[1])


def test_a_gauge_is_as_long_as_its_number():
    view = Diagram("", [Box([Cell(0.25), Cell(1.0)], 0, 0, gauge=8)], [])
    assert [line.count("█") for line in drawn(view, 30, 2).text()] == [2, 8]


def test_ascii_needs_no_other_characters():
    assert all(line.isascii() for line in drawn(chain(30, 15), 40, 3, Look(ascii=True)).text())
