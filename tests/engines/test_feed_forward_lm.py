"""The feed-forward language model against plain loops."""

import math

import numpy as np
import pytest

from tui_nlp.engines.neural.check import gradient_error
from tui_nlp.engines.neural.language_model import FeedForward, Shape, train
from tui_nlp.engines.neural.training import Schedule
from tui_nlp.engines.words.ngram_counts import Vocabulary

SENTENCES = [text.split() for text in ("a b c d", "b", "c a b a b")]


def by_loops(model, history):
    E, W, b, U, c = (model.weights[name].data.tolist() for name in "EWbUc")
    context = (["<s>"] * model.context + history)[-model.context :]
    e = [x for word in context for x in E[model.vocabulary.numbers.get(word, 2)]]
    h = [math.tanh(sum(w * x for w, x in zip(row, e, strict=True)) + bias) for row, bias in zip(W, b, strict=True)]
    scores = [math.exp(sum(u * x for u, x in zip(row, h, strict=True)) + bias) for row, bias in zip(U, c, strict=True)]
    return [0, *(score / sum(scores) for score in scores)]


@pytest.mark.parametrize("context", [1, 2, 4])
def test_predictions_and_surprisal_are_those_of_plain_loops(context):
    model, expected = train(SENTENCES, Schedule(30, 0.05), Shape(context, 3, 5)), []
    test = [*SENTENCES, ["a", "zebra", "b"]]
    for words in test:
        for at, word in enumerate([*words, "</s>"]):
            p = by_loops(model, words[:at])
            assert model.next_word(words[:at]) == pytest.approx(p, rel=1e-4)
            expected.append(-math.log2(p[model.vocabulary.numbers.get(word, 2)]))
    assert model.surprisal(test) == pytest.approx(expected, abs=1e-4)
    assert model.perplexity(test) == pytest.approx(2 ** np.mean(expected), rel=1e-4)


@pytest.mark.parametrize("activation", ["tanh", "relu", "sigmoid"])
def test_every_layers_gradient(activation):
    vocabulary = Vocabulary("abcd")
    network = FeedForward(vocabulary, vocabulary.stream(SENTENCES), Shape(2, 3, 4, activation))
    weights = network.parameters(np.random.default_rng(0))
    assert {array.dtype for array in weights.values()} == {np.dtype(np.float32)}
    assert gradient_error(lambda tensors: network.loss(tensors, 0), weights) < 1e-6


def test_nonsense_is_refused():
    with pytest.raises(ValueError, match="some text"):
        train([], Schedule(1))
    with pytest.raises(ValueError, match="list of words"):
        train(SENTENCES, Schedule(1)).next_word("a b")
