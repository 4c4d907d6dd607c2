"""Typed models: the worked examples, the inputs that trip other tools, forks and the screen."""

import math

import numpy as np
import pytest

from tests.screen import Seat
from tests.support import finished_run, problem_of, result_of
from tui_nlp.drawing.canvas import Canvas
from tui_nlp.drawing.layout import Layout
from tui_nlp.drawing.text import Look
from tui_nlp.errors import InputError
from tui_nlp.export.text import step_lines
from tui_nlp.language import render
from tui_nlp.steps.formula import evaluate, terms_of
from tui_nlp.steps.views import views_of

WORKED = {
    "two-states": {
        "viterbi": [[0.3, 0.04], [0.084, 0.027], [0.00588, 0.01512]],
        "backpointers": [["1", "1"], ["1", "1"]],
        "path": ["1", "1", "2"],
        "path_probability": 0.01512,
        "likelihood": 0.03628,
        "forward": [[0.3, 0.04], [0.0904, 0.0342], [0.007696, 0.028584]],
        "posteriors": [[0.876516, 0.123484], [0.622933, 0.377067], [0.212128, 0.787872]],
    },
    "ice-cream": {
        "viterbi": [[0.32, 0.02], [0.0384, 0.064], [0.0128, 0.0032]],
        "backpointers": [["HOT", "HOT"], ["COLD", "COLD"]],
        "path": ["HOT", "COLD", "HOT"],
        "log_probability": math.log(0.0128),
        "likelihood": 0.028562,
        "forward": [[0.32, 0.02], [0.0404, 0.069], [0.023496, 0.005066]],
        "posteriors": [[0.936629, 0.0633709], [0.396051, 0.603949], [0.822631, 0.177369]],
    },
    "janet": {
        "viterbi": [
            [8.8544e-06, 0, 0, 0, 0, 0, 0],
            [0, 3.00407e-08, 2.23131e-13, 0, 1.03419e-10, 0, 0],
            [0, 0, 1.60853e-11, 5.10692e-15, 5.35926e-15, 5.32841e-11, 0],
            [2.48614e-17, 0, 0, 0, 0, 0, 1.8162e-12],
            [0, 0, 1.01707e-20, 0, 2.01357e-15, 0, 0],
        ],
        "backpointers": [
            [None, "NNP", "NNP", None, "NNP", None, None],
            [None, None, "MD", "MD", "MD", "MD", None],
            ["VB", None, None, None, None, None, "VB"],
            [None, None, "DT", None, "DT", None, None],
        ],
        "path": ["NNP", "MD", "VB", "DT", "NN"],
        "best_state_per_column": ["NNP", "MD", "RB", "DT", "NN"],
        "path_probability": 2.01357e-15,
        "likelihood": 3.44626e-15,
    },
}
METHODS = ("viterbi", "forward", "counting", "baum-welch")


def run_of(example="ice-cream", **options):
    return finished_run("viterbi", example=example, **options)


def story(run):
    return " ".join(render(run.step(index).narration) for index in range(len(run)))


@pytest.mark.parametrize("example", WORKED)
def test_worked_examples(example):
    result = run_of(example).result()
    for name, expected in WORKED[example].items():
        if np.array(expected).dtype.kind == "f":
            np.testing.assert_allclose(result[name], expected, rtol=1e-5)
        else:
            assert result[name] == expected


def test_no_path_is_said_and_null():
    assert "No path: every path dies at position 2" in story(run_of("no-path"))
    result = result_of("viterbi", "--example", "no-path")
    assert (result["path"], result["log_probability"], result["likelihood"]) == (None, "-inf", 0)


def test_a_tie_and_its_rule_are_shown():
    run = run_of("ties")
    assert "The state listed first wins" in story(run)
    assert [option.best for option in run.step(len(run) - 2).decision.options] == [True, True]


def test_excerpted_tables_get_a_remark_and_greedy_parts_from_the_best_path():
    run = run_of("janet")
    assert "used as given" in render(run.remarks[0])
    assert "RB led this column" in story(run)
    assert "Greedy choice takes RB at “back”" in story(run)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"transition": [[0.6, 0.4], [-0.5, 0.5]]}, r"transition, row 2 \(COLD\): -0.5, for HOT"),
        ({"emission": [[0.3, 0.4, 0.4], [0.5, 0.4, 0.1]]}, r"emission, row 1 \(HOT\) sums to 1.1"),
        ({"emission": [[0.2, 0.4, 0.4], [0.5, 0.5]]}, r"emission, row 2 \(COLD\) has 2 numbers"),
        ({"transition": [[1, 0]]}, "transition has 1 row"),
        ({"observations": "3 4"}, "position 2: “4”"),
        ({"observations": ""}, "nothing to decode"),
        ({"observations": ["1"] * 50_001}, "limit of 50,000"),
        ({"states": "HOT HOT"}, "listed twice"),
        ({"force": "9:HOT"}, "from 1 to 3"),
        ({"forbid": "1:WARM"}, "WARM"),
        ({"forks": [{"step": 1, "change": "start", "target": ["HOT"], "value": "2"}]}, r"π\(HOT\): 2 is out of range"),
        ({"forks": [{"step": 1, "change": "swap"}]}, "no fork “swap”"),
    ],
)
def test_bad_input_is_refused_with_its_place(options, message):
    with pytest.raises(InputError, match=message):
        run_of(**options)


@pytest.mark.parametrize(
    "options",
    [{"text": "3 1 3"}, {"text": "313"}, {"observations": "3, 1, 3"}, {"states": "HOT, COLD"}, {"symbols": "1,2,3"}],
)
def test_lists_may_be_typed_in_any_usual_way(options):
    assert run_of(**options).result() == run_of().result()


def test_a_row_over_one_by_rounding_is_used_as_given():
    assert run_of(emission=[[0.34, 0.33, 0.34], [0.5, 0.4, 0.1]]).result()["viterbi"][0][0] == pytest.approx(0.8 * 0.34)


def test_a_long_sequence_turns_to_logarithms():
    run = run_of(text="3 1 " * 500)
    assert -2000 < run.result()["log_probability"] < -700
    assert "underflow" in render(run.remarks[0])
    assert evaluate(run.step(1999).formula.expression) == pytest.approx(run.result()["log_viterbi"][999][0])


def test_forks_move_the_path_and_state_the_ratio():
    original = run_of()
    forced, forbidden = run_of(force="2:HOT"), run_of(forbid="2:COLD")
    assert forced.result()["path"] == forbidden.result()["path"] == ["HOT"] * 3
    assert "0.72 times as likely" in render(forced.cost(original, 0).summary)
    assert "0.72 times as likely" in render(original.step(8).decision.options[0].note)
    assert forced.divergence(original) == 4
    changed = run_of(forks=[{"step": 1, "change": "emission", "target": ["HOT", "3"], "value": "1/5"}])
    assert "0.25 times as likely" in render(changed.cost(original, 0).summary)
    assert run_of(forbid="2:HOT 2:COLD").result()["path"] is None


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    "options",
    [
        {"logs": True, "forbid": "2:HOT"},
        {"text": "3"},
        {"example": "janet", "force": "3:VB"},
        {"example": "english", "text": "[/] \x1b[2J 👍🏽 blorf", "logs": True},
    ],
)
def test_every_method_steps_and_explains_any_input(method, options):
    if method == "counting":
        options = {name: value for name, value in options.items() if name != "forbid"}
    run = run_of(method=method, iterations=2, **options)
    facts, seen = [], set()
    for index in range(0, len(run), 1 + len(run) // 12):
        step = run.step(index)
        assert "\x1b" not in "".join(step_lines(step, Look("zh")))
        facts += [step.formula] if step.formula else []
    while facts and len(seen) < 200:
        fact = facts.pop()
        if fact.expression is not None:
            assert evaluate(fact.expression) == pytest.approx(fact.value, rel=1e-6, abs=0)
        refs = {term.ref for term in terms_of(fact.expression) if term.ref} - seen
        seen |= refs
        facts += map(run.explain, sorted(refs, key=str))
    assert seen


def test_baum_welch_climbs_unless_the_states_start_alike():
    climbing, flat = (run_of(example).result()["log_likelihoods"] for example in ("baum-welch", "symmetry"))
    assert climbing == sorted(climbing)
    assert climbing[-1] > flat[-1] + 3
    assert flat[1:] == pytest.approx([flat[1]] * 15)


def test_a_long_baum_welch_run_is_watched_round_by_round():
    run = problem_of("viterbi", example="baum-welch", text="1 2 3 3 " * 100).run()
    before = run.ready
    run.work()
    assert (before, run.ready, run.finished) == (2, 4, False)


def test_the_whole_best_path_of_a_tagger_shows_on_the_smallest_screen():
    run, canvas = run_of("english", unknown="add-k", text="Janet will back the bill"), Canvas(78, 14, Look())
    Layout(run.step(len(run) - 2).picture, Look()).draw(canvas.pen())
    labels = {line.strip(" ‹").split()[0].strip("›") for line in canvas.text() if line}
    assert set(run.result()["path"]) <= labels
    assert "".join(canvas.text()).count("▸") >= 4


async def test_keys_step_switch_to_logs_and_force_a_state():
    seat = Seat("viterbi")
    await seat.press("right right right right")
    assert "[0.064]" in seat.text
    await seat.press("n")
    assert "[-2.749]" in seat.text
    await seat.press("n 2")
    assert "You forbade COLD" in seat.text


def test_with_nothing_hidden_it_is_a_markov_chain():
    found = finished_run("viterbi", example="markov-chain").result()
    assert (found["likelihood"], found["path_probability"]) == pytest.approx((0.8 * 0.6 * 0.4 * 0.5,) * 2)


def test_the_baseline_stands_under_a_taggers_path_and_leads_to_its_counts():
    run = finished_run("viterbi", example="counting", method="viterbi", text="fish blorf")
    table = next(
        view
        for view in views_of(run.step(len(run) - 1).picture)
        if len(getattr(view, "labels", ())) == 3 and not view.title
    )
    assert [cell.content for cell in table.rows[-1][:1]] == ["NOUN"]
    assert [term.value for term in terms_of(run.explain(table.rows[-1][0].ref).expression)] == [2, 1]
