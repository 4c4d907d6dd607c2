"""`--help` of every command, in both languages."""

import re

import pytest
from click.testing import CliRunner

from tests.support import command
from tui_nlp import lessons
from tui_nlp.cli.main import LAZY_COMMANDS, cli
from tui_nlp.drawing.text import width_of

HAN = re.compile("[\u4e00-\u9fff]")


@pytest.mark.parametrize("name", ["", "list", "open", *LAZY_COMMANDS, "data list", "data get", *lessons.names()])
def test_every_option_is_described_in_the_readers_language(name):
    english, chinese = (CliRunner().invoke(cli, [*name.split(), "-h", "--lang", lang]) for lang in ("en", "zh"))
    assert english.exit_code == chinese.exit_code == 0
    assert "--lang [en|zh]" in english.stdout
    entries = re.split(r"\n(?=  -)", chinese.stdout)
    assert len(entries) == len(re.split(r"\n(?=  -)", english.stdout)) > 4
    assert [entry for entry in entries if not HAN.search(entry)] == []
    assert all(width_of(line) <= 80 or "|" in line for line in chinese.stdout.split("\n"))


def test_help_follows_the_locale():
    assert "习题卷" in command("sheet", "--help", LC_ALL="zh_CN.UTF-8").stdout
