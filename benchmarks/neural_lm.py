"""The autodiff and the feed-forward language model against the autograd package, on the same network and batches."""

import sys
import time
import tracemalloc
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.measure import TUI_NLP, corpus, report, seconds, whole_command
from tui_nlp.engines.neural import functions
from tui_nlp.engines.neural.language_model import FIRST_OUTCOME, FeedForward, contexts_at
from tui_nlp.engines.neural.tensor import Tensor, constant
from tui_nlp.engines.neural.training import Schedule, batch_rows, finish, train
from tui_nlp.formats.data import Data
from tui_nlp.lessons.live.trainer import trainer_for
from tui_nlp.lessons.neural_lm.models import Recipe, set_up

EPOCHS = 0.25


def peer_training(network: FeedForward, schedule: Schedule) -> Mapping[str, Any]:
    """autograd's gradient, with Adam written out in single precision, which is faster than its own."""
    import autograd
    import autograd.numpy as anp

    def loss(w: Mapping[str, Any], contexts: Any, targets: Any) -> Any:
        z = anp.tanh(w["E"][contexts].reshape(len(targets), -1) @ w["W"].T + w["b"]) @ w["U"].T + w["c"]
        z = z - autograd.tracer.getval(z).max(1, keepdims=True)
        return anp.mean(anp.log(anp.sum(anp.exp(z), 1)) - z[np.arange(len(targets)), targets])

    weights, gradient = network.parameters(np.random.default_rng(schedule.seed)), autograd.grad(loss)
    means, squares = ({name: np.zeros_like(w) for name, w in weights.items()} for _ in range(2))
    for n in range(schedule.updates):
        at = network.positions[batch_rows(len(network.positions), network.shape.batch, n)]
        batch = contexts_at(network.stream, at, network.shape.context), network.stream[at] - FIRST_OUTCOME
        rate = schedule.learning_rate * schedule.share(n)
        for name, g in gradient(weights, *batch).items():
            means[name] += 0.1 * (g - means[name])
            squares[name] += 0.001 * (g * g - squares[name])
            step = means[name] / (1 - 0.9 ** (n + 1)) / (np.sqrt(squares[name] / (1 - 0.999 ** (n + 1))) + 1e-8)
            weights[name] -= rate * (step + schedule.weight_decay * weights[name])
    return {name: constant(w) for name, w in weights.items()}


def held_out_perplexity(network: FeedForward, weights: Mapping[str, Any]) -> float:
    return float(2 ** finish(network.model(weights).scoring(network.held_out)).mean())


def small_operations() -> None:
    """A recurrence of small matrices, where the cost of each operation's bookkeeping shows."""
    import autograd
    import autograd.numpy as anp

    w, start = np.eye(16, dtype=np.float32), np.ones((8, 16), np.float32)

    def unrolled(weights: Any, tanh: Any) -> Any:
        h = start
        for _ in range(2000):
            h = tanh(h @ weights + start)
        return (h * h).sum()

    ours = seconds(lambda: unrolled(Tensor(w), functions.tanh).backward(), clock=time.process_time)
    peer = seconds(lambda: autograd.grad(unrolled)(w, anp.tanh), clock=time.process_time)
    report("6,000 small operations, forwards and back", ours, "autograd", peer, 2)


def growth() -> None:
    lines = corpus("text/tinyshakespeare.txt").read_text("utf-8").split("\n")
    for share in (100, 10):
        data = Data.from_lines(lines[: len(lines) // share])
        tracemalloc.start()
        started = time.process_time()
        _, network, schedule = set_up(Recipe(data, tokens="words", vocabulary=200, dimensions=32, hidden=64, epochs=3))
        train(network, schedule)
        spent, peak = time.process_time() - started, tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        print(f"3 epochs of {len(network.positions):,} tokens: {spent:.2f} s, {peak:.1f} MB")


def main() -> None:
    path = corpus("text/tinyshakespeare.txt")
    small_operations()
    _, network, schedule = set_up(Recipe(Data.from_file(path), tokens="words", epochs=EPOCHS))
    found = {}
    ours = seconds(lambda: found.update(ours=train(network, schedule)[0]), 1, time.process_time)
    peer = seconds(lambda: found.update(peer=peer_training(network, schedule)), 1, time.process_time)
    report(f"language model, {schedule.updates} updates on Shakespeare", ours, "autograd", peer, 2)
    print("held-out perplexity:", {name: round(held_out_perplexity(network, w), 1) for name, w in found.items()})
    whole = whole_command(*TUI_NLP, "neural-lm", "--train", path, "--tokens", "words", "--epochs", EPOCHS, "--result")
    script = whole_command(sys.executable, "-m", "benchmarks.neural_lm", path)
    report(f"whole command ({whole.megabytes:.0f} MB)", whole.cpu_seconds, "autograd", script.cpu_seconds, 2)
    timeline, slices = trainer_for(network, schedule, 40).timeline, []
    while timeline.ready <= timeline.steps:
        slices.append(seconds(timeline.work, 1, time.process_time) * 1000)
    print(f"a slice of live training: p95 {np.percentile(slices, 95):.1f} ms, longest {max(slices):.1f} ms")
    growth()


if __name__ == "__main__":
    if len(sys.argv) > 1:
        _, model, plan = set_up(Recipe(Data.from_file(Path(sys.argv[1])), tokens="words", epochs=EPOCHS))
        print(held_out_perplexity(model, peer_training(model, plan)))
    else:
        main()
