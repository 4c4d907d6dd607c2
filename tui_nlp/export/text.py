"""Plain text: the screen's pictures without their colours."""

from __future__ import annotations

from collections.abc import Iterator

from tui_nlp.drawing.canvas import Canvas
from tui_nlp.drawing.formula import formula_lines
from tui_nlp.drawing.layout import Layout
from tui_nlp.drawing.text import Look, wrap
from tui_nlp.export.document import Document
from tui_nlp.steps.step import Step
from tui_nlp.steps.views import Picture

WIDTH = 80
TALLEST = 100  # rows of one picture; past this it shows the part in focus, as the screen does
TALLEST_PLOT = 18


def write(document: Document) -> Iterator[str]:
    look = document.look
    remarks = [line for remark in document.problem.remarks(document.run) for line in wrap(look.say(remark), WIDTH)]
    yield "\n".join([look.say(" · ").join(map(look.say, document.title())), *remarks]) + "\n"
    for index in document.indices:
        heading = f"== {look.say(document.step_title(index))} =="
        yield "\n".join(["", heading, "", *step_lines(document.run.step(index), look)]) + "\n"


def picture_canvas(picture: Picture, look: Look, width: int = WIDTH) -> Canvas:
    """The picture at the height that it wants."""
    layout = Layout(picture, look)
    want = layout.root.height(width)
    canvas = Canvas(width, min(want.most, TALLEST) if want.most < 999 else max(want.ideal, TALLEST_PLOT), look)
    layout.draw(canvas.pen())
    return canvas


def step_lines(step: Step, look: Look) -> list[str]:
    picture = "\n".join(picture_canvas(step.picture, look).text()).rstrip().split("\n")
    formula = formula_lines(step.formula, look, WIDTH - 1) if step.formula else []
    return [*picture, "", *(f" {line}" for line in [*formula, *wrap(look.say(step.narration), WIDTH - 1)])]
