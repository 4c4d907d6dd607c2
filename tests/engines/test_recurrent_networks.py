"""The networks built on the cells: their gradients, the CRF against brute force, and the language model."""

from itertools import product

import numpy as np
import pytest

from tui_nlp.engines.neural import recurrent_lm
from tui_nlp.engines.neural.check import gradient_error
from tui_nlp.engines.neural.recall import Recall
from tui_nlp.engines.neural.recurrent import Stack
from tui_nlp.engines.neural.recurrent_networks import Classifier, CrfTagger, Example, Shape, Tagger, batch_of
from tui_nlp.engines.neural.tensor import constant
from tui_nlp.engines.neural.training import Schedule, finish
from tui_nlp.engines.sequences.crf import path_score

SHAPE = Shape(Stack("lstm", 2, 1, 2), words=4, outcomes=3, dimensions=2)
TAGGED = [Example([1, 2, 3], [0, 2, 1]), Example([3], [1]), Example([2, 2], [2, 2])]


def shaken(network):
    random = np.random.default_rng(0)
    return {name: random.normal(size=array.shape) for name, array in network.parameters(random).items()}


@pytest.mark.parametrize("kind", [Tagger, Classifier, CrfTagger])
def test_gradients(kind):
    examples = [Example(tokens, tags[:1]) for tokens, tags in TAGGED] if kind is Classifier else TAGGED
    network = kind(SHAPE, examples)
    assert gradient_error(lambda weights: finish(network.loss(weights, 0)), shaken(network), most=4) < 1e-5


def test_gradients_of_the_race():
    race = Recall(2, 2)
    assert gradient_error(lambda w: finish(race.loss(w, 0, np.random.default_rng(0))), shaken(race), most=1) < 1e-5


def test_the_crf_agrees_with_listing_every_path():
    network = CrfTagger(SHAPE, TAGGED)
    arrays = shaken(network)
    weights, loss, best = {name: constant(array) for name, array in arrays.items()}, 0, []
    for example in TAGGED:
        emission = finish(network.forward(weights, batch_of([example]))).data
        paths = product(range(3), repeat=len(emission))
        scores = {path: path_score(arrays["start"], arrays["A"], emission, np.array(path)) for path in paths}
        loss += np.logaddexp.reduce([*scores.values()]) - scores[tuple(example.targets)]
        best.append(list(max(scores, key=scores.get)))
    marks = finish(network.mark(weights, TAGGED))
    assert (marks.loss, marks.predicted) == (pytest.approx(loss / 6), best)


def test_the_language_model_remembers_and_writes_only_what_it_learned():
    sentences = [["a", "b", "c"], ["d", "b", "e"]]
    model = recurrent_lm.train(sentences, Schedule(100, 0.03), Stack("gru", 8, 2))
    p = model.next_word(["d", "b"])
    assert (p.sum(), p[0]) == (pytest.approx(1), 0)
    assert p[model.vocabulary.numbers["e"]] > 0.9
    assert {*map(tuple, model.generate([], np.random.default_rng(0), 6))} == {*map(tuple, sentences)}


@pytest.mark.parametrize("stack", [Stack(directions=2), Stack("elman"), Stack(layers=0)])
def test_nonsense_is_refused(stack):
    with pytest.raises(ValueError, match=r"only forwards|a cell is|a stack has"):
        recurrent_lm.train([["a"]], Schedule(1), stack)
