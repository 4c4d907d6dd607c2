"""A typed expression as steps: forwards node by node, backwards edge by edge, and then the numerical check."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cached_property, partial
from typing import Any

from tui_nlp.engines.neural.check import central_difference
from tui_nlp.engines.neural.graph import differentiate, forward, numerical_slope
from tui_nlp.engines.neural.tensor import backpropagate
from tui_nlp.language import Text, format_number
from tui_nlp.lessons.backprop import say
from tui_nlp.lessons.backprop.graph_facts import GraphFacts, written
from tui_nlp.steps.formula import Fact
from tui_nlp.steps.run import Cost
from tui_nlp.steps.step import Anchor, Step
from tui_nlp.steps.views import Cell, Column, Edge, Extra, Graph, Lazy, Node, Picture, Ref, Role, Row, Table

TINY_NUDGE, LARGE_NUDGE = 1e-9, 1e-3  # beyond these, a failed check is the nudge's own fault


class GraphRun(GraphFacts):
    def __len__(self) -> int:
        return self.checking + len(self.inputs)

    def phases(self) -> Sequence[int]:
        return 0, self.turn, self.checking

    def result(self) -> dict[str, Any]:
        return {
            "values": {name: self.trace.values[name] for name in self.nodes},
            "gradients": {name: value for name, value in self.trace.gradients.items() if name != self.output},
            "numerical": {name: self.slope(name)[2] for name in self.inputs},
            "check_passed": all(map(self.passes, self.inputs)),
        }

    def step(self, index: int) -> Step:
        fact: Fact | None
        refs: list[Ref] = [("value", name) for name in self.program.inputs[:9]]
        again = partial(differentiate, self.program, self.inputs, self.forced)
        if index < self.turn:
            fact = self.explain(("value", self._subject(index))) if index else None
            anchor = Anchor(forward, "tensors", again, max(index - 1, 0), int(index > 0))
        elif index == self.turn:
            fact, anchor = self.explain(("gradient", self.output)), Anchor(backpropagate, "grad", again)
        elif index < self.checking:
            share = index - self.turn - 1
            source = self.shares[share].source
            fact, refs = self.gathered(source, self.into[source].index(share) + 1), [("local", share)]
            anchor = Anchor(backpropagate, "gradient", again, share)
        else:
            fact, refs = self.explain(("numerical", self._subject(index))), [("nudge",)]
            check = partial(numerical_slope, self.program, self.inputs, self._subject(index), self.nudge)
            anchor = Anchor(central_difference, "slope", check)
        knobs = [knob for ref in refs if (knob := self.explain(ref).knob)]
        return Step(self.picture(index), self._narration(index), fact, anchor, None, knobs)

    def _subject(self, index: int) -> str:
        """The node that a step is about."""
        if index >= self.checking:
            return self.program.inputs[index - self.checking]
        if index > self.turn:
            return self.shares[index - self.turn - 1].source
        return self.program.nodes[max(min(index, len(self.nodes)) - 1, 0)].name

    def _narration(self, index: int) -> Text:
        name, output = self._subject(index), self.output
        if not index:
            return say("tell.start", output=output, count=len(self.nodes), inputs=len(self.inputs))
        if index < self.turn:
            key = "tell.forward_last" if name == output else "tell.forward"
            return say(key, name=name, value=self.trace.values[name])
        if index == self.turn:
            return say("tell.turn", output=output)
        if index < self.checking:
            share = index - self.turn - 1
            paths, done = len(self.into[name]), self.into[name].index(share) + 1
            kind = "one" if paths == 1 else "all" if done == paths else "part"
            rule = say("rule.forced") if self.is_forced(share) else self.rule_of(share)
            values = {"name": name, "output": output, "value": self.trace.gradients[name], "paths": paths}
            return say(f"tell.back_{kind}", rule=rule, **values)
        return say(f"tell.check_{self._verdict(name)}", name=name, h=self.nudge, value=self.trace.gradients[name])

    def _verdict(self, name: str) -> str:
        if self.passes(name):
            return "passed"
        if math.isnan(self.slope(name)[2]):
            return "outside"
        if self.nudge < TINY_NUDGE:
            return "rounding"
        return "caught" if self.forced else "coarse" if self.nudge > LARGE_NUDGE else "corner"

    def picture(self, index: int) -> Picture:
        chain, check = self._chain_table(index), self._check_table(index)
        below = Row(Extra(chain), check) if index >= self.checking else Row(chain, Extra(check))
        return Column(self.graph(index), below)

    @cached_property
    def _figure_width(self) -> int:
        numbers = [*self.trace.values.values(), *self.trace.gradients.values(), *(s.passed for s in self.shares)]
        return max(len(format_number(number)) for number in numbers)

    def label(self, name: str) -> str:
        return f"{name} = {written(self.nodes[name])}" if name in self.nodes else name

    def graph(self, index: int, hidden: bool = False) -> Graph:
        """With `hidden`, the number that this step finds is a question mark, as practice wants it."""
        names, subject, sent = list(self.trace.values), self._subject(index), index - self.turn
        share = self.shares[sent - 1] if self.turn < index < self.checking else None
        reads = self.nodes[subject].operands if 0 < index < self.turn else ()
        nodes = []
        for position, name in enumerate(names):
            value = Cell(self.trace.values[name], Role.READ if name in reads else Role.PLAIN, ("value", name))
            if position - len(self.inputs) >= index:
                value = value._replace(role=Role.PENDING)
            gradient, is_subject = self._gradient_cell(name, sent), bool(index) and name == subject
            if is_subject and index < self.turn:
                value = Cell("?", Role.ACTIVE) if hidden else value._replace(role=Role.ACTIVE)
            elif is_subject and index < self.checking:
                gradient = Cell("?", Role.ACTIVE) if hidden else gradient._replace(role=Role.ACTIVE)
            elif share and name == share.user:
                gradient = gradient._replace(role=Role.READ)
            elif name in self.inputs and position <= index - self.checking:
                gradient = gradient._replace(role=Role.CHOSEN if self.passes(name) else Role.WRONG)
            role = Role.ACTIVE if is_subject else Role.MUTED if value.role is Role.PENDING else Role.PLAIN
            nodes.append(Node(Cell(self.label(name), role), value, gradient))
        edges, forced = [], {(user, self.nodes[user].operands[slot]) for user, slot in self.forced}
        for user in self.nodes.values():
            for source in dict.fromkeys(item for item in user.operands if isinstance(item, str)):
                back = share is not None and (share.user, share.source) == (user.name, source)
                role = Role.WRONG if (user.name, source) in forced and sent > 0 else Role.MUTED
                role = Role.ACTIVE if back else Role.READ if reads and user.name == subject else role
                edges.append(Edge(names.index(source), names.index(user.name), role, back))
        title = say("title.graph", output=self.output)
        return Graph(title, nodes, edges, names.index(subject), self._figure_width)

    def _gradient_cell(self, name: str, sent: int) -> Cell:
        """What a node has gathered once `sent` shares have gone back."""
        count = sum(share < sent for share in self.into[name])
        if sent < 0 or (self.into[name] and not count):
            return Cell(0, Role.PENDING)
        if count == len(self.into[name]):
            return Cell(self.trace.gradients[name], ref=("gradient", name))
        fact = self.gathered(name, count)
        return Cell(fact.value, Role.AT_RISK, fact.ref)  # type: ignore[arg-type]

    def _chain_table(self, index: int) -> Table:
        now = index - self.turn - 1

        def row(number: int) -> list[Cell]:
            share = self.shares[number]
            read, found = (
                (Role.READ, Role.ACTIVE) if number == now else (Role.PLAIN if number < now else Role.PENDING,) * 2
            )
            return [
                Cell(self.trace.gradients[share.user], read, ("gradient", share.user)),
                Cell(share.local, Role.WRONG if self.is_forced(number) and number <= now else read, ("local", number)),
                Cell(share.passed, found, ("share", number)),
            ]

        columns = [Cell(say(f"column.{name}")) for name in ("upstream", "local", "passed")]
        labels = [Cell(f"{share.source} ← {share.user}") for share in self.shares]
        focus = min(max(now, 0), len(labels) - 1), 2
        return Table(say("title.chain"), columns, labels, Lazy(len(labels), row), focus, 7, least_rows=2)

    def _check_table(self, index: int) -> Table:
        now = index - self.checking

        def row(number: int) -> list[Cell]:
            name = self.program.inputs[number]
            if number > now:
                return [Cell(0, Role.PENDING)] * 3
            return [
                Cell(self.trace.gradients[name], Role.READ if number == now else Role.PLAIN, ("gradient", name)),
                Cell(self.slope(name)[2], Role.ACTIVE if number == now else Role.PLAIN, ("numerical", name)),
                Cell(self.error(name), Role.CHOSEN if self.passes(name) else Role.WRONG, ("error", name)),
            ]

        columns = [Cell(say(f"column.{name}")) for name in ("backprop", "numerical", "error")]
        labels = [Cell(self.gradient_name(name)) for name in self.inputs]
        title, rows = say("title.check", h=self.nudge), Lazy(len(labels), row)
        return Table(title, columns, labels, rows, (max(now, 0), 1), 8, height=len(self.shares), least_rows=2)

    def cost(self, original: Any, index: int) -> Cost:
        moved = [name for name in self.inputs if self.trace.gradients[name] != original.trace.gradients[name]]
        changes = tuple(
            say(
                "cost.change",
                name=self.gradient_name(name),
                theirs=original.trace.gradients[name],
                ours=self.trace.gradients[name],
            )
            for name in moved[:3]
        )
        values = {"ours": self.trace.values[self.output], "theirs": original.trace.values[self.output]}
        failed = sum(not self.passes(name) for name in self.inputs)
        gradients = say("cost.gradients", changes=changes) if moved else say("cost.same")
        return Cost(
            say("cost.graph", output=self.output, **values, gradients=gradients, failed=failed, count=len(self.inputs))
        )
