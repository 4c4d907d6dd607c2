"""The CRF against enumeration, finite differences and crfsuite; entities against seqeval."""

import random
from itertools import chain, product

import numpy as np
import pytest

from tests.support import data_file
from tui_nlp.engines.sequences import crf, crf_training
from tui_nlp.engines.sequences.crf_features import extract
from tui_nlp.engines.sequences.entities import entities_of, tags_for
from tui_nlp.engines.sequences.forward import forward_backward
from tui_nlp.engines.sequences.tagger import number
from tui_nlp.formats.columns.tagged import read_tagged
from tui_nlp.formats.data import Data


def named_features(sentences):
    lengths = [len(words) for words in sentences]
    index, rows = extract(number(sentences), lengths)
    names = ["", *index]
    tokens = iter([[names[row] for row in column if row] for column in rows.T.tolist()])
    return [[next(tokens) for _ in range(length)] for length in lengths]


@pytest.mark.parametrize("seed", range(10))
def test_marginals_equal_a_sum_over_every_path(seed):
    chance = np.random.default_rng(seed)
    n, lengths = chance.integers(1, 4), [*chance.integers(0, 5, 3), 1]
    start, transition, emission = (3 * chance.normal(size=shape) for shape in (n, (n, n), (sum(lengths), n)))
    found, moves, first = crf.marginals(start, transition, emission, lengths), np.zeros((n, n)), 0
    for length, log_z in zip(lengths, found.log_z, strict=True):
        tags, paths = np.zeros((length, n)), [np.array(path) for path in product(range(n), repeat=length) if path]
        shares = [np.exp(crf.path_score(start, transition, emission[first:], path) - log_z) for path in paths]
        for path, share in zip(paths, shares, strict=True):
            tags[range(length), path] += share
            np.add.at(moves, (path[:-1], path[1:]), share)
        assert sum(shares) == pytest.approx(min(length, 1))
        assert found.tags[first : first + length] == pytest.approx(tags)
        first += length
    assert found.transition == pytest.approx(moves)
    assert found.start.sum() == pytest.approx(np.count_nonzero(lengths))


def test_a_long_sentence_with_large_and_forbidden_scores_matches_the_sums_in_log_space():
    emission, transition = 40 * np.random.default_rng(0).random((2000, 2)), [[1, -np.inf], [0, 2]]
    total = forward_backward([0, 0], transition, emission).total
    assert crf.marginals([0, 0], [[1, -30], [0, 2]], emission, [2000]).log_z[0] > total
    assert crf.marginals([0, 0], transition, emission[:9], [9]).log_z[0] == pytest.approx(
        forward_backward([0, 0], transition, emission[:9]).total
    )


def test_an_update_climbs_the_gradient_of_the_loss_it_reports():
    words, gold = [["a", "Big", "dog"], ["dogs"]], np.array([0, 1, 2, 2])
    index, rows = extract(number(words), [3, 1])
    batch = crf_training.make_batches(rows, gold, [3, 1], 3)[0]
    before = crf_training.Parameters(*(table.astype(float) for table in crf_training.initial(len(index), 3)))
    before.moves[:] = np.random.default_rng(0).normal(size=(4, 3))
    before.weight_squares[:] = before.move_squares[:] = 1e12  # so that a step is the gradient itself
    after = crf_training.Parameters(*map(np.copy, before))
    loss = crf_training.update(after, batch, 1e6)
    for table, place in [(0, (index["word=big"], 1)), (0, (index["shape=lower"], 2)), (1, (0, 1)), (1, (3, 2))]:
        nudged = crf_training.Parameters(*map(np.copy, before))
        nudged[table][place] += 1e-6
        slope = (loss - crf_training.update(nudged, batch, 0)) / 1e-6
        assert after[table][place] - before[table][place] == pytest.approx(slope, abs=1e-4)


def test_features_stop_at_the_ends_of_a_sentence():
    first, second = named_features([["The", "cats"], ["ran"]])
    assert {"word=cats", "suffix1=s", "word-1=the", "shape-1=capitalised", "word+1=</s>"} <= set(first[1])
    assert [name for name in second[0] if "-1" in name] == ["word-1=<s>"]


@pytest.mark.parametrize("name", ["ner/wnut17-dev.conll", "ner/zh_gsdsimp-ud-dev.iob2", "ud/en_ewt-ud-dev.conllu"])
def test_crfsuites_weights_give_crfsuites_paths_and_probabilities(name, tmp_path):
    peer = pytest.importorskip("pycrfsuite")
    tagged = read_tagged(Data.from_file(data_file(name)))
    words, trainer, tagger = tagged.words[:160], peer.Trainer("lbfgs", {"max_iterations": 15}, False), peer.Tagger()
    features = named_features(words)
    for own, tags in zip(features[:120], tagged.tags, strict=False):
        trainer.append(own, tags)
    trainer.train(str(tmp_path / "model"))
    tagger.open(str(tmp_path / "model"))
    learned, tags = tagger.info(), tuple(tagger.labels())
    index = {name: row for row, name in enumerate(dict.fromkeys(name for name, _ in learned.state_features), 1)}
    model = crf.Crf(tags, index, np.zeros((len(index) + 1, len(tags))), np.zeros((len(tags) + 1, len(tags))))
    for (feature, tag), weight in learned.state_features.items():
        model.weights[index[feature], tags.index(tag)] = weight
    for (before, tag), weight in learned.transitions.items():
        model.moves[tags.index(before), tags.index(tag)] = weight
    assert crf.tag(model, words[120:]) == [tagger.tag(own) for own in features[120:]]
    for own in features[120:]:
        emission = np.array([sum(model.weights[index.get(name, 0)] for name in token) for token in own])
        tagger.set(own)
        theirs = [[tagger.marginal(tag, t) for tag in tags] for t in range(len(own))]
        ours = crf.marginals(model.moves[-1], model.moves[:-1], emission, [len(own)])
        assert ours.tags == pytest.approx(np.array(theirs), abs=1e-4)


def test_english_tagging_accuracy():
    train, dev = (read_tagged(Data.from_file(data_file(f"ud/en_ewt-ud-{part}.conllu"))) for part in ("train", "dev"))
    found = crf.tag(crf_training.train(train.words, train.tags), dev.words)
    assert np.mean([a == b for a, b in zip(chain(*found), chain(*dev.tags), strict=True)]) >= 0.942


@pytest.mark.parametrize(("letters", "scheme"), [("BI", "IOB2"), ("BIES", "IOBES")])
def test_entities_are_seqevals(letters, scheme):
    schemes, metrics = pytest.importorskip("seqeval.scheme"), pytest.importorskip("seqeval.metrics.sequence_labeling")
    chance, names = random.Random(0), ["O", *(f"{letter}-{kind}" for letter in letters for kind in "XY")]
    for _ in range(300):
        tags = [*chance.choices(names, k=7), "O", f"{letters[-1]}-X"]
        strict = schemes.Entities([tags], getattr(schemes, scheme)).entities[0]
        assert entities_of(tags) == metrics.get_entities(tags)
        assert entities_of(tags, strict=True) == [(found.tag, found.start, found.end - 1) for found in strict]


def test_an_entity_inside_another_is_lost():
    assert tags_for([("LOC", 0, 0), ("ORG", 0, 1)], 3) == (["B-ORG", "I-ORG", "O"], [("LOC", 0, 0)])


@pytest.mark.parametrize(
    "call",
    [
        lambda: crf_training.train([["a"]], [["X", "Y"]]),
        lambda: crf_training.train([["a"]], [["X"]], rate=-1),
        lambda: crf.marginals([0], [[0]], [[0]], [2]),
        lambda: entities_of(["NOUN"]),
    ],
)
def test_nonsense_is_refused(call):
    with pytest.raises(ValueError):
        call()
