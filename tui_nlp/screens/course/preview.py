"""A step of a lesson's first example, made without holding up a key."""

from __future__ import annotations

from concurrent.futures import Future, ThreadPoolExecutor

from tui_nlp import lessons
from tui_nlp.drawing.canvas import Pen
from tui_nlp.errors import InputError
from tui_nlp.language import Text
from tui_nlp.steps.lesson import Card
from tui_nlp.steps.problem_file import example_problem
from tui_nlp.steps.run import Run
from tui_nlp.steps.step import Step
from tui_nlp.steps.views import Column, Picture, views_of

POLL = 0.01  # seconds between looks at a lesson that is loading
FULL_WIDTH = 78  # what pictures are designed for
NARRATION_ROWS = 3


class Previews:
    """Lessons load on a thread, one at a time. Training is done in slices between keys, as in a lesson."""

    def __init__(self) -> None:
        self.made: dict[str, Step | InputError] = {}
        self._runs: dict[str, Future[Run]] = {}
        self._loader = ThreadPoolExecutor(1)

    def work(self, card: Card) -> float:
        """Come closer to a preview that is not `made` yet. Returns the seconds to wait before doing so again."""
        if not all(run.done() for run in self._runs.values()):
            return POLL
        if card.name not in self._runs:
            self._runs[card.name] = self._loader.submit(_load, card)
            return POLL
        try:
            run = self._runs[card.name].result()
        except InputError as error:
            self.made[card.name] = error
            return 0
        index = min(card.preview, len(run) - 1)
        if run.finished or run.ready > index:
            self.made[card.name] = run.step(index)
            del self._runs[card.name]
        else:
            run.work()
        return 0

    def draw(self, pen: Pen, card: Card) -> None:
        made = self.made.get(card.name)
        if made is None:
            return
        text: Text = made.message if isinstance(made, InputError) else made.narration
        lines = pen.look.paragraphs(text, min(pen.width - 1, 96))
        if isinstance(made, Step):
            from tui_nlp.drawing.layout import Layout

            if len(lines) > NARRATION_ROWS:  # half a sentence reads worse than none
                lines = []
            area = pen.within(0, 0, None, pen.height - len(lines) - bool(lines))
            Layout(_what_fits(made.picture, area), pen.look).draw(area)
        for y, line in enumerate(lines, pen.height - len(lines)):
            pen.put(1, y, line, "muted")


def _load(card: Card) -> Run:
    import tui_nlp.drawing.layout  # noqa: F401  # here, so that neither the first paint nor a key waits for it

    return example_problem(lessons.find_lesson(card.name)).run()


def _what_fits(picture: Picture, pen: Pen) -> Picture:
    """All of it on a large screen. On a small one, the main view, and under it any others that fit whole."""
    from tui_nlp.drawing.layout import Layout

    if pen.width >= FULL_WIDTH:
        return picture
    main, *others = views_of(picture, extras=False)
    shown = [main]
    for view in others:
        narrow = Layout(view, pen.look).root.width().ideal <= pen.width
        if narrow and Layout(Column(*shown, view), pen.look).root.height(pen.width).ideal <= pen.height:
            shown.append(view)
    return Column(*shown)


PREVIEWS = Previews()  # shared by every desk
