"""The lesson's input, and the checks that turn it into a run."""

from __future__ import annotations

import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from tui_nlp.engines.words.edit_distance import Costs
from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.lessons import card
from tui_nlp.lessons.edit_distance import say
from tui_nlp.lessons.edit_distance.files import scored
from tui_nlp.lessons.edit_distance.run import EditRun
from tui_nlp.lessons.edit_distance.solution import COST_NAMES, MOVE_NAMES, Solution, symbols
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.kinds import Choice, File, Integer, Line, Number, Origin
from tui_nlp.steps.lesson import Lesson, setting

COST, MOST_PAIRS = Number(0, 1e6), 1_000
FILES = ("test", "reference", "sentence")


@dataclass(frozen=True)
class Input:
    source: str = setting(Line(), "", own_input=True, replaces=FILES, hotkey="t")
    target: str = setting(Line(), "", own_input=True, replaces=FILES, hotkey="a")
    unit: str = setting(Choice("characters", "words"), "characters", hotkey="m")
    insert: float = setting(COST, 1.0)
    delete: float = setting(COST, 1.0)
    substitute: float = setting(COST, 1.0, hotkey="k")
    pairs: str = setting(Line(), "")
    test: Data | None = setting(File(), None, own_input=True, replaces=("source", "target", "sentence"))
    reference: Data | None = setting(File(), None, own_input=True, replaces=("source", "target", "sentence"))
    sentence: int | None = setting(Integer(1), None)


def build(given: Input, forks: Sequence[Fork]) -> EditRun:
    prices = {name: getattr(given, name) for name in COST_NAMES}
    prices |= {fork.change: COST.read(fork.value, Origin()) for fork in forks if fork.change in COST_NAMES}
    costs = Costs(**prices, pairs=_pairs(given.pairs, given.unit))
    source, target, files = given.source, given.target, None
    if given.test and given.reference:
        files = scored(given.test, given.reference, given.unit, *costs[:3], tuple(costs.pairs.items()))
        source, target = files.pair(given.sentence)
    elif given.test or given.reference or given.sentence:
        raise InputError(say("error.two_files"))
    sides = symbols(source, given.unit, "source"), symbols(target, given.unit, "target")
    moves: dict[str, dict[tuple[int, int], int]] = {"cell": {}, "turn": {}}
    for fork in (fork for fork in forks if fork.change not in COST_NAMES):
        if fork.change not in moves:
            raise InputError(say("error.fork", change=fork.change[:30], changes=(*moves, *COST_NAMES)))
        moves[fork.change][_place(fork, *map(len, sides))] = MOVE_NAMES.index(
            Choice(*MOVE_NAMES).read(fork.value, Origin())
        )
    return EditRun(Solution(*sides, given.unit, costs, moves["cell"], moves["turn"]), files)


def _place(fork: Fork, rows: int, columns: int) -> tuple[int, int]:
    match fork.target:
        case (int(row), int(column)) if 0 < row <= rows and 0 < column <= columns:
            return row, column
    raise InputError(say("error.place", rows=rows, columns=columns))


def _pairs(text: str, unit: str) -> dict[tuple[Hashable, Hashable], float]:
    """`a e 0.5; m n 0.5` as costs that hold in both directions, unless the other direction is given too."""
    pairs: dict[tuple[Hashable, Hashable], float] = {}
    for entry in filter(str.strip, re.split(r"[;；，\n]|,\s", text)):
        *names, cost = entry.split()
        sides = [symbols(name, unit, "pairs") for name in names]
        if [len(side) for side in sides] != [1, 1] or sides[0] == sides[1]:
            raise InputError(say("error.pair", found=entry.strip()[:30], unit=say(f"unit.{unit}")))
        try:
            pairs[sides[0][0], sides[1][0]] = COST.read(cost, Origin())
        except InputError as error:
            raise InputError(say("error.pair_cost", problem=error.message)) from None
    if len(pairs) > MOST_PAIRS:
        raise InputError(say("error.many_pairs", limit=MOST_PAIRS))
    return {(new, old): cost for (old, new), cost in pairs.items()} | pairs


LESSON = Lesson(card(say.package), say, Input, build)
