"""The lessons: a folder each, found by its `lesson.toml` and imported only when it is opened."""

from __future__ import annotations

import importlib
import tomllib
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from tui_nlp.errors import InputError
from tui_nlp.language import Bilingual
from tui_nlp.steps import say
from tui_nlp.steps.lesson import Card, Lesson

if TYPE_CHECKING:
    from tui_nlp.steps.homework import Homework
    from tui_nlp.steps.problem import Problem

FOLDER = Path(__file__).parent


@cache
def chapters() -> dict[str, Bilingual]:
    """Chapter titles, in the order of the course."""
    table = tomllib.loads((FOLDER / "chapters.toml").read_text("utf-8"))
    return {name: Bilingual(**title) for name, title in table.items()}


def names() -> list[str]:
    return sorted(path.parent.name.replace("_", "-") for path in FOLDER.glob("*/lesson.toml"))


@cache
def card(name: str) -> Card:
    """A lesson's card, by the lesson's name or that of its package."""
    name = name.rpartition(".")[2].replace("_", "-")
    folder = FOLDER / name.replace("-", "_")
    table = tomllib.loads((folder / "lesson.toml").read_text("utf-8"))
    texts = {key: Bilingual(**table.pop(key)) for key in ("title", "question")}
    lists = {key: tuple(table.pop(key, ())) for key in ("examples", "experiments", "needs")}
    return Card(name, folder, **table, **texts, **lists)  # type: ignore[arg-type]


@cache
def course() -> list[Card]:
    """Every card, in the order of the course."""
    order = list(chapters())
    return sorted(map(card, names()), key=lambda found: (order.index(found.chapter), found.order))


def find_lesson(name: str) -> Lesson:
    wanted = name.strip().lower().replace("_", "-")
    if wanted not in names():
        raise InputError(say("no_lesson", name=name, names=tuple(names())))
    return importlib.import_module(f"{__name__}.{wanted.replace('-', '_')}.lesson").LESSON


def problem_of(lesson: str, /, **options: object) -> Problem:
    """A problem from the keys of a problem file, for a script or a notebook."""
    from tui_nlp.steps.kinds import Origin
    from tui_nlp.steps.problem_file import problem_from_table

    keys = {name: str(value) if isinstance(value, Path) else value for name, value in options.items()}
    return problem_from_table({"lesson": lesson, **keys}, find_lesson, Origin())


def find_homework(lesson: Lesson) -> Homework:
    return importlib.import_module(f"{lesson.say.package}.practice.homework").HOMEWORK
