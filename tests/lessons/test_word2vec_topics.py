import math

import numpy as np
import pytest

from tests.support import finished_run
from tui_nlp.errors import InputError

pytestmark = pytest.mark.filterwarnings("error")


def run_of(example, **options):
    return finished_run("word2vec", example=example, **options)


def test_nudging_agrees_with_the_gradient_and_its_error_falls_with_h_squared():
    coarse, fine = (run_of("repeated-negative", nudge=h).result() for h in (0.01, 0.001))
    assert np.allclose(fine["slopes"], [fine["grad_centre"], *fine["grad_context"]], atol=1e-7)
    assert coarse["widest_gap"] / fine["widest_gap"] == pytest.approx(100, rel=0.01)


def test_the_last_step_of_an_update_leads_to_the_check():
    plain = run_of("one-update")
    link = plain.step(len(plain) - 1).link
    assert run_of("one-update", **link.options).step(link.step).formula.ref == ("slope", 0)


def test_a_window_is_judged_by_the_product_of_its_sigmoids():
    run = run_of("window")
    centre, context = run.timeline.state(len(run) - 1)
    real, drawn = run.result()["window"].values()
    scores = [float(context[run.words.index(word)] @ centre[run.words.index("king")]) for word in real["words"]]
    assert real["words"] == ["the", "rules"]
    assert real["probability"] == pytest.approx(math.prod(1 / (1 + math.exp(-s)) for s in scores), rel=1e-4)
    assert real["probability"] > 100 * drawn["probability"]
    assert run.step(0).formula.value == 0.25
    assert run_of("window", text="king crown").result()["window"]["real"]["words"] == ["crown"]


def test_both_vectors_can_be_added_or_joined_without_training_again():
    added, joined = run_of("both-vectors"), run_of("both-vectors", vectors="joined")
    centre, context = added.timeline.state(len(added) - 1)
    assert added.trainer is joined.trainer
    assert np.array_equal(added.final_vectors(), centre + context)
    assert np.array_equal(joined.final_vectors(), np.hstack([centre, context]))
    assert added.result()["neighbours"]["king"][0][0] in ("rules", "palace", "kingdom", "crown")


def test_a_word_of_two_senses_lands_between_them():
    run = run_of("two-senses")
    vectors = {word: v / np.linalg.norm(v) for word, v in zip(run.words, run.final_vectors(), strict=True)}
    for sense, synonym in (("river", "stream"), ("lender", "broker")):
        assert (
            vectors["river"] @ vectors["lender"] < vectors["bank"] @ vectors[sense] < vectors[synonym] @ vectors[sense]
        )


def test_a_biased_text_gives_biased_vectors():
    result = run_of("bias").result()
    assert result["analogy"]["inputs_allowed"] == "nurse"
    assert result["bias"]["engineer"] < -0.05 < result["bias"]["writer"] < 0.05 < result["bias"]["teacher"]


def test_the_bootstrap_tells_a_steady_neighbour_from_chance():
    (best, steady), (_, chance), *_ = run_of("bootstrap").result()["bootstrap"].items()
    assert best == "queen"
    assert steady["mean"] == pytest.approx(np.mean(steady["cosines"]))
    assert len(set(steady["cosines"])) == 6
    assert 2 * steady["deviation"] < chance["deviation"]


@pytest.mark.parametrize("model", ["skip-gram", "cbow", "fasttext", "glove"])
def test_a_bootstrap_survives_samples_that_hold_no_pair(model):
    run = finished_run("word2vec", train=["a b", "c", "d", "e"], model=model, bootstrap=6, epochs=2)
    assert any(sample.times[0] == 0 for sample in run.samples.done)
    assert all(math.isfinite(found["mean"]) for found in run.result()["bootstrap"].values())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "glove", "vectors": "sum"}, "two vectors a word"),
        ({"bootstrap": 3, "magnify": 1}, "cannot be combined"),
        ({"bootstrap": 3, "text": "zebra"}, "not in the vocabulary"),
        ({"nudge": 0.1}, "one update by hand"),
    ],
)
def test_options_that_do_not_go_together_are_named(options, message):
    with pytest.raises(InputError, match=message):
        finished_run("word2vec", train=["a b", "b c"], **options)
