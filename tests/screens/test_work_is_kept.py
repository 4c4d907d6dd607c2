"""What the reader typed or forked survives a stray key."""

from tests.screen import Seat
from tests.support import command


async def test_forks_that_a_change_of_input_drops_can_be_brought_back():
    seat = Seat("parse", text="I saw the man")
    assert "Press u" in await seat.press("1 1 2 a")
    assert "3 forks" in await seat.press("a u")
    assert "arc-standard" in seat.text


def test_the_command_says_when_options_drop_a_problems_forks():
    assert "forks" in command("parse", "--example", "fatal-shift", "--system", "swap", "--result").stderr
    assert not command("parse", "--example", "fatal-shift", "--side-by-side", "--result").stderr


async def test_an_unfinished_edit_outlasts_hotkeys():
    seat = Seat("viterbi")
    await seat.press("e")
    seat.desk.paste("1 2 2 1")
    screen = await seat.press("escape n m e")
    assert all(text in screen for text in ("1 2 2 1", "[yes]", "[forward]"))
    await seat.press("enter")
    assert seat.desk.page.run.result()["observations"] == ["1", "2", "2", "1"]


async def test_typed_work_outlasts_escape_and_another_example():
    seat = Seat("viterbi")
    await seat.press("C tab tab")
    seat.desk.paste("HOT COLD HOT")
    assert "Right: 3 of 3" in await seat.press("escape C enter")
    await seat.press("escape x 6 x" + " down" * 30 + " enter")
    assert "Right: 3 of 3" in await seat.press("C")


async def test_work_is_marked_without_the_forks_tried_on_screen():
    seat = Seat("parse")
    await seat.press("right right 1 C")
    assert "Right: 10 of 10" in await seat.type("SH SH RA SH SH SH LA LA RA RA")


async def test_work_is_marked_with_the_problems_own_forks():
    seat = Seat("parse", force="3:SHIFT", answer={"uas": 0.8})
    screen = await seat.press("C")
    assert "Right: 1 of 1" in screen
    assert "has 1 fork" in screen
