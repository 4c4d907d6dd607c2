"""Contextual vectors and the probes that read them, against worked numbers, peers and brute force."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import connected_components, shortest_path
from scipy.spatial.distance import cdist
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from tests.checkpoints import LAYERS, WIDTH, write_bert
from tui_nlp.engines.meaning.similarity import cosines
from tui_nlp.engines.neural import probes, structural_probe
from tui_nlp.engines.neural.bert import read
from tui_nlp.engines.neural.contextual import blend, encode, finish, word_vectors
from tui_nlp.engines.neural.probes import TagProbe, control_tags, tag_gradient, tag_scores, train_tags
from tui_nlp.engines.neural.structural_probe import (
    control_heads,
    orient,
    probe_distances,
    right_edges,
    spanning_tree,
    tree_distances,
)
from tui_nlp.formats.pretrained import load

SEEDS, SIZES = st.integers(0, 10**6), st.integers(1, 9)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return load(write_bert(tmp_path_factory.mktemp("bert")))


def random_heads(random, size):
    order, heads = random.permutation(size), [0] * size
    for rank in range(1, size):
        heads[order[rank]] = int(order[random.integers(rank)]) + 1
    return heads


def adjacency(edges, size):
    table = np.zeros((size, size))
    for edge in edges:
        table[edge] = 1
    return table


def numeric_gradient(loss, array, step=1e-6):
    found = np.zeros(array.shape)
    for place in np.ndindex(array.shape):
        for sign in (1, -1):
            array[place] += sign * step
            found[place] += sign * loss() / (2 * step)
            array[place] -= sign * step
    return found


def test_bank_in_context():
    river, water, money, loan = np.array([[1, 0, 0.2, 0], [0.8, 0.1, 0.3, 0], [0, 1, 0, 0.3], [0.1, 0.9, 0, 0.2]])
    bank = np.array([0.5, 0.5, 0.1, 0.15])
    mixed = np.array([blend(bank, np.array(context), 0.5) for context in ([river, water], [money, loan])])
    assert mixed == pytest.approx(np.array([[0.7, 0.275, 0.175, 0.075], [0.275, 0.725, 0.05, 0.2]]))
    expected = np.array([[0.698758, 0.715358], [0.929004, 0.3673], [0.348313, 0.937126]])
    assert cosines(np.array([bank, *mixed]), np.array([river, money])) == pytest.approx(expected, abs=1e-6)


def test_a_words_vector_is_the_mean_of_its_pieces_at_each_layer(model):
    ids = model.tokenizer.pack("the cats sat")[0]  # [CLS] the cat ##s sat [SEP]
    found = word_vectors(model, ["the", "cats", "sat"])
    assert found.shape == (LAYERS + 1, 3, WIDTH)
    for layer, block in enumerate(read(model, ids), 1):
        tokens = block.output.data
        assert found[layer] == pytest.approx(np.array([tokens[1], tokens[2:4].mean(axis=0), tokens[4]]), abs=1e-5)


def test_only_layer_0_is_blind_to_the_context(model):
    first, second = (word_vectors(model, [word, "bank"])[:, 1] for word in ("river", "the"))
    assert np.isclose(first, second).all(axis=1).tolist() == [True] + [False] * LAYERS


def test_batches_give_each_sentence_what_it_gets_alone(model):
    sentences = [model.tokenizer.pack(text)[0] for text in ("the cat sat", "a dog", "on the mat", "", "the bank")]
    for ids, vectors in zip(sentences, finish(encode(model, sentences, LAYERS)), strict=True):
        assert vectors == pytest.approx(list(read(model, ids))[-1].output.data, abs=1e-5)


def test_the_tag_gradient_is_that_of_the_cross_entropy():
    random = np.random.default_rng(0)
    layers, tags = random.normal(size=(3, 8, 4)), np.arange(8) % 3
    probe = TagProbe(*(random.normal(size=shape) for shape in ((4, 3), 3, 3)))

    def loss():
        shares = np.exp(probe.preferences) / np.exp(probe.preferences).sum()
        powers = np.exp(np.einsum("l,lwd,dt->wt", shares, layers, probe.weights) + probe.bias)
        return log_loss(tags, powers / powers.sum(axis=1, keepdims=True))

    for array, found in zip(probe, tag_gradient(probe, layers, tags), strict=True):
        assert found == pytest.approx(numeric_gradient(loss, array), abs=1e-6)


def clusters(random, count=3000):
    tags = random.integers(5, size=count)
    return (0.35 * random.normal(size=(5, 24))[tags] + random.normal(size=(count, 24))).astype(np.float32), tags


def test_the_tag_probe_agrees_with_scikit_learn():
    vectors, tags = clusters(np.random.default_rng(0))
    *_, probe = train_tags(vectors[None, :2000], tags[:2000], 5)
    ours = tag_scores(probe, vectors[None, 2000:]).argmax(axis=1)
    theirs = LogisticRegression(C=1e4).fit(vectors[:2000], tags[:2000]).predict(vectors[2000:])
    assert np.mean(ours == theirs) > 0.97
    assert np.mean(ours == tags[2000:]) == pytest.approx(np.mean(theirs == tags[2000:]), abs=0.01)


def test_the_mix_finds_the_layer_that_knows_the_tags():
    random = np.random.default_rng(1)
    vectors, tags = clusters(random, 1500)
    layers = random.normal(size=(4, *vectors.shape)).astype(np.float32)
    layers[2] = vectors
    *_, probe = train_tags(layers, tags, 5)
    assert probes.shares(probe.preferences)[2] > 0.8


def test_control_tags_follow_the_word_and_the_real_frequencies():
    words, real = [f"w{number}" for number in range(1000)], np.array([0] * 7 + [1] * 2 + [2])
    drawn = control_tags(words, real)
    assert np.bincount(drawn) / len(words) == pytest.approx([0.7, 0.2, 0.1], abs=0.04)
    assert control_tags([word.upper() for word in words[49::-1]], real).tolist() == drawn[49::-1].tolist()
    assert control_tags(words[:50], real, seed=1).tolist() != drawn[:50].tolist()


@given(SEEDS, SIZES)
def test_tree_distances_are_shortest_paths_and_give_the_tree_back(seed, size):
    heads = random_heads(np.random.default_rng(seed), size)
    edges = [(head - 1, word) for word, head in enumerate(heads) if head]
    distances = tree_distances(heads)
    assert np.array_equal(distances, shortest_path(adjacency(edges, size), directed=False))
    assert sorted(orient(spanning_tree(distances), heads.index(0))) == sorted(edges)
    assert right_edges(spanning_tree(distances), distances) == size - 1


@pytest.mark.parametrize("size", [1, 2, 3, 4, 5])
def test_the_spanning_tree_is_the_lightest_of_all(size):
    choices = combinations(combinations(range(size), 2), size - 1)
    trees = [edges for edges in choices if connected_components(adjacency(edges, size), directed=False)[0] == 1]
    for seed in range(30):
        points = np.random.default_rng(seed).integers(4, size=(size, 2))  # so that some distances tie
        distances = cdist(points, points, "sqeuclidean")
        found = tuple(sorted(tuple(sorted(edge)) for edge in spanning_tree(distances)))
        weights = {edges: sum(distances[edge] for edge in edges) for edges in trees}
        assert weights[found] == min(weights.values())


def test_the_structural_gradient_is_that_of_the_mean_absolute_error():
    random = np.random.default_rng(0)
    probe, sentences = random.normal(size=(5, 3)), [random.normal(size=(size, 5)) for size in (4, 1, 6)]
    trees = [tree_distances(random_heads(random, len(vectors))) for vectors in sentences]

    def loss():
        found = [cdist(vectors @ probe, vectors @ probe, "sqeuclidean") for vectors in sentences]
        return np.mean([np.abs(distances - tree).mean() for distances, tree in zip(found, trees, strict=True)])

    assert structural_probe.gradient(probe, sentences, trees) == pytest.approx(numeric_gradient(loss, probe), abs=1e-5)


def test_the_structural_probe_finds_trees_hidden_under_noise():
    """Each edge is a step along an axis of its own. Louder axes are added, and the whole is rotated."""
    random, size = np.random.default_rng(0), 7
    rotation, sentences, trees = np.linalg.qr(random.normal(size=(16, 16)))[0], [], []
    for _ in range(600):
        heads = random_heads(random, size)
        tree, root = tree_distances(heads), heads.index(0)
        on_the_way = tree[root] + tree == tree[root][:, None]
        sentences.append((np.c_[on_the_way, 2 * random.normal(size=(size, 16 - size))] @ rotation).astype(np.float32))
        trees.append(tree)

    def uuas(probe):
        pairs = zip(sentences[550:], trees[550:], strict=True)
        return np.mean([right_edges(spanning_tree(probe_distances(probe, v)), tree) for v, tree in pairs]) / (size - 1)

    *_, probe = structural_probe.train(sentences[:550], trees[:550], rank=8)
    assert uuas(np.eye(16)) < 0.5
    assert uuas(probe) > 0.95


@given(SEEDS, SIZES)
def test_a_control_tree_hangs_each_word_from_the_lower_of_its_nearest_betters(seed, size):
    lots = np.random.default_rng(seed).random(size)
    for word, head in enumerate(control_heads(lots)):
        betters = np.flatnonzero(lots > lots[word])
        nearest = [*betters[betters < word][-1:], *betters[betters > word][:1]]
        assert head == min(nearest, key=lots.item, default=-1) + 1


def test_bad_input_is_refused():
    with pytest.raises(ValueError, match="a tag for each word"):
        next(train_tags(np.zeros((3, 4)), np.zeros(3, int), 2))
    with pytest.raises(ValueError, match="something to learn from"):
        next(structural_probe.train([], []))
    with pytest.raises(ValueError, match=r"cycle|root"):
        tree_distances([2, 1])
