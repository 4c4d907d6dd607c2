"""The original run and its fork, in step with each other."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tui_nlp.drawing.canvas import Pen
from tui_nlp.drawing.layout import Layout
from tui_nlp.language import Text
from tui_nlp.screens import say
from tui_nlp.screens.chrome import draw_rule
from tui_nlp.screens.page import Command, Page
from tui_nlp.steps.run import Run
from tui_nlp.steps.step import Step
from tui_nlp.steps.views import Column, Extra, Picture, views_of

if TYPE_CHECKING:
    from tui_nlp.screens.lesson.page import LessonPage

ROOMY = 26  # rows from which a side always has its narration


class ComparePage(Page):
    def __init__(self, lesson: LessonPage, original: Run) -> None:
        super().__init__(lesson.desk)
        self.lesson, self.original, self.player = lesson, original, lesson.player
        self.panel = 0
        self._to_divergence()

    @property
    def divergence(self) -> int:
        found = self.player.run.divergence(self.original)
        return min(fork.step for fork in self.lesson.problem.forks) if found is None else found

    def commands(self) -> list[Command]:
        return [
            *self.player.commands(),
            Command("d", say("command.divergence"), self._to_divergence, say("hint.divergence")),
            Command("tab", say("command.panel"), self._next_panel, say("hint.panel")),
            Command("escape c", say("command.back"), self.close, say("hint.back")),
        ]

    def _to_divergence(self) -> None:
        self.player.go(self.divergence)

    def _next_panel(self) -> None:
        self.panel += 1

    @property
    def _behind(self) -> bool:
        return not self.original.finished and self.original.ready <= self.player.index

    def tick(self) -> float | None:
        """Train the original as far as the fork has come, and only then let the fork go on."""
        if not self._behind:
            return self.player.tick(self._redraw_in_step) if self.player.playing or self.player.training else None
        self.original.work()
        self._redraw_in_step()
        return 0

    def _redraw_in_step(self) -> None:
        if not self._behind:
            self.desk.redraw()
        self.desk.wake()

    def draw(self, pen: Pen) -> None:
        self.lesson.draw_top(pen, say("compare.title"))
        self.lesson.draw_bottom(pen)
        index = min(self.player.index, self.original.ready - 1) if self._behind else self.player.index
        fork, body = self.player.run, pen.within(1, 1, pen.width - 2, pen.height - 2)
        cost = fork.cost(self.original, index)
        summary = pen.look.paragraphs(cost.summary, body.width - 2)[:3]
        foot = max(len(summary), 2) + 1
        where = "before" if index < self.divergence else "at" if index == self.divergence else "after"
        draw_rule(body, body.height - foot, say(f"compare.{where}", step=self.divergence), "accent")
        for y, line in enumerate(summary, body.height - foot + 1):
            body.put(1, y, line)
        area = body.within(0, 0, None, body.height - foot)
        pen.fill(1, "plain")  # the remarks give way
        steps = self.original.step(min(index, len(self.original) - 1)), fork.step(index)
        panels = min(len(views_of(step.picture)) for step in steps)
        panel = self.panel % (panels + bool(cost.picture)) - bool(cost.picture)
        if cost.picture and panel < 0:
            Layout(cost.picture, pen.look).draw(area.within(0, 1))
        else:
            self._draw_both(area, steps, panel)

    def _draw_both(self, pen: Pen, steps: tuple[Step, Step], panel: int) -> None:
        """Side by side, or one above the other where that suits a wide, low view better."""
        look, half, low = pen.look, (pen.width - 2) // 2, pen.height // 2
        main = Layout(views_of(steps[1].picture)[panel], look).root
        if main.width().least > half or (main.width().ideal > half and main.height(pen.width).ideal <= low):
            areas = pen.within(0, 0, None, low), pen.within(0, low)
        else:
            areas = pen.within(0, 0, half), pen.within(half + 2, 0)
        layouts = [Layout(_led_by(step, panel), look) for step in steps]
        narrations = [look.paragraphs(step.narration, areas[0].width - 2) for step in steps]
        rows = max(map(len, narrations))
        if areas[0].height < ROOMY and layouts[1].root.height(areas[0].width).most + rows + 2 > areas[0].height:
            rows = 0
        titles: list[tuple[Text, str]] = [(say("compare.original"), "chosen"), (say("compare.fork"), "at_risk")]
        for area, layout, narration, title in zip(areas, layouts, narrations, titles, strict=True):
            draw_rule(area, 0, *title)
            layout.draw(area.within(0, 1, None, area.height - 1 - rows))
            for y, line in enumerate(narration[:rows], area.height - rows):
                area.put(1, y, line, "muted")


def _led_by(step: Step, panel: int) -> Picture:
    """One view, and beneath it as many of the others as fit."""
    first = views_of(step.picture)[panel]
    return Column(first, *(Extra(view) for view in views_of(step.picture, extras=False) if view is not first))
