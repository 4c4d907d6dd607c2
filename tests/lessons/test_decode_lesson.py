import dataclasses
import math

import pytest

from tests.screen import Seat
from tests.support import finished_run, problem_of
from tui_nlp.errors import InputError
from tui_nlp.language import render
from tui_nlp.practice.marking import Verdict, mark_work
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.views import Role, views_of

YES_OK = {
    "": {"yes": 0.5, "ok": 0.4, "</s>": 0.1},
    "yes": {"yes": 0.4, "ok": 0.3, "</s>": 0.3},
    "ok": {"ok": 0.7, "yes": 0.2, "</s>": 0.1},
}
CAT = {
    "": {"</s>": 0.4, "the": 0.6},
    "the": {"cat": 0.6, "dog": 0.3, "</s>": 0.1},
    "the cat": {"sat": 0.9, "</s>": 0.1},
}


def result(table=YES_OK, **options):
    return finished_run("decode", next_token=table, otherwise={"</s>": 1.0}, **options).result()


def test_exhaustive_search():
    found = result(method="exhaustive")
    assert found["best"] == "ok ok </s>"
    assert found["sequences"] == {
        "ok ok </s>": 0.28, "yes yes </s>": 0.2, "yes </s>": 0.15, "yes ok </s>": 0.15, "</s>": 0.1,
        "ok yes </s>": 0.08, "ok </s>": 0.04,
    }  # fmt: skip


def test_greedy_search():
    found = result(beam_width=1)
    assert found["kept_each_step"] == [{"yes": 0.5}, {"yes yes": 0.2}, {"yes yes </s>": 0.2}]
    assert (found["best"], found["probability"]) == ("yes yes </s>", 0.2)
    assert found == result(method="greedy")


def test_a_beam_of_two():
    found = result(beam_width=2)
    assert found["kept_each_step"] == [
        {"yes": 0.5, "ok": 0.4},
        {"ok ok": 0.28, "yes yes": 0.2},
        {"ok ok </s>": 0.28, "yes yes </s>": 0.2},
    ]
    assert (found["best"], found["probability"]) == ("ok ok </s>", 0.28)


def test_length_normalisation():
    found = result(CAT, beam_width=2)
    assert found["kept_each_step"] == [
        {"the": 0.6, "</s>": 0.4},
        {"the cat": 0.36},
        {"the cat sat": 0.324},
        {"the cat sat </s>": 0.324},
    ]
    assert found["finished"] == {"</s>": 0.4, "the cat sat </s>": 0.324}
    assert found["ln_p_per_token"] == pytest.approx({"</s>": -0.916291, "the cat sat </s>": -0.281753}, abs=1e-6)
    assert (found["best_raw"], found["best_normalised"]) == ("</s>", "the cat sat </s>")
    assert result(CAT, normalise=True)["best"] == "the cat sat </s>"


def test_a_typed_table_is_the_same_table():
    typed = "<s> -> yes 0.5, ok 2/5, </s> 10%\r\n\nyes: yes=0.4 ok=0.3 <EOS>=0.3\nok → ok 0.7，yes 0.2，</s> 0.1"
    assert result(typed) == result()


@pytest.mark.parametrize("table", ["a 0.5", "-> a 0.9, b 0.9", "-> a -1", "-> a", "-> a 1; <s> -> b 1", {"": 3}, {}])
def test_bad_tables_are_refused(table):
    with pytest.raises(InputError):
        result(table)


def test_forks_change_the_outcome():
    problem = problem_of("decode", next_token=YES_OK, method="greedy")
    assert problem.with_fork(Fork(2, "keep", (1, 0), "ok")).run().result()["probability"] == 0.28
    changed = problem.with_fork(Fork(1, "probability", ("", "ok"), "0.7")).run().result()
    assert changed["candidates"]["yes"] == 0.25
    assert changed["best"] == "ok ok </s>"
    for bad in (Fork(1, "keep", (), "no"), Fork(1, "probability", ("", "no"), 0.1), Fork(1, "other")):
        with pytest.raises(InputError):
            problem.with_fork(bad).run()


def test_a_tie_is_shown_even_where_the_last_digits_differ():
    run = finished_run("decode", next_token="-> a .6, b .2; a -> x .9, y .1; b -> x .3, y .25")
    assert "“a y” ties with “b x”" in render(run.step(5).narration)


def test_exhaustive_search_gives_up_and_says_so():
    run = finished_run("decode", next_token="* -> a .4, b .4, </s> .2", method="exhaustive", length=100)
    assert run.result()["best"] is None
    assert "gives up" in render(run.step(len(run) - 1).narration)


@pytest.mark.parametrize("model", ["ngram", "neural", "rnn", "transformer"])
def test_every_language_model_learns_enough_to_be_decoded(model):
    lines = ["one two three four", "one two three four", "five six"]
    assert finished_run("decode", train=lines, model=model, text="one").result()["best"] == "two three four </s>"


def marks(answer, **options):
    return mark_work(dataclasses.replace(problem_of("decode", next_token=YES_OK, **options), answer=answer))


def test_a_slip_is_named_and_what_follows_from_it_gets_credit():
    found = marks({"candidates": {"ok ok": 0.4 + 0.7, "ok ok </s>": 1.1}})
    assert (found.slip, [mark.verdict for mark in found.marks]) == ("added", [Verdict.WRONG, Verdict.FOLLOWS])
    assert marks({"ln_p_per_token": {"ok ok </s>": math.log(0.28) / 2}}).slip == "end-not-counted"
    found = marks({"kept": ["ok", "ok ok"], "best": "ok ok </s>"}, method="greedy")
    assert [mark.verdict for mark in found.marks] == [Verdict.WRONG, Verdict.FOLLOWS, Verdict.FOLLOWS]


@pytest.mark.parametrize("tied", ["yes ok", "yes </s>"])
def test_either_of_two_tied_hypotheses_is_right(tied):
    assert marks({"kept": ["yes", "ok", "</s>", "ok ok", "yes yes", tied]}, beam_width=4).first_error is None


async def test_the_keys_change_the_width_and_force_a_word():
    seat = Seat("decode")
    await seat.press("k ctrl+u")
    await seat.type("1")
    await seat.press("end")
    assert "“yes yes </s>” is the best" in seat.text
    await seat.press("home right right 2 end")
    assert "“ok ok </s>” is the best" in seat.text


def test_the_unexplored_tree_and_the_row_being_read_are_shown():
    run = finished_run("decode", example="yes-ok")
    tree = views_of(run.step(0).picture)[0]
    assert sum(branch.cell.content == "</s>" for branch in tree.branches) == 7
    assert {branch.cell.role for branch in tree.branches[1:]} == {Role.PENDING}
    table = views_of(run.step(3).picture)[2]
    assert [label.content for label in table.labels if label.role is Role.READ] == ["yes"]
    assert [run.explain(cell.ref).value for cell in table.rows[1]] == [0.4, 0.3, 0.3]


def test_the_line_gives_each_word_a_stretch_as_long_as_its_chance():
    run = finished_run("decode", example="nucleus")
    [line] = views_of(run.step(4).picture)[2].lines
    widths = [len(chip.content) + 2 for chip in line.cells]
    shares = list(run.result()["distribution"].values())
    assert [width / sum(widths) for width in widths] == pytest.approx(shares, abs=0.02)
    assert [chip.content.strip() for chip in line.cells if chip.role is Role.CHOSEN] == [run.result()["kept"][0]]
