"""Where each number of the forward and backward passes comes from."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

from tui_nlp.engines.sequences import forward as engine
from tui_nlp.engines.sequences.viterbi import Scores, candidates_into
from tui_nlp.language import subscript
from tui_nlp.lessons.trellis import facts
from tui_nlp.lessons.trellis.lattice import Lattice, ranked
from tui_nlp.lessons.viterbi import say
from tui_nlp.steps.formula import Expression, Fact, Term, apply
from tui_nlp.steps.views import Ref

LIKELIHOOD = "P(O)"
OWN = ("alpha", "beta", "gamma", "total", "inflow", "outflow", "way_in", "way_out", "xi")


class SumFacts:
    """Each method named in `OWN` is the fact of the ref that begins with its name."""

    def __init__(self, lattice: Lattice) -> None:
        self.lattice, self.sums = lattice, engine.forward_backward(*lattice.scores)
        self.posteriors = engine.posteriors(self.sums)

    def explain(self, ref: Ref) -> Fact:
        return getattr(self, str(ref[0]))(*ref[1:]) if ref[0] in OWN else facts.explain(self.lattice, ref)

    def ways_in(self, t: int, state: int) -> Scores:
        return candidates_into(self.sums.alpha, self.lattice.transition, t)[:, state]

    def ways_out(self, t: int, state: int) -> Scores:
        return self.lattice.transition[state] + self.lattice.emission[t + 1] + self.sums.beta[t + 1]

    def _alpha(self, t: int, state: int) -> Term:
        return self.lattice.term(self.sums.alpha[t, state], self.lattice.symbol("α", t, state), ("alpha", t, state))

    def _beta(self, t: int, state: int) -> Term:
        return self.lattice.term(self.sums.beta[t, state], self.lattice.symbol("β", t, state), ("beta", t, state))

    def _total(self) -> Term:
        return self.lattice.term(self.sums.total, self.lattice.logged(LIKELIHOOD), ("total",))

    def _sum(self, ref: Ref, name: str, scores: Scores, term: Callable[[int], Term], rule: str = "") -> Fact:
        """Probabilities added up. As logarithms, the largest is taken out first, so that nothing underflows."""
        fact, live = self.lattice.fact(engine.log_sum(scores), name, ref, rule=rule), ranked(scores)
        if not live:
            return fact._replace(note=say("sum.nothing"))
        if len(live) == 1:
            return fact._replace(expression=term(live[0]))
        if not self.lattice.logs:
            return fact._replace(expression=apply("+", *map(term, sorted(live))))
        lead = term(live[0])
        return fact._replace(
            expression=lead + apply("ln", apply("+", 1, *(apply("exp", term(i) - lead) for i in live[1:])))
        )

    def _sigma(self, *factors: str) -> str:
        inner = self.lattice.product_rule(*factors)
        return f"ln ∑ exp({inner})" if self.lattice.logs else f"∑({inner})"

    def _written_out(self, scores: Scores, way: Callable[[int], Fact]) -> Expression | None:
        """The whole sum, where it is short enough to work by hand."""
        live = sorted(ranked(scores))
        parts: Sequence[Expression] = [part for i in live[:2] if (part := way(i).expression) is not None]
        if len(live) == 1:
            return parts[0]
        return apply("+", *parts) if len(live) == 2 and not self.lattice.logs else None

    def _arrow(self, t: int, source: int, target: int) -> str:
        return f"{self.lattice.states[source]}{subscript(t + 1)} → {self.lattice.states[target]}{subscript(t + 2)}"

    def way_in(self, t: int, source: int, state: int) -> Fact:
        lattice = self.lattice
        expression = lattice.product(self._alpha(t - 1, source), lattice.factor(("transition", source, state)))
        name = self._arrow(t - 1, source, state)
        return lattice.fact(self.ways_in(t, state)[source], name, ("way_in", t, source, state), expression)

    def way_out(self, t: int, state: int, target: int) -> Fact:
        lattice = self.lattice
        fact = lattice.fact(
            self.ways_out(t, state)[target], self._arrow(t, state, target), ("way_out", t, state, target)
        )
        if not lattice.changes.allowed[t + 1, target]:
            return fact._replace(note=say("sum.forbidden"))
        move, emission = lattice.factor(("transition", state, target)), lattice.factor(("emission", t + 1, target))
        return fact._replace(expression=lattice.product(move, emission, self._beta(t + 1, target)))

    def inflow(self, t: int, state: int) -> Fact:
        lattice = self.lattice
        move = lattice.logged(lattice.hmm.transition_name("s", lattice.states[state]))
        name = self._sigma(lattice.symbol("α", t - 1), move)
        return self._sum(("inflow", t, state), name, self.ways_in(t, state), lambda i: self.way_in(t, i, state).term())

    def alpha(self, t: int, state: int) -> Fact:
        lattice = self.lattice
        fact = lattice.fact(self.sums.alpha[t, state], lattice.symbol("α", t, state), ("alpha", t, state))
        if not lattice.changes.allowed[t, state]:
            return fact._replace(note=say("sum.forbidden"))
        emission = lattice.factor(("emission", t, state))
        if t == 0:
            return fact._replace(expression=lattice.product(lattice.factor(("start", state)), emission))
        inflow = self.inflow(t, state)
        ways = self._written_out(self.ways_in(t, state), lambda i: self.way_in(t, i, state)) or inflow.term()
        rule = lattice.product_rule(str(inflow.name), str(emission.name))
        return fact._replace(expression=lattice.product(ways, emission), rule=rule)

    def outflow(self, t: int, state: int) -> Fact:
        lattice, hmm = self.lattice, self.lattice.hmm
        move, emission = hmm.transition_name(lattice.states[state], "s"), hmm.emission_name("s", t + 1)
        name = self._sigma(lattice.logged(move), lattice.logged(emission), lattice.symbol("β", t + 1))
        return self._sum(
            ("outflow", t, state), name, self.ways_out(t, state), lambda j: self.way_out(t, state, j).term()
        )

    def beta(self, t: int, state: int) -> Fact:
        lattice = self.lattice
        fact = lattice.fact(self.sums.beta[t, state], lattice.symbol("β", t, state), ("beta", t, state))
        if t == lattice.length - 1:
            return fact._replace(note=say("sum.last"))
        outflow = self.outflow(t, state)
        ways = self._written_out(self.ways_out(t, state), lambda j: self.way_out(t, state, j))
        return fact._replace(expression=ways or outflow.term(), rule=outflow.name)

    def total(self) -> Fact:
        lattice, last = self.lattice, self.lattice.length - 1
        name, rule = lattice.logged(LIKELIHOOD), self._sigma(lattice.symbol("α", last))
        return self._sum(("total",), name, self.sums.alpha[last], lambda j: self._alpha(last, j), rule)

    def _share(self, ref: Ref, name: str, value: float, *factors: Expression) -> Fact:
        """Some paths as a share of them all."""
        if self.sums.total == -math.inf:
            return Fact(ref, name, value, note=say("sum.nothing"))
        paths = self.lattice.product(*factors)
        return Fact(
            ref, name, value, apply("exp", paths - self._total()) if self.lattice.logs else paths / self._total()
        )

    def gamma(self, t: int, state: int) -> Fact:
        name, value = self.lattice.symbol("γ", t, state), float(self.posteriors[t, state])
        return self._share(("gamma", t, state), name, value, self._alpha(t, state), self._beta(t, state))

    def xi(self, t: int, source: int, target: int) -> Fact:
        lattice = self.lattice
        value = float(engine.move_posteriors(self.sums, lattice.transition, lattice.emission, source)[t, target])
        name = f"ξ{subscript(t + 1)}({lattice.states[source]}, {lattice.states[target]})"
        onward = self.way_out(t, source, target).term()
        return self._share(("xi", t, source, target), name, value, self._alpha(t, source), onward)
