"""Forks, checked: they come from files that people edit."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from tui_nlp.engines.words.ngram import METHODS
from tui_nlp.engines.words.ngram_counts import HIGHEST_ORDER
from tui_nlp.errors import InputError
from tui_nlp.lessons.ngram import say
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.kinds import Choice, Integer, Kind, Line, Number, Origin

K, SHARE = Number(0, 1e6), Number(0, 1)
SETTINGS: dict[str, Kind] = {
    "k": K, "discount": SHARE, "factor": SHARE, "smoothing": Choice(*METHODS), "order": Integer(1, HIGHEST_ORDER),
}  # fmt: skip
PLACED: dict[str, Kind] = {  # these have a target: an order, a position, a column or a row
    "weight": SHARE, "word": Line(), "pick": Line(), "column": K, "size": Number(0.1, 64),
}  # fmt: skip


class Changes:
    def __init__(self, forks: Sequence[Fork]) -> None:
        self.settings: dict[str, Any] = {}
        self._placed: dict[str, dict[int, Any]] = {change: {} for change in PLACED}
        for fork in forks:
            kind = SETTINGS.get(fork.change) or PLACED.get(fork.change)
            if kind is None:
                raise InputError(say("error.fork", change=fork.change, changes=(*SETTINGS, *PLACED)))
            try:
                value = kind.read(fork.value, Origin())
            except InputError as error:
                raise InputError(say("error.fork_value", change=fork.change, problem=error.message)) from None
            if fork.change in SETTINGS:
                self.settings[fork.change] = value
            elif len(fork.target) == 1 and isinstance(fork.target[0], int):
                self._placed[fork.change][fork.target[0]] = value
            else:
                raise InputError(say("error.fork_target", change=fork.change))

    def at(self, change: str, places: range) -> dict[int, Any]:
        """The values of one kind of change, by target."""
        for place in self._placed[change]:
            if place not in places:
                raise InputError(
                    say("error.fork_place", change=change, place=place, first=places.start, last=places.stop - 1)
                )
        return self._placed[change]
