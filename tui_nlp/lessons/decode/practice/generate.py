"""Fresh tables: greedy search at level 1, a beam at level 2, and at level 3 length normalisation or sampling."""

from __future__ import annotations

from itertools import product
from random import Random

WORDS = {
    "en": (("yes", "no"), ("go", "on"), ("ha", "ho"), ("up", "down"), ("tick", "tock"), ("very", "good")),
    "zh": (("好", "的"), ("是", "啊"), ("走", "吧"), ("对", "呀"), ("很", "好"), ("来", "了")),
}
TENTHS = ((5, 4, 1), (5, 3, 2), (6, 3, 1), (7, 2, 1))
SPREADS = ((4, 3, 2, 1), (5, 2.5, 1.5, 1), (6, 2, 1.5, 0.5), (4.5, 3, 1.5, 1))


def generate(random: Random, level: int, language: str) -> dict[str, object]:
    words = random.choice(WORDS[language])
    if level == 3 and random.random() < 0.5:
        choices = [*words, *random.choice([pair for pair in WORDS[language] if not set(pair) & set(words)])]
        row = dict(zip(choices, (tenths / 10 for tenths in random.sample(random.choice(SPREADS), 4)), strict=True))
        cut, limit = random.choice([("top_k", 2), ("top_k", 3), ("top_p", 0.8), ("top_p", 0.92)])
        return {"next_token": {"": row}, "method": "sample", "temperature": random.choice([0.5, 1, 2]), cut: limit}
    table = {}
    for prefix in (prefix for length in range(2) for prefix in product(words, repeat=length)):
        tenths = random.sample(random.choice(TENTHS), 3)
        if not prefix and level < 3:  # so that the search does not end at once
            tenths = [*random.sample(sorted(tenths)[1:], 2), min(tenths)]
        table[" ".join(prefix)] = {word: share / 10 for word, share in zip((*words, "</s>"), tenths, strict=True)}
    return {"next_token": table, "method": "greedy" if level == 1 else "beam", "normalise": level == 3}
