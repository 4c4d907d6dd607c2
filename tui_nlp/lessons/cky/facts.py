"""Where each number comes from: entries of the chart, rules of the normal form, and the grammar as it was given."""

from __future__ import annotations

from collections.abc import Sequence
from decimal import Decimal
from functools import lru_cache
from typing import Any

from tui_nlp.engines.syntax.cky import Way
from tui_nlp.engines.syntax.forest import Forest, origins, subtree_probabilities
from tui_nlp.engines.syntax.grammar import Parse, Right, Rule, Word, children_of
from tui_nlp.engines.syntax.normal_form import BEST, COMBINE, COUNT, TOTAL
from tui_nlp.language import Text, format_number
from tui_nlp.lessons.cky import say
from tui_nlp.steps.forks import Fork, Knob
from tui_nlp.steps.formula import Expression, Fact, Term, apply
from tui_nlp.steps.views import Ref

MEASURE_NAMES = ("count", "total", "best")
BEST_TREE = -1  # in place of a tree's number
LARGEST_WRITTEN, FLOATS = 10**9, (Decimal("1e-300"), Decimal("1e300"))


def short(value: int | Decimal) -> Any:
    """A number for a small space. One too long, or beyond what a float holds, becomes text such as 1.23e68."""
    if isinstance(value, int) and value < LARGEST_WRITTEN:
        return value
    if not value or (isinstance(value, Decimal) and FLOATS[0] < value < FLOATS[1]):
        return float(value)
    return f"{Decimal(value):.2e}".replace("e+", "e")


def written(value: int | Decimal) -> str:
    return brief if isinstance(brief := short(value), str) else format_number(brief, 3 + isinstance(value, Decimal))


def in_full(value: int | Decimal) -> Any:
    return value if isinstance(value, int) else short(value)


def term(value: int | Decimal, name: Text, ref: Ref | None) -> Term:
    brief = short(value)
    return Term(value if isinstance(value, int) else float(value), name, ref, brief if isinstance(brief, str) else "")


def combined(measure: int, parts: Sequence[Expression]) -> Expression:
    return parts[0] if len(parts) == 1 else apply("max" if measure == BEST else "+", *parts)


def product(factors: Sequence[Expression]) -> Expression:
    return factors[0] if len(factors) == 1 else apply("*", *factors)


def spelled(right: Right) -> tuple[str, ...]:
    """A right side of the normal form as part of a ref: two symbols, or one word."""
    return tuple(symbol.text if isinstance(symbol, Word) else symbol for symbol in right)


class Facts:
    """A ref names a method here, then its arguments."""

    def __init__(self, forest: Forest) -> None:
        self.forest, self.normal, self.grammar = forest, forest.normal, forest.normal.grammar
        self.numbers = {rule[:2]: number for number, rule in enumerate(self.grammar.rules)}
        for old, new in (*self.normal.lifted, *self.normal.shortened):
            self.numbers[new[0][:2]] = self.numbers[old[:2]]
        self.tree = lru_cache(maxsize=4)(self._tree)

    def explain(self, ref: Ref) -> Fact:
        fact: Fact = getattr(self, str(ref[0]))(*ref[1:])
        return fact

    def _tree(self, number: int) -> tuple[Parse, list[Decimal]]:
        tree = self.forest.best_tree() if number == BEST_TREE else self.forest.tree(number)
        return tree, subtree_probabilities(tree)

    def knob(self, number: int, step: int = 0) -> Knob:
        rule = self.grammar.rules[number]
        return Knob(f"P({rule})", Fork(step, "probability", (str(rule),), rule.probability))

    def given(self, number: int) -> Fact:
        rule = self.grammar.rules[number]
        return Fact(("given", number), f"P({rule})", rule.probability, note=say("why.given"), knob=self.knob(number))

    def given_term(self, rule: Rule) -> Term:
        number = self.numbers.get(rule[:2])
        return Term(1.0, f"P({rule})") if number is None else self.given(number).term()

    def rule_term(self, measure: int, left: str, right: Right) -> Term:
        rule = Rule(left, right)
        name = say("name.chains", rule=str(rule)) if measure == COUNT else f"P({rule})"
        return term(self.normal.rules[left][right][measure], name, ("rule", measure, left, *spelled(right)))

    def rule(self, measure: int, left: str, *symbols: str) -> Fact:
        """A rule of the normal form, from the rules that were folded into it."""
        right: Right = symbols if len(symbols) == 2 else (Word(symbols[0]),)
        own, parts = self.rule_term(measure, left, right), list[Expression]()
        sources = [rule for rule, _ in origins(self.normal, left, right, measure)]
        fact = Fact(("rule", measure, left, *symbols), own.name, in_full(self.normal.rules[left][right][measure]))
        if left in self.normal.added:
            return fact._replace(note=say("why.added", symbol=left))
        for rule in sources:
            factors = [self.given_term(rule)] * (measure != COUNT)
            factors += [self.rule_term(measure, rule.unit, right)] if rule.unit else []
            parts.append(product(factors or [Term(1)]))
        if len(sources) > 1 or sources[0].unit:
            return fact._replace(expression=combined(measure, parts), note=say("why.units"))
        number = self.numbers[left, right]
        note = say("why.written", rule=str(self.grammar.rules[number]))
        return fact._replace(note=note, knob=None if measure == COUNT else self.knob(number))

    def ways(self, measure: int, start: int, end: int, symbol: str, upto: int) -> list[Way]:
        return [way for way in self.forest.ways(start, end, measure).get(symbol, ()) if way.split <= upto]

    def so_far(self, measure: int, start: int, end: int, upto: int) -> dict[str, Any]:
        """A cell once the splits up to `upto` have been tried; `end` stands for all of them."""
        cell: dict[str, Any] = {}
        for symbol in self.forest.ways(start, end, measure):
            for way in self.ways(measure, start, end, symbol, upto):
                cell[symbol] = COMBINE[measure](cell[symbol], way.value) if symbol in cell else way.value
        return cell

    def entry_term(self, measure: int, start: int, end: int, symbol: str) -> Term:
        value = self.forest.chart(measure)[start][end][symbol]
        return term(value, f"{symbol}[{start},{end}]", ("entry", measure, start, end, symbol, end))

    def factors(self, measure: int, start: int, end: int, way: Way) -> list[Term]:
        """The rule, then the left and the right half."""
        halves = zip(((start, way.split), (way.split, end)), way.right, strict=False) if end - start > 1 else ()
        below = [self.entry_term(measure, *span, str(symbol)) for span, symbol in halves]
        return [self.rule_term(measure, way.symbol, way.right), *below]

    def _product(self, measure: int, start: int, end: int, way: Way) -> Expression:
        rule, *halves = self.factors(measure, start, end, way)
        return product(halves if halves and measure == COUNT and rule.value == 1 else [rule, *halves])

    def way(self, measure: int, start: int, end: int, symbol: str, split: int, *symbols: str) -> Fact:
        ways = self.ways(measure, start, end, symbol, split)
        way = next(way for way in ways if way.split == split and spelled(way.right) == symbols)
        ref: Ref = ("way", measure, start, end, symbol, split, *symbols)
        name = say("name.way", rule=str(Rule(symbol, way.right)))
        return Fact(ref, name, in_full(way.value), self._product(measure, start, end, way))

    def entry(self, measure: int, start: int, end: int, symbol: str, upto: int) -> Fact:
        parts = [self._product(measure, start, end, way) for way in self.ways(measure, start, end, symbol, upto)]
        value = in_full(self.so_far(measure, start, end, upto)[symbol])
        words = " ".join(self.forest.words[start:end])[:60]
        note = say(f"why.{MEASURE_NAMES[measure]}", symbol=symbol, words=words)
        if (start, end, symbol) in self.forest.struck:
            note = say("why.struck")
        ref = ("entry", measure, start, end, symbol, upto)
        return Fact(ref, f"{symbol}[{start},{end}]", value, combined(measure, parts), note=note)

    def update(self, measure: int, start: int, end: int, symbol: str, split: int) -> Fact:
        """An entry as what earlier splits gave, combined with what this one gives."""
        fact, before = self.entry(measure, start, end, symbol, split), self.so_far(measure, start, end, split - 1)
        if symbol not in before:
            return fact
        earlier = term(before[symbol], say("name.so_far"), ("entry", measure, start, end, symbol, split - 1))
        fresh = [way for way in self.ways(measure, start, end, symbol, split) if way.split == split]
        parts = [self._product(measure, start, end, way) for way in fresh]
        return fact._replace(expression=combined(measure, [earlier, *parts]))

    def cell(self, measure: int, start: int, end: int, upto: int) -> Fact:
        ref, entries = ("cell", measure, start, end, upto), self.so_far(measure, start, end, upto)
        name = say(f"name.cell_{MEASURE_NAMES[measure]}", start=start, end=end)
        if not entries:
            return Fact(ref, name, 0, note=say("why.empty"))
        parts = [term(v, f"{a}[{start},{end}]", ("entry", measure, start, end, a, upto)) for a, v in entries.items()]
        value = max(entries.values()) if measure == BEST else sum(entries.values())
        return Fact(ref, name, in_full(value), combined(measure, parts))

    def whole(self, measure: int) -> Fact:
        """The number of parses, the probability of the sentence, or that of its best tree."""
        ref, name = ("whole", measure), say(f"name.{MEASURE_NAMES[measure]}")
        if not self.forest.count:
            return Fact(ref, name, 0, note=say("why.no_parse", start=self.grammar.start))
        corner = self.entry_term(measure, 0, len(self.forest.words), self.grammar.start)
        return Fact(ref, name, in_full(self.forest.value(measure)), corner)

    def node_rule(self, tree: Parse, place: int, children: Sequence[int]) -> Rule:
        return Rule(str(tree[place].symbol), tuple(tree[child].symbol for child in children))

    def subtree(self, number: int, place: int) -> Fact:
        tree, products = self.tree(number)

        def name(at: int) -> Text:
            return f"P({tree[at].symbol}[{tree[at].start},{tree[at].end}])" if at else say("name.tree")

        children = children_of(tree)[place]
        phrases = [at for at in children if not isinstance(tree[at].symbol, Word)]
        below = [term(products[at], name(at), ("subtree", number, at)) for at in phrases]
        own = self.given_term(self.node_rule(tree, place, children))
        return Fact(("subtree", number, place), name(place), in_full(products[place]), product([own, *below]))

    def share(self, number: int) -> Fact:
        """The probability of a tree, given the sentence."""
        mine, total = self.tree(number)[1][0], self.forest.probability
        ref, name = ("share", number), say("name.share")
        if not total:
            return Fact(ref, name, 0.0, note=say("why.zero"))
        ratio = term(mine, say("name.tree"), ("subtree", number, 0)) / term(total, say("name.total"), ("whole", TOTAL))
        return Fact(ref, name, float(mine / total), ratio)
