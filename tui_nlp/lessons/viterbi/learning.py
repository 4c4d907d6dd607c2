"""Baum-Welch as a run: the first guess, then an E-step and an M-step for each round."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from tui_nlp.engines.sequences import baum_welch as engine
from tui_nlp.engines.sequences.forward import forward_backward, posteriors
from tui_nlp.engines.sequences.viterbi import Scores, viterbi
from tui_nlp.errors import InputError
from tui_nlp.language import Text
from tui_nlp.lessons.trellis.lattice import Lattice, ratio
from tui_nlp.lessons.trellis.narration import no_path
from tui_nlp.lessons.viterbi import say
from tui_nlp.lessons.viterbi.parameters import START_COLUMN, matrix, move_at
from tui_nlp.lessons.viterbi.round_facts import RoundFacts
from tui_nlp.lessons.viterbi.typed import TypedHmm
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.formula import Fact
from tui_nlp.steps.run import Cost, Progress, Run
from tui_nlp.steps.step import Anchor, Step
from tui_nlp.steps.views import Cell, Column, Curve, Ref, Role, Row, Series, Table

AT_ONCE = 4_000  # rounds × observations that need no watching
MAX_NUMBERS = 10_000_000  # in the models of all rounds together
SETTLED = 1e-4  # a gain in log-likelihood that is not worth the name


class LearningRun(Run):
    """Step 2n shows the model of round n, and step 2n + 1 the counts that it expects."""

    pace = 2.0

    def __init__(self, lattice: Lattice, forks: Sequence[Fork], iterations: int) -> None:
        hmm, size = lattice.hmm, len(lattice.states)
        if lattice.path is None:
            raise InputError(say("error.cannot_learn", problem=no_path(lattice)))
        self.lattice, self.iterations = lattice, iterations
        self.symbols = hmm.symbols if isinstance(hmm, TypedHmm) else tuple(dict.fromkeys(hmm.observations))
        if iterations > (limit := MAX_NUMBERS // (size * (size + len(self.symbols)))):
            raise InputError(say("error.iterations", limit=limit))
        column_of = {symbol: column for column, symbol in enumerate(self.symbols)}
        self.observed = np.array([column_of[symbol] for symbol in hmm.observations])
        tables = lattice.changes.tables
        emission = hmm.table.copy() if isinstance(hmm, TypedHmm) else np.zeros((size, len(self.symbols)))
        emission[:, self.observed] = tables["emission"].T
        first = engine.Tables(tables["start"], tables["transition"], emission)
        self._coming = engine.baum_welch(first, self.observed, lattice.changes.allowed)
        self.rounds = [next(self._coming)]
        self.facts = RoundFacts(lattice, forks, self.symbols, self.observed, self.rounds)
        self.posteriors = lru_cache(3)(self._posteriors)
        self.small = iterations * lattice.length <= AT_ONCE
        if self.small:
            self.reach()

    def __len__(self) -> int:
        return 2 * self.iterations + 1

    @property
    def ready(self) -> int:
        return min(2 * len(self.rounds), len(self))

    def work(self) -> None:
        if not self.finished:
            self.rounds.append(next(self._coming))

    def progress(self) -> Progress:
        n = len(self.rounds) - 1
        return Progress(n / self.iterations, say("em.progress", n=n, likelihood=self.rounds[n].log_likelihood))

    def phases(self) -> Sequence[int]:
        return range(0, len(self), 2)

    def _scores(self, n: int) -> tuple[Scores, Scores, Scores]:
        return engine.log_scores(self.rounds[n].model, self.observed, self.lattice.changes.allowed)

    def _posteriors(self, n: int) -> Scores:
        return posteriors(forward_backward(*self._scores(n)))

    def step(self, index: int) -> Step:
        n, expecting = divmod(index, 2)
        entry = self._most_changed(n - 1 + expecting) if index else None
        kind = "expected" if expecting else "model"
        picture = Column(Row(self._tables(kind, n, entry), self._curve([self._series(n)], n)), self._states(n))
        knobs = self.lattice.knobs(0, ("transition", 0, 0), ("emission", 0, 0))
        if index and not expecting:
            anchor = Anchor(engine.maximise, "model", lambda: engine.maximise(self.rounds[n - 1].expected))
        else:
            model, allowed = self.rounds[n].model, self.lattice.changes.allowed
            anchor = Anchor(
                engine.expect, "emitted" if index else "sums", lambda: engine.expect(model, self.observed, allowed)
            )
        formula = self.explain((kind, n, *entry) if entry else ("likelihood", 0))
        return Step(picture, self._narration(index, formula), formula, anchor, knobs=knobs)

    def _most_changed(self, n: int) -> Ref:
        """The emission probability that the counts of round n move furthest."""
        change = abs(engine.maximise(self.rounds[n].expected).emission - self.rounds[n].model.emission)
        return ("emission", *map(int, np.unravel_index(change.argmax(), change.shape)))

    def _narration(self, index: int, formula: Fact) -> Text:
        n, expecting = divmod(index, 2)
        if not index:
            return say("em.opening")
        if expecting:
            return say("em.expect", n=n + 1, count=formula.name, value=formula.value)
        before, after = (self.rounds[m].log_likelihood for m in (n - 1, n))
        key = "em.maximise" if after - before > SETTLED else "em.settled"
        return say(key, n=n, ratio=ratio(after - before), likelihood=after)

    def _tables(self, kind: str, n: int, active: Ref | None) -> Column:
        tables, states = getattr(self.rounds[n], kind), self.lattice.states

        def cell(entry: Ref) -> Cell:
            value = float(getattr(tables, str(entry[0]))[entry[1:]])
            role = Role.ACTIVE if entry == active else Role.PLAIN if value >= 5e-4 else Role.MUTED
            return Cell(f"{value:.3f}", role, (kind, n, *entry))

        titles = ("table.moves", "table.emissions") if kind == "model" else ("em.moves", "em.emissions")
        focus, width = (int(active[1]), int(active[2])) if active else (0, 0), len(str(self.lattice.length)) + 4
        return Column(
            matrix(
                say(titles[0]), [START_COLUMN, *states], states, lambda *at: cell(move_at(*at)), (focus[0], 0), width
            ),
            matrix(say(titles[1]), self.symbols, states, lambda *at: cell(("emission", *at)), focus, width),
        )

    def _states(self, n: int) -> Table:
        gamma, lattice = self.posteriors(n), self.lattice

        def cell(state: int, t: int) -> Cell:
            role = Role.PLAIN if gamma[t, state] > 0.5 + 1e-9 else Role.MUTED
            tint = state if role is Role.PLAIN else None
            return Cell(f"{gamma[t, state]:.0%}", role, ("round", n, "gamma", t, state), tint)

        return matrix(say("sum.gamma_title"), lattice.hmm.observations, lattice.states, cell, (0, 0), 4)

    def _series(self, n: int, name: Text = "", role: Role = Role.CHOSEN) -> Series:
        likelihoods = [latest.log_likelihood for latest in self.rounds[: n + 1]]
        return Series(name, range(len(likelihoods)), likelihoods, role, ("likelihood", len(likelihoods) - 1))

    def _curve(self, series: Sequence[Series], n: int) -> Curve:
        known = [self.rounds[-1 if self.small else n].log_likelihood, *(y for line in series for y in line.y)]
        span = (min(known), max(*known, min(known) + 1))
        return Curve(say("em.curve"), series, (0, self.iterations), span, say("em.round"))

    def explain(self, ref: Ref) -> Fact:
        return self.facts.explain(ref)

    def result(self) -> dict[str, Any]:
        path = viterbi(*self._scores(self.iterations)).path
        learned = {name: table.tolist() for name, table in self.rounds[-1].model._asdict().items()}
        return {
            "symbols": list(self.symbols),
            "learned": learned,
            "learned_path": None if path is None else [self.lattice.states[state] for state in path.tolist()],
            "log_likelihoods": [latest.log_likelihood for latest in self.rounds],
        }

    def divergence(self, original: Any) -> int | None:
        return 0

    def cost(self, original: Any, index: int) -> Cost:
        n = min(index // 2, len(self.rounds) - 1, len(original.rounds) - 1)
        ours, theirs = self.rounds[n].log_likelihood, original.rounds[n].log_likelihood
        before = original._series(n, say("em.original"), Role.READ)._replace(ref=None)
        curve = self._curve([before, self._series(n, say("em.fork"), Role.ACTIVE)], n)
        return Cost(say("em.cost", n=n, ours=ours, theirs=theirs, ratio=ratio(ours - theirs)), curve)
