"""The course map: lessons by chapter, with a preview of the selected one."""

from __future__ import annotations

from functools import partial

from tui_nlp import lessons
from tui_nlp.drawing.canvas import Pen
from tui_nlp.drawing.layout import Layout
from tui_nlp.screens import say
from tui_nlp.screens.chrome import draw_header
from tui_nlp.screens.desk import Desk
from tui_nlp.screens.page import Command, Page
from tui_nlp.steps.lesson import Card
from tui_nlp.steps.problem import Problem
from tui_nlp.steps.problem_file import example_problem
from tui_nlp.steps.run import Run

LIST_WIDTH = 28


class Home(Page):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.selected = 0
        self.previews: dict[str, Run] = {}
        self.visited: dict[str, Page] = {}  # a lesson is found again as it was left

    @property
    def card(self) -> Card:
        return lessons.course()[self.selected]

    def commands(self) -> list[Command]:
        commands = [
            Command("down j", say("command.next_lesson"), lambda: self._move(1), say("hint.move"), "↑ ↓"),
            Command("up k", say("command.previous_lesson"), lambda: self._move(-1)),
            Command("enter right l", say("command.open_lesson"), self._open, say("hint.open")),
        ]
        if self.desk.origin.folder:
            commands.append(Command("o", say("command.open"), self._open_file, say("hint.file")))
        return [*commands, Command("L", "", self.desk.switch_language, say("hint.language"))]

    def _move(self, by: int) -> None:
        self.selected = (self.selected + by) % len(lessons.course())

    def _open(self) -> None:
        open_lesson(self.desk, self.card.name)

    def _click(self, index: int) -> None:
        if index == self.selected:
            self._open()
        self.selected = index

    def _open_file(self) -> None:
        from tui_nlp.screens.dialogs.opening import FileChooser

        self.desk.open(FileChooser(self.desk, None))

    def tick(self) -> float | None:
        """Make the preview after the map has been shown, so that moving through the list never waits for one."""
        card = self.card
        run = self.previews.get(card.name)
        if run is None:
            run = self.previews[card.name] = example_problem(lessons.find_lesson(card.name)).run()
        elif self._preview(card):
            return None
        else:
            run.work()
        if self._preview(card):
            self.desk.redraw()
        return 0

    def _preview(self, card: Card) -> Run | None:
        run = self.previews.get(card.name)
        return run if run is not None and (run.finished or run.ready > card.preview) else None

    def draw(self, pen: Pen) -> None:
        draw_header(pen, "tui-nlp", [say("home.tagline")])
        width = LIST_WIDTH + (6 if pen.width >= 110 else 0)
        self._draw_list(pen.within(1, 2, width - 2))
        for y in range(2, pen.height - 1):
            pen.put(width, y, "│", "rule")
        self._draw_preview(pen.within(width + 2, 2, pen.width - width - 3, pen.height - 3))

    def _draw_list(self, pen: Pen) -> None:
        cards = lessons.course()
        rows: list[str | int | None] = []  # a chapter, a lesson's position or a blank
        for index, card in enumerate(cards):
            if index == 0 or card.chapter != cards[index - 1].chapter:
                rows += [None, card.chapter] if index else [card.chapter]
            rows.append(index)
        first = max(min(rows.index(self.selected) - pen.height // 2, len(rows) - pen.height), 0)
        for y, row in enumerate(rows[first : first + pen.height]):
            if isinstance(row, str):
                pen.say(1, y, lessons.chapters()[row], "accent")
            elif row is not None:
                selected = row == self.selected
                if selected:
                    pen.fill(y, "selected")
                pen.put(0, y, f"{'▸' if selected else ' '}{row + 1:>2}", "selected" if selected else "muted")
                pen.say(4, y, cards[row].title, "selected" if selected else "plain")
                self.desk.button(pen, 0, y, pen.width, partial(self._click, row))

    def _draw_preview(self, pen: Pen) -> None:
        card, y = self.card, 0
        for line in pen.look.paragraphs(card.question, pen.width - 1):
            pen.put(1, y, line, "heading")
            y += 1
        needs = tuple(lessons.card(name).title for name in card.needs)
        pen.say(1, y, say("home.needs", lessons=needs) if needs else f"tui-nlp {card.name}", "muted")
        if (run := self._preview(card)) is not None:
            step = run.step(min(card.preview, len(run) - 1))
            narration = pen.look.paragraphs(step.narration, min(pen.width - 1, 90))[:3]
            Layout(step.picture, pen.look).draw(pen.within(0, y + 2, None, pen.height - y - 3 - len(narration)))
            for row, line in enumerate(narration, pen.height - len(narration)):
                pen.put(1, row, line, "muted")


def home_of(desk: Desk) -> Home:
    if not desk.pages:
        desk.open(Home(desk))
    assert isinstance(desk.pages[0], Home)
    return desk.pages[0]


def open_lesson(desk: Desk, name: str) -> None:
    """Return to a lesson as it was left, or start it on its first example."""
    home = home_of(desk)
    if name in home.visited:
        desk.pages[1:] = [home.visited[name]]
    else:
        open_problem(desk, example_problem(lessons.find_lesson(name)))


def open_problem(desk: Desk, problem: Problem) -> None:
    desk.compute(problem.run, partial(show_run, desk, problem))


def show_run(desk: Desk, problem: Problem, run: Run) -> None:
    """Close all but the map, and show a run in its lesson."""
    from tui_nlp.screens.lesson.page import LessonPage

    home, card = home_of(desk), problem.lesson.card
    page = home.visited.get(card.name)
    if isinstance(page, LessonPage):
        page.replace(problem, run)
    else:
        page = home.visited[card.name] = LessonPage(desk, problem, run)
    home.selected = lessons.course().index(card)
    desk.pages[1:] = [page]
    page.note_progress()
    page.greet()
