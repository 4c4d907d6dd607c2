"""WordPiece and the unigram model, against `tokenizers` and brute force."""

import math
import random
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest

from tests.support import data_file
from tui_nlp.engines.words import unigram, unigram_training, wordpiece, wordpiece_training
from tui_nlp.engines.words.bpe import count_words
from tui_nlp.formats.tokenizer_json.subwords import read_subwords, write_subwords

HUGS = {"hug": 10, "pug": 5, "pun": 12, "bun": 4, "hugs": 5}


def random_words(seed, count=12, letters="aab猫"):
    chance = random.Random(seed)
    return {"".join(chance.choices(letters, k=chance.randint(1, 7))): chance.randint(1, 9) for _ in range(count)}


def slow_merges(word_counts, score):
    """Count everything afresh for every merge."""
    words = [([word[0], *(f"##{letter}" for letter in word[1:])], count) for word, count in word_counts.items()]
    while True:
        tokens, pairs = Counter(), Counter()
        for parts, count in words:
            for part in parts:
                tokens[part] += count
            for pair in pairwise(parts):
                pairs[pair] += count
        if not pairs:
            return
        scores = {(a, b): n / (tokens[a] * tokens[b]) for (a, b), n in pairs.items()}
        if score == "likelihood":
            scores = {pair: pairs[pair] * math.log(ratio * tokens.total()) for pair, ratio in scores.items()}
        top = max(scores.values())
        best = next(pair for pair in scores if math.isclose(scores[pair], top, rel_tol=1e-12))
        yield best
        for parts, _ in words:
            for at in range(len(parts)):
                if tuple(parts[at : at + 2]) == best:
                    parts[at : at + 2] = [best[0] + best[1][2:]]


def cuts(word, pieces):
    if not word:
        yield []
    for end in range(1, len(word) + 1):
        if word[:end] in pieces:
            yield from ([word[:end], *rest] for rest in cuts(word[end:], pieces))


def peer_ids(model, text):
    import tokenizers

    return tokenizers.Tokenizer.from_str(write_subwords(model)).encode(text).ids


def test_the_first_merges_by_ratio():
    assert wordpiece_training.train(HUGS, 9, "ratio").merges == (("##g", "##s"), ("h", "##u"))


@pytest.mark.parametrize("score", wordpiece_training.SCORES)
@pytest.mark.parametrize("seed", range(8))
def test_wordpiece_training_matches_counting_afresh(seed, score):
    words = random_words(seed, 150 if seed < 2 else 12)
    history = wordpiece_training.train(words, 1000, score)
    assert history.merges == tuple(slow_merges(words, score))
    assert [wordpiece_training.leaders(history, step, score, 3)[0] for step in range(len(history))] == history.merged


@pytest.mark.parametrize("seed", range(8))
def test_both_cut_as_tokenizers_does(seed):
    words, text = random_words(seed), " ".join([*random_words(seed + 99, 60, "aaabb猫犬"), "a" * 100, "a" * 101])
    pieces = wordpiece_training.vocabulary_of(wordpiece_training.train(words, 16))
    assert wordpiece.encode(pieces, text).tolist() == peer_ids(pieces, text)
    model = unigram_training.final_model(unigram_training.train(words, 12))
    tied = unigram.Unigram(model.pieces, -np.ones(len(model.pieces)))
    for each in (model, tied):
        assert unigram.encode(each, text).tolist() == peer_ids(each, text)
        again, _ = read_subwords(write_subwords(each), "saved")
        assert (again.pieces, again.scores.tolist()) == (each.pieces, each.scores.tolist())


def test_both_cut_real_text_as_tokenizers_does():
    text = data_file("text/tinyshakespeare.txt").read_text("utf-8")
    words, held_out = count_words(text[:100_000]), text[-40_000:]
    pieces = wordpiece_training.vocabulary_of(wordpiece_training.train(words, 600))
    model = unigram_training.final_model(unigram_training.train(words, 600))
    assert wordpiece.encode(pieces, held_out).tolist() == peer_ids(pieces, held_out)
    assert unigram.encode(model, held_out).tolist() == peer_ids(model, held_out)


@pytest.mark.parametrize("lower_case", [True, False])
def test_text_is_prepared_as_for_bert(lower_case):
    import tokenizers

    text = "Héllo, WORLD's İ ΟΔΟΣ $3.50+x^2 我看见。한글 a\x00b\u200bc\td\u3000e\x85f «q» 👩‍👧 ǅ€"
    cleaned = tokenizers.normalizers.BertNormalizer(lowercase=lower_case).normalize_str(text)
    expected = [word for word, _ in tokenizers.pre_tokenizers.BertPreTokenizer().pre_tokenize_str(cleaned)]
    assert wordpiece.as_bert_reads(text, lower_case).split() == expected
    assert wordpiece.as_bert_reads("a[MASK].").split() == ["a", "[MASK]", "."]


@pytest.mark.parametrize("seed", range(5))
def test_em_matches_listing_every_cut_and_never_lowers_the_likelihood(seed):
    words = random_words(seed)
    stages = unigram_training.train(words, 8)
    for before, stage in pairwise(stages):
        if stage.kind != "em":
            continue
        p = {
            piece: math.exp(s)
            for piece, s in zip(before.model.pieces, before.model.scores, strict=True)
            if s > -math.inf
        }
        expected, log_likelihood = Counter(), 0
        for word, count in words.items():
            chances = [(cut, math.prod(map(p.get, cut))) for cut in cuts(word, p)]
            whole = sum(chance for _, chance in chances)
            log_likelihood += count * math.log(whole)
            for cut, chance in chances:
                for piece in cut:
                    expected[piece] += count * chance / whole
        assert stage.counts == pytest.approx([expected[piece] for piece in stage.model.pieces], abs=2e-6)
        assert stage.log_likelihood == pytest.approx(log_likelihood)
        assert not stage.log_likelihood < before.log_likelihood - 1e-4
    final = unigram_training.final_model(stages)
    assert (len(final.pieces), np.exp(final.scores).sum()) == (8, pytest.approx(1))
    assert set("".join(words)) <= set(final.pieces)


def test_a_long_word_does_not_underflow():
    model = unigram.Unigram(("我", "们", "我们"), np.log([0.1, 0.1, 0.05]))
    best = unigram.viterbi(unigram.lattice_of(["我们" * 500], model), model)
    assert (best.scores[-1], len(best.path.piece)) == (pytest.approx(500 * math.log(0.05)), 500)


def test_no_text_gives_no_tokens():
    assert unigram.encode(unigram.Unigram(("a",), np.zeros(1)), " ").tolist() == []
    assert wordpiece.encode(wordpiece.WordPiece(("[UNK]",)), "").tolist() == []


def test_nonsense_is_refused():
    for call in (
        lambda: wordpiece.WordPiece(("a",)),
        lambda: unigram.Unigram(("a",), np.array([math.nan])),
        lambda: wordpiece_training.train(HUGS, 9, "best"),
        lambda: unigram_training.train({}, 9),
    ):
        with pytest.raises(ValueError, match="must"):
            call()
