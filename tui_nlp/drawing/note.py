"""Drawing a `Note`."""

from tui_nlp.drawing.canvas import Pen
from tui_nlp.drawing.drawer import Drawer, Want
from tui_nlp.drawing.text import wrap
from tui_nlp.steps.views import Note

MARGIN = 2  # a cell's two markers


class NoteDrawer(Drawer[Note]):
    def _lines(self, width: int) -> list[tuple[int, str]]:
        texts = (self.look.say(cell.content) for cell in self.view.paragraphs)
        return [(index, line) for index, text in enumerate(texts) for line in wrap(text, max(width - MARGIN, 2))]

    def width(self) -> Want:
        return Want.of(self.view.width, 20, 76)

    def height(self, width: int) -> Want:
        return Want.of(self.view.height or len(self._lines(width)), 2, 8)

    def draw(self, pen: Pen) -> None:
        lines = self._lines(pen.width)
        for y, row in enumerate(self.window(len(lines), pen.height, 0)):
            index, text = lines[row]
            cell = self.view.paragraphs[index]
            end = pen.put(1, y, text, pen.role(cell.role, cell.ref))
            pen.spot(1, y, end - 1, cell.ref, (row, 0))
