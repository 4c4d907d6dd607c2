"""A one-hot vector times E, column by column, which turns out to be one row of E."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

from tui_nlp.engines.neural.language_model import look_up
from tui_nlp.language import subscript
from tui_nlp.lessons.live.given import GivenRun
from tui_nlp.lessons.neural_lm import say
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.formula import Fact, apply
from tui_nlp.steps.run import Cost
from tui_nlp.steps.step import Anchor, Step
from tui_nlp.steps.views import Cell, Lazy, Ref, Role, Table


class LookupRun(GivenRun):
    def __init__(self, embedding: Any, words: Sequence[str], word: int, forks: Sequence[Fork]) -> None:
        super().__init__({"E": embedding}, forks)
        self.words, self.word = words, word
        self.looking = partial(look_up, self.arrays["E"], word)
        self.one_hot, self.product = self.looking()

    def __len__(self) -> int:
        return len(self.product) + 2

    def first_use(self, name: str, *place: int) -> int:
        return place[1] + 1

    def result(self) -> dict[str, Any]:
        other, _ = look_up(self.arrays["E"], (self.word + 1) % len(self.words))
        return {"product": self.product, "cosine_between_different_one_hots": float(self.one_hot @ other)}

    def step(self, index: int) -> Step:
        column, size = index - 1, len(self.product)
        key = "start" if not index else "column" if column < size else "end"
        narration = say(
            f"lookup.{key}",
            word=self.words[self.word],
            row=self.word + 1,
            column=index,
            rows=len(self.words),
            products=size * len(self.words),
        )
        fact = self.explain(("product", column)) if key == "column" else None
        knobs = self.knobs(*(self.term("weight", 0, "E", row, column) for row in {self.word, 0})) if fact else []
        anchor = Anchor(look_up, "product" if index else "one_hot", self.looking)
        return Step(self._table(column), narration, fact, anchor, None, knobs)

    def _table(self, now: int) -> Table:
        columns = range(len(self.product))

        def row(at: int) -> list[Cell]:
            if at == len(self.words):
                roles = [Role.ACTIVE if n == now else Role.PLAIN if n < now else Role.PENDING for n in columns]
                return [Cell(), *(Cell(self.product[n], roles[n], ("product", n)) for n in columns)]
            rest = Role.MUTED if at != self.word else Role.CHOSEN if now == len(columns) else Role.PLAIN
            cells = [
                Cell(self.arrays["E"][at, n], Role.READ if n == now else rest, ("weight", 0, "E", at, n))
                for n in columns
            ]
            return [Cell(int(self.one_hot[at]), Role.READ if now in columns else rest, ("one_hot", at)), *cells]

        headings = [Cell(say("column.one_hot")), *(Cell(f"E{subscript(n + 1)}") for n in columns)]
        labels = [
            *(Cell(word, Role.ACTIVE if at == self.word else Role.PLAIN) for at, word in enumerate(self.words)),
            Cell("x E"),
        ]
        focus = self.word, min(now + 1, len(columns))
        return Table(say("title.lookup"), headings, labels, Lazy(len(labels), row), focus, 6, spaced=True)

    def cost(self, original: Any, index: int) -> Cost:
        changed = int((self.product != original.product).sum())
        return Cost(say("cost.lookup" if changed else "cost.other_row", count=changed, word=self.words[self.word]))

    def why_one_hot(self, ref: Ref, row: int) -> Fact:
        note = say("why.one_hot", word=self.words[self.word])
        return Fact(ref, f"x{subscript(row + 1)}", int(self.one_hot[row]), note=note)

    def why_product(self, ref: Ref, column: int) -> Fact:
        products: list[Any] = [
            self.term("one_hot", row) * self.term("weight", 0, "E", row, column) for row in range(len(self.words))
        ]
        return Fact(
            ref,
            f"e{subscript(column + 1)}",
            float(self.product[column]),
            apply("+", *products),
            f"x·E{subscript(column + 1)}",
        )
