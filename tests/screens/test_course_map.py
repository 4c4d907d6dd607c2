"""The map, continuing, reviews and the glossary, by pressing keys."""

import random
import subprocess
import sys
import time

import pytest

from tests.screen import Pty, Seat
from tests.support import ROOT, problem_of
from tui_nlp import lessons
from tui_nlp.drawing.text import Look
from tui_nlp.language import Bilingual
from tui_nlp.practice.glossary import glossary
from tui_nlp.practice.progress.store import Progress
from tui_nlp.practice.review import review_of
from tui_nlp.screens.course.preview import PREVIEWS
from tui_nlp.screens.home import home_of, open_lesson, open_review, show_run
from tui_nlp.screens.lesson.page import LessonPage


@pytest.fixture
def launch(tmp_path):
    """Start the app again, as the same user."""
    seats = []

    def start(**options):
        if seats:
            seats[-1].desk.progress.save()
        seat = Seat(**options)
        seat.desk.progress, seat.desk.pages = Progress(tmp_path / "progress.json"), []
        home_of(seat.desk)
        seats.append(seat)
        return seat

    yield start
    seats[-1].desk.progress.save()


def show(seat, lesson, **options):
    problem = problem_of(lesson, **options)
    show_run(seat.desk, problem, problem.run())


def selected_row(seat):
    return next(line for line in seat.text.splitlines() if line.startswith(" ▸"))[:32]


async def test_continue_returns_to_the_input_the_fork_and_the_step(launch):
    seat = launch()
    show(seat, "bpe", word_counts={"hat": 5, "hats": 2, "cat": 4}, merges=4)
    left = await seat.press("right 2 right")
    assert "forked" in left
    seat = launch()
    assert "Continue ▸ Byte-pair encoding · your own input · step 2 · 1 fork" in seat.text
    assert await seat.press("down c") == left
    assert "forked" not in await seat.press("escape n")
    seat = launch()
    show(seat, "bpe")
    assert "Your own input" in await seat.press("x pagedown pagedown")
    assert await seat.press("enter") == left


async def test_each_lesson_keeps_its_place_and_its_marks(launch):
    seat = launch()
    show(seat, "bpe")
    await seat.press("right right escape")
    assert "●··" in selected_row(seat)
    show(seat, "viterbi")
    await seat.press("end escape")
    assert "●●·" in selected_row(seat)
    seat.desk.progress.practised("viterbi", 4, 4, 2)
    seat = launch()
    assert "Viterbi" in selected_row(seat)
    assert "●●●" in selected_row(seat)
    assert "1 problem, 4 of 4 right, level 2 passed" in seat.text
    open_lesson(seat.desk, "bpe")
    await seat.sees("step 2 of")


async def test_a_place_whose_file_has_gone_is_explained_and_kept(launch, tmp_path):
    (tmp_path / "mine.txt").write_text("hat hat cat")
    show(launch(), "bpe", train=str(tmp_path / "mine.txt"))
    (tmp_path / "mine.txt").unlink()
    seat = launch()
    assert "mine.txt" in "".join((await seat.press("c")).replace("│", "").split())  # a long path wraps
    assert "your own input" in await seat.press("escape")
    assert "step 0 of" in await seat.press("n")


async def test_prerequisites_are_marked_and_a_guest_has_no_progress():
    seat = Seat()
    home_of(seat.desk).outline.select(lessons.card("segment"))
    assert "‹Viterbi›" in seat.text
    assert "Builds on: Viterbi" in seat.text
    assert "···" not in selected_row(seat)


@pytest.mark.parametrize("card", lessons.course(), ids=lambda card: card.name)
async def test_every_lesson_gets_a_preview(card):
    seat = Seat()
    home = home_of(seat.desk)
    home.outline.select(card)
    while (delay := home.tick()) is not None:
        time.sleep(delay)
    assert card.name in PREVIEWS.made
    for seat.size in ((80, 24), (140, 40)):
        assert sum(bool(line.replace("┃", "│").partition("│")[2].strip(" │")) for line in seat.text.splitlines()) >= 6
    seat.desk.look = Look("en", ascii=True)
    assert all(character.isascii() or ord(character) > 0x2E80 for character in seat.text)


async def test_a_long_course_scrolls_with_its_chapter_in_view(monkeypatch):
    chapters, model = list(lessons.chapters()), lessons.card("bpe")
    cards = [
        model._replace(name=f"l{n}", chapter=chapters[n // 20], title=Bilingual(f"Lesson {n + 1}.", "课"))
        for n in range(40)
    ]
    glossary()  # it is cached, and must be read from the real course
    monkeypatch.setattr(lessons, "course", lambda: cards)
    monkeypatch.setattr(PREVIEWS, "work", lambda card: None)
    seat = Seat()
    for card in cards:
        assert card.title.en in selected_row(seat)
        assert lessons.chapters()[card.chapter].en in seat.text
        await seat.press("down down" if card is cards[19] else "down")
    assert "┃" in seat.text
    for keys, row in [("pageup", "Lesson 21."), ("pageup", "Lesson 1."), ("up", "Glossary"), ("home", "Lesson 1.")]:
        await seat.press(keys)
        assert row in selected_row(seat)


def test_the_first_paint_imports_no_lesson_and_no_numpy(tmp_path):
    progress = Progress(tmp_path / "progress.json")
    progress.visited(problem_of("bpe"), 1, False)
    progress.answered("bpe/first-merge", True)
    progress.save()
    script = f"""
import pathlib, sys, types
from tui_nlp.practice.progress.store import Progress
from tui_nlp.screens.app import Desk, Look
from tui_nlp.screens.home import home_of
desk = Desk(types.SimpleNamespace(leave=None), Look())
desk.progress = Progress(pathlib.Path({str(progress.path)!r}))
home_of(desk)
assert "Continue" in desk.frame(80, 24).text()[1]
print([name for name in sys.modules if name.startswith(("numpy", "filelock", "tui_nlp.lessons."))])"""
    assert subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True) == "[]\n"


async def answer(seat, question):
    if question.answer:
        return await seat.type(str(question.worked()["answer"]))
    return await seat.press(str(question.options().index(question.right) + 1))


async def test_a_review_is_scored_remembered_and_retried(launch):
    seat, (first, *rest) = launch(), review_of("syntax")
    open_review(seat.desk, "syntax")
    assert "✗ The answer is" in await seat.press("ctrl+r")
    for question in rest:
        await seat.press("enter")
        await answer(seat, question)
    assert f"{len(rest)} of {len(rest) + 1} right" in await seat.press("enter")
    assert "question 1 of" in await seat.press("enter")
    await seat.press("escape")
    assert f"{len(rest)}/{len(rest) + 1}" in selected_row(seat)
    seat = launch()
    open_review(seat.desk, "syntax")
    await answer(seat, first)
    assert "whole chapter" in await seat.press("enter")
    assert "question 1 of" in await seat.press("a")
    await seat.press("escape")
    assert f"✓ {len(rest) + 1}/{len(rest) + 1}" in selected_row(seat)


async def test_a_typo_costs_nothing_and_a_question_opens_in_its_lesson_without_taking_its_place(launch):
    seat = launch()
    show(seat, "bpe")
    await seat.press("right escape r")
    seat.desk.page.index = [question.key for question in review_of("words")].index("bpe/first-merge")
    assert "is not a number" in await seat.type("5+2+3+")
    assert "5+2+3+" in await seat.press("escape enter")
    assert "✓ Right: 14" in await seat.type("4")
    assert "hats" in await seat.press("o right right")
    assert "✓ 正确：14" in await seat.press("escape L")
    assert seat.desk.progress.record.places["bpe"].step == 1


async def test_the_glossary_is_searched_in_either_language_and_leads_to_the_lesson():
    seat = Seat()
    assert "隐马尔可夫模型" in await seat.press("/ h m m")
    seat.desk.paste("[/ \x1b")
    assert "No term matches" in await seat.press("down enter")
    await seat.press("ctrl+u")
    assert "step 0 of" in await seat.type("回溯指针")
    assert seat.desk.page.problem.lesson.card.name == "viterbi"
    await seat.press("ctrl+p")
    assert "English and Chinese" in await seat.type("术语表")
    assert "step 0 of" in await seat.press("escape")


async def test_no_key_or_click_breaks_the_course(launch):
    seat, chance = launch(), random.Random(1)
    keys = [
        "up",
        "down",
        "down",
        "pageup",
        "pagedown",
        "home",
        "end",
        "enter",
        "enter",
        "escape",
        "tab",
        "shift+tab",
        "ctrl+r",
        "r",
        "/",
        "a",
        "L",
        "1",
        "2",
        "3",
        "4",
        "猫",
    ]
    for _ in range(400):
        seat.size = chance.choice([(80, 24), (140, 40), (111, 25)])
        await seat.press(chance.choice(keys))
        seat.desk.click(chance.randrange(80), chance.randrange(23))
        if any(isinstance(page, LessonPage) for page in seat.desk.pages):  # lessons have a monkey of their own
            del seat.desk.pages[1:]
    assert seat.desk.progress.record.answers


def test_the_real_app_continues_after_a_kill(tmp_path):
    path = tmp_path / "tui-nlp" / "progress.json"
    if sys.platform != "linux":
        pytest.skip("moves the user's data folder in the way of Linux")
    with Pty("bpe", XDG_DATA_HOME=str(tmp_path)) as app:
        app.sees("step 0 of")
        app.press("right", "right", "right")
        deadline = time.monotonic() + 20
        while not (path.exists() and Progress(path).record.places["bpe"].step == 3):
            assert time.monotonic() < deadline
            app.read()
    with Pty(XDG_DATA_HOME=str(tmp_path), NO_COLOR="1") as app:
        assert "●··" in app.sees("Continue ▸ Byte-pair encoding · step 3")
        app.press("c")
        app.sees("step 3 of")
        app.press("right", "q")
        assert app.exit_status() == 0
    assert Progress(path).record.places["bpe"].step == 4
