"""The sweep: held-out perplexity for each order and each k, beside Kneser-Ney."""

from __future__ import annotations

import math
from functools import partial
from typing import Any

import numpy as np

from tui_nlp.engines.words import ngram, ngram_model
from tui_nlp.engines.words.ngram_counts import count
from tui_nlp.engines.words.ngram_smoothing import added
from tui_nlp.engines.words.ngram_tuning import evidence
from tui_nlp.language import Text, format_number
from tui_nlp.lessons.ngram import say
from tui_nlp.lessons.ngram.parts.held_out import split
from tui_nlp.lessons.ngram.run import NgramRun, Setup, cell
from tui_nlp.steps.forks import Fork, Knob
from tui_nlp.steps.formula import Fact, Term
from tui_nlp.steps.run import Cost
from tui_nlp.steps.step import Anchor, Link, Step
from tui_nlp.steps.views import Cell, Column, Curve, Role, Series, Table

ORDERS = 4
KS = (0.0, 0.0001, 0.001, 0.01, 0.1, 1.0)
WIDTH = len(KS) + 1  # the last column is Kneser-Ney


class Sweeping(NgramRun):
    """The grid fills row by row, and the last step names the best cell."""

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        changed = self.changes.at("column", range(1, len(KS) + 1))
        self.ks = [changed.get(column, k) for column, k in enumerate(KS, 1)]
        training, held, self.source = split(self)
        vocabulary, how = self.vocabulary, ngram.Smoothing("kneser-ney", discount=self.facts.how.discount)
        levels = count(training, len(vocabulary.words), ORDERS)
        self.counts, self.totals = evidence(levels, held)
        possible = vocabulary.outcomes[held[held > 0]]
        self.means = np.zeros((ORDERS, WIDTH))  # bits a word
        for row in range(ORDERS):
            some = levels[: row + 1]
            found = [added(self.counts[row], self.totals[row], k, vocabulary.size) * possible for k in self.ks]
            model = ngram.model_of(vocabulary, some, ngram.smooth(vocabulary, some, how))
            found.append(ngram_model.probabilities(model, held))
            del model  # before the next, larger one is built
            self.means[row] = [ngram_model.surprisal(p).mean() for p in found]
        self.grid = np.array([[ngram_model.perplexity(mean[None]) for mean in row] for row in self.means])
        self.best = divmod(int(self.grid.argmin()), WIDTH)

    def __len__(self) -> int:
        return ORDERS * WIDTH + 2

    def phases(self) -> list[int]:
        return [0, *range(1, len(self), WIDTH)]

    def mean(self, row: int, column: int) -> Fact:
        note = say("sweep.mean", events=self.counts.shape[1], source=self.source)
        return Fact(("part", "mean", row, column), say("name.cross_entropy"), float(self.means[row, column]), note=note)

    def perplexity(self, row: int, column: int) -> Fact:
        ref, value = ("part", "perplexity", row, column), float(self.grid[row, column])
        return Fact(ref, say("name.perplexity"), value, Term(2) ** self.mean(row, column).term())

    def unseen(self, row: int) -> Fact:
        never, events = int((self.counts[row] == 0).sum()), self.counts.shape[1]
        expression = Term(never, say("sweep.never")) / Term(events, "T")
        return Fact(("part", "unseen", row), say("column.unseen"), never / events, expression)

    def _setting(self, column: int) -> Text:
        return f"k = {format_number(self.ks[column])}" if column < len(KS) else say("method.kneser-ney")

    def step(self, index: int) -> Step:
        is_last = index == len(self) - 1
        row, column = self.best if is_last else divmod(max(index - 1, 0), WIDTH)
        k = self.ks[min(column, len(KS) - 1)]
        picture = Column(self._table(index, row, column), self._curve(index, row))
        anchor = Anchor(
            added, "probability", partial(added, self.counts[row], self.totals[row], k, self.vocabulary.size)
        )
        if not index:
            return Step(picture, say("sweep.start", source=self.source, events=self.counts.shape[1]), anchor=anchor)
        fact, before = self.perplexity(row, column), self.grid[row, column - 1]
        key = "better" if not column or self.grid[row, column] < before else "worse"
        key = "infinite" if math.isinf(self.grid[row, column]) else "first" if not column else key
        key = "best" if is_last else "kneser-ney" if column == len(KS) else key
        numbers = {"order": row + 1, "value": fact.value, "unseen": self.unseen(row).value}
        narration = say(f"sweep.{key}", setting=self._setting(column), add_k=self.grid[row, :-1].min(), **numbers)
        options: dict[str, object] = {"smoothing": "add-k", "k": k}
        knobs = [Knob("k", Fork(index, "column", (column + 1,), k))]
        if column == len(KS):
            discount = self.facts.how.discount
            options, knobs = {"smoothing": "kneser-ney"}, [Knob("D", Fork(index, "discount", (), discount))]
            anchor = Anchor(ngram_model.perplexity, "choices", partial(ngram_model.perplexity, self.means[row, -1:]))
        link = Link(say("link.score"), {"part": "score", "order": row + 1, **options})
        return Step(picture, narration, fact, anchor, knobs=knobs, link=link)

    def _table(self, index: int, now_row: int, now_column: int) -> Table:
        rows = []
        for row in range(ORDERS):
            share = Cell(f"{self.unseen(row).value:.0%}", Role.MUTED, ("part", "unseen", row))
            cells = [share if index > row * WIDTH else Cell("", Role.PENDING)]
            for column in range(WIDTH):
                role = Role.WRONG if math.isinf(self.grid[row, column]) else Role.PLAIN
                if (row, column) == (now_row, now_column):
                    role = Role.CHOSEN if index == len(self) - 1 else Role.ACTIVE
                cells.append(cell(self.perplexity(row, column), role if row * WIDTH + column < index else Role.PENDING))
            rows.append(cells)
        names = [f"k={self.ks[0]:g}", *(f"{k:g}" for k in self.ks[1:])]
        columns = [Cell(say("column.unseen")), *map(Cell, [*names, "KN"])]
        labels = [Cell(f"n={order}") for order in range(1, ORDERS + 1)]
        return Table(say("sweep.title"), columns, labels, rows, (now_row, now_column + 1), 6, least_rows=ORDERS)

    def _curve(self, index: int, now: int) -> Curve:
        columns = sorted((column for column, k in enumerate(self.ks) if k), key=self.ks.__getitem__)
        logs = {column: math.log10(self.ks[column]) for column in columns}
        series = []
        for row in range(now + 1 if index < len(self) - 1 else ORDERS):
            done = [c for c in columns if row * WIDTH + c < index and math.isfinite(self.means[row, c])]
            role = Role.ACTIVE if row == now else Role.MUTED if index == len(self) - 1 else Role.PENDING
            ref = ("part", "mean", row, done[-1]) if done else None
            series.append(Series(f"n={row + 1}", [logs[c] for c in done], self.means[row, done].tolist(), role, ref))
        finite = [float(mean) for mean in self.means[:, columns].flat if math.isfinite(mean)] or [0.0]
        x_range = (min(logs.values(), default=-4.0), max(logs.values(), default=0.0))
        return Curve(say("sweep.curve"), series, x_range, (min(finite), max(finite)), "log₁₀ k")

    def result(self) -> dict[str, Any]:
        grid = {f"n={row + 1}": self.grid[row, :-1].tolist() for row in range(ORDERS)}
        return super().result() | {"sweep": {"k": self.ks, **grid, "kneser-ney": self.grid[:, -1].tolist()}}

    def cost(self, original: Any, index: int) -> Cost:
        place = self.best if index == len(self) - 1 else divmod(max(index - 1, 0), WIDTH)
        return Cost(say("cost.perplexity", before=float(original.grid[place]), after=float(self.grid[place])))


start = Sweeping
