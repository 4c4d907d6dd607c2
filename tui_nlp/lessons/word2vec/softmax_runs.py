"""One update of skip-gram under the full softmax or down the Huffman tree, and then what each way costs."""

from __future__ import annotations

import math
from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from tui_nlp.engines.meaning.magnify import find_sample
from tui_nlp.engines.meaning.negative_sampling import Floats, Gradients, gradients
from tui_nlp.engines.meaning.skipgram import Plan
from tui_nlp.engines.meaning.softmax import HierarchicalPlan, Softmax, full_softmax, operations
from tui_nlp.language import Text, subscript
from tui_nlp.lessons.word2vec import say
from tui_nlp.lessons.word2vec.costs import Costs, sizes_of
from tui_nlp.lessons.word2vec.trainer import Trainer
from tui_nlp.lessons.word2vec.update_facts import PRIME
from tui_nlp.lessons.word2vec.vectors_run import as_value
from tui_nlp.lessons.word2vec.worked_run import WorkedRun
from tui_nlp.steps.formula import OPERATORS, Fact, Term, apply
from tui_nlp.steps.step import Anchor
from tui_nlp.steps.views import Branch, Cell, Column, Extra, Picture, Ref, Role, Row, Table, Tree, View

LISTED = 20  # words of the softmax
SPELLED_OUT = 6  # factors whose product fits a caption


class PredictionRun(WorkedRun):
    """The pair is one that training drew, worked from the vectors as the step began."""

    def __init__(self, trainer: Trainer, training_step: int, word: int | None) -> None:
        super().__init__(trainer, training_step)
        sample = self.take(find_sample(self.plan, trainer.chunks(training_step), word))
        self.centre, self.target = int(self.plan.corpus.tokens[sample.centre_position]), int(sample.draws[0])
        self.words, self.costs = self.plan.corpus.words, Costs(sizes_of(self.plan), self.plan.name)
        self.chance: Ref = ("probability", self.target)
        self.moving: list[Ref] = [("loss", 0), ("gradient",), ("v", 1), ("loss", 1)]
        self.stages = [("keep", self.centre), *self.scoring(), self.chance, *self.moving, self.costs.formula().ref]
        self.results = {"probability": self.chance, "loss": ("loss", 0), "loss_after": ("loss", 1)}

    @abstractmethod
    def scoring(self) -> list[Ref]:
        """The stages that lead to the probability."""

    @abstractmethod
    def outputs(self) -> Sequence[int]:
        """The rows of the context table that the pair is scored against."""

    @abstractmethod
    def forward(self, centre: Floats, outputs: Floats) -> Softmax | Gradients: ...

    @abstractmethod
    def main_view(self, index: int) -> View: ...

    @cached_property
    def before(self) -> tuple[Floats, Floats]:
        centres, contexts = self.state_before()
        return centres[self.centre].astype(float), contexts[list(self.outputs())].astype(float)

    @cached_property
    def found(self) -> Softmax | Gradients:
        return self.forward(*self.before)

    @cached_property
    def moved(self) -> tuple[Floats, Floats]:
        (centre, outputs), rate = self.before, self.plan.rate(self.chunk)
        return centre - rate * self.found.centres.ravel(), outputs - rate * self.found.contexts.reshape(outputs.shape)

    @cached_property
    def loss_after(self) -> float:
        return self.forward(*self.moved).loss

    def _why_costs(self, ref: Ref, quantity: str, scale: int, method: str) -> Fact:
        return self.costs.fact(quantity, scale, method)

    def _why_v(self, ref: Ref, time: int) -> Fact:
        if not time:
            return self.learned(Fact(ref, "v", as_value(self.before[0])), self.centre)
        return Fact(ref, "v′", as_value(self.moved[0]), self.term("v", 0) - self.rate().term() * self.term("gradient"))

    def _why_u(self, ref: Ref, row: int) -> Fact:
        return Fact(ref, "u", as_value(self.before[1][row]), note=say("why.piece"))

    def _why_score(self, ref: Ref, row: int) -> Fact:
        dot = apply("dot", self.term("u", row), self.term("v", 0))
        return Fact(ref, "s", float(self.found.scores.ravel()[row]), dot)

    def _why_loss(self, ref: Ref, time: int) -> Fact:
        if time:
            return Fact(ref, f"L{PRIME[time]}", self.loss_after, note=say("why.scored_again"))
        return Fact(ref, "L", self.found.loss, -apply("ln", self.term(*self.chance)))

    def narration(self, index: int) -> Text:
        kind = self.stages[index][0]
        names = {"centre": self.words[self.centre], "word": self.words[self.target]}
        if kind == "costs":
            return self.costs.narration()
        if kind == "keep":
            return say("update.window", **names, window=self.plan.settings.window)
        if self.stages[index] == ("loss", 1):
            return self.outcome()
        return say(f"{self.plan.name}.{kind}", **names, count=len(self.outputs()), **self.told(index))

    def told(self, index: int) -> dict[str, object]:
        return {}

    def anchor(self, kind: str) -> Anchor:
        if kind == "keep":
            return Anchor(Plan.subsampled, "kept", lambda: self.plan.subsampled(self.chunk))
        if kind == "costs":
            return Anchor(operations, "count", lambda: operations(len(self.outputs()), self.plan.settings.dimensions))
        function = full_softmax if isinstance(self.found, Softmax) else gradients
        variables = {"score": "scores", "total": "totals", "choice": "sigmoids", "loss": "loss", "error": "errors"}
        variables["probability"] = "probabilities" if function is full_softmax else "sigmoids"
        return Anchor(function, variables.get(kind, "grad_centres"), lambda: self.forward(*self.before))

    def picture(self, index: int) -> Picture:
        if index == len(self) - 1:
            return self.costs.picture()
        rows = list(zip(("P", "L", "∂L/∂v", "v′", "L′"), (self.chance, *self.moving), strict=True))
        if not index:
            return Column(self.window, self.ledger(index, rows))
        return Column(Row(self.main_view(index), self.ledger(index, rows)), Extra(self.window))


class SoftmaxRun(PredictionRun):
    found: Softmax

    def scoring(self) -> list[Ref]:
        return [("score", self.target), ("total",)]

    def outputs(self) -> Sequence[int]:
        return range(self.plan.vocabulary)

    def forward(self, centre: Floats, outputs: Floats) -> Softmax:
        return full_softmax(centre[None], outputs, np.array([self.target]))

    def _why_total(self, ref: Ref) -> Fact:
        value = OPERATORS["exp"](self.found.loss + float(self.found.scores[0, self.target]))
        return Fact(ref, "Z", value, note=say("softmax.why_sum", count=self.plan.vocabulary))

    def _why_probability(self, ref: Ref, word: int) -> Fact:
        expression = apply("exp", self.term("score", word)) / self.term("total")
        name = f"P({self.words[word]} | {self.words[self.centre]})"
        return Fact(ref, name, float(self.found.probabilities[0, word]), expression)

    def _why_gradient(self, ref: Ref) -> Fact:
        expected = Term(as_value(self.found.probabilities[0] @ self.before[1]), "Σ P × u")
        return Fact(ref, "∂L/∂v", as_value(self.found.centres[0]), expected - self.term("u", self.target))

    @cached_property
    def _listed(self) -> list[int]:
        likeliest = np.argsort(-self.found.scores[0], kind="stable")[:LISTED].tolist()
        return list(dict.fromkeys([self.target, *likeliest]))

    def main_view(self, index: int) -> View:
        rows = [
            [self.cell(index, ("score", word), self.stages[1]), self.cell(index, ("probability", word), self.chance)]
            for word in self._listed
        ]
        labels = [Cell(self.words[word], Role.CHOSEN if word == self.target else Role.PLAIN) for word in self._listed]
        title = say("softmax.title", count=self.plan.vocabulary)
        return Table(title, [Cell("s = u·v"), Cell("P")], labels, rows, width=8)


class HierarchicalRun(PredictionRun):
    plan: HierarchicalPlan
    found: Gradients

    @cached_property
    def turns(self) -> list[int]:
        tree = self.plan.tree
        return tree.turns[self.target, tree.on_path[self.target] > 0].astype(int).tolist()

    def scoring(self) -> list[Ref]:
        return [("choice", level) for level in range(len(self.turns))]

    def outputs(self) -> Sequence[int]:
        return self.plan.tree.nodes[self.target, : len(self.turns)].tolist()

    def forward(self, centre: Floats, outputs: Floats) -> Gradients:
        turns = np.array([[self.turns]], float)
        return gradients(centre[None, None], outputs[None], turns, np.ones_like(turns))

    def _why_choice(self, ref: Ref, level: int) -> Fact:
        sigma, yes = apply("σ", self.term("score", level)), float(self.found.sigmoids[0, 0, level])
        value, expression = (yes, sigma) if self.turns[level] else (1 - yes, Term(1) - sigma)
        return Fact(ref, f"p{subscript(level + 1)}", value, expression)

    def _why_probability(self, ref: Ref, word: int) -> Fact:
        factors = [self.term("choice", level) for level in range(len(self.turns))]
        name = f"P({self.words[word]} | {self.words[self.centre]})"
        rule = "Π p" if len(factors) > SPELLED_OUT else ""
        return Fact(ref, name, math.exp(-self.found.loss), apply("*", *factors), rule)

    def _why_error(self, ref: Ref, level: int) -> Fact:
        expression = apply("σ", self.term("score", level)) - Term(self.turns[level], "y")
        return Fact(ref, f"e{subscript(level + 1)}", float(self.found.errors[0, 0, level]), expression)

    def _why_gradient(self, ref: Ref) -> Fact:
        total = apply("+", *(self.term("error", level) * self.term("u", level) for level in range(len(self.turns))))
        return Fact(ref, "∂L/∂v", as_value(self.found.centres[0, 0]), total, "Σ e × u")

    def told(self, index: int) -> dict[str, object]:
        level = min(index, len(self.turns)) - 1
        return {"level": level + 1, "turn": self.turns[level], "code": "".join(map(str, self.turns))}

    @cached_property
    def _leaves(self) -> list[int]:
        """How many words are under each node."""
        leaves = [1] * self.plan.vocabulary
        for first, second in self.plan.tree.children:
            leaves.append(leaves[first] + leaves[second])
        return leaves

    def main_view(self, index: int) -> View:
        """The path, with each branch that it passes folded into one leaf."""
        branches, parent, focus = [Branch(Cell(self.words[self.centre], tint=0))], 0, 0
        for level, (node, turn) in enumerate(zip(self.outputs(), self.turns, strict=True)):
            other = self.plan.tree.children[node][1 - turn]
            name = self.words[other] if self._leaves[other] == 1 else say("hierarchical.words", n=self._leaves[other])
            branches.append(Branch(Cell(name, Role.MUTED), parent))
            cell = self.cell(index, ("choice", level))
            if cell.role != Role.PENDING:
                cell, focus = cell._replace(content=f"{self.explain(('choice', level)).value:.2f}"), len(branches)
            branches.append(Branch(cell, parent, Role.MUTED if cell.role == Role.PENDING else Role.ACTIVE))
            parent = len(branches) - 1
        branches.append(Branch(Cell(self.words[self.target], Role.CHOSEN), parent, branches[-1].line))
        return Tree(say("hierarchical.title", word=self.words[self.target]), branches, focus, width=44)
