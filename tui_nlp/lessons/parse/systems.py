"""The same sentence by each transition system, action for action."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import partial

from tui_nlp.lessons.parse import say
from tui_nlp.lessons.parse.panels import LOG_ROWS, LOG_WIDTH, logged
from tui_nlp.lessons.parse.trace import Trace
from tui_nlp.steps.views import Cell, Lazy, Role, Table, TokenLine, Tokens


class Race:
    """After as many actions as `current` has made at step `index`; at its end, the others finish too."""

    def __init__(self, traces: Sequence[Trace], current: Trace, index: int, forced: Collection[int]) -> None:
        self.traces, self.current, self.index, self.forced = traces, current, index, forced
        self.count = max(trace.last for trace in traces) if index == current.last else index

    def _action(self, trace: Trace, at: int) -> Cell:
        if at >= min(trace.last, self.count):
            return Cell()
        if trace is self.current:
            return logged(trace, at, self.index, self.forced)
        return Cell(str(trace.actions[at]), Role.PLAIN if at + 1 == self.index else Role.MUTED)

    def _heading(self, trace: Trace) -> Cell:
        arcs = sum(number <= self.count for number in trace.built_by.values())
        role = Role.READ if trace is self.current else Role.PLAIN
        return Cell(say("panel.system", system=trace.system, arcs=arcs), role)

    def _chip(self, trace: Trace, made: int, at: int) -> Cell:
        """The words on the stack, and last the action that led to it."""
        stack = trace.configurations[made].stack
        if at < len(stack):
            return Cell(trace.names[stack[at]])
        if made < self.count or (trace.finished and made == trace.last):
            return Cell(say("panel.finished", count=made), Role.MUTED)
        action = self._action(trace, made - 1)
        return action._replace(role=Role.ACTIVE) if action.role is Role.PLAIN else action

    def stacks(self) -> Tokens:
        """A line for each system."""
        lines = []
        for trace in self.traces:
            made = min(trace.last, self.count)
            chips = Lazy(len(trace.configurations[made].stack) + bool(made), partial(self._chip, trace, made))
            lines.append(TokenLine(self._heading(trace), chips, focus=len(chips) - 1))
        return Tokens("", lines, width=76, most_width=999, height=len(lines), label_width=21)

    def actions(self) -> Table:
        count = self.count
        rows = Lazy(max(count, 1), lambda at: [self._action(trace, at) for trace in self.traces])
        labels = Lazy(max(count, 1), lambda at: Cell(f"{at + 1:3}" if count else "   "))
        focus, height = (max(count - 1, 0), 0), min(max(trace.last for trace in self.traces), LOG_ROWS)
        return Table("", list(map(self._heading, self.traces)), labels, rows, focus, LOG_WIDTH, "l", height=height)
