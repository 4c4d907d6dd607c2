import math
import random
from functools import cache

import numpy as np
import pytest

from tui_nlp.engines.neural import sentence_alignment
from tui_nlp.engines.neural.check import gradient_error
from tui_nlp.engines.neural.encoder_decoder import MODELS, Design, decode, encode, parameters
from tui_nlp.engines.neural.tensor import constant
from tui_nlp.engines.neural.training import Schedule, finish
from tui_nlp.engines.neural.translation import batch_loss, teacher_forcing, train
from tui_nlp.engines.neural.translation_vocabulary import Subwords

SOURCE, TARGET = np.array([[2, 3, 4, 1], [5, 1, 0, 0]]), np.array([[4, 1, 0], [3, 2, 1]])
DESIGNS = [*(Design(model, 4) for model in MODELS), Design("attention", 4, "lstm"), Design("rnn", 4, "rnn")]
DESIGNS += [Design("attention", 4, context="state", bilinear=True), Design("rnn", 4, context="first")]
every_design = pytest.mark.parametrize("design", DESIGNS, ids=lambda d: f"{d.model}-{d.cell}-{d.context}")


def weights_of(design):
    return {name: constant(array) for name, array in parameters(design, 6, np.random.default_rng(0)).items()}


@every_design
def test_the_gradient_of_every_weight(design):
    arrays = parameters(design, 6, np.random.default_rng(0))
    assert gradient_error(lambda weights: finish(batch_loss(weights, design, SOURCE, TARGET)), arrays, most=4) < 1e-5


@every_design
def test_padding_and_reading_a_token_at_a_time_change_nothing(design):
    weights = weights_of(design)
    whole = finish(teacher_forcing(weights, design, SOURCE, TARGET)).output.data[1]
    memory, past = finish(encode(weights, design, SOURCE[1:, :2])), None
    for position, token in enumerate([0, 3, 2]):
        decoded = finish(decode(weights, design, memory, np.array([[token]]), past))
        past = decoded.past.take(np.array([0]))
        assert decoded.output.data[0, 0] == pytest.approx(whole[position], abs=1e-5)


@pytest.mark.parametrize("model", MODELS)
def test_a_batch_is_translated_as_its_sentences_are(model):
    pairs = [("a b", "y x"), ("b", "y"), ("a a b c", "z y x x"), ("c a", "x z")]
    trained, sources = train(pairs, Schedule(120, 0.02, decay=True), Design(model, 16)), [source for source, _ in pairs]
    for width in (1, 3, 16):
        assert trained.translate(sources, width) == [target for _, target in pairs]
    assert trained.translate(["", "b c c"], 3) == [*trained.translate([""], 3), *trained.translate(["b c c"], 3)]


def test_subwords_are_shared_and_lose_nothing():
    lines = ["Tom is here.", "", "Tom 在这里。", "他 is <s> 在"]
    subwords = Subwords.learn(lines, 8)
    rows = subwords.encode(lines)
    assert [subwords.decode(row) for row in rows] == lines
    assert rows[0][0] == rows[2][0]
    assert subwords.decode(subwords.encode(["Tom 犇"])[0]) == "Tom [UNK]"


def cheapest(source, target):
    @cache
    def cost(i, j):
        ways = []
        for (m, n), prior in sentence_alignment.PRIORS.items():
            if m <= i and n <= j:
                a, b = sum(source[i - m : i]), sum(target[j - n : j])
                ways.append(cost(i - m, j - n) - math.log(prior * math.erfc(abs(a - b) / math.sqrt(6.8 * (a + b)))))
        return min(ways, default=0)

    return cost(len(source), len(target))


def test_sentence_alignment_finds_the_cheapest_beads():
    chance = random.Random(0)
    for _ in range(40):
        source, target = ([chance.randint(1, 90) for _ in range(chance.randint(1, 7))] for _ in range(2))
        found = sentence_alignment.align(source, target)
        assert found.table[-1, -1] == pytest.approx(cheapest(source, target))
        assert [n for bead in found.beads for n in bead.target] == list(range(len(target)))


def test_sentence_alignment_agrees_with_nltk():
    gale_church = pytest.importorskip("nltk.translate.gale_church")
    source, target = [80, 12, 19, 114, 22, 60], [75, 33, 55, 62, 20, 64]
    beads = sentence_alignment.align(source, target).beads
    links = [(i, j) for bead in beads for i in bead.source for j in bead.target]
    assert links == sorted(gale_church.align_blocks(source, target))
