"""The map's right side: what the selected lesson, review or glossary is, and what has been done in it."""

from __future__ import annotations

from collections.abc import Sequence

from tui_nlp import lessons
from tui_nlp.drawing.canvas import Pen
from tui_nlp.language import Text
from tui_nlp.screens.course import say
from tui_nlp.screens.course.outline import Review, Stop, cards_in, draw_stage, record_of, stages
from tui_nlp.screens.course.preview import PREVIEWS
from tui_nlp.screens.desk import Desk
from tui_nlp.steps.lesson import Card

WIDEST_PROSE = 76
MARKS = {True: ("✓", "chosen"), False: ("✗", "wrong"), None: ("·", "pending")}


def draw_details(desk: Desk, pen: Pen, stop: Stop) -> None:
    if isinstance(stop, Card):
        _draw_lesson(desk, pen, stop)
    elif isinstance(stop, Review):
        _draw_review(desk, pen, stop.chapter)
    else:
        _draw_glossary(pen)


def draw_prose(pen: Pen, y: int, text: Text, ink: str = "plain", x: int = 1) -> int:
    """Returns the row after it."""
    lines = pen.look.paragraphs(text, min(pen.width - x, WIDEST_PROSE))
    for row, line in enumerate(lines, y):
        pen.put(x, row, line, ink)
    return y + len(lines)


def draw_marks(pen: Pen, marks: Sequence[bool | None], gap: int = 2) -> None:
    for position, mark in enumerate(marks):
        pen.put(position * gap, 0, *MARKS[mark])


def _draw_lesson(desk: Desk, pen: Pen, card: Card) -> None:
    record, roomy = record_of(desk), pen.width > WIDEST_PROSE
    y = draw_prose(pen, 0, card.question, "heading")
    if roomy:
        pen.say_right(0, f"tui-nlp {card.name}", "muted")
    if card.needs:
        x = pen.say(1, y, say("map.needs"), "muted")
        for name in card.needs:
            x = pen.say(x, y, lessons.card(name).title, "read")
            x = pen.put(x, y, " ✓" * stages(record, name)["finished"], "chosen") + 2
    else:
        pen.say(1, y, say("map.needs_nothing"), "muted")
    if desk.progress and card.name not in record.lessons:
        y += 1
        pen.say(1, y, say("stage.not_opened"), "muted")
    elif desk.progress:
        y, x = y + 1, 1
        for stage, done in stages(record, card.name).items():
            label = say(f"stage.{stage}" if done else f"stage.not_{stage}")
            x = pen.say(draw_stage(pen, x, y, done) + 1, y, label, "plain" if done else "muted") + 2
        if (work := record.lessons.get(card.name)) and work.problems:
            tally = say("stage.tally", problems=work.problems, right=work.right, asked=work.asked)
            level = (say("stage.level", level=work.level),) if work.level else ()
            y, x = (y, x) if roomy else (y + 1, 1)
            pen.say(x, y, (tally, *level), "muted")
    PREVIEWS.draw(pen.within(0, y + 2), card)


def _draw_review(desk: Desk, pen: Pen, chapter: str) -> None:
    from tui_nlp.practice.review import questions_of, review_of

    questions, answers = review_of(chapter), record_of(desk).answers
    sums = sum(bool(question.answer) for question in questions)
    y = draw_prose(pen, 0, say("review.of", chapter=lessons.chapters()[chapter]), "heading")
    y = draw_prose(pen, y, say("review.about", sums=sums, judgements=len(questions) - sums), "muted") + 1
    for card in filter(questions_of, cards_in(chapter)):
        pen.say(1, y, card.title, "plain", 24)
        draw_marks(pen.within(26, y), [answers.get(question.key) for question in questions_of(card)])
        y += 1
    coming = next((question for question in questions if not answers.get(question.key)), None)
    if coming and y + 3 + len(pen.look.paragraphs(coming.ask, min(pen.width - 1, WIDEST_PROSE))) <= pen.height:
        pen.say(1, y + 1, say("review.sample"), "accent")
        draw_prose(pen, y + 2, coming.ask)


def _draw_glossary(pen: Pen) -> None:
    from tui_nlp.practice.glossary import glossary

    terms = glossary()
    y = draw_prose(pen, 0, say("glossary.heading"), "heading")
    y = draw_prose(pen, y, say("glossary.about", count=len(terms)), "muted") + 1
    for row, term in enumerate(terms[:: len(terms) // max(pen.height - y, 1) + 1], y):
        pen.say(1, row, term.name.en, "plain", 26)
        pen.say(29, row, term.name.zh, "muted")
