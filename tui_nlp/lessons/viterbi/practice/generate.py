"""Fresh hidden Markov models, with probabilities in tenths and no close calls."""

from itertools import pairwise
from random import Random

import numpy as np

from tui_nlp.engines.sequences.viterbi import candidates_into, log, viterbi

THEMES = {
    "en": (("SUN RAIN FOG", "walk shop read"), ("NOUN VERB ADJ", "fish light run"), ("CALM BUSY ILL", "tea cake soup")),
    "zh": (("晴 雨 阴", "散步 购物 读书"), ("名词 动词 形容词", "研究 希望 方便"), ("甲盒 乙盒 丙盒", "红 白 蓝")),
}
SIZES = {1: (2, 2, 3), 2: (2, 3, 4), 3: (3, 3, 4)}  # states, symbols, observations
MARGIN = 0.05  # by which every winner leads, as a logarithm, so that rounding cannot change the path


def generate(random: Random, level: int, language: str) -> dict[str, object]:
    states, symbols = (names.split() for names in random.choice(THEMES[language]))
    n, m, length = SIZES[level]
    while True:
        start, transition = _row(random, n), [_row(random, n) for _ in range(n)]
        emission, seen = [_row(random, m) for _ in range(n)], random.choices(range(m), k=length)
        delta = viterbi(log(start), log(transition), log(emission).T[seen]).delta
        contests = np.column_stack([delta[-1], *(candidates_into(delta, log(transition), t) for t in range(1, length))])
        second, first = np.sort(contests, axis=0)[-2:]
        if len(set(seen)) > 1 and transition[0][1] != transition[1][0] and (first - second > MARGIN).all():
            tables = {"start": start, "transition": transition, "emission": emission}
            return {"states": states[:n], "symbols": symbols[:m], **tables, "observations": [symbols[o] for o in seen]}


def _row(random: Random, size: int) -> list[float]:
    cuts = [0, *sorted(random.sample(range(1, 10), size - 1)), 10]
    return [(high - low) / 10 for low, high in pairwise(cuts)]
