"""The backprop lesson: the textbook's numbers, learning, forks, marking and keys."""

import math

import pytest

from tests.screen import Seat
from tests.support import command, finished_run, problem_of, result_of
from tui_nlp.errors import InputError
from tui_nlp.language import render
from tui_nlp.practice.marking import Verdict, mark_work
from tui_nlp.steps.formula import evaluate


def result(**options):
    return finished_run("backprop", **options).result()


def test_the_textbooks_graph():
    found = result(graph=["d = 2 * b", "e = a + d", "L = c * e"], values={"a": 3, "b": 1, "c": -2})
    assert found["values"] == {"d": 2, "e": 5, "L": -10}
    assert found["gradients"] == {"a": -2, "b": -4, "c": 5, "d": -2, "e": -2}
    assert found["check_passed"]


def test_the_textbooks_unit():
    found = result_of("backprop", "--weights", "0.2 0.3 0.9", "--bias", 0.5, "--x", "0.5, 0.6, 0.1")
    expected = {"z": 0.87, "sigmoid": 0.704746, "tanh": 0.701374, "relu": 0.87}
    assert {name: found[name] for name in expected} == pytest.approx(expected, rel=1e-5)


def test_the_textbooks_xor():
    found = result(example="xor-by-hand")
    assert found["hidden"].tolist() == [[0, 0], [1, 0], [1, 0], [2, 1]]
    assert found["outputs"].tolist() == [0, 1, 1, 0]


def test_a_hidden_layer_learns_xor_and_nothing_straight_can():
    learned = result(example="xor")
    assert (learned["accuracy"], learned["loss"][-1] < 0.05) == (1, True)
    for straight in (result(example="one-unit-xor"), result(example="xor", activation="linear")):
        assert straight["loss"][-1] == pytest.approx(math.log(2), abs=1e-3)
    assert result(example="one-unit-xor", targets=[0, 1, 1, 1])["accuracy"] == 1


def test_an_unlucky_start_sticks_and_more_units_escape():
    run = finished_run("backprop", example="local-minimum")
    assert "stuck" in render(run.step(len(run) - 1).narration)
    assert result(example="local-minimum", hidden=4)["accuracy"] == 1


def test_the_linked_graph_has_the_networks_own_loss():
    problem = problem_of("backprop", example="xor")
    run = finished_run("backprop", example="xor")
    found = problem.following(run.step(30).link).run().result()
    assert found["values"]["L"] == pytest.approx(max(run.explain(("loss", 30, row)).value for row in range(4)))
    assert found["check_passed"]


def test_gradients_vanish_and_explode():
    assert 0 < result(example="vanishing")["gradients"][0] < 0.25**8
    assert result(example="exploding")["gradients"][0] == 2**8


def test_the_check_catches_a_wrong_derivative_and_suffers_from_a_tiny_nudge():
    forced = result(example="wrong-derivative")
    assert (forced["gradients"]["b"], round(forced["numerical"]["b"]), forced["check_passed"]) == (-2, -4, False)
    assert not result(example="tiny-nudge")["check_passed"]


@pytest.mark.parametrize(
    "text",
    [
        "a / b - b ^ a",
        "sqrt(a) * exp(-b) + ln(a) ^ 3",
        "max(a, b) * relu(b - a) + tanh(a * a) + a ^ 0",
        "u = a + 1; b * b",
    ],
)
def test_every_rule_shown_gives_the_engines_number(text):
    run = finished_run("backprop", text=text, values="a=1.5 b=2/3")
    refs = [(kind, share) for kind in ("local", "share") for share in range(len(run.shares))]
    for fact in [*map(run.explain, refs), *(run.step(index).formula for index in range(1, len(run)))]:
        assert fact.note if fact.expression is None else evaluate(fact.expression) == pytest.approx(fact.value)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"text": "a +* b"}, "cannot have “\\*”"),
        ({"text": "a / b", "values": "b=0"}, "no finite value"),
        ({"text": "a * b", "values": "a 3"}, "a=3"),
        ({"weights": [1, 2], "x": [1]}, "one weight for each"),
        ({"inputs": [[0, 1], [1]], "targets": [0, 1]}, "Row 2"),
        ({"targets": [0, 1, 2, 0]}, "a 0 or a 1"),
        ({"hidden_weights": [[1, 1]], "output_weights": [1, 2]}, "each hidden unit"),
        ({"example": "graph", "forks": [{"step": 1, "change": "local", "target": ["d", 0], "value": 1}]}, "no fork"),
        (
            {"example": "one-unit", "forks": [{"step": 1, "change": "weight", "target": ["w", 9], "value": 1}]},
            "no weight",
        ),
    ],
)
def test_bad_input_is_named(options, words):
    with pytest.raises(InputError, match=words):
        result(**options)


def test_a_missed_path_is_named_and_later_work_follows():
    # L = c(d + e) with d = 2a and e = 3d, so d has two paths: 5 × 1 and 5 × 3.
    graph = {"text": "d = 2a; e = 3d; s = d + e; L = c * s", "values": {"a": 1, "c": 5}}
    marks = mark_work(problem_of("backprop", **graph, answer={"gradients": {"e": 5, "d": 5, "a": 10}}))
    assert (marks.first_error.key, marks.slip) == (("gradients", "d"), "one-path")
    assert [mark.verdict for mark in marks.marks] == [Verdict.RIGHT, Verdict.WRONG, Verdict.FOLLOWS]


def test_a_unit_and_given_layers_are_marked(tmp_path):
    path = tmp_path / "unit.toml"
    path.write_text('lesson = "backprop"\nexample = "one-unit"\n[answer]\nz = 0.87\nsigmoid = 0.70\n', "utf-8")
    assert command("check", path).returncode == 0
    marks = mark_work(problem_of("backprop", example="xor-by-hand", answer={"hidden": [[0, -1]], "outputs": [2]}))
    assert [mark.verdict for mark in marks.marks] == [Verdict.RIGHT, Verdict.WRONG, Verdict.FOLLOWS]


async def test_typing_an_expression_on_top_of_any_example():
    seat = Seat("backprop", example="xor")
    await seat.press("t")
    assert "No value was given for p, q" in await seat.type("p * q + p")
    await seat.press("v")
    await seat.type("p=2 q=5")
    assert "∂ 6✓" in await seat.press("end")
