"""Conversion to Chomsky normal form, where every rule is A → B C or A → 'word'.

It keeps the number of trees and their probabilities. Left out: empty rules, and cycles of unit rules, which give a
sentence infinitely many trees. Both are refused.
"""

from __future__ import annotations

import itertools
import operator
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from functools import lru_cache
from graphlib import CycleError, TopologicalSorter
from typing import Any, NamedTuple

from tui_nlp.engines.syntax.grammar import Grammar, Right, Rule, Word

# What a chart can hold for a phrase: how many trees, their total probability, or that of the best. Counts are Python's
# integers and probabilities are decimals, so neither overflows or underflows.
COUNT, TOTAL, BEST = MEASURES = range(3)
COMBINE: tuple[Callable[[Any, Any], Any], ...] = (operator.add, operator.add, max)
MOST_RULES = 500_000
Weights = tuple[Any, ...]  # by measure


class UnitCycleError(ValueError):
    def __init__(self, cycle: Sequence[str]) -> None:
        super().__init__(f"the unit rules {' → '.join(cycle)} give infinitely many trees")
        self.cycle = cycle


class TooLargeError(ValueError):
    """The job is past a stated limit."""


class Rewrite(NamedTuple):
    old: Rule
    new: tuple[Rule, ...]


class NormalForm(NamedTuple):
    grammar: Grammar
    lifted: Sequence[Rewrite]  # words taken out of longer rules
    shortened: Sequence[Rewrite]  # long rules cut into pairs
    short: dict[str, list[Rule]]  # by left side: the rules after those two stages, unit rules still among them
    added: frozenset[str]  # the symbols that the conversion made up
    rules: dict[str, dict[Right, Weights]]  # the normal form, by left side
    by_word: dict[str, dict[str, Weights]]  # word → A
    by_pair: dict[str, dict[str, list[tuple[str, Weights]]]]  # B → C → each A


@lru_cache(maxsize=4096)
def weights_of(rule: Rule) -> Weights:
    probability = Decimal(str(rule.probability))
    return 1, probability, probability


def lift_words(rule: Rule, names: dict[Right, str], fresh: Iterator[str]) -> tuple[Rule, ...]:
    """VP → 'to' V becomes VP → W1 V and W1 → 'to'."""
    words = [(symbol,) for symbol in rule.right if isinstance(symbol, Word) and len(rule.right) > 1]
    names.update({word: next(fresh) for word in dict.fromkeys(words) if word not in names})
    right = tuple(names[symbol,] if words and isinstance(symbol, Word) else symbol for symbol in rule.right)
    return rule._replace(right=right), *(Rule(names[word], word) for word in dict.fromkeys(words))


def shorten(rule: Rule, names: dict[Right, str], fresh: Iterator[str]) -> tuple[Rule, ...]:
    """A → B C D becomes A → X1 D and X1 → B C. Rules that begin alike share X1."""
    first, helpers = rule.right[0], []
    for symbol in rule.right[1:-1]:
        pair = (first, symbol)
        first = names[pair] = names.get(pair) or next(fresh)
        helpers.append(Rule(first, pair))
    return rule._replace(right=(first, rule.right[-1])), *helpers


def remove_units(short: dict[str, list[Rule]]) -> dict[str, dict[Right, Weights]]:
    """For A → B, give A every right side of B. Chains that end in the same rule are merged, never listed."""
    rules, size = defaultdict[str, dict[Right, Weights]](dict), 0
    for left in _lowest_first(short):
        for rule in short.get(left, ()):
            own = weights_of(rule)
            if rule.unit is None:
                found = {rule.right: own}
            else:
                found = {right: tuple(map(operator.mul, own, below)) for right, below in rules[rule.unit].items()}
            for right, weights in found.items():
                old = rules[left].get(right)
                rules[left][right] = tuple(COMBINE[m](old[m], weights[m]) for m in MEASURES) if old else weights
            if (size := size + len(found)) > MOST_RULES:
                raise TooLargeError(f"the normal form has over {MOST_RULES} rules")
    return {left: rules[left] for left in short}


def _lowest_first(short: dict[str, list[Rule]]) -> list[str]:
    units = {left: [rule.unit for rule in rules if rule.unit is not None] for left, rules in short.items()}
    try:
        return list(TopologicalSorter(units).static_order())
    except CycleError as error:
        raise UnitCycleError(error.args[1][::-1]) from None


def normal_form(grammar: Grammar) -> NormalForm:
    _check(grammar)
    taken = {symbol for rule in grammar.rules for symbol in (rule.left, *rule.right)}
    names: dict[Right, str] = {}
    for_words, for_pairs = _unused("W", taken), _unused("X", taken)
    lifted, shortened, kept = [], [], list[Rule]()
    for rule in grammar.rules:
        first, *helpers = lift_words(rule, names, for_words) if len(rule.right) > 1 else (rule,)
        if helpers:
            lifted.append(Rewrite(rule, (first, *helpers)))
        if len(first.right) > 2:
            shortened.append(Rewrite(first, shorten(first, names, for_pairs)))
            first = shortened[-1].new[0]
        kept.append(first)
    short: dict[str, list[Rule]] = {}
    for rule in (*kept, *(Rule(name, right) for right, name in names.items())):
        short.setdefault(rule.left, []).append(rule)
    rules = remove_units(short)
    return NormalForm(grammar, lifted, shortened, short, frozenset(names.values()), rules, *_indexed(rules))


def _check(grammar: Grammar) -> None:
    if len({rule[:2] for rule in grammar.rules}) < len(grammar.rules):
        raise ValueError("a rule is given twice")
    if not any(rule.left == grammar.start for rule in grammar.rules):
        raise ValueError(f"no rule expands the start symbol {grammar.start}")
    for rule in grammar.rules:
        if not rule.right or not 0 <= rule.probability <= 1:
            raise ValueError(f"{rule}: a rule needs a right side, and a probability from 0 to 1")


def _unused(letter: str, taken: set[str | Word]) -> Iterator[str]:
    return (name for number in itertools.count(1) if (name := f"{letter}{number}") not in taken)


def _indexed(
    rules: dict[str, dict[Right, Weights]],
) -> tuple[dict[str, dict[str, Weights]], dict[str, dict[str, list[tuple[str, Weights]]]]]:
    by_word: dict[str, dict[str, Weights]] = {}
    by_pair: dict[str, dict[str, list[tuple[str, Weights]]]] = {}
    for left, rights in rules.items():
        for right, weights in rights.items():
            if isinstance(right[0], Word):
                by_word.setdefault(right[0].text, {})[left] = weights
            else:
                by_pair.setdefault(right[0], {}).setdefault(str(right[1]), []).append((left, weights))
    return by_word, by_pair
