"""Running a page's commands in this process, as if they were typed at a terminal."""

import asyncio
import io
import re
import shlex
import sys
from itertools import groupby, pairwise
from pathlib import Path
from unittest import mock

import pytest

from tests.docs import files
from tests.docs.claims import shows
from tests.screen import Seat
from tests.support import ROOT
from tui_nlp.classroom.server import Settings
from tui_nlp.cli import main
from tui_nlp.cli.terminal import current_look

WRITES = ("--save", "--output", "--out", ">", ">>")


class Stream(io.TextIOWrapper):
    def __init__(self, terminal, content=b""):
        super().__init__(io.BytesIO(content), "utf-8", write_through=True)
        self.terminal = terminal

    def isatty(self):
        return self.terminal

    @property
    def text(self):
        return self.buffer.getvalue().decode()


def run_command(sample):
    lexer = shlex.shlex(sample.text, posix=True, punctuation_chars="&|<>")
    lexer.whitespace_split = True
    commands = [list(words) for joiner, words in groupby(lexer, "&&".__eq__) if not joiner]
    output = "".join(_run(words, sample) for words in commands)
    assert shows(sample.shown, output), f"the page shows other output than\n{output}"


def _run(words, sample):
    if words[0] in OTHER_PROGRAMS:
        OTHER_PROGRAMS[words[0]](words[1:])
        return ""
    assert words[0] == "tui-nlp", f"no check for the program {words[0]}: add one, or mark a picture as ```text"
    lesson = words[1] if len(words) > 1 else ""
    for before, word in pairwise(words):
        if before not in WRITES:
            _provide(word, lesson)
        if before == "--load" and word.endswith(".npz") and not Path(word).exists():
            tui_nlp([lesson, "--train", str(files.provide("train.tsv", lesson)), "--save", word], terminal=False)
    if len(words) > 2 and words[-2] == ">":
        output = tui_nlp(words[1:-2], terminal=False)
        assert output, "nothing was written"
        Path(words[-1]).write_text(output, "utf-8")
        return ""
    output = tui_nlp(words[1:], terminal=not sample.shown)
    for before, word in pairwise(words):
        assert before not in WRITES or Path(word).exists(), f"{word} was not written"
    return output


def _provide(word, lesson):
    """A problem file, a talk or a folder of them is the page's latest."""
    if word.endswith("/"):
        Path(word).mkdir(exist_ok=True)
        word += "ann.toml"
    if word.endswith(".toml") and not Path(word).exists():
        Path(word).write_bytes(Path("latest.toml").read_bytes())
    elif re.fullmatch(r"[\w-]+(\.\w+)+", word):
        files.provide(word, lesson)


def tui_nlp(arguments, terminal):
    """Returns what the command writes. In place of the app it draws the first screen, and a server stays unstarted."""
    out, errors = Stream(terminal), Stream(False)

    async def first_screen(start):
        seat = Seat(language=current_look().language)
        start(seat.desk)
        seat.desk.stop()
        out.write(seat.text)

    async def serve(settings, *_):
        out.write(f"serving on {settings.host}\n")

    with (
        mock.patch.multiple(sys, argv=["tui-nlp", *arguments], stdin=Stream(True), stdout=out, stderr=errors),
        mock.patch("tui_nlp.cli.screen.run_app", lambda start: asyncio.run(first_screen(start))),
        mock.patch.multiple("tui_nlp.classroom.running", present_here=serve, serve_headless=serve),
        pytest.raises(SystemExit) as ending,
    ):
        main.run()
    wrong_answer = ending.value.code == 1 and arguments[0] == "check"
    assert not ending.value.code or wrong_answer, errors.text
    return errors.text + out.text


def _make(arguments):
    assert re.search(rf"^{arguments[0]}:", (ROOT / "Makefile").read_text("utf-8"), re.MULTILINE)


def _xelatex(arguments):
    """tests/export compiles such documents."""
    assert r"\end{document}" in Path(arguments[-1]).with_suffix(".tex").read_text("utf-8")


def _ssh(arguments):
    """tests/classroom joins with the real client."""
    assert arguments[arguments.index("-p") + 1] == str(Settings().port)


def _pip(arguments):
    """.ci/run installs the package."""
    assert arguments[0] == "install"
    extras = re.findall(r"\[(\w+)]", " ".join(arguments))
    assert all(f"\n{extra} = [" in (ROOT / "pyproject.toml").read_text("utf-8") for extra in extras)


def _pytest(arguments):
    """The suite runs the test itself."""
    for path, _, name in (word.partition("::") for word in arguments if word.startswith("tests")):
        assert (ROOT / path).exists(), path
        assert not name or f"def {name}(" in (ROOT / path).read_text("utf-8"), name


OTHER_PROGRAMS = {"make": _make, "pytest": _pytest, "xelatex": _xelatex, "ssh": _ssh, "pip": _pip}
