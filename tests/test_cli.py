"""The command line: output, exit statuses and errors."""

import json
import subprocess
import sys

import pytest

from tests.support import command, result_of


def test_list_as_json():
    listed = json.loads(command("list", "--json").stdout)
    assert {"parse", "viterbi", "segment", "bpe", "word2vec"} <= {row["name"] for row in listed}
    assert all(set(row) == {"name", "title", "chapter", "examples"} for row in listed)


def test_without_a_terminal_the_steps_are_printed_in_the_locales_language():
    assert command("viterbi").stdout.count("== Step") == 11
    assert "第 10 步" in command("viterbi", "--step", -1, LC_ALL="zh_CN.UTF-8").stdout


def test_options_override_a_problem_file(tmp_path):
    (tmp_path / "p.toml").write_text('lesson = "bpe"\nword_counts = {aaaa = 1}\nmerges = 2\n')
    assert result_of("bpe", "--problem", tmp_path / "p.toml", "--merges", 1)["merges"] == [["a", "a"]]


def test_standard_input_is_a_file():
    done = command("bpe", "--train", "-", "--merges", 1, "--result", stdin="xy xy z\n")
    assert json.loads(done.stdout)["merges"] == [["x", "y"]]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["vitterbi"], "no lesson called"),
        (["viterbi", "--step", 99], "steps 0 to 10"),
        (["viterbi", "--nonsense"], "--nonsense"),
        (["bpe", "--train", "missing.txt"], "no such file"),
        (["bpe", "--merges", "many"], "not a number"),
        (["viterbi", "--output", "out.conllu"], "--test"),
    ],
)
def test_bad_input_gets_a_line_or_two_and_status_2(arguments, cause):
    done = command(*arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr
    assert len(done.stderr.splitlines()) <= 2


def test_an_input_is_never_overwritten(tmp_path):
    corpus = tmp_path / "corpus.txt"
    corpus.write_text("low lower\n")
    (tmp_path / "alias.txt").symlink_to(corpus)
    assert command("bpe", "--train", corpus, "--save", tmp_path / "alias.txt").returncode == 2
    assert corpus.read_text() == "low lower\n"


def test_a_closed_pipe_is_no_error():
    arguments = [sys.executable, "-m", "tui_nlp", "bpe", "--example", "starter"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.read(10)
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_engines_import_no_screen():
    code = "import sys, tui_nlp.engines.words.bpe; print(sorted({'textual', 'rich', 'click'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "[]\n"


def test_another_corpus_keeps_a_problem_files_own_parameters(tmp_path):
    (tmp_path / "p.toml").write_text('lesson = "word2vec"\ntrain = ["a b c", "b c d"]\nepochs = 3\n')
    (tmp_path / "other.txt").write_text("x y z\ny z w\n")
    assert len(result_of("word2vec", "--problem", tmp_path / "p.toml", "--train", tmp_path / "other.txt")["loss"]) == 3
