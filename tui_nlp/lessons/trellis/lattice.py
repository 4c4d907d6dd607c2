"""A model with its forks applied and Viterbi run: the finished tables that every step is cut from."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from tui_nlp.engines.sequences import viterbi as engine
from tui_nlp.engines.sequences.viterbi import TIE, Scores
from tui_nlp.errors import InputError
from tui_nlp.language import subscript
from tui_nlp.lessons.trellis import say
from tui_nlp.lessons.trellis.changes import Changes
from tui_nlp.lessons.trellis.model import Hmm
from tui_nlp.steps.forks import Fork, Knob
from tui_nlp.steps.formula import Expression, Fact, Term, apply
from tui_nlp.steps.views import Cell, Ref, Role

MAX_STATES = 200
MAX_OBSERVATIONS = 50_000
MAX_CELLS = 1_000_000
FEW_STATES = 4  # with more, a cell whose state cannot emit the observation gets no step of its own
UNDERFLOW = math.log(1e-300)
PARAMETERS = ("start", "transition", "emission", "end")


def check_size(observations: int, states: int) -> None:
    if not observations:
        raise InputError(say("empty"))
    if states > MAX_STATES:
        raise InputError(say("too_many_states", found=states, limit=MAX_STATES))
    if observations > (limit := min(MAX_OBSERVATIONS, MAX_CELLS // states)):
        raise InputError(say("too_long", found=observations, limit=limit))


class Lattice:
    """All scores are logarithms. `logs` says how they are shown."""

    def __init__(self, hmm: Hmm, forks: Sequence[Fork] = (), logs: bool = False) -> None:
        self.hmm, self.states, self.length = hmm, hmm.states, len(hmm.observations)
        check_size(self.length, len(self.states))
        self.changes = changes = Changes(hmm, forks)
        self.start, self.transition, self.free_emission, self.end = map(self.log_table, PARAMETERS)
        self.emission = np.where(changes.allowed, self.free_emission, -np.inf)
        self.delta, self.path, self.score = engine.viterbi(*self.scores)
        self.psi = engine.backpointers(self.delta, self.transition)
        alive = self.delta > -np.inf
        self.reached = int(alive.any(axis=1).sum())  # columns that some path reaches
        self.underflows = bool(self.delta[alive].min(initial=0) < UNDERFLOW)
        self.logs = logs or self.underflows
        self.stepped = (hmm.emission > 0) | (changes.tables["emission"] > 0) | (len(self.states) <= FEW_STATES)
        self.stepped[~self.stepped.any(axis=1), 0] = True
        self.cells = np.argwhere(self.stepped[: self.reached + 1])  # (steps, 2): position and state, in filling order
        self.column_starts: list[int] = np.flatnonzero(np.diff(self.cells[:, 0], prepend=-1)).tolist()

    def log_table(self, name: str) -> Scores:
        """One of PARAMETERS as scores. A model whose scores are not probabilities gives its own."""
        return engine.log(self.changes.tables[name])

    @property
    def scores(self) -> tuple[Scores, Scores, Scores, Scores]:
        """The engine's arguments."""
        return self.start, self.transition, self.emission, self.end

    def path_names(self) -> list[str] | None:
        return None if self.path is None else [self.states[state] for state in self.path.tolist()]

    def ways_into(self, t: int, state: int) -> Scores:
        """(from,): the candidates for one cell."""
        return engine.candidates_into(self.delta, self.transition, t)[:, state]

    def step_of(self, t: int, state: int) -> int:
        """The step that fills a cell, or the first of its column."""
        t = min(t, len(self.column_starts) - 1)
        return 1 + self.column_starts[t] + int(self.stepped[t, :state].sum()) * bool(self.stepped[t, state])

    # Showing a score, as a probability or as its logarithm

    def shown(self, score: float) -> float:
        return float(score) if self.logs else math.exp(score)

    def exact(self, score: float) -> str:
        """A large logarithm with its decimals, where the differences between paths lie."""
        return f"{score:.2f}" if self.logs and -math.inf < score <= -100 else ""

    def cell(self, score: float, role: Role = Role.PLAIN, ref: Ref | None = None) -> Cell:
        role = Role.MUTED if role is Role.PLAIN and score == -math.inf else role
        return Cell(self.exact(score) or self.shown(score), role, ref)

    def symbol(self, letter: str, t: int, state: int | None = None) -> str:
        """δ₃(NOUN), or δ₃(s) for any state."""
        return f"{letter}{subscript(t + 1)}({'s' if state is None else self.states[state]})"

    def term(self, score: float, name: str, ref: Ref) -> Term:
        return Term(self.shown(score), name, ref, self.exact(score))

    def fact(self, score: float, name: str, ref: Ref, expression: Expression | None = None, rule: str = "") -> Fact:
        return Fact(ref, name, self.shown(score), expression, rule, exact=self.exact(score))

    def product(self, *factors: Expression) -> Expression:
        return apply("+" if self.logs else "*", *factors)

    def product_rule(self, *factors: str) -> str:
        return (" + " if self.logs else " × ").join(factors)

    def logged(self, name: str) -> str:
        return f"ln {name}" if self.logs else name

    def factor_ref(self, ref: Ref) -> Ref:
        return ("ln", *ref) if self.logs else ref

    def factor(self, ref: Ref) -> Term:
        """A parameter as an operand."""
        return self.explain(self.factor_ref(ref)).term()

    # The parameters

    def knob(self, ref: Ref, step: int) -> Knob | None:
        if ref[0] == "end" or not self.hmm.changeable(ref):
            return None
        return Knob(self.hmm.name(ref), self.changes.fork_of(ref, step))

    def knobs(self, step: int, *refs: Ref) -> list[Knob]:
        return [knob for ref in refs if (knob := self.knob(ref, step))]

    def explain(self, ref: Ref) -> Fact:
        """A parameter or its logarithm. Any other ref is the model's own."""
        if ref[0] == "ln":
            plain = self.explain(ref[1:])
            value = float(engine.log(self.changes.probability(ref[1:])))
            return Fact(ref, f"ln {self.hmm.name(ref[1:])}", value, apply("ln", plain.term()), f"ln {plain.name}")
        if ref[0] not in PARAMETERS:
            return self.hmm.explain(ref)
        value, given = self.changes.probability(ref), self.hmm.probability(ref)
        if value == given:
            fact = self.hmm.explain(ref)
        else:
            fact = Fact(ref, self.hmm.name(ref), value, note=say("fact.changed", was=given))
        t = int(ref[1]) if ref[0] == "emission" else int(ref[0] == "transition")
        return fact._replace(knob=self.knob(ref, self.step_of(t, int(ref[-1]))))


def ranked(scores: Scores) -> list[int]:
    """The states whose score is above -inf, best first, and in their own order where they tie for the lead."""
    level = np.where(scores >= scores.max() - TIE, np.inf, scores)
    return np.argsort(-level, kind="stable")[: np.count_nonzero(scores > -np.inf)].tolist()


def leaders(scores: Scores) -> list[int]:
    """The states that share the best score, unless that is -inf."""
    return np.flatnonzero((scores >= scores.max() - TIE) & (scores > -np.inf)).tolist()


def ratio(difference: float) -> float | str:
    """A difference of logarithms as a ratio of probabilities."""
    return math.exp(difference) if abs(difference) < -UNDERFLOW else f"e^{difference:.0f}"
