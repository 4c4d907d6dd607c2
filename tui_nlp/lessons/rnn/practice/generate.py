"""Fresh cells of one unit and tidy weights: a plain RNN, then a GRU, then an LSTM."""

from random import Random

from tui_nlp.engines.neural.recurrent import GATES

WEIGHTS = (-1, -0.5, 0.5, 1, 1.5)


def generate(random: Random, level: int, language: str) -> dict[str, object]:
    cell = ("rnn", "gru", "lstm")[level - 1]
    return {
        "cell": cell,
        "inputs": [[x] for x in random.sample((-1, 0.5, 1, 2), 3 if level == 1 else 2)],
        "input_weights": [[random.choice(WEIGHTS[:-1])] for _ in GATES[cell]],
        "recurrent_weights": [[random.choice(WEIGHTS)] for _ in GATES[cell]],
        "bias": [random.choice((-0.2, 0.2, 0.4)) for _ in GATES[cell]],
    }
