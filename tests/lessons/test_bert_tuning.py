"""Fine-tuning against training from scratch: the engines, the fairness of the race, and its screens."""

from itertools import chain, product

import numpy as np
import pytest

from tests.checkpoints import write_bert
from tests.screen import Seat
from tests.support import finished_run, problem_of
from tui_nlp.engines.evaluation.sign_test import sign_test
from tui_nlp.engines.neural import bert
from tui_nlp.engines.neural.bert_tuning import Head, Whole, features
from tui_nlp.engines.neural.training import Schedule, finish, train
from tui_nlp.errors import InputError
from tui_nlp.formats.pretrained import load
from tui_nlp.language import render
from tui_nlp.lessons.bert.tuning.task import built_in
from tui_nlp.lessons.pretrained.tiny_bert import PASSAGES
from tui_nlp.lessons.pretrained.tiny_passages import passages

pytestmark = pytest.mark.xdist_group("bert")  # one process, which trains the tiny model once
TEXTS = ["the cat sat", "dog", "the river bank, on the mat", "cat on mat"]
LABELS = np.array([0, 1, 1, 0])
PETS = [f"{pet}\t{n} {pet} {verb}" for n in range(6) for pet in ("cat", "dog") for verb in ("sat", "ran")]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_bert(tmp_path_factory.mktemp("bert"))


@pytest.fixture(scope="module")
def model(folder):
    return load(folder)


def test_features_are_each_texts_own_mean_whatever_it_is_padded_to(model):
    alone = [list(bert.read(model, model.tokenizer.pack(text)[0]))[-1].output.data.mean(0) for text in TEXTS]
    assert finish(features(model, model.tokenizer.encode_each(TEXTS))) == pytest.approx(np.array(alone), abs=1e-5)


def test_the_head_is_logistic_regression():
    vectors = np.random.default_rng(0).normal(size=(4, 3)).astype(np.float32)
    weights, losses = train(Head(vectors, LABELS, 2), Schedule(1, 0.5, "sgd"))
    assert losses == pytest.approx([np.log(2)])
    assert weights["head"].data == pytest.approx(0.5 * vectors.T @ (np.eye(2)[LABELS] - 0.5) / 4, abs=1e-6)


def test_tuning_moves_a_copy_of_the_body_and_scratch_owes_it_nothing(model):
    ids, before = model.tokenizer.encode_each(TEXTS), {name: w.data.copy() for name, w in model.weights.items()}
    tuned, losses = train(Whole(model, ids, LABELS, 2), Schedule(20, 0.02))
    assert losses[-1] < losses[0] / 2
    assert all(np.array_equal(model.weights[name].data, before[name]) for name in before)
    for name in ("words", "0.attention.query", "1.feed.up"):
        assert not np.allclose(tuned[name].data, before[name])
        start = [Whole(model, ids, LABELS, 2, fresh).parameters(np.random.default_rng(1))[name] for fresh in (0, 1)]
        assert np.array_equal(start[0], before[name])
        assert abs(np.corrcoef(start[1].ravel(), before[name].ravel())[0, 1]) < 0.3


@pytest.mark.parametrize(("wins", "losses"), [(0, 0), (1, 0), (6, 0), (2, 7), (4, 4), (5, 4)])
def test_the_sign_test_equals_tossing_every_coin(wins, losses):
    first, second = np.array([(1, 0)] * wins + [(0, 1)] * losses + [(1, 1), (0, 0)], bool).T
    as_uneven = [abs(sum(tosses)) >= abs(wins - losses) for tosses in product((1, -1), repeat=wins + losses)]
    assert sign_test(first, second) == pytest.approx((wins, losses, np.mean(as_uneven)))


def test_the_sign_test_on_many_items():
    first = np.arange(40_000) < 20_196  # 1.96 standard errors from an even split
    assert sign_test(first, ~first).p_value == pytest.approx(0.05, abs=0.001)


@pytest.mark.parametrize("chinese", [False, True])
def test_nothing_learns_from_a_held_out_text(chinese):
    every, other = built_in(chinese, 200, 0), built_in(chinese, None, 1)
    learned = {example.text for example in every.labelled} | {*chain(*passages(chinese, PASSAGES))}
    assert learned.isdisjoint(example.text for example in every.held_out)
    assert other.held_out == every.held_out
    assert other.labelled != built_in(chinese, None, 0).labelled


def test_a_file_is_pretrained_on_without_its_held_out_texts():
    task = finished_run("bert", train=PETS + PETS[:12], updates=2, labels=4).task
    hidden = {example.text for example in task.held_out}
    assert hidden
    assert hidden.isdisjoint([*task.unlabelled, *(example.text for example in task.labelled)])


def test_the_test_files_labels_reach_no_model(folder):
    def run(first, second):
        test = [f"{first}\t9 cat sat", f"{second}\t9 dog ran", f"{first}\t{'cat ' * 130}"]
        return finished_run("bert", train=PETS, test=test, updates=2, labels=4, model=str(folder))

    right, swapped = run("cat", "dog"), run("dog", "cat")
    for name in ("scratch", "frozen", "tuned", "real"):
        assert np.array_equal(right.race.contestant(name).final, swapped.race.contestant(name).final)
        assert right.result()["accuracies"][name] + swapped.result()["accuracies"][name] == pytest.approx(1)
    assert "1 text is cut" in render(right.remarks[-1], "en")


def test_every_step_can_be_shown_as_soon_as_it_is_ready(monkeypatch):
    monkeypatch.setattr("tui_nlp.steps.training.SLICE", 0)
    run, seen = problem_of("bert", train=PETS, updates=3, labels=2, seeds=2).run(), []
    while len(seen) < len(run):
        seen += [render(run.step(index).narration, "en") for index in range(len(seen), run.ready)]
        assert 0 <= run.progress()[0] <= 1
        run.work()
    assert seen == [render(run.step(index).narration, "en") for index in range(len(run))]


def test_pretraining_pays_with_every_seed():
    found = finished_run("bert", example="fine-tuning").result()
    scratch, frozen, tuned = (np.array(found["by_seed"][name]) for name in ("scratch", "frozen", "tuned"))
    assert (found["labels"], found["sentences"], len(tuned)) == (24, 120, 3)
    assert (tuned > scratch).all()
    assert frozen.mean() > scratch.mean() > 0.7


def test_too_fast_loses_the_lead_and_changes_no_other():
    usual, fast = (finished_run("bert", example=name).result()["accuracies"] for name in ("fine-tuning", "too-fast"))
    assert fast["tuned"] < 0.6
    assert fast | {"tuned": usual["tuned"]} == usual


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"test": PETS}, "needs a training file"),
        ({"train": PETS[:2]}, "1 class"),
        ({"part": "finetune", "labels": 201}, "has 200 labelled"),
        ({"part": "finetune", "sentence": 121}, "only 120 held-out"),
    ],
)
def test_bad_input_names_its_cause(options, cause):
    with pytest.raises(InputError, match=cause):
        finished_run("bert", **options)


async def test_the_verdict_sets_each_against_scratch():
    duels = finished_run("bert", example="fine-tuning").result()["against_scratch"]
    seat = Seat("bert", example="fine-tuning")
    assert "so here are 3" in " ".join((await seat.press("end")).split())
    screen = await seat.press("left")
    for name, label in (("frozen", "frozen + head"), ("tuned", "tuned whole")):
        row = [line for line in screen.split("\n") if line.strip().startswith(label)][1]
        assert row.split()[-3:-1] == [str(duels[name]["wins"]), str(duels[name]["losses"])]
    assert "tuned whole is clearly better" in " ".join(screen.split())
