"""Viterbi as a run: the start, a step for each cell, the backtrace, and the outcome."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from tui_nlp.engines.sequences import viterbi as engine
from tui_nlp.language import Text
from tui_nlp.lessons.trellis import facts, narration, say
from tui_nlp.lessons.trellis.grid import Grid
from tui_nlp.lessons.trellis.lattice import Lattice, leaders, ratio
from tui_nlp.lessons.trellis.picture import Moment, Scene
from tui_nlp.steps.forks import Decision, Fork, Option
from tui_nlp.steps.formula import Fact
from tui_nlp.steps.run import Cost, Run
from tui_nlp.steps.step import Anchor, Step
from tui_nlp.steps.views import Column, Extra, Picture, Ref, Row


class TrellisRun(Run):
    """A lesson may override `picture` and `narration` to add its own."""

    forks_depend_on_history = False

    def __init__(self, lattice: Lattice) -> None:
        self.lattice, self.grid = lattice, Grid(lattice, lattice.delta)
        self.filled = len(lattice.cells)  # the step that fills the last cell
        self.onward = engine.best_onward(lattice.transition, lattice.emission, lattice.end)
        greedy, self.greedy_score = engine.greedy(*lattice.scores)
        self.greedy: list[int] = greedy.tolist()
        self.parting = None if lattice.path is None else _first_difference(self.greedy, lattice.path.tolist())
        constrained = np.flatnonzero(~lattice.changes.allowed.all(axis=1))[:1].tolist()
        # The position that the last step keeps in view
        self.notable: int = next(t for t in (*constrained, self.first_error(), self.parting, 0) if t is not None)
        self.remarks = [say("underflow")] * lattice.underflows

    def __len__(self) -> int:
        return self.filled + 2 + (0 if self.lattice.path is None else self.lattice.length)

    def phases(self) -> Sequence[int]:
        columns = (start + 1 for start in self.lattice.column_starts)
        return list(dict.fromkeys([0, *columns, self.filled + 1, len(self) - 1]))

    def moment(self, index: int) -> Moment:
        lattice, path = self.lattice, self.lattice.path
        if index == 0:
            return Moment("start", 0, 0)
        if index <= self.filled:
            return Moment("cell", *lattice.cells[index - 1].tolist())
        if path is None:
            return Moment("done", *lattice.cells[-1].tolist())
        if index == len(self) - 1:
            t = self.notable
            return Moment("done", t, int(path[t]))
        t = lattice.length - (index - self.filled)
        return Moment("end" if index == self.filled + 1 else "back", t, int(path[t]))

    def tracing_step(self, t: int) -> int:
        """The step at which the backtrace settles position t; the last, if there is no path."""
        return min(self.filled + self.lattice.length - t, len(self) - 1)

    def first_error(self) -> int | None:
        """The first position at which the best path is not the gold one."""
        path, gold = self.lattice.path_names(), self.lattice.hmm.gold
        return _first_difference(path, gold) if path and gold else None

    def step(self, index: int) -> Step:
        scene = Scene(self.grid, self.moment(index))
        phase, t, state = scene.moment
        step = Step(self.picture(scene), self.narration(scene), self._formula(scene), self._anchor(scene))
        if phase == "cell":
            move: Ref = ("transition", scene.sources[0] if scene.sources else 0, state) if t else ("start", state)
            knobs = self.lattice.knobs(index, move, ("emission", t, state))
            return step._replace(decision=cell_decision(self.lattice, index, t, state), knobs=knobs)
        return step._replace(decision=self._choice(index, scene)) if phase in ("end", "back") else step

    def picture(self, scene: Scene) -> Picture:
        return Column(Row(scene.delta(), Extra(scene.psi())), self.below(scene))

    def below(self, scene: Scene) -> Picture:
        """What stands under the trellis."""
        if scene.phase == "done" and self.lattice.path is not None:
            return scene.paths(self.greedy, self.greedy_score)
        return scene.candidates()

    def narration(self, scene: Scene) -> Text:
        if scene.phase == "start":
            return narration.opening(self.lattice)
        if scene.phase == "done":
            return narration.closing(self.lattice, self.greedy, self.greedy_score, self.parting)
        return narration.cell(self.lattice, scene.t, scene.state) if scene.filling else narration.traced(scene)

    def _formula(self, scene: Scene) -> Fact | None:
        if scene.phase == "back":
            return facts.pointer(self.lattice, scene.t + 1, scene.traced(scene.t + 1) or 0)
        if scene.filling:
            return facts.delta(self.lattice, scene.t, scene.state)
        return None if scene.phase == "start" else facts.best(self.lattice)

    def _anchor(self, scene: Scene) -> Anchor:
        lattice = self.lattice

        def again() -> object:
            return engine.viterbi(*lattice.scores)

        if scene.phase in ("end", "back"):
            return Anchor(engine.backtrace, "state", again, visit=lattice.length - 1 - scene.t, occurrence=1)
        if scene.phase == "done":
            return Anchor(engine.viterbi, "path", again)
        if scene.t:
            return Anchor(engine.fill, "delta", again, visit=scene.t - 1, occurrence=2)
        return Anchor(engine.fill, "delta", again, occurrence=1)

    def _choice(self, index: int, scene: Scene) -> Decision:
        """Which state the path takes at this position, each with the best that can be done through it."""
        lattice, t = self.lattice, scene.t
        into = engine.candidates_into(lattice.delta, lattice.transition, t).max(axis=0) if t else lattice.start
        through = into + lattice.free_emission[t] + self.onward[t]
        after = scene.traced(t + 1) if scene.phase == "back" else None
        best = leaders(lattice.delta[t] + lattice.end if after is None else lattice.ways_into(t + 1, after))
        options = []
        for state in np.flatnonzero(lattice.stepped[t]).tolist():
            name, chosen, legal = lattice.states[state], state == scene.state, bool(through[state] > -np.inf)
            note = say("option.through", ratio=ratio(through[state] - lattice.score)) if legal else say("option.none")
            fork = Fork(index, "allow" if chosen else "force", (t + 1, name))
            options.append(Option(name, fork, say("option.taken") if chosen else note, chosen, state in best, legal))
        return Decision(say("question.state", word=lattice.hmm.word(t), position=t + 1), options)

    def explain(self, ref: Ref) -> Fact:
        if ref[0] == "greedy":
            return facts.path_score(self.lattice, ref, "P", self.greedy, self.greedy_score)
        return facts.explain(self.lattice, ref)

    def result(self) -> dict[str, Any]:
        return trellis_result(self.lattice)

    def divergence(self, original: Any) -> int | None:
        return first_changed_cell(self.lattice, original.lattice)

    def cost(self, original: Any, index: int) -> Cost:
        return Cost(path_cost(self.lattice, original.lattice))


def cell_decision(lattice: Lattice, index: int, t: int, state: int) -> Decision:
    """Force every path through a cell, keep them all out of it, or leave it to the model."""
    changes, name = lattice.changes, lattice.states[state]
    present = "force" if changes.forced.get(t) == state else "allow" if changes.allowed[t, state] else "forbid"
    options = [
        Option(say(f"option.{change}", state=name), Fork(index, change, (t + 1, name)), chosen=change == present)
        for change in ("force", "forbid", "allow")
        if (change, present) != ("allow", "force")
    ]
    return Decision(say("question.cell", state=name, word=lattice.hmm.word(t), position=t + 1), options, votable=False)


def trellis_result(lattice: Lattice) -> dict[str, Any]:
    """The tables have a row for each position. `viterbi` holds probabilities, which may have underflowed to 0."""
    names = [*lattice.states, None]
    return {
        "states": list(lattice.states),
        "observations": list(lattice.hmm.observations),
        "viterbi": np.exp(lattice.delta).tolist(),
        "log_viterbi": lattice.delta.tolist(),
        "backpointers": [[names[source] for source in row] for row in lattice.psi.tolist()],
        "path": lattice.path_names(),
        "path_probability": math.exp(lattice.score),
        "log_probability": lattice.score,
        "best_state_per_column": [
            names[state if t < lattice.reached else -1] for t, state in enumerate(engine.winner(lattice.delta.T))
        ],
    }


def first_changed_cell(forked: Lattice, original: Lattice) -> int | None:
    """The first step at which δ differs."""
    changed = np.argwhere(forked.delta != original.delta)
    return forked.step_of(*changed[0].tolist()) if len(changed) else None


def path_cost(forked: Lattice, original: Lattice) -> Text:
    if forked.path is None:
        return say("cost.still_none") if original.path is None else narration.no_path(forked)
    if original.path is None:
        return say("cost.rescued")
    moved, factor = np.flatnonzero(forked.path != original.path), ratio(forked.score - original.score)
    if not len(moved):
        return say("cost.same_path", ratio=factor)
    t = int(moved[0])
    states = {"new": forked.states[forked.path[t]], "old": forked.states[original.path[t]]}
    return say("cost.new_path", ratio=factor, moved=len(moved), word=forked.hmm.word(t), **states)


def _first_difference(some: Sequence[object], whole: Sequence[object]) -> int | None:
    return next((t for t, item in enumerate(whole) if t >= len(some) or some[t] != item), None)
