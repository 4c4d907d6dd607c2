"""Actions as people write them, such as `LEFT-ARC(det)`, and the forks that force them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from tui_nlp.engines.syntax.transitions import LEFT_ARC, MOVE_NAMES, REDUCE, RIGHT_ARC, SHIFT, SWAP
from tui_nlp.errors import InputError
from tui_nlp.lessons.parse import say
from tui_nlp.steps.forks import Fork

SPELLINGS = {
    **dict.fromkeys(("shift", "sh", "s", "移进", "移入"), SHIFT),
    **dict.fromkeys(("leftarc", "left", "la", "l", "左弧"), LEFT_ARC),
    **dict.fromkeys(("rightarc", "right", "ra", "r", "右弧"), RIGHT_ARC),
    **dict.fromkeys(("reduce", "re", "归约"), REDUCE),
    **dict.fromkeys(("swap", "sw", "交换"), SWAP),
}
_MOVE = "|".join(sorted(SPELLINGS, key=len, reverse=True)).replace("arc", "[_ -]?arc")
WRITTEN = re.compile(
    rf"({_MOVE})(?: *[(（] *([^()（）\s]{{0,40}}) *[)）]|[:：_-](?!arc$)([\w:]{{1,40}}))?", re.IGNORECASE
)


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
    label = (written[2] or written[3] or "") if written else ""
    if move is None or (label and not Action(move).builds_arc):
        raise InputError(say("error.action", found=text[:40]))
    return Action(move, label)


def divide_actions(typed: str) -> list[str]:
    """A typed derivation, in which `LEFT ARC (det)` is one action and numbering is none."""
    entries = re.findall(r"(?i)[^\s,，、;；→\[\](（]+(?: arc\b)?(?: *[(（][^()（）]*[)）])?", typed.replace("->", " "))
    return [entry for entry in entries if not re.fullmatch(r"\d+[.):]", entry)]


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
