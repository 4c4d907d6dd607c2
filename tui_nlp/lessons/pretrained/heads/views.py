"""The views of a head. `token` is the one that looks, and `key` the one that it looks at."""

from __future__ import annotations

from collections.abc import Collection
from functools import partial

import numpy as np
from rich.cells import cell_len

from tui_nlp.engines.neural.heads import HABITS
from tui_nlp.language import Text
from tui_nlp.lessons.pretrained.heads import say
from tui_nlp.lessons.pretrained.heads.facts import HeadFacts
from tui_nlp.lessons.text.width import short
from tui_nlp.steps.views import Arc, Arcs, Bar, Bars, Cell, Lazy, Ref, Role, Table

BESIDE_GLANCE = 46  # columns of the smallest screen that the list of heads leaves free
NARROWEST, WIDEST = 4, 6  # of a heat map's cell that shows its number
MOST_ROWS = 12  # that a heat map insists on
ARCS, WORDS_ABOUT = 3, 12  # a long text is cut down to the words that the arcs touch, and their neighbours
LABEL_ROOM, GLANCE_ROOM = 9, 7


def figure(value: float, ref: Ref | None, role: Role = Role.PLAIN) -> Cell:
    """A number to three figures, and to no more than two decimals."""
    return Cell(round(float(value), 2) if abs(value) < 10 else float(f"{value:.3g}"), role, ref)


def _ruled(column: int, key: int | None) -> str:
    """A column's number, in two cells. From 10 on they would touch, so every other one is left out."""
    number, by_key = column + 1, key is not None and min(column, key) >= 9 and abs(column - key) == 1
    if column != key and (by_key or (number > 10 and number % 2)):
        return ""
    return f"{number % 100:0{1 + (number >= 100)}}"


def word_width(text: str) -> int:
    """Of a word in a line of arcs, with its weight beneath it."""
    return max(cell_len(text), 4) + 2


class HeadViews:
    def __init__(self, facts: HeadFacts, off: Collection[tuple[int, int]] = ()) -> None:
        self.facts, self.off, self.tag, self.length = facts, off, facts.tag, len(facts.labels)
        longest = min(max(map(cell_len, facts.labels)), LABEL_ROOM)
        room = (BESIDE_GLANCE - longest - 2) // self.length - 2  # for each cell of the heat map
        self.compact, self.cell_width = room < NARROWEST, max(min(room, longest, WIDEST), NARROWEST)
        self.wide = longest + 5 + 2 * self.length > BESIDE_GLANCE  # even as shades alone

    def word(self, token: int, role: Role = Role.PLAIN, room: int = LABEL_ROOM) -> Cell:
        return Cell(short(self.facts.labels[token], room), role)

    def title(self, layer: int, head: int) -> Text:
        return say("title.off" if (layer, head) in self.off else "title.head", layer=layer + 1, head=head + 1)

    def heat(self, layer: int, head: int, token: int, key: int | None = None) -> Table:
        """A row for each token that looks, and a column for each that it looks at.

        Where the words would not fit over the columns, rows and columns go by the tokens' numbers.
        """
        compact, width, digits = self.compact, self.cell_width, len(str(self.length))

        def cell(row: int, column: int) -> Cell:
            if column >= len(weights := self.facts.row(layer, head, row)):
                return Cell()
            role = Role.ACTIVE if (row, column) == (token, key) else Role.PLAIN
            return figure(weights[column], (self.tag, "weight", layer, head, row, column), role)

        def heading(column: int) -> Cell:
            word = self.facts.labels[column]
            word = word if cell_len(word) <= width else word.strip("#[]") or word
            text = _ruled(column, key) if compact else short(word, width)
            return Cell(text, Role.READ if column == key else Role.PLAIN)

        def label(row: int) -> Cell:
            word = self.word(row, Role.ACTIVE if row == token else Role.READ if compact and row == key else Role.PLAIN)
            return word._replace(content=f"{row + 1:<{digits}} {word.content}") if compact else word

        rows = Lazy(self.length, lambda row: Lazy(self.length, partial(cell, row)))
        table = Table(self.title(layer, head), Lazy(self.length, heading), Lazy(self.length, label), rows, heat=(0, 1))
        focus = (token, token if key is None else key)
        return table._replace(focus=focus, width=width, least_rows=min(self.length, MOST_ROWS), compact=compact)

    def arcs(self, layer: int, head: int, token: int, key: int | None = None) -> Arcs:
        """From a token to the few others that it weighs most. What it keeps for itself is written beneath it."""
        weights, place = self.facts.row(layer, head, token), (self.tag, "weight", layer, head, token)
        best = [at for at in np.argsort(-weights, stable=True)[: ARCS + 1].tolist() if at != token][:ARCS]
        shown = self._about([token, *best])
        words = [self.word(at, Role.ACTIVE if at == token else Role.PLAIN) if at >= 0 else Cell("…") for at in shown]
        tags = [figure(weights[at], (*place, at), Role.MUTED) if 0 <= at < len(weights) else Cell() for at in shown]
        arcs = [
            Arc(shown.index(token), shown.index(at), "", Role.ACTIVE if at == key else Role.READ, (*place, at))
            for at in best
            if weights[at] >= 0.005
        ]
        return Arcs("", words, arcs, tags=tags, focus=shown.index(token), levels=min(ARCS, self.length - 1))

    def _about(self, wanted: list[int]) -> list[int]:
        """The tokens of a line of arcs that fits the screen, with -1 where some are left out."""
        room, kept = 74, set[int]()
        near = range(max(wanted[0] - WORDS_ABOUT, 0), min(wanted[0] + WORDS_ABOUT, self.length))
        for at in dict.fromkeys([*wanted, *sorted(near, key=lambda at: abs(at - wanted[0]))]):
            room -= word_width(short(self.facts.labels[at], LABEL_ROOM))
            if room < 3 * ARCS * (self.length > WORDS_ABOUT) and at not in wanted:
                break
            kept.add(at)
        return [shown for at in sorted(kept) for shown in [-1] * (at > 0 and at - 1 not in kept) + [at]]

    def scores(self, layer: int, head: int, token: int, key: int | None = None, full: bool = True) -> Bars:
        """One query against every key: its dot product, its score and its weight, or the weight alone."""
        found, place = self.facts.look(layer, head, token), (layer, head, token)
        tables = {"dot": found.scores, "score": found.scaled} if full else {}
        tables["weight"] = found.weights

        def bar(at: int) -> Bar:
            figures = [figure(table.data[0, at], (self.tag, name, *place, at)) for name, table in tables.items()]
            role = Role.ACTIVE if at == key else Role.PLAIN
            return Bar([self.word(at), *figures], float(found.weights.data[0, at]), role)

        columns = ["", *({"dot": "q·k", "score": f"÷√{self.facts.size}", "weight": "α"}[name] for name in tables)]
        title = say("title.looks", word=self.facts.name(token), layer=layer + 1, head=head + 1)
        widths = (6, *[5] * (len(tables) - 1), 4)
        return Bars(title, Lazy(len(found.weights.data[0]), bar), columns, 1, key or 0, widths, note_width=0)

    def products(self, layer: int, head: int, token: int, key: int) -> Bars:
        """The terms of one dot product, the largest first."""
        kept, facts = self.facts.layers[layer], self.facts
        terms = kept.queries[head, token] * kept.keys[head, key]
        order = np.argsort(-np.abs(terms), stable=True).tolist()

        def bar(rank: int) -> Bar:
            at = order[rank]
            q, k = facts.term("query", layer, head, token, at), facts.term("key", layer, head, key, at)
            product = figure(terms[at], (self.tag, "product", layer, head, token, key, at))
            figures = [figure(term.value, term.ref) for term in (q, k)]  # type: ignore[arg-type]
            return Bar([Cell(str(at + 1), Role.MUTED), *figures, product], float(terms[at]))

        title = say("title.products")
        return Bars(title, Lazy(len(order), bar), ("i", "q", "k", "q×k"), widths=(2, 5, 5, 5), note_width=0)

    def glance(self, layer: int, token: int, head: int | None = None) -> Bars:
        """For each head of a layer, the token that this one looks at most."""

        def bar(at: int) -> Bar:
            key = int((weights := self.facts.row(layer, at, token)).argmax())
            role = Role.WRONG if (layer, at) in self.off else Role.ACTIVE if at == head else Role.PLAIN
            weight = figure(weights[key], (self.tag, "weight", layer, at, token, key))
            return Bar([Cell(str(at + 1), role), self.word(key, room=GLANCE_ROOM), weight], float(weights[key]), role)

        title, columns = say("title.glance", word=self.facts.name(token)), ("", "", "α")
        return Bars(title, Lazy(self.facts.count, bar), columns, 1, head or 0, (2, GLANCE_ROOM, 4), note_width=0)

    def atlas(self, token: int, layer: int | None = None, head: int | None = None) -> Table:
        """The same for every head of the model: a row a layer."""

        def cell(row: int, column: int) -> Cell:
            key = int(self.facts.row(row, column, token).argmax())
            role = Role.ACTIVE if (row, column) == (layer, head) else Role.PLAIN if key else Role.MUTED
            found = self.word(key, Role.WRONG if (row, column) in self.off else role, GLANCE_ROOM)
            return found._replace(ref=(self.tag, "weight", row, column, token, key))

        count, heads = len(self.facts.layers), range(self.facts.count)
        rows = Lazy(count, lambda row: Lazy(len(heads), partial(cell, row)))
        labels = [Cell(say("layer", layer=row + 1)) for row in range(count)]
        title, columns = say("title.atlas", word=self.facts.name(token)), [Cell(str(at + 1)) for at in heads]
        return Table(title, columns, labels, rows, (layer or 0, head or 0), GLANCE_ROOM, "l")

    def habits(self, layer: int, head: int | None = None) -> Table:
        """How much of each head's weight goes to fixed places, whatever the words are."""
        kinds = [at for at, name in enumerate(HABITS) if not (self.facts.causal and name in ("next", "last"))]
        shares, heads = self.facts.layers[layer].habits, range(self.facts.count)
        rows = [[figure(shares[at, kind], (self.tag, "habit", layer, at, kind)) for kind in kinds] for at in heads]
        labels = [Cell(str(at + 1), Role.ACTIVE if at == head else Role.PLAIN) for at in heads]
        columns = [Cell(say(f"column.{HABITS[kind]}")) for kind in kinds]
        return Table(say("title.habits"), columns, labels, rows, (head or 0, 0), 4, heat=(0, 1))
