"""Going through a candidate's n-grams one by one, as BLEU, ROUGE-N and chrF all do."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from rich.cells import cell_len

from tui_nlp.engines.evaluation.overlap import clip, ngram_places, ngram_totals
from tui_nlp.errors import InputError
from tui_nlp.language import Text, subscript
from tui_nlp.lessons.bleu import say
from tui_nlp.lessons.bleu.facts import fraction, quantity
from tui_nlp.lessons.bleu.walks.walk import Moment, Walk
from tui_nlp.lessons.text.width import short
from tui_nlp.steps.forks import Decision, Fork, Option
from tui_nlp.steps.formula import Fact, Term, apply
from tui_nlp.steps.step import Anchor
from tui_nlp.steps.views import Cell, Lazy, Role, Table, Tokens

WIDEST_GRAM, WIDEST_QUOTE = 18, 28
FIRST_WIDE = "\u2e80"  # where the scripts written without spaces begin


class Tally(NamedTuple):
    """The distinct n-grams of the candidate, of one order."""

    grams: list[tuple[str, ...]]
    places: dict[int, list[list[int]]]  # [side][n-gram]: where it starts
    counts: np.ndarray  # [side among those, n-gram]
    clipped: list[int]  # by the rule
    credited: list[int]  # after the forks


class NgramWalk(Walk):
    @property
    @abstractmethod
    def order(self) -> int: ...

    @abstractmethod
    def against(self, n: int) -> Sequence[int]:
        """The references that count for this order."""

    @cached_property
    def tallies(self) -> dict[int, Tally]:
        tallies = {n: self._tally(n) for n in range(1, self.order + 1)}
        for (n, gram), count in self.changes.counts.items():
            if n not in tallies or not 0 <= gram < len(tallies[n].grams) or count > tallies[n].counts[0, gram]:
                raise InputError(say("error.target", change="count"))
            tallies[n].credited[gram] = count
        return tallies

    def _tally(self, n: int) -> Tally:
        found = {side: ngram_places(self.sides[side], n) for side in (0, *self.against(n))}
        places = {side: [where.get(gram, []) for gram in found[0]] for side, where in found.items()}
        counts = np.array([[len(starts) for starts in side] for side in places.values()], int)
        clipped = clip(counts[0], counts[1:]).tolist()
        return Tally(list(found[0]), places, counts, clipped, clipped.copy())

    def counting(self, n: int) -> list[Moment]:
        return [("clipped", n, gram) for gram in range(len(self.tallies[n].grams))]

    def text(self, n: int, gram: int, widest: int = WIDEST_QUOTE) -> str:
        tokens = self.tallies[n].grams[gram]
        close = self.by_character or all(len(token) == 1 and token >= FIRST_WIDE for token in tokens)
        text = ("" if close else " ").join(tokens)
        return short(text, widest)

    def why_count(self, n: int, gram: int, side: int) -> Fact:
        starts = self.tallies[n].places[side][gram]
        hits = sorted({start + offset for start in starts for offset in range(n)})
        note = say("note.count", gram=self.text(n, gram), side=self.side_name(side))
        return quantity(self.side_name(side), len(starts), note=note, evidence=self.evidence(side, hits))

    def why_allowed(self, n: int, gram: int) -> Fact:
        counts = [self.term("count", n, gram, side) for side in self.against(n)]
        if len(counts) == 1:
            return self.fact("count", n, gram, self.against(n)[0])
        return quantity(say("name.allowed"), self.tallies[n].counts[1:, gram].max(), apply("max", *counts))

    def why_clipped(self, n: int, gram: int) -> Fact:
        tally, name = self.tallies[n], say("name.clipped", gram=self.text(n, gram))
        if tally.credited[gram] != tally.clipped[gram]:
            return quantity(name, tally.credited[gram], note=say("note.forced"))
        return quantity(
            name, tally.clipped[gram], apply("min", self.term("count", n, gram, 0), self.term("allowed", n, gram))
        )

    def why_matches(self, n: int) -> Fact:
        credited, name = self.tallies[n].credited, say("name.matches", n=subscript(n))
        terms = [
            Term(count, self.text(n, gram), (*self.prefix, "clipped", n, gram)) for gram, count in enumerate(credited)
        ]
        if not terms:
            return quantity(name, 0, note=say("note.too_short", n=n))
        return quantity(name, sum(credited), apply("+", *terms), rule=say("rule.matches"))

    def why_total(self, n: int, side: int = 0) -> Fact:
        name = say("name.wanted" if side else "name.total", n=subscript(n))
        total = ngram_totals(np.array(len(self.sides[side])), n)[-1]
        if not total:
            return quantity(name, 0, note=say("note.too_short", n=n))
        return quantity(name, total, self.term("length", side) - Term(n, "n") + 1)

    def why_precision(self, n: int) -> Fact:
        return fraction(f"P{subscript(n)}", self.term("matches", n), self.term("total", n))

    def why_recall(self, n: int) -> Fact:
        return fraction(f"R{subscript(n)}", self.term("matches", n), self.term("total", n, self.against(n)[0]))

    def overlap(self) -> np.ndarray:
        """[n - 1, 3], as the engines count it, after the forks."""
        lengths = {n: np.array([len(self.sides[0]), len(self.sides[self.against(n)[0]])]) for n in self.tallies}
        return np.array([[sum(self.tallies[n].credited), *ngram_totals(both, n)[:, -1]] for n, both in lengths.items()])

    def tell_clipped(self, n: int, gram: int) -> Text:
        tally = self.tallies[n]
        count, allowed = int(tally.counts[0, gram]), int(tally.counts[1:, gram].max())
        if tally.credited[gram] != tally.clipped[gram]:
            key = "forced"
        elif not allowed:
            ends = [tally.grams[gram][1:], tally.grams[gram][:-1]]
            key = "broken" if n > 1 and all(self._matched(part) for part in ends) else "missing"
        else:
            key = "clipped" if count > allowed else "repeated" if count > 1 else "found"
        where = say("where.any" if len(self.against(n)) > 1 else "where.one")
        numbers = {"count": count, "allowed": allowed, "credited": tally.credited[gram], "rule": tally.clipped[gram]}
        return say(f"gram.{key}", gram=self.text(n, gram), where=where, sum=sum(tally.credited[: gram + 1]), **numbers)

    def _matched(self, gram: tuple[str, ...]) -> bool:
        tally = self.tallies[len(gram)]
        return tally.clipped[tally.grams.index(gram)] > 0

    def tell_precision(self, n: int) -> Text:
        total = self.value("total", n)
        return say("step.precision" if total else "step.no_grams", n=n, matches=self.value("matches", n), total=total)

    def tell_recall(self, n: int) -> Text:
        side = self.against(n)[0]
        numbers = {"matches": self.value("matches", n), "total": self.value("total", n, side)}
        return say("step.recall", n=n, side=self.side_name(side), **numbers)

    def decision(self, index: int) -> Decision | None:
        if self.moments[index][0] != "clipped":
            return None
        _, n, gram = self.moments[index]
        tally = self.tallies[n]
        rule, count = tally.clipped[gram], int(tally.counts[0, gram])
        notes = {count: "unclipped" if rule else "synonym", 0: "ignored"} | {rule: "rule"}
        options = [
            Option(
                say("choice.count", count=value),
                Fork(index, "count", (n, gram + 1), value),
                say(f"choice.{notes[value]}"),
                chosen=value == tally.credited[gram],
                best=value == rule,
            )
            for value in dict.fromkeys((rule, count, 0))
        ]
        return Decision(say("choice.question", gram=self.text(n, gram)), options)

    def clip_anchor(self, n: int) -> Anchor:
        counts = self.tallies[n].counts
        return Anchor(clip, "clipped", partial(clip, counts[0], counts[1:]))

    def _reached(self, index: int) -> tuple[int, int, bool]:
        """The order on show, how many of its n-grams are done, and whether the next is being counted."""
        kind, *place = self.moments[index]
        if kind == "clipped":
            return place[0], place[1], True
        n = place[0] if place and index else 1
        return n, len(self.tallies[n].grams) * bool(index), False

    def lines(self, index: int) -> Tokens:
        n, done, counting = self._reached(index)
        tally, roles, focus = self.tallies[n], {}, {}
        for side, places in tally.places.items():
            matched = [start for gram in range(done) for start in places[gram][: tally.credited[gram]]]
            marks = [(start, Role.CHOSEN) for start in matched]
            starts = places[done] if counting else []
            if counting:
                kept = tally.credited[done] or len(starts)
                marks += [(start, Role.WRONG) for start in starts[kept:] if not side]
                marks += [(start, Role.READ if side else Role.ACTIVE) for start in starts[:kept]]
            roles[side] = {start + offset: role for start, role in marks for offset in range(n)}
            focus[side] = (starts or matched[-1:] or [0])[0] + n // 2

        def cell(side: int, position: int) -> Cell:
            return Cell(self.sides[side][position], roles[side].get(position, Role.PLAIN))

        return self.lit(say("title.characters" if self.by_character else "title.grams", n=n), cell, focus)

    @cached_property
    def _gram_width(self) -> int:
        texts = (
            self.text(n, gram, WIDEST_GRAM) for n, tally in self.tallies.items() for gram in range(len(tally.grams))
        )
        return max([8, *map(cell_len, texts)])

    def working(self, index: int) -> Table:
        n, done, counting = self._reached(index)
        tally = self.tallies[n]

        def row(gram: int) -> list[Cell]:
            text, now = self.text(n, gram, WIDEST_GRAM), counting and gram == done
            if gram >= done and not now:
                return [Cell(text, Role.MUTED), *[Cell("", Role.PENDING)] * 3]
            credited, read = tally.credited[gram], Role.READ if now else Role.PLAIN
            verdict = Role.CHOSEN if credited == tally.counts[0, gram] else Role.WRONG
            verdict = Role.AT_RISK if credited != tally.clipped[gram] else Role.ACTIVE if now else verdict
            return [
                Cell(text),
                Cell(int(tally.counts[0, gram]), read, (*self.prefix, "count", n, gram, 0)),
                Cell(int(tally.counts[1:, gram].max()), read, (*self.prefix, "allowed", n, gram)),
                Cell(credited, verdict, (*self.prefix, "clipped", n, gram)),
            ]

        headings = [Cell(f"{n}-gram".ljust(self._gram_width))]  # padded, so that the columns stand still
        headings += [Cell(say(f"column.{name}")) for name in ("candidate", "reference", "clipped")]
        focus, height = (min(done, max(len(tally.grams) - 1, 0)), 0), max(len(t.grams) for t in self.tallies.values())
        return Table(say("title.counts"), headings, (), Lazy(len(tally.grams), row), focus, align="lr", height=height)
