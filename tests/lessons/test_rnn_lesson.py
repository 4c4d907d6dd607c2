"""The rnn lesson: the cells against plain arithmetic, learning, files and marking."""

import math

import pytest

from tests.screen import Seat
from tests.support import finished_run, problem_of
from tui_nlp.errors import InputError
from tui_nlp.language import render
from tui_nlp.practice.marking import Verdict, mark_work
from tui_nlp.steps.formula import evaluate, terms_of


def run_of(**options):
    return finished_run("rnn", **options)


def result(**options):
    return run_of(**options).result()


def sigmoid(x):
    return 1 / (1 + math.exp(-x))


def test_an_lstm_by_hand():
    h = c = 0
    for x in (2, -1, 0):
        c = sigmoid(-0.5 * x + 0.5 * h + 2) * c + sigmoid(2 * x - h - 1) * math.tanh(x + 0.5 * h)
        h = sigmoid(-x + h + 1) * math.tanh(c)
    found = result(example="lstm")
    assert (found["c"][2][0], found["h"][2][0]) == pytest.approx((c, h))


def test_a_gru_by_hand_has_no_context():
    h = 0
    for x in (2, -1, 0):
        z = sigmoid(2 * x - h - 1)
        h = (1 - z) * h + z * math.tanh(x + sigmoid(x + 0.5 * h) * h)
    found = result(example="gru")
    assert found["final"] == pytest.approx([h])
    assert "c" not in found


def test_a_typed_matrix_has_a_row_for_each_unit():
    first = math.tanh(-1), math.tanh(0.6)
    second = math.tanh(0.5 + 0.5 * first[0]), math.tanh(-0.25 + 0.5 * first[0] + 0.4 * first[1] + 0.1)
    assert result(example="by-hand")["h"][1] == pytest.approx(second)


@pytest.mark.parametrize("cell", ["rnn", "lstm", "gru"])
def test_every_formula_of_a_wide_cell_gives_the_engines_number(cell):
    run = run_of(inputs=[[1, 0.5], [-1, 2], [0.5, 0]], cell=cell, hidden=2)
    waiting, seen = list(run.refs), set(run.refs)
    while waiting:
        fact = run.explain(waiting.pop())
        assert fact.expression is None or evaluate(fact.expression) == pytest.approx(fact.value)
        new = {term.ref for term in terms_of(fact.expression) if term.ref} - seen
        waiting, seen = [*waiting, *new], seen | new


def test_the_output_gate_leaves_the_context_alone():
    shut = {"step": 5, "change": "weight", "target": ["forward1.b_o", 0], "value": -50}
    found = result(example="lstm", forks=[shut])
    assert (found["c"][0], found["h"][0]) == (result(example="lstm")["c"][0], pytest.approx([0]))


def test_the_experiments_show_what_they_promise():
    first = {name: result(example=name)["gradient_lengths"][0] for name in ("fading", "exploding", "lstm", "shut-gate")}
    assert first["fading"] < 0.6**10
    assert first["exploding"] == pytest.approx(1.6**10, rel=0.02)
    assert first["shut-gate"] < first["lstm"] / 10


def test_only_the_gated_cells_recall_across_a_distance():
    run = run_of(example="recall")
    found = run.result()["accuracy"]
    assert found["rnn"] < 0.4 < 0.95 < min(found["lstm"], found["gru"])
    assert run.at_key(0, "rnn") < 1e-3 * run.at_key(0, "lstm")
    assert result(example="recall", distance=2)["accuracy"]["rnn"] > 0.95


def test_the_language_model_learns_agreement():
    run = run_of(example="generate")
    assert run.perplexity(20) < 3 < 10 < run.perplexity(0)
    assert {sample.split()[-1] for sample in run.result()["samples"]} <= {"sleep", "play"}
    assert result(example="generate", text="the cat by the door")["predicted"][-1] in ("sleeps", "plays")


def test_the_classifier_learns_word_order():
    found = result(example="classify")
    assert (found["accuracy"], found["predicted"]) == (1, ["negative"])
    assert result(example="classify", text="The film is good, not silly")["predicted"] == ["positive"]


def test_the_tagger_needs_to_look_ahead():
    found = result(example="chinese-names")
    assert (found["accuracy"], found["predicted"][2:4]) == (1, ["B-LOC", "I-LOC"])
    assert result(example="one-way")["accuracy"] < 0.9


@pytest.mark.parametrize(
    ("example", "lines", "score"),
    [
        ("classify", ["positive\tnot bad but good", "positive\tnot good but bad"], {"test_accuracy": 0.5}),
        ("chinese-names", ["林/b-per 海/i-per 笑/o 了/o", "金/B-PER 山/I-PER 很/O 远/O"], {"test_f1": 0.5}),
        ("generate", ["the dog by the door sleeps"], {}),
    ],
)
def test_a_saved_model_marks_a_test_file_as_the_trained_one_did(example, lines, score, tmp_path):
    run, path = run_of(example=example, test=lines), tmp_path / "model.npz"
    path.write_bytes(run.saved())
    loaded = run_of(load=str(path), test=lines)
    assert {name: run.result()[name] for name in score} == pytest.approx(score)
    assert loaded.result()["test_predicted"] == run.result()["test_predicted"]
    assert [item.errors for item in loaded.report().items] == [item.errors for item in run.report().items]
    assert "Test" in render(loaded.step(1).narration)
    path.write_bytes(run.saved()[:-100])
    with pytest.raises(InputError):
        run_of(load=str(path))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"inputs": "1 2; 3"}, "Row 2"),
        ({"inputs": "1", "input_weights": "1"}, "4 × 1"),
        ({"inputs": "1000"}, "±100"),
        ({"example": "generate", "bidirectional": True}, "must predict"),
        ({"task": "classify"}, "--train"),
        ({"task": "generate", "train": ["a b"]}, "two sentences"),
        ({"task": "tag", "train": ["a/X b/X", "c/X d/X"]}, "1 different"),
        ({"example": "classify", "sentence": 1}, "--test"),
    ],
)
def test_bad_input_names_its_cause(options, message):
    with pytest.raises(InputError) as error:
        run_of(**options)
    assert message in render(error.value.message)


def test_a_slip_is_named_and_later_work_follows_through():
    first = math.tanh(0.5)
    answer = {"h": [[round(first, 4)], [round(math.tanh(1.2 - first), 4)]]}
    given = {"cell": "rnn", "inputs": "1; 2", "input_weights": "0.5", "recurrent_weights": "-1", "bias": [0.2]}
    marks = mark_work(problem_of("rnn", **given, answer=answer))
    assert (marks.first_error.key, marks.slip) == (("h", 0, 0), "no-bias")
    assert (marks.tally(Verdict.WRONG), marks.tally(Verdict.FOLLOWS)) == (1, 1)


async def test_m_changes_the_cell_and_keeps_the_inputs():
    seat = Seat("rnn")
    assert "At “not”, the forget gate" in await seat.press("m right")
    assert "At “not”, the reset gate" in await seat.press("m home right")


@pytest.mark.parametrize(
    ("task", "train", "test", "written"),
    [
        ("classify", ["yes\tgood film", "no\tbad film"], ["bad film", "good film"], "no\tbad film\nyes\tgood film\n"),
        ("classify", ["yes\tgood film", "no\tbad film"], ["yes\tbad film"], "no\tbad film\n"),
        ("tag", ["dogs/N bark/V", "bark/V dogs/N"], ["bark/N dogs/N"], "bark/V dogs/N"),
        ("generate", ["a b"], ["a a"], "a\ta\na\tb\n</s>\t"),
    ],
)
def test_output_is_the_test_file_with_the_networks_answers(task, train, test, written):
    run = run_of(task=task, cell="rnn", train=train * 4, test=test, updates=20)
    assert "".join(run.labelled()).startswith(written)
    assert ("test_accuracy" in run.result()) == (test != ["bad film", "good film"])
    assert render(run.step(len(run) - 1).narration, "en")
    assert len(run.report().items) == len(test)


async def test_a_gated_cell_is_drawn_from_inside():
    seat = Seat("rnn")
    assert all(part in seat.text for part in ("h₃", "∂L/∂h₁", "memory"))
    await seat.press("m")
    assert all(part in seat.text for part in ("forget f", "input i", "candidate g", "output o", "not: -1"))
