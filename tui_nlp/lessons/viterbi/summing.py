"""Forward, backward and the posteriors as a run, with Viterbi beside them: the sum against the max."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from tui_nlp.engines.sequences import forward as engine
from tui_nlp.engines.sequences.viterbi import log, winner
from tui_nlp.language import Text
from tui_nlp.lessons.trellis import narration
from tui_nlp.lessons.trellis.grid import Grid
from tui_nlp.lessons.trellis.lattice import Lattice, ratio
from tui_nlp.lessons.trellis.run import cell_decision, first_changed_cell, path_cost
from tui_nlp.lessons.viterbi import say
from tui_nlp.lessons.viterbi.parameters import Parameters
from tui_nlp.lessons.viterbi.sum_facts import SumFacts
from tui_nlp.lessons.viterbi.sum_picture import SumScene
from tui_nlp.steps.formula import Fact
from tui_nlp.steps.run import Cost, Run
from tui_nlp.steps.step import Anchor, Step
from tui_nlp.steps.views import Extra, Ref, Row


class SummingRun(Run):
    """The start, α cell by cell, the total, β cell by cell from the right, γ column by column, and the outcome."""

    def __init__(self, lattice: Lattice) -> None:
        self.lattice, self.facts, self.parameters = lattice, SumFacts(lattice), Parameters(lattice)
        sums, self.count = self.facts.sums, len(lattice.cells)
        beta = np.where(lattice.stepped, sums.beta, -np.inf)
        tables = {"alpha": sums.alpha, "beta": beta, "delta": lattice.delta, "gamma": log(self.facts.posteriors)}
        self.grids = {name: Grid(lattice, scores) for name, scores in tables.items()}
        self.leftwards = lattice.cells[np.argsort(-lattice.cells[:, 0], kind="stable")]
        self.likeliest = winner(log(self.facts.posteriors).T)
        self.disputed = [] if lattice.path is None else np.flatnonzero(self.likeliest != lattice.path).tolist()

    def __len__(self) -> int:
        return self.count + 2 if self.lattice.path is None else 2 * self.count + self.lattice.length + 3

    def phases(self) -> Sequence[int]:
        steps = [0, *(start + 1 for start in self.lattice.column_starts), self.count + 1]
        if self.lattice.path is None:
            return steps
        backward = np.flatnonzero(np.diff(self.leftwards[:, 0], prepend=-1)) + self.count + 2
        return [*steps, *backward.tolist(), 2 * self.count + 2, len(self) - 1]

    def _moment(self, index: int) -> tuple[Any, ...]:
        """The phase, the position and the state."""
        lattice, count = self.lattice, self.count
        if index <= count:
            return ("alpha", *lattice.cells[index - 1].tolist()) if index else ("start", 0, 0)
        if lattice.path is None:
            return ("done", *lattice.cells[-1].tolist())
        if index == count + 1:
            return "total", lattice.length - 1, int(lattice.path[-1])
        if index < 2 * count + 2:
            return ("beta", *self.leftwards[index - count - 2].tolist())
        done = index == len(self) - 1
        t = (self.disputed or [0])[0] if done else index - 2 * count - 2
        return "done" if done else "gamma", t, int(self.likeliest[t])

    def step(self, index: int) -> Step:
        phase, t, state = self._moment(index)
        lattice, scene = self.lattice, SumScene(self.facts, self.grids, phase, t, state)
        moves: list[Ref] = [("transition", state, j) for j in scene.others]
        if phase == "alpha":
            moves = [("transition", i, state) for i in scene.others] if t else [("start", state)]
        main, other = scene.tables()
        emission = (t, state) if phase == "alpha" else None
        picture = self.parameters.around(Row(main, Extra(other)), scene.below(), moves, emission)
        step = Step(picture, self._narration(scene), anchor=self._anchor(phase, t))
        if phase not in ("alpha", "beta", "gamma"):
            return step._replace(formula=None if phase == "start" else self._total())
        knobs = lattice.knobs(index, *moves[:1], ("emission", t, state))
        decision = cell_decision(lattice, index, t, state)
        return step._replace(formula=self.explain((phase, t, state)), decision=decision, knobs=knobs)

    def _total(self) -> Fact:
        """As logarithms the sum is long, and the bars show its terms."""
        fact = self.facts.total()
        return fact._replace(expression=None, note=say("sum.total_note")) if self.lattice.logs else fact

    def _narration(self, scene: SumScene) -> Text:
        lattice, sums, phase, t, state = self.lattice, self.facts.sums, scene.phase, scene.t, scene.state
        words = {"state": lattice.states[state], "word": lattice.hmm.word(t)}
        if phase == "start":
            return say("sum.opening")
        if phase == "alpha":
            if sums.alpha[t, state] == -math.inf:
                return narration.dead_cell(lattice, t, state)
            key = "sum.alpha" if len(scene.others) > 1 else "sum.alpha_one" if t else "sum.alpha_first"
            return say(key, n=len(scene.others), share=_share(lattice.delta[t, state] - sums.alpha[t, state]), **words)
        if lattice.path is None:
            return narration.no_path(lattice)
        if phase == "beta":
            return say("sum.beta_last" if t == lattice.length - 1 else "sum.beta", **words)
        best = lattice.states[lattice.path[t]]
        if phase == "gamma":
            key = "sum.gamma" if state == lattice.path[t] else "sum.gamma_differs"
            return say(key, share=f"{self.facts.posteriors[t, state]:.1%}", best=best, **words)
        if phase == "total":
            return say("sum.total", share=_share(lattice.score - sums.total))
        return say("sum.differ", n=len(self.disputed), best=best, **words) if self.disputed else say("sum.agree")

    def _anchor(self, phase: str, t: int) -> Anchor:
        def again() -> object:
            return engine.posteriors(engine.forward_backward(*self.lattice.scores))

        if phase in ("start", "alpha"):
            return Anchor(engine.forward, "alpha", again, max(t - 1, 0), 1 + bool(t))
        if phase == "beta":
            behind = self.lattice.length - 1 - t
            return Anchor(engine.backward, "beta", again, max(behind - 1, 0), 1 + bool(behind))
        if phase == "gamma":
            return Anchor(engine.posteriors, "gamma", again)
        return Anchor(engine.forward_backward, "total", again)

    def explain(self, ref: Ref) -> Fact:
        return self.facts.explain(ref)

    def result(self) -> dict[str, Any]:
        path = [self.lattice.states[state] for state in self.likeliest.tolist()]
        return {"posterior_path": None if self.lattice.path is None else path}

    def divergence(self, original: Any) -> int | None:
        return first_changed_cell(self.lattice, original.lattice)

    def cost(self, original: Any, index: int) -> Cost:
        paths = path_cost(self.lattice, original.lattice)
        if self.lattice.path is None or original.lattice.path is None:
            return Cost(paths)
        return Cost(say("sum.cost", ratio=ratio(self.facts.sums.total - original.facts.sums.total), paths=paths))


def _share(difference: float) -> Text | float:
    return f"{math.exp(difference):.1%}" if difference > -6 else ratio(difference)
