"""Actions as people write them, such as `LEFT-ARC(det)`, and the forks that force them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from tui_nlp.engines.syntax.transitions import LEFT_ARC, MOVE_NAMES, REDUCE, RIGHT_ARC, SHIFT, SWAP
from tui_nlp.errors import InputError
from tui_nlp.lessons.parse import say
from tui_nlp.steps.forks import Fork

WRITTEN = re.compile(r"([A-Za-z_ -]+)(?:[(（]([^()（）\s]{0,40})[)）])?")
SPELLINGS = {
    **dict.fromkeys(("shift", "sh"), SHIFT),
    **dict.fromkeys(("leftarc", "left", "la"), LEFT_ARC),
    **dict.fromkeys(("rightarc", "right", "ra"), RIGHT_ARC),
    **dict.fromkeys(("reduce", "re"), REDUCE),
    **dict.fromkeys(("swap", "sw"), SWAP),
}


class Action(NamedTuple):
    move: int
    label: str = ""

    def __str__(self) -> str:
        return f"{MOVE_NAMES[self.move]}({self.label})" if self.label else MOVE_NAMES[self.move]

    @property
    def builds_arc(self) -> bool:
        return self.move in (LEFT_ARC, RIGHT_ARC)


def read_action(text: str) -> Action:
    written = WRITTEN.fullmatch(text.strip())
    move = SPELLINGS.get(re.sub("[_ -]", "", written[1].lower())) if written else None
    if written is None or move is None or (written[2] and not Action(move).builds_arc):
        raise InputError(say("error.action", found=text[:40]))
    return Action(move, written[2] or "")


def read_force(text: str) -> Fork:
    """`3:SHIFT` makes the third action a SHIFT."""
    number, _, action = text.replace("：", ":").partition(":")
    if not (number.isdecimal() and len(number) < 7 and action):
        raise InputError(say("error.force", found=text[:40]))
    return action_fork(int(number), read_action(action.rstrip(",，")))


def action_fork(number: int, action: Action, steps_before: int = 0) -> Fork:
    """Where steps of training come first, the action's number is not its step, and goes in the target."""
    return Fork(steps_before + number, "action", (number,) if steps_before else (), str(action))


def forced_actions(forks: Sequence[Fork]) -> dict[int, Action]:
    """The forced actions by their number, from 1. Of two with one number, the later holds."""
    forced = {}
    for fork in forks:
        number = fork.target[0] if fork.target else fork.step
        if fork.change != "action" or len(fork.target) > 1 or not isinstance(number, int) or number < 1:
            raise InputError(say("error.fork", step=fork.step, change=fork.change[:30]))
        forced[number] = read_action(str(fork.value))
    return forced
