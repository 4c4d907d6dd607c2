"""The course map, and the ways from it into a lesson, a review and the glossary."""

from __future__ import annotations

import copy
from functools import partial
from typing import Self

from tui_nlp import lessons
from tui_nlp.drawing.canvas import Pen
from tui_nlp.errors import InputError
from tui_nlp.language import Text
from tui_nlp.screens import course, say
from tui_nlp.screens.chrome import draw_header
from tui_nlp.screens.course.details import draw_details
from tui_nlp.screens.course.outline import Outline, Review, record_of, reviewed_chapters
from tui_nlp.screens.course.preview import PREVIEWS
from tui_nlp.screens.desk import Desk
from tui_nlp.screens.page import Command, Page
from tui_nlp.steps.lesson import Card
from tui_nlp.steps.problem import Problem
from tui_nlp.steps.problem_file import example_problem
from tui_nlp.steps.run import Run

LIST_WIDTH, WIDE_LIST_WIDTH = 32, 38


class Home(Page):
    shows_trouble = True  # with the progress file; not to a class, since it names the file

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.latest: Card | None = None  # the lesson opened since the map was last shown
        self._outline: Outline | None = None
        self.visited: dict[str, Page] = {}  # a lesson is found again as it was left
        self.reviews: dict[str, Page] = {}  # and so is a review
        self._awaited: Card | None = None  # the lesson that was drawn without its preview

    @property
    def outline(self) -> Outline:
        """Made when the map is first shown, so that a lesson opened by name reads no other lesson's card."""
        if self._outline is None:
            self._outline, self.latest = Outline(self.desk, self._open), self.latest or self.last
        if self.latest:
            self._outline.select(self.latest)
            self.latest = None
        return self._outline

    @property
    def last(self) -> Card | None:
        """The lesson to continue."""
        record = record_of(self.desk)
        name = record.last if record.last in record.places else ""
        return next((card for card in lessons.course() if card.name == name), None)

    def commands(self) -> list[Command]:
        desk, outline, stop, word = self.desk, self.outline, self.outline.selected, course.say
        begun = isinstance(stop, Card) and (stop.name in self.visited or stop.name in record_of(desk).places)
        commands = [
            Command("down j", word("key.down"), partial(outline.move, 1), word("hint.move"), "↑ ↓"),
            Command("up k", word("key.up"), partial(outline.move, -1)),
            Command("pagedown", word("key.next_chapter"), partial(outline.move_by_chapter, 1)),
            Command("pageup", word("key.previous_chapter"), partial(outline.move_by_chapter, -1)),
            Command("home g", word("key.first"), partial(outline.select, outline.stops[0])),
            Command("end G", word("key.last"), partial(outline.select, outline.stops[-1])),
            Command("enter right l", word("key.open"), self._open, word("hint.resume" if begun else "hint.open")),
            Command("L", "", desk.switch_language, say("hint.language")),
            Command("/", word("glossary.title"), partial(open_glossary, desk), word("hint.glossary")),
        ]
        if last := self.last:
            commands.append(Command("c", word("key.continue"), partial(open_lesson, desk, last.name)))
        if isinstance(stop, Card):
            afresh = partial(_start_afresh, desk, stop.name)
            commands.append(Command("n", word("key.afresh"), afresh, word("hint.afresh") if begun else ""))
        if isinstance(stop, Card | Review) and Review(stop.chapter) in outline.stops:
            commands.append(Command("r", word("key.review"), partial(open_review, desk, stop.chapter)))
        if desk.origin.folder:
            commands.append(Command("o", say("command.open"), self._open_file, say("hint.file")))
        return commands

    def _open(self) -> None:
        stop = self.outline.selected
        if isinstance(stop, Card):
            open_lesson(self.desk, stop.name)
        elif isinstance(stop, Review):
            open_review(self.desk, stop.chapter)
        else:
            open_glossary(self.desk)

    def _open_file(self) -> None:
        from tui_nlp.screens.dialogs.opening import FileChooser

        self.desk.open(FileChooser(self.desk, None))

    def tick(self) -> float | None:
        """Make the preview after the map has been shown, so that moving through the list never waits for one."""
        stop = self.outline.selected
        if isinstance(stop, Card) and stop.name not in PREVIEWS.made:
            return PREVIEWS.work(stop)
        if self._awaited == stop:
            self.desk.redraw()
        return None

    def twin(self) -> Self:
        twin = copy.copy(self)
        twin._outline, twin.latest, twin.shows_trouble = copy.copy(self.outline), None, False
        return twin

    def draw(self, pen: Pen) -> None:
        record, cards, stop = record_of(self.desk), lessons.course(), self.outline.selected
        self._awaited = stop if isinstance(stop, Card) and stop.name not in PREVIEWS.made else None
        done = sum(record.lessons[card.name].finished for card in cards if card.name in record.lessons)
        tally = course.say("map.tally", done=done, count=len(cards)) if done else ""
        draw_header(pen, "tui-nlp", [say("home.tagline")], tally)
        y = 1
        if self.shows_trouble and self.desk.progress and self.desk.progress.trouble:
            for line in pen.look.paragraphs(self.desk.progress.trouble, pen.width - 4)[:2]:
                pen.put(2, y, line, "at_risk")
                y += 1
        if last := self.last:
            y += pen.height >= 30
            self._draw_continue(pen.within(2, y, pen.width - 4, 1), last)
            y += 1
        width = WIDE_LIST_WIDTH if pen.width >= 110 else LIST_WIDTH
        body = pen.within(1, y + 1, pen.width - 2, pen.height - y - 2)
        self.outline.draw(body.within(0, 0, width))
        draw_details(self.desk, body.within(width + (pen.width >= 110), 0), stop)

    def _draw_continue(self, pen: Pen, card: Card) -> None:
        place = record_of(self.desk).places[card.name]
        forks = place.problem.get("forks")
        details: list[Text] = [] if place.example else [course.say("map.own_input")]
        details.append(course.say("map.step", step=place.step))
        details += [course.say("map.forks", count=len(forks))] if isinstance(forks, list) else []
        x = pen.say(pen.put(0, 0, "c ", "accent"), 0, course.say("map.continue"), "heading")
        x = pen.say(pen.put(x, 0, " ▸ ", "accent"), 0, card.title)
        for detail in details:
            x = pen.say(pen.put(x, 0, " · ", "muted"), 0, detail, "muted")
        self.desk.button(pen, 0, 0, x, partial(open_lesson, self.desk, card.name))


def home_of(desk: Desk) -> Home:
    if not desk.pages:
        desk.open(Home(desk))
    assert isinstance(desk.pages[0], Home)
    return desk.pages[0]


def open_lesson(desk: Desk, name: str) -> None:
    """Return to a lesson as it was left, today or on another day, or start it on its first example."""
    home, progress = home_of(desk), desk.progress
    if name in home.visited:
        home.outline.select(lessons.card(name))
        desk.pages[1:] = [home.visited[name]]
    elif progress and name in progress.record.places:

        def reopen() -> tuple[Problem, Run]:
            problem = progress.left_off(name)
            return problem, problem.run()

        def explain(error: InputError) -> None:
            home.outline.select(lessons.card(name))
            desk.show_error(InputError(course.say("map.lost", reason=error.message)))

        desk.compute(reopen, lambda opened: show_run(desk, *opened), explain)
    else:
        _start_afresh(desk, name)


def _start_afresh(desk: Desk, name: str) -> None:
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
        page.own_input = desk.progress.own_input(card.name) if desk.progress else None
    home.latest = card
    desk.pages[1:] = [page]
    page.note_progress()
    page.greet()


def open_review(desk: Desk, chapter: str) -> None:
    from tui_nlp.screens.course.review import ReviewPage

    home = home_of(desk)
    if chapter not in home.reviews:
        home.reviews[chapter] = ReviewPage(desk, chapter)
    home.outline.select(Review(chapter))
    desk.pages[1:] = [home.reviews[chapter]]


def open_glossary(desk: Desk) -> None:
    from tui_nlp.screens.course.glossary import GlossaryPage

    desk.open(GlossaryPage(desk, partial(open_lesson, desk)))


def course_commands(desk: Desk) -> list[Command]:
    """What the palette offers on every page, besides the lessons."""
    reviews = [
        Command("", course.say("review.of", chapter=lessons.chapters()[chapter]), partial(open_review, desk, chapter))
        for chapter in reviewed_chapters()
    ]
    glossary = Command("", course.say("glossary.title"), partial(open_glossary, desk))
    return reviews if isinstance(desk.page, Home) else [glossary, *reviews]  # the map has a key for the glossary
