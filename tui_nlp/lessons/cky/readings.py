"""The steps after the chart: each parse as a tree, the best one, and one as dependencies and back."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from functools import partial

from tui_nlp.engines.syntax.forest import TIE, Forest
from tui_nlp.engines.syntax.grammar import Parse, Word, children_of
from tui_nlp.engines.syntax.heads import Dependencies, constituents, dependencies
from tui_nlp.engines.syntax.normal_form import BEST, COUNT
from tui_nlp.language import Text
from tui_nlp.lessons.cky import say
from tui_nlp.lessons.cky.facts import BEST_TREE, Facts, short
from tui_nlp.lessons.cky.filling import phrase, strikes
from tui_nlp.steps.forks import Decision, Knob
from tui_nlp.steps.step import Anchor, Step
from tui_nlp.steps.views import Arc, Arcs, Branch, Cell, Column, Extra, Role, Row, Table, Tree

MOST_KNOBS, TREE_ROWS = 12, 13


class Readings:
    def __init__(self, facts: Facts, heads: Mapping[str, Sequence[str]]) -> None:
        self.facts, self.heads, self.forest, self.weighted = facts, heads, facts.forest, facts.grammar.weighted

    def dependencies(self, number: int) -> Dependencies:
        return dependencies(self.facts.tree(number)[0], self.heads)

    def _view(self, number: int, title: Text, lit: Collection[int] = (), head_lines: bool = False) -> Tree:
        tree, branches = self.facts.tree(number)[0], []
        head_words = self.dependencies(number).head_words if head_lines else []
        for place, node in enumerate(tree):
            if isinstance(node.symbol, Word):
                cell = Cell(node.symbol.text, tint=0)
            else:
                entry = ("entry", COUNT, node.start, node.end, node.symbol, node.end)
                known = node.symbol in self.forest.ways(node.start, node.end)
                ref = ("subtree", number, place) if self.weighted else entry if known else None
                cell = Cell(node.symbol, Role.ACTIVE if place in lit else Role.PLAIN, ref)
            is_head = head_lines and head_words[place] == head_words[node.parent]
            line = Role.READ if is_head else Role.ACTIVE if node.parent in lit else Role.MUTED
            branches.append(Branch(cell, node.parent, line))
        return Tree(title, branches, min(lit, default=0), height=TREE_ROWS)

    def _arcs(self, number: int) -> Arcs:
        found = self.dependencies(number)
        words = [Cell("ROOT", Role.MUTED), *map(Cell, self.forest.words)]
        arcs = [Arc(head, word, found.phrases[word - 1]) for word, head in enumerate(found.heads, 1)]
        return Arcs(say("title.dependencies"), words, arcs)

    def _rules(self, number: int) -> Counter[int]:
        """How often the tree uses each rule of the grammar."""
        tree = self.facts.tree(number)[0]
        rules = (self.facts.node_rule(tree, place, below) for place, below in enumerate(children_of(tree)) if below)
        return Counter(self.facts.numbers[rule[:2]] for rule in rules)

    def _rule_table(self, number: int) -> Table:
        rows = []
        for place, uses in self._rules(number).items():
            rule = self.facts.grammar.rules[place]
            weight = [Cell(rule.probability, ref=("given", place))] * self.weighted
            rows.append([Cell(str(rule)), *weight, Cell(f"×{uses}" * (uses > 1), Role.MUTED)])
        return Table(say("title.used"), (), (), rows, align="l")

    def _forks(self, number: int, index: int) -> tuple[Decision | None, list[Knob]]:
        """Only the top of a chain of unit rules is an entry that the chart used."""
        tree = self.facts.tree(number)[0]
        entries = [
            (node.start, node.end, node.symbol)
            for node in tree[1:]
            if isinstance(node.symbol, str)
            and 1 < node.end - node.start < tree[node.parent].end - tree[node.parent].start
        ]
        knobs = [self.facts.knob(place, index) for place in list(self._rules(number))[:MOST_KNOBS] if self.weighted]
        return strikes(self.forest, entries, index), knobs

    def parse(self, number: int, index: int) -> Step:
        """One tree, lit where it differs from its neighbour."""
        count, (tree, products) = self.forest.count, self.facts.tree(number)
        other = number - 1 if number else 1
        lit = _new_nodes(tree, self.facts.tree(other)[0]) if count > 1 else []
        title = say("title.parse", number=short(number + 1), count=short(count))
        narration = say("step.only_parse")
        if count > 1:
            place = lit[0] if lit else 0
            rule = str(self.facts.node_rule(tree, place, children_of(tree)[place]))
            words = phrase(self.forest, tree[place].start, tree[place].end)
            narration = say("step.parse", other=short(other + 1), rule=rule[:50], words=words)
        if self.weighted and count > 1 and products[0] >= self.forest.value(BEST) * TIE:
            title = say("title.most_probable", title=title)
        picture = Row(
            Column(self._view(number, title, lit), Extra(self._arcs(number))), Extra(self._rule_table(number))
        )
        formula = self.facts.subtree(number, 0) if self.weighted else None
        anchor = Anchor(Forest.expand, "way", partial(self.forest.tree, number))
        return Step(picture, narration, formula, anchor, *self._forks(number, index))

    def best(self, index: int) -> Step:
        main = Column(self._view(BEST_TREE, say("title.best")), Extra(self._arcs(BEST_TREE)))
        anchor = Anchor(Forest.expand, "way", self.forest.best_tree)
        picture = Row(main, Extra(self._rule_table(BEST_TREE)))
        return Step(picture, say("step.best"), self.facts.share(BEST_TREE), anchor, *self._forks(BEST_TREE, index))

    def beside_dependencies(self, number: int, index: int) -> Step:
        tree, found = self.facts.tree(number)[0], self.dependencies(number)
        picture = Row(self._view(number, self._title(number), head_lines=True), self._arcs(number))
        narration = say("step.dependencies", root=self.forest.words[found.heads.index(0)][:20])
        anchor = Anchor(dependencies, "return", partial(dependencies, tree, self.heads))
        return Step(picture, narration, None, anchor, *self._forks(number, index))

    def round_trip(self, number: int, index: int) -> Step:
        """The tree that the dependencies give back, beside the phrases that it lacks."""
        tree, (heads, phrases, _) = self.facts.tree(number)[0], self.dependencies(number)
        back = partial(constituents, self.forest.words, heads, phrases)
        flat = back()
        kept = {(node.start, node.end) for node in flat}
        lost = [place for place, node in enumerate(tree) if (node.start, node.end) not in kept]
        whole = self._view(number, self._title(number))
        marked = [
            b._replace(cell=b.cell._replace(role=Role.WRONG)) if at in lost else b
            for at, b in enumerate(whole.branches)
        ]
        cells = (
            Cell(n.symbol.text, tint=0) if isinstance(n.symbol, Word) else Cell(n.symbol, Role.ACTIVE) for n in flat
        )
        rebuilt = Tree(say("title.flat"), [Branch(cell, node.parent) for cell, node in zip(cells, flat, strict=True)])
        narration = say("step.lossless")
        if lost:
            node = tree[lost[0]]
            narration = say(
                "step.round_trip", count=len(lost), symbol=node.symbol, words=phrase(self.forest, node.start, node.end)
            )
        picture = Row(whole._replace(branches=marked), Column(rebuilt, Extra(self._arcs(number))))
        return Step(picture, narration, None, Anchor(constituents, "return", back), *self._forks(number, index))

    def _title(self, number: int) -> Text:
        return say("title.best") if number == BEST_TREE else say("title.constituents", number=short(number + 1))


def _new_nodes(tree: Parse, other: Parse) -> list[int]:
    """The nodes whose children, with their spans, are not those of any node of `other`."""

    def families(nodes: Parse) -> list[tuple[object, ...]]:
        spanned = [(node.symbol, node.start, node.end) for node in nodes]
        return [
            (spanned[place], *(spanned[child] for child in below)) for place, below in enumerate(children_of(nodes))
        ]

    known = set(families(other))
    return [place for place, family in enumerate(families(tree)) if family not in known]
