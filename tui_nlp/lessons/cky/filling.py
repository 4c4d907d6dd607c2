"""The steps that fill the chart: one for each word, and one for each split of each longer phrase."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import accumulate, islice

from tui_nlp.engines.syntax.cky import Entry, Way, fill, join, spans
from tui_nlp.engines.syntax.forest import TIE, Forest, choose, origins
from tui_nlp.engines.syntax.grammar import Rule
from tui_nlp.engines.syntax.normal_form import BEST, COUNT
from tui_nlp.language import Text
from tui_nlp.lessons.cky import say
from tui_nlp.lessons.cky.chart import ChartPanel, Span
from tui_nlp.lessons.cky.conversion import Conversion
from tui_nlp.lessons.cky.facts import MEASURE_NAMES, Facts, short, spelled
from tui_nlp.steps.forks import Decision, Fork, Knob, Option
from tui_nlp.steps.step import Anchor, Step
from tui_nlp.steps.views import Bar, Bars, Branch, Cell, Column, Extra, Lazy, Picture, Ref, Role, Row, Table, Tree

MOST_OPTIONS, MOST_MISFITS = 8, 30
MOST_WORDS_OPENED = 8  # of a phrase whose inner structure the side tree shows


def phrase(forest: Forest, start: int, end: int) -> str:
    """Some words, in a space that a caption can afford."""
    words = [word[:16] for word in forest.words[start:end]]
    return " ".join(words if len(" ".join(words)) <= 26 or len(words) < 3 else [words[0], "…", words[-1]])


def strikes(forest: Forest, entries: Iterable[Entry], step: int) -> Decision | None:
    """The choice of striking any of these entries from the chart, or of keeping them."""
    options: list[Option] = []
    for entry in islice(entries, MOST_OPTIONS):
        struck, name = entry in forest.struck, f"{entry[2]}[{entry[0]},{entry[1]}]"
        for fate in ("strike", "keep") if struck or not options else ("strike",):
            label, fork = say(f"fork.{fate}", entry=name), Fork(step, "entry", entry, fate)
            options.append(Option(label, fork, phrase(forest, *entry[:2]), chosen=struck == (fate == "strike")))
    options.sort(key=lambda option: option.chosen)
    return Decision(say("fork.question"), options) if options else None


class Filling:
    def __init__(self, facts: Facts, measure: int, conversion: Conversion) -> None:
        self.facts, self.measure, self.conversion, self.forest = facts, measure, conversion, facts.forest
        self.chart, self.spans = ChartPanel(facts, measure), list(spans(len(self.forest.words)))
        sizes = (max(end - start - 1, 1) for start, end in self.spans)
        self.firsts = list(accumulate(sizes, initial=len(conversion)))  # each cell's first step, then the step after

    def last_step_of(self, start: int, end: int) -> int:
        return self.firsts[end * (end + 1) // 2 - start] - 1

    def step(self, index: int) -> Step:
        place = bisect_right(self.firsts, index) - 1
        start, end = span = self.spans[place]
        split, forest, measure = start + 1 + index - self.firsts[place], self.forest, self.measure
        found = [way for ways in forest.ways(*span, measure).values() for way in ways if way.split <= split]
        found.sort(key=lambda way: way.split)
        fresh = [way for way in found if way.split == split]
        built, upto = list(dict.fromkeys(way.symbol for way in fresh)), end if split >= end - 1 else split
        roles, symbols = {span: Role.ACTIVE}, {span: built}
        if end - start > 1:
            for side, half in enumerate(((start, split), (split, end))):
                roles[half], symbols[half] = Role.READ, [str(way.right[side]) for way in fresh]
        shown = max(fresh, key=lambda way: way is not self._first(span, way.symbol), default=None)
        rules = self.conversion.normal_rules({Rule(way.symbol, way.right): Role.ACTIVE for way in fresh})
        chart, bars = self.chart.table(span, upto, roles, symbols), self._bars(span, split, found)
        tree = self._tree(span, split, shown)
        below: list[Picture] = [bars, Extra(tree)]
        if not fresh and split < end:
            below = [Row(tree, self._misfits(span, split)), *[Extra(bars)] * bool(found)]
        return Step(
            Row(Column(chart, *below), Extra(rules)),
            self._narration(span, split, built, shown),
            shown and self.facts.update(measure, *span, shown.symbol, split),
            self._anchor(span, split, shown),
            strikes(forest, ((*span, symbol) for symbol in built), index),
            self._knobs(fresh, index),
        )

    def _first(self, span: Span, symbol: str) -> Way:
        return self.forest.ways(*span, self.measure)[symbol][0]

    def _halves(self, span: Span, split: int) -> tuple[dict[str, object], dict[str, object]]:
        chart = self.forest.chart(self.measure)
        return chart[span[0]][split], chart[split][span[1]]

    def _narration(self, span: Span, split: int, built: Sequence[str], shown: Way | None) -> Text:
        (start, end), forest = span, self.forest
        if shown and (*span, shown.symbol) in forest.struck:
            return say("step.struck", symbol=shown.symbol, words=phrase(forest, *span))
        if end - start == 1:
            word = phrase(forest, *span)
            return say("step.word", word=word, symbols=_few(built)) if built else say("step.unknown", word=word)
        left, right = phrase(forest, start, split), phrase(forest, split, end)
        if shown is None:
            halves = self._halves(span, split)
            if all(halves):
                return say("step.no_rule", left=_few(list(halves[0])), right=_few(list(halves[1])))
            return say("step.empty_half", words=right if halves[0] else left)
        if shown is self._first(span, shown.symbol):
            rule = str(Rule(shown.symbol, shown.right))
            joins = say("step.join", rule=rule, left=left, right=right)
            return say("step.also", join=joins, symbols=_few(built[1:])) if built[1:] else joins
        outcome = MEASURE_NAMES[self.measure]
        if self.measure == BEST:
            ways = self.facts.ways(BEST, *span, shown.symbol, split)
            before = max(way.value for way in ways[: ways.index(shown)])
            outcome = "wins" if shown.value * TIE > before else "ties" if shown.value >= before * TIE else "loses"
        return say(f"step.again_{outcome}", symbol=shown.symbol, words=phrase(forest, *span))

    def _bars(self, span: Span, split: int, found: Sequence[Way]) -> Bars:
        """Every way into the cell so far."""
        (start, end), measure, forest = span, self.measure, self.forest
        ways = {symbol: self.facts.ways(measure, *span, symbol, split) for symbol in forest.ways(*span, measure)}
        largest = max((way.value for way in found), default=0) or 1

        def bar(at: int) -> Bar:
            way = found[at]
            role, quiet = (Role.ACTIVE, Role.PLAIN) if way.split == split else (Role.MUTED, Role.MUTED)
            factors = self.facts.factors(measure, start, end, way)
            cells = [Cell(f.exact or f.value, quiet, f.ref) for f in factors]  # type: ignore[arg-type]
            ref: Ref = ("way", measure, start, end, way.symbol, way.split, *spelled(way.right))
            cells += [*[Cell()] * (3 - len(cells)), Cell(short(way.value), role, ref)]
            rivals = [(other, other.value) for other in ways[way.symbol]]
            best = measure == BEST and len(rivals) > 1 and choose(rivals, 0, BEST)[0] is way
            label = [
                Cell(str(Rule(way.symbol, way.right)), quiet),
                Cell(str(way.split) * (way.split < end), Role.MUTED),
            ]
            note: Text = say("best") if best else ""
            return Bar([*label, *cells], float(way.value / largest), Role.CHOSEN if best else role, note)

        title = f"[{start},{end}]  {phrase(forest, start, split)}"
        title += f"  +  {phrase(forest, split, end)}" * (split < end)
        names = ("split", "rule", "left", "right", "product")
        count, figure = len(found), 5 if measure == COUNT else 7
        columns: list[Text] = ["", *(say(f"column.{name}") for name in names)]
        return Bars(title, Lazy(count, bar), columns, None, max(count - 1, 0), (18, 5, 6, figure, figure, 8), 3)

    def _misfits(self, span: Span, split: int) -> Table:
        """The rules that a split tries in vain, first those of which one half is there."""
        halves, rules = self._halves(span, split), self.conversion.pairs
        near = (rule for rule in rules if rule.right[0] in halves[0] or rule.right[1] in halves[1])
        tried = list(dict.fromkeys([*islice(near, MOST_MISFITS), *rules[:MOST_MISFITS]]))[:MOST_MISFITS]
        rows = [
            [
                Cell(str(need), Role.CHOSEN if need in half else Role.WRONG)
                for need, half in zip(rule.right, halves, strict=True)
            ]
            for rule in tried
        ]
        columns = [Cell(say("column.in", start=start, end=end)) for start, end in ((span[0], split), (split, span[1]))]
        return Table(
            say("title.misfits"), columns, [Cell(f"{rule.left} →") for rule in tried], rows, width=10, align="l"
        )

    def _tree(self, span: Span, split: int, shown: Way | None) -> Tree:
        """The piece of tree that this split makes, in the symbols of the normal form."""
        (start, end), forest = span, self.forest
        branches = [Branch(Cell(shown.symbol, Role.ACTIVE) if shown else Cell("?", Role.MUTED))]
        waiting: list[tuple[int, int, str, int]] = []
        if split == end:
            branches.append(Branch(Cell(forest.words[start], tint=0), 0))
        else:
            left, right = map(str, shown.right) if shown else ("", "")
            waiting = [(split, end, right, 0), (start, split, left, 0)]
        while waiting:
            first, last, symbol, parent = waiting.pop()
            ref: Ref = ("entry", self.measure, first, last, symbol, last)
            cell = Cell(symbol, Role.PLAIN if parent else Role.READ, ref)
            if not symbol:  # nothing is built, so the whole half is shown
                held = " ".join(_few(list(forest.chart(self.measure)[first][last])))
                cell = Cell(held or "–", Role.READ, ("cell", self.measure, first, last, last))
            branches.append(Branch(cell, parent, Role.MUTED if shown else Role.PENDING))
            if not symbol or not 1 < last - first <= MOST_WORDS_OPENED:
                branches.append(Branch(Cell(phrase(forest, first, last), tint=0), len(branches) - 1))
                continue
            way = choose([(way, way.value) for way in forest.ways(first, last, self.measure)[symbol]], 0, BEST)[0]
            here, (b, c) = len(branches) - 1, map(str, way.right)
            waiting += [(way.split, last, c, here), (first, way.split, b, here)]
        return Tree(say("title.piece"), branches, width=48 if shown else 36, height=11 if shown else 5)

    def _anchor(self, span: Span, split: int, shown: Way | None) -> Anchor:
        (start, end), forest, measure = span, self.forest, self.measure
        call = partial(fill, forest.normal, forest.words[:end], measure, forest.struck)
        if split == end:
            return Anchor(fill, "cell", call, visit=start, occurrence=1)
        if shown is None:
            earlier_splits = self.last_step_of(start, end) - self.firsts[0] - end - (end - 1 - split)
            return Anchor(fill, "right", call, visit=earlier_splits)
        halves = self._halves(span, split)
        joined = [found[:3] for found in join(forest.normal, *halves, measure)]
        visit = joined.index((shown.symbol, str(shown.right[0]), str(shown.right[1])))
        return Anchor(join, "value", lambda: list(join(forest.normal, *halves, measure)), visit)

    def _knobs(self, fresh: Sequence[Way], index: int) -> list[Knob]:
        if not self.facts.grammar.weighted:
            return []
        rules = [r for way in fresh[:MOST_OPTIONS] for r, _ in origins(self.forest.normal, way.symbol, way.right, BEST)]
        numbers = dict.fromkeys(self.facts.numbers[rule[:2]] for rule in rules if rule[:2] in self.facts.numbers)
        return [self.facts.knob(number, index) for number in numbers]


def _few(symbols: Sequence[str]) -> tuple[str, ...]:
    return (*symbols[:5], *["…"] * (len(symbols) > 5))
