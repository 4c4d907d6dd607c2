"""Attention and the transformer block, against worked numbers, a version in loops, and numerical gradients."""

import math
import random

import numpy as np
import pytest

from tui_nlp.engines.neural import transformer_lm
from tui_nlp.engines.neural.attention import attend, causal_mask, sinusoids
from tui_nlp.engines.neural.check import gradient_error
from tui_nlp.engines.neural.functions import cross_entropy
from tui_nlp.engines.neural.tensor import Tensor, constant
from tui_nlp.engines.neural.training import Schedule
from tui_nlp.engines.neural.transformer import Config, Context, block, blocks, embed, exact_gelu, logits
from tui_nlp.engines.neural.transformer_shapes import count_parameters, initial_weights, shapes
from tui_nlp.engines.words.ngram_counts import Vocabulary

X = np.array([[1.0, 0], [0, 1], [1, 1]])
QKV = [constant(X @ np.array(w)) for w in ([[1, 0], [0, 1]], [[0, 1], [1, 1]], [[1, 2], [3, 0]])]
BERT = Config(12, 768, 12, 3072, 30522, 512, 2, "post", embedding_norm=True, pooler=True)
TINY = Config(2, 6, 2, 5, vocabulary=7, positions=6)


def noisy(config, seed=0):
    noise = np.random.default_rng(seed)
    return {name: noise.normal(0, 0.5, shape) for name, shape in shapes(config).items()}


def constants(arrays):
    return {name: constant(array) for name, array in arrays.items()}


def close(found, expected):
    np.testing.assert_allclose(found.data, expected, atol=1e-5)


def test_self_attention_worked_example():
    found = attend(*QKV)
    close(found.scaled, [[0, 0.707107, 0.707107], [0.707107, 0.707107, 1.41421], [0.707107, 1.41421, 2.12132]])
    close(
        found.weights, [[0.197776, 0.401112, 0.401112], [0.248255, 0.248255, 0.50349], [0.140029, 0.283995, 0.575975]]
    )
    close(found.output, [[3.00556, 1.19778], [3.00698, 1.50349], [3.29592, 1.43201]])


def test_causal_worked_example():
    found = attend(*QKV, causal_mask(3))
    close(found.weights, [[1, 0, 0], [0.5, 0.5, 0], [0.140029, 0.283995, 0.575975]])
    close(found.output, [[1, 2], [2, 1], [3.29592, 1.43201]])


def test_bert_base_parameters():
    assert count_parameters(BERT) == {
        "word_embeddings": 23440896, "position_embeddings": 393216, "segment_embeddings": 1536,
        "embedding_layer_norm": 1536, "qkv": 1771776, "attention_output": 590592, "feed_forward": 4722432,
        "layer_norms": 3072, "layer_total": 7087872, "all_layers": 85054464, "pooler": 590592, "total": 109482240,
    }  # fmt: skip


def test_gpt2_parameters_and_that_the_count_is_what_is_made():
    assert count_parameters(Config(12, 768, 12, 3072, 50257, 1024))["total"] == 124_439_808
    config = TINY._replace(cross=True, tied=False, biases=False)
    made = initial_weights(config, np.random.default_rng(0))
    assert sum(array.size for array in made.values()) == count_parameters(config)["total"]
    assert {array.dtype for array in made.values()} == {np.dtype(np.float32)}


def block_in_loops(w, x, memory, config):
    """One token and one head at a time."""
    size = config.width // config.heads

    def dense(name, v):
        return v @ w[f"0.{name}"] + w[f"0.{name}.bias"]

    def attention(name, rows):
        result = []
        for t, row in enumerate(rows):
            seen, joined = rows[: t + 1] if name == "attention" else memory, []
            for head in range(config.heads):
                own = slice(head * size, (head + 1) * size)
                fits = [dense(f"{name}.query", row)[own] @ dense(f"{name}.key", other)[own] for other in seen]
                shares = [math.exp(fit / size**0.5) for fit in fits]
                values = [dense(f"{name}.value", other)[own] for other in seen]
                joined += list(np.average(values, 0, shares))
            result.append(dense(f"{name}.output", np.array(joined)))
        return np.array(result)

    def feed(name, rows):
        return [dense("feed.down", [z * (1 + math.erf(z / 2**0.5)) / 2 for z in dense("feed.up", v)]) for v in rows]

    def norm(name, rows):
        units = np.array([(v - v.mean()) / math.sqrt(v.var() + config.epsilon) for v in rows])
        return units * w[f"0.{name}.norm.gain"] + w[f"0.{name}.norm.bias"]

    for name, layer in (("attention", attention), ("cross", attention), ("feed", feed)):
        x = x + layer(name, norm(name, x)) if config.norm == "pre" else norm(name, x + layer(name, x))
    return x


@pytest.mark.parametrize("norm", ["pre", "post"])
@pytest.mark.parametrize("heads", [1, 2, 3])
def test_the_block_agrees_with_loops(norm, heads):
    config, noise = TINY._replace(norm=norm, heads=heads, cross=True, activation="exact-gelu"), np.random.default_rng(1)
    w, x, memory = noisy(config), noise.normal(size=(2, 4, 6)), noise.normal(size=(2, 3, 6))
    found = block(constants(w), "0", constant(x), config, Context(causal_mask(4), constant(memory)))
    close(found.output, [block_in_loops(w, *pair, config) for pair in zip(x, memory, strict=True)])


@pytest.mark.parametrize(
    "changes",
    [
        {"activation": "gelu", "cross": True, "layers": 1},
        {"norm": "post", "segments": 2, "embedding_norm": True, "tied": False, "layers": 1},
        {"biases": False, "positions": 0, "dropout": 0.2},
    ],
)
def test_every_weight_has_the_numerical_gradient(changes):
    config, tokens = TINY._replace(**changes), np.array([[1, 2, 3, 2], [4, 0, 6, 5]])

    def loss(w):
        memory = w["memory"] if config.cross else None
        context = Context(causal_mask(4), memory, np.array([True, True, False]), random=np.random.default_rng(0))
        *_, last = blocks(w, embed(w, tokens, config, segments=tokens % 2), config, context)
        return cross_entropy(logits(w, last.output, config), tokens[::-1])

    assert gradient_error(loss, noisy(config) | {"memory": np.sin(np.arange(36)).reshape(2, 3, 6)}, most=4) < 1e-5


def test_exact_gelu_and_its_gradient():
    x = Tensor(np.linspace(-8, 8, 161))
    y = exact_gelu(x)
    close(y, [z * (1 + math.erf(z / 2**0.5)) / 2 for z in x.data])
    y.sum().backward()
    close(constant(x.grad), (exact_gelu(x.data + 1e-4).data - exact_gelu(x.data - 1e-4).data) / 2e-4)
    assert exact_gelu(np.ones(2, np.float32)).data.dtype == np.float32


def test_the_cache_gives_what_reading_everything_again_gives():
    w, tokens = constants(noisy(TINY)), np.array([1, 4, 2, 6, 3])
    whole = list(blocks(w, embed(w, tokens, TINY), TINY, Context(causal_mask(5))))
    past = [done.attention for done in blocks(w, embed(w, tokens[:3], TINY), TINY, Context(causal_mask(3)))]
    rest = list(blocks(w, embed(w, tokens[3:], TINY, start=3), TINY, Context(causal_mask(2, 3)), past=past))
    close(rest[-1].output, whole[-1].output.data[3:])


def test_a_head_switched_off_is_one_whose_rows_of_the_output_layer_are_zero():
    w, x = noisy(TINY), constant(np.sin(np.arange(18)).reshape(3, 6))
    off = block(constants(w), "0", x, TINY, Context(heads_on=np.array([0, 1])))
    w["0.attention.output"][:3] = 0
    close(off.output, block(constants(w), "0", x, TINY).output.data)


def test_only_positions_make_order_matter():
    w, x, order = constants(noisy(TINY)), np.sin(np.arange(24) ** 2).reshape(4, 6), [2, 0, 3, 1]

    def output(rows):
        return block(w, "0", constant(rows), TINY).output.data

    assert np.allclose(output(x[order]), output(x)[order])
    assert not np.allclose(output(x[order] + sinusoids(4, 6)), output(x + sinusoids(4, 6))[order], atol=0.01)
    assert np.allclose(sinusoids(2, 4)[1], [math.sin(1), math.cos(1), math.sin(0.01), math.cos(0.01)])


def test_a_query_that_may_look_nowhere_gets_zeros():
    close(attend(*QKV, np.zeros((3, 3), bool)).output, np.zeros((3, 2)))


def test_nonsense_is_refused():
    with pytest.raises(ValueError, match="divide"):
        count_parameters(TINY._replace(heads=4))
    with pytest.raises(ValueError, match="at most 6"):
        embed(constants(noisy(TINY)), np.zeros(7, int), TINY)
    with pytest.raises(ValueError, match="equally long"):
        attend(constant(np.ones((2, 3))), *QKV[1:])


def test_long_sentences_are_cut_without_losing_a_prediction():
    vocabulary = Vocabulary([*"abcdefg", "<sep>"])
    rows = transformer_lm.rows_of(vocabulary, [list("abcdefg"), [*"abcd", "<sep>", "e"]], 3)
    assert [vocabulary.words[n] for n in rows.tokens[:, 1:][rows.scored]] == [*"abcdefg", "</s>", "e", "</s>"]


def test_the_language_model_learns_to_look_back():
    noise = random.Random(0)
    sentences = [[first, *noise.choices("xyz", k=3), first.upper()] for first in "abc" * 30]
    model = transformer_lm.train(sentences, Schedule(60, 0.01), Config(1, 16, 2, 16))
    assert [model.complete([first, *"zzx"]) for first in "abc"] == [["A"], ["B"], ["C"]]
    assert model.next_word(["unseen"] * 50).sum() == pytest.approx(1)
