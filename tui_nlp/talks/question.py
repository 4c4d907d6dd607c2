"""What can be asked at a step, and a picture that does not give the answer away."""

from __future__ import annotations

from collections.abc import Sequence
from numbers import Real
from typing import NamedTuple

from tui_nlp.language import Text, render
from tui_nlp.steps.forks import Option
from tui_nlp.steps.formula import Fact
from tui_nlp.steps.run import Run
from tui_nlp.steps.views import Picture
from tui_nlp.talks import say

MOST_OPTIONS = 6  # more would crowd out the picture


class Question(NamedTuple):
    """A choice among `options`, or else the value of `fact`."""

    text: Text
    step: int  # the step whose picture is shown while it is asked
    picture: Picture
    options: Sequence[Option] = ()
    fact: Fact | None = None

    @property
    def numeric(self) -> bool:
        return self.fact is not None and isinstance(self.fact.value, Real)


def question_at(run: Run, index: int, cell: Fact | None = None) -> Question | None:
    """The question about `cell`; without one, about the step's decision or else its formula."""
    step, before = run.step(index), max(index - 1, 0)
    if step.decision and step.decision.votable and cell is None:
        options = step.decision.options
        if len(options) > MOST_OPTIONS:  # a long list is a ranking, whose order would give the answer away
            kept = sorted(options, key=lambda option: (not (option.best or option.chosen), not option.legal))
            options = sorted(kept[:MOST_OPTIONS], key=lambda option: render(option.label))
        shows_answer = any(option.best and option.fork.step <= index for option in options)
        shown = before if shows_answer else index
        return Question(step.decision.question, shown, run.step(shown).picture, options)
    fact = cell or step.formula
    if fact is None or isinstance(fact.value, tuple):
        return None
    shown = before if step.formula and fact.ref == step.formula.ref else index
    return Question(say("what_is", name=fact.name), shown, run.step(shown).picture, fact=fact)
