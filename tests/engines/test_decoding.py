import math
import random
from collections import Counter
from itertools import product

import numpy as np
import pytest

from tui_nlp.engines.neural.decoding import Table, best, sample, search
from tui_nlp.engines.neural.sampling import Sampler, reshape
from tui_nlp.engines.neural.search import prune
from tui_nlp.engines.words import ngram


def random_table(seed):
    chance, rows = random.Random(seed), {}
    for prefix in (prefix for length in range(3) for prefix in product("abc", repeat=length)):
        weights = [chance.random() for _ in range(4)]
        rows[" ".join(prefix)] = {word: w / sum(weights) for word, w in zip([*"abc", "</s>"], weights, strict=True)}
    return rows


def plain_beam(rows, width):
    live, finished = [((), 1.0)], []
    while live:
        found = [((*s, w), p * q) for s, p in live for w, q in rows.get(" ".join(s), {"</s>": 1}).items()]
        found = sorted(found, key=lambda pair: -pair[1])[: width - len(finished)]
        finished += [pair for pair in found if pair[0][-1] == "</s>"]
        live = [pair for pair in found if pair[0][-1] != "</s>"]
    return dict(finished)


@pytest.mark.parametrize("width", [1, 2, 3, 7, None])
def test_the_search_agrees_with_a_plain_one(width):
    for rows in map(random_table, range(20)):
        *_, last = search(Table(rows), width)
        assert {h.words: math.exp(h.score) for h in last} == pytest.approx(plain_beam(rows, width or 1000))


def test_pruning_is_a_stable_sort():
    values = np.random.default_rng(0).integers(0, 4, (200, 12)).astype(float)
    for count in (1, 3, 12):
        assert (prune(values, count) == np.argsort(-values, axis=1, stable=True)[:, :count]).all()


@pytest.mark.parametrize(
    ("sampler", "shares"),
    [
        (Sampler(0.5), [16 / 30, 9 / 30, 4 / 30, 1 / 30]),
        (Sampler(0), [1]),
        (Sampler(1e-9), [1]),
        (Sampler(top_k=2), [4 / 7, 3 / 7]),
        (Sampler(top_p=0.9), [4 / 9, 3 / 9, 2 / 9]),  # reached exactly, though 0.4 + 0.3 + 0.2 < 0.9 in binary
        (Sampler(top_p=0), [1]),
        (Sampler(top_k=3, top_p=0.75), [4 / 7, 3 / 7]),
    ],
)
def test_reshaping(sampler, shares):
    assert reshape(np.array([0.1, 0.4, 0, 0.2, 0.3]), sampler).shares == pytest.approx(shares)


def test_samples_follow_the_reshaped_distribution():
    table = Table({"": {"a": 0.5, "b": 0.3, "c": 0.2}})
    seen = Counter(best(sample(table, Sampler(top_k=2), 1, seed=seed)).words[0] for seed in range(1000))
    assert set(seen) == {"a", "b"}
    assert seen["a"] == pytest.approx(625, abs=50)


def test_a_score_is_the_models_own():
    model = ngram.train([line.split() for line in ("a b c", "a b d", "b c")], 2, "kneser-ney")
    found = best(search(model, 3))
    assert found.score == pytest.approx(-model.surprisal([found.words[:-1]]).sum() * math.log(2))


def test_nonsense_is_refused():
    for job in (
        lambda: best(search(Table({}), 0)),
        lambda: best(search(Table({}), prompt="a b")),
        lambda: Table({"": {"a": -1}}),
        lambda: reshape(np.ones(2), Sampler(-1)),
    ):
        with pytest.raises(ValueError):
            job()
