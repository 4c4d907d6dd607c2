"""The transformer language model against the same network and batches under the autograd package."""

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
from tui_nlp.engines.neural.tensor import constant
from tui_nlp.engines.neural.training import Schedule, batch_rows, finish, train
from tui_nlp.engines.neural.transformer_lm import TransformerLm
from tui_nlp.formats.data import Data
from tui_nlp.lessons.attention.lesson import Input, build

UPDATES = 300


def peer_training(network: TransformerLm, schedule: Schedule) -> dict[str, Any]:
    """autograd's gradient in single precision, with clipping and Adam written out."""
    import autograd
    import autograd.numpy as anp

    config, size = network.config, network.config.width // network.config.heads

    def shifted(z: Any) -> Any:
        return z - autograd.tracer.getval(z).max(-1, keepdims=True)

    def loss(w: dict[str, Any], tokens: Any, scored: Any) -> Any:
        def dense(name: str, x: Any) -> Any:
            return x @ w[name] + w[f"{name}.bias"]

        def norm(name: str, x: Any) -> Any:
            x = x - anp.sum(x, -1, keepdims=True) / config.width
            spread = anp.sqrt(anp.sum(x * x, -1, keepdims=True) / config.width + config.epsilon)
            return x / spread * w[f"{name}.norm.gain"] + w[f"{name}.norm.bias"]

        batch, length = scored.shape
        x = anp.reshape(w["words"][tokens[:, :-1]] + w["positions"][:length], (-1, config.width))
        mask = np.triu(np.full((length, length), -1e9, np.float32), 1)
        for layer in range(config.layers):
            read = norm(f"{layer}.attention", x)
            q, k, v = (
                anp.swapaxes(anp.reshape(dense(f"{layer}.attention.{role}", read), (batch, length, -1, size)), 1, 2)
                for role in ("query", "key", "value")
            )
            e = anp.exp(shifted(q @ anp.swapaxes(k, 2, 3) / size**0.5 + mask))
            heads = anp.swapaxes(e / anp.sum(e, -1, keepdims=True) @ v, 1, 2)
            x = x + dense(f"{layer}.attention.output", anp.reshape(heads, x.shape))
            up = dense(f"{layer}.feed.up", norm(f"{layer}.feed", x))
            x = x + dense(f"{layer}.feed.down", up * (up > 0))
        z = shifted(norm("final", x[np.flatnonzero(scored)]) @ w["words"].T)
        return anp.sum(anp.log(anp.sum(anp.exp(z), 1)) - z[np.arange(len(z)), tokens[:, 1:][scored]]) / len(z)

    weights, gradient = network.parameters(np.random.default_rng(schedule.seed)), autograd.grad(loss)
    means, squares = ({name: np.zeros_like(w) for name, w in weights.items()} for _ in range(2))
    for n in range(schedule.updates):
        chosen = batch_rows(len(network.rows.tokens), network.batch, n)
        length = np.flatnonzero(network.rows.scored[chosen].any(0))[-1] + 1
        slopes = gradient(weights, network.rows.tokens[chosen, : length + 1], network.rows.scored[chosen, :length])
        shrink = min(schedule.clip / sum(float(np.vdot(g, g)) for g in slopes.values()) ** 0.5, 1)
        for name, g in slopes.items():
            means[name] += 0.1 * (shrink * g - means[name])
            squares[name] += 0.001 * ((shrink * g) ** 2 - squares[name])
            step = means[name] / (1 - 0.9 ** (n + 1)) / (np.sqrt(squares[name] / (1 - 0.999 ** (n + 1))) + 1e-8)
            weights[name] -= schedule.learning_rate * schedule.share(n) * step
    return {name: constant(w) for name, w in weights.items()}


def live(given: Input) -> None:
    """What can stand between a key and its picture: a slice of training, then making and drawing a step."""
    run, slices, steps, look = build(given, ()), [], [], Look()
    while not run.finished:
        shown = run.ready
        slices.append(seconds(run.work, 1, time.process_time) * 1000)
        if run.ready > shown:
            started = time.process_time()
            Layout(run.step(run.ready - 1).picture, look).draw(Canvas(78, 14, look).pen())
            steps.append((time.process_time() - started) * 1000)
    print(
        f"live {given.task or 'file'}: a slice p95 {np.percentile(slices, 95):.1f} ms, "
        f"a step drawn p95 {np.percentile(steps, 95):.1f} ms, all of the training {sum(slices) / 1000:.1f} s"
    )


def growth(path: Path) -> None:
    lines = path.read_text("utf-8").split("\n")
    for share in (100, 10):
        tracemalloc.start()
        started = time.process_time()
        network = build(Input(train=Data.from_lines(lines[: len(lines) // share])), ()).network
        train(network, Schedule(len(network.rows.tokens) // network.batch))
        spent, peak = time.process_time() - started, tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        print(f"an epoch of {network.rows.scored.sum():,} tokens: {spent:.2f} s, {peak:.1f} MB")


def compare(job: str, given: Input) -> None:
    run, found = build(given, ()), {}
    network, schedule = run.network, run.trainer.schedule
    ours = seconds(lambda: found.update(ours=train(network, schedule)[0]), 1, time.process_time)
    peer = seconds(lambda: found.update(peer=peer_training(network, schedule)), 1, time.process_time)
    report(f"{job}, {schedule.updates} updates", ours, "autograd", peer, 2)
    print("held-out loss:", {name: round(finish(network.scores(w))["held_out"], 3) for name, w in found.items()})


def main() -> None:
    path = corpus("text/tinyshakespeare.txt")
    shakespeare = Input(train=Data.from_file(path), updates=UPDATES)
    compare("summariser", Input(task="summary"))
    compare("Shakespeare", shakespeare)
    whole = whole_command(*TUI_NLP, "attention", "--train", path, "--updates", UPDATES, "--result")
    script = whole_command(sys.executable, "-m", "benchmarks.attention", path)
    report(f"whole command ({whole.megabytes:.0f} MB)", whole.cpu_seconds, "autograd", script.cpu_seconds, 2)
    live(Input(task="summary"))
    live(shakespeare)
    growth(path)


if __name__ == "__main__":
    if len(sys.argv) > 1:
        lesson = build(Input(train=Data.from_file(Path(sys.argv[1])), updates=UPDATES), ())
        print(finish(lesson.network.scores(peer_training(lesson.network, lesson.trainer.schedule))))
    else:
        main()
