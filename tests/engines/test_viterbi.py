"""Viterbi, forward-backward, counting and Baum-Welch, against every path enumerated and against hmmlearn."""

import math
from itertools import islice, pairwise, product

import numpy as np
import pytest

from tui_nlp.engines.sequences import viterbi as engine
from tui_nlp.engines.sequences.baum_welch import Tables, baum_welch
from tui_nlp.engines.sequences.counting import add_k, count
from tui_nlp.engines.sequences.forward import forward_backward, posteriors
from tui_nlp.engines.sequences.viterbi import best_paths, log, viterbi


def random_model(random, states, symbols):
    rows = [
        random.dirichlet(np.ones(size), count) for size, count in ((states, None), (states, states), (symbols, states))
    ]
    return Tables(*rows)


def peer_of(model, **options):
    peer = pytest.importorskip("hmmlearn.hmm").CategoricalHMM(len(model.start), init_params="", **options)
    peer.startprob_, peer.transmat_, peer.emissionprob_ = model
    return peer


@pytest.mark.parametrize("seed", range(40))
def test_max_and_sum_agree_with_every_path_enumerated(seed):
    random = np.random.default_rng(seed)
    n, length = random.integers(1, 4), random.integers(1, 6)
    start, moves, emitted, end = (random.integers(0, 5, shape) / 4 for shape in (n, (n, n), (length, n), n))
    paths = {
        path: start[path[0]]
        * end[path[-1]]
        * math.prod(moves[m] for m in pairwise(path))
        * emitted[range(length), path].prod()
        for path in product(range(n), repeat=length)
    }
    scores, best, total = (
        [log(table) for table in (start, moves, emitted, end)],
        max(paths.values()),
        sum(paths.values()),
    )
    trellis, sums = viterbi(*scores), forward_backward(*scores)
    assert (math.exp(trellis.score), math.exp(sums.total)) == pytest.approx((best, total))
    if not best:
        assert trellis.path is None
        return
    assert tuple(trellis.path) == min((path for path in paths if paths[path] == best), key=lambda path: path[::-1])
    through = np.exp(trellis.delta + engine.best_onward(*scores[1:]))
    for t, state in product(range(length), range(n)):
        passing = [value for path, value in paths.items() if path[t] == state]
        assert (through[t, state], posteriors(sums)[t, state]) == pytest.approx((max(passing), sum(passing) / total))
    psi = engine.backpointers(trellis.delta, scores[1])
    assert [psi[t, state] for t, state in enumerate(trellis.path[1:])] == trellis.path[:-1].tolist()


def test_a_corpus_decodes_as_hmmlearn_does_and_as_its_sentences_do_alone(monkeypatch):
    monkeypatch.setattr(engine, "BATCH_CELLS", 17 * 17 * 16)
    random = np.random.default_rng(0)
    model, lengths = random_model(random, 17, 500), random.integers(1, 30, 60)
    seen = random.integers(0, 500, lengths.sum())
    scores = log(model.start), log(model.transition)
    found = best_paths(*scores, log(model.emission.T), lengths, observations=seen)
    total, states = peer_of(model).decode(seen[:, None], lengths)
    assert found.states.tolist() == states.tolist()
    alone = [viterbi(*scores, log(model.emission.T[part])).score for part in np.split(seen, lengths.cumsum()[:-1])]
    assert (found.scores.tolist(), sum(alone)) == (pytest.approx(alone), pytest.approx(total))


def test_empty_and_impossible_sentences_leave_the_others_alone():
    found = best_paths(log([1, 0]), log(np.eye(2)), log(np.eye(2)), [2, 0, 3], observations=[0, 1, 0, 0, 0])
    assert (found.states.tolist(), found.scores.tolist()) == ([-1, -1, 0, 0, 0], [-math.inf, 0, 0])


def test_products_that_differ_only_by_rounding_tie():
    for a, b, c, d in ((0.2, 0.6, 0.3, 0.4), (0.3, 0.4, 0.2, 0.6), (0.1, 0.9, 0.3, 0.3), (0.3, 0.3, 0.1, 0.9)):
        assert viterbi(log([a, c]), log([[b, 0], [d, 0]]), np.zeros((2, 2))).path.tolist() == [0, 0]


def test_a_path_far_behind_survives_in_the_sum():
    emission = log([[1, 1e-5]] * 200 + [[0, 1]])
    assert forward_backward(log([0.5, 0.5]), log(np.eye(2)), emission).total == pytest.approx(
        math.log(0.5) + 200 * math.log(1e-5)
    )


@pytest.mark.parametrize("emission", [np.zeros((0, 2)), np.zeros((2, 3)), [[0, math.nan]], [[0, math.inf]]])
def test_nonsense_is_refused(emission):
    with pytest.raises(ValueError, match=r"observations|expected|NaN"):
        viterbi(np.zeros(2), np.zeros((2, 2)), emission)


def test_counts_stop_at_the_end_of_a_sentence_and_k_goes_only_where_it_is_allowed():
    counts = count([0, 1, 1, 0], [0, 1, 1, 2], [2, 0, 2], 2, 3)
    assert [table.tolist() for table in counts] == [[1, 1], [[0, 1], [1, 0]], [[1, 0, 1], [0, 2, 0]]]
    assert add_k([[2, 0, 0], [0, 0, 0]], 1, [[True, True, False], [False] * 3]).tolist() == [[0.75, 0.25, 0], [0, 0, 0]]


def test_baum_welch_follows_hmmlearn_round_by_round():
    random = np.random.default_rng(1)
    model, seen = random_model(random, 3, 4), random.integers(0, 4, 60)
    rounds = list(islice(baum_welch(model, seen), 9))
    peer = peer_of(model, n_iter=8, tol=0).fit(seen[:, None])
    assert [latest.log_likelihood for latest in rounds[:8]] == pytest.approx(list(peer.monitor_.history))
    for ours, theirs in zip(rounds[8].model, (peer.startprob_, peer.transmat_, peer.emissionprob_), strict=True):
        assert ours == pytest.approx(theirs)


def test_baum_welch_keeps_a_path_that_scaled_probabilities_lose():
    model = Tables(np.array([0.5, 0.5]), np.eye(2), np.array([[0.999, 0.001], [0.001, 0.999]]))
    first = next(baum_welch(model, [0] * 120 + [1] * 130))
    assert first.log_likelihood == pytest.approx(math.log(0.5) + 120 * math.log(0.001) + 130 * math.log(0.999))
    assert first.expected.start == pytest.approx([0, 1])
