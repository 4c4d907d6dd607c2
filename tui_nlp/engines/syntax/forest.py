"""All the parses of a sentence, packed in its chart. Any one is read out directly, in the original grammar."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Sequence
from decimal import Decimal
from typing import Any, TypeVar

from tui_nlp.engines.syntax.cky import Chart, Entry, Way, fill, ways
from tui_nlp.engines.syntax.grammar import Constituent, Parse, Right, Rule, Word, children_of
from tui_nlp.engines.syntax.normal_form import BEST, COUNT, TOTAL, NormalForm, weights_of

Option = TypeVar("Option")
Phrase = tuple[int, int, str, int]  # start, end, symbol, and which of its trees
TIE = 1 - Decimal("1e-20")  # products of the same factors may differ in their last digit


class Forest:
    """`Forest(normal_form(grammar), words)`. Each chart is filled when it is first needed."""

    def __init__(
        self, normal: NormalForm, words: Sequence[str], struck: Collection[Entry] = (), budget: float = math.inf
    ) -> None:
        if isinstance(words, str):
            raise ValueError("words must be a list of words, not one string")
        self.normal, self.words, self.struck, self.budget = normal, words, struck, budget
        self._charts: dict[int, Chart] = {}
        self._chains: dict[tuple[str, Right, int, int], list[Rule]] = {}
        self._ways: dict[tuple[int, int, int], dict[str, list[Way]]] = {}

    def chart(self, measure: int = COUNT) -> Chart:
        if measure not in self._charts:
            self._charts[measure] = fill(self.normal, self.words, measure, self.struck, self.budget)
        return self._charts[measure]

    def ways(self, start: int, end: int, measure: int = COUNT) -> dict[str, list[Way]]:
        """The backpointers of a cell, by symbol. They are recomputed, so the chart need not store them."""
        if (start, end, measure) not in self._ways:
            found: dict[str, list[Way]] = {}
            for way in ways(self.normal, self.words, self.chart(measure), start, end, measure):
                found.setdefault(way.symbol, []).append(way)
            self._ways[start, end, measure] = found
        return self._ways[start, end, measure]

    def value(self, measure: int) -> Any:
        """What the corner of the chart holds for the start symbol."""
        return self.chart(measure)[0][-1].get(self.normal.grammar.start, 0) if self.words else 0

    @property
    def count(self) -> int:
        return int(self.value(COUNT))

    @property
    def probability(self) -> Decimal:
        """Of the sentence: the sum over all of its trees."""
        return Decimal(self.value(TOTAL))

    def tree(self, number: int) -> Parse:
        """Tree `number`, from 0. The counts say which way it takes at each cell, so no other tree is built."""
        return self._read(self._root(number), COUNT)

    def bracketed(self, numbers: Iterable[int]) -> list[str]:
        """Many trees, as `brackets` writes them. A phrase that several share is written once."""
        written: dict[Phrase, str] = {}

        def write(phrase: Phrase) -> str:
            if phrase not in written:
                rules, halves = self.expand(phrase, COUNT)
                text = f"{write(halves[0])} {write(halves[1])}" if halves else self.words[phrase[0]]
                for rule in reversed(rules):
                    text = f"({rule.left} {text})"
                written[phrase] = text
            return written[phrase]

        return [write(self._root(number)) for number in numbers]

    def best_tree(self) -> Parse:
        """The most probable tree. A tie goes to the leftmost split."""
        if not self.words or self.normal.grammar.start not in self.chart(BEST)[0][-1]:
            raise ValueError("the sentence has no tree")
        return self._read((0, len(self.words), self.normal.grammar.start, 0), BEST)

    def _root(self, number: int) -> Phrase:
        if not 0 <= number < self.count:
            raise ValueError(f"the sentence has {self.count} trees, numbered from 0")
        return 0, len(self.words), self.normal.grammar.start, number

    def _read(self, root: Phrase, measure: int) -> Parse:
        tree, waiting = list[Constituent](), [(root, -1)]
        while waiting:
            phrase, parent = waiting.pop()
            (start, end, _, _), (rules, halves) = phrase, self.expand(phrase, measure)
            for rule in rules:
                tree.append(Constituent(rule.left, parent, start, end, rule.probability))
                parent = len(tree) - 1
            if not halves:
                tree.append(Constituent(Word(self.words[start]), parent, start, end))
            waiting += [(half, parent) for half in reversed(halves)]
        return tree

    def expand(self, phrase: Phrase, measure: int) -> tuple[list[Rule], tuple[Phrase, ...]]:
        """The original rules at the top of a phrase, and its two halves unless it is one word."""
        start, end, symbol, number = phrase
        way, number = choose([(way, way.value) for way in self.ways(start, end, measure)[symbol]], number, measure)
        number, chain = divmod(number, self.normal.rules[symbol][way.right][COUNT])
        rules = self._chain(symbol, way.right, chain, measure)
        if end - start == 1:
            return rules, ()
        b, c = map(str, way.right)
        first, second = divmod(number, self.chart()[way.split][end][c]) if number else (0, 0)
        return rules, ((start, way.split, b, first), (way.split, end, c, second))

    def _chain(self, symbol: str, right: Right, number: int, measure: int) -> list[Rule]:
        """The unit rules that the normal form folded into symbol → right, then the rule in which they end."""
        if (key := (symbol, right, number, measure)) not in self._chains:
            chain = self._chains[key] = []
            below = None if symbol in self.normal.added else symbol
            while below is not None:
                rule, number = choose(origins(self.normal, below, right, measure), number, measure)
                chain.append(rule)
                below = rule.unit
        return self._chains[key]


def origins(normal: NormalForm, symbol: str, right: Right, measure: int) -> list[tuple[Rule, Any]]:
    """The rules of `symbol` that lead to `right`, directly or through unit rules, each with its share."""
    found = []
    for rule in normal.short[symbol]:
        if rule.right == right:
            found.append((rule, weights_of(rule)[measure]))
        elif rule.unit is not None and right in normal.rules.get(rule.unit, ()):
            found.append((rule, weights_of(rule)[measure] * normal.rules[rule.unit][right][measure]))
    return found


def choose(options: Iterable[tuple[Option, Any]], number: int, measure: int) -> tuple[Option, int]:
    """The first of the best options; or, by counts, the one that holds tree `number`, and its number there."""
    if measure == BEST:
        scored = list(options)
        top = max(value for _, value in scored)
        return next(option for option, value in scored if value >= top * TIE), 0
    for option, count in options:
        if number < count:
            return option, number
        number -= count
    raise ValueError("there is no such tree")


def subtree_probabilities(tree: Parse) -> list[Decimal]:
    """For each node, the product of its own rule and all the rules below it."""
    products, children = [Decimal(str(node.probability)) for node in tree], children_of(tree)
    for place in reversed(range(len(tree))):
        products[place] = math.prod((products[child] for child in children[place]), start=products[place])
    return products
