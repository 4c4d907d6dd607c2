"""One update of CBOW or fastText. Both are negative sampling on a mean: of a window's words, or of a word's pieces."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from tui_nlp.engines.meaning.cbow import CbowPlan, descend_windows, mean_of
from tui_nlp.engines.meaning.fasttext import FastTextPlan, character_ngrams, compose, hand_out
from tui_nlp.engines.meaning.magnify import Sample
from tui_nlp.engines.meaning.negative_sampling import Floats, Update, update_pair
from tui_nlp.lessons.word2vec import say
from tui_nlp.lessons.word2vec.magnified_run import MagnifiedRun
from tui_nlp.lessons.word2vec.trainer import Trainer
from tui_nlp.lessons.word2vec.update_facts import PRIME
from tui_nlp.lessons.word2vec.update_run import Stage, component, show_vector
from tui_nlp.lessons.word2vec.vectors_run import as_value
from tui_nlp.steps.formula import Fact, Term, apply
from tui_nlp.steps.step import Anchor, Step
from tui_nlp.steps.views import Cell, Column, Ref, Role, Table

SPELLED_OUT = 5  # parts whose sum fits a caption


class MeanRun(MagnifiedRun):
    """The pair is one that training drew, worked from the vectors as the step began."""

    names: Sequence[str]  # of the parts
    part_rows: Sequence[int]
    table: int  # which table of the state holds the parts

    def __init__(self, trainer: Trainer, training_step: int, word: int | None) -> None:
        super().__init__(trainer, training_step, word)
        self.opening = [self.opening[0], Stage(("mean",), ()), *self.opening[1:]]
        self.closing = [Stage(("share",), ())]

    @abstractmethod
    def anchor(self, kind: str) -> Anchor: ...

    @cached_property
    def parts(self) -> Floats:
        return self.state_before()[self.table][list(self.part_rows)].astype(float)

    def mean(self) -> Floats:
        return mean_of(self.parts, np.ones((1, len(self.parts))))[0]

    @cached_property
    def update(self) -> Update:
        mean, contexts = self.mean(), self.state_before()[1][self.rows]
        return update_pair(mean, contexts, self.draws, self.plan.rate(self.chunk), self.weights)

    def train_again(self) -> None:
        self.trainer.train_again(self.training_step, range(self.chunk, self.chunk + 1))

    def origin(self, fact: Fact, row: int | None) -> Fact:
        if row is not None:
            return self.learned(fact, self.rows[row])
        total = apply("+", *(self.term("piece", 0, part) for part in range(len(self.names))))
        return fact._replace(expression=total / len(self.names), rule=say("rule.mean"))

    def _why_piece(self, ref: Ref, time: int, part: int) -> Fact:
        name = f"z{PRIME[time]}({self.names[part]})"
        if not time:
            return Fact(ref, name, as_value(self.parts[part]), note=say("why.piece"))
        moved = self.parts[part] + self.update.centre_after - self.update.centre
        expression = self.term("piece", 0, part) - self.rate().term() * self.term("grad_v")
        return Fact(ref, name, as_value(moved), expression)

    def step(self, index: int) -> Step:
        kind = str(self.stages[index].ref[0])
        if kind in ("grad_v", "v"):
            return super().step(index)._replace(narration=say(f"update.mean_{kind}", word=self.word(0)))
        if kind not in ("window", "mean", "share"):
            return super().step(index)
        told = say(f"{self.plan.name}.{kind}", word=self.word(0), centre=self.centre_word, count=len(self.names))
        if kind == "window":
            fact, anchor = self.explain(("keep", self.centre)), self.drawing()
        else:
            fact = component(self.explain(("v", 0) if kind == "mean" else ("piece", 1, 0)))
            anchor = self.anchor(kind)
        if kind == "mean" and len(self.names) > SPELLED_OUT:
            total, size = float(self.parts[:, 0].sum()), len(self.parts)
            fact = fact._replace(expression=Term(total, "Σ z[1]") / Term(size, "n"), rule="")
        return Step(Column(self.window, self._parts(kind)), told, fact, anchor)

    def _parts(self, kind: str) -> Table:
        def cell(time: int, role: Role, *ref: str | int) -> Cell:
            if time >= ("window", "mean", "share").index(kind):
                return Cell(role=Role.PENDING)
            value = self.explain(ref).value
            assert isinstance(value, tuple)
            return Cell(show_vector(value), role if time == (kind == "share") else Role.PLAIN, ref)

        rows = [[cell(0, Role.ACTIVE, "v", 0), cell(1, Role.PLAIN, "v", 1)]]
        rows += [
            [cell(0, Role.READ, "piece", 0, part), cell(1, Role.ACTIVE, "piece", 1, part)]
            for part in range(len(self.names))
        ]
        labels = [Cell(say("name.mean_v"), tint=0), *(Cell(f"z({name})") for name in self.names)]
        columns = [Cell(say("column.before")), Cell(say("column.after"))]
        return Table(say(f"{self.plan.name}.parts"), columns, labels, rows, width=19)


class CbowRun(MeanRun):
    plan: CbowPlan
    table = 0

    def __init__(self, trainer: Trainer, training_step: int, word: int | None) -> None:
        super().__init__(trainer, training_step, word)
        self.centre_word = " ".join(self.names[:2]) + (" …" if len(self.names) > 2 else "")

    def find(self, word: int | None) -> Sample | None:
        if not (found := self.plan.find_window(self.trainer.chunks(self.training_step), word)):
            return None
        sample, words = found
        self.part_rows = words.tolist()
        self.names = [self.plan.corpus.words[word] for word in self.part_rows]
        return sample

    def drawing(self, negatives: bool = False) -> Anchor:
        return Anchor(CbowPlan.windows, "return", lambda: self.plan.windows(self.chunk))

    def anchor(self, kind: str) -> Anchor:
        if kind == "mean":
            return Anchor(mean_of, "mean", self.mean)
        return Anchor(descend_windows, "changes", self.train_again)

    def _why_weight(self, ref: Ref, draw: int) -> Fact:
        return Fact(ref, "w", self.weights[draw], note=say("cbow.weight"))


class FastTextRun(MeanRun):
    plan: FastTextPlan
    table = 2

    def __init__(self, trainer: Trainer, training_step: int, word: int | None) -> None:
        super().__init__(trainer, training_step, word)
        rows = self.plan.subwords.rows_of_ngrams
        ngrams = [ngram for ngram in character_ngrams(self.centre_word) if ngram in rows]
        self.names, self.part_rows = [f"[{self.centre_word}]", *ngrams], [self.centre, *map(rows.__getitem__, ngrams)]

    def anchor(self, kind: str) -> Anchor:
        function, variable = (compose, "shares") if kind == "mean" else (hand_out, "moves")
        return Anchor(function, variable, self.train_again)
