"""A step is data: one description feeds the screen, every export, "why", forks and practice."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from tui_nlp.language import Text
from tui_nlp.steps.forks import Decision, Knob
from tui_nlp.steps.formula import Fact
from tui_nlp.steps.views import Picture


class Anchor(NamedTuple):
    """The statement of an engine that computed a step: the one in `function` that assigns `variable`."""

    function: Callable[..., object]
    variable: str  # or "return"
    call: Callable[[], object]  # runs the engine again, changing nothing, so that its real variables can be read
    visit: int = 0  # how many times the statement runs before the time that matters
    occurrence: int = 0  # which one, where several statements assign the variable


class Link(NamedTuple):
    """A closer look, which Enter opens and Esc leaves: the same problem with some options changed."""

    label: Text
    options: Mapping[str, object]  # written as in a problem file
    step: int = 0


class Step(NamedTuple):
    picture: Picture
    narration: Text  # one or two plain sentences about this step
    formula: Fact | None = None
    anchor: Anchor | None = None
    decision: Decision | None = None
    knobs: Sequence[Knob] = ()
    link: Link | None = None
