"""A seeded monkey presses keys, pastes odd text, clicks and resizes. `MONKEY_KEYS=5000` makes a long run."""

import asyncio
import os
import random

import pytest

from tests.screen import Seat
from tui_nlp import lessons
from tui_nlp.steps.kinds import Origin

NAMED = "right right right right left up down enter enter escape escape tab pagedown pageup home end space backspace"
KEYS = [*NAMED.split(), *"wwffsucCxeipbyLT?:+-123123tmnadvrkjz/", "ctrl+p", "ctrl+n", "ctrl+u", "shift+tab"]
PASTES = [
    "", " ", "0", "1", "-1", "2", "0.5", "1/3", "1e308", "nan", "a", "a b a b", "猫 吃 鱼", "[/ [MASK] \x1b[2J",
    "50% & $x_1$", "👩‍💻 e\u0301\u202e", "x\ny z\n", "w" * 300,
]  # fmt: skip
SIZES = [(80, 24), (80, 24), (81, 25), (100, 30), (140, 40), (200, 24), (20, 5), (1, 1)]


@pytest.mark.parametrize("name", lessons.names())
async def test_nothing_crashes(name):
    crashes = []
    asyncio.get_running_loop().set_exception_handler(lambda _, context: crashes.append(context.get("exception")))
    chance, seat = random.Random(os.environ.get("MONKEY_SEED", "") + name), Seat(name)
    seat.desk.origin = Origin(folder=None)  # a monkey gets no files and no downloads
    lesson_page = seat.desk.page
    for _ in range(int(os.environ.get("MONKEY_KEYS", 120))):
        roll = chance.random()
        if roll < 0.03:
            seat.size = chance.choice(SIZES)
        elif roll < 0.07:
            seat.desk.click(chance.randrange(seat.size[0]), chance.randrange(seat.size[1]))
        elif roll < 0.4 and seat.desk.page.typing:
            seat.desk.paste(chance.choice(PASTES))
            seat.desk.press("enter")
        else:
            seat.desk.press(chance.choice(KEYS))
        await asyncio.sleep(0.003 if roll > 0.8 else 0)
        await asyncio.wait_for(settled(seat), 30)
        if lesson_page not in seat.desk.pages:
            seat.desk.pages[1:] = [lesson_page]
        if crashes:
            raise crashes[0]
    seat.size = (80, 24)
    assert seat.text.strip()
    seat.desk.stop()


async def settled(seat):
    while seat.desk.busy:
        await asyncio.sleep(0.005)
