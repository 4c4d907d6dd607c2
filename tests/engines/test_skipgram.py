import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tui_nlp.engines.meaning import batches, similarity
from tui_nlp.engines.meaning.corpus import keep_probability, noise_probability, number_words
from tui_nlp.engines.meaning.magnify import catch_update, find_sample
from tui_nlp.engines.meaning.negative_sampling import add_rows, update_pair
from tui_nlp.engines.meaning.skipgram import Diverged, Plan, Settings, Weights, descend, train, train_chunk

CENTRE, CONTEXTS = [1.0, 0.5], [[0.2, 0.4], [-0.3, 0.1], [0.5, -0.2]]


def random_corpus(words, tokens, length=9):
    drawn = np.random.default_rng(0).integers(words, size=tokens).astype(str).tolist()
    return number_words(drawn[start : start + length] for start in range(0, tokens, length))


def random_weights(plan):
    shape = (2, plan.vocabulary, plan.settings.dimensions)
    return Weights(*np.random.default_rng(1).normal(0, 0.4, shape).astype(np.float32))


def slow_descent(weights, triples, rate):
    """(centre, context, is real, weight), one at a time, with every gradient from the old vectors."""
    centre, context, loss = weights.centre.astype(float), weights.context.astype(float), 0
    for word, other, real, weight in triples:
        sigma = 1 / (1 + math.exp(-float(weights.centre[word] @ weights.context[other])))
        loss -= weight * math.log(sigma if real else 1 - sigma)
        centre[word] -= rate * weight * (sigma - real) * weights.context[other]
        context[other] -= rate * weight * (sigma - real) * weights.centre[word]
    return loss, centre, context


def assert_descends_like(weights, batch, triples):
    loss, centre, context = slow_descent(weights, triples, 0.1)
    assert descend(weights, batch, 0.1) == pytest.approx(loss, rel=1e-4)
    np.testing.assert_allclose(weights.centre, centre, atol=1e-5)
    np.testing.assert_allclose(weights.context, context, atol=1e-5)


@given(st.integers(0, 999), st.lists(st.integers(0, 3), min_size=1, max_size=6))
def test_gradients_match_finite_differences(seed, draws):
    vectors = np.random.default_rng(seed).normal(size=(5, 3))
    update = update_pair(vectors[0], vectors[1:], draws, 0.1)
    for place in np.ndindex(vectors.shape):
        moved = vectors.copy()
        moved[place] += 1e-6
        slope = (update_pair(moved[0], moved[1:], draws, 0).loss - update.loss) / 1e-6
        assert np.vstack([update.grad_centre, update.grad_context])[place] == pytest.approx(slope, abs=1e-4)


def test_huge_scores_give_a_finite_and_right_loss():
    assert update_pair([100, 0], [[-10, 0], [10, 0]], [0, 1], 0.1).loss == pytest.approx(2000)


@given(st.lists(st.integers(0, 4), max_size=12), st.integers(1, 4))
def test_a_repeated_row_gets_every_change(rows, dimensions):
    rows, rng = np.array(rows, int), np.random.default_rng(0)
    table, change = rng.random((5, dimensions), np.float32), rng.random((len(rows), dimensions), np.float32)
    expected = table.copy()
    np.add.at(expected, rows, change)
    add_rows(table, rows, table[rows], change)
    np.testing.assert_allclose(table, expected, rtol=1e-5)


def test_pairs_are_exactly_those_of_the_window():
    sentences = np.array([0, 0, 0, 0, 1, 2, 2])
    pairs = batches.draw_pairs(np.arange(7), sentences, 2, 3, np.arange(7), np.random.default_rng(0))
    expected = [(i, j) for i in range(7) for j in range(7) if 0 < abs(i - j) <= 2 and sentences[i] == sentences[j]]
    assert sorted(zip(pairs.centres.tolist(), pairs.draws[:, 0].tolist(), strict=True)) == expected


@pytest.mark.parametrize("words", [20, 300], ids=["tallied", "pair by pair"])
def test_a_textbook_batch_is_the_sum_of_its_pairs(words):
    plan = Plan(random_corpus(words, 2000), Settings(6, 2, 3, min_count=1))
    pairs, size = plan.draw(0)[1], plan.batch_size
    drawn = zip(pairs.centres[:size], pairs.draws[:size], strict=True)
    triples = [(word, other, column == 0, 1) for word, draws in drawn for column, other in enumerate(draws)]
    assert_descends_like(random_weights(plan), next(plan.batches(pairs)), triples)


def test_a_batch_of_blocks_is_the_sum_of_its_pairs():
    plan = Plan(random_corpus(300, 40_000), Settings(6, 3, 4))
    (kept, blocks), triples = plan.draw(1), []
    nearness = np.array([[(0 < abs(i - j) <= 3) * (4 - abs(i - j)) / 3 for i in range(20)] for j in range(20)])
    assert plan.shares_negatives
    for places, draws in zip(blocks.places[: plan.batch_size], blocks.draws, strict=False):
        for i, j in np.argwhere(nearness > 0):
            first, second = kept[places[[i, j]]]
            if min(places[[i, j]]) >= 0 and plan.corpus.sentences[first] == plan.corpus.sentences[second]:
                triples.append((draws[i], draws[j], True, nearness[i, j]))
                triples += [(draws[i], other, False, nearness[i, j] * 4 / plan.shared) for other in draws[plan.block :]]
    assert_descends_like(random_weights(plan), next(plan.batches(blocks)), triples)


def test_an_epoch_visits_every_token_once_even_on_one_line():
    plan = Plan(random_corpus(300, 50_000, length=50_000), Settings())
    visited = np.concatenate([plan.positions(chunk) for chunk in range(plan.per_epoch, 2 * plan.per_epoch)])
    assert sorted(visited.tolist()) == list(range(50_000))


def test_negatives_follow_the_noise_distribution():
    plan = Plan(number_words([["a"] * 81 + ["b"] * 16 + ["c"]]), Settings(min_count=1))
    assert noise_probability(plan.corpus.counts) == pytest.approx([27 / 36, 8 / 36, 1 / 36])
    assert np.bincount(plan.noise_table) / len(plan.noise_table) == pytest.approx(plan.noise, abs=1e-4)
    assert keep_probability(plan.corpus.counts, 0).tolist() == [1, 1, 1]


@pytest.mark.parametrize(("words", "tokens"), [(20, 2000), (300, 2000), (300, 40_000)])
def test_the_magnified_update_is_one_that_training_makes(words, tokens):
    plan = Plan(random_corpus(words, tokens), Settings(6, 2, 3, min_count=1))
    sample = find_sample(plan, range(1, 3), word=7)
    caught, weights = catch_update(random_weights(plan), plan, 0, sample), random_weights(plan)
    assert plan.corpus.tokens[[sample.centre_position, sample.context_position]].tolist() == [7, sample.draws[0]]
    for chunk in range(sample.chunk):
        list(train_chunk(weights, plan, chunk))
    training = train_chunk(weights, plan, sample.chunk)
    for _ in range(sample.batch):
        next(training)
    assert np.array_equal(caught.update.centre, weights.centre[7])
    next(training)
    assert np.array_equal(caught.after_batch.context, weights.context[caught.words])
    batch = list(plan.batches(plan.draw(sample.chunk)[1]))[sample.batch]
    holds = (batch.centres[:, :, None] == 7) & (batch.contexts[:, None, :] == sample.draws[0])
    assert batch.positive[holds].sum() >= sample.weights[0]


@pytest.mark.parametrize("spam", [["ha"], ["ha", "he"], list("abcdefg"), list("abcdefghijklmnopqrstuvwxy")])
def test_a_run_of_one_word_does_not_upset_training(spam):
    text = np.random.default_rng(0).zipf(1.2, 30_000).clip(max=2000).astype(str).tolist()
    loss = train(number_words([text, spam * (24_000 // len(spam))]), Settings(32)).loss
    assert loss[-1] < loss[0] < 4.16


@pytest.mark.filterwarnings("error")
def test_a_wild_rate_is_refused_without_warnings():
    with pytest.raises(Diverged):
        train(random_corpus(20, 2000), Settings(8, min_count=1, epochs=20, learning_rate=100))


@pytest.mark.parametrize(
    "nonsense",
    [
        lambda: update_pair(CENTRE, [[1, 2, 3]], [0], 0.1),
        lambda: update_pair(CENTRE, CONTEXTS, [3], 0.1),
        lambda: number_words(["a sentence"]),
        lambda: Plan(number_words([["a", "b"]]), Settings()),
        lambda: Plan(number_words([["a", "b"]]), Settings(window=0, min_count=1)),
    ],
)
def test_nonsense_is_a_value_error(nonsense):
    with pytest.raises(ValueError, match=r"\w+ \w+"):
        nonsense()


def test_spearman_shares_ranks_between_ties():
    assert similarity.ranks(np.array([5, 1, 5, 9])).tolist() == [2.5, 1, 2.5, 4]
    assert similarity.spearman(np.array([1, 2, 3, 4]), np.array([1, 30, 20, 40])) == pytest.approx(0.8)
    assert math.isnan(similarity.spearman(np.array([1, 1]), np.array([1, 2])))


def test_the_map_finds_the_principal_plane_and_does_not_flip():
    rng = np.random.default_rng(0)
    points = rng.normal(size=(20, 6)) * [5, 3, 1, 1, 1, 1]
    points -= points.mean(axis=0)
    axes, best = similarity.principal_axes(points), np.linalg.svd(points)[2][:2]
    np.testing.assert_allclose(axes @ axes.T, best.T @ best, atol=1e-4)
    turned = points @ np.linalg.qr(rng.normal(size=(6, 6)))[0]
    np.testing.assert_allclose(turned @ similarity.principal_axes(turned), points @ axes, atol=1e-6)
