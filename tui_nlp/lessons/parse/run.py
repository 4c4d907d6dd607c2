"""A parse as steps: step i is the configuration after i actions."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from tui_nlp.engines.syntax.oracle import static_oracle
from tui_nlp.engines.syntax.reachable import best_plan
from tui_nlp.engines.syntax.transitions import (
    ARC_STANDARD,
    MOVE_NAMES,
    MOVES,
    NONE,
    SHIFT,
    WITH_SWAP,
    Batch,
    apply,
    padded,
)
from tui_nlp.engines.syntax.trees import attachment, projective_order
from tui_nlp.errors import InputError
from tui_nlp.language import Text
from tui_nlp.lessons.parse import facts, panels, prose, say
from tui_nlp.lessons.parse.actions import Action, action_fork
from tui_nlp.lessons.parse.systems import Race
from tui_nlp.lessons.parse.trace import Trace
from tui_nlp.steps.forks import Decision, Option
from tui_nlp.steps.formula import Fact
from tui_nlp.steps.run import Cost, Report, Run
from tui_nlp.steps.step import Anchor, Step
from tui_nlp.steps.views import Arcs, Column, Extra, Lazy, Picture, Ref, Row

if TYPE_CHECKING:
    from tui_nlp.lessons.parse.evaluation import Evaluation

SHORT = 8  # words. A longer sentence takes the whole height, with the other panels at its side.


class ParseRun(Run):
    """The oracle makes every move that is not forced. With no gold tree, every move is the reader's."""

    steps_before = 0  # steps of training that are shown before the parse
    evaluation: Callable[[], Evaluation] | None = None  # of the test file
    whole_file = False  # whether the result is the test file's rather than this sentence's

    def __init__(self, trace: Trace, forced: Mapping[int, Action], side_by_side: bool = False) -> None:
        self.trace, self.forced, self.side_by_side = trace, forced if trace.gold else {}, side_by_side
        self.heading: Text = trace.system if trace.gold else say("heading.by_hand", system=trace.system)
        self.remarks: list[Text] = []
        if trace.gold and trace.best(0) < trace.length:
            self.remarks.append(say("remark.crossing", system=trace.system))

    def __len__(self) -> int:
        return self.trace.last + 1

    def phases(self) -> Sequence[int]:
        """The start, and each action that was forced or did harm; with none such, each word's SHIFT."""
        trace = self.trace
        marked = [at + 1 for at in range(trace.last) if at + 1 in self.forced or trace.is_error(at)]
        return [0, *(marked or (at + 1 for at, move in enumerate(trace.moves) if move == SHIFT))]

    def step(self, index: int) -> Step:
        parts = self.picture(index), self.narration(index), self.formula(index), self.anchor(index)
        return Step(*parts, decision=None if self.is_end(index) else self.decision(index))

    def is_end(self, index: int) -> bool:
        return self.trace.finished and index == self.trace.last

    def picture(self, index: int) -> Picture:
        trace, long = self.trace, self.trace.length > SHORT
        trees = self.trees(index)
        if self.side_by_side:
            race = Race(self._by_each_system, trace, index, self.forced)
            return Column(trees, race.stacks(), Extra(race.actions()))
        if long and self.is_end(index):
            return Column(trees, panels.score(trace, index)) if trace.gold else trees
        machine = panels.machine(trace, index, self.forced, narrow=long)
        if long:
            return Row(trees, Column(machine, *self.side(index), *self.more(index, long)))
        return Column(Row(trees, Column(*self.side(index))), machine, Extra(Row(*self.more(index, long))))

    def trees(self, index: int) -> Arcs:
        return panels.trees(self.trace, index)

    def side(self, index: int) -> list[Picture]:
        """The panels beside the trees."""
        if not self.trace.gold:
            return [panels.controls(self.trace, index)]
        if index == 0 and self.trace.system == ARC_STANDARD and not self.trace.damage(0).at_risk:
            return [panels.score(self.trace, 0), panels.search(self.trace)]
        return [
            panels.score(self.trace, index),
            panels.damage(self.trace, index, 4 if self.trace.length > SHORT else 6),
        ]

    def more(self, index: int, long: bool) -> list[Picture]:
        """The panels that fill what room is left."""
        log = panels.log(self.trace, index, self.forced, full=not long)
        return [log, Extra(panels.choices(self.trace, index))] if self.trace.gold and not long else [log]

    @cached_property
    def _by_each_system(self) -> list[Trace]:
        """The other systems derive the gold tree or, where there is none, the tree that this run built."""
        trace = self.trace
        if not (trace.gold or trace.finished):
            return [trace]
        task = trace.task if trace.gold else trace.task._replace(heads=trace.heads, labels=trace.labels)
        return [trace if system == trace.system else Trace(task, system, {}) for system in MOVES]

    def narration(self, index: int) -> Text:
        trace = self.trace
        if index == 0:
            return prose.opening(trace)
        if self.is_end(index) and self.side_by_side:
            return say("end.systems", systems=tuple(map(_outcome, self._by_each_system)))
        effect = prose.effect(trace, index - 1)
        return prose.joined(effect, prose.ending(trace) if self.is_end(index) else self.comment(index))

    def comment(self, index: int) -> Text:
        """Why the action that led to step `index` was taken, or what it cost."""
        if not self.trace.gold:
            return say("by_hand.next") if index == self.trace.last else ""
        if index in self.forced:
            return say("verdict.forced", verdict=prose.verdict(self.trace, index - 1))
        return prose.reason(self.trace, index - 1)

    def formula(self, index: int) -> Fact | None:
        trace = self.trace
        if not trace.gold:
            return None
        if self.is_end(index):
            return facts.uas(trace)
        return facts.cost(trace, index - 1, trace.moves[index - 1]) if index else facts.best(trace, 0)

    def anchor(self, index: int) -> Anchor:
        trace, at = self.trace, max(index - 1, 0)
        system, gold, before = trace.system, trace.gold, trace.configurations[at]
        if not gold and index == 0:
            return Anchor(Batch.__init__, "rows", lambda: Batch(system, [trace.length]))
        if not gold:
            return Anchor(apply, "depth", lambda: apply(Batch.of(system, before), np.array([trace.moves[at]])))
        if index == 0:
            return Anchor(best_plan, "score", partial(best_plan, system, before, gold))
        if self.is_end(index):
            return Anchor(attachment, "return", partial(attachment, trace.heads, trace.labels, gold, trace.task.labels))

        def static() -> int:
            rank = np.argsort(projective_order(gold))[1:].tolist()
            return int(static_oracle(Batch.of(system, before), padded([gold]), padded([rank]))[0])

        if index not in self.forced and static() == trace.moves[at]:
            return Anchor(static_oracle, "moves", static, occurrence=int(system == WITH_SWAP))
        configuration = trace.configurations[index]
        return Anchor(best_plan, "score", partial(best_plan, system, configuration, gold))

    def decision(self, index: int) -> Decision:
        moves = MOVES[self.trace.system]
        options = Lazy(len(moves), lambda position: self.option(index, moves[position]))
        return Decision(say("choice.question", number=index + 1), options)

    def option(self, index: int, move: int) -> Option:
        trace = self.trace
        chosen = index < trace.last and trace.moves[index] == move
        fork = action_fork(index + 1, trace.actions[index] if chosen else Action(move), self.steps_before)
        if obstacle := trace.obstacles(index).get(move):
            return Option(MOVE_NAMES[move], fork, obstacle, legal=False)
        note = prose.preview(trace, index, move)
        if not trace.gold:
            return Option(MOVE_NAMES[move], fork, note, chosen)
        note = say("choice.priced", price=prose.price(trace, index, move), effect=note)
        return Option(MOVE_NAMES[move], fork, note, chosen, best=trace.cost(index, move) <= 0)

    def explain(self, ref: Ref) -> Fact:
        return facts.explain(self.trace, ref)

    def result(self) -> dict[str, Any]:
        if self.whole_file and self.evaluation:
            return self.evaluation().result()
        trace = self.trace
        return {
            "system": trace.system,
            "words": trace.task.words,
            "actions": [str(action) for action in trace.actions],
            "heads": [None if head == NONE else head for head in trace.heads],
            "labels": [label or None for label in trace.labels],
            "uas": trace.score.uas if trace.gold else None,
            "las": trace.score.las if trace.gold else None,
        }

    def divergence(self, original: ParseRun) -> int | None:
        pairs = zip(self.trace.actions, original.trace.actions, strict=False)
        return next((number for number, (ours, theirs) in enumerate(pairs, 1) if ours != theirs), None)

    def cost(self, original: ParseRun, index: int) -> Cost:
        ours, theirs = self.trace, original.trace
        if not ours.gold and not theirs.finished:
            return Cost(say("cost.by_hand", count=ours.last, arcs=len(ours.built_by)))
        if not ours.gold:
            changed = tuple(ours.names[w] for w, head in enumerate(ours.heads, 1) if head != theirs.heads[w - 1])
            return Cost(say("cost.changed", count=len(changed), words=changed[:8]) if changed else say("cost.same"))
        now, then = ours.best(min(index, ours.last)), theirs.best(min(index, theirs.last))
        scores = {
            "uas": ours.score.uas,
            "las": ours.score.las,
            "old_uas": theirs.score.uas,
            "old_las": theirs.score.las,
        }
        key = "cost.free" if now == then else "cost.loses" if now < then else "cost.gains"
        return Cost(prose.joined(say(key, arcs=abs(then - now), now=now, then=then), say("cost.end", **scores)))

    def report(self) -> Report | None:
        return self.evaluation().report() if self.evaluation else None

    def saved(self) -> bytes:
        raise InputError(say("error.nothing_to_save"))

    def labelled(self) -> Iterable[str]:
        assert self.evaluation
        return self.evaluation().labelled()


def _outcome(trace: Trace) -> Text:
    if not trace.gold:
        return say("end.actions", system=trace.system, count=trace.last)
    return say("end.system", system=trace.system, count=trace.last, uas=trace.score.uas)
