import math
import random
from statistics import NormalDist

import pytest

from tests.screen import Pty, Seat
from tests.support import command, data_file, finished_run, problem_of, result_of
from tui_nlp.drawing.text import Look
from tui_nlp.errors import InputError
from tui_nlp.export.document import Document, export
from tui_nlp.export.text import step_lines
from tui_nlp.practice.marking import Verdict, mark_work
from tui_nlp.steps.formula import evaluate
from tui_nlp.steps.views import views_of

TOPICS = ["sport\tthe team won", "money\tthe bank fell", "food\ta hot soup", "sport\ta late goal", "food\tsweet tea"]


def result(**options):
    return finished_run("logistic", **options).result()


def test_six_features():
    found = result(example="six-features")
    figures = [found[name] for name in ("z", "p_positive", "loss_if_positive", "loss_if_negative")]
    assert figures == pytest.approx([0.833, 0.696989, 0.360986, 1.19399], rel=1e-5)


def test_one_step_of_sgd():
    found = result(x=[3, 2], y=1, weights=[0, 0], bias=0, learning_rate=0.1)
    assert (found["grad_weights"], found["grad_bias"]) == ([-1.5, -1], -0.5)
    assert [*found["weights_after"], found["bias_after"], found["p_after"]] == pytest.approx(
        [0.15, 0.1, 0.05, 0.668188]
    )


def test_experiments_show_what_they_promise():
    for name, measure in (("l1-or-l2", "zero_weights"), ("diverging", "loss")):
        problem = problem_of("logistic", example=name)
        runs = [problem.original().run(), problem.run()]
        for run in runs:
            run.reach()
        before, after = (run.result() for run in runs)
        assert after[measure] > 10 * before[measure]
        assert (before["diverged"], after["diverged"]) == (False, name == "diverging")
    assert math.log(2) <= result(example="xor")["loss"] < 0.75
    crossed = result(example="crossed")
    assert crossed["weights"][2] < -5
    assert crossed["loss"] < math.log(2) / 2


def test_the_first_example_keeps_its_whole_loop_in_view_and_crosses_the_boundary():
    run = finished_run("logistic")
    shown = ["\n".join(step_lines(run.step(index), Look())) for index in range(len(run))]
    assert all(part in text for text in shown for part in ("positive words", "∂L/∂w", "ŷ = σ(z)", "boundary"))
    assert ("x✗" in shown[7], "x✓" in shown[8], "[0.94][-0.71][-0.35]" in shown[8]) == (True, True, True)


@pytest.mark.parametrize(("penalty", "density"), [("l2", NormalDist(0, 2**0.5).pdf(1.5)), ("l1", math.exp(-0.75) / 4)])
def test_a_penalty_is_the_negative_log_of_a_prior(penalty, density):
    run = finished_run("logistic", example="prior", penalty=penalty)
    fact = run.step(run.moments.index("prior")).formula
    assert evaluate(fact.expression) == pytest.approx(fact.value) == {"l2": 0.5625, "l1": 0.75}[penalty]
    assert run.explain(("density", 0, 0)).value == pytest.approx(density)


def test_the_defaults_learn_many_classes_from_texts_full_of_common_words():
    chance = random.Random(0)

    def lines(count):
        labels = [chance.randrange(20) for _ in range(count)]
        common = [" ".join(chance.choices(["the", "of", "and", "to"], k=20)) for _ in labels]
        return [f"c{y}\tw{y}x{chance.randrange(4)} {words}" for y, words in zip(labels, common, strict=True)]

    assert result(training=lines(600), test=lines(100))["accuracy"] > 0.95


def test_the_boundary_is_drawn_where_the_score_is_zero():
    run = finished_run("logistic", example="boundary")
    (across, up), bias = run.result()["weights"], run.result()["bias"]
    ends = views_of(run.step(60).picture)[0].points[-2:]
    assert [across * end.x + up * end.y + bias for end in ends] == pytest.approx([0, 0], abs=1e-9)


@pytest.mark.parametrize("penalty", ["none", "l2", "l1"])
def test_the_magnified_update_is_the_one_that_was_made(penalty):
    options = {"example": "three-classes", "batch_size": 1, "penalty": penalty}
    model = finished_run("logistic", **options).learned.model(7)
    rows = [[*weights, bias] for weights, bias in zip(model.weights, model.bias, strict=True)]
    assert result(**options, magnify=7)["rows_after"] == [pytest.approx(row) for row in rows]


def test_the_defaults_learn_the_sms_file(tmp_path):
    lines = data_file("classify/sms-spam.tsv").read_text("utf-8").split("\n")
    for name, part in (("train", lines[:4500]), ("test", lines[4500:])):
        (tmp_path / name).write_text("\n".join(part), "utf-8")
    assert result(train=str(tmp_path / "train"), test=str(tmp_path / "test"))["accuracy"] > 0.98


def test_chinese_and_softmax_over_texts():
    assert [result(text=text)["label"] for text in ("故事很精彩", "故事 老套")] == ["好评", "差评"]
    assert result(training=TOPICS, text="hot tea")["label"] == "food"


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "options",
    [
        {"text": "", "epochs": 1},
        {"text": "[/ \x1b[2J 50% & $x_1$ <b>", "training": ["a\t[/ <b>", "b\t\x1b $", "a\t"], "epochs": 1},
        {"training": TOPICS, "learning_rate": 10000, "penalty": "l2", "epochs": 3},
        {"training": ["b\tx y", "a\t", "a\tz w", "b\tx z"], "magnify": 2, "shuffle": False},
        {"x": [1e6, 1], "weights": [[1e6, 0], [0, 0], [-1e6, 1]], "y": 2},
        {"x": [1e6], "weights": [-1e6], "y": 1, "penalty": "l1"},
        {"points": [[1, 1, 0], [1, 1, 2]], "epochs": 1},
        {"points": [[1, 0], [2, 1]], "epochs": 1},
        {"x": list(range(12)), "weights": [[row] * 12 for row in range(5)], "y": 4, "penalty": "l2", "strength": 1e4},
        {"x": list(range(12))},
    ],
)
def test_extreme_input_can_be_stepped(options):
    problem = problem_of("logistic", **options)
    run = problem.run()
    run.reach()
    assert "\x1b" not in "".join(export(Document(problem, run, range(len(run)), Look()), "text"))
    assert run.result()["label"] is not None


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"x": [1, 2], "weights": [1]}, "row 1"),
        ({"x": [1], "y": 2}, "from 0 to 1"),
        ({"x": [1], "text": "a"}, "not both"),
        ({"points": [[1, 2, 0], [1, 1]]}, "row 2"),
        ({"text": "a", "magnify": 9999}, "has 400"),
        ({"x": [1], "forks": [{"step": 0, "change": "weight", "target": [1, 2], "value": 1}]}, "out of range"),
        ({"text": "a", "forks": [{"step": 0, "change": "penalty", "value": "l3"}]}, "l3"),
    ],
)
def test_bad_input_is_named(options, cause):
    with pytest.raises(InputError, match=cause):
        result(**options)


def test_a_saved_model_labels_bare_texts(tmp_path):
    (tmp_path / "new").write_text("not good, sadly\ngood fun\n")
    assert command("logistic", "--text", "x", "--negation", "--save", tmp_path / "m").returncode == 0
    found = result_of("logistic", "--load", tmp_path / "m", "--test", tmp_path / "new", "--output", tmp_path / "o")
    assert found["z"] == result(text="not good, sadly", negation=True)["z"]
    assert (tmp_path / "o").read_text() == "neg\tnot good, sadly\npos\tgood fun\n"
    with pytest.raises(InputError, match="holds a logistic model"):
        finished_run("naive-bayes", load=str(tmp_path / "m"))


def test_a_slip_is_named_and_what_follows_from_it_is_credited():
    answer = {"z": 1.0, "p_positive": round(1 / (1 + math.exp(-1)), 3), "error": -0.269, "grad_weights": [-0.538]}
    marks = mark_work(problem_of("logistic", x=[2], weights=[0.5], bias=0.4, y=1, answer=answer))
    assert (marks.first_error.key, marks.slip, marks.tally(Verdict.FOLLOWS)) == (("z",), "no-bias", 3)


def test_on_the_boundary_either_label_is_right():
    problems = [problem_of("logistic", example="one-step", answer={"label": label}) for label in (0, 1)]
    assert [mark_work(problem).first_error for problem in problems] == [None, None]


async def test_enter_magnifies_a_step_of_a_forked_training():
    seat = Seat("logistic", example="boundary")
    assert "with L1" in await seat.press("right 3 right right")
    await seat.press("enter")
    await seat.sees("inside step 3")
    assert "L1 then moves" in await seat.press("end left")


async def test_the_browser_opens_a_wrong_text_at_its_dot_product():
    seat = Seat("logistic", example="test-set")
    await seat.sees("worst first")
    await seat.press("enter")
    assert "The bias is added" in await seat.sees("w × x")


def test_in_a_real_terminal():
    with Pty("logistic") as terminal:
        terminal.sees("positive words")
        terminal.press("G")
        assert "0.7402" in terminal.sees("now its label is right")
