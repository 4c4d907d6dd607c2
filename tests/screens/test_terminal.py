"""The real app on a real pseudo-terminal."""

import base64
import re

from tests.screen import Pty

LEAVES_SCREEN, SHOWS_CURSOR = b"\x1b[?1049l", b"\x1b[?25h"


def test_the_map_opens_a_lesson_and_quitting_restores_the_terminal():
    with Pty() as app:
        app.sees("Words and counts")
        app.press("enter")
        app.sees("step 0 of")
        app.press("q")
        assert app.exit_status() == 0
        assert LEAVES_SCREEN in app.output
        assert SHOWS_CURSOR in app.output


def test_steps_repaint_exactly_through_resizes_and_chinese():
    stale = {"COLUMNS": "80", "LINES": "24"}
    with Pty("segment", "--lang", "zh", "--step", 3) as fresh, Pty("segment", "--lang", "zh", **stale) as app:
        app.sees("第 0 /")
        for step, key in ((1, "right"), (2, "right"), (3, "right"), (4, "right"), (3, "left")):
            app.press(key)
            app.sees(f"第 {step} /")
        assert app.text == fresh.sees("第 3 /")
        app.resize(60, 20)
        app.sees("80×24")
        app.resize(140, 40)
        assert "按键" in app.sees("第 3 /").split("\n")[39]
        app.press("ctrl+c")
        assert app.exit_status() == 0


def test_typed_chinese_and_the_clipboard():
    with Pty("parse") as app:
        app.sees("step 0 of")
        app.press("e", "猫 吃 鱼", "enter", "y")
        app.sees("clipboard")
        copied = re.search(rb"\x1b\]52;c;([^\a]*)\a", app.output)[1]
        assert "鱼" in base64.b64decode(copied).decode()


def test_no_color_and_ascii():
    with Pty("viterbi", "--ascii", NO_COLOR="1") as app:
        app.sees("step 0 of")
        app.press("right", "right", "right", "right")
        assert "[0.064]" in app.sees("step 4 of")
        assert app.output.isascii()
        assert not re.search(rb"\x1b\[(\d+;)*([34][0-8]|9[0-7])[;m]", app.output)


def test_sixteen_colours():
    with Pty("viterbi", TERM="xterm", COLORTERM="") as app:
        app.sees("step 0 of")
        app.press("right")
        app.sees("step 1 of")
        assert not re.search(rb"[34]8;[25];", app.output)
        assert re.search(rb"[\[;]43[;m]", app.output)
