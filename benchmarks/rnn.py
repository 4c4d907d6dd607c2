"""Training a BiLSTM tagger against the autograd package, on the same network and batches; growth; and key latency."""

import gc
import sys
import time
import tracemalloc
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.measure import TUI_NLP, corpus, report, seconds, whole_command
from tui_nlp.drawing.canvas import Canvas
from tui_nlp.drawing.layout import Layout
from tui_nlp.drawing.text import Look
from tui_nlp.engines.neural.recurrent import Stack
from tui_nlp.engines.neural.recurrent_networks import Batch, Tagger, batch_of
from tui_nlp.engines.neural.tensor import constant
from tui_nlp.engines.neural.training import Schedule, batch_rows, finish, train
from tui_nlp.formats.data import Data
from tui_nlp.formats.labelled.columns import Hints
from tui_nlp.lessons import find_lesson
from tui_nlp.lessons.rnn.corpus import Corpus
from tui_nlp.lessons.rnn.models import network_for
from tui_nlp.steps.problem_file import example_problem

SCHEDULE, WIDTH = Schedule(150, 0.015, decay=True, seed=1), 48


def tagger(data: Data) -> Tagger:
    return network_for(Corpus("tag", data, "auto", Hints(), None), Stack("lstm", WIDTH, 1, 2), 1.0, False)


def peer_training(network: Tagger) -> dict[str, Any]:
    """autograd's gradient, with the four gates in one product, and Adam in single precision."""
    import autograd
    import autograd.numpy as anp

    def direction(w: Any, way: str, x: Any, real: Any) -> Any:
        big_w, u, b = (anp.concatenate([w[f"{way}1.{letter}_{gate}"] for gate in "fiog"], -1) for letter in "WUb")
        h = c = np.zeros((len(real), WIDTH), np.float32)
        shares, states, order = x @ big_w + b, [], -1 if way == "backward" else 1
        for t in range(real.shape[1])[::order]:
            z = shares[:, t] + h @ u
            gates = 1 / (1 + anp.exp(-z[:, : 3 * WIDTH]))
            c = (gates[:, :WIDTH] * c + gates[:, WIDTH : 2 * WIDTH] * anp.tanh(z[:, 3 * WIDTH :])) * real[:, t, None]
            h = gates[:, 2 * WIDTH :] * anp.tanh(c)
            states.append(h)
        return anp.stack(states[::order], 1)

    def loss(w: Any, batch: Batch) -> Any:
        x = w["E"][batch.tokens]
        h = anp.concatenate([direction(w, way, x, batch.real) for way in ("forward", "backward")], -1)
        z = h[batch.real] @ w["V"] + w["c"]
        return anp.mean(anp.log(anp.sum(anp.exp(z), 1)) - z[np.arange(len(z)), batch.targets])

    weights, gradient = network.parameters(np.random.default_rng(SCHEDULE.seed)), autograd.grad(loss)
    means, squares = ({name: np.zeros_like(w) for name, w in weights.items()} for _ in range(2))
    for n in range(SCHEDULE.updates):
        batch = batch_of(network.examples, network.groups[batch_rows(len(network.groups), 1, n)[0]])
        for name, g in gradient(weights, batch).items():
            means[name] += 0.1 * (g - means[name])
            squares[name] += 0.001 * (g * g - squares[name])
            step = means[name] / (1 - 0.9 ** (n + 1)) / (np.sqrt(squares[name] / (1 - 0.999 ** (n + 1))) + 1e-8)
            weights[name] -= SCHEDULE.learning_rate * SCHEDULE.share(n) * step
    return {name: constant(w) for name, w in weights.items()}


def accuracy(network: Tagger, weights: Any) -> float:
    return finish(network.scores(weights))["accuracy"]


def growth(path: Path) -> None:
    sentences = path.read_text("utf-8").split("\n\n")
    for share in (100, 10):
        data = Data.from_lines(("\n\n".join(sentences[: len(sentences) // share]) + "\n\n").split("\n"))
        tracemalloc.start()
        started, network = time.process_time(), tagger(data)
        train(network, Schedule(len(network.groups)))
        spent, peak = time.process_time() - started, tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        print(f"one epoch of {len(network.examples):,} sentences: {spent:.2f} s, {peak:.1f} MB")


def latency() -> None:
    for name in ("recall", "generate", "classify", "chinese-names"):
        run, works, steps = example_problem(find_lesson("rnn"), name).run(), [], []
        while not run.finished:
            works.append(seconds(run.work, 1, time.process_time))
        for index in range(len(run)):
            started = time.process_time()
            Layout(run.step(index).picture, Look()).draw(Canvas(78, 14, Look()).pen())
            steps.append(time.process_time() - started)
        print(f"{name}: {sum(works):.2f} s; longest work {max(works) * 1e3:.0f} ms, step {max(steps) * 1e3:.0f} ms")


def main() -> None:
    gc.set_threshold(200_000, 20, 100)  # as the app does; the peer gains too
    path = corpus("ud/en_ewt-ud-train.conllu")
    network, found = tagger(Data.from_file(path)), {}
    ours = seconds(lambda: found.update(ours=train(network, SCHEDULE)[0]), 1, time.process_time)
    peer = seconds(lambda: found.update(peer=peer_training(network)), 1, time.process_time)
    report(f"BiLSTM tagger, {SCHEDULE.updates} updates on EWT", ours, "autograd", peer, 2)
    print("held-out accuracy:", {name: round(accuracy(network, weights), 4) for name, weights in found.items()})
    options = "--task", "tag", "--no-crf", "--train", path, "--updates", SCHEDULE.updates, "--result"
    command, script = (
        whole_command(*TUI_NLP, "rnn", *options),
        whole_command(sys.executable, "-m", "benchmarks.rnn", path),
    )
    report("the same, as a whole command", command.cpu_seconds, "autograd script", script.cpu_seconds, 2)
    growth(path)
    latency()


if __name__ == "__main__":
    if sys.argv[1:]:
        trained = tagger(Data.from_file(Path(sys.argv[1])))
        print(accuracy(trained, peer_training(trained)))
    else:
        main()
