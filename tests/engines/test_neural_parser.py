"""The learned parser: its features, its gradients, its search, and the alignment that scores other parsers."""

from functools import cache

import numpy as np
import pytest

from tui_nlp.engines.syntax.features import Features, places
from tui_nlp.engines.syntax.network import HIDDEN, Parser, Weights, gradients
from tui_nlp.engines.syntax.search import action_scores, beam_search, parse
from tui_nlp.engines.syntax.training import Examples, Trainer, oracle_examples, train
from tui_nlp.engines.syntax.transitions import LEFT_ARC, MOVES, RIGHT_ARC, SHIFT, Batch, apply
from tui_nlp.engines.syntax.trees import attachment, check_tree, total
from tui_nlp.formats.conllu import read_conllu
from tui_nlp.formats.data import Data


@cache
def sentences():
    return read_conllu(Data.starter("english"))[:120]


def columns(found):
    return [sentence.words for sentence in found], [sentence.tags for sentence in found]


def test_the_places_of_chen_and_manning():
    batch = Batch("arc-standard", [8])
    for move in (SHIFT, SHIFT, SHIFT, LEFT_ARC, SHIFT, SHIFT, LEFT_ARC, RIGHT_ARC, SHIFT, RIGHT_ARC, LEFT_ARC, SHIFT):
        apply(batch, np.array([move]))
    # 3 has the left dependents 2 and then 1, and the right dependents 5 (which heads 4) and then 6.
    near, outermost, second, below = np.split(places(batch)[0], [6, 10, 14])
    assert near.tolist() == [7, 3, 0, 8, -1, -1]
    assert (outermost.tolist(), second.tolist(), below.tolist()) == ([-1, -1, 1, 6], [-1, -1, 2, 5], [-1] * 4)


def test_gradients_equal_finite_differences():
    parser = Trainer("arc-standard", sentences()).parser
    batch = Examples(*map(np.concatenate, zip(*oracle_examples(parser, sentences()[:3]), strict=True)))
    random = np.random.default_rng(0)
    dropout = ((random.random((len(batch.actions), HIDDEN)) > 0.2) / 0.8).astype(np.float32)
    given = Features(batch.words, batch.marks), batch.legal[:, parser.actions.kinds], batch.actions, dropout
    _, slopes, rows = gradients(parser.weights, *given)
    for name, slope in slopes._asdict().items():
        direction = np.zeros_like(getattr(parser.weights, name))
        direction[rows if name == "words" else slice(None)] = slope / np.linalg.norm(slope)
        moved = [{name: getattr(parser.weights, name) + step * direction} for step in (0.003, -0.003)]
        higher, lower = (gradients(parser.weights._replace(**change), *given)[0] for change in moved)
        assert (higher - lower) / 0.006 == pytest.approx(np.linalg.norm(slope), rel=0.02), name


@pytest.mark.parametrize("system", MOVES)
def test_training_fits_its_trees_and_lockstep_equals_one_at_a_time(system):
    parser = train(system, sentences(), epochs=16)
    trees = parse(parser, *columns(sentences()))
    pairs = zip(trees, sentences(), strict=True)
    assert total(attachment(*tree, gold.heads, gold.labels) for tree, gold in pairs).las > 0.85
    for width in (1, 3):
        together = parse(parser, *columns(sentences()[:8]), width)
        assert together == [parse(parser, *columns([sentence]), width)[0] for sentence in sentences()[:8]]


def test_the_same_seed_gives_the_same_weights():
    first, again, other = (train("arc-standard", sentences()[:20], 1, seed).weights for seed in (1, 1, 2))
    assert all(map(np.array_equal, first, again))
    assert not np.array_equal(first.hidden, other.hidden)


@pytest.mark.parametrize("system", MOVES)
@pytest.mark.parametrize("width", [1, 4])
def test_an_untrained_parser_still_builds_trees(system, width):
    for tree in parse(Trainer(system, sentences()).parser, *columns(sentences()[:25]), width):
        check_tree(tree.heads)
        assert [label == "root" for label in tree.labels] == [head == 0 for head in tree.heads]


@pytest.mark.parametrize("system", MOVES)
def test_a_beam_that_holds_everything_equals_exhaustive_search(system):
    unlabelled = [found._replace(labels=("dep",) * len(found.words)) for found in sentences()]
    parser = Trainer(system, unlabelled).parser
    encoded = parser.vocabulary.encode([("she", "saw", "it")], [("PRON", "VERB", "PRON")])

    def endings(batch):
        if not len(batch.rows):
            return [0.0]
        found = []
        for action, score in enumerate(action_scores(parser, batch, *encoded)[0]):
            if np.isfinite(score):
                following = batch.take(np.array([0]))
                apply(following, parser.actions.moves[[action]], parser.actions.labels[[action]])
                found += [score + rest for rest in endings(following)]
        return found

    expected = sorted(endings(Batch(system, [3])), reverse=True)
    *_, last = beam_search(parser, Batch(system, [3]), *encoded, width=128)
    assert last.scores[0, : len(expected)] == pytest.approx(expected, abs=1e-4)
    assert np.exp(last.scores).sum() == pytest.approx(1, abs=1e-4)


def test_nonsense_is_refused():
    parser = Trainer("swap", sentences()).parser
    with pytest.raises(ValueError, match="one tag"):
        parse(parser, [("a", "b")], [("DET",)])
    with pytest.raises(ValueError, match="with trees"):
        train("swap", [])
    with pytest.raises(ValueError, match="do not fit"):
        Parser("arc-standard", parser.vocabulary, Weights(*parser.weights))
