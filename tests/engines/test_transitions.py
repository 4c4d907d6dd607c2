"""The transition systems and their oracles, against worked examples and exhaustive search."""

import random
from functools import cache

import pytest

from tests.support import data_file
from tui_nlp.engines.syntax.derivations import derivations, projective_trees, sequences
from tui_nlp.engines.syntax.oracle import IllegalMove, best_after, derive, oracle_trees, static_oracle
from tui_nlp.engines.syntax.reachable import arcs_at_risk, best_plan, lost_arcs
from tui_nlp.engines.syntax.transitions import (
    LEFT_ARC,
    MOVES,
    RIGHT_ARC,
    SHIFT,
    Batch,
    Configuration,
    after,
    obstacles,
    padded,
)
from tui_nlp.engines.syntax.trees import NotATree, attachment, check_tree, crossings, is_projective
from tui_nlp.formats.conllu import read_conllu
from tui_nlp.formats.data import Data

STANDARD = "arc-standard"
WO, ZHE, BOOK, HOUSTON = (2, 0, 4, 2), (2, 4, 4, 0), (0, 1, 5, 5, 1), (0, 3, 1, 5, 3)


@cache
def successors(system, configuration):
    if -1 not in configuration.heads:
        return {}
    illegal = obstacles(system, configuration)
    return {move: after(system, configuration, move) for move in MOVES[system] if move not in illegal}


@cache
def endings(system, configuration):
    """Every tree that some legal continuation builds, with the number of continuations that do."""
    trees = {} if successors(system, configuration) else {configuration.heads: 1}
    for following in successors(system, configuration).values():
        for tree, count in endings(system, following).items():
            trees[tree] = trees.get(tree, 0) + count
    return trees


def random_tree(rng, length):
    words = rng.sample(range(1, length + 1), length)
    heads = {word: rng.choice(words[:place] or [0]) for place, word in enumerate(words)}
    return tuple(heads[word] for word in sorted(heads))


def random_moves(rng, system, length):
    configuration, moves = Configuration.initial(length), []
    while following := successors(system, configuration):
        moves.append(rng.choice(list(following)))
        configuration = following[moves[-1]]
    return dict(enumerate(moves[: rng.randrange(len(moves))], 1))


def score(tree, gold):
    return sum(a == b for a, b in zip(tree, gold, strict=True))


def test_counts_of_sequences_and_trees():
    found = [endings(STANDARD, Configuration.initial(length)) for length in range(1, 7)]
    assert [sum(trees.values()) for trees in found] == [1, 2, 8, 40, 224, 1344]
    assert [len(trees) for trees in found] == [1, 2, 7, 30, 143, 728]
    assert [sequences(length) for length in range(1, 7)] == [1, 2, 8, 40, 224, 1344]
    assert [projective_trees(length) for length in range(1, 7)] == [1, 2, 7, 30, 143, 728]
    assert all(derivations(tree) == count for trees in found for tree, count in trees.items())
    assert derivations((3, 0, 2, 1)) == 0
    ways = [found[len(gold) - 1][gold] for gold in (WO, (2, 0, 2), ZHE, BOOK, HOUSTON)]
    assert ways == [2, 2, 1, 1, 2]


@pytest.mark.parametrize(("system", "count"), [(STANDARD, 30), ("arc-eager", 30), ("swap", 4**3)])
def test_legal_moves_end_in_every_tree_of_the_class_and_nothing_else(system, count):
    trees = endings(system, Configuration.initial(4))
    assert len(trees) == count
    for tree in trees:
        check_tree(tree)
        assert is_projective(tree) == (not crossings(tree))
        assert system == "swap" or is_projective(tree)


@pytest.mark.parametrize(
    ("gold", "stacks"),
    [
        (WO, "0 01 012 02 023 0234 024 02"),
        ((2, 0, 2), "0 01 012 02 023 02"),
        (ZHE, "0 01 012 02 023 0234 024 04"),
        (BOOK, "0 01 012 01 013 0134 01345 0135 015 01"),
        (HOUSTON, "0 01 012 0123 013 0134 01345 0135 013 01"),
    ],
)
def test_stacks_of_the_worked_examples(gold, stacks):
    configurations = derive(STANDARD, len(gold), gold).configurations
    assert " ".join("".join(map(str, found.stack)) for found in configurations[:-1]) == stacks


@pytest.mark.parametrize(
    ("gold", "number", "move", "best_trees"),
    [
        (WO, 3, SHIFT, [WO]),
        (ZHE, 3, SHIFT, [(2, 4, 2, 0), (4, 4, 4, 0)]),
        (BOOK, 3, SHIFT, [(0, 1, 2, 5, 1), (0, 1, 5, 5, 2), (0, 3, 5, 5, 1), (0, 5, 5, 5, 1)]),
        (WO, 5, RIGHT_ARC, [(2, 0, 2, 2)]),
        (HOUSTON, 5, RIGHT_ARC, [(0, 3, 1, 5, 1)]),
    ],
)
def test_worked_errors_end_in_a_best_tree(gold, number, move, best_trees):
    derivation = derive(STANDARD, len(gold), gold, {number: move})
    assert obstacles(STANDARD, derivation.configurations[number - 1]) == {}
    assert derivation.configurations[-1].heads in best_trees
    assert derivation.plans[number].score == score(best_trees[0], gold)


def test_root_cannot_become_a_dependent():
    with pytest.raises(IllegalMove, match="action 2 cannot be LEFT-ARC") as caught:
        derive(STANDARD, 4, WO, {2: LEFT_ARC})
    assert obstacles(STANDARD, caught.value.configuration) == {LEFT_ARC: "root_dependent", RIGHT_ARC: "single_root"}


@pytest.mark.parametrize("system", [STANDARD, "arc-eager"])
def test_the_dynamic_oracle_equals_exhaustive_search(system):
    rng = random.Random(1)
    for _ in range(250):
        gold = random_tree(rng, rng.randint(2, 6))
        forced = random_moves(rng, system, len(gold))
        derivation = derive(system, len(gold), gold, forced)
        configuration = derivation.configurations[len(forced)]
        trees = endings(system, configuration)
        best = max(score(tree, gold) for tree in trees)
        plan = best_plan(system, configuration, gold)
        assert plan.heads in trees
        assert plan.score == best == score(derivation.configurations[-1].heads, gold)

        words = range(1, len(gold) + 1)
        lost = [word for word in words if all(tree[word - 1] != gold[word - 1] for tree in trees)]
        given_up = {w for tree in trees if score(tree, gold) == best for w in words if tree[w - 1] != gold[w - 1]}
        assert lost_arcs(system, configuration, gold) == lost
        assert arcs_at_risk(system, configuration, gold, plan) == sorted(given_up - set(lost))

        free = []
        for move, following in successors(system, configuration).items():
            reached = max(score(tree, gold) for tree in endings(system, following))
            assert best_after(system, configuration, gold, move) == reached
            free += [move] * (reached == best)
        static = static_oracle(Batch.of(system, configuration), padded([gold]), padded([gold]))[0]
        assert derivation.moves[len(forced)] == (static if static in free else free[0])


def test_swap_reaches_what_it_promises_after_any_errors():
    rng = random.Random(2)
    for _ in range(200):
        gold = random_tree(rng, rng.randint(2, 6))
        forced = random_moves(rng, "swap", len(gold))
        derivation = derive("swap", len(gold), gold, forced)
        for configuration, move in zip(derivation.configurations, derivation.moves, strict=False):
            assert move in successors("swap", configuration)
        assert score(derivation.configurations[-1].heads, gold) >= derivation.plans[len(forced)].score


@pytest.mark.parametrize("system", MOVES)
def test_lockstep_builds_the_same_trees_as_stepping(system):
    rng = random.Random(3)
    golds = [random_tree(rng, rng.randint(1, 9)) for _ in range(20)]
    assert oracle_trees(system, golds) == [derive(system, len(gold), gold).configurations[-1].heads for gold in golds]


def test_swap_derives_every_latin_tree():
    golds = [sentence.heads for sentence in read_conllu(Data.from_file(data_file("ud/la_circse-ud-train.conllu")))]
    assert sum(not is_projective(gold) for gold in golds) == 488
    assert oracle_trees("swap", golds) == golds


@pytest.mark.parametrize(
    ("heads", "fault", "words"),
    [((2, 1, 0), "cycle", (1, 2)), ((0, 2), "cycle", (2,)), ((0, 1, 0), "roots", (1, 3)), ((0, 7), "range", (2,))],
)
def test_what_is_not_a_tree(heads, fault, words):
    with pytest.raises(NotATree) as caught:
        check_tree(heads)
    assert (caught.value.fault, caught.value.words) == (fault, words)


def test_attachment_scores_ignore_subtypes():
    gold_labels = ["root", "det", "obj", "case", "nmod"]
    found = attachment((0, 3, 1, 5, 1), ["root", "det:x", "iobj", "case", "obl"], HOUSTON, gold_labels)
    assert (found.uas, found.las) == (0.8, 0.6)
