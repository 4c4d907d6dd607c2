"""Tab completion, asked for as the shells ask, and then in the shells themselves."""

import os
import shlex
import shutil
import sys

import pytest
from click.shell_completion import ZshComplete

from tests.screen import Pty
from tests.support import ROOT, command
from tui_nlp import lessons
from tui_nlp.cli.main import cli

KEYS_PAGE = (ROOT / "docs" / "keys.md").read_text("utf-8")
STARTS = {
    "bash": ("bash", "--norc", "--noprofile"),
    "zsh": ("zsh", "--no-rcs"),
    "fish": ("fish", "--no-config", "--private"),
}


def offered(line):
    *words, typed = line.split(" ")
    items = ZshComplete(cli, {}, "tui-nlp", "").get_completions(words, typed)
    return [item.value if item.type == "plain" else f"<{item.type}>" for item in items]


@pytest.mark.parametrize(
    ("line", "wanted"),
    [
        ("vit", ["viterbi"]),
        ("she", ["sheet"]),
        ("--ver", ["--version"]),
        ("--lang zh edit", ["edit-distance"]),
        ("bpe --merg", ["--merges"]),
        ("bpe --print ", ["text", "markdown", "latex", "html", "json"]),
        ("viterbi --example ice", ["ice-cream"]),
        ("parse --system arc-e", ["arc-eager"]),
        ("parse --train ", ["<file>"]),
        ("parse --train data:ewt", ["data:ewt-train", "data:ewt-dev"]),
        ("parse --train starter:", ["starter:chinese", "starter:english"]),
        ("parse --text ", []),
        ("data get ewt-dev shak", ["shakespeare"]),
        ("sheet word2", ["word2vec"]),
        ("open tou", ["<file>", "tour"]),
        ("check ", ["<file>"]),
    ],
)
def test_what_is_offered(line, wanted):
    assert offered(line) == wanted


@pytest.mark.parametrize("name", lessons.names())
def test_every_example_is_offered(name):
    assert offered(f"{name} --example ") == [*lessons.card(name).examples, *lessons.card(name).experiments]


def test_offering_the_lessons_imports_none_and_a_misspelt_one_is_no_error():
    asking = {"_TUI_NLP_COMPLETE": "bash_complete", "PYTHONPROFILEIMPORTTIME": "1"}
    done = command(COMP_WORDS="tui-nlp vitterbi --text", COMP_CWORD="3", **asking)
    assert done.returncode == 0
    assert {f"plain,{name}" for name in lessons.names()} <= set(done.stdout.split())
    assert "numpy" not in done.stderr


@pytest.mark.parametrize("shell", STARTS)
def test_in_the_shell_as_the_manual_sets_it_up(shell, tmp_path):
    if not shutil.which(shell):
        pytest.skip(f"needs {shell}")
    launcher = tmp_path / "tui-nlp"
    launcher.write_text(f'#!/bin/sh\nPYTHONPATH={shlex.quote(str(ROOT))} exec "{sys.executable}" -m tui_nlp "$@"\n')
    launcher.chmod(0o755)
    (tmp_path / "novel.txt").touch()
    [row] = [line for line in KEYS_PAGE.splitlines() if line.startswith(f"| {shell} ")]
    setup = row.split("`")[-2].replace(r"\|", "|")
    first = "autoload -U compinit; compinit -uD; " if shell == "zsh" else ""
    path = f"{tmp_path}{os.pathsep}{os.environ['PATH']}"
    with Pty(program=STARTS[shell], size=(160, 24), cwd=tmp_path, PATH=path, HOME=str(tmp_path)) as terminal:
        terminal.press(f"{first}{setup}; echo 'rea''dy'", "enter")
        terminal.sees("ready")
        line = "tui-nlp "
        terminal.press(line)
        for typed, whole in [
            ("vit", "viterbi"),
            ("--train nov", "--train novel.txt"),
            ("--test data:ewt-d", "--test data:ewt-dev"),
        ]:
            terminal.press(typed, "tab")
            terminal.sees(line := f"{line}{whole}")
            line += " "
