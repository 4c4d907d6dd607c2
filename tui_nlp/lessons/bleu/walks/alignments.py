"""ROUGE-L and METEOR of one sentence: both pair off words, and then take the recall and precision of the pairs."""

from __future__ import annotations

from bisect import bisect
from functools import partial
from typing import Any

import numpy as np

from tui_nlp.engines.evaluation import meteor, rouge
from tui_nlp.engines.evaluation.f1 import f_score
from tui_nlp.engines.evaluation.overlap import precision_and_recall
from tui_nlp.engines.words.porter import stem
from tui_nlp.language import Text
from tui_nlp.lessons.bleu import say
from tui_nlp.lessons.bleu.facts import fraction, harmonic, quantity
from tui_nlp.lessons.bleu.pair import Changes, Pair
from tui_nlp.lessons.bleu.walks.walk import Moment, Walk
from tui_nlp.steps.formula import Fact, Term, apply
from tui_nlp.steps.step import Anchor
from tui_nlp.steps.views import Cell, Lazy, Ref, Role, Table, Tokens

MOST_CELL_STEPS = 400  # a larger table fills a row at a time
WIDEST_WORD = 24


class PairingWalk(Walk):
    """Against `best`, the reference that gives the highest score."""

    best: int
    links: dict[int, int]

    def __init__(self, pair: Pair, changes: Changes, prefix: Ref) -> None:
        super().__init__(pair, changes, prefix)
        self.sides, self.by_character = pair.words(), self.settings.tokenizer == "char"
        self.texts = self.sides[:1], [[side] for side in self.sides[1:]]

    def word(self, side: int, position: int) -> str:
        return self.sides[side][position][:WIDEST_WORD]

    def ratios(self) -> tuple[np.ndarray, np.ndarray]:
        return precision_and_recall(np.array([len(self.links), len(self.sides[0]), len(self.sides[self.best])]))

    def why_recall(self) -> Fact:
        return fraction("R", self.term("matches"), self.term("length", self.best))

    def why_precision(self) -> Fact:
        return fraction("P", self.term("matches"), self.term("length", 0))

    def tell_recall(self) -> Text:
        return say("step.word_recall", matches=len(self.links), total=len(self.sides[self.best]))

    def tell_precision(self) -> Text:
        return say("step.word_precision", matches=len(self.links), total=len(self.sides[0]))

    def signature(self) -> str:
        return self.words_signature()


class SubsequenceWalk(PairingWalk):
    name = "ROUGE-L"
    knobs = {"beta": ("score",)}  # noqa: RUF012

    def __init__(self, pair: Pair, changes: Changes, prefix: Ref) -> None:
        super().__init__(pair, changes, prefix)
        self.best = 1 + (rouge.rouge_l(*self.texts).reference.item() if len(self.sides) > 2 else 0)
        self.solve = partial(rouge.common_subsequence, self.sides[0], self.sides[self.best])
        self.table, kept = self.solve()
        self.links = dict(kept)

    def plan(self) -> list[Moment]:
        rows, columns = (range(1, size) for size in self.table.shape)
        stops = columns if len(rows) * len(columns) <= MOST_CELL_STEPS else columns[-1:]
        return [*(("cell", i, j) for i in rows for j in stops), ("matches",), *self.entries()]

    def entries(self) -> list[Moment]:
        return [("recall",), ("precision",), ("score",)]

    def _same(self, i: int, j: int) -> bool:
        return self.sides[0][i - 1] == self.sides[self.best][j - 1]

    def _sources(self, i: int, j: int) -> list[tuple[int, int]]:
        return [(i - 1, j - 1)] if self._same(i, j) else [(i - 1, j), (i, j - 1)]

    def _cell(self, i: int, j: int) -> Term:
        return Term(self.table.item(i, j), f"L({i}, {j})", (*self.prefix, "cell", i, j))

    def why_cell(self, i: int, j: int) -> Fact:
        if not i or not j:
            return quantity(f"L({i}, {j})", 0, note=say("note.border"))
        terms = [self._cell(*place) for place in self._sources(i, j)]
        return quantity(f"L({i}, {j})", self.table[i, j], terms[0] + 1 if self._same(i, j) else apply("max", *terms))

    def why_matches(self) -> Fact:
        return quantity("LCS", len(self.links), self._cell(len(self.sides[0]), len(self.sides[self.best])))

    def why_beta(self) -> Fact:
        return self.setting("beta", "β", 1.0)

    def _f(self) -> Any:
        return f_score(*self.ratios(), self.value("beta"))

    def why_score(self) -> Fact:
        return harmonic("ROUGE-L", self._f(), self.term("precision"), self.term("recall"), self.term("beta"))

    def tell_cell(self, i: int, j: int) -> Text:
        words = {"ours": self.word(0, i - 1), "theirs": self.word(self.best, j - 1)}
        return say("step.extend" if self._same(i, j) else "step.carry", length=self.table.item(i, j), **words)

    def tell_matches(self) -> Text:
        return say("step.subsequence", length=len(self.links))

    def tell_score(self) -> Text:
        return say("step.rouge_l", score=self.value("score"))

    def lines(self, index: int) -> Tokens:
        kind, *place = self.moments[index]
        roles: dict[tuple[int, int], Role] = {}
        focus = {0: 0, self.best: 0}
        if kind == "cell":
            focus = {0: place[0] - 1, self.best: place[1] - 1}
            roles = {(side, at): Role.READ if side else Role.ACTIVE for side, at in focus.items()}
        elif index:
            roles = {spot: Role.CHOSEN for i, j in self.links.items() for spot in ((0, i), (self.best, j))}
        return self.lit(
            say("title.words"), lambda side, at: Cell(self.sides[side][at], roles.get((side, at), Role.PLAIN)), focus
        )

    def working(self, index: int) -> Table:
        kind, *place = self.moments[index]
        rows, columns = self.table.shape
        at = (place[0], place[1]) if kind == "cell" else (rows - 1, columns - 1) if index else (0, 0)
        if kind == "cell":
            roles = dict.fromkeys(self._sources(*at), Role.READ) | {at: Role.ACTIVE}
        else:
            roles = {(i + 1, j + 1): Role.CHOSEN for i, j in self.links.items() if index}

        def cell(i: int, j: int) -> Cell:
            if i and j and (i, j) > at:
                return Cell("", Role.PENDING)
            role = roles.get((i, j), Role.PLAIN if i and j else Role.MUTED)
            return Cell(self.table.item(i, j), role, (*self.prefix, "cell", i, j))

        down, across = ([Cell(""), *map(Cell, self.sides[side])] for side in (0, self.best))
        grid = Lazy(rows, lambda i: Lazy(columns, partial(cell, i)))
        return Table(say("title.table"), across, down, grid, at, width=len(str(len(self.links))))

    def anchor(self, moment: Moment) -> Anchor:
        if moment[0] in ("precision", "recall"):
            return Anchor(precision_and_recall, moment[0], self.ratios)
        if moment[0] == "score":
            return Anchor(f_score, "f", self._f)
        return Anchor(rouge.common_subsequence, "kept" if moment[0] == "matches" else "table", self.solve)

    def result(self) -> dict[str, Any]:
        parts = {"rouge_l": "score", "rouge_l_precision": "precision", "rouge_l_recall": "recall"}
        return {name: self.value(kind) for name, kind in parts.items()} | {"lcs_length": len(self.links)}


class MeteorWalk(PairingWalk):
    name = "METEOR"
    knobs = {"gamma": ("penalty",)}  # noqa: RUF012

    def __init__(self, pair: Pair, changes: Changes, prefix: Ref) -> None:
        super().__init__(pair, changes, prefix)
        rows = meteor.statistics(*self.texts, self.settings.synonyms)[:, 0]
        self.best = 1 + int(meteor.meteor(rows).score.argmax())
        self.scored = partial(meteor.meteor, rows[self.best - 1], changes.numbers.get("gamma", meteor.GAMMA))
        self.align = partial(meteor.align, self.sides[0], self.sides[self.best], self.settings.synonyms)
        self.links = self.align()
        self.made, self.starts = list(self.links.items()), meteor.chunk_starts(self.links)

    def plan(self) -> list[Moment]:
        return [*(("link", k) for k in range(len(self.made))), *self.entries()[:3], ("chunks",), *self.entries()[3:]]

    def entries(self) -> list[Moment]:
        return [("recall",), ("precision",), ("mean",), ("penalty",), ("score",)]

    def _pass(self, i: int) -> int:
        """The pass that linked a word: 0 as it is, 1 by its stem, 2 as a synonym."""
        ours, theirs = self.sides[0][i], self.sides[self.best][self.links[i]]
        return 0 if ours == theirs else 1 if stem(ours) == stem(theirs) else 2

    def why_link(self, k: int) -> Fact:
        i, j = self.made[k]
        return quantity(
            "m", k + 1, note=self.tell_link(k), evidence=self.evidence(0, [i]) + self.evidence(self.best, [j])
        )

    def why_matches(self) -> Fact:
        return quantity("m", len(self.links), note=say("note.links"), evidence=self.evidence(0, sorted(self.links)))

    def why_chunks(self) -> Fact:
        return quantity(
            say("name.chunks"), len(self.starts), note=say("note.chunks"), evidence=self.evidence(0, self.starts)
        )

    def why_gamma(self) -> Fact:
        return self.setting("gamma", "γ", meteor.GAMMA)

    def why_mean(self) -> Fact:
        return harmonic("F", self.scored().mean, self.term("precision"), self.term("recall"), Term(meteor.BETA, "β"))

    def why_penalty(self) -> Fact:
        if not self.links:
            return quantity(say("name.penalty"), 0.0, note=say("note.no_match"))
        formula = self.term("gamma") * (self.term("chunks") / self.term("matches")) ** 3
        return quantity(say("name.penalty"), self.scored().penalty, formula)

    def why_score(self) -> Fact:
        return quantity("METEOR", self.scored().score, self.term("mean") * (Term(1) - self.term("penalty")))

    def tell_link(self, k: int) -> Text:
        i, j = self.made[k]
        exact = "continue" if k and self.made[k - 1] == (i - 1, j - 1) else "link"
        key = (exact, "stem", "synonym")[self._pass(i)]
        words = {"ours": self.word(0, i), "theirs": self.word(self.best, j)}
        return say(f"step.{key}", stem=stem(self.sides[0][i])[:WIDEST_WORD], place=j + 1, **words)

    def tell_mean(self) -> Text:
        return say("step.f_mean")

    def tell_chunks(self) -> Text:
        return say("step.chunks", count=len(self.starts), matches=len(self.links))

    def tell_penalty(self) -> Text:
        return say("step.fragments", share=self.value("penalty"), most=self.value("gamma"))

    def tell_score(self) -> Text:
        return say("step.meteor_synonyms" if self.settings.synonyms else "step.meteor", score=self.value("score"))

    def _marks(self, index: int) -> dict[int, Cell]:
        """For each candidate word linked so far: how, and in the colour of its chunk once chunks are counted."""
        tinted, marks = index >= self.step_of["chunks",], {}
        for k, (i, _) in enumerate(self.made[:index]):
            role = Role.ACTIVE if k == index - 1 else Role.PLAIN if tinted else Role.CHOSEN
            tint = bisect(self.starts, i) - 1 if tinted else None
            marks[i] = Cell("=≈~"[self._pass(i)], role, (*self.prefix, "link", k), tint)
        return marks

    def _at(self, index: int) -> tuple[int, int]:
        return self.made[index - 1] if 0 < index <= len(self.made) else (0, 0)

    def lines(self, index: int) -> Tokens:
        marks = self._marks(index)
        found = {0: marks, self.best: {self.links[i]: mark for i, mark in marks.items()}}

        def cell(side: int, at: int) -> Cell:
            mark = found[side].get(at, Cell())
            role = Role.READ if side and mark.role is Role.ACTIVE else mark.role
            return Cell(self.sides[side][at], role, tint=mark.tint)

        return self.lit(say("title.words"), cell, dict(zip((0, self.best), self._at(index), strict=True)))

    def working(self, index: int) -> Table:
        marks, down, across = self._marks(index), self.sides[0], self.sides[self.best]

        def cell(i: int, j: int) -> Cell:
            return marks[i] if i in marks and self.links[i] == j else Cell("", Role.PENDING)

        grid = Lazy(len(down), lambda i: Lazy(len(across), partial(cell, i)))
        title = say("title.synonyms" if self.settings.synonyms else "title.links")
        return Table(title, [*map(Cell, across)], [*map(Cell, down)], grid, self._at(index), width=1)

    def anchor(self, moment: Moment) -> Anchor:
        if moment[0] in ("precision", "recall"):
            return Anchor(precision_and_recall, moment[0], self.ratios)
        if moment[0] == "chunks":
            return Anchor(meteor.chunk_starts, "starts", partial(meteor.chunk_starts, self.links))
        if len(moment) == 1:
            return Anchor(meteor.meteor, moment[0], self.scored)
        visit = self._pass(self.made[moment[1]][0]) if moment[0] == "link" else 0
        return Anchor(meteor.link_runs, "return", self.align, visit)

    def result(self) -> dict[str, Any]:
        return {"meteor": self.value("score"), "chunks": len(self.starts), "alignment": sorted(map(list, self.made))}
