"""Why each number of one update is what it is. In a ref, time 0 is before the update and 1 after it."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property, reduce
from operator import add

import numpy as np

from tui_nlp.engines.meaning.negative_sampling import Update, score_pair, update_pair
from tui_nlp.lessons.word2vec import say
from tui_nlp.lessons.word2vec.vectors_run import as_value
from tui_nlp.steps.formula import Expression, Fact, Term, apply
from tui_nlp.steps.run import Run
from tui_nlp.steps.views import Ref

PRIME = ("", "′")


class UpdateFacts(Run):
    centre_word: str
    context_words: Sequence[str]  # one for each context vector
    draws: Sequence[int]  # positions among them: the real context word, then the negatives
    weights: Sequence[float]

    @property
    @abstractmethod
    def update(self) -> Update: ...

    @abstractmethod
    def origin(self, fact: Fact, row: int | None) -> Fact:
        """A context vector, or for None the centre vector, with the story of where it came from."""

    @abstractmethod
    def rate(self) -> Fact: ...

    @cached_property
    def after(self) -> Update:
        """The same pair, scored again with the moved vectors."""
        return update_pair(self.update.centre_after, self.update.context_after, self.draws, 0, self.weights)

    def at(self, time: int) -> Update:
        return self.after if time else self.update

    def word(self, draw: int) -> str:
        return self.context_words[self.draws[draw]]

    def explain(self, ref: Ref) -> Fact:
        kind, *where = ref
        return getattr(self, f"_why_{kind}")(ref, *where)

    def term(self, *ref: str | int) -> Term:
        return self.explain(ref).term()

    def _weighted(self, draw: int, expression: Expression) -> Expression:
        return expression if self.weights[draw] == 1 else self.term("weight", draw) * expression

    def _why_weight(self, ref: Ref, draw: int) -> Fact:
        return Fact(ref, "w", self.weights[draw], note=say("why.weight_negative" if draw else "why.weight_real"))

    def _why_label(self, ref: Ref, draw: int) -> Fact:
        return Fact(ref, "y", int(not draw), note=say("why.label"))

    def _why_v(self, ref: Ref, time: int) -> Fact:
        fact = Fact(ref, f"v{PRIME[time]}", as_value(self.at(time).centre))
        if not time:
            return self.origin(fact, None)
        return fact._replace(expression=self.term("v", 0) - self.rate().term() * self.term("grad_v"))

    def _why_u(self, ref: Ref, time: int, row: int) -> Fact:
        fact = Fact(ref, f"u{PRIME[time]}({self.context_words[row]})", as_value(self.at(time).contexts[row]))
        if not time:
            return self.origin(fact, row)
        moved = self.term("u", 0, row) - self.rate().term() * self.term("grad_u", row)
        return fact._replace(expression=moved, rule="u − η × ∂L/∂u")

    def _why_score(self, ref: Ref, time: int, draw: int) -> Fact:
        dot = apply("dot", self.term("u", time, self.draws[draw]), self.term("v", time))
        return Fact(ref, f"s{PRIME[time]}({self.word(draw)})", float(self.at(time).scores[draw]), dot)

    def _why_sigma(self, ref: Ref, time: int, draw: int) -> Fact:
        expression = Term(1) / (Term(1) + apply("exp", -self.term("score", time, draw)))
        name, value = f"σ{PRIME[time]}({self.word(draw)})", float(self.at(time).sigmoids[draw])
        return Fact(ref, name, value, expression, "1 / (1 + exp(−s))")

    def _why_part(self, ref: Ref, time: int, draw: int) -> Fact:
        update, sigma = self.at(time), self.term("sigma", time, draw)
        alone = update.weights * (np.arange(len(self.draws)) == draw)
        value = score_pair(update.centre, update.contexts[update.draws], alone).loss
        chance: Expression = Term(1) - sigma if draw else sigma
        if abs(update.scores[draw]) > 20:  # 1 − σ has lost its digits
            chance = apply("σ", -self.term("score", time, draw) if draw else self.term("score", time, draw))
        return Fact(ref, f"L{PRIME[time]}({self.word(draw)})", value, self._weighted(draw, -apply("ln", chance)))

    def _why_loss(self, ref: Ref, time: int) -> Fact:
        parts = apply("+", *(self.term("part", time, draw) for draw in range(len(self.draws))))
        return Fact(ref, f"L{PRIME[time]}", self.at(time).loss, parts, say("rule.loss"))

    def _why_error(self, ref: Ref, draw: int) -> Fact:
        expression = self._weighted(draw, self.term("sigma", 0, draw) - self.term("label", draw))
        return Fact(ref, f"e({self.word(draw)})", float(self.update.errors[draw]), expression)

    def _why_grad_v(self, ref: Ref) -> Fact:
        pulls = (self.term("error", draw) * self.term("u", 0, row) for draw, row in enumerate(self.draws))
        total = reduce(add, pulls) if len(self.draws) <= 3 else apply("+", *pulls)  # by hand, two are added at a time
        return Fact(ref, "∂L/∂v", as_value(self.update.grad_centre), total, "Σ e × u")

    def _why_grad_u(self, ref: Ref, row: int) -> Fact:
        fact = Fact(ref, f"∂L/∂u({self.context_words[row]})", as_value(self.update.grad_context[row]))
        errors = [self.term("error", draw) for draw, drawn in enumerate(self.draws) if drawn == row]
        if not errors:
            return fact._replace(note=say("why.not_drawn"))
        total = errors[0] if len(errors) == 1 else apply("+", *errors)
        return fact._replace(expression=total * self.term("v", 0), rule="e × v" if len(errors) == 1 else "Σ e × v")
