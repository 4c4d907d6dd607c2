"""`--help` of every command, in both languages."""

import re

import click
import pytest
from click.testing import CliRunner

from tests.support import command
from tui_nlp import lessons
from tui_nlp.cli.help import misuse
from tui_nlp.cli.main import LAZY_COMMANDS, cli
from tui_nlp.drawing.text import width_of
from tui_nlp.language import render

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


@pytest.mark.parametrize(
    ("arguments", "english", "chinese"),
    [
        ("viterbi --stat 3", "Try --start", "没有 --stat 这个选项"),
        ("viterbi --text a b c", "“b c” belongs to no option", "请加上引号"),
        ("viterbi --text", "--text needs a value", "缺少取值"),
        ("viterbi --step x", "--step takes a whole number", "应为整数"),
        ("viterbi --print pdf", "one of text, markdown", "text、markdown"),
        ("sheet bpe --count 0", "from 1 to 500", "1 到 500"),
        ("check", "FILES is missing", "缺少参数"),
        ("data fetch", "no command “fetch”", "没有“fetch”"),
    ],
)
def test_misuse_is_explained_in_both_languages(arguments, english, chinese):
    with pytest.raises(click.UsageError) as caught:
        cli.main(arguments.split(), "tui-nlp", standalone_mode=False)
    assert english in render(misuse(caught.value), "en")
    assert chinese in render(misuse(caught.value), "zh")
