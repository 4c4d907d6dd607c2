"""How the activations and their slopes are written."""

from __future__ import annotations

from tui_nlp.language import Text
from tui_nlp.lessons.backprop import say
from tui_nlp.steps.formula import Fact, Term
from tui_nlp.steps.views import Ref

NAMES: dict[str, Text] = {"sigmoid": "sigmoid", "tanh": "tanh", "relu": "ReLU", "linear": say("linear")}


def slope_fact(ref: Ref, name: Text, activation: str, output: Term, slope: float) -> Fact:
    """Each slope follows from the activation's own output."""
    rules = {"sigmoid": output * (Term(1) - output), "tanh": Term(1) - output**2}
    return Fact(ref, name, slope, rules.get(activation), note=say(f"slope.{activation}"))
