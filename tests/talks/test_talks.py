"""The talk file, playing it, adding to it, and its handout."""

import re
from pathlib import Path

import pytest

from tests.screen import Pty, Seat
from tests.support import command, problem_of
from tui_nlp.drawing.text import Look
from tui_nlp.errors import InputError
from tui_nlp.language import LANGUAGES, Bilingual, render
from tui_nlp.screens.talk.playing import play
from tui_nlp.screens.vote.page import VotePage
from tui_nlp.talks.handout import handout
from tui_nlp.talks.talk import Stop, add_stop, read_talk

# As the first release wrote it. Every later one must open it.
VERSION_1 = """\
# Week 3
version = 1
title = "Tagging"

[[stop]]
problem = "ice.toml"
step = 3
caption = { en = "Only the best way in <b>[/]</b> 100%", zh = "只留最佳来路" }
note = "Breathe."

[[stop]]
step = 8
vote = "Back to where?"

[[stop]]
view = "compare"

[stop.problem]
lesson = "parse"
words = ["book", "me", "the", "morning", "flight"]
heads = [0, 1, 5, 5, 1]
forks = [{ step = 3, change = "action", value = "SHIFT" }]
"""
STOP = '[[stop]]\nproblem = { lesson = "viterbi" }\n'


@pytest.fixture
def week3(tmp_path):
    (tmp_path / "ice.toml").write_text('lesson = "viterbi"\nexample = "ice-cream"\n')
    (tmp_path / "week3.toml").write_text(VERSION_1, "utf-8")
    return tmp_path / "week3.toml"


async def playing(path, **options):
    seat = Seat(**options)
    play(seat.desk, read_talk(path))
    await seat.sees("1/")
    return seat


async def test_a_clicker_moves_through_stops_votes_and_views(week3):
    seat = await playing(week3)
    await seat.sees("step 3 of 10")
    assert "1/3  Only the best way in <b>[/]</b> 100%" in seat.text
    assert "Breathe" not in seat.text
    assert "Note: Breathe." in await seat.press("N")
    assert "Breathe" not in "".join(seat.desk.public_frame(80, 24, Look()).text())
    assert "只留最佳来路" in await seat.press("N L")
    assert "first stop" in await seat.press("L pageup")
    assert "step 5 of 10" in await seat.press("]")
    assert "Back to where?" in await seat.press("pagedown")
    assert "leads back" not in seat.text
    assert re.search(r"2 COLD +✓", await seat.press("pagedown"))
    assert "leads back to COLD" in await seat.press("pagedown")
    assert "First divergence" in await seat.press("pagedown")
    assert "last stop" in await seat.press("pagedown")
    assert "forked" in await seat.press("pageup 1")
    assert "step 3 of 10" in await seat.press("S 1")


async def test_one_key_adds_the_screen_and_keeps_the_file_as_written(week3):
    seat = await playing(week3)
    assert "stop 4 of week3.toml" in await seat.press("right 2 c A")
    await seat.press("escape ctrl+t")
    await seat.type('A "quoted" 说明')
    assert week3.read_text("utf-8").startswith(VERSION_1)
    *_, compared, captioned = read_talk(week3).stops
    assert (compared.view, compared.problem.step, compared.problem.forks[0].change) == ("compare", 4, "forbid")
    assert (captioned.view, captioned.caption) == ("", 'A "quoted" 说明')
    assert "4/5" in await seat.press("S 4")
    assert "Original" in seat.text


async def test_the_first_addition_asks_for_a_file_and_overwrites_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("talk.toml").write_text('lesson = "bpe"\n')
    Path("corpus.txt").write_text("banana bandana")
    Path("talks").mkdir()
    seat = Seat("bpe", train="corpus.txt", merges=3)
    assert "is not a talk" in await seat.press("right A enter")
    assert Path("talk.toml").read_text() == 'lesson = "bpe"\n'
    await seat.press("tab tab")
    await seat.type("talks/new")
    await seat.press("right A")
    assert [stop.problem.step for stop in read_talk(Path("talks/new.toml")).stops] == [1, 2]
    assert 'train = "../corpus.txt"' in Path("talks/new.toml").read_text()
    await seat.press("o")
    assert "1/2  new" in await seat.type("talks/new.toml")


def test_a_failed_addition_leaves_the_talk_whole(week3, tmp_path):
    with pytest.raises(InputError, match="caption can have up to"):
        add_stop(week3, Stop(problem_of("viterbi"), "long " * 100))
    assert week3.read_text("utf-8") == VERSION_1
    (tmp_path / "inline.toml").write_text('stop = [{ problem = { lesson = "bpe" } }]')
    with pytest.raises(InputError, match="none can be added"):
        add_stop(tmp_path / "inline.toml", Stop(problem_of("viterbi")))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("version = 2\nslides = 1\n" + STOP, "newer tui-nlp"),
        ('title = "Empty"', "at least one stop"),
        ('[stop]\ncaption = "x"', r"\[\[stop\]\]"),
        (STOP.replace("[stop]", "[stops]"), "no key stops"),
        ("[[stop]]\nstep = 1", "stop 1: it needs a problem"),
        (STOP + STOP + 'notes = "x"', "stop 2: there is no key notes"),
        (STOP + 'step = "last"', "stop 1: step"),
        (STOP + 'caption = { fr = "x" }', "no key fr"),
        (STOP + "caption = [1]", "stop 1: caption"),
        (STOP + 'view = "compare"', "needs a problem with forks"),
        ('[[stop]]\nproblem = "missing.toml"', r"stop 1: .*missing\.toml"),
        ('[[stop]]\nproblem = { lesson = "bpe", save = "x" }', "stop 1: .*save"),
        (STOP * 501, "up to 500 stops"),
    ],
    ids=range(13),
)
def test_a_bad_talk_is_refused_with_its_place(tmp_path, text, message):
    (tmp_path / "bad.toml").write_text(text)
    with pytest.raises(InputError, match=rf"bad\.toml: .*{message}"):
        read_talk(tmp_path / "bad.toml")


def test_a_talk_is_read_however_it_was_saved(week3):
    clean = read_talk(week3)
    typed = VERSION_1.replace("caption", "Caption").replace("[[stop]]", "[[Stop]]").replace("[stop.", "[Stop.")
    week3.write_bytes(typed.replace("\n", "\r\n").encode("utf-16"))
    assert read_talk(week3) == clean


@pytest.mark.parametrize("form", ["text", "markdown", "latex", "html"])
def test_a_handout_has_captions_as_text_and_no_notes(week3, form):
    talk = read_talk(week3)
    written = "".join(handout(talk, form, Look()))
    assert all(text in written for text in ("Tagging", "Only the best way in", "Back to where?", "0.0384"))
    assert "Breathe" not in written
    assert form == "text" or not re.search(r"(?<!\\)<b>\[", written)
    assert "Breathe" in "".join(handout(talk, form, Look(), notes=True))
    assert "只留最佳来路" in "".join(handout(talk, form, Look("zh")))


def test_open_prints_and_plays_a_talk(week3):
    one = command("open", week3, "--print", "markdown", "--step", 2).stdout
    assert re.findall("^#+ .*", one, re.M) == ["# Tagging", "## 2. Viterbi · ice cream"]
    assert "stops 1 to 3" in command("open", week3, "--step", 4).stderr
    week3.write_text(STOP + "step = 99")
    assert "stop 1: there is no step 99" in command("open", week3).stderr
    with Pty("open", "tour", "--step", 5) as app:
        app.sees("5/14")
        app.press("pageup")
        app.sees("4/14")
        app.press("q")
        assert app.exit_status() == 0


async def test_the_shipped_talk_plays_through_in_both_languages():
    tour = read_talk(Path("tour"))
    assert {stop.problem.lesson.card.name for stop in tour.stops} == {"bpe", "viterbi", "parse", "word2vec"}
    assert tour.path is None
    seat = await playing(Path("tour"))
    for position, stop in enumerate(tour.stops):
        assert all(isinstance(text, Bilingual) for text in (stop.caption, stop.note) if text)
        seat.desk.fixtures[0].go(position)
        await seat.sees(f" {position + 1}/")
        player = seat.desk.pages[1].player
        while player.target is not None:
            player.tick(seat.desk.redraw)
        await seat.press("N")
        assert stop.problem.step is None or player.index == stop.problem.step % len(player.run)
        assert isinstance(seat.desk.page, VotePage) == (stop.vote is not None)
        for language in LANGUAGES:
            assert render(stop.caption, language) in seat.desk.public_frame(80, 24, Look(language)).text()[-2]
