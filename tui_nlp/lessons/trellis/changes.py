"""The forks of a trellis: force, forbid or allow a state at a position, or change one probability."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from tui_nlp.errors import InputError
from tui_nlp.lessons.trellis import say
from tui_nlp.lessons.trellis.model import Hmm
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.kinds import Number, Origin
from tui_nlp.steps.views import Ref

CONSTRAINTS = ("force", "forbid", "allow")
TARGETS = dict.fromkeys(CONSTRAINTS, 2) | {"start": 1, "transition": 2, "emission": 2}  # the parts of each target


class Changes:
    """The model's tables after its forks. A later fork overrides an earlier one, and no row is renormalised."""

    def __init__(self, hmm: Hmm, forks: Sequence[Fork]) -> None:
        self.hmm = hmm
        self.tables = {
            name: np.array(getattr(hmm, name), np.float64) for name in ("start", "transition", "emission")
        } | {"end": np.ones(len(hmm.states)) if hmm.end is None else np.array(hmm.end, np.float64)}
        self.allowed = np.ones(hmm.emission.shape, bool)  # (time, states)
        self.forced: dict[int, int] = {}  # by position
        for fork in forks:
            if len(fork.target) != TARGETS.get(fork.change):
                raise InputError(say("fork.unknown", change=fork.change[:30]))
            (self._constrain if fork.change in CONSTRAINTS else self._set)(fork)

    def probability(self, ref: Ref) -> float:
        return float(self.tables[str(ref[0])][tuple(map(int, ref[1:]))])

    def fork_of(self, ref: Ref, step: int) -> Fork:
        """The fork that sets a parameter to its present value."""
        states, first, last = self.hmm.states, int(ref[1]), int(ref[-1])
        if ref[0] == "emission":
            target: tuple[str, ...] = (states[last], self.hmm.observations[first])
        else:
            target = tuple(states[int(index)] for index in ref[1:])
        return Fork(step, str(ref[0]), target, self.probability(ref))

    def _state(self, name: object) -> int:
        if str(name) not in self.hmm.states:
            raise InputError(say("fork.state", state=str(name)[:30], states=tuple(self.hmm.states[:20])))
        return self.hmm.states.index(str(name))

    def _constrain(self, fork: Fork) -> None:
        position, state = fork.target[0], self._state(fork.target[1])
        if not isinstance(position, int) or not 1 <= position <= len(self.allowed):
            raise InputError(say("fork.position", position=str(position)[:30], last=len(self.allowed)))
        t = position - 1
        if fork.change == "force":
            self.allowed[t], self.forced[t] = False, state
        self.allowed[t, state] = fork.change != "forbid"
        if self.allowed[t].sum() != 1:
            self.forced.pop(t, None)

    def _set(self, fork: Fork) -> None:
        refs: list[Ref]
        if fork.change == "emission":
            state, symbol = self._state(fork.target[0]), str(fork.target[1])
            refs = [("emission", t, state) for t, seen in enumerate(self.hmm.observations) if seen == symbol]
            if not refs:
                raise InputError(say("fork.symbol", symbol=symbol[:30]))
        else:
            refs = [(fork.change, *map(self._state, fork.target))]
        if not self.hmm.changeable(refs[0]):
            raise InputError(say("fork.fixed", name=self.hmm.name(refs[0])))
        try:
            value = Number(0, 1).read(fork.value, Origin())
        except InputError as error:
            raise InputError(say("fork.value", name=self.hmm.name(refs[0]), problem=error.message)) from None
        for ref in refs:
            self.tables[fork.change][tuple(map(int, ref[1:]))] = value


def constraint(change: str, typed: str) -> Fork:
    """A fork from the command line's `3:NOUN`."""
    position, _, state = typed.replace("：", ":").partition(":")
    if not (position.isdecimal() and len(position) < 10 and state):
        raise InputError(say("fork.shorthand", found=typed[:30]))
    return Fork(0, change, (int(position), state))
