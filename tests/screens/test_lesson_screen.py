"""The lesson screen and its pages, driven by keys."""

import threading
import tomllib

import pytest

from tests.screen import Seat
from tests.support import command

MARKUP = "[/ [MASK] \x1b[2J <b> a|b"


async def test_stepping_jumping_and_phases():
    seat = Seat("viterbi")
    assert "step 2 of" in await seat.press("right l")
    assert "step 1 of" in await seat.press("left")
    assert "step 3 of" in await seat.press("pagedown")
    assert "step 10 of 10" in await seat.press("end right")
    assert "step 0 of" in await seat.press("g h")
    await seat.press(":")
    assert "out of range" in await seat.type("99")
    await seat.press("ctrl+u")
    assert "step 4 of" in await seat.type("4")


async def test_play_runs_to_the_end_and_stops():
    seat = Seat("viterbi")
    await seat.press("+ + + + + + space")
    await seat.sees("step 10 of 10")
    assert not seat.desk.page.player.playing


async def test_language_switches_live_and_keeps_the_step():
    seat = Seat("viterbi")
    assert "第 2 / 10 步" in await seat.press("right right L")
    assert "step 2 of 10" in await seat.press("L")


async def test_a_small_window_gets_a_polite_message_and_loses_nothing():
    seat = Seat("viterbi")
    await seat.press("right")
    seat.size = (50, 10)
    assert "at least 80×24" in seat.text
    seat.size = (80, 24)
    assert "step 1 of" in seat.text


async def test_forks_stack_and_undo():
    seat = Seat("parse", example="book-me")
    listed = await seat.press("right right f")
    assert all(action in listed for action in ("SHIFT", "LEFT-ARC", "RIGHT-ARC"))
    assert "forked at step 3" in await seat.press("1")
    assert "2 forks" in await seat.press("2")
    assert "forked at step 3" in await seat.press("u")
    assert "forked" not in await seat.press("u")
    assert "no fork to undo" in await seat.press("u")


async def test_an_illegal_move_says_why_and_changes_nothing():
    seat = Seat("parse")
    screen = await seat.press("right 2")
    assert "✗ LEFT-ARC" in screen
    assert "step 1 of" in screen


async def test_compare_opens_at_the_first_divergence():
    seat = Seat("bpe")
    assert "nothing to compare" in await seat.press("c")
    screen = await seat.press("right 2 right right c")
    assert all(text in screen for text in ("Original", "Fork", "First divergence", "step 1 of"))
    assert "Apart since step 1" in await seat.press("right")


async def test_why_follows_operands_to_a_given_number_which_can_be_changed():
    seat = Seat("viterbi")
    assert "δ₁(HOT) = π(HOT) × B(HOT, 3)" in await seat.press("right w")
    assert "δ₁(HOT) ▸ π(HOT)" in await seat.press("enter")
    await seat.press("f")
    assert "0.1 × 0.4 = 0.04" in await seat.type("1/10")


async def test_why_moves_its_cursor_and_comes_back():
    seat = Seat("viterbi")
    assert "─ δ₁(HOT) ─" in await seat.press("right right w up")
    assert "Why this number?" not in await seat.press("enter escape escape")


async def test_source_marks_the_statement_and_shows_real_variables():
    seat = Seat("bpe")
    screen = await seat.press("right s")
    assert "tui_nlp.engines.words.bpe.train" in screen
    assert "pairs.merge(best)" in next(line for line in screen.split("\n") if line.startswith(" ▸"))
    await seat.sees("'er'")


async def test_the_edit_form_keeps_what_was_typed_when_it_refuses():
    seat = Seat("bpe")
    await seat.press("e tab")
    screen = await seat.type("aaaa:3 oops")
    assert "“oops” has no count" in screen
    assert "aaaa:3 oops" in await seat.press("escape e")
    assert "aaaa" in await seat.type(":2")
    assert "Input and parameters" not in seat.text


async def test_own_input_survives_an_example_and_the_course_map():
    seat = Seat("bpe", word_counts={"zigzag": 3})
    assert "zigzag" not in await seat.press("x 1")
    assert "zigzag" in await seat.press("x pagedown pagedown enter")
    assert "step 1 of" in await seat.press("right escape enter")


async def test_markup_and_escapes_are_shown_as_typed():
    seat = Seat("parse")
    await seat.press("e")
    seat.desk.paste(MARKUP)
    assert MARKUP.replace("\x1b", "␛") in seat.text
    assert "\x1b" not in await seat.press("enter right")


async def test_help_and_palette_list_the_commands():
    seat = Seat("viterbi")
    assert "Undo the fork" in await seat.press("?")
    await seat.press("escape ctrl+p")
    assert "step 10 of 10" in await seat.type("last step")


async def test_save_asks_before_overwriting_and_open_returns_to_the_same_screen(tmp_path):
    seat, path = Seat("parse", example="book-me"), tmp_path / "work.toml"
    before = await seat.press("right right 1 right")
    path.write_text("precious")
    await seat.press("ctrl+s")
    assert "exists already" in await seat.type(str(path))
    await seat.press("enter")
    assert path.read_text() == "precious"
    assert "Saved" in await seat.press("enter 2")
    assert tomllib.loads(path.read_text("utf-8"))["step"] == 4

    other = Seat()
    await other.press("o")
    after = await other.type(str(path))
    assert after.split("\n")[1:] == before.split("\n")[1:]
    assert command("open", path, "--result").returncode == 0


@pytest.mark.parametrize(("ending", "opening"), [(".md", "# "), (".tex", "\\documentclass"), (".json", "{")])
async def test_the_ending_chooses_the_export(tmp_path, ending, opening):
    seat = Seat("viterbi")
    await seat.press("ctrl+s")
    await seat.type(str(tmp_path / f"run{ending}"))
    assert opening in (tmp_path / f"run{ending}").read_text("utf-8")[:400]


async def test_saving_never_overwrites_an_input(tmp_path):
    corpus = tmp_path / "corpus.txt"
    corpus.write_text("low lower lowest\n")
    seat = Seat("bpe", train=str(corpus))
    await seat.press("ctrl+s")
    await seat.type(str(corpus))
    assert corpus.read_text() == "low lower lowest\n"
    assert "overwritten" in seat.text


async def test_a_data_file_opens_in_the_lesson(tmp_path):
    (tmp_path / "corpus.txt").write_text("quokka quokkas\n")
    seat = Seat("bpe")
    await seat.press("o")
    assert "Use corpus.txt as" in await seat.type(str(tmp_path / "corp"))
    assert "quokka" in await seat.press("1")


async def test_copy_sends_the_step_as_text():
    seat = Seat("viterbi")
    await seat.press("right y")
    assert "0.8 × 0.4 = 0.32" in seat.clipboard


async def test_the_browser_searches_and_steps_through_an_item():
    seat = Seat("viterbi", train="starter:english", test="starter:english")
    assert "worst first" in seat.text
    await seat.press("/")
    assert "step" in (await seat.type("17")).split("\n")[0]
    assert seat.desk.page.problem.value("sentence") == 17
    assert "worst first" in await seat.press("escape")


async def test_clicks_reach_the_timeline_and_the_numbers():
    seat = Seat("viterbi")
    await seat.press("right")
    y, line = next((y, line) for y, line in enumerate(seat.text.split("\n")) if "[0.32]" in line)
    seat.desk.click(line.index("0.32"), y)
    assert "Why this number?" in seat.text
    await seat.press("escape")
    seat.desk.click(68, 22)
    assert "step 10 of 10" in seat.text


async def test_training_can_be_paused_and_rewound():
    seat = Seat("word2vec")
    await seat.press("+ + + space")
    await seat.sees("step 1")
    await seat.press("space")
    paused = seat.desk.page.player.index
    assert f"step {paused - 1} of" in await seat.press("left")


async def test_check_my_work_keeps_the_answer_with_the_problem():
    seat = Seat("bpe")
    await seat.press("C")
    assert "first wrong entry is merge 2" in await seat.type("e r; l o")
    assert "step 2 of" in await seat.press("enter")
    assert seat.desk.page.problem.answer == {"merges": "e r; l o"}


async def test_practice_hints_come_in_stages():
    seat = Seat("bpe")
    await seat.press("p")
    await seat.type("e + r")
    assert "f(newer) + f(wider)" in await seat.press("?")
    assert "6 + 3" not in seat.text
    assert "6 + 3" in await seat.press("?")
    assert "The answer was count(e + r) = 9" in await seat.press("?")


async def test_keys_typed_while_it_works_are_kept_and_escape_abandons_the_work():
    seat, released = Seat("viterbi"), threading.Event()
    seat.desk.compute(released.wait, lambda _: pytest.fail("abandoned work must not show"))
    assert "Working" in seat.text
    assert "Cancelled" in await seat.press("escape")
    seat.desk.compute(released.wait, lambda _: None)
    seat.desk.press("right")
    released.set()
    await seat.sees("step 1 of")
