"""The edit form, practice hints and a sheet's blanks, by their keys."""

from tests.screen import Seat


async def test_a_refusal_goes_to_the_field_it_names():
    seat = Seat("viterbi", example="ice-cream")
    await seat.press("e")
    while seat.desk.pages[-1].field.label != "start":
        await seat.press("tab")
    seat.desk.paste("0.5 half")
    screen = await seat.press("tab tab enter")
    assert "“half” is not a number" in screen
    assert "▸ start" in screen


async def test_yes_and_no_are_in_the_readers_language():
    assert "[否]  是" in await Seat("viterbi", (140, 40), "zh", example="ice-cream").press("e")


async def test_an_empty_field_says_what_it_is_for():
    assert "每个位置的正确状态" in await Seat("viterbi", language="zh", example="ice-cream").press("e")


async def test_a_hint_stays_after_a_wrong_answer():
    seat = Seat("viterbi", example="ice-cream")
    await seat.press("p ?")
    screen = await seat.type("0.77")
    assert "Not 0.77" in screen
    assert "π(HOT) × B(HOT, 3)" in screen


async def test_a_sheets_blanks_open_the_form_with_those_parts_first():
    seat = Seat("viterbi", example="ice-cream", answer={"path": "", "path_probability": ""})
    screen = await seat.press("C")
    assert "▸ path" in screen
    assert "no work" not in screen
    screen = await seat.type("HOT COLD HOT")
    assert "✓ Right: 3 of 3" in screen
    assert "1 entry was left out" in screen
