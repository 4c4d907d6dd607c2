"""Forks: a run is its input plus a list of changes, run again with the same seed."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from tui_nlp.language import Text


class Fork(NamedTuple):
    """One change, as plain data that a problem file stores. Its lesson checks it and gives it its meaning."""

    step: int  # the step at which it shows
    change: str  # what kind of change: "action", "forbid", "learning_rate"
    target: tuple[str | int, ...] = ()  # what it is made to: a position and a state, a row and a column
    value: str | float = ""


class Option(NamedTuple):
    label: Text
    fork: Fork
    note: Text = ""  # what it costs or, when it is not legal, why not
    chosen: bool = False  # this run takes it, so forcing it changes no result
    best: bool = False  # a right answer, as is every tied one
    legal: bool = True


class Decision(NamedTuple):
    """A choice that the reader can make in the algorithm's place."""

    question: Text
    options: Sequence[Option]
    votable: bool = True  # false for a menu of experiments, where a vote asks for the step's number instead


class Knob(NamedTuple):
    """A number that the reader can change. `fork.value` is its present value."""

    label: Text
    fork: Fork
