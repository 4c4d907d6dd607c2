"""The neural-lm lesson: the numbers by hand, learning, the comparison with counts, files and marking."""

import math

import pytest

from tests.screen import Seat
from tests.support import command, finished_run, problem_of, result_of
from tui_nlp.engines.words import ngram
from tui_nlp.errors import InputError
from tui_nlp.language import render
from tui_nlp.lessons.neural_lm.models import trained_model
from tui_nlp.practice.marking import Verdict, mark_work


def run_of(**options):
    return finished_run("neural-lm", **options)


def result(**options):
    return run_of(**options).result()


def test_one_hot_times_e_is_a_lookup():
    found = result(embedding=[[0, 1, 2], [3, 4, 5], [6, 7, 8], [9, 10, 11]], index=2)
    assert (found["product"].tolist(), found["cosine_between_different_one_hots"]) == ([6, 7, 8], 0)


def test_one_prediction_by_hand():
    found = result(example="by-hand")
    assert (found["e"], found["hidden"], found["z"]) == ([1, 0, 0, 1], [1, 0.5], [-0.5, -0.5, 0, 1.5])
    p = math.exp(1.5) / (2 * math.exp(-0.5) + 1 + math.exp(1.5))
    assert (found["probabilities"][3], found["loss"], found["errors"][3]) == pytest.approx((p, -math.log(p), p - 1))
    assert result(example="swap-word")["probabilities"][3] == pytest.approx(p, abs=0.05)


@pytest.mark.parametrize("example", ["pets", "chinese-pets"])
def test_the_network_generalises_where_counts_cannot(example):
    run = run_of(example=example)
    found = run.result()
    assert run.explain(("seen", 2)).value == 0
    assert ["borrows" in render(run.step(step).narration) for step in (1, 40)] == [False, True]
    assert found["probabilities"][2] > 10 * found["ngram_probabilities"][2]
    assert found["perplexity"] < found["ngram_perplexity"] / 2 < run.perplexity(0)


def test_both_perplexities_are_on_the_same_words():
    given = problem_of("neural-lm", example="pets").values
    text, held_out = ([line.split() for line in given[name].text().splitlines()] for name in ("train", "held_out"))
    run = run_of(example="pets")
    assert run.result()["ngram_perplexity"] == pytest.approx(ngram.train(text).perplexity(held_out))
    assert run.result()["perplexity"] == pytest.approx(run.model().perplexity(held_out))


def test_everyday_english_is_learned_and_then_overfitted():
    run, overfitted = run_of(example="everyday"), run_of(example="overfit")
    assert run.result()["perplexity"] < 0.75 * run.perplexity(0)
    assert overfitted.result()["perplexity"] > overfitted.result()["ngram_perplexity"]
    assert "overfitting" in render(overfitted.step(40).narration)


def test_agreement_needs_the_subject_inside_the_window():
    assert result(example="too-far")["probabilities"][5] == pytest.approx(0.5, abs=0.05)
    assert result(example="too-far", context=4)["probabilities"][5] > 0.9


def test_a_high_rate_undoes_the_learning():
    run = run_of(example="high-rate")
    assert run.perplexity(14) > 2 * run.perplexity(9)


def test_looking_inside_shows_the_same_prediction():
    run = run_of(example="pets")
    inside = problem_of("neural-lm", example="pets").following(run.step(20).link).run()
    assert math.exp(-inside.result()["loss"]) == pytest.approx(run.snapshot(20).chances[2])


def test_other_lessons_get_the_model_that_this_one_ends_with():
    assert trained_model(None, "words").next_word(["the"]) == pytest.approx(
        run_of(example="everyday").model().next_word(["the"])
    )


def test_a_saved_model_scores_the_same(tmp_path):
    test, model = tmp_path / "test.txt", tmp_path / "model.npz"
    test.write_text("the dog gets fed\na zebra sings\n", "utf-8")
    trained = result_of("neural-lm", "--example", "pets", "--test", test, "--save", model)
    assert result(load=str(model), test=str(test))["perplexity"] == pytest.approx(trained["perplexity"], rel=1e-5)
    items = run_of(example="pets", test=str(test)).report().items
    assert items[1].errors > items[0].errors
    model.write_bytes(model.read_bytes()[:-40])
    assert command("neural-lm", "--load", model).returncode == 2


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"train": ["one sentence only"]}, "none can be held out"),
        ({"example": "pets", "min_count": 999}, "Lower min_count"),
        ({"example": "pets", "position": 9}, "places 1 to 5"),
        ({"example": "pets", "map": "zebra"}, "zebra"),
        ({"example": "by-hand", "text": "the zebra sleeps"}, "zebra"),
        ({"example": "by-hand", "text": "the cat"}, "2 context words"),
        ({"example": "by-hand", "hidden_weights": [[1, 2, 3]]}, "2 for each word"),
        ({"example": "by-hand", "forks": [{"step": 1, "change": "word", "target": [5], "value": "dog"}]}, "word fork"),
    ],
)
def test_bad_input_is_named(options, words):
    with pytest.raises(InputError, match=words):
        result(**options)


def test_a_missing_bias_is_named_and_the_scores_follow():
    # Without b, h₁ = 0.5 + 1 = 1.5, and then z(sleeps) = 2 × 1.5 − 0.5.
    answer = {"hidden": [1.5, 0.5], "z": [-0.5, -1, -0.5, 2.5]}
    marks = mark_work(problem_of("neural-lm", example="by-hand", answer=answer))
    assert (marks.first_error.key, marks.slip) == (("hidden", 0), "no-bias")
    assert (marks.tally(Verdict.WRONG), marks.tally(Verdict.FOLLOWS)) == (1, 3)


async def test_a_digit_swaps_a_context_word():
    seat = Seat("neural-lm")
    assert "x(dog) E = row 3 of E" in await seat.press("right right 3")
    assert "Fork: the dog → sleeps" in await seat.press("c")
