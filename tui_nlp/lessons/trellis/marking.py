"""What the homework of every trellis shares: its two scales, and logarithms to the wrong base."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Iterator

import numpy as np

from tui_nlp.lessons.trellis import facts
from tui_nlp.lessons.trellis.lattice import FEW_STATES, Lattice, ranked
from tui_nlp.steps.formula import Expression, Fact, Term, apply
from tui_nlp.steps.homework import Sum, Work

BASES = {"log-base-10": ("log₁₀", 10), "log-base-2": ("log₂", 2)}
LONGEST_BY_HAND = 12  # positions of a path whose logarithms a student would round one by one


def handed_in(work: Work) -> set[str]:
    return {part.strip().lower().replace("-", "_") for part in work.problem.answer}


def match_scale(work: Work) -> None:
    """Work whose only δ is `log_viterbi` was done in logarithms, so it is followed in logarithms."""
    if handed_in(work) & {"viterbi", "log_viterbi"} == {"log_viterbi"} and not work.problem.value("logs"):
        work.problem = dataclasses.replace(work.problem, values={**work.problem.values, "logs": True})
        work.run = work.problem.run()


def other_bases(score: float) -> dict[str, Expression]:
    """A natural logarithm as it comes out in each wrong base."""
    return {name: Term(score / math.log(base)) for name, (_, base) in BASES.items()}


def path_in_other_bases(lattice: Lattice, t: int, state: int) -> dict[str, Expression]:
    """The same for δ, as a sum over the factors of its best path, since each may have been rounded."""
    if t >= LONGEST_BY_HAND or lattice.delta[t, state] == -np.inf:
        return other_bases(float(lattice.delta[t, state]))
    scores = []
    for at in range(t, 0, -1):
        source = lattice.psi[at - 1, state]
        scores += [lattice.emission[at, state], lattice.transition[source, state]]
        state = source
    factors = np.exp([*scores, lattice.emission[0, state], lattice.start[state]]).tolist()
    return {name: apply("+", *(apply(log, factor) for factor in factors)) for name, (log, _) in BASES.items()}


def rescaled(lattice: Lattice, part: str) -> Iterator[Sum]:
    """δ on the scale that the lattice is not shown in."""
    for t, state in np.ndindex(lattice.delta.shape):
        shown, score = facts.delta_term(lattice, t, state), float(lattice.delta[t, state])
        function, value = ("exp", math.exp(score)) if lattice.logs else ("ln", score)
        fact = Fact((function, "delta", t, state), f"{function} {shown.name}", value, apply(function, shown))
        slips = {} if lattice.logs else path_in_other_bases(lattice, t, state)
        yield Sum((part, t, state), fact, lattice.step_of(t, state), slips, asked=False)


def last_cells(lattice: Lattice) -> list[Term]:
    """The δ that a path may end in, and that a student would weigh."""
    last = lattice.length - 1
    few = [state for state in range(len(lattice.states)) if lattice.end[state] > -np.inf]
    states = few if len(few) <= FEW_STATES else sorted(ranked(lattice.delta[last] + lattice.end))
    return [facts.delta_term(lattice, last, state) for state in states or [0]]


def best(lattice: Lattice) -> Fact:
    """The best path's score on the lattice's scale, with every rival written out."""
    return facts.best(lattice)._replace(expression=apply("max", *last_cells(lattice)))


def log_probability(lattice: Lattice, step: int) -> Sum:
    fact = best(lattice)
    if not lattice.logs:
        fact = Fact(("best", "ln"), "ln P*", lattice.score, apply("ln", fact.term()))
    slips = {} if lattice.path is None else path_in_other_bases(lattice, lattice.length - 1, int(lattice.path[-1]))
    return Sum(("log_probability",), fact, step, slips, asked=False)
