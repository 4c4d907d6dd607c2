"""The lesson screen: one step's picture, formula and narration."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from tui_nlp.drawing.canvas import Pen, Spot
from tui_nlp.drawing.drawer import Viewport
from tui_nlp.drawing.formula import formula_lines
from tui_nlp.drawing.layout import Layout
from tui_nlp.drawing.text import width_of
from tui_nlp.language import Text
from tui_nlp.screens import say
from tui_nlp.screens.chrome import draw_header, draw_rule, draw_timeline
from tui_nlp.screens.desk import Desk
from tui_nlp.screens.dialogs.form import Form
from tui_nlp.screens.lesson import editing, forking
from tui_nlp.screens.lesson.player import Player
from tui_nlp.screens.page import Command, Page
from tui_nlp.steps.problem import Problem
from tui_nlp.steps.run import Run
from tui_nlp.steps.step import Link
from tui_nlp.steps.views import views_of

CAPTION_ROWS = 5
CODE_ROWS = range(6, 12)
WIDEST_CAPTION = 110


class LessonPage(Page):
    def __init__(self, desk: Desk, problem: Problem, run: Run) -> None:
        super().__init__(desk)
        self.problem, self.player = problem, Player(run, problem.step)
        self.before_forks: list[Problem] = []  # what undoing each fork returns to
        self.own_input: Problem | None = None  # what the reader last entered, kept while an example is open
        self.before_change: Problem | None = None  # the forked run that a change of input put an end to
        self.draft: Form | None = None  # the edit form as it was left
        self.work_draft: Form | None = None  # and the form of work to be checked
        self.panel: int | None = None  # the panel that Tab has focused
        self.viewports: dict[int, Viewport] = {}
        self._viewed: tuple[Run, int] | None = None

    @property
    def run(self) -> Run:
        return self.player.run

    def here(self) -> Problem:
        """The problem at the step on screen."""
        return self.problem.at(self.player.index)

    def show(self, problem: Problem, run: Run) -> None:
        """Show another run of the same input: a fork, or another display."""
        self.problem, self.player = problem, Player(run, problem.step, self.player.speed)

    def replace(self, problem: Problem, run: Run) -> None:
        """Show another input."""
        if self.problem.example is None or self.problem.answer:
            self.own_input = self.here()
        self.before_forks, self.panel = [], None
        self.before_change = self.draft = self.work_draft = None
        self.show(problem, run)

    def greet(self) -> None:
        """A test file with no sentence named opens on its list of sentences."""
        values = self.problem.values
        whole_file = values.get("test") and not (values.get("sentence") or values.get("text") or self.problem.forks)
        if (
            whole_file
            and self.problem.step is None
            and self.run.finished
            and "sentence" in self.problem.lesson.settings
        ):
            self._browse()

    def commands(self) -> list[Command]:
        step, forked, desk = self.player.step, bool(self.problem.forks), self.desk
        commands = self.player.commands()
        if step.link:
            commands.append(Command("enter", step.link.label, partial(self.follow, step.link), step.link.label))
        if "test" in self.problem.lesson.settings:
            browse = say("hint.browse") if self.problem.values.get("test") else ""
            commands.append(Command("b", say("command.browse"), self._browse, browse))
        if self.run.wanted_model and desk.origin.folder:
            label = say("command.get_model", name=self.run.wanted_model)
            commands.append(Command("D", label, partial(editing.get_model, self), say("hint.get_model")))
        commands += [
            Command("w", say("command.why"), self.ask_why, say("hint.why")),
            Command("f", say("command.fork"), partial(forking.offer, self), say("hint.fork")),
            Command("u", say("command.undo"), partial(forking.undo, self), say("hint.undo") if forked else ""),
            Command("c", say("command.compare"), self._compare, say("hint.compare") if forked else ""),
            Command("p", say("command.practise"), self._practise, say("hint.practise")),
            Command("C", say("command.check"), self._check, say("hint.check") if self.problem.answer else ""),
            Command("e", say("command.edit"), partial(editing.edit, self), say("hint.edit")),
            Command("x", say("command.examples"), partial(editing.choose_example, self), say("hint.examples")),
            *editing.hotkeys(self),
            Command("i", say("command.intro"), self._introduce, say("hint.intro")),
            Command("s", say("command.source"), self._show_source, say("hint.source")),
            Command(":", say("command.go"), partial(editing.ask_step, self)),
            Command("tab", say("command.panel"), partial(self._next_panel, 1)),
            Command("shift+tab", "", partial(self._next_panel, -1)),
            Command("down", say("command.scroll_down"), partial(self._scroll, 1)),
            Command("up", say("command.scroll_up"), partial(self._scroll, -1)),
            Command("y", say("command.copy"), self._copy),
        ]
        if desk.origin.folder:
            commands.append(Command("o", say("command.open"), self._open_file))
            commands.append(Command("ctrl+s", say("command.save"), self._save))
        return [*commands, Command("escape", say("command.back"), self._back)]

    def press(self, key: str) -> bool:
        decision = self.player.step.decision
        if decision and key in "123456789" and int(key) <= len(decision.options):
            forking.take(self, decision.options[int(key) - 1])
            return True
        return False

    def tick(self) -> float | None:
        by_itself = self.player.training and self.player.playing
        delay = self.player.tick(self.desk.redraw)
        if by_itself and self.run.finished:
            self.desk.act(self.greet)
        return delay

    def note_progress(self) -> None:
        if self.desk.progress and isinstance(self.desk.pages[1], LessonPage):  # not a glance from a review
            at_end = self.run.finished and 0 < self.player.index == len(self.run) - 1
            self.desk.progress.visited(self.problem, self.player.index, at_end)

    def follow(self, link: Link) -> None:
        problem = self.problem.following(link)
        self.desk.compute(problem.run, lambda run: self.desk.open(LessonPage(self.desk, problem, run)))

    def ask_why(self, spot: Spot | None = None) -> None:
        from tui_nlp.screens.lesson.why import WhyPage

        self.player.go(self.player.index)
        self.desk.open(WhyPage(self, spot))

    def _compare(self) -> None:
        from tui_nlp.screens.lesson.compare import ComparePage

        if self.problem.forks:
            self.desk.compute(self.problem.original().run, lambda run: self.desk.open(ComparePage(self, run)))
        else:
            self.desk.warn(say("fork.none_to_compare"))

    def _show_source(self) -> None:
        from tui_nlp.screens.lesson.source import SourcePage

        self.player.go(self.player.index)
        self.desk.open(SourcePage(self))

    def _practise(self) -> None:
        from tui_nlp.screens.practice.practise import practise

        practise(self)

    def _check(self) -> None:
        from tui_nlp.screens.practice.check import check

        check(self)

    def _browse(self) -> None:
        from tui_nlp.screens.lesson.browser import browse

        browse(self)

    def _introduce(self) -> None:
        from tui_nlp.screens.dialogs.reading import Reading

        lesson = self.problem.lesson
        parts: list[tuple[Text, str]] = [(lesson.card.question, "accent"), (lesson.say("intro"), "plain")]
        parts += [(say("limits"), "heading"), (lesson.say("limits"), "plain")]
        parts += [(text, "at_risk") for text in self._remarks()]
        self.desk.open(Reading(self.desk, lesson.card.title, parts), public=True)

    def _open_file(self) -> None:
        from tui_nlp.screens.dialogs.opening import FileChooser

        self.desk.open(FileChooser(self.desk, self.problem))

    def _save(self) -> None:
        from tui_nlp.screens.lesson.saving import SaveForm

        self.player.go(self.player.index)
        self.desk.open(SaveForm(self))

    def _copy(self) -> None:
        from tui_nlp.export.document import Document, export

        document = Document(self.problem, self.run, [self.player.index], self.desk.look)
        self.desk.host.copy("".join(export(document, "text")))
        self.desk.tell(say("copied"))

    def _back(self) -> None:
        if self.player.training:
            self.player.toggle()
        elif self.panel is not None:
            self.panel = None
        else:
            self.player.go(self.player.index)
            self.close()

    def _next_panel(self, by: int) -> None:
        cycle = [None, *range(len(views_of(self.player.step.picture)))]
        self.panel = cycle[((cycle.index(self.panel) if self.panel in cycle else 0) + by) % len(cycle)]

    def _scroll(self, by: int) -> None:
        self.viewports.setdefault(self.panel or 0, Viewport()).scroll += by

    def _remarks(self) -> list[Text]:
        tried = self.problem.example in self.problem.lesson.card.experiments
        look_for = [self.problem.lesson.say(f"try.{self.problem.example}.question")] if tried else []
        return [*look_for, *self.problem.remarks(self.run)]

    def draw_top(self, pen: Pen, mode: Text = "") -> None:
        """The header, and under it any remarks."""
        forks = self.problem.forks
        forked = say("forked_once", step=forks[0].step) if len(forks) == 1 else say("forked", count=len(forks))
        position = say("position", index=self.player.index, last=len(self.run) - 1)
        details = [mode, self.run.heading, self.problem.title()]
        draw_header(pen, self.problem.lesson.card.title, details, position, forked if forks else "")
        remarks = "  ".join(map(pen.look.say, self._remarks()))
        pen.say(2, 1, remarks, "at_risk.line", pen.width - 4)

    def draw_bottom(self, pen: Pen, hotkeys: Sequence[Command] = ()) -> None:
        """The timeline, after the keys that are this lesson's own."""
        x = 2
        for hotkey in hotkeys:
            label = pen.look.say(hotkey.label)
            if x + width_of(label) + 2 < pen.width * 5 // 8:
                end = pen.put(pen.put(x, pen.height - 1, hotkey.keys, "accent") + 1, pen.height - 1, label, "muted")
                self.desk.button(pen, x, pen.height - 1, end - x, hotkey.action)
                x = end + 2
        marks = {fork.step: "at_risk" for fork in self.problem.forks}
        player, line = self.player, pen.within(x, pen.height - 1, pen.width - x - 2)
        draw_timeline(self.desk, line, player.index, len(self.run), marks, player.status(), player.go)

    def picture_area(self, pen: Pen, rows_beneath: int = CAPTION_ROWS + 2) -> Pen:
        """The same rectangle at every step, so that nothing jumps."""
        top = 2 if pen.height < 30 else 3
        margin = 1 if pen.width < 100 else 2
        return pen.within(margin, top, pen.width - 2 * margin, pen.height - top - rows_beneath)

    def _draw_code(self, pen: Pen) -> None:
        """Where a large terminal has rows to spare, they show the statement that computed this step."""
        from tui_nlp.screens.lesson.code import draw_code
        from tui_nlp.steps.source import listing

        if anchor := self.player.step.anchor:
            draw_rule(pen, 0, listing(anchor).name, "muted")
            draw_code(pen.within(0, 1), listing(anchor), marking="band.heading")

    def draw(self, pen: Pen) -> None:
        step, look, width = self.player.step, pen.look, min(pen.width - 4, WIDEST_CAPTION)
        if self._viewed != (self.run, self.player.index):
            self._viewed, self.viewports = (self.run, self.player.index), {}
        formula = formula_lines(step.formula, look, pen.width - 4)[:4] if step.formula else []
        narration = look.paragraphs(step.narration, width)[:6]
        rows = max(len(formula) + len(narration), CAPTION_ROWS)
        self.draw_top(pen)
        area = self.picture_area(pen, rows + 2)
        layout = Layout(step.picture, look, self.viewports, self.panel)
        spare = area.height - 1 - layout.root.height(area.width).most if area.height > 2 * CODE_ROWS[-1] else 0
        if (code := min(spare, CODE_ROWS[-1])) in CODE_ROWS:
            self._draw_code(area.within(0, area.height - code))
            area = area.within(0, 0, None, area.height - code - 1)
        layout.draw(area)
        for spot in pen.canvas.spots:
            self.desk.button(pen, spot.x, spot.y, spot.width, partial(self.ask_why, spot))
        y, x = pen.height - 1 - rows, area.x + 1
        for row, line in enumerate(formula):
            pen.put(x, y + row, line, "active.line")
        y += min(max(len(formula), 2), rows - len(narration))
        for row, line in enumerate(narration):
            pen.put(x, y + row, line)
        self.draw_bottom(pen, editing.hotkeys(self))
