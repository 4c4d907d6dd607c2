"""The model as a table, as far as the text needs it: a row for each context, a column for each next word."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from rich.cells import cell_len

from tui_nlp.engines.words.ngram_counts import Gram
from tui_nlp.language import Text
from tui_nlp.lessons.ngram import say
from tui_nlp.lessons.ngram.chain import Pages
from tui_nlp.lessons.ngram.facts import Facts, number
from tui_nlp.lessons.ngram.run import cell
from tui_nlp.lessons.ngram.scored import Scored
from tui_nlp.steps.views import Cell, Lazy, Role, Table

WIDEST_GRID, MOST_ROWS = 45, 8
FIGURE = 7  # cells for a probability


def grid_pages(text: Scored) -> Pages:
    return Pages(len(text), partial(_fits, text))


def _shorter_rows(facts: Facts) -> int:
    return 0 if facts.how.method in ("mle", "add-k") else facts.order - 1


def _axes(text: Scored, events: range) -> tuple[list[Gram], list[int]]:
    grams = [text.gram(event) for event in events]
    return list(dict.fromkeys(gram[:-1] for gram in grams)), list(dict.fromkeys(gram[-1] for gram in grams))


def _fits(text: Scored, events: range) -> bool:
    facts, (contexts, words) = text.facts, _axes(text, events)
    if counted := facts.learned.counted:
        figures = [len(f"{counted.levels[0].counts[word]:,}") for word in words]
        largest = max(number(facts.total(*context)) for context in ([()] if _shorter_rows(facts) else contexts))
        last = [len(f"{largest:,}"), max(len(f"{largest:,}"), 3)]
    else:
        figures, last = [FIGURE] * len(words), [FIGURE]
    labels = max(4, *(cell_len(facts.spell(context)) for context in contexts))
    columns = map(max, (cell_len(facts.spell([word])) for word in words), figures)
    return sum(size + 2 for size in (labels, *columns, *last)) <= WIDEST_GRID and len(contexts) <= MOST_ROWS


class Grid:
    """The page of the table that holds one event. Under its contexts come the shorter ones that the smoothing uses."""

    def __init__(self, text: Scored, page: range, event: int, revealed: bool) -> None:
        self.facts, self.gram, self.revealed = text.facts, text.gram(event), revealed
        self.method, self.shorter = self.facts.how.method, _shorter_rows(self.facts)
        self.contexts, self.words = _axes(text, page)
        self.row, self.own = self.contexts.index(self.gram[:-1]), len(self.contexts)
        self.contexts += [self.gram[start:-1] for start in range(1, len(self.gram))][: self.shorter]
        self.read = self._rows_read() if revealed else []

    def _rows_read(self) -> list[int]:
        """Interpolation reads every row down to the last; backoff stops at the first that has the word."""
        rows = [self.row, *range(self.own, len(self.contexts))]
        if self.method == "interpolated" or "kneser-ney" in self.method:
            return rows
        has_word = [self.facts.node((*self.contexts[row], self.gram[-1])) >= 0 for row in rows]
        return rows[: has_word.index(True) + 1] if any(has_word) else rows

    def counts(self) -> Table:
        def entry(row: int, column: int) -> Cell:
            context = self.contexts[row]
            if column == len(self.words):
                return cell(self.facts.others(len(context), *context, *self.words), Role.MUTED)
            is_total = column > len(self.words)
            fact = self.facts.used_total(*context) if is_total else self.facts.used(*context, self.words[column])
            if row in self.read and (is_total or self.words[column] == self.gram[-1]):
                return cell(fact, Role.READ)
            return cell(fact, Role.PLAIN if fact.value else Role.MUTED)

        title = say("grid.continuations" if self.shorter and "kneser-ney" in self.method else "grid.counts")
        return self._table(title, entry, ["…", say("grid.sum")], 0)

    def probabilities(self) -> Table:
        def entry(row: int, column: int) -> Cell:
            context = self.contexts[row]
            if column == len(self.words):
                return cell(self.facts.weight(*context), Role.MUTED) if context else Cell("")
            fact = self.facts.p(*context, self.words[column])
            role = Role.PLAIN if self.facts.node((*context, self.words[column])) >= 0 else Role.MUTED
            if row in self.read and self.words[column] == self.gram[-1]:
                role = Role.ACTIVE if row == self.row else Role.READ
            return Cell(float(f"{number(fact):.2g}"), role, fact.ref)

        if self.method == "loaded":
            return self._table(say("grid.loaded"), entry, [say("column.weight")], FIGURE)
        return self._table(say("grid.probabilities"), entry, [], FIGURE)._replace(heat=(0.0, 1.0))

    def _table(self, title: Text, entry: Callable[[int, int], Cell], last: list[Text], width: int) -> Table:
        now = self.gram[-1] if self.revealed else None
        columns = [Cell(self.facts.spell([word]), Role.ACTIVE if word == now else Role.PLAIN) for word in self.words]
        columns += map(Cell, last)
        labels = []
        for row, context in enumerate(self.contexts):
            label: Text = "… " * (row >= self.own) + self.facts.spell(context) if context else say("grid.any")
            labels.append(Cell(label, Role.READ if row in self.read else Role.PLAIN))
        rows = [Lazy(len(columns), partial(entry, row)) for row in range(len(labels))]
        nearest = [*range(self.own, len(rows)), *range(self.row, -1, -1), *range(self.row, self.own)]
        focus, height = (self.row, self.words.index(self.gram[-1])), self.own + self.shorter
        return Table(title, columns, labels, rows, focus, width, height=height, rows_by_weight=lambda _: nearest)
