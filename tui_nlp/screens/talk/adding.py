"""Adding the screen to a talk."""

from __future__ import annotations

from pathlib import Path

from tui_nlp.screens.desk import Desk
from tui_nlp.screens.dialogs.form import Field, Form, destination
from tui_nlp.screens.lesson.compare import ComparePage
from tui_nlp.screens.lesson.source import SourcePage
from tui_nlp.screens.lesson.why import WhyPage
from tui_nlp.screens.talk import say
from tui_nlp.screens.talk.playing import playing_on
from tui_nlp.screens.vote.page import VotePage, lesson_on
from tui_nlp.talks.talk import Stop, add_stop

VIEWS = {WhyPage: "why", ComparePage: "compare", SourcePage: "source"}


def add_screen(desk: Desk, captioned: bool) -> None:
    """Add a stop at once, if the talk's file is known and no caption is wanted; otherwise ask first."""
    lesson = lesson_on(desk)
    if lesson is None:
        desk.warn(say("add.nothing"))
        return
    above = desk.pages[desk.pages.index(lesson) + 1 :]
    view = VIEWS.get(type(above[0]), "") if above else ""
    stop = Stop(lesson.here(), vote="" if isinstance(desk.page, VotePage) else None, view=view)
    if desk.talk_file and not captioned:
        _add(desk, desk.talk_file, stop)
        return

    def submit(form: Form) -> None:
        caption, note, name = (field.text.strip() for field in form.fields)
        _add(desk, destination(name, ".toml"), stop._replace(caption=caption, note=note))
        form.close()

    fields = [
        Field(say("add.caption"), "", say("add.caption_about")),
        Field(say("add.note"), "", say("add.note_about"), multiline=True),
        Field(say("add.file"), str(desk.talk_file or "talk.toml"), say("add.file_about")),
    ]
    desk.open(Form(desk, say("add.title"), fields, submit))


def _add(desk: Desk, path: Path, stop: Stop) -> None:
    talk = add_stop(path, stop)
    desk.talk_file = talk.path
    if (playing := playing_on(desk)) and playing.talk.path == talk.path:
        playing.talk, playing.position = talk, min(playing.position, len(talk.stops) - 1)
    desk.tell(say("add.done", number=len(talk.stops), file=path.name))
