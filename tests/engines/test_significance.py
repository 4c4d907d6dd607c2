"""The paired tests against exact distributions, scipy and sacrebleu."""

from itertools import product

import numpy as np
import pytest

from tests.support import data_file
from tui_nlp.engines.evaluation import bleu
from tui_nlp.engines.evaluation.significance import (
    METHODS,
    Paired,
    interval,
    item_scores,
    p_value,
    paired_test,
    resample_sums,
)

A, B = [1, 1, 1, 0, 1, 0, 1, 1, 0, 1], [1, 0, 1, 1, 0, 1, 0, 1, 0, 0]


def test_the_bootstrap_converges_on_the_exact_tails():
    chances = (np.polynomial.Polynomial([0.2, 0.4, 0.4]) ** 10).coef  # of each lead, from -10 to 10 items
    for two_sided, exact in ((False, chances[14:].sum()), (True, chances[14:].sum() + chances[:11].sum())):
        assert paired_test(item_scores(A, B), "bootstrap", 50_000, 0, two_sided).p_value == pytest.approx(
            exact, abs=0.008
        )


@pytest.mark.parametrize("two_sided", [True, False])
def test_randomisation_converges_on_every_possible_swap(two_sided):
    for seed in range(5):
        a, b = np.random.default_rng(seed).integers(4, size=(2, 8))
        leads = np.array(list(product([1, -1], repeat=8))) @ (a - b)
        exact = np.mean(abs(leads) >= abs(leads[0]) if two_sided else leads >= leads[0])
        found = paired_test(item_scores(a / 10, b / 10), "randomisation", 20_000, seed, two_sided)
        assert found.p_value == pytest.approx(exact, abs=0.012)


@pytest.mark.parametrize("method", METHODS)
def test_equal_systems_seldom_pass_and_one_system_never_beats_itself(method):
    random = np.random.default_rng(0)
    passed = [
        paired_test(item_scores(*random.integers(2, size=(2, 100))), method, 199, s).p_value <= 0.05 for s in range(300)
    ]
    assert 0.01 < np.mean(passed) < 0.08
    assert paired_test(item_scores(A, A), method, 100).p_value == 1


def test_more_resamples_extend_the_same_ones():
    few, many = (paired_test(item_scores(A, B), resamples=count, seed=3).differences for count in (7, 1200))
    assert few.tolist() == many[:7].tolist()
    assert interval(np.arange(1000.0)).tolist() == [25, 974]


def test_bleu_agrees_with_sacrebleus_paired_tests():
    from sacrebleu.metrics import BLEU
    from sacrebleu.significance import PairedTest

    names = ("hyp.Online-B", "hyp.Online-W", "ref.A")
    a, b, reference = (data_file(f"mt/wmt22.zh-en.{name}.en").read_text("utf-8").splitlines()[:60] for name in names)
    paired = Paired(*bleu.statistics([a, b], [reference]), lambda sums: bleu.bleu(sums).score)

    def peer(kind, count):
        return PairedTest([("b", b), ("a", a)], {"BLEU": BLEU(references=[reference])}, None, kind, count)()[1]["BLEU"][
            1
        ]

    picks = np.random.default_rng(12345).choice(60, size=(500, 60))  # its own draws
    scores = paired.score(
        resample_sums(paired, "bootstrap", np.array([np.bincount(row, minlength=60) for row in picks]))
    )
    expected = peer("bs", 500)
    assert (scores[:, 0].mean(), np.ptp(interval(scores[:, 0])) / 2) == pytest.approx(
        (expected.mean, expected.ci), abs=1e-3
    )
    swaps = np.random.default_rng(12345).integers(2, size=(500, 60), dtype=bool)
    gaps = np.abs(paired.score(resample_sums(paired, "randomisation", swaps)) @ [1, -1])
    assert p_value(gaps >= abs(paired_test(paired, resamples=1).scores @ [1, -1])) == peer("ar", 500).p_value


@pytest.mark.parametrize(
    "arguments", [(item_scores([1], [1, 0]),), (item_scores([], []),), (item_scores(A, B), "t-test")]
)
def test_nonsense_is_refused(arguments):
    with pytest.raises(ValueError, match=r"same items|method"):
        paired_test(*arguments)
