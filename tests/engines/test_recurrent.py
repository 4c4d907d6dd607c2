import numpy as np
import pytest

from tui_nlp.engines.neural.check import gradient_error
from tui_nlp.engines.neural.recurrent import CELLS, Cell, Stack
from tui_nlp.engines.neural.tensor import constant
from tui_nlp.engines.neural.training import finish

REAL = np.arange(4) < np.array([[4], [2], [1]])


def constants(arrays):
    return {name: constant(array) for name, array in arrays.items()}


@pytest.mark.parametrize("kind", CELLS)
def test_gradients_through_padding_layers_and_both_directions(kind):
    random, stack = np.random.default_rng(0), Stack(kind, 3, 2, 2)
    inputs = stack.initial_weights(random, 2) | {"x": random.normal(size=(3, 4, 2))}

    def loss(weights):
        reading = finish(stack.read(weights, weights["x"], REAL))
        return (reading.outputs**2).sum() + reading.summary.sum()

    assert gradient_error(loss, inputs, most=2) < 1e-5


@pytest.mark.parametrize("kind", CELLS)
def test_padding_changes_nothing(kind):
    random, stack = np.random.default_rng(1), Stack(kind, 3, 2, 2)
    weights, x = constants(stack.initial_weights(random, 2)), random.normal(size=(3, 4, 2))
    together = finish(stack.read(weights, constant(x), REAL))
    for row, length in enumerate(REAL.sum(1)):
        alone = finish(stack.read(weights, constant(x[row : row + 1, :length])))
        assert np.allclose(alone.outputs.data[0], together.outputs.data[row, :length])
        assert np.allclose(alone.summary.data[0], together.summary.data[row])


@pytest.mark.parametrize("kind", CELLS)
def test_a_run_is_its_steps(kind):
    random, cell = np.random.default_rng(2), Cell(kind, "decoder.")
    weights, x = constants(cell.initial_weights(random, 2, 3)), constant(random.normal(size=(3, 4, 2)))
    state = cell.start(weights, 3)
    for t in range(4):
        state = cell.step(weights, x[:, t], state)
    assert np.allclose(state["h"].data, finish(cell.run(weights, x)).last["h"].data)
