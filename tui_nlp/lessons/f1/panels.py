"""The views: the confusion matrix, the labels under their words, and tables and bars of scores."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import cast

import numpy as np

from tui_nlp.engines.evaluation import f1
from tui_nlp.language import Text
from tui_nlp.lessons.f1 import say
from tui_nlp.lessons.f1.facts import MEASURES, Facts
from tui_nlp.lessons.f1.scoring import Scope
from tui_nlp.lessons.text.width import short
from tui_nlp.steps.formula import Fact, Term
from tui_nlp.steps.views import Bar, Bars, Cell, Lazy, Role, Table

PENDING = Cell("", Role.PENDING)
LEAST_ROWS = 8


def shown(quantity: Term | Fact, role: Role = Role.PLAIN) -> Cell:
    return Cell(f"{cast(float, quantity.value):.3f}", role, quantity.ref)


class Panels:
    def __init__(self, facts: Facts) -> None:
        self.facts, self.scoring = facts, facts.scoring
        self.width = len(f"{self.scoring.matrix.sum():,}")

    def _names(self, count: int, lit: int | None = None) -> Sequence[Cell]:
        def name(label: int) -> Cell:
            text = self.scoring.name(label)
            return Cell(short(text) if isinstance(text, str) else text, Role.READ if label == lit else Role.PLAIN)

        return Lazy(count, name)

    def matrix(
        self, items: int, focus: tuple[int, int] = (0, 0), role: Callable[[int, int], Role] = lambda *_: Role.PLAIN
    ) -> Table:
        matrix, classes = self.facts.matrix_at(items), len(self.scoring.classes)

        def cell(gold: int, predicted: int) -> Cell:
            if gold == predicted == classes:
                return Cell("–", Role.MUTED)
            return Cell(int(matrix[gold, predicted]), role(gold, predicted), ("cell", items, gold, predicted))

        size, heat = len(matrix), (0, max(int(self.scoring.matrix.max()), 1))
        rows = Lazy(size, lambda gold: Lazy(size, lambda predicted: cell(gold, predicted)))
        names, width = self._names(size), max(self.width, 5 if size <= 4 else 3)
        return Table(
            say("title.matrix"), names, names, rows, focus, width, least_rows=LEAST_ROWS, heat=heat, height=classes + 2
        )

    def counts(self, items: int, changed: Sequence[tuple[str, int]] = ()) -> Table:
        counts, size = f1.counts_of(self.facts.matrix_at(items)), len(self.scoring.classes)

        def cell(kind: str, label: int) -> Cell:
            role = Role.PLAIN if (kind, label) not in changed else Role.CHOSEN if kind == "tp" else Role.WRONG
            return Cell(int(getattr(counts, kind)[label]), role, ("count", kind, items, label))

        rows = Lazy(size, lambda label: [cell(kind, label) for kind in counts._fields])
        columns, focus = [Cell(kind.upper()) for kind in counts._fields], changed[0][1] if changed else 0
        return Table(say("title.counts"), columns, self._names(size), rows, (focus, 0), self.width)

    def scores(self, reached: int, lit: Callable[[Scope, str], bool] = lambda *_: False) -> Table:
        """A row for each class and each average. Cells are numbered along the rows, and known up to `reached`."""
        scopes: list[Scope] = [*range(len(self.scoring.classes)), "micro", "macro"]

        def cell(row: int, column: int) -> Cell:
            place, scope, kind = 3 * row + column, scopes[row], MEASURES[column]
            role = Role.ACTIVE if place == reached else Role.READ if lit(scope, kind) else Role.PLAIN
            return shown(self.facts.term(kind, scope), role) if place <= reached else PENDING

        names = self._names(len(scopes))
        labels = Lazy(
            len(scopes), lambda row: names[row] if isinstance(scopes[row], int) else Cell(say(str(scopes[row])))
        )
        rows = Lazy(len(scopes), lambda row: [cell(row, column) for column in range(3)])
        columns, focus = [Cell(self.facts.symbols[kind]) for kind in MEASURES], reached // 3 % len(scopes)
        return Table(say("title.scores"), columns, labels, rows, (focus, 0), 5, least_rows=LEAST_ROWS)

    def labels(self, item: int | None) -> Table:
        """Both labels of every token. Those already counted are marked right or wrong."""
        scoring = self.scoring
        assert scoring.source
        tokens = scoring.source.tokens
        first, last = (-1, -1) if item is None else (int(scoring.items.first[item]), int(scoring.items.last[item]))

        def gold(t: int) -> Cell:
            return Cell(short(tokens.classes[tokens.gold[t]]), Role.READ if first <= t <= last else Role.PLAIN)

        def predicted(t: int) -> Cell:
            verdict = Role.CHOSEN if tokens.gold[t] == tokens.predicted[t] else Role.WRONG
            role = Role.PLAIN if t > last else Role.READ if t >= first else verdict
            return Cell(short(tokens.classes[tokens.predicted[t]]), role)

        size, names = len(tokens.gold), [Cell(say("row.gold")), Cell(say("row.predicted"))]
        words = Lazy(size, lambda t: Cell(short(scoring.word(t)), Role.ACTIVE if first <= t <= last else Role.PLAIN))
        return Table("", words, names, [Lazy(size, gold), Lazy(size, predicted)], (0, max(last, 0)), align="l")

    def bars(self, quantities: Sequence[Term | Fact], active: int, title: Text = "") -> Bars:
        """Scores between 0 and 1."""

        def bar(at: int, quantity: Term | Fact) -> Bar:
            role = Role.ACTIVE if at == active else Role.PLAIN
            return Bar([Cell(quantity.name), shown(quantity, role)], cast(float, quantity.value), role)

        return Bars(title, [bar(*pair) for pair in enumerate(quantities)], maximum=1, widths=(16,), note_width=0)

    def parts(self, scope: Scope, used: Sequence[str]) -> Bars:
        """TP, FP and FN, lit where a formula uses them."""
        terms = {kind: self.facts.final(kind, scope) for kind in f1.Counts._fields}

        def bar(kind: str) -> Bar:
            role = Role.MUTED if kind not in used else Role.CHOSEN if kind == "tp" else Role.WRONG
            count = cast(int, terms[kind].value)
            return Bar([Cell(say(f"bar.{kind}")), Cell(count, role, terms[kind].ref)], count, role)

        return Bars("", list(map(bar, terms)), widths=(16, self.width), height=4, note_width=0)

    def folds(self, done: int, held: int | None) -> Table:
        """A row for each round: the folds it trains on, the one it is tested on, and its score."""
        size = len(self.scoring.fold_scores)
        wide = size <= 5

        def row(fold: int) -> list[Cell]:
            test = Cell(say("fold.test") if wide else "█", Role.ACTIVE if fold == held else Role.PLAIN)
            train = Cell(say("fold.train") if wide else "░", Role.READ if fold == held else Role.MUTED)
            score = shown(self.facts.fold(fold)) if fold < done else PENDING
            return [score, *(test if other == fold else train for other in range(size))]

        columns = [Cell(self.facts.f_name), *(Cell(str(fold + 1)) for fold in range(size))]
        labels = [Cell(say("fold.round", n=fold + 1)) for fold in range(size)]
        return Table(say("title.folds"), columns, labels, Lazy(size, row), (held or 0, 0), least_rows=10)

    def held_out(self, fold: int) -> Table:
        """The texts of a fold, mistakes first."""
        scoring, items = self.scoring, self.scoring.items
        texts = np.flatnonzero(scoring.folds == fold)
        texts = texts[np.argsort(items.gold[texts] == items.predicted[texts], kind="stable")]

        def row(at: int) -> list[Cell]:
            item = int(texts[at])
            gold, predicted = int(items.gold[item]), int(items.predicted[item])
            role = Role.CHOSEN if gold == predicted else Role.WRONG
            return [Cell(scoring.name(gold)), Cell(scoring.name(predicted), role), Cell(scoring.text(item, 48))]

        columns = [Cell(say("row.gold")), Cell(say("row.predicted")), Cell()]
        return Table(say("title.held_out", fold=fold + 1), columns, (), Lazy(len(texts), row), align="l")
