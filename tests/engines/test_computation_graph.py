"""Typed expressions and small networks, against the textbook and against numerical gradients."""

import math
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tui_nlp.engines.neural.check import gradient_error
from tui_nlp.engines.neural.expression import BadExpression, parse
from tui_nlp.engines.neural.graph import differentiate, numerical_slope
from tui_nlp.engines.neural.units import ACTIVATIONS, Classifier, chain, contour

AT = {"a": 3.0, "b": 2.0, "c": -2.0}


def output(text):
    program = parse(text)
    return differentiate(program, AT | program.given).values[program.nodes[-1].name]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("a - b - c", 3), ("a / b / c", -0.75), ("-a ^ 2", -9), ("b ^ a ^ b", 512), ("b ** -1", 0.5), ("2a + b c", 2),
        ("(a + 1)(b + 1)", 12), ("a² × b − 1e1", 8), ("Ｌ＝ａ＊（ｂ＋１）", 9), ("L = k * a, k = 1/3", 1), ("y = a", 3),
        ("max(a, b) + ReLU(c) + log(exp(b))", 5), ("t1 = a + b\nt1 * b + 1\n", 11), ("σ(b + c)", 0.5),
    ],
)  # fmt: skip
def test_expressions_read_as_people_write_them(text, value):
    assert output(text) == pytest.approx(value)


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("", "empty"), ("a = 3", "empty"), ("a +", "unfinished"), ("(a", "unfinished"), ("a)", "unexpected"),
        ("sin(a)", "function"), ("tanh a", "brackets"), ("__import__('os')", "function"), ("a.b", "unexpected"),
        ("d = a + 1; d = b + 1", "twice"), ("a = a + 1", "early"), ("1,000 * a", "bare_number"),
        ("ln(c)", "undefined"), ("a / (b + c)", "undefined"), ("sqrt(b + c)", "no_slope"), ("(" * 99 + "a", "too_long"),
        ("a" + "+a" * 200, "too_long"), ("a + 1/0", "not_finite"),
    ],
)  # fmt: skip
def test_bad_expressions_name_their_fault(text, problem):
    with pytest.raises(BadExpression) as caught:
        output(text)
    assert caught.value.problem == problem


@given(st.lists(st.sampled_from([*"ab2.+-*/^()=;, e猫", "max", "ln", "t1", "L"]), max_size=12).map("".join))
def test_any_text_is_a_sound_graph_or_a_bad_expression(text):
    try:
        program = parse(text)
    except BadExpression:
        return
    known = set(program.inputs)
    for node in program.nodes:
        assert node.name not in known
        assert {operand for operand in node.operands if isinstance(operand, str)} <= known
        known.add(node.name)


def random_expression(chance, depth):
    if not depth:
        return chance.choice("abcab2")
    x, y = (random_expression(chance, depth - 1) for _ in range(2))
    forms = ["{x} + {y}", "{x} - {y}", "{x} * {y}", "{x} / exp(tanh({y}))", "sigmoid({x}) ^ tanh({y})", "-{x}"]
    forms += ["ln(1 + {x}^2)", "sqrt(1 + {x} * {x})", "max({x}, {y} + 0.123)", "relu({x} + 0.321)"]
    return "(" + chance.choice(forms).format(x=x, y=y) + ")"


def test_backpropagation_agrees_with_nudging_on_random_graphs():
    chance = random.Random(0)
    for _ in range(150):
        program = parse(f"a * {random_expression(chance, 3)}")
        inputs = {name: chance.uniform(-2, 2) for name in program.inputs}
        gradients = differentiate(program, inputs).gradients
        for name in program.inputs:
            assert gradients[name] == pytest.approx(numerical_slope(program, inputs, name, 1e-6)[2], rel=1e-5, abs=1e-7)


@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize("hidden", [0, 3])
def test_the_classifiers_gradient(activation, hidden):
    network = Classifier(((0.3, 1), (1, 0.2), (-1, 1)), (1, 1, 0), hidden, activation)
    assert gradient_error(network.loss, network.parameters(np.random.default_rng(0))) < 1e-6


def test_a_chains_gradient_is_the_product_of_weights_and_slopes():
    weights = np.array([0.5, -2, 1.5, 3])
    found = chain(0.7, weights, "sigmoid")
    assert found.gradients[0] == pytest.approx(
        math.prod(w * h * (1 - h) for w, h in zip(weights, found.values[1:], strict=True))
    )


def test_a_contour_follows_a_circle():
    lines = contour(lambda points: (points**2).sum(1) - 1, (-2, 2), (-2, 2), 16)
    assert sum(math.dist(*line) for line in lines) == pytest.approx(2 * math.pi, rel=0.02)
