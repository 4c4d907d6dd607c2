"""A chapter's review: one question at a time, each explained once it is answered, then the score."""

from __future__ import annotations

from functools import partial

from tui_nlp import lessons
from tui_nlp.drawing.canvas import Pen
from tui_nlp.errors import InputError
from tui_nlp.language import Text
from tui_nlp.practice.arithmetic import LONGEST
from tui_nlp.practice.review import Question, review_of
from tui_nlp.screens.chrome import draw_header, draw_rule
from tui_nlp.screens.course import say
from tui_nlp.screens.course.details import MARKS, WIDEST_PROSE, draw_marks, draw_prose
from tui_nlp.screens.course.outline import record_of
from tui_nlp.screens.desk import Desk
from tui_nlp.screens.dialogs.editor import Editor
from tui_nlp.screens.page import Command, Page


class Attempt:
    """One question in this sitting."""

    def __init__(self, question: Question, right: bool | None = None) -> None:
        self.question, self.options = question, question.options()
        self.editor = Editor(limit=LONGEST)
        self.selected: int | None = 0 if right is None else None  # the option under the cursor, or the one chosen
        self.right = right  # None until it is answered
        self.refusal: Text = ""


class ReviewPage(Page):
    def __init__(self, desk: Desk, chapter: str) -> None:
        """Questions that were right last time stay right; the review opens on the first of the others."""
        super().__init__(desk)
        answers = record_of(desk).answers
        self.chapter = chapter
        self.attempts = [Attempt(question, answers.get(question.key) or None) for question in review_of(chapter)]
        self.index = len(self.attempts)  # one past the last question is the score
        self._go_on()

    @property
    def attempt(self) -> Attempt | None:
        return self.attempts[self.index] if self.index < len(self.attempts) else None

    @property
    def typing(self) -> bool:  # type: ignore[override]
        return bool(self.attempt and self.attempt.right is None and not self.attempt.options)

    def commands(self) -> list[Command]:
        attempt = self.attempt
        if attempt is None:
            missed = not all(attempt.right for attempt in self.attempts)
            own = [Command("enter", say("key.retry"), partial(self._retry, False), say("hint.retry"))] * missed
            own.append(Command("a", say("key.restart"), partial(self._retry, True), say("hint.restart")))
        elif attempt.right is None:
            own = [Command("enter", say("key.answer"), partial(self._answer, attempt), say("hint.answer"))]
            if attempt.options:
                own += [
                    Command("down j", say("key.next_option"), partial(self._move, attempt, 1), say("hint.pick"), "↑ ↓"),
                    Command("up k", "", partial(self._move, attempt, -1)),
                    *(Command(str(n + 1), "", partial(self._choose, attempt, n)) for n in range(len(attempt.options))),
                ]
            own.append(Command("ctrl+r", say("key.reveal"), partial(self._reveal, attempt), say("hint.reveal")))
        else:
            own = [Command("enter space", say("key.go_on"), self._go_on, say("hint.go_on"))]
            if attempt.question.problem is not None:
                own.append(Command("o", say("key.try"), partial(self._step_through, attempt.question), say("hint.try")))
        forwards, backwards = ("", "") if self.typing else (" right", " left")
        return [
            *own,
            Command(f"tab pagedown{forwards}", say("key.next"), lambda: self._go(self.index + 1), say("hint.skip")),
            Command(f"shift+tab pageup{backwards}", "", lambda: self._go(self.index - 1)),
            Command("L", "", self.desk.switch_language),
            Command("escape", say("key.back"), self.close, say("hint.back")),
        ]

    def press(self, key: str) -> bool:
        return bool(self.typing and self.attempt and self.attempt.editor.press(key))

    def paste(self, text: str) -> None:
        if self.typing and self.attempt:
            self.attempt.editor.insert(text)

    def _go(self, index: int) -> None:
        self.index = index % (len(self.attempts) + 1)

    def _go_on(self) -> None:
        """To the next open question, going round to any that were skipped, and then to the score."""
        still_open = [index for index, attempt in enumerate(self.attempts) if attempt.right is None]
        self.index = min(still_open, key=lambda index: index <= self.index, default=len(self.attempts))

    def _retry(self, everything: bool) -> None:
        self.attempts = [old if old.right and not everything else Attempt(old.question) for old in self.attempts]
        self._go_on()

    def _move(self, attempt: Attempt, by: int) -> None:
        attempt.selected = ((attempt.selected or 0) + by) % len(attempt.options)

    def _choose(self, attempt: Attempt, option: int) -> None:
        attempt.selected = option
        self._mark(attempt, attempt.options[option] == attempt.question.right)

    def _answer(self, attempt: Attempt) -> None:
        if attempt.options:
            self._choose(attempt, attempt.selected or 0)
        elif attempt.editor.text.strip():
            try:
                self._mark(attempt, attempt.question.accepts(attempt.editor.text))
            except InputError as error:
                attempt.refusal = error.message

    def _reveal(self, attempt: Attempt) -> None:
        attempt.selected = None
        self._mark(attempt, False)

    def _mark(self, attempt: Attempt, right: bool) -> None:
        attempt.right = right
        if self.desk.progress:
            self.desk.progress.answered(attempt.question.key, right)

    def _step_through(self, question: Question) -> None:
        from tui_nlp.screens.lesson.page import LessonPage

        problem = question.as_problem()
        self.desk.compute(problem.run, lambda run: self.desk.open(LessonPage(self.desk, problem, run)))

    def draw(self, pen: Pen) -> None:
        attempt, count = self.attempt, len(self.attempts)
        details = [lessons.chapters()[self.chapter], attempt.question.card.title if attempt else ""]
        position = say("review.position", index=self.index + 1, count=count) if attempt else ""
        draw_header(pen, say("review.title"), details, position)
        x, y = (pen.width - WIDEST_PROSE) // 2, max((pen.height - 23) // 3, 0) + 2
        sheet = pen.within(x, y, WIDEST_PROSE, pen.height - y - 1)
        self._draw_question(sheet, attempt) if attempt else self._draw_score(sheet)
        self._draw_strip(pen.within(x, pen.height - 1, WIDEST_PROSE))

    def _draw_strip(self, pen: Pen) -> None:
        gap = 3 if 3 * len(self.attempts) <= pen.width else 2
        first = max(self.index + 2 - pen.width // gap, 0)
        draw_marks(pen.within(1, 0), [attempt.right for attempt in self.attempts[first:]], gap)
        for index in range(first, len(self.attempts)):
            self.desk.button(pen, (index - first) * gap, 0, gap, partial(self._go, index))
        if self.attempt:
            pen.put((self.index - first) * gap, 0, f"[{MARKS[self.attempt.right][0]}]", "active")

    def _draw_question(self, pen: Pen, attempt: Attempt) -> None:
        question = attempt.question
        y = draw_prose(pen, 0, question.ask, "heading", 0) + 1
        y = (self._draw_options if attempt.options else self._draw_field)(pen, y, attempt) + 1
        if attempt.right is None:
            return
        verdict = "right" if attempt.right else "wrong"
        if attempt.options:
            title = say(f"review.{verdict}", option=[o == question.right for o in attempt.options].index(True) + 1)
        else:
            title = say(f"review.{verdict}_number", answer=question.worked()["answer"])
        draw_rule(pen, y, title, MARKS[attempt.right][1])
        draw_prose(pen, y + 1, question.explanation(), x=0)

    def _draw_options(self, pen: Pen, y: int, attempt: Attempt) -> int:
        for number, option in enumerate(attempt.options):
            selected = number == attempt.selected
            if attempt.right is None:
                marker, ink = ("▸", "selected") if selected else (" ", "plain")
            elif option == attempt.question.right or selected:
                marker, ink = MARKS[option == attempt.question.right]
            else:
                marker, ink = " ", "muted"
            for row, line in enumerate(pen.look.paragraphs(option, pen.width - 5)):
                pen.fill(y, ink)
                pen.put(0, y, f"{marker} {number + 1}" if row == 0 else "", "accent" if ink == "plain" else ink)
                pen.put(5, y, line, ink)
                if attempt.right is None:
                    self.desk.button(pen, 0, y, pen.width, partial(self._choose, attempt, number))
                y += 1
        return y

    def _draw_field(self, pen: Pen, y: int, attempt: Attempt) -> int:
        if attempt.right is not None and not attempt.editor.text:
            return y - 1
        x = pen.say(0, y, say("review.yours"), "accent") + 2
        caret = attempt.editor.draw(pen.within(x, y, None, 1), attempt.right is None)
        if attempt.right is not None:
            return y + 1
        self.desk.cursor = caret
        return draw_prose(pen, y + 2, attempt.refusal or say("review.how"), "wrong" if attempt.refusal else "muted", 0)

    def _draw_score(self, pen: Pen) -> None:
        right = sum(bool(attempt.right) for attempt in self.attempts)
        pen.say(0, 0, say("review.score", right=right, count=len(self.attempts)), "heading")
        pen.say(0, 1, say("review.all_right" if right == len(self.attempts) else "review.some_missed"), "muted")
        for y, card in enumerate(dict.fromkeys(attempt.question.card for attempt in self.attempts), 3):
            pen.say(0, y, card.title, "plain", 28)
            draw_marks(pen.within(30, y), [attempt.right for attempt in self.attempts if attempt.question.card == card])
