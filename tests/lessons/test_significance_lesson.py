"""The significance lesson: its metrics, histogram, forks, marking and keys."""

import dataclasses
import random

import numpy as np
import pytest

from tests.screen import Seat
from tests.support import data_file, finished_run, problem_of, result_of
from tui_nlp.errors import InputError
from tui_nlp.language import render
from tui_nlp.lessons import find_lesson
from tui_nlp.practice.marking import Verdict, mark_work
from tui_nlp.steps.problem_file import example_problem

FILES = ("reference", "test", "baseline")


def example(name):
    return example_problem(find_lesson("significance"), name)


def test_the_experiments_show_what_they_say():
    for name in find_lesson("significance").card.experiments:
        assert example(name).step == len(example(name).run()) - 1, name
    assert [example(name).run().significant for name in ("ten-items", "more-data", "one-item")] == [False, True, False]
    assert example("one-item").original().run().significant
    assert "overconfident" in render(example("tiny").run().step(example("tiny").step).narration)
    assert example("tiny").run().result()["significant"] is False
    swapped = finished_run("significance", a=[1] * 3, b=[0] * 3, method="Randomization")
    assert swapped.result()["p_value"] == pytest.approx(0.25, abs=0.015)


@pytest.mark.parametrize("method", ["bootstrap", "randomisation"])
def test_a_resamples_scores_are_those_of_its_items_by_scikit_learn(method):
    from sklearn.metrics import accuracy_score, f1_score

    gold, a, b = np.random.default_rng(0).choice(["red", "green", "blue"], (3, 12), p=[0.6, 0.3, 0.1])
    files = dict(zip(FILES, (side.tolist() for side in (gold, a, b)), strict=True))
    for metric, peer in {"accuracy": accuracy_score, "f1": lambda *sides: f1_score(*sides, average="macro")}.items():
        trial = finished_run("significance", **files, metric=metric, method=method, resamples=600).trial
        for resample in (0, 1, 2, 600):
            draws = trial.draws(resample)
            sides = (gold.repeat(draws), a.repeat(draws)) if trial.bootstrap else (gold, np.where(draws, b, a))
            assert trial.value("score", resample, 0) == pytest.approx(peer(*sides))


def test_entities_are_resampled_by_sentence():
    gold, a, b = ["B-PER I-PER O", "O B-LOC"], ["B-PER I-PER O", "O O"], ["B-PER O O", "O B-LOC"]
    found = finished_run("significance", reference=gold, test=a, baseline=b, metric="f1").result()
    assert (found["items"], found["score_a"], found["score_b"]) == pytest.approx((2, 2 / 3, 1 / 2))


def test_letter_case_is_no_difference_between_systems():
    files = dict(zip(FILES, (["spam", "ham"], ["Spam", "Ham"], ["SPAM", "HAM"]), strict=True))
    found = finished_run("significance", **files, metric="f1").result()
    assert (found["score_a"], found["score_b"], found["p_value"]) == (1, 1, 1)


def test_the_command_compares_two_published_systems():
    names = ("ref.A", "hyp.Online-B", "hyp.Online-W")
    files = [f"--{option}={data_file(f'mt/wmt22.en-zh.{name}.zh')}" for option, name in zip(FILES, names, strict=True)]
    found = result_of("significance", *files, "--metric", "bleu", "--resamples", 1000)
    assert (found["score_a"], found["score_b"], found["p_value"]) == pytest.approx((49.103879, 44.799237, 1 / 1001))
    assert 0 < found["interval"][0] < found["difference"] < found["interval"][1]


def test_any_histogram_holds_every_resample_and_its_tails_hold_the_extreme_ones():
    chance = random.Random(0)
    for _ in range(150):
        size, values = (
            chance.choice([1, 2, 5, 30]),
            chance.choice([[0, 1], [0], [1e9, -3], [0.13, 0.7071, 2 / 3, 1e-7]]),
        )
        options = {name: chance.choices(values, k=size) for name in "ab"} | {
            "method": chance.choice(["bootstrap", "randomisation"]),
            "alternative": chance.choice(["two-sided", "greater"]),
            "resamples": chance.choice([1, 4, 300]),
        }
        run = finished_run("significance", **options)
        bars = run.histogram.view(run.total).bars
        tail, part = (sum(bar.value for bar in bars if render(bar.note) == name) for name in ("tail", "part"))
        assert sum(bar.value for bar in bars) == run.total
        assert tail <= run.result()["extreme"] <= tail + part, options
        assert len(bars) <= 15, options
        assert all(render(run.step(index).narration, "zh") for index in (0, 1, 2, 3, len(run) - 2, len(run) - 1))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"a": [1, 0], "b": [1]}, "a has 2 scores and b has 1"),
        ({"test": ["x"], "baseline": ["x"]}, "three files"),
        ({name: ["x"] for name in FILES}, "Say how to score"),
        ({"reference": ["x", "z"], "test": ["x", "z"], "baseline": ["x"], "metric": "accuracy"}, r"2.* 1"),
        ({"a": [1] * 2000, "b": [1] * 2000, "resamples": 10**6}, "limit is 500,000"),
        ({"a": [1], "b": [1], "forks": [{"step": 0, "change": "outputs", "target": [2], "value": "a"}]}, "no item 2"),
    ],
)
def test_bad_input_names_its_cause(options, cause):
    with pytest.raises(InputError, match=cause):
        finished_run("significance", **options)


def test_slips_are_named_ties_count_and_p_follows_from_the_count():
    problem = problem_of(
        "significance", a=[1, 1, 1, 0, 1], b=[0, 1, 0, 1, 1], alternative="greater", resamples=9, seed=1
    )
    trial = problem.run().trial
    leads = [int(trial.draws(resample) @ [1, 0, 1, -1, 0]) for resample in range(1, 10)]
    right, uncentred, untied = (sum(lead >= least for lead in leads) for least in (2, 1, 3))
    assert len({right, uncentred, untied}) == 3

    def marks(**answer):
        return mark_work(dataclasses.replace(problem, answer=answer))

    assert marks(differences=[lead / 5 for lead in leads], extreme=right, p_value=f"{right + 1}/10").first_error is None
    found = marks(extreme=uncentred, p_value=f"{uncentred + 1}/10")
    assert (found.slip, found.marks[-1].verdict) == ("not-centred", Verdict.FOLLOWS)
    assert marks(extreme=untied).slip == "tie-left-out"


async def test_growing_the_histogram_forking_an_item_and_browsing_by_keys():
    seat = Seat("significance")
    assert "δ* in 1 resample" in await seat.press("right right right")
    assert "δ* in 10,000 resamples" in await seat.press("end")
    assert "δ goes from 0.2 to 0.1" in await seat.press("2 c")
    seat = Seat(
        "significance",
        reference=["x", "x", "z"],
        test=["x", "x", "z"],
        baseline=["x", "z", "z"],
        metric="accuracy",
        step=0,
    )
    await seat.press("b")
    assert "B: z" in await seat.press("enter")
