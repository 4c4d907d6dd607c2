"""Three laws of counting: Zipf's for ranks, Heaps' for vocabulary, and Benford's for first digits.

Left out: maximum-likelihood fits, and Mandelbrot's correction for the first ranks.
"""

from __future__ import annotations

import math
import re
from array import array
from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction
from itertools import count
from struct import pack
from typing import NamedTuple

import numpy as np

from tui_nlp.engines.words.bpe_symbols import words_in

MARKS = "\u0300-\u036f\u064b-\u0652\u0900-\u0963\u0966-\u0dff"  # accents and vowel signs belong to their word
NUMBER = re.compile(r"(?:\d{1,3}(?:,\d{3})++|\d++)(?:\.\d++)?(?![a-z\d])")
TOKEN = {
    "words": re.compile(rf"{NUMBER.pattern}|[\w{MARKS}]+(?:'[\w{MARKS}]+)*"),
    "characters": re.compile(rf"{NUMBER.pattern}|\w"),
}
POINTS_A_DECADE = 20
BENFORD = np.log10(1 + 1 / np.arange(1, 10))  # the share of numbers that begin with 1, 2 … 9


class Stream(NamedTuple):
    types: list[str]  # in order of first appearance
    tokens: np.ndarray  # [position]: the number of its type
    seen: np.ndarray  # [position]: how many types have appeared, up to and with that token


class PowerLaw(NamedTuple):
    """y = constant × x ** exponent, which is a straight line on logarithmic axes."""

    constant: float
    exponent: float
    x: np.ndarray  # the points that were fitted
    y: np.ndarray
    covariation: float
    variation: float

    def at(self, x: np.ndarray) -> np.ndarray:
        return self.constant * x**self.exponent


def fold(text: str) -> str:
    """Lower case, one kind of apostrophe, and no underscores, which plain-text books use for italics."""
    return text.lower().replace("’", "'").replace("_", " ")


def read(text: str, unit: str = "words") -> Stream:
    """Number the tokens of a text. Punctuation is dropped, and a number such as 1,200.5 is one token."""
    if unit not in TOKEN:
        raise ValueError(f"unit must be one of {', '.join(TOKEN)}")
    numbers: dict[str, int] = defaultdict(count().__next__)

    class Numbered(dict[str, bytes]):
        """Each distinct stretch between spaces is cut into tokens only once."""

        def __missing__(self, stretch: str) -> bytes:
            if unit == "words" and (word := stretch.rstrip(",.;:!?").lower()).isalpha():  # the usual case
                return self.setdefault(stretch, pack("i", numbers[word]))
            folded, token = fold(stretch), TOKEN[unit]
            found = token.findall(folded) if len(folded) < 10**5 else map(re.Match.group, token.finditer(folded))
            return self.setdefault(stretch, array("i", map(numbers.__getitem__, found)).tobytes())

    numbered = Numbered().__getitem__
    tokens = np.frombuffer(b"".join(b"".join(map(numbered, some)) for some in words_in(text)), np.intc)
    seen = np.maximum.accumulate(tokens)
    seen += 1
    return Stream(list(numbers), tokens, seen)


def tally(stream: Stream, length: int, start: int = 0) -> np.ndarray:
    """[type]: its count among the first `length` tokens, leaving out those before `start`."""
    return np.bincount(stream.tokens[start:length], minlength=stream.seen[length - 1] if length else 0)


def ranking(counts: np.ndarray, most: int) -> np.ndarray:
    """The most frequent types, best first. On a tie the one seen first leads."""
    least = np.sort(counts)[-most:][0] if len(counts) else 0
    leaders = np.flatnonzero(counts >= max(least, 1))
    return leaders[np.argsort(-counts[leaders], kind="stable")][:most]


def log_spaced(low: int, high: int, a_decade: int = POINTS_A_DECADE) -> np.ndarray:
    """Whole numbers spread evenly along a logarithmic axis, so that its crowded end cannot outvote the rest."""
    points = np.geomspace(low, high, math.ceil(a_decade * math.log10(high / low)) + 1)
    return np.array(sorted(set(points.round().astype(int).tolist())))


def fit(x: np.ndarray, y: np.ndarray) -> PowerLaw:
    """The least-squares line through the points (ln x, ln y)."""
    if len(x) != len(y) or len(set(x.tolist())) < 2 or min(x.min(), y.min()) <= 0:
        raise ValueError("a power law needs positive points at two or more places")
    log_x, log_y = np.log(x), np.log(y)
    across, up = log_x - log_x.mean(), log_y - log_y.mean()
    covariation, variation = round(float(across @ up), 12), float(across @ across)
    slope = covariation / variation
    return PowerLaw(math.exp(log_y.mean() - slope * log_x.mean()), slope, x, y, covariation, variation)


def zipf(counts: np.ndarray, most_ranks: int | None = None) -> PowerLaw:
    """Count against rank. Zipf's α is minus the exponent."""
    by_rank = np.sort(counts[counts > 0])[::-1][:most_ranks]
    ranks = log_spaced(1, max(len(by_rank), 1))[: len(by_rank)]
    return fit(ranks, by_rank[ranks - 1])


def heaps(stream: Stream, length: int) -> PowerLaw:
    """Types against tokens, from the square root of `length` on: before that, nearly every token is new."""
    if not 2 <= length <= len(stream.tokens):
        raise ValueError(f"length must be from 2 to {len(stream.tokens)}")
    lengths = log_spaced(math.isqrt(length), length)
    return fit(lengths, stream.seen[lengths - 1])


def first_digits(types: Sequence[str], scale: float = 1) -> np.ndarray:
    """[type]: its first digit other than 0 once multiplied by `scale`, or 0 if it is no number or has none."""
    if not 1e-6 <= scale <= 1e6:
        raise ValueError("scale must be from 1e-6 to 1e6")
    factor = Fraction(scale).limit_denominator(10**6) * 10**6  # a power of ten moves no digit
    digits = np.zeros(len(types), np.int8)
    for position, token in enumerate(types):
        if token[0].isdecimal() and NUMBER.fullmatch(token):
            figures = int(token.replace(",", "").replace(".", "").lstrip("0")[:30] or 0)
            digits[position] = int(str(figures * factor.numerator // factor.denominator)[0])
    return digits


def benford(counts: np.ndarray, digits: np.ndarray) -> np.ndarray:
    """How many numbers begin with 1, 2 … 9. `BENFORD` holds the shares that the law expects."""
    observed = np.bincount(digits[: len(counts)], counts, minlength=10)[1:]
    return observed.astype(int)
