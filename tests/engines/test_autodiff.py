"""The autodiff against numerical gradients, and the optimiser against its definition."""

import math

import numpy as np
import pytest

from tui_nlp.engines.neural import functions as F
from tui_nlp.engines.neural.check import gradient_error
from tui_nlp.engines.neural.optimiser import adam, clip
from tui_nlp.engines.neural.tensor import Tensor, constant, operation
from tui_nlp.engines.neural.training import batch_rows

IDS = np.array([[0, 2, 2], [-1, 0, 2]])
KEEP = np.array([[True, False, True], [True, True, False]])
CASES = {
    "add": (lambda a, b: a + b + 1, (2, 1, 3), (4, 1)),
    "subtract": (lambda a, b: 2 - a - b - (-a), (2, 3), (3,)),
    "multiply": (lambda a, b: 2 * a * b * a, (2, 3), ()),
    "divide": (lambda a, b: a / (b * b + 1) + 1 / (a * a + 1), (2, 3), (2, 1)),
    "power": (lambda a, b: a**3 + (a * a + 1) ** b, (2, 3), (3,)),
    **{
        f"matmul {a} {b}": (lambda a, b: a @ b, a, b)
        for a in [(3,), (2, 3), (4, 2, 3), (5, 1, 2, 3)]
        for b in [(3,), (3, 2), (4, 3, 2)]
    },
    "array on the left": (lambda a: np.ones((4, 2), np.float32) @ (np.ones(3, np.float32) * a), (2, 3)),
    "lookup": (lambda a: a[IDS], (4, 3)),
    "lookup in a vector": (lambda a: a[IDS], (4,)),
    "fancy index": (lambda a: a[IDS, IDS] * a[[0, 0, 1], 1], (4, 3)),
    "mask index": (lambda a: a[KEEP], (2, 3)),
    "slices, mixed with whole uses": (lambda a: a[:, 1:].sum() * a + a[0] * a.transpose()[:, 1] + a, (2, 3)),
    "shared gradient": (lambda a, b: a[0] * b[1] + (a + b), (2, 3), (2, 3)),
    "reshape": (lambda a: a.reshape(3, -1, 2).transpose(1, -1, 0), (2, 3, 4)),
    "sum and mean": (lambda a: a.sum(0) * a.mean(-1, keepdims=True) + a.mean(), (2, 3)),
    "concatenate": (lambda a, b: F.concatenate([a, b, a]), (2, 3), (2, 1)),
    "stack": (lambda a, b: F.stack([a, b, a], -2), (2, 3), (2, 3)),
    **{name: (function, (2, 3)) for name, function in F.ACTIVATIONS.items()},
    "exp, log, sqrt": (lambda a: F.log(F.exp(a) + 1) * F.sqrt(a * a + 1), (2, 3)),
    "where": (lambda a, b: F.where(KEEP, a, b), (2, 3), (3,)),
    "masked softmax": (lambda a: F.softmax(F.where(KEEP, a, -math.inf)), (4, 2, 3)),
    "softmax down": (lambda a: F.softmax(a, 0), (2, 3)),
    "logsumexp": (lambda a: F.logsumexp(a, 1), (2, 3, 4)),
    "cross-entropy": (lambda a: F.cross_entropy(a, IDS % 4), (2, 3, 4)),
    "masked cross-entropy": (lambda a: F.cross_entropy(a, np.where(KEEP, IDS % 4, 99), KEEP), (2, 3, 4)),
    "binary cross-entropy": (lambda a: F.binary_cross_entropy(a, KEEP), (2, 3)),
    "layer norm": (F.layer_norm, (2, 3, 4), (4,), (4,)),
    "dropout": (lambda a: F.dropout(a, 0.5, np.random.default_rng(1)), (4, 3)),
}


@pytest.mark.parametrize("name", CASES)
def test_each_gradient_is_the_numerical_one_and_single_precision_stays_single(name):
    function, *shapes = CASES[name]
    random = np.random.default_rng(0)
    inputs = {str(n): np.asarray(random.normal(size=shape), np.float32) for n, shape in enumerate(shapes)}
    tensors = [Tensor(value) for value in inputs.values()]
    result = function(*tensors)
    mix = np.asarray(random.normal(size=result.shape), np.float32)
    assert gradient_error(lambda t: (function(*t.values()) * mix).sum(), inputs) < 1e-6
    (result * mix).sum().backward()
    assert {result.data.dtype, *(tensor.grad.dtype for tensor in tensors)} == {np.dtype(np.float32)}
    assert [tensor.grad.shape for tensor in tensors] == shapes


@pytest.mark.parametrize(("factor", "sound"), [(2, True), (3, False), (math.nan, False)])
def test_the_checker_tells_a_right_derivative_from_a_wrong_one(factor, sound):
    def square(x):
        return operation(x.data**2, (x, lambda g: factor * x.data * g))

    assert (gradient_error(lambda t: square(t["x"]).sum(), {"x": [1, 2]}) < 1e-6) == sound


def test_a_long_graph_needs_no_recursion():
    x = y = Tensor(1.0)
    for _ in range(20_000):
        y = y + x
    y.backward()
    assert x.grad == 20_001


def test_constants_keep_no_graph():
    assert F.tanh(constant(np.ones(2)) * 2).inputs == []


def test_backward_starts_from_one_number():
    with pytest.raises(ValueError, match="one number"):
        Tensor([1, 2]).backward()


def test_softmax_of_the_textbook_and_of_extremes():
    expected = [0.0548254, 0.0903918, 0.00671372, 0.0998984, 0.738155, 0.0100157]
    assert F.softmax(np.array([0.6, 1.1, -1.5, 1.2, 3.2, -1.1])).data == pytest.approx(expected, rel=1e-5)
    assert F.softmax(np.array([[1e4, 0], [-math.inf, -math.inf]])).data.tolist() == [[1, 0], [0, 0]]
    assert F.logsumexp(np.array([[1e4, 0], [-math.inf, -math.inf]])).data.tolist() == [1e4, -math.inf]
    assert F.cross_entropy(np.zeros((2, 3, 4)), IDS % 4, KEEP).data == pytest.approx(math.log(4))


def test_adam_follows_its_definition():
    weights, mean, square = np.ones(3), np.zeros(3), np.zeros(3)
    w, m, v = np.ones(3), 0, 0
    for t, g in enumerate(np.random.default_rng(0).normal(size=(20, 3)), 1):
        adam(weights, g, mean, square, t, 0.1)
        m, v = 0.9 * m + 0.1 * g, 0.999 * v + 0.001 * g * g
        w = w - 0.1 * (m / (1 - 0.9**t)) / (np.sqrt(v / (1 - 0.999**t)) + 1e-8)
    assert weights == pytest.approx(w, rel=1e-9)


def test_clipping_keeps_the_direction():
    gradient = np.array([3.0, 4.0])
    assert (clip(gradient, 0), clip(gradient, 1)) == (5, 5)
    assert gradient == pytest.approx([0.6, 0.8])


def test_an_epoch_reads_each_example_once():
    first, second = (np.concatenate([batch_rows(10, 4, 3 * epoch + n) for n in range(3)]) for epoch in (0, 1))
    assert sorted(first) == sorted(second) == list(range(10))
    assert list(first) != list(second)
