"""Sparse counts, tf-idf, PPMI and cosines, against scikit-learn and dense arithmetic."""

import numpy as np
import pytest

from tui_nlp.engines.meaning import sparse, weighting
from tui_nlp.engines.meaning.corpus import number_words


def dense(vectors, height):
    return np.array([vectors.row(row) for row in range(height)])


def random_corpus(seed):
    random = np.random.default_rng(seed)
    return [[f"w{n}" for n in random.zipf(1.5, random.integers(1, 12)) % 25] for _ in range(15)]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    ("tf", "options"), [("raw", {}), ("sublinear", {"sublinear_tf": True}), ("binary", {"binary": True})]
)
def test_tf_idf_and_search_agree_with_scikit_learn(seed, tf, options):
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.metrics.pairwise import cosine_similarity

    documents = random_corpus(seed)
    corpus = number_words(documents)
    counts = sparse.term_document(corpus.tokens, corpus.sentences, len(corpus.words))
    idf = weighting.inverse_document_frequency(weighting.document_frequency(counts), 15, "smooth")
    ours = weighting.tf_idf(counts, idf, tf)
    theirs = TfidfVectorizer(analyzer=list, vocabulary=corpus.words, norm=None, **options).fit_transform(documents)
    assert dense(ours, 15) == pytest.approx(theirs.toarray())
    assert weighting.cosines(ours, ours.row(3)) == pytest.approx(cosine_similarity(theirs)[3])


@pytest.mark.parametrize("window", [1, 2, 20])
def test_word_word_counts_match_a_loop(window):
    sentences = random_corpus(window)
    corpus = number_words(sentences)
    size = len(corpus.words)
    expected = np.zeros((size, size))
    for sentence in sentences:
        for i, word in enumerate(sentence):
            for j, context in enumerate(sentence):
                expected[corpus.words.index(word), corpus.words.index(context)] += 0 < abs(i - j) <= window
    assert (dense(sparse.word_word(corpus.tokens, corpus.sentences, size, window), size) == expected).all()


def test_a_vocabulary_too_large_for_narrow_keys():
    counts = sparse.word_word(np.array([99_999, 70_000]), np.zeros(2, int), 100_000, 1)
    assert counts.row(99_999).nonzero()[0].tolist() == [70_000]


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(("k", "power"), [(0, 1), (0, 0.75), (2, 1), (0.1, 0.75)])
def test_sparse_ppmi_equals_the_dense_formula_also_where_add_k_fills_the_zeros(seed, k, power):
    random = np.random.default_rng(seed)
    table = random.poisson(6, (9, 7)) * (random.random((9, 7)) < 0.4)
    table[seed], table[:, seed] = 0, 0
    joint = (table + k) / (table + k).sum()
    context = joint.sum(0) ** power / (joint.sum(0) ** power).sum()
    with np.errstate(all="ignore"):
        expected = np.nan_to_num(np.maximum(np.log2(joint / np.outer(joint.sum(1), context)), 0))
    vectors = weighting.ppmi(sparse.from_dense(table), k, power)
    assert len(vectors.cells.values) == np.count_nonzero(table)
    assert dense(vectors, 9) == pytest.approx(expected, abs=1e-9)
    units = expected / np.maximum(np.linalg.norm(expected, axis=1, keepdims=True), 1e-30)
    assert weighting.cosines(vectors, expected[8]) == pytest.approx(units @ units[8], abs=1e-7)


def test_changing_a_cell_adds_or_removes_it():
    counts = sparse.from_dense([[1, 0], [0, 0], [2, 3]]).with_cell(1, 1, 5).with_cell(0, 0, 0)
    assert (dense(counts, 3).tolist(), len(counts.values)) == ([[0, 0], [0, 5], [2, 3]], 3)


def test_ties_go_to_the_earlier():
    assert weighting.highest(np.array([0.3, 0.1 + 0.2, 0.5, 0.3]), 3) == [2, 0, 1]


def test_nonsense_is_refused():
    counts = sparse.from_dense([[1]])
    for call in (
        lambda: sparse.from_dense([[-1]]),
        lambda: weighting.ppmi(counts, -1),
        lambda: weighting.term_frequency(counts, "bm25"),
        lambda: weighting.inverse_document_frequency(np.array([3]), 2),
    ):
        with pytest.raises(ValueError, match=r"must|cannot"):
            call()
