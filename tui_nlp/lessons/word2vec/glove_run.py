"""One update of GloVe: a cell of the table of counts, from the lines that were counted to the moved vectors."""

from __future__ import annotations

import math
from functools import cached_property

import numpy as np

from tui_nlp.engines.meaning.glove import FULL_COUNT, POWER, Fit, GlovePlan, adagrad, cell_weight, fit_cells, meetings
from tui_nlp.engines.meaning.negative_sampling import Floats, Ints
from tui_nlp.errors import InputError
from tui_nlp.language import Text, subscript
from tui_nlp.lessons.word2vec import say
from tui_nlp.lessons.word2vec.corpus_facts import sentence_around
from tui_nlp.lessons.word2vec.trainer import Trainer
from tui_nlp.lessons.word2vec.update_facts import PRIME
from tui_nlp.lessons.word2vec.vectors_run import as_value
from tui_nlp.lessons.word2vec.worked_run import WorkedRun
from tui_nlp.steps.formula import Evidence, Fact, apply
from tui_nlp.steps.step import Anchor
from tui_nlp.steps.views import Bar, Bars, Cell, Column, Lazy, Picture, Ref, Role, Row, Table

VECTORS, BIASES = "vu", "bc"  # of the word and of its context
SPELLED_OUT = 6  # distances whose sum fits a caption


class GloveRun(WorkedRun):
    """Side 0 is the word and side 1 its context. It is worked from the vectors as the step began."""

    plan: GlovePlan

    def __init__(self, trainer: Trainer, training_step: int, word: int | None) -> None:
        super().__init__(trainer, training_step)
        shares = ((chunk, self.plan.share(chunk)) for chunk in trainer.chunks(training_step))
        if not (found := next(((chunk, cells) for chunk, cells in shares if len(cells.counts)), None)):
            raise InputError(say("error.no_update", step=training_step))
        chunk, cells = found
        self.begin_at(chunk)
        cell = int((cells.counts * (cells.words == word)).argmax())
        self.pair, self.count = (int(cells.words[cell]), int(cells.contexts[cell])), cells.counts[[cell]].astype(float)
        self.words = [self.plan.corpus.words[word] for word in self.pair]
        self.stages = [("cell",), ("target",), ("weight",), ("predicted", 0), ("loss", 0), ("error",), ("gradient", 0)]
        self.stages += [("stride", 0), ("vector", 1, 0), ("vector", 1, 1), ("predicted", 1), ("loss", 1)]
        self.results = {"count": ("cell",), "predicted": ("predicted", 0), "loss": ("loss", 0)}
        self.results["loss_after"] = ("loss", 1)

    @cached_property
    def _before(self) -> tuple[Floats, Floats]:
        (_, table, squares), places = self.state_before(), [[self.pair[0]], [self.pair[1] + self.plan.vocabulary]]
        return table[places].astype(float), squares[places].astype(float)

    def _moves(self) -> tuple[Floats, Floats]:
        return adagrad(self._fit(0).gradients, self._before[1], self.plan.rate(self.chunk))

    def _rows(self, time: int) -> Floats:
        return self._before[0] + self._moves()[0] if time else self._before[0]

    def _fit(self, time: int) -> Fit:
        return fit_cells(self._rows(time), self.count)

    @cached_property
    def _met(self) -> list[Ints]:
        return meetings(self.plan.corpus, self.plan.vocabulary, self.plan.settings.window, *self.pair)

    def _why_met(self, ref: Ref, gap: int) -> Fact:
        corpus, found = self.plan.corpus, self._met[gap - 1]

        def line(index: int) -> Evidence:
            ends = found[index].tolist()
            near = sentence_around(self.trainer, ends[0])
            number = int(self.trainer.prose.lines[corpus.sentences[ends[0]]])
            tokens = [corpus.words[token] for token in corpus.tokens[near]]
            return Evidence(number, tokens, [near.index(end) for end in ends if end in near])

        note = say("glove.met", gap=gap)
        return Fact(ref, f"n{subscript(gap)}", len(found), note=note, evidence=Lazy(len(found), line))

    def _why_cell(self, ref: Ref) -> Fact:
        fact = Fact(ref, "X", float(self.count[0]), note=say("glove.counted"))
        gaps = [gap for gap, found in enumerate(self._met, 1) if len(found)]
        parts = (self.term("met", gap) / gap for gap in gaps)
        return fact._replace(expression=apply("+", *parts)) if len(gaps) <= SPELLED_OUT else fact

    def _why_target(self, ref: Ref) -> Fact:
        return Fact(ref, "t", math.log(self.count[0]), apply("ln", self.term("cell")))

    def _why_weight(self, ref: Ref) -> Fact:
        expression = apply("min", self.term("cell") / FULL_COUNT, 1) ** POWER
        return Fact(ref, "f", float(cell_weight(self.count)[0]), expression)

    def _why_vector(self, ref: Ref, time: int, side: int) -> Fact:
        fact = Fact(ref, f"{VECTORS[side]}{PRIME[time]}", as_value(self._rows(time)[side, 0, :-1]))
        if not time:
            return self.learned(fact, self.pair[side])
        moved = self.term("vector", 0, side) - self.term("stride", side) * self.term("gradient", side)
        return fact._replace(expression=moved)

    def _why_bias(self, ref: Ref, time: int, side: int) -> Fact:
        fact = Fact(ref, f"{BIASES[side]}{PRIME[time]}", float(self._rows(time)[side, 0, -1]))
        if not time:
            return self.learned(fact, self.pair[side])
        return fact._replace(expression=self.term("bias", 0, side) - self.term("stride", side) * self.term("error"))

    def _why_predicted(self, ref: Ref, time: int) -> Fact:
        dot = apply("dot", self.term("vector", time, 0), self.term("vector", time, 1))
        expression = apply("+", dot, self.term("bias", time, 0), self.term("bias", time, 1))
        return Fact(ref, f"p{PRIME[time]}", float(self._fit(time).predicted[0]), expression)

    def _why_loss(self, ref: Ref, time: int) -> Fact:
        expression = self.term("weight") * (self.term("predicted", time) - self.term("target")) ** 2 / 2
        return Fact(ref, f"L{PRIME[time]}", self._fit(time).loss, expression)

    def _why_error(self, ref: Ref) -> Fact:
        expression = self.term("weight") * (self.term("predicted", 0) - self.term("target"))
        return Fact(ref, "e", float(self._fit(0).errors[0]), expression)

    def _why_gradient(self, ref: Ref, side: int) -> Fact:
        expression = self.term("error") * self.term("vector", 0, 1 - side)
        return Fact(ref, f"∂L/∂{VECTORS[side]}", as_value(self._fit(0).gradients[side, 0, :-1]), expression)

    def _why_squares(self, ref: Ref, side: int) -> Fact:
        return Fact(ref, "G", float((self._before[1] + self._moves()[1])[side, 0]), note=say("glove.squares"))

    def _why_stride(self, ref: Ref, side: int) -> Fact:
        rate, squares = self.term("setting", self.training_step, "learning_rate"), self.term("squares", side)
        value = self.plan.rate(self.chunk) / float(np.sqrt(np.asarray(squares.value)))
        return Fact(ref, "η", value, rate / apply("√", squares))

    def narration(self, index: int) -> Text:
        kind, *where = self.stages[index]
        if (kind, *where) == ("loss", 1):
            return self.outcome()
        key = "_".join(map(str, (kind, *where)))
        return say(f"glove.{key}", word=self.words[0], context=self.words[1], full=FULL_COUNT)

    def anchor(self, kind: str) -> Anchor:
        if kind in ("cell", "target", "weight"):
            return Anchor(cell_weight, "weight", lambda: cell_weight(self.count))
        if kind in ("stride", "vector"):
            return Anchor(adagrad, "changes", self._moves)
        variable = {"error": "errors", "gradient": "gradients"}.get(kind, kind)
        return Anchor(fit_cells, variable, lambda: self._fit(0))

    def picture(self, index: int) -> Picture:
        names = ["X", "t = ln X", "f(X)", "p", "L", "e", "∂L/∂v", "η", "v′", "u′", "p′", "L′"]
        return Row(
            self.ledger(index, list(zip(names, self.stages, strict=True))), Column(self._counts(), self._fits(index))
        )

    def _counts(self) -> Table:
        gaps = range(1, len(self._met) + 1)
        rows = [[Cell(len(self._met[gap - 1]), ref=("met", gap)), Cell(f"1/{gap}", Role.MUTED)] for gap in gaps]
        columns = [Cell(say("column.times")), Cell(say("column.each"))]
        title = say("glove.together", word=self.words[0], context=self.words[1])
        return Table(title, columns, [Cell(say("glove.apart", gap=gap)) for gap in gaps], rows)

    def _fits(self, index: int) -> Bars:
        bars = []
        for name, ref in (("t", ("target",)), ("p", ("predicted", 0)), ("p′", ("predicted", 1))):
            cell = self.cell(index, ref)
            value = 0.0 if cell.role == Role.PENDING else float(np.asarray(self.explain(ref).value))
            bars.append(Bar([Cell(name), cell], value, Role.READ if name == "t" else Role.ACTIVE))
        return Bars(say("glove.fit"), bars, widths=(2, 9), note_width=0)
