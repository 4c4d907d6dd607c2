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
from tui_nlp.steps.views import Picture, views_of

if TYPE_CHECKING:
    from tui_nlp.screens.lesson.page import LessonPage

ROOMY = 30  # rows from which each side also shows its other panels and its narration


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
        steps = self.original.step(min(index, len(self.original) - 1)), fork.step(index)
        panels = min(len(views_of(step.picture)) for step in steps)
        panel = self.panel % (panels + bool(cost.picture)) - bool(cost.picture)
        if cost.picture and panel < 0:
            area.fill(0, "plain")
            Layout(cost.picture, pen.look).draw(area.within(0, 1))
        else:
            self._draw_both(area, steps, panel)

    def _draw_both(self, pen: Pen, steps: tuple[Step, Step], panel: int) -> None:
        half, roomy = (pen.width - 2) // 2, pen.height >= ROOMY
        pictures: list[Picture] = [s.picture if roomy and not panel else views_of(s.picture)[panel] for s in steps]
        main = Layout(views_of(steps[1].picture)[panel], pen.look).root
        too_wide = main.width().ideal > half and not roomy
        if (too_wide and main.height(pen.width).most < pen.height // 2) or main.width().least > half:
            areas = pen.within(0, 0, None, pen.height // 2), pen.within(0, pen.height // 2)
        else:
            areas = pen.within(0, 0, half), pen.within(half + 2, 0)
        titles: list[tuple[Text, str]] = [(say("compare.original"), "chosen"), (say("compare.fork"), "at_risk")]
        for area, picture, step, title in zip(areas, pictures, steps, titles, strict=True):
            draw_rule(area, 0, *title)
            layout = Layout(picture, pen.look)
            narration = pen.look.paragraphs(step.narration, area.width - 2)
            rows = 4 if roomy else len(narration)
            if not roomy and layout.root.height(area.width).most + rows + 2 > area.height:
                rows = 0
            layout.draw(area.within(0, 1, None, area.height - 1 - rows))
            for y, line in enumerate(narration[:rows], area.height - rows):
                area.put(1, y, line, "muted")
