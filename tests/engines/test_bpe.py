"""Byte-pair encoding against worked examples, an obvious slow version, `tokenizers` and subword-nmt."""

import io
import json
import random
import tracemalloc
from collections import Counter
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import data_file
from tui_nlp.engines.words import bpe, bpe_pairs
from tui_nlp.engines.words.bpe import NoSuchPair, Scheme, count_words, encode, replay, tokenizer_of, train
from tui_nlp.engines.words.bpe_symbols import CONVENTIONS

SENNRICH = {"low": 5, "lower": 2, "newest": 6, "widest": 3}
WORKED = {
    "low-lowest-newer": (
        {"low": 5, "lowest": 2, "newer": 6, "wider": 3, "new": 2},
        Scheme("textbook", "_"),
        "e r, er _, n e, ne w, l o, lo w, new er_, low _",
        [9, 9, 8, 8, 7, 7, 6, 5],
        [2, 1, 2, 1, 2, 1, 1, 1],
        "low_, low e s t _, newer_, w i d er_, new _",
        {"newer": "newer_", "lower": "low er_", "newest": "new e s t _"},
    ),
    "sennrich": (
        SENNRICH,
        Scheme("textbook", "</w>"),
        "e s, es t, est </w>, l o, lo w, n e, ne w, new est</w>, low </w>, w i",
        [9, 9, 9, 7, 7, 6, 6, 6, 5, 3],
        [3, 2, 1, 2, 1, 3, 2, 1, 1, 3],
        "low</w>, low e r </w>, newest</w>, wi d est</w>",
        {"lowest": "low est</w>", "newer": "new e r </w>", "lower": "low e r </w>"},
    ),
    "sennrich-subword-nmt": (
        SENNRICH,
        Scheme("subword-nmt", "</w>"),
        "s t</w>, e st</w>, l o, w est</w>, n e, ne west</w>, lo w</w>, w i, wi d, wid est</w>",
        [9, 9, 7, 6, 6, 6, 5, 3, 3, 3],
        [2, 1, 1, 3, 2, 1, 1, 3, 2, 1],
        "low</w>, lo w e r</w>, newest</w>, widest</w>",
        {"lowest": "lo west</w>", "newer": "ne w e r</w>", "lower": "lo w e r</w>"},
    ),
}
corpora = st.dictionaries(st.text("ab猫", min_size=1, max_size=9), st.integers(1, 4), min_size=1, max_size=8)
schemes = st.builds(Scheme, st.sampled_from(CONVENTIONS), st.sampled_from(["_", "</w>"]), st.just(False))


def cuts(history, step):
    return [[history.tokens[token] for token in history.cut(step, word).tokens] for word in range(len(history.words))]


def tokens_of(tokenizer, text):
    return [tokenizer.vocabulary[number] for number in encode(tokenizer, text)]


def slow_spelling(word, scheme):
    if scheme.convention == "subword-nmt":
        return [*word[:-1], word[-1] + scheme.marker]
    return [*word, scheme.marker] if scheme.convention == "textbook" else list(word)


def slow_merge(tokens, pair):
    merged, rest = [], list(tokens)
    while rest:
        merged.append(rest.pop(0) + rest.pop(0) if tuple(rest[:2]) == pair else rest.pop(0))
    return merged


def slow_ranking(words, frequencies, scheme, by_age):
    """Count everything again, and sort the pairs as the convention would take them."""
    counts = Counter()
    for tokens, frequency in zip(words, frequencies, strict=True):
        for pair in pairwise(tokens):
            counts[pair] += frequency
    pairs = list(counts)
    if scheme.convention == "subword-nmt":
        pairs.sort(reverse=True)
    elif scheme.convention == "huggingface":
        pairs.sort(key=lambda pair: [by_age.index(token) for token in pair])
    return sorted(((pair, counts[pair]) for pair in pairs), key=lambda item: -item[1])


def check_against_slow(word_counts, scheme, choose=lambda ranking: 0, most=30):
    words, by_age = [slow_spelling(word, scheme) for word in word_counts], sorted(set("".join(word_counts)))
    states, taken, forced = [], [], {}
    while True:
        ranking = slow_ranking(words, word_counts.values(), scheme, by_age)
        states.append((words, ranking))
        if not ranking or len(taken) == most:
            break
        place = choose(ranking)
        taken.append(ranking[place])
        pair = ranking[place][0]
        forced |= {len(taken): pair} if place else {}
        words, by_age = [slow_merge(tokens, pair) for tokens in words], [*by_age, "".join(pair)]
    history = train(word_counts, most, scheme, forced)
    assert list(zip(history.merges, history.merge_counts, strict=True)) == taken
    for step, (words, ranking) in enumerate(states):
        assert cuts(history, step) == words
        assert history.totals[step] == sum(len(w) * n for w, n in zip(words, word_counts.values(), strict=True))
        counts = history.counts(step)
        for listed in (2, 1000):
            assert [(history.parts(pair), counts[pair]) for pair in history.top(step, listed)] == ranking[:listed]
        for pair in history.top(step, 2):
            assert history.frequencies[history.words_at(history.places(pair, step))].sum() == counts[pair]


@pytest.mark.parametrize("name", WORKED)
def test_worked_examples(name):
    word_counts, scheme, merges, counts, tied, after, segmented = WORKED[name]
    history = train(word_counts, len(counts), scheme)
    assert ", ".join(map(" ".join, history.merges)) == merges
    assert history.merge_counts == counts
    assert [(history.counts(step) == count).sum() for step, count in enumerate(counts)] == tied
    assert ", ".join(map(" ".join, cuts(history, len(history)))) == after
    assert {word: " ".join(tokens_of(tokenizer_of(history), word)) for word in segmented} == segmented


@pytest.mark.parametrize("many", [0, 10**9], ids=["numpy", "loop"])
@settings(max_examples=40)
@given(corpora, schemes, st.integers(0, 99))
def test_every_step_equals_counting_again_whatever_is_forced(many, word_counts, scheme, seed):
    chance = random.Random(seed)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(bpe_pairs, "MANY", many)
        check_against_slow(word_counts, scheme, lambda pairs: chance.randrange(len(pairs)) * (chance.random() < 0.2))


@pytest.mark.parametrize("convention", CONVENTIONS)
def test_a_larger_corpus_equals_counting_again(convention):
    chance = random.Random(1)
    words = ["".join(chance.choices("aabcde", k=chance.randint(1, 10))) for _ in range(250)]
    check_against_slow(Counter(words), Scheme(convention), most=40)


@given(corpora, schemes, st.text("ab猫 ", max_size=40))
def test_encoding_equals_applying_the_merges_in_order(word_counts, scheme, text):
    history, expected = train({"ab猫": 1, **word_counts}, 12, scheme), []
    for word in text.split():
        tokens = slow_spelling(word, scheme)
        for pair in history.merges:
            tokens = slow_merge(tokens, pair)
        expected += tokens
    assert tokens_of(tokenizer_of(history), text) == expected
    ranks = replay(tokenizer_of(history), text).ranks
    assert ranks == sorted(set(ranks))


@pytest.mark.parametrize("use_bytes", [False, True])
@pytest.mark.parametrize("name", ["tinyshakespeare.txt", "hongloumeng-ch1-30.txt"])
def test_merges_are_those_of_tokenizers(name, use_bytes):
    tokenizers = pytest.importorskip("tokenizers")
    text = data_file(f"text/{name}").read_text("utf-8")[:30_000]
    history = train(count_words(text), 2000, Scheme("huggingface", bytes=use_bytes))
    peer, cutters = tokenizers.Tokenizer(tokenizers.models.BPE()), tokenizers.pre_tokenizers
    as_bytes = [cutters.ByteLevel(add_prefix_space=False, use_regex=False)] * use_bytes
    peer.pre_tokenizer = cutters.Sequence([cutters.WhitespaceSplit(), *as_bytes])
    alphabet = cutters.ByteLevel.alphabet() * use_bytes
    trainer = tokenizers.trainers.BpeTrainer(
        vocab_size=history.base + 2000, initial_alphabet=alphabet, show_progress=False
    )
    peer.train_from_iterator([text], trainer)
    assert json.loads(peer.to_str())["model"]["merges"] == list(map(list, history.merges))


def test_merges_and_cuts_are_those_of_subword_nmt():
    learn, apply = pytest.importorskip("subword_nmt.learn_bpe"), pytest.importorskip("subword_nmt.apply_bpe")
    text, codes = data_file("text/tinyshakespeare.txt").read_text("utf-8")[:30_000], io.StringIO()
    learn.learn_bpe(io.StringIO(text), codes, 400)
    history = train(count_words(text), 400, Scheme("subword-nmt", "</w>"))
    assert codes.getvalue().splitlines()[1:] == list(map(" ".join, history.merges))
    sentence = "the unhappiest citizens were speaking"
    ours = [
        token[:-4] if token.endswith("</w>") else token + "@@" for token in tokens_of(tokenizer_of(history), sentence)
    ]
    assert ours == apply.BPE(codes).segment(sentence).split()


def test_overlapping_pairs_are_counted_three_times_and_merged_twice():
    history = train({"aaaa": 1}, 1, Scheme("huggingface"))
    assert (history.merge_counts, history.totals, cuts(history, 1)) == ([3], [4, 2], [["aa", "aa"]])


def test_pairs_run_out():
    assert train({"ab": 1}, 9).merges == (("a", "b"), ("ab", "_"))
    assert train({"a": 1}, 9, Scheme("huggingface")).merges == train({}, 9).merges == ()


def test_one_endless_word_cannot_fill_the_memory(monkeypatch):
    monkeypatch.setattr(bpe, "MOST_CHARACTERS", 1000)
    history = train({"".join(map(chr, range(0x4E00, 0x5000))): 1}, 500)
    assert 40 < len(history) < 50


def test_a_corpus_on_one_line_is_counted_whole_without_a_list_of_its_words():
    text = "the quick brown fox " * 50_000 + "last"
    tracemalloc.start()
    counts = count_words(text)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert counts == {"the": 50_000, "quick": 50_000, "brown": 50_000, "fox": 50_000, "last": 1}
    assert peak < 3 * len(text)  # splitting it whole takes twelve times its size


@pytest.mark.parametrize(
    "arguments",
    [
        ({"a b": 1}, 1),
        ({"": 1}, 1),
        ({"ab": 0}, 1),
        ({"ab": 1.5}, 1),
        ({"ab": 2**62}, 1),
        ({"ab": 1}, -1),
        ({"a_b": 1}, 1),
        ({"ab": 1}, 1, Scheme("other")),
        ({"ab": 1}, 1, Scheme(marker="")),
        ({"ab": 1}, 1, Scheme(marker="▁", bytes=True)),
    ],
)
def test_nonsense_is_refused(arguments):
    with pytest.raises(ValueError, match=r"must|cannot|occurs|too large"):
        train(*arguments)


def test_a_forced_pair_must_be_there():
    with pytest.raises(NoSuchPair, match="merge 2"):
        train({"abc": 1}, 3, forced={1: ("b", "c"), 2: ("a", "b")})
