"""Where each number of Baum-Welch comes from: round by round, back to the first guess."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from tui_nlp.engines.sequences.baum_welch import Round
from tui_nlp.engines.sequences.viterbi import Indices
from tui_nlp.lessons.trellis.changes import CONSTRAINTS
from tui_nlp.lessons.trellis.lattice import Lattice
from tui_nlp.lessons.trellis.model import Hmm
from tui_nlp.lessons.viterbi import say
from tui_nlp.lessons.viterbi.sum_facts import SumFacts
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.formula import Expression, Fact, Operation, Term, apply
from tui_nlp.steps.views import Ref

MOST_TERMS = 200  # of a sum over positions that is written out
ACROSS_ROUNDS = ("round", "model", "expected", "row", "likelihood")


class RoundFacts:
    """Refs begin with a kind and a round: ("model", n, table, …) and ("expected", n, table, …) with an entry,
    ("row", n, table, …) for a row's total, ("likelihood", n), and ("round", n, …) for anything of `SumFacts`."""

    def __init__(
        self, first: Lattice, forks: Sequence[Fork], symbols: Sequence[str], observed: Indices, rounds: list[Round]
    ) -> None:
        self.first, self.symbols, self.observed, self.rounds = first, symbols, observed, rounds
        self.constraints = [fork for fork in forks if fork.change in CONSTRAINTS]
        self.sums = lru_cache(3)(self._sums)

    def _sums(self, n: int) -> SumFacts:
        return SumFacts(Lattice(_Learned(self, n), self.constraints, self.first.logs) if n else self.first)

    def explain(self, ref: Ref) -> Fact:
        kind, n, rest = ref[0], int(ref[1]), ref[2:]
        if kind == "round":
            return _within(n, self.sums(n).explain(rest))
        if kind == "likelihood":
            total = _within(n, self.sums(n).total()).term()
            expression = total if self.sums(n).lattice.logs else apply("ln", total)
            return Fact(ref, "ln P(O)", self.rounds[n].log_likelihood, expression)
        return {"model": self.model, "expected": self.expected, "row": self.row}[str(kind)](n, rest)

    def _names(self, entry: Ref) -> tuple[str, str]:
        """How a parameter is written, and its expected count."""
        hmm = self.first.hmm
        state = hmm.states[int(entry[1])]
        if entry[0] != "emission":
            return hmm.name(entry), f"E({'<s>' if entry[0] == 'start' else state} {hmm.states[int(entry[-1])]})"
        symbol = self.symbols[int(entry[2])][:20]
        return f"P({symbol} | {state})" if hmm.conditional else f"B({state}, {symbol})", f"E({symbol}/{state})"

    def _expected(self, n: int, entry: Ref) -> Term:
        value = float(getattr(self.rounds[n].expected, str(entry[0]))[entry[1:]])
        return Term(value, self._names(entry)[1], ("expected", n, *entry))

    def model(self, n: int, entry: Ref) -> Fact:
        value = float(getattr(self.rounds[n].model, str(entry[0]))[entry[1:]])
        fact = Fact(("model", n, *entry), self._names(entry)[0], value)
        if n:
            whole = self.row(n - 1, entry[:-1])
            if not whole.value:
                return fact._replace(note=say("em.unvisited"))
            return fact._replace(expression=self._expected(n - 1, entry) / whole.term())
        if entry[0] == "emission":
            seen = np.flatnonzero(self.observed == entry[2])
            if not len(seen):
                return fact._replace(note=say("given.emission"))
            entry = ("emission", int(seen[0]), entry[1])
        given = _within(0, self.first.explain(entry))
        return given._replace(
            ref=fact.ref, knob=given.knob and given.knob._replace(fork=given.knob.fork._replace(step=0))
        )

    def row(self, n: int, row: Ref) -> Fact:
        counts = getattr(self.rounds[n].expected, str(row[0]))[row[1:]]
        state = self.first.states[int(row[1])] if row[1:] else "<s>"
        fact = Fact(("row", n, *row), f"E({state})" if row[0] == "emission" else f"E({state} *)", float(counts.sum()))
        if len(counts) > MOST_TERMS:
            return fact._replace(note=say("em.long_sum"))
        return fact._replace(expression=apply("+", *(self._expected(n, (*row, j)) for j in range(len(counts)))))

    def expected(self, n: int, entry: Ref) -> Fact:
        term, state = self._expected(n, entry), int(entry[1])
        fact = Fact(("expected", n, *entry), term.name, term.value, note=say(f"em.expected_{entry[0]}"))
        if entry[0] == "transition":
            refs: list[Ref] = [("xi", t, *entry[1:]) for t in range(min(len(self.observed) - 1, MOST_TERMS + 1))]
            rule = f"∑ ξ({self.first.states[state]}, {self.first.states[int(entry[2])]})"
        else:
            positions = np.flatnonzero(self.observed == entry[2]).tolist() if entry[0] == "emission" else [0]
            refs, rule = [("gamma", t, state) for t in positions], f"∑ γ({self.first.states[state]})"
        if not 0 < len(refs) <= MOST_TERMS:
            return fact._replace(rule=rule)
        terms = [self.explain(("round", n, *ref)).term() for ref in refs]
        return fact._replace(expression=apply("+", *terms), rule=rule if len(terms) > 1 else "")


class _Learned(Hmm):
    """The model of a later round."""

    def __init__(self, facts: RoundFacts, n: int) -> None:
        self.facts, self.n, first, model = facts, n, facts.first.hmm, facts.rounds[n].model
        self.states, self.observations, self.conditional = first.states, first.observations, first.conditional
        self.start, self.transition, self.emission = model.start, model.transition, model.emission.T[facts.observed]

    def changeable(self, ref: Ref) -> bool:
        return False

    def explain(self, ref: Ref) -> Fact:
        entry = ("emission", ref[2], int(self.facts.observed[int(ref[1])])) if ref[0] == "emission" else ref
        return self.facts.model(self.n, entry)._replace(ref=ref)


def _within(n: int, fact: Fact) -> Fact:
    """A fact about one trellis, with its refs made to name the round."""

    def placed(ref: Ref) -> Ref:
        return ref if ref[0] in ACROSS_ROUNDS else ("round", n, *ref)

    def moved(part: Expression) -> Expression:
        if isinstance(part, Operation):
            return Operation(part.operator, tuple(map(moved, part.operands)))
        assert isinstance(part, Term)
        return dataclasses.replace(part, ref=part.ref and placed(part.ref))

    return fact._replace(ref=placed(fact.ref), expression=fact.expression and moved(fact.expression))
