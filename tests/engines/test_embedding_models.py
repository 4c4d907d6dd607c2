import statistics

import numpy as np
import pytest

from tui_nlp.engines.meaning import arrange, bootstrap, cbow, fasttext, glove, shifted_pmi, softmax
from tui_nlp.engines.meaning.batches import Batch
from tui_nlp.engines.meaning.corpus import number_words
from tui_nlp.engines.meaning.similarity import cosines, unit
from tui_nlp.engines.meaning.skipgram import Plan, Settings, Weights, descend, train

pytestmark = pytest.mark.filterwarnings("error")
PLANS = [cbow.CbowPlan, fasttext.FastTextPlan, glove.GlovePlan, softmax.SoftmaxPlan, softmax.HierarchicalPlan]


def numerical_gradient(loss, table):
    found = np.zeros_like(table)
    for cell in np.ndindex(table.shape):
        nudge = np.zeros_like(table)
        nudge[cell] = 1e-6
        found[cell] = (loss(table + nudge) - loss(table - nudge)) / 2e-6
    return found


def check_descent(step, centre_factor=1):
    """`step(weights, rate)` moves both tables against the numerical gradient of the loss that it returns."""
    centre, context = np.random.default_rng(0).normal(size=(2, 6, 3))
    moved = Weights(centre.copy(), context.copy())
    step(moved, 1)
    by_centre = numerical_gradient(lambda table: step(Weights(table, context.copy()), 0), centre)
    by_context = numerical_gradient(lambda table: step(Weights(centre.copy(), table), 0), context)
    assert centre - moved.centre == pytest.approx(centre_factor * by_centre, abs=1e-5)
    assert context - moved.context == pytest.approx(by_context, abs=1e-5)


def topics(words, sentences):
    """Two topics, with a few strays: GloVe learns nothing from words that never meet. Spelling tells nothing."""
    rng = np.random.default_rng(0)
    return number_words(
        [chr(0x4E00 + w) for w in 2 * rng.integers(words, size=8) + (n + (rng.random(8) < 0.05)) % 2]
        for n in range(sentences)
    )


def test_cbow_gives_each_of_three_words_three_times_its_gradient():
    real = np.array([[[1.0, 0, 0]]] * 2)
    batch = Batch(np.array([[0, 1, 1], [2, 0, 3]]), np.array([[4, 5, 5], [1, 4, 0]]), real, np.ones_like(real), 2)
    check_descent(lambda weights, rate: cbow.descend_windows(weights, batch, np.ones((2, 1, 3)), rate), 3)


def test_full_softmax_gradient():
    check_descent(
        lambda weights, rate: softmax.descend_softmax(weights, np.array([0, 0, 2]), np.array([1, 5, 1]), rate)
    )


def test_hierarchical_softmax_gradient_and_that_its_leaves_sum_to_one():
    tree = softmax.huffman_tree(np.array([45, 16, 13, 12, 9, 5]))
    assert tree.on_path.sum(axis=1).tolist() == [1, 3, 3, 3, 4, 4]
    assert tree.mean_depth(np.array([45, 16, 13, 12, 9, 5])) == pytest.approx(2.24)

    def batch(word):
        return Batch(np.array([[2]]), tree.nodes[[word]], tree.turns[[word], None], tree.on_path[[word], None], 1)

    check_descent(lambda weights, rate: descend(weights, batch(4), rate))
    weights = Weights(*np.random.default_rng(1).normal(size=(2, 6, 3)))
    assert sum(np.exp(-descend(weights, batch(word), 0)) for word in range(6)) == pytest.approx(1)


def test_one_vector_a_word_does_not_make_the_softmax_symmetric():
    vectors = np.array([[1.0, 0], [0.5, 0.5], [2, 0]])
    found = softmax.full_softmax(vectors, vectors, np.arange(3))
    assert found.scores[0, 1] == found.scores[1, 0]
    assert abs(found.probabilities[0, 1] - found.probabilities[1, 0]) > 0.1


def test_fasttext_gives_each_piece_the_gradient_times_the_number_of_pieces():
    subwords, rng, words = fasttext.list_subwords(["cat", "cats"]), np.random.default_rng(0), np.arange(2)
    pieces, context = rng.normal(size=(subwords.rows.max() + 1, 3)), rng.normal(size=(2, 3))
    batch = Batch(np.array([[0]]), np.array([[1, 0]]), np.array([[[1.0, 0]]]), np.ones((1, 1, 2)), 1)

    def step(table, rate):
        vectors = np.zeros((2, 3))
        list(fasttext.compose(vectors, table, subwords, words))
        before = vectors.copy()
        loss = descend(Weights(vectors, context.copy()), batch, rate)
        list(fasttext.hand_out(vectors - before, table, subwords, words))
        return loss

    step(moved := pieces.copy(), 1)
    assert pieces - moved == pytest.approx(7 * numerical_gradient(lambda table: step(table, 0), pieces), abs=1e-5)


@pytest.mark.parametrize("word", ["where", "a", "国王"])
def test_ngrams_are_gensims(word):
    compute_ngrams = pytest.importorskip("gensim.models.fasttext_inner").compute_ngrams

    assert set(fasttext.character_ngrams(word)) == set(compute_ngrams(word, 3, 6))


def test_glove_gradient():
    rows, counts = np.random.default_rng(0).normal(size=(2, 3, 4)), np.array([0.5, 3, 400])
    expected = numerical_gradient(lambda table: glove.fit_cells(table, counts).loss, rows)
    assert glove.fit_cells(rows, counts).gradients == pytest.approx(expected, abs=1e-5)


def test_glove_counts_equal_brute_force():
    corpus, expected = topics(4, 12), np.zeros((6, 6))
    kept = [(word, sentence) for word, sentence in zip(corpus.tokens, corpus.sentences, strict=True) if word < 6]
    for i, j in np.ndindex(len(kept), len(kept)):
        if 0 < abs(i - j) <= 3 and kept[i][1] == kept[j][1]:
            expected[kept[i][0], kept[j][0]] += 1 / abs(i - j)
    cells = glove.count_cells(corpus, 6, 3)
    assert len(cells.counts) == np.count_nonzero(expected)
    for word, context, count in zip(*cells, strict=True):
        met = glove.meetings(corpus, 6, 3, word, context)
        assert count == pytest.approx(expected[word, context])
        assert count == pytest.approx(sum(len(found) / gap for gap, found in enumerate(met, 1)))


@pytest.mark.parametrize(
    ("plan", "size"), [*((p, (10, 300, 20)) for p in PLANS), *((p, (80, 2500, 4)) for p in PLANS[:2])]
)
def test_each_model_learns_which_topic_a_word_is_from(plan, size):
    words, weights, loss = train(topics(*size[:2]), Settings(8, 3, epochs=size[2], min_count=1, subsample=0), plan)
    topic = np.array([ord(word) % 2 for word in words])
    similarity = cosines(weights[0], weights[0]) - 2 * np.eye(len(words))
    assert (topic[similarity.argmax(axis=1)] == topic).all()
    assert loss[-1] < loss[0]


def test_dot_products_reach_the_shifted_pmi():
    rng = np.random.default_rng(0)
    chances = rng.dirichlet(np.ones(6), size=6)
    corpus = number_words([str(n % 6), str(rng.choice(6, p=chances[n % 6]))] for n in range(900))
    settings = Settings(12, 1, epochs=24, min_count=1, subsample=0)
    plan, (centre, context) = Plan(corpus, settings), train(corpus, settings).weights
    counted = shifted_pmi.count_pairs(plan)
    assert counted.counts.sum() == 24 * 1800
    wanted, dots = shifted_pmi.shifted_pmi(counted, plan.noise, 5), (centre @ context.T)[counted[:2]]
    assert np.median(abs(dots - wanted)) < 0.1
    assert shifted_pmi.correlation(dots, wanted) == pytest.approx(np.corrcoef(dots, wanted)[0, 1])


def test_tsne_gradient_and_that_it_keeps_clusters_together():
    rng, groups = np.random.default_rng(0), np.arange(24) % 6
    points = unit(np.eye(10)[groups] + 0.1 * rng.normal(size=(24, 10)))
    wanted, places = arrange.affinities(points, 5), rng.normal(size=(24, 2))
    expected = numerical_gradient(lambda table: arrange.divergence(wanted, table), places)
    assert arrange.divergence_gradient(wanted, places) == pytest.approx(expected, abs=1e-6)
    places = arrange.tsne(points).places
    distances = np.linalg.norm(places[:, None] - places, axis=2) + 1e9 * np.eye(24)
    assert (groups[distances.argmin(axis=1)] == groups).all()
    assert np.isfinite(arrange.tsne(np.zeros((3, 4))).places).all()


def test_clusters_are_scipys():
    from scipy.cluster.hierarchy import linkage

    vectors = np.random.default_rng(0).normal(size=(15, 5))
    ours = [[*sorted(merge[:2]), 1 - merge.similarity] for merge in arrange.cluster(vectors)]
    assert np.array(ours) == pytest.approx(linkage(vectors, "average", "cosine")[:, :3])


def test_a_resample_is_whole_sentences_drawn_with_replacement():
    sentences = [[f"{letter}{n}" for n in range(length)] for length, letter in enumerate("abcdefg", 1)]
    corpus = number_words([*sentences[:3], [], *sentences[3:]])
    sample, times = bootstrap.resample(corpus, 4)
    drawn = [[sample.words[t] for t in sample.tokens[sample.sentences == n]] for n in range(len(sentences))]
    assert [drawn.count(sentence) for sentence in sentences] == times.tolist()
    assert times.sum() == len(sentences) and times.max() > 1


def test_bootstrap_mean_and_deviation_are_the_standard_librarys():
    cosines = np.random.default_rng(0).random((5, 3))
    mean, deviation = bootstrap.average(cosines)
    assert mean == pytest.approx([statistics.mean(column) for column in cosines.T.tolist()])
    assert deviation == pytest.approx([statistics.stdev(column) for column in cosines.T.tolist()])
    assert not bootstrap.average(cosines[:1])[1].any()
