"""Plain text: the screen's pictures without their colours."""

from __future__ import annotations

from collections.abc import Iterator

from tui_nlp.drawing.canvas import Canvas
from tui_nlp.drawing.diagram import DiagramDrawer
from tui_nlp.drawing.formula import formula_lines
from tui_nlp.drawing.graph import GraphDrawer
from tui_nlp.drawing.layout import Layout
from tui_nlp.drawing.text import Look, wrap
from tui_nlp.export import say
from tui_nlp.export.document import Document
from tui_nlp.language import Text
from tui_nlp.steps.step import Step
from tui_nlp.steps.views import Picture, Scatter, Table

WIDTH = 80
TALLEST = 100  # rows of one picture; past this it shows the part in focus, as the screen does
TALLEST_PLOT = 18


def write(document: Document) -> Iterator[str]:
    look = document.look
    remarks = [line for remark in document.problem.remarks(document.run) for line in wrap(look.say(remark), WIDTH)]
    yield "\n".join([document.title_line(), *remarks]) + "\n"
    for index in document.indices:
        heading = f"== {look.say(document.step_title(index))} =="
        yield "\n".join(["", heading, "", *step_lines(document.run.step(index), look)]) + "\n"


def picture_canvas(picture: Picture, look: Look, width: int = WIDTH) -> Canvas:
    """The picture at the height that it wants."""
    return drawn(Layout(picture, look), width, TALLEST)


def drawn(layout: Layout, width: int, tallest: int) -> Canvas:
    want = layout.root.height(width)
    has_map = any(isinstance(panel.drawer.view, Scatter) for panel in layout.panels)
    canvas = Canvas(width, min(max(want.ideal + 8, TALLEST_PLOT) if has_map else want.most, tallest), layout.look)
    layout.draw(canvas.pen())
    return canvas


def cut_notes(layout: Layout) -> list[Text]:
    """Where the views of a picture that has been drawn are cut."""
    notes: list[Text] = []
    for number, placed in layout.placed.items():
        panel = layout.panels[number]
        view, hidden = panel.drawer.view, sum(panel.drawer.hidden)
        cuts = [say("cut.hidden", count=hidden)] * bool(hidden)
        cuts += [say("cut.sideways")] * (isinstance(view, Table) and panel.drawer.width().most > placed.width)
        if isinstance(panel.drawer, GraphDrawer | DiagramDrawer) and panel.drawer.whole > placed.width:
            cuts.append(say("cut.sideways"))
        if cuts:
            note = say("cut.showing", parts=tuple(cuts))
            notes.append(say("cut.panel", title=panel.title, note=note) if panel.title else note)
    return notes


def step_lines(step: Step, look: Look) -> list[str]:
    layout = Layout(step.picture, look)
    picture = "\n".join(drawn(layout, WIDTH, TALLEST).text()).rstrip().split("\n")
    picture += [f" {line}" for note in cut_notes(layout) for line in wrap(look.say(note), WIDTH - 1)]
    formula = formula_lines(step.formula, look, WIDTH - 1) if step.formula else []
    return [*picture, "", *(f" {line}" for line in [*formula, *wrap(look.say(step.narration), WIDTH - 1)])]
