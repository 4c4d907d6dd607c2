"""One sentence's parse, with what each action cost and what became of each gold arc."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

from tui_nlp.engines.syntax.oracle import IllegalMove, best_after, derive
from tui_nlp.engines.syntax.reachable import arcs_at_risk, lost_arcs
from tui_nlp.engines.syntax.transitions import ARC_EAGER, LEFT_ARC, MOVE_NAMES, MOVES, Configuration, obstacles
from tui_nlp.engines.syntax.trees import ROOT, Attachment, attachment, relation
from tui_nlp.errors import InputError
from tui_nlp.language import Text, subscript
from tui_nlp.lessons.parse import say
from tui_nlp.lessons.parse.actions import Action
from tui_nlp.lessons.parse.sentence import Task, quoted

MOST_ARCS_NAMED = 6


class Damage(NamedTuple):
    """Gold arcs, each known by its dependent."""

    lost: list[int]
    at_risk: list[int]
    conflict: int  # how many of those at risk must go


def oracle_label(head: int, gold_head: int, gold_label: str) -> str:
    """A gold arc has its gold label. Any other has the label for a relation that is not known."""
    if head == gold_head or not gold_label:
        return gold_label
    return "root" if head == ROOT else "dep"


class Trace:
    """`given` are the actions that the oracle does not choose, by their number from 1.

    Step i is the configuration after i actions, so `actions[i]` is the one to come.
    """

    def __init__(self, task: Task, system: str, given: Mapping[int, Action]) -> None:
        self.task, self.system, self.gold = task, system, task.heads or ()
        self.length = len(task.words)
        repeats = Counter(task.words)
        names = (quoted(word) + subscript(at) * (repeats[word] > 1) for at, word in enumerate(task.words, 1))
        self.names = ("ROOT", *names)
        try:
            derivation = derive(system, self.length, task.heads, {at: action.move for at, action in given.items()})
        except IllegalMove as error:
            raise self.refusal(error) from None
        self.configurations, self.moves, self.due, self.plans, self.finished = derivation
        self.last = len(self.moves)
        if unused := [number for number in given if number > self.last]:
            raise InputError(
                say("error.past_end" if self.finished else "error.gap", number=min(unused), last=self.last)
            )
        self.actions: list[Action] = []
        self.built_by: dict[int, int] = {}  # for each attached word, the number of the action that attached it
        for index, move in enumerate(self.moves):
            self.actions.append(self.labelled(index, given.get(index + 1, Action(move))))
            if self.actions[-1].builds_arc:
                self.built_by[self.arc(index, move)[1]] = index + 1
        self.heads = self.configurations[-1].heads
        numbers = (self.built_by.get(word) for word in range(1, self.length + 1))
        self.labels = tuple(self.actions[number - 1].label if number else "" for number in numbers)
        self._damage: dict[int, Damage] = {}
        self._after: dict[tuple[int, int], int] = {}

    def pair(self, configuration: Configuration) -> tuple[int, int]:
        """The two words that an arc would join; ROOT stands in for one that is missing."""
        stack, buffer, _ = configuration
        return (stack[-1], (*buffer, ROOT)[0]) if self.system == ARC_EAGER else ((ROOT, *stack)[-2], stack[-1])

    def arc(self, index: int, move: int) -> tuple[int, int]:
        """The head and the dependent that `move` joins at step `index`."""
        left, right = self.pair(self.configurations[index])
        return (right, left) if move == LEFT_ARC else (left, right)

    def labelled(self, index: int, action: Action) -> Action:
        if action.label or not action.builds_arc or not self.gold:
            return action
        head, word = self.arc(index, action.move)
        return Action(action.move, oracle_label(head, self.gold[word - 1], self.task.labels[word - 1]))

    def arrow(self, head: int, dependent: int) -> str:
        return f"{self.names[head]} → {self.names[dependent]}"

    def gold_arrows(self, words: list[int]) -> tuple[str, ...]:
        named = tuple(self.arrow(self.gold[word - 1], word) for word in words[:MOST_ARCS_NAMED])
        return named + ("…",) * (len(words) > MOST_ARCS_NAMED)

    def is_right(self, word: int) -> bool:
        """Whether the word ends with its gold head and label."""
        same_label = relation(self.labels[word - 1]) == relation(self.task.labels[word - 1])
        return self.heads[word - 1] == self.gold[word - 1] and same_label

    def obstacles(self, index: int) -> dict[int, Text]:
        """Why each illegal move is so."""
        configuration = self.configurations[index]
        return {move: self._reason(rule, configuration) for move, rule in obstacles(self.system, configuration).items()}

    def _reason(self, rule: str, configuration: Configuration) -> Text:
        left, right = (self.names[word] for word in self.pair(configuration))
        return say(f"illegal.{rule}", left=left, right=right, system=self.system)

    def refusal(self, error: IllegalMove) -> InputError:
        reason = self._reason(error.rule, error.configuration)
        return InputError(say("error.illegal", number=error.number, action=MOVE_NAMES[error.move], reason=reason))

    def best(self, index: int) -> int:
        """The most gold arcs that the parse can still end with."""
        return self.plans[index].score

    def best_after(self, index: int, move: int) -> int:
        if move == self.moves[index]:
            return self.best(index + 1)
        if move == self.due[index]:
            return self.best(index)
        if (index, move) not in self._after:
            self._after[index, move] = best_after(self.system, self.configurations[index], self.gold, move)
        return self._after[index, move]

    def cost(self, index: int, move: int) -> int:
        return self.best(index) - self.best_after(index, move)

    def legal(self, index: int) -> list[int]:
        illegal = obstacles(self.system, self.configurations[index])
        return [move for move in MOVES[self.system] if move not in illegal]

    def damage(self, index: int) -> Damage:
        if self.best(index) == self.length:
            return Damage([], [], 0)
        if index not in self._damage:
            configuration = self.configurations[index]
            lost = lost_arcs(self.system, configuration, self.gold)
            conflict = self.length - len(lost) - self.best(index)
            at_risk = arcs_at_risk(self.system, configuration, self.gold, self.plans[index]) if conflict else []
            self._damage[index] = Damage(lost, at_risk, conflict)
        return self._damage[index]

    def is_error(self, index: int) -> bool:
        """Whether the action after step `index` cost a gold arc, or gave one the wrong label."""
        move = self.moves[index]
        if not self.gold or self.cost(index, move) > 0:
            return bool(self.gold)
        head, word = self.arc(index, move)
        return self.is_wrong_arc(index) and head == self.gold[word - 1]

    def is_wrong_arc(self, index: int) -> bool:
        action = self.actions[index]
        return bool(self.gold) and action.builds_arc and not self.is_right(self.arc(index, action.move)[1])

    def first_error(self) -> int:
        """The step of the first action that did harm or built a wrong arc; 0 if none did."""
        return next((at + 1 for at in range(self.last) if self.is_error(at) or self.is_wrong_arc(at)), 0)

    @cached_property
    def score(self) -> Attachment:
        return attachment(self.heads, self.labels, self.gold, self.task.labels)
