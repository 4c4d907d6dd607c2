"""Counting and fitting, against nltk, numpy's own fit and exact power laws."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import data_file
from tui_nlp.engines.words import zipf


def tokens(text, unit="words"):
    stream = zipf.read(text, unit)
    return [stream.types[number] for number in stream.tokens]


@pytest.mark.parametrize(
    ("text", "unit", "expected"),
    [
        ("The cat’s _own_ 'hat'--THE end.", "words", "the cat's own hat the end"),
        ("$1,200.50, 3rd 12,34 हिन्दी।", "words", "1,200.50 3rd 12 34 हिन्दी"),
        ("红楼梦，120回。", "characters", "红 楼 梦 120 回"),
        ("?!", "words", ""),
    ],
)
def test_tokens(text, unit, expected):
    assert tokens(text, unit) == expected.split()


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from("abcdef"), max_size=30), st.integers(1, 8))
def test_counts_ranks_and_growth_agree_with_plain_python(words, most):
    stream = zipf.read(" ".join(words))
    counts = zipf.tally(stream, len(words))
    assert [(stream.types[n], counts[n]) for n in zipf.ranking(counts, most)] == Counter(words).most_common(most)
    assert stream.seen.tolist() == [len(set(words[: end + 1])) for end in range(len(words))]


def test_an_exact_power_law_is_recovered():
    law = zipf.zipf(np.round(1e9 / np.arange(1, 5001) ** 1.2).astype(int))
    assert (law.constant, law.exponent) == pytest.approx((1e9, -1.2), rel=1e-4)


def test_heaps_exponent_of_a_square_root():
    stream = zipf.read(" ".join(f"w{int(position**0.5)}" for position in range(40_000)))
    assert zipf.heaps(stream, 40_000).exponent == pytest.approx(0.5, abs=0.01)


def test_powers_of_two_obey_benford():
    stream = zipf.read(" ".join(str(2**power) for power in range(1000)))
    observed = zipf.benford(zipf.tally(stream, 1000), zipf.first_digits(stream.types))
    assert observed / 1000 == pytest.approx(zipf.BENFORD, abs=0.003)
    assert zipf.first_digits(["0.052", "0", "007", "3rd", "４２", "x1"]).tolist() == [5, 0, 7, 0, 4, 0]
    assert zipf.first_digits(["3", "1,500", "0.02"], 1 / 3).tolist() == [1, 5, 6]


def test_shakespeare_agrees_with_nltk_and_polyfit():
    nltk = pytest.importorskip("nltk")
    text = data_file("text/tinyshakespeare.txt").read_text()
    expected, stream = nltk.FreqDist(nltk.regexp_tokenize(text.lower(), r"\w+(?:'\w+)*")), zipf.read(text)
    counts = zipf.tally(stream, len(stream.tokens))
    assert dict(zip(stream.types, counts.tolist(), strict=True)) == dict(expected)
    for law in (zipf.zipf(counts), zipf.heaps(stream, len(stream.tokens))):
        assert [law.exponent, np.log(law.constant)] == pytest.approx(np.polyfit(np.log(law.x), np.log(law.y), 1))


@pytest.mark.parametrize(
    "call",
    [
        lambda: zipf.zipf(np.array([5])),
        lambda: zipf.zipf(np.array([])),
        lambda: zipf.heaps(zipf.read("a b"), 3),
        lambda: zipf.read("a", "lines"),
    ],
)
def test_nonsense_is_refused(call):
    with pytest.raises(ValueError, match=r"needs|must be"):
        call()
