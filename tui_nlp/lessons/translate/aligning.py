"""Sentence alignment: the table fills a row at a time, and then the beads are read off."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import Any
from unicodedata import normalize

from tui_nlp.engines.neural import sentence_alignment as engine
from tui_nlp.engines.neural.sentence_alignment import MOVES, PRIORS, VARIANCE, Bead
from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.lessons.live.given import Explained
from tui_nlp.lessons.text.width import short
from tui_nlp.lessons.translate import say
from tui_nlp.steps.forks import Decision, Fork, Option
from tui_nlp.steps.formula import Fact, Term, apply
from tui_nlp.steps.run import Cost
from tui_nlp.steps.step import Anchor, Step
from tui_nlp.steps.views import Cell, Column, Lazy, Picture, Ref, Role, Table

MOST_SENTENCES, EXCERPT = 1_000, 28


def _lines(data: Data | None) -> list[str]:
    text = normalize("NFC", data.text()) if data else ""
    lines = [" ".join(line.split()) for line in text.split("\n") if line.strip()]
    if not 0 < len(lines) <= MOST_SENTENCES:
        raise InputError(say("error.texts", limit=MOST_SENTENCES))
    return lines


class AligningRun(Explained):
    heading = say("heading.aligning")

    def __init__(self, source: Data | None, target: Data | None, ratio: float | None, forks: Sequence[Fork]) -> None:
        self.texts = _lines(source), _lines(target)
        self.lengths = [[len(line) for line in lines] for lines in self.texts]
        self.rows, self.columns = map(len, self.texts)
        self.ratio = ratio or sum(self.lengths[1]) / sum(self.lengths[0])
        self.forbidden = list[Any]()
        for fork in forks:
            fits = len(fork.target) == 2 and fork.target[0] in range(self.rows + 1)
            if fork.change != "boundary" or not (fits and fork.target[1] in range(self.columns + 1)):
                raise InputError(say("error.boundary"))
            self.forbidden += [tuple(map(int, fork.target))] * (fork.value != "allow")
        try:
            self.table, self.costs, self.beads = self._align()
        except ValueError:
            raise InputError(say("error.boundary")) from None

    def _align(self) -> engine.Aligned:
        return engine.align(self.lengths[0], self.lengths[1], self.ratio, self.forbidden)

    def __len__(self) -> int:
        return self.rows + 1 + len(self.beads)

    def phases(self) -> Sequence[int]:
        return (0, self.rows + 1)

    def step(self, index: int) -> Step:
        index = min(index, len(self) - 1)
        if index <= self.rows:
            cell = index, int(self.table[index].argmin())
            narration = say("tell.row", row=index, column=cell[1]) if index else say("tell.lengths", ratio=self.ratio)
            anchor = Anchor(engine.align, "candidates", self._align, max(sum(cell) - 1, 0))
            return Step(self._picture(index, cell, 0), narration, self.explain(("cost", *cell)), anchor)
        found = index - self.rows
        bead = self.beads[-found]
        cell, move = (bead.source.stop, bead.target.stop), (len(bead.source), len(bead.target))
        sizes = self._sizes(bead)
        narration = say("tell.bead", m=move[0], n=move[1], source=sizes[0], target=sizes[1], due=sizes[0] * self.ratio)
        start = bead.source.start, bead.target.start
        options = [
            Option(say(f"option_{v}"), Fork(index, "boundary", start, v), chosen=v == "allow")
            for v in ("allow", "forbid")
        ]
        decision = Decision(say("question.boundary", row=start[0], column=start[1]), options) if any(start) else None
        formula = self.explain(("bead", *cell, MOVES.index(move)))
        anchor = Anchor(engine.backtrace, "down", self._align, found - 1)
        return Step(self._picture(self.rows, cell, found), narration, formula, anchor, decision)

    def _sizes(self, bead: Bead) -> list[int]:
        return [sum(lengths[span.start : span.stop]) for lengths, span in zip(self.lengths, bead, strict=True)]

    def _picture(self, filled: int, active: tuple[int, int], found: int) -> Picture:
        beads = self.beads[len(self.beads) - found :]
        path = {(bead.source.stop, bead.target.stop) for bead in beads}

        def cell(i: int, j: int) -> Cell:
            role = Role.ACTIVE if (i, j) == active else Role.CHOSEN if (i, j) in path else Role.PLAIN
            return Cell(round(float(self.table[i, j]), 1), role if i <= filled else Role.PENDING, ("cost", i, j))

        def headings(lengths: list[int]) -> Lazy[Cell]:
            return Lazy(len(lengths) + 1, lambda n: Cell(f"{n} ({lengths[n - 1]})" if n else "0"))

        def pair(place: int) -> list[Cell]:
            spans = beads[place] if found else (range(place, min(place + 1, len(text))) for text in self.texts)
            shown = [(span, " ".join(text[n] for n in span)) for span, text in zip(spans, self.texts, strict=True)]
            return [
                c
                for span, line in shown
                for c in (Cell("+".join(str(n + 1) for n in span), Role.MUTED), Cell(short(line, EXCERPT)))
            ]

        rows = Lazy(self.rows + 1, lambda i: Lazy(self.columns + 1, lambda j: cell(i, j)))
        table = Table(say("title.costs"), headings(self.lengths[1]), headings(self.lengths[0]), rows, active, 5)
        most = max(self.rows, self.columns)
        title, focus = say("title.beads" if found else "title.texts"), (0 if found else max(filled - 1, 0), 0)
        return Column(table, Table(title, (), (), Lazy(found or most, pair), focus, align="l", height=min(most, 8)))

    def why_cost(self, ref: Ref, i: int, j: int) -> Fact:
        ways = [(k, i - m, j - n) for k, (m, n) in enumerate(MOVES) if m <= i and n <= j]
        fact = Fact(ref, f"D({i}, {j})", float(self.table[i, j]))
        if not ways or fact.value == math.inf:
            return fact._replace(note=say("why.forbidden" if ways else "why.origin"))
        ways.sort(key=lambda way: self.table[way[1:]] + self.costs[way[0], i, j])
        sums = [
            Term(float(self.table[a, b]), f"D({a}, {b})", ("cost", a, b)) + self.term("bead", i, j, k)
            for k, a, b in ways
        ]
        return fact._replace(expression=apply("min", *sums[:2]) if sums[1:] else sums[0], note=say("why.cheapest"))

    def why_bead(self, ref: Ref, i: int, j: int, move: int) -> Fact:
        m, n = MOVES[move]
        expression = -apply("ln", Term(PRIORS[m, n], f"P({m}:{n})") * self.term("tail", i, j, move))
        return Fact(ref, say("name.bead", m=m, n=n), float(self.costs[move, i, j]), expression, note=say("why.prior"))

    def why_tail(self, ref: Ref, i: int, j: int, move: int) -> Fact:
        delta: Any = self.explain(("delta", i, j, move))
        value = float(engine.tail_probability(delta.value))
        return Fact(ref, "P(δ)", value, note=say("why.tail", delta=delta.value, variance=VARIANCE, ratio=self.ratio))

    def why_delta(self, ref: Ref, i: int, j: int, move: int) -> Fact:
        m, n = MOVES[move]
        source, target = self._sizes(Bead(range(i - m, i), range(j - n, j)))
        return Fact(ref, "δ", float(engine.deviation(source, target, self.ratio)))

    def labelled(self) -> Iterable[str]:
        for bead in self.beads:
            if bead.source and bead.target:
                yield (
                    "\t".join(" ".join(text[n] for n in span) for text, span in zip(self.texts, bead, strict=True))
                    + "\n"
                )

    def saved(self) -> bytes:
        raise InputError(say("error.hand"))

    def result(self) -> dict[str, Any]:
        beads = [[[n + 1 for n in span] for span in bead] for bead in self.beads]
        return {"beads": beads, "cost": float(self.table[-1, -1]), "ratio": self.ratio}

    def cost(self, original: Any, index: int) -> Cost:
        changed = len(set(self.beads) - set(original.beads))
        return Cost(say("cost.beads", count=changed, ours=self.table[-1, -1], theirs=original.table[-1, -1]))
