"""Where each number of a computation graph comes from."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from tui_nlp.engines.neural.check import relative_error
from tui_nlp.engines.neural.expression import (
    DEEPEST,
    FUNCTIONS,
    LONGEST_NAME,
    MOST_CHARACTERS,
    MOST_NODES,
    BadExpression,
    Node,
    parse,
)
from tui_nlp.engines.neural.graph import differentiate, numerical_slope
from tui_nlp.errors import InputError
from tui_nlp.language import Text, format_number
from tui_nlp.lessons.backprop import say
from tui_nlp.lessons.live.given import Explained, activated
from tui_nlp.steps.forks import Fork, Knob
from tui_nlp.steps.formula import Expression, Fact, Term, apply
from tui_nlp.steps.kinds import read_number
from tui_nlp.steps.views import Ref

SIGNS = {"+": "+", "-": "−", "*": "×", "/": "/"}
SYMBOLS = {"sigmoid": "σ", "sqrt": "√", "relu": "ReLU"}
TOLERANCE = 1e-4  # the relative error at which the check fails


def written(node: Node) -> str:
    """A node's operation, as `2 × b`."""
    texts = [item if isinstance(item, str) else format_number(item) for item in node.operands]
    if node.operator in SIGNS:
        return f" {SIGNS[node.operator]} ".join(texts)
    if node.operator == "^":
        return f"({texts[0]})^{texts[1]}" if texts[0].startswith("-") else "^".join(texts)
    return (
        f"−{texts[0]}" if node.operator == "neg" else f"{SYMBOLS.get(node.operator, node.operator)}({', '.join(texts)})"
    )


class GraphFacts(Explained):
    """Steps: the start, each node forwards, the output's own gradient, each edge backwards, each input's check."""

    def __init__(self, text: str, values: Mapping[str, float], nudge: float, forks: Sequence[Fork]) -> None:
        try:
            self.program = program = parse(text)
            self.nodes, self.output = {node.name: node for node in program.nodes}, program.nodes[-1].name
            given = {**values, **program.given}
            self.assumed = tuple(name for name in program.inputs if name not in given)
            self.inputs, self.nudge = {name: given.get(name, 1.0) for name in program.inputs}, nudge
            self.forced: dict[tuple[str, int], float] = {}
            self.changed: set[str] = set()
            for fork in forks:
                self._take(fork)
            self.trace = differentiate(program, self.inputs, self.forced)
        except BadExpression as error:
            limits = {"characters": MOST_CHARACTERS, "nodes": MOST_NODES, "depth": DEEPEST, "letters": LONGEST_NAME}
            raise InputError(say(f"bad.{error.problem}", where=error.where, functions=FUNCTIONS, **limits)) from None
        self.shares = self.trace.shares
        self.into = {name: [n for n, s in enumerate(self.shares) if s.source == name] for name in self.trace.values}
        self.turn = len(self.nodes) + 1  # the step at which the backward pass starts
        self.checking = self.turn + len(self.shares) + 1  # the first step of the check
        self._slopes: dict[str, tuple[float, float, float]] = {}

    def _take(self, fork: Fork) -> None:
        wires = [(n.name, slot) for n in self.nodes.values() for slot, x in enumerate(n.operands) if isinstance(x, str)]
        value = read_number(fork.value)
        if fork.change == "input" and len(fork.target) == 1 and fork.target[0] in self.inputs:
            self.inputs[str(fork.target[0])] = value
            self.changed.add(str(fork.target[0]))
        elif fork.change == "local" and tuple(fork.target) in wires:
            self.forced[str(fork.target[0]), int(fork.target[1])] = value
        elif fork.change == "nudge" and 0 < value <= 10:
            self.nudge = value
        else:
            raise InputError(say("error.graph_fork", change=fork.change, target=tuple(fork.target)))

    def slope(self, name: str) -> tuple[float, float, float]:
        if name not in self._slopes:
            self._slopes[name] = numerical_slope(self.program, self.inputs, name, self.nudge)
        return self._slopes[name]

    def error(self, name: str) -> float:
        return relative_error(self.trace.gradients[name], self.slope(name)[2])

    def passes(self, name: str) -> bool:
        return self.error(name) < TOLERANCE

    def is_forced(self, share: int) -> bool:
        return self.shares[share][:2] in self.forced

    def gradient_name(self, name: str) -> str:
        return f"∂{self.output}/∂{name}"

    def operands(self, name: str) -> list[Term]:
        return [self.value(item) if isinstance(item, str) else Term(item) for item in self.nodes[name].operands]

    def value(self, name: str) -> Term:
        return Term(self.trace.values[name], name, ("value", name))

    def gradient(self, name: str) -> Term:
        return Term(self.trace.gradients[name], self.gradient_name(name), ("gradient", name))

    def why_value(self, ref: Ref, name: str) -> Fact:
        value = self.trace.values[name]
        if name in self.inputs:
            note = "changed" if name in self.changed else "assumed" if name in self.assumed else "input"
            return Fact(ref, name, value, note=say(f"why.{note}"), knob=Knob(name, Fork(0, "input", (name,), value)))
        operator, operands = self.nodes[name].operator, self.operands(name)
        if operator in ("sigmoid", "relu"):
            return Fact(ref, name, value, activated(operator, operands[0]))
        return Fact(ref, name, value, apply(SYMBOLS.get(operator, operator), *operands))

    def local_rule(self, name: str, slot: int) -> Expression | None:
        """The derivative of a node by one operand; None where it is simply 1, −1 or 0."""
        y, operator, (a, *rest) = self.value(name), self.nodes[name].operator, self.operands(name)
        match operator, slot:
            case "*", _:
                return a if slot else rest[0]
            case "/", 0:
                return Term(1) / rest[0]
            case "/", 1:
                return -(y / rest[0])
            case "^", 0 if rest[0].value == 2 and not rest[0].ref:
                return rest[0] * a
            case "^", 0 if rest[0].value != 0:
                return rest[0] * a ** (rest[0] - 1)
            case "^", 1:
                return y * apply("ln", a)
        rules = {
            "exp": y,
            "ln": Term(1) / a,
            "sqrt": Term(0.5) / y,
            "sigmoid": y * (Term(1) - y),
            "tanh": Term(1) - y**2,
        }
        return rules.get(operator)

    def why_local(self, ref: Ref, share: int) -> Fact:
        user, slot, source, local, _ = self.shares[share]
        name = f"∂{user}/∂{source}"
        knob = Knob(say("knob.local", name=name), Fork(self.turn + 1 + share, "local", (user, slot), local))
        if self.is_forced(share):
            return Fact(ref, name, local, note=say("why.forced"), knob=knob)
        return Fact(ref, name, local, self.local_rule(user, slot), note=self.rule_of(share), knob=knob)

    def rule_of(self, share: int) -> Text:
        """The local derivative in words."""
        user, slot, source, local, _ = self.shares[share]
        operator = self.nodes[user].operator
        kinds = {"+": "sum", "-": "minus" if slot else "sum", "neg": "minus", "*": "product"}
        kinds |= {"/": "divisor" if slot else "dividend", "^": "exponent" if slot else "power"}
        kinds |= {"relu": "open" if local else "shut", "max": "larger" if local else "smaller"}
        return say(f"rule.{kinds.get(operator, operator)}", source=source)

    def passed(self, share: int) -> Expression:
        return self.gradient(self.shares[share].user) * self.term("local", share)

    def why_share(self, ref: Ref, share: int) -> Fact:
        user, _, source, _, passed = self.shares[share]
        return Fact(ref, say("name.share", user=user, source=source), passed, self.passed(share))

    def gathered(self, name: str, count: int) -> Fact:
        """A node's gradient once `count` of its users have passed theirs back."""
        shares = self.into[name][:count]
        if count == len(self.into[name]):
            return self.explain(("gradient", name))
        total = sum(self.shares[share].passed for share in shares)
        return Fact(
            ("partial", name, count), say("name.partial", name=self.gradient_name(name)), total, self._sum(shares)
        )

    def why_partial(self, ref: Ref, name: str, count: int) -> Fact:
        return self.gathered(name, count)

    def why_gradient(self, ref: Ref, name: str) -> Fact:
        fact = Fact(ref, self.gradient_name(name), self.trace.gradients[name])
        if not self.into[name]:
            return fact._replace(note=say("why.output" if name == self.output else "why.unused"))
        return fact._replace(expression=self._sum(self.into[name]))

    def _sum(self, shares: Sequence[int]) -> Expression:
        return apply("+", *map(self.passed, shares)) if len(shares) > 1 else self.passed(shares[0])

    def why_nudge(self, ref: Ref) -> Fact:
        knob = Knob(say("knob.nudge"), Fork(self.checking, "nudge", (), self.nudge))
        return Fact(ref, "h", self.nudge, note=say("why.nudge"), knob=knob)

    def why_nudged(self, ref: Ref, name: str, down: int) -> Fact:
        value = self.slope(name)[down]
        note = say("why.nudged", name=name, at=repr(self.inputs[name] + (-1) ** down * self.nudge), value=repr(value))
        return Fact(ref, f"{self.output}({name} {'+−'[down]} h)", value, note=note, exact=f"{value:.9g}")

    def why_numerical(self, ref: Ref, name: str) -> Fact:
        above, below = (self.term("nudged", name, down) for down in (0, 1))
        return Fact(ref, say("name.slope"), self.slope(name)[2], (above - below) / (Term(2) * self.term("nudge")))

    def why_error(self, ref: Ref, name: str) -> Fact:
        ours, theirs = self.gradient(name), self.term("numerical", name)
        larger = max(abs(self.trace.gradients[name]), abs(self.slope(name)[2]), 1e-3)
        gap = ours - theirs if self.trace.gradients[name] >= self.slope(name)[2] else theirs - ours
        return Fact(ref, say("name.error"), self.error(name), gap / larger, note=say("why.error", limit=TOLERANCE))
