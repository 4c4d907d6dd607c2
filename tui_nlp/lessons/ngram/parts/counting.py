"""Counting: a window slides over the corpus, and each n-gram in it adds 1 to a cell."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from functools import partial
from typing import Any

import numpy as np

from tui_nlp.engines.words import ngram_counts as engine
from tui_nlp.engines.words.ngram_counts import END, START, Gram
from tui_nlp.lessons.ngram import say
from tui_nlp.lessons.ngram.run import NgramRun, Setup, cell
from tui_nlp.steps.formula import Fact, Term
from tui_nlp.steps.run import Cost
from tui_nlp.steps.step import Anchor, Step
from tui_nlp.steps.views import Bar, Bars, Cell, Column, Curve, Extra, Lazy, Role, Row, Series, Table, TokenLine, Tokens

STEPPED = 600  # windows; the rest of a large corpus is counted in the last step
FOLLOWERS = 10


class Counting(NgramRun):
    """Step t counts window t. The last step has the whole corpus's counts."""

    pace = 2.0

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.counted = self.facts.counted
        stream = self.counted.stream
        self.positions = np.flatnonzero(stream[: 2 * STEPPED] != START)[:STEPPED].tolist()
        self.grams = [engine.window(stream, position, self.model.order) for position in self.positions]
        self.times: dict[Gram, list[int]] = defaultdict(list)  # the steps at which each n-gram is counted
        for time, gram in enumerate(self.grams, 1):
            self.times[gram].append(time)
        self.contexts = list(dict.fromkeys(gram[:-1] for gram in self.grams))
        self.words = list(dict.fromkeys(gram[-1] for gram in self.grams))

    def __len__(self) -> int:
        return len(self.grams) + 2

    def phases(self) -> list[int]:
        stream = self.counted.stream
        return [0, *(t for t, at in enumerate(self.positions, 1) if stream[at - 1] == START), len(self) - 1]

    def so_far(self, index: int, *gram: int) -> Fact:
        if index == len(self) - 1:
            return self.facts.count(*gram)
        times = self.times.get(gram, [])
        value, name = bisect_left(times, index + 1), f"C({self.facts.spell(gram)})"
        lines = Lazy(value, lambda row: self.facts.line(self.positions[times[row] - 1] + 1 - len(gram), len(gram)))
        return Fact(
            ("part", "so_far", index, *gram), name, value, note=say("count.so_far", windows=index), evidence=lines
        )

    def row_so_far(self, index: int, *context: int) -> Fact:
        if index == len(self) - 1:
            return self.facts.total(*context)
        value, name = sum(gram[:-1] == context for gram in self.grams[:index]), f"C({self.facts.spell(context)} ·)"
        return Fact(("part", "row_so_far", index, *context), name, value, note=say("count.so_far", windows=index))

    def step(self, index: int) -> Step:
        is_last, facts = index == len(self) - 1, self.facts
        gram = self.grams[0 if is_last else max(index - 1, 0)]
        table = Row(self._table(index, gram), Extra(self._followers(index, gram)))
        picture = Column(self._corpus(index), table, Extra(self._growth(index)))
        call = partial(engine.count, self.counted.stream, len(self.vocabulary.words), self.model.order)
        anchor = Anchor(engine.count, "unigrams", call)
        if self.model.order > 1:
            anchor = Anchor(engine.lengthen, "counts", call, self.model.order - 2)
        step = Step(picture, "", None, anchor, self.choose_order(0))
        if not index:
            key = "count.start" if self.vocabulary.end_marker else "count.start_bare"
            return step._replace(narration=say(key, order=self.model.order), formula=facts.size())
        if is_last:
            distinct, possible = self._distinct(), self.vocabulary.size**self.model.order
            numbers = {"windows": facts.total().value, "distinct": distinct, "possible": possible}
            return step._replace(narration=say("count.done", **numbers), formula=facts.ratio(*gram))
        fact = self.so_far(index, *gram)
        fact = fact._replace(expression=self.so_far(index - 1, *gram).term() + Term(1), rule=fact.name)
        key = "unigram" if len(gram) == 1 else "opens" if gram[-2] == START else "ends" if gram[-1] == END else "again"
        key = "new" if key == "again" and fact.value == 1 else key
        words = {"word": facts.spell(gram[-1:]), "context": facts.spell(gram[:-1]), "count": fact.value}
        return step._replace(narration=say(f"count.{key}", **words), formula=fact)

    def _distinct(self) -> int:
        levels = self.counted.levels
        return int((levels[-1].counts > 0).sum() + sum(level.opens.sum() for level in levels[1:-1]))

    def _corpus(self, index: int) -> Tokens:
        counted, is_sliding = self.counted, 0 < index < len(self) - 1
        at = self.positions[index - 1] if is_sliding else len(counted.stream) if index else -1
        reach = len(self.grams[index - 1]) if is_sliding else 0

        def chip(start: int, offset: int) -> Cell:
            back = at - start - offset
            role = Role.MUTED if back < 0 else Role.ACTIVE if back == 0 else Role.READ if back < reach else Role.PLAIN
            return Cell(self.vocabulary.words[counted.stream[start + offset]], role)

        def line(sentence: int) -> TokenLine:
            start = int(counted.starts[sentence])
            length = int(counted.sentences.lengths[sentence]) + 1 + self.vocabulary.end_marker
            label = Cell(str(counted.sentences.lines[sentence]))
            return TokenLine(label, Lazy(length, partial(chip, start)), at - start if 0 <= at - start < length else 0)

        focus = int(counted.starts.searchsorted(at, side="right")) - 1 if is_sliding else 0
        lines = Lazy(len(counted.starts), line)
        return Tokens(say("count.corpus"), lines, focus, height=min(len(lines), 3), most_height=min(len(lines), 8))

    def _table(self, index: int, now: Gram) -> Table:
        is_sliding, spell = 0 < index < len(self) - 1, self.facts.spell

        def entry(context: Gram, column: int) -> Cell:
            if column == len(self.words):
                total = self.row_so_far(index, *context)
                return cell(total, Role.MUTED if total.value or index == len(self) - 1 else Role.PENDING)
            gram = (*context, self.words[column])
            fact = self.so_far(index, *gram)
            if not fact.value:
                return Cell(0, Role.MUTED if index == len(self) - 1 else Role.PENDING, fact.ref)
            return cell(fact, Role.ACTIVE if is_sliding and gram == now else Role.PLAIN)

        def heading(gram: Gram, active: Gram, role: Role) -> Cell:
            return Cell(spell(gram) or "C", role if is_sliding and gram == active else Role.PLAIN)

        def top(column: int) -> Cell:
            is_total = column == len(self.words)
            return Cell(say("column.total")) if is_total else heading((self.words[column],), now[-1:], Role.ACTIVE)

        rows = Lazy(len(self.contexts), lambda row: Lazy(len(self.words) + 1, partial(entry, self.contexts[row])))
        columns = Lazy(len(self.words) + 1, top)
        labels = Lazy(len(self.contexts), lambda row: heading(self.contexts[row], now[:-1], Role.READ))
        focus = self.contexts.index(now[:-1]), self.words.index(now[-1])
        width = len(f"{self.counted.levels[0].counts.max():,}")
        return Table(say("count.table"), columns, labels, rows, focus, width, least_rows=6)

    def _followers(self, index: int, now: Gram) -> Bars:
        facts = {word: self.so_far(index, *now[:-1], word) for word in self.words if (*now[:-1], word) in self.times}
        counts: dict[int, Any] = {word: fact.value for word, fact in facts.items() if fact.value}
        bars = []
        for word in sorted(counts, key=counts.__getitem__, reverse=True)[:FOLLOWERS]:
            role = Role.ACTIVE if word == now[-1] and index < len(self) - 1 else Role.PLAIN
            cells = [Cell(self.facts.spell([word])), Cell(counts[word], role, facts[word].ref)]
            bars.append(Bar(cells, counts[word], role))
        title = say("score.after", context=self.facts.spell(now[:-1])) if now[1:] else say("score.next")
        return Bars(title, bars, widths=(10, 4), height=FOLLOWERS, note_width=0)

    def _growth(self, index: int) -> Curve:
        """How close the different n-grams stay to the windows is how sparse the counts are."""
        firsts, last = [times[0] for times in self.times.values()], len(self.grams)
        times = range(min(index, last) + 1)
        different = Series(say("count.different"), times, [bisect_left(firsts, t + 1) for t in times], Role.READ)
        series = [Series("", (0, last), (0, last), Role.PENDING), different]
        return Curve(say("count.growth"), series, (0, last), (0, last), say("count.windows"))

    def result(self) -> dict[str, Any]:
        return super().result() | {"distinct_ngrams": self._distinct()}

    def cost(self, original: Any, index: int) -> Cost:
        return Cost(say("cost.count", before=original._distinct(), after=self._distinct()))


start = Counting
