import dataclasses
import re
from random import Random

import pytest

from tests.engines.test_regex import random_pattern
from tests.screen import Pty, Seat
from tests.support import command, data_file, finished_run, problem_of
from tui_nlp.drawing.canvas import Canvas
from tui_nlp.drawing.layout import Layout
from tui_nlp.drawing.text import Look
from tui_nlp.errors import InputError
from tui_nlp.language import render
from tui_nlp.practice.marking import Verdict, mark_work
from tui_nlp.steps.formula import evaluate
from tui_nlp.steps.source import variables


def result(**options):
    return finished_run("regex", **options).result()


def marks(answer, **options):
    return mark_work(dataclasses.replace(problem_of("regex", **options), answer=answer))


@pytest.mark.parametrize("example", ["the", "plurals", "doubled", "prices", "eliza", "chinese", "lazy", "false-hits"])
def test_examples_find_what_re_finds(example):
    problem = problem_of("regex", example=example)
    pattern, text, replacement = (problem.value(name) for name in ("pattern", "text", "replacement"))
    found = problem.run().result()
    assert found["matches"] == [match[0] for match in re.finditer(pattern, text)] != []
    assert found["groups"] == [list(match.groups()) for match in re.finditer(pattern, text)]
    assert found.get("substituted") == (replacement and re.sub(pattern, replacement, text))


def test_every_step_of_any_pattern_draws_and_explains_itself():
    random = Random(5)
    cases = [(random_pattern(random), "".join(random.choices("aabc1 \n猫", k=4))) for _ in range(40)]
    for pattern, text in [*cases, ("", ""), (r"\[/|.", "[/]\x1b[2J👍🏽"), (r"(a)?\1b++", "b")]:
        run = finished_run("regex", pattern=pattern, text=text, replacement="x", limit=25)
        for index in range(len(run)):
            step, look = run.step(index), Look(("en", "zh")[index % 2])
            canvas = Canvas(136, 29, look)
            Layout(step.picture, look).draw(canvas.pen())
            assert look.say(step.narration)
            assert variables(step.anchor)
            assert "\x1b" not in "".join(canvas.text())
            for fact in (run.explain(spot.ref) for spot in canvas.spots):
                assert fact.expression is None or evaluate(fact.expression) == fact.value


def test_forcing_the_star_to_stop_changes_the_match():
    original = finished_run("regex", example="greedy")
    forked = finished_run("regex", example="greedy", forks=[{"step": 3, "change": "way", "value": "other"}])
    assert (original.result()["first_match"], forked.result()["first_match"]) == ("<b>bold</b>", "<b>")
    assert "“<b>” instead of “<b>bold</b>”" in render(forked.cost(original, 3).summary)


def test_a_stopped_search_says_so_and_substitutes_nothing():
    found = result(example="catastrophe", replacement="x")
    assert (found["stopped"], found["steps"], found["substituted"]) == (True, 3000, None)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"pattern": "a(b"}, "pattern, character 2: “(” is never closed"),
        ({"pattern": "a", "replacement": r"x\1"}, "replacement, character 2"),
        ({"pattern": "a" * 2001}, "limit of 2,000"),
        ({"forks": [{"step": 1, "change": "way", "value": "other"}]}, "step 1 makes no choice"),
        ({"forks": [{"step": 1, "change": "turn"}]}, "expected change"),
        ({"test": [""]}, "is empty"),
        ({"test": ["a"], "sentence": 2}, "no line 2"),
        ({"pattern": ".*", "text": "a" * 50_000, "replacement": r"\g<0>" * 400}, "could pass"),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(InputError, match=re.escape(message)):
        result(**options)


def test_a_real_file_is_searched_and_rewritten_as_re_would():
    lines = data_file("text/hongloumeng-ch1-30.txt").read_text("utf-8").splitlines()[:60]
    run = finished_run("regex", pattern=r"(\w)\1", replacement=r"\1々", test=lines)
    assert run.result()["count"] == len(re.findall(r"(\w)\1", "\n".join(lines))) > 10
    assert "".join(run.labelled()) == re.sub(r"(\w)\1", r"\1々", "\n".join(lines) + "\n")


def test_a_file_that_blows_up_is_given_up_and_not_written(tmp_path):
    lines = ["aa", *["a" * 30 + "!"] * 50]
    found = result(pattern="^(a+)+$", test=lines, limit=500)
    assert (found["count"], found["stopped_lines"]) == (1, list(range(2, 12)))
    (tmp_path / "in.txt").write_text("\n".join(lines))
    options = ("--pattern", "^(a+)+$", "--limit", 500, "--test", tmp_path / "in.txt", "--output", tmp_path / "out.txt")
    done = command("regex", *options)
    assert (done.returncode, "line 2" in done.stderr, (tmp_path / "out.txt").exists()) == (2, True, False)


def test_slips_are_named_and_later_work_follows_through():
    problem = {"pattern": "a.*b", "text": "a1ba2b"}
    assert marks({"matches": ["a1b"]}, **problem).slip == "greedy-as-lazy"
    assert marks({"count": 3}, pattern="aa", text="aaaa").slip == "overlapping"
    found = marks({"matches": ["a1ba2b", "a3b"]}, pattern="a.*?b", text="a1ba2ba3b")
    assert [mark.verdict for mark in found.marks] == [Verdict.WRONG, Verdict.FOLLOWS]
    assert marks({"matches": ["a", '""']}, pattern="a*", text="a").first_error is None


async def test_a_file_opens_in_the_browser_and_a_line_is_stepped_through():
    seat = Seat("regex", pattern=r"\d+", test=["no digits", "route 66"])
    await seat.sees("1 match", 3)
    assert "line 2" in await seat.press("enter")
    assert "“66”" in await seat.press("end")


def test_typing_a_pattern_in_a_terminal():
    with Pty("regex") as terminal:
        terminal.sees("Reading the pattern")
        terminal.press("r")
        terminal.sees("regular expression, in the syntax")
        terminal.press("<.*?>", "enter")
        terminal.sees("lazy")
        terminal.press("end")
        assert "The first match is “<b>”" in terminal.sees("The first match")


def test_a_repeat_gives_back_only_what_it_took():
    assert "gives back “9”," in render(finished_run("regex", example="prices").step(27).narration)
