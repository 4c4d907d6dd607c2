"""Normal form, the chart and the forest, against nltk and against closed forms."""

import math
import random
from decimal import Decimal

import pytest

from tui_nlp.engines.syntax.forest import Forest, subtree_probabilities
from tui_nlp.engines.syntax.grammar import Grammar, Rule, Word, brackets
from tui_nlp.engines.syntax.heads import constituents, dependencies
from tui_nlp.engines.syntax.normal_form import BEST, UnitCycleError, normal_form
from tui_nlp.formats.grammar import grammar_of, read_rules


def forest_of(rules, sentence, **options):
    return Forest(normal_form(grammar_of(read_rules(rules, "rules").rules)[0]), sentence.split(), **options)


def random_grammar(chance):
    """With chains and diamonds of unit rules, long rules, words among symbols, and a symbol named like a helper."""
    names, lines = ["S", "A", "X1", "W1", "B"][: chance.randint(2, 5)], []
    for place, left in enumerate(names):
        rights = {chance.choice(["'a'", "'b'"]), *(name for name in names[place + 1 :] if chance.random() < 0.5)}
        for _ in range(chance.randint(1, 3)):
            rights.add(" ".join(chance.choices([*names, "'a'", "'b'"], k=chance.choice([2, 2, 3, 4]))))
        weights = {right: chance.randint(1, 9) for right in sorted(rights)}
        lines += [f"{left} -> {right} [{weight / sum(weights.values())}]" for right, weight in weights.items()]
    return "\n".join(lines)


def flat(tree):
    import nltk

    return " ".join(str(nltk.Tree.convert(tree)).split())


def test_trees_and_probabilities_are_those_of_nltk():
    import nltk

    chance, compared = random.Random(0), 0
    while compared < 120:
        rules, words = random_grammar(chance), chance.choices("ab", k=chance.randint(1, 5))
        forest, peer = forest_of(rules, " ".join(words)), nltk.PCFG.fromstring(rules)
        if forest.count > 150 or not set(words) <= set(forest.normal.by_word):
            continue
        theirs = list(nltk.ChartParser(peer).parse(words))
        ours = [brackets(forest.tree(number)) for number in range(forest.count)]
        assert sorted(ours) == sorted(map(flat, theirs)), rules
        assert forest.bracketed(range(forest.count)) == ours
        if not theirs:
            continue
        given = {(rule.lhs(), rule.rhs()): rule.prob() for rule in peer.productions()}
        scores = {flat(t): math.prod(given[rule.lhs(), rule.rhs()] for rule in t.productions()) for t in theirs}
        best = next(nltk.ViterbiParser(peer).parse(words)).prob()
        assert float(forest.probability) == pytest.approx(sum(scores.values()))
        assert [float(forest.value(BEST)), scores[brackets(forest.best_tree())]] == pytest.approx([best, best])
        assert float(subtree_probabilities(forest.tree(0))[0]) == pytest.approx(scores[brackets(forest.tree(0))])
        compared += 1


def test_huge_counts_are_exact_and_any_tree_is_read_directly():
    forest = forest_of("S -> S S | 'a'", "a " * 60)
    assert forest.count == math.comb(118, 59) // 60
    assert brackets(forest.tree(0)) == "(S (S a) " * 59 + "(S a)" + ")" * 59
    assert brackets(forest.tree(forest.count - 1)) == "(S " * 59 + "(S a)" + " (S a))" * 59
    assert len({brackets(forest.tree(10**30 + n)) for n in range(5)}) == 5


def test_chains_of_unit_rules_are_counted_without_being_listed():
    rules = "".join(f"A{n} -> B{n} | C{n}; B{n} -> A{n + 1}; C{n} -> A{n + 1}\n" for n in range(700))
    forest = forest_of(rules + "A700 -> 'a'", "a")
    assert forest.count == 2**700
    assert brackets(forest.tree(2**700 - 1)).count("(C") == 700


def test_probabilities_do_not_underflow():
    forest = forest_of("S -> 'a' S [1e-20] | 'a' [1e-20]", "a " * 30)
    assert forest.probability == forest.value(BEST) == Decimal("1e-600")


def test_a_tie_goes_to_the_leftmost_split():
    assert brackets(forest_of("S -> S S [1/3] | 'a' [2/3]", "a a a a").best_tree()).endswith("(S a))))")


def test_a_struck_entry_takes_its_trees_with_it():
    assert forest_of("S -> S S | 'a'", "a a a a", struck={(1, 3, "S")}).count == 3


def test_heads_give_a_dependency_tree():
    rules = "S -> NP VP; VP -> V NP PP; NP -> Det N | N; PP -> P NP; Det -> the; N -> we | fish; V -> eat; P -> at"
    tree = forest_of(rules, "we eat the fish at fish").tree(0)
    assert dependencies(tree).heads == [2, 0, 4, 2, 6, 2]
    assert dependencies(tree, {"PP": ["P"]}).heads == [2, 0, 4, 2, 2, 5]


def test_nonsense_is_refused():
    word = Rule("S", (Word("a"),))
    with pytest.raises(UnitCycleError, match=r"S → A → B → S|A → B → S → A|B → S → A → B"):
        forest_of("S -> A | 'a'; A -> B; B -> S", "a")
    for rules in ([word, Rule("S", ())], [word, word], [word._replace(probability=2)], [word._replace(left="T")]):
        with pytest.raises(ValueError, match="rule"):
            normal_form(Grammar("S", tuple(rules)))
    with pytest.raises(ValueError, match="1 trees"):
        forest_of("S -> 'a'", "a").tree(1)
    with pytest.raises(ValueError, match="budget"):
        forest_of("S -> S S | 'a'", "a " * 20, budget=100).chart()


def test_dependencies_give_back_one_flat_phrase_for_each_head():
    words, phrases = ["she", "eats", "fish", "with", "forks"], ["", "S", "NP", "", "PP"]
    flat = constituents(words, [2, 0, 2, 5, 3], phrases)
    assert brackets(flat) == "(S she eats (NP fish (PP with forks)))"
    assert [(node.start, node.end) for node in flat if isinstance(node.symbol, str)] == [(0, 5), (2, 5), (3, 5)]
    assert brackets(constituents(["go"], [0], ["S"])) == "(S go)"
    with pytest.raises(ValueError, match="cross"):
        constituents(words[:4], [3, 0, 2, 1], phrases[:4])
