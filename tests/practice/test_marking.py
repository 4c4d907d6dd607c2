"""Reading students' numbers, and the check and sheet commands."""

import json
import math

import pytest

from tests.support import command, problem_of
from tui_nlp.errors import InputError
from tui_nlp.practice.answers import shaped
from tui_nlp.practice.arithmetic import read_written
from tui_nlp.practice.marking import Verdict, mark_work
from tui_nlp.steps.homework import Homework

TABLE = [[0.32, 0.02], [0.0384, 0.064], [0.0128, 0.0032]]


def verdicts(**answer):
    return [mark.verdict for mark in mark_work(problem_of("viterbi", example="ice-cream", answer=answer)).marks]


@pytest.mark.parametrize(
    "typed", ["0.064", ".064", "8/125", "0.32*0.4*0.5", "0.32 × 0.4 x 0.5", "6.4%", "6.4e-2", "6.4×10^-2", "6.4×10⁻²",
              "０．０６４", "0,064", "= max(0.128, 0.01) * 0.5", "0.4^3", "exp(ln(0.064))"]
)  # fmt: skip
def test_numbers_as_students_write_them(typed):
    assert math.isclose(read_written(typed).value, 0.064)


@pytest.mark.parametrize(
    "typed", ["", "1/0", "9**9**9", "__import__('os')", "(1).real", "(" * 200, "1,5", "(-1)^0.5", True]
)
def test_anything_else_is_refused(typed):
    with pytest.raises(InputError):
        read_written(typed)


@pytest.mark.parametrize("table", [TABLE, [[0.32, 0.02], [0.038, 0.064], [0.013, 0.003]], "0.32 1/50; ? 8/125"])
def test_rounding_and_blanks_are_allowed(table):
    assert set(verdicts(viterbi=table)) == {Verdict.RIGHT}


@pytest.mark.parametrize("wrong", [0.04, 0.039, 0.0386, 0])
def test_a_near_miss_is_not_a_rounding(wrong):
    assert verdicts(viterbi=[[0.32, 0.02], [wrong, 0.064], [0.0128, 0.0032]])[2] is Verdict.WRONG


def test_later_entries_get_credit_for_following_from_a_slip():
    found = verdicts(viterbi=[[0.32, 0.02], [0.0384, 0.08], [0.016, 0.004]])
    assert found[3:] == [Verdict.WRONG, Verdict.FOLLOWS, Verdict.FOLLOWS]


def test_a_surplus_entry_is_wrong_and_an_unknown_part_is_refused():
    assert verdicts(path=["HOT", "COLD", "HOT", "HOT"])[-1] is Verdict.WRONG
    with pytest.raises(InputError, match="does not ask for"):
        verdicts(pth=["HOT"])


def test_check_marks_one_file_or_a_class(tmp_path):
    head = 'lesson = "viterbi"\nexample = "ice-cream"\n[answer]\n'
    (tmp_path / "a.toml").write_text(f"{head}viterbi = {TABLE}\n")
    (tmp_path / "b.toml").write_text(f"{head}viterbi = [[0.32, 0.02], [0.0404, 0.069]]\n")
    right, wrong = (command("check", tmp_path / name, "--result") for name in ("a.toml", "b.toml"))
    assert (right.returncode, wrong.returncode) == (0, 1)
    assert json.loads(right.stdout).items() >= {"correct": True, "first_error": None, "slip": None}.items()
    assert json.loads(wrong.stdout)["first_error"]["index"] == [1, 0]
    assert "sum" in json.loads(wrong.stdout)["slip"]

    (tmp_path / "c.toml").write_text(head)
    (tmp_path / "d.toml.txt").write_text(f'{head}viterbi = {TABLE}\npath = ""\n')
    whole_class = command("check", tmp_path)
    assert whole_class.returncode == 2
    assert all(words in whole_class.stdout for words in ("? no work", "✓ in part", "no blank left: 1 of 4"))


def test_a_new_sheet_does_not_overwrite_a_students_work(tmp_path):
    assert command("sheet", "bpe", "--count", 1, "--out", tmp_path).returncode == 0
    (tmp_path / "problem-01.toml").write_text("my answers")
    assert command("sheet", "bpe", "--count", 1, "--out", tmp_path).returncode == 2
    assert (tmp_path / "problem-01.toml").read_text() == "my answers"


def test_named_entries_can_be_typed():
    homework = Homework(None, {"chart": "named"}, None, None, None)
    assert shaped({"chart": "0,1=S, 1,2 = NP; a:-2"}, homework) == {"chart": {"0,1": "S", "1,2": "NP", "a": "-2"}}
    assert shaped({"chart": "the cat = .2\nit </s>=1/4"}, homework) == {"chart": {"the cat": ".2", "it </s>": "1/4"}}
    assert shaped({"chart": '"0,2" = "S VP"\n\n1,2 ＝ NP,'}, homework) == {"chart": {"0,2": "S VP", "1,2": "NP"}}
    with pytest.raises(InputError, match="give each value its name"):
        shaped({"chart": "a = 1 2 b = 3"}, homework)


def test_a_path_or_derivation_that_stops_short_is_wrong():
    assert Verdict.WRONG in verdicts(path=["HOT", "COLD"])
    assert Verdict.WRONG not in verdicts(path=["HOT", "COLD", "?"])
    marks = mark_work(problem_of("parse", answer={"actions": ["SHIFT", "SHIFT"]}))
    assert marks.first_error.key == ("actions", 2)
