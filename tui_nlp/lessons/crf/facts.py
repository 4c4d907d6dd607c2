"""Where each number of a chain comes from. A ref is a kind, which is a method of `Facts`, and its positions."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import cast

import numpy as np

from tui_nlp.language import Text, subscript
from tui_nlp.lessons.crf import say
from tui_nlp.lessons.crf.chain import START, Chain
from tui_nlp.lessons.crf.models import parts_of
from tui_nlp.lessons.text.width import short
from tui_nlp.steps.forks import Knob
from tui_nlp.steps.formula import Expression, Fact, Term, apply
from tui_nlp.steps.views import Ref

LETTERS = {"score": "s", "alpha": "α", "beta": "β", "delta": "δ", "marginal": "P"}
SPELLED_OUT = 3  # with more tags, each way into a cell is one number of the formula
OVERFLOW = 300  # past this, a sum of exponentials is written with its largest term taken out
LONGEST = 22  # cells of a feature's name


def abridged(name: str) -> str:
    return short(name, LONGEST)


def log_sum(ways: Sequence[Expression], top: float = 0) -> Expression:
    if abs(top) > OVERFLOW:
        return log_sum([way - float(top) for way in ways]) + float(top)
    return apply("ln", apply("+", *(apply("exp", way) for way in ways)))


class Facts:
    def __init__(
        self,
        chain: Chain,
        origin: Callable[[Fact, int, int], Fact],
        knob: Callable[[int, int], Knob | None] = lambda row, tag: None,
        prefix: Ref = (),
    ) -> None:
        """`origin` adds to the fact of a weight whether it was typed or learned."""
        self.chain, self.origin, self.knob, self.prefix = chain, origin, knob, prefix

    def ref(self, kind: str, *place: int) -> Ref:
        return (*self.prefix, kind, *place)

    def fact(self, kind: str, *place: int) -> Fact:
        return getattr(self, kind)(*place)

    def term(self, kind: str, t: int, tag: int) -> Term:
        """A cell of a table as an operand."""
        name = self.chain.symbol(LETTERS[kind], t, tag)
        return Term(float(self.chain.table(kind)[t, tag]), name, self.ref(kind, t, tag))

    def _cell(
        self, kind: str, t: int, tag: int, expression: Expression | None, rule: Text = "", note: Text = ""
    ) -> Fact:
        term = self.term(kind, t, tag)
        return Fact(self.ref(kind, t, tag), term.name, term.value, expression, rule, note)

    def label(self, row: int, tag: int) -> str:
        (before, feature), name = parts_of(self.chain.firing.names[row]), self.chain.states[tag]
        return ", ".join(filter(None, [abridged(feature), f"{before}→{name}" if before else name]))

    def weight_term(self, row: int, tag: int) -> Term:
        return Term(float(self.chain.weights[row, tag]), f"w({self.label(row, tag)})", self.ref("weight", row, tag))

    def weight(self, row: int, tag: int) -> Fact:
        term = self.weight_term(row, tag)
        return self.origin(
            Fact(self.ref("weight", row, tag), term.name, term.value, knob=self.knob(row, tag)), row, tag
        )

    def move_term(self, t: int, before: int, tag: int) -> Term:
        """What a move into word t adds: one weight, or the sum of several where features see both tags and words."""
        first, *others = self.chain.moves(t, before)
        return self.move(t, before, tag).term() if others else self.weight_term(first, tag)

    def move(self, t: int, before: int, tag: int) -> Fact:
        rows = self.chain.moves(t, before)
        name, value = f"w{subscript(t + 1)}({self.label(rows[0], tag)})", float(self.chain.weights[rows, tag].sum())
        total = apply("+", *(self.weight_term(row, tag) for row in rows))
        return Fact(self.ref("move", t, before, tag), name, value, total, note=say("why.move"))

    def score(self, t: int, tag: int) -> Fact:
        terms = [self.weight_term(row, tag) for row in self.chain.firing.at(t)]
        if not terms:
            return self._cell("score", t, tag, None, note=say("why.no_features"))
        return self._cell("score", t, tag, apply("+", *terms), say("rule.score", tag=self.chain.states[tag]))

    def path(self) -> Fact:
        chain, path = self.chain, self.chain.shown_path
        pairs = [
            (self.move_term(t, before, tag), self.term("score", t, tag))
            for t, (before, tag) in enumerate(pairwise([START, *path]))
        ]
        total = apply("+", *(term for pair in pairs for term in pair))
        return Fact(self.ref("path"), "score(y)", chain.path_score(), total, "Σ w(yₜ₋₁→yₜ) + sₜ(yₜ)")

    def parts(self, kind: str, t: int, tag: int, other: int) -> list[Term]:
        """What is added along one way between a cell and the `other` tag of the next column."""
        if kind == "beta":
            return [self.move_term(t + 1, tag, other), self.term("score", t + 1, other), self.term(kind, t + 1, other)]
        return [self.term(kind, t - 1, other), self.move_term(t, other, tag)]

    def _way(self, kind: str, t: int, tag: int, other: int) -> Fact:
        first, second, at = (tag, other, t + 1) if kind == "beta" else (other, tag, t)
        name = f"{self.chain.states[first]}{subscript(at)} → {self.chain.states[second]}{subscript(at + 1)}"
        value, total = float(self.chain.ways(kind, t, tag)[other]), apply("+", *self.parts(kind, t, tag, other))
        return Fact(self.ref(f"{kind}_way", t, tag, other), name, value, total)

    def alpha_way(self, t: int, tag: int, other: int) -> Fact:
        return self._way("alpha", t, tag, other)

    def beta_way(self, t: int, tag: int, other: int) -> Fact:
        return self._way("beta", t, tag, other)

    def delta_way(self, t: int, tag: int, other: int) -> Fact:
        return self._way("delta", t, tag, other)

    def _ways(self, kind: str, t: int, tag: int) -> list[Expression]:
        if len(self.chain.states) <= SPELLED_OUT:
            return [apply("+", *self.parts(kind, t, tag, other)) for other in range(len(self.chain.states))]
        order = np.argsort(-self.chain.ways(kind, t, tag), kind="stable").tolist()
        return [self._way(kind, t, tag, other).term() for other in order]

    def _forwards(self, kind: str, t: int, tag: int) -> Fact:
        chain, score = self.chain, self.term("score", t, tag)
        if not t:
            return self._cell(kind, t, tag, self.move_term(0, START, tag) + score)
        ways, way = self._ways(kind, t, tag), f"{LETTERS[kind]}{subscript(t)}(y) + w(y→{chain.states[tag]})"
        if kind == "delta":
            return self._cell(kind, t, tag, apply("max", *ways) + score, f"max({way}) + {score.name}")
        total = log_sum(ways, chain.ways(kind, t, tag).max())
        return self._cell(kind, t, tag, total + score, f"ln Σ exp({way}) + {score.name}")

    def alpha(self, t: int, tag: int) -> Fact:
        return self._forwards("alpha", t, tag)

    def delta(self, t: int, tag: int) -> Fact:
        if not self.chain.changes.allowed[t, tag]:
            return self._cell("delta", t, tag, None, note=say("why.forbidden"))
        return self._forwards("delta", t, tag)

    def beta(self, t: int, tag: int) -> Fact:
        if t == self.chain.length - 1:
            return self._cell("beta", t, tag, None, note=say("why.last_beta"))
        after, total = subscript(t + 2), log_sum(self._ways("beta", t, tag), self.chain.ways("beta", t, tag).max())
        return self._cell("beta", t, tag, total, f"ln Σ exp(w({self.chain.states[tag]}→y) + s{after}(y) + β{after}(y))")

    def _last(self, kind: str) -> list[Term]:
        return [self.term(kind, self.chain.length - 1, tag) for tag in range(len(self.chain.states))]

    def log_z(self) -> Fact:
        total, rule = self.chain.sums.total, f"ln Σ exp α{subscript(self.chain.length)}(y)"
        return Fact(self.ref("log_z"), "ln Z", total, log_sum(self._last("alpha"), total), rule)

    def best(self) -> Fact:
        rule = f"max δ{subscript(self.chain.length)}(y)"
        return Fact(self.ref("best"), "score(y*)", self.chain.score, apply("max", *self._last("delta")), rule)

    def _z(self) -> Term:
        return Term(self.chain.sums.total, "ln Z", self.ref("log_z"))

    def _share(self, kind: str, name: str, score: Term) -> Fact:
        value = math.exp(cast(float, score.value) - self.chain.sums.total)
        return Fact(self.ref(kind), name, value, apply("exp", score - self._z()))

    def probability(self) -> Fact:
        return self._share("probability", "P(y | x)", self.path().term())

    def best_probability(self) -> Fact:
        return self._share("best_probability", "P(y* | x)", self.best().term())

    def rival(self, rank: int) -> Fact:
        t, tag, score = self.chain.rivals[rank]
        note = say("why.rival", tag=self.chain.states[tag], word=self.chain.hmm.word(t))
        return Fact(self.ref("rival", rank), "score(y′)", score, note=note)

    def rival_probability(self, rank: int) -> Fact:
        share = self._share("rival_probability", "P(y′ | x)", self.rival(rank).term())
        return share._replace(ref=self.ref("rival_probability", rank))

    def marginal(self, t: int, tag: int) -> Fact:
        through = self.term("alpha", t, tag) + self.term("beta", t, tag)
        return self._cell("marginal", t, tag, apply("exp", through - self._z()))

    def pair(self, t: int, before: int, tag: int) -> Fact:
        """The probability of `before` at t and then `tag`."""
        through = apply("+", self.term("alpha", t, before), *self.parts("beta", t, before, tag))
        name = f"P{subscript(t + 2)}({self.label(self.chain.move(before), tag)})"
        value = float(self.chain.pairs(before)[t, tag])
        return Fact(self.ref("pair", t, before, tag), name, value, apply("exp", through - self._z()))

    def observed(self, row: int, tag: int) -> Fact:
        count = round(self.chain.observed[row, tag])
        return Fact(self.ref("observed", row, tag), say("name.observed"), count, note=say("why.observed"))

    def expected(self, row: int, tag: int) -> Fact:
        chain, before = self.chain, row - self.chain.firing.first_move
        places = np.flatnonzero((chain.firing.rows == row).any(axis=0)).tolist()
        if row in chain.firing.paired:
            _, words, befores = np.nonzero(chain.firing.pairs == row)
            places, before = words.tolist(), int(befores[0])
        elif before >= 0:
            places = [0] if before == len(chain.states) else list(range(1, chain.length))
        if before < 0 or before == len(chain.states):
            terms = [self.term("marginal", t, tag) for t in places]
        else:
            shares, label = chain.pairs(before)[:, tag].tolist(), self.label(chain.move(before), tag)
            terms = [
                Term(shares[t - 1], f"P{subscript(t + 1)}({label})", self.ref("pair", t - 1, before, tag))
                for t in places
            ]
        total = apply("+", *terms) if terms else None
        value = float(chain.expected[row, tag])
        return Fact(self.ref("expected", row, tag), say("name.expected"), value, total, note=say("why.expected"))

    def gradient(self, row: int, tag: int) -> Fact:
        value = float(self.chain.observed[row, tag] - self.chain.expected[row, tag])
        difference = self.observed(row, tag).term() - self.expected(row, tag).term()
        return Fact(self.ref("gradient", row, tag), f"∂ ln P / ∂w({self.label(row, tag)})", value, difference)
