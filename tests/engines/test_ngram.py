"""The n-gram engine against worked examples, a slow textbook version, nltk and KenLM."""

import math
import random
from collections import Counter
from itertools import chain, pairwise, product

import numpy as np
import pytest

from tests.support import data_file
from tui_nlp.engines.words import ngram_counts, ngram_shrinking, ngram_smoothing, ngram_tuning
from tui_nlp.engines.words.ngram import METHODS, Smoothing, model_of, smooth, train
from tui_nlp.engines.words.ngram_counts import Vocabulary, count
from tui_nlp.engines.words.ngram_model import distribution, draw, entropy
from tui_nlp.errors import InputError
from tui_nlp.formats.arpa import cached, read_arpa, write_arpa
from tui_nlp.formats.data import Data

CATS = [
    "the cat sat on the mat", "the dog sat on the log", "the cat ate the fish", "the dog ate the bone",
    "a cat sat on a mat", "a dog sat on a log",
]  # fmt: skip
DISTRIBUTIONS = [method for method in METHODS if method != "stupid-backoff"]


def closed(lines, order, method, end_marker=True, **parameters):
    sentences = [line.split() for line in lines]
    vocabulary = Vocabulary(chain(*sentences), end_marker, unknown=False)
    return train(sentences, order, Smoothing(method, **parameters), vocabulary=vocabulary)


def p(model, history, word):
    return model.next_word(history.split())[model.vocabulary.numbers[word]]


def zipfian(seed, sentences, words):
    chance = random.Random(seed)
    names, weights = [f"w{rank}" for rank in range(words)], [1 / (rank + 1) ** 1.2 for rank in range(words)]
    return [chance.choices(names, weights, k=chance.randint(1, 8)) for _ in range(sentences)]


def counted(sentences, order):
    vocabulary = Vocabulary(chain(*sentences))
    stream = vocabulary.stream(sentences)
    return vocabulary, stream, count(stream, len(vocabulary.words), order)


def grams_of(sentences, order):
    padded = [["<s>", *sentence, "</s>"] for sentence in sentences]
    found = Counter(tuple(s[i : i + n]) for s in padded for n in range(1, order + 1) for i in range(len(s) - n + 1))
    del found["<s>",]
    return found


@pytest.mark.parametrize(
    ("ending", "order", "expected"),
    [
        ("the cat sat on the log", 1, [8.90611, 8.90616, 8.91056, 8.95021, 9.30593]),
        ("the cat sat on the log", 2, [2.03394, 2.03445, 2.08432, 2.50321, 5.14608]),
        ("the cat sat on the log", 3, [1.57461, 1.57536, 1.6482, 2.23401, 5.49978]),
        ("the cat sat on the bone", 1, [9.83315, 9.83313, 9.83109, 9.81638, 9.86088]),
        ("the cat sat on the bone", 2, [2.03394, 2.03461, 2.09929, 2.60236, 5.39554]),
        ("the cat sat on the bone", 3, [math.inf, 5.87238, 3.18671, 3.1467, 6.07225]),
        ("the dog ate the bone", 1, [11.0064, 11.0063, 10.9983, 10.9316, 10.6424]),
        ("the dog ate the bone", 2, [2.28943, 2.2903, 2.37417, 3.01339, 6.15931]),
        ("the dog ate the bone", 3, [1.51309, 1.514, 1.60271, 2.29783, 5.8419]),
    ],
)
def test_add_k_perplexities(ending, order, expected):
    found = [closed(CATS, order, "add-k", k=k).perplexity([ending.split()]) for k in (0, 0.0001, 0.01, 0.1, 1)]
    assert found == pytest.approx(expected, rel=1e-5)


def test_the_end_marker_is_one_of_the_outcomes():
    model = closed(CATS, 2, "add-k", k=1)
    assert model.vocabulary.size == 12
    assert (p(model, "fish", "</s>"), p(model, "fish", "cat")) == pytest.approx((2 / 13, 1 / 13))


@pytest.mark.parametrize(
    ("end_marker", "total", "smoothed", "raw"), [(False, 45, 8.94595, 8.91748), (True, 52, 9.86088, 9.83315)]
)
def test_both_conventions_for_the_end_marker(end_marker, total, smoothed, raw):
    sentence, model = ["the", "cat", "sat", "on", "the", "bone"], closed(CATS, 1, "add-k", end_marker, k=1)
    assert total * 2 ** -model.surprisal([sentence]) == pytest.approx([9, 4, 5, 5, 9, 2, 7][: 6 + end_marker])
    assert model.perplexity([sentence]) == pytest.approx(smoothed, rel=1e-5)
    assert closed(CATS, 1, "mle", end_marker).perplexity([sentence]) == pytest.approx(raw, rel=1e-5)
    assert closed(CATS, 1, "add-k", end_marker, k=1e9).perplexity([sentence]) == pytest.approx(11 + end_marker)


def test_kneser_ney_by_hand():
    model = closed(CATS, 2, "kneser-ney")
    assert [p(model, "a", word) for word in ("cat", "bone", "the")] == pytest.approx([0.125, 0.03125, 0.09375])
    assert model.perplexity([["a", "cat", "ate", "a", "bone"]]) == pytest.approx(9.55835, rel=1e-5)


def test_an_unseen_context_backs_off():
    model = closed(["a b", "b c"], 3, "kneser-ney", discount=0.1)
    assert p(model, "c a", "b") == pytest.approx(0.9 + 0.1 / 3)


def test_stupid_backoff_scores_are_no_distribution():
    model = closed(CATS, 3, "stupid-backoff")
    assert [p(model, "on the", word) for word in ("mat", "bone", "sat")] == pytest.approx([0.5, 0.05, 0.016])
    assert model.next_word(["on", "the"]).sum() > 1.4


@pytest.mark.parametrize("method", DISTRIBUTIONS)
def test_every_distribution_sums_to_one_and_agrees_with_scoring(method):
    for seed, (order, end_marker, unknown) in enumerate(product((1, 2, 3, 4), (True, False), (True, False))):
        sentences = zipfian(seed, (1, 6, 300)[seed % 3], (3, 60)[seed % 5 > 1])
        model = train(sentences, order, method, vocabulary=Vocabulary(chain(*sentences), end_marker, unknown))
        for sentence in [sentences[0], *zipfian(-seed - 1, 4, 70)]:
            rows = [model.next_word(sentence[:end]) for end in range(len(sentence))]
            assert [row.sum() for row in rows] == pytest.approx([1] * len(rows))
            taken = [row[word] for row, word in zip(rows, model.vocabulary.number(sentence), strict=True)]
            assert taken == pytest.approx(2 ** -model.surprisal([sentence])[: len(sentence)])
            assert method == "mle" or all(row[model.vocabulary.outcomes].min() > 0 for row in rows)


def test_modified_kneser_ney_matches_the_recursion_written_out():
    sentences = zipfian(1, 400, 200)
    grams, model = grams_of(sentences, 3), train(sentences, 3)
    before = Counter(gram[1:] for gram in grams)
    used = {gram: seen if len(gram) == 3 or gram[0] == "<s>" else before[gram] for gram, seen in grams.items()}
    n = Counter((len(gram), seen) for gram, seen in used.items())

    def discount(length, seen):
        r, y = min(seen, 3), n[length, 1] / (n[length, 1] + 2 * n[length, 2])
        return r - (r + 1) * y * n[length, r + 1] / n[length, r] if r else 0

    def slow(gram):
        lower = slow(gram[1:]) if gram[1:] else 1 / model.vocabulary.size
        row, own = [seen for other, seen in used.items() if other[:-1] == gram[:-1]], used.get(gram, 0)
        freed = sum(discount(len(gram), seen) for seen in row)
        return (own - discount(len(gram), own) + freed * lower) / sum(row) if row else lower

    for sentence in zipfian(2, 6, 220):
        padded = ("<s>", *sentence, "</s>")
        expected = [slow(padded[max(end - 3, 0) : end]) for end in range(2, len(padded) + 1)]
        assert 2 ** -model.surprisal([sentence]) == pytest.approx(expected)


def test_kneser_ney_bigrams_match_nltk():
    lm = pytest.importorskip("nltk.lm")
    sentences = [line.split() for line in CATS]
    peer, model = lm.KneserNeyInterpolated(2, discount=0.75), closed(CATS, 2, "kneser-ney")
    peer.fit([list(pairwise(["<s>", *sentence, "</s>"])) for sentence in sentences], model.vocabulary.words)
    for first, second in product(model.vocabulary.words[3:], repeat=2):
        assert p(model, first, second) == pytest.approx(peer.score(second, [first]))


def test_katz_frees_what_good_turing_gives_to_the_unseen():
    sentences = zipfian(3, 3000, 2000)
    vocabulary, _, levels = counted(sentences, 2)
    estimate = smooth(vocabulary, levels, Smoothing("katz"))[1]
    n = Counter(seen for gram, seen in grams_of(sentences, 2).items() if len(gram) == 2)
    assert not estimate.guessed
    assert sum(n[r] * r * (1 - share) for r, share in enumerate(estimate.discounts, 1)) == pytest.approx(n[1])
    assert ngram_smoothing.good_turing(np.array([1, 1, 1])) == ()


def test_interpolation_is_the_textbook_mixture_also_at_the_start():
    model = closed(CATS, 3, "interpolated", weights=(0, 0.2, 0.3, 0.5))
    assert p(model, "on the", "mat") == pytest.approx(0.5 / 2 + 0.3 / 8 + 0.2 * 2 / 40)
    assert p(model, "", "the") == pytest.approx(0.8 * 4 / 6 + 0.2 * 8 / 40)
    assert p(model, "mat the", "cat") == pytest.approx((0.3 * 2 / 8 + 0.2 * 3 / 40) / 0.5)


def test_em_never_gets_worse_and_finds_that_words_are_independent():
    vocabulary, stream, levels = counted(zipfian(4, 2000, 30), 3)
    rounds = ngram_tuning.learn_weights(levels, stream, vocabulary.size)
    assert all(later.perplexity <= earlier.perplexity for earlier, later in pairwise(rounds))
    assert rounds[-1].weights.sum() == pytest.approx(1)
    assert rounds[-1].weights[1] > rounds[-1].weights[3]


def test_keys_too_wide_to_pack_give_the_same_windows():
    nodes, stream = np.array([2**40, 5, 2**40, 7, 1]), np.array([0, 4, 3, 4, 9])
    keys, at = ngram_counts._windows(nodes, stream, 2**21)
    assert keys.tolist() == sorted(int(nodes[i]) * 2**21 + int(stream[i + 1]) for i in range(4))
    assert at[:2].tolist() == [2, 4]


def test_sampling_follows_the_distribution():
    row = closed(CATS, 2, "kneser-ney").next_word(["the"])
    hits = Counter(draw(row, (dart + 0.5) / 2000, 3) for dart in range(2000))
    assert [hits[word] / 2000 for word in range(len(row))] == pytest.approx(row, abs=1e-3)
    assert entropy(np.array([0.5, 0.25, 0.25, 0])) == 1.5


@pytest.mark.parametrize("method", ["add-k", "interpolated", "katz", "modified-kneser-ney"])
def test_a_pruned_model_is_smaller_and_still_a_distribution(method):
    sentences = zipfian(5, 300, 40)
    vocabulary, _, levels = counted(sentences, 3)
    full = model_of(vocabulary, levels, smooth(vocabulary, levels, Smoothing(method, weights=(1, 2, 3, 4))))
    pruned = ngram_shrinking.prune(full, levels, 3)
    assert len(pruned.keys[2]) == sum(len(gram) == 3 and seen >= 3 for gram, seen in grams_of(sentences, 3).items())
    assert all(distribution(pruned, pair).sum() == pytest.approx(1) for pair in product((0, 3, 4, 9), range(3, 12)))


def test_hashing_never_undercounts_and_a_bloom_filter_never_misses():
    _, stream, levels = counted(zipfian(6, 3000, 500), 3)
    hashes, counts = ngram_shrinking.level_hashes(levels), levels[-1].counts
    assert Counter(ngram_shrinking.window_hashes(stream, 3)[1].tolist()) == dict(
        zip(hashes.tolist(), counts, strict=True)
    )
    assert (ngram_shrinking.hashed_counts(hashes, counts, 999)[hashes % 999] >= counts).all()
    bloom = ngram_shrinking.bloom_filter(hashes, 8)
    assert bloom.holds(hashes).all()
    assert bloom.holds(ngram_shrinking.scramble(np.arange(50_000) + 10**9)).mean() == pytest.approx(0.6185**8, rel=0.2)


def test_a_given_vocabulary_and_rare_words():
    sentences = [line.split() for line in CATS]
    model = train(sentences, 1, "mle", vocabulary=["the", "zebra"])
    assert model.next_word() == pytest.approx([0, 6 / 40, 26 / 40, 8 / 40, 0])
    assert p(train(sentences, 1, "mle", min_count=2), "", "<UNK>") == pytest.approx(2 / 40)


@pytest.mark.parametrize(
    "arguments",
    [([],), (["a b"],), ([["a"]], 0), ([["a"]], 2, "magic"), ([["a"]], 2, Smoothing("add-k", k=-1)),
     ([["a"]], 2, Smoothing("interpolated", weights=(1,)))],
)  # fmt: skip
def test_nonsense_is_refused(arguments):
    with pytest.raises(ValueError, match=r"words|order|smoothing|negative"):
        train(*arguments)


@pytest.mark.parametrize("method", METHODS)
def test_arpa_reads_back(method):
    test = zipfian(8, 30, 70)
    for order, end_marker in ((1, True), (3, True), (2, False), (6, True)):
        sentences = zipfian(7, 100, 60) if order < 6 else [["w0"], ["w1"]]
        model = train(sentences, order, method, vocabulary=Vocabulary(chain(*sentences), end_marker))
        again = read_arpa(Data.from_lines(["".join(write_arpa(model))]))
        assert again.surprisal(test) == pytest.approx(model.surprisal(test), abs=1e-4)


def kenlm_perplexity(model, sentences, folder):
    kenlm = pytest.importorskip("kenlm")
    (folder / "model.arpa").write_text("".join(write_arpa(model)), "utf-8")
    peer = kenlm.Model(str(folder / "model.arpa"))
    return 10 ** -(sum(peer.score(" ".join(words)) for words in sentences) / sum(len(words) + 1 for words in sentences))


@pytest.mark.parametrize(("method", "order"), list(product(METHODS, (1, 2, 4))))
def test_kenlm_scores_the_saved_model_to_the_same_perplexity(method, order, tmp_path):
    sentences = zipfian(9, 300, 80)
    test = sentences if method == "mle" else zipfian(10, 60, 90)
    model = train(sentences, order, method, min_count=2)
    assert kenlm_perplexity(model, test, tmp_path) == pytest.approx(model.perplexity(test), rel=1e-5)


def test_kenlm_agrees_on_shakespeare(tmp_path):
    lines = [line.split() for line in data_file("text/tinyshakespeare.txt").read_text("utf-8").splitlines() if line]
    model, test = train(lines[:8000]), lines[-2000:]
    assert kenlm_perplexity(model, test, tmp_path) == pytest.approx(model.perplexity(test), rel=1e-5)


ARPA = "\\data\\\nngram 1=4\nngram 2=2\n\n\\1-grams:\n-99 <s> -0.5\n-0.5 a -0.25\n-1 b\n-0.2 </s>\n\n\\2-grams:\n-0.1 a b\n-0.3 <s> a\n\n\\end\\\n"  # noqa: E501


def test_a_large_arpa_file_is_parsed_once(monkeypatch, tmp_path):
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path)
    monkeypatch.setattr(cached, "WORTH_KEEPING", 0)
    first = cached.read_arpa_once(Data.from_lines([ARPA]))
    monkeypatch.delattr(cached, "read_arpa")
    again = cached.read_arpa_once(Data.from_lines([ARPA]))
    assert (again.vocabulary.words, again.vocabulary.size) == (first.vocabulary.words, 3)
    assert again.surprisal([["a", "b", "a"]]).tolist() == first.surprisal([["a", "b", "a"]]).tolist()


def test_an_arpa_file_from_elsewhere():
    model = read_arpa(Data.from_lines(["Made by another tool\n" + ARPA]))
    assert model.surprisal([["a", "a", "b"]]) / math.log2(10) == pytest.approx([0.3, 0.75, 0.1, 0.2])
    assert not model.vocabulary.unknown


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("ngram 1=4\nngram 2=2", "", "not an ARPA"), ("\\end\\", "", "cut short"), ("2=2", "2=3", "declares 3"),
        ("-0.1 a b", "x a b", "line 12: cannot"), ("-0.1 a b", "nan a b", "line 12"), ("-1 b", "2 b", "line 8"),
        ("-0.3 <s> a", "-0.3 z a", "line 13: .* no earlier"), ("-0.1 a b", "-0.1 a", "line 12"),
    ],
)  # fmt: skip
def test_a_damaged_arpa_file_is_refused_at_its_line(old, new, message):
    with pytest.raises(InputError, match=message):
        read_arpa(Data.from_lines([ARPA.replace(old, new)]))
