"""However the app ends, the terminal is left as it was found."""

import os
import re
import signal
import sys
from pathlib import Path

import pytest

from tests.screen import Pty

CRASH = """
import sys
from tui_nlp.__main__ import main
from tui_nlp.screens.lesson.page import LessonPage
def broken(*_):
    raise ZeroDivisionError("on purpose")
LessonPage.ask_why = broken
sys.argv[1:] = ["viterbi"]
main()
"""
# The terminal's settings are printed before and after, by a shell that outlives the app.
SHELL = 'stty -g; sh -c \'echo "pid $$."; exec "$@"\' - "$@"; echo "status $?."; stty -g; echo ended'


def ending(*program):
    return Pty(*program, program=("sh", "-c", SHELL, "-", sys.executable))


def assert_restored(app, status):
    app.sees("ended")
    before, *_, after = re.findall(rb"(?:[0-9a-f]+:){20,}[0-9a-f]+", app.output)
    assert before == after
    modes = dict(re.findall(rb"\x1b\[\?(\d+)([hl])", app.output))
    assert {mode for mode, state in modes.items() if state == b"h"} <= {b"25", b"7"}  # the cursor, and wrapping
    assert modes[b"25"] == b"h"
    assert f"status {status}.".encode() in app.output


def test_a_crash_restores_the_terminal_and_reports_itself_without_its_variables():
    with ending("-c", CRASH) as app:
        app.sees("step 0 of")
        app.press("w")
        assert_restored(app, 70)
        assert b"ZeroDivisionError: on purpose" in app.output
        assert b"locals" not in app.output


def test_ctrl_c_restores_the_terminal_during_training():
    with ending("-m", "tui_nlp", "word2vec", "--epochs", 10_000) as app:
        app.sees("step ")
        app.press("space", "ctrl+c")
        assert_restored(app, 0)


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_signal_restores_the_terminal(name):
    with ending("-m", "tui_nlp", "viterbi") as app:
        app.sees("step 0 of")
        os.kill(int(re.search(rb"pid (\d+)\.", app.output)[1]), getattr(signal, name))
        assert_restored(app, 128 + getattr(signal, name))


@pytest.mark.parametrize("shell", ['exec "$@"', 'trap "" HUP; exec "$@"'])
def test_closing_the_terminal_ends_the_app_and_keeps_the_readers_place(shell):
    with Pty("-m", "tui_nlp", "viterbi", program=("sh", "-c", shell, "-", sys.executable)) as app:
        app.sees("step 0 of")
        app.press("right", "right")
        app.sees("step 2 of")
        with open(os.devnull) as nothing:  # noqa: PTH123
            os.dup2(nothing.fileno(), app.fd)
        assert app.process.wait(20) is not None
    assert "viterbi" in next(Path(os.environ["XDG_DATA_HOME"]).rglob("*.json")).read_text("utf-8")
