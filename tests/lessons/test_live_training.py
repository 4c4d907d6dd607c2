"""The training that the network lessons share, on a straight line."""

from dataclasses import dataclass

import numpy as np
import pytest

from tui_nlp.engines.neural.training import Network, Schedule, batch_rows, random_weights, train
from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.language import render
from tui_nlp.lessons.live import trainer as trainers
from tui_nlp.lessons.live.run import LiveRun
from tui_nlp.lessons.live.trainer import Source, trainer_for
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.formula import evaluate
from tui_nlp.steps.source import variables

X = np.random.default_rng(0).normal(size=(40, 2)).astype(np.float32)
SCHEDULE = Schedule(200, 0.05, "sgd")


@dataclass(frozen=True)
class Line(Network):
    slope: float = 2

    def parameters(self, random):
        return {"w": random_weights(random, 2), "idle": np.zeros((2, 2), np.float32)}

    def loss(self, weights, update, random):
        x = X[batch_rows(len(X), 8, update)]
        yield
        return ((x @ weights["w"] - self.slope * x[:, 0]) ** 2).mean()

    def scores(self, weights):
        return {"slope": float(weights["w"].data[0])}


class LineRun(LiveRun):
    def picture(self, index):
        return self.curve(index)

    def narration(self, index):
        return "ordinary"


def run_of(*forks, network=None, schedule=SCHEDULE):
    run = LineRun(trainer_for(network or Line(), schedule, 20, forks))
    run.reach()
    return run


def test_live_training_is_the_engines_training():
    weights, losses = train(Line(), SCHEDULE)
    run = run_of()
    assert run.result()["slope"] == weights["w"].data[0] == pytest.approx(2, abs=1e-3)
    assert evaluate(run.step(1).formula.expression) == pytest.approx(np.mean(losses[:10]))
    assert variables(run.step(3).anchor)["number"] == 20


def test_rewinding_between_checkpoints_replays_exactly(monkeypatch):
    monkeypatch.setattr(trainers, "SMALL_BUDGET", 0)
    monkeypatch.setattr(trainers, "CHECKPOINTS", 3)
    run = run_of(Fork(9, "weight", ("w", 1), 5), network=Line(3), schedule=Schedule(100, decay=True))
    assert run.trainer.timeline.stride > 1
    assert all(run.trainer.weights(step)["w"].data[0] == run.score(step, "slope") for step in range(20, -1, -1))
    assert run.explain(("weight", 9, "w", 1)).value == 5


def test_equal_trainings_are_done_once():
    assert run_of().trainer is run_of(Fork(5, "learning_rate", (), "1/20")).trainer


@pytest.mark.filterwarnings("error")
def test_a_fork_shares_the_past_and_may_diverge():
    original, forked = run_of(), run_of(Fork(5, "learning_rate", (), 50))
    assert forked.result()["loss"][:5] == original.result()["loss"][:5]
    assert forked.result()["diverged"]
    assert np.isfinite(forked.trainer.weights(20)["w"].data).all()
    assert "diverged at step 5" in render(forked.step(20).narration)
    assert len(forked.cost(original, 20).picture.series) == 2


@pytest.mark.parametrize(
    "fork",
    [
        Fork(1, "speed"),
        Fork(99, "clip", (), 1),
        Fork(1, "clip", (), "x"),
        Fork(1, "weight", ("w", 2), 1),
        Fork(1, "weight"),
    ],
)
def test_bad_forks_are_refused(fork):
    with pytest.raises(InputError):
        run_of(fork)


def test_the_end_of_a_training_from_a_file_is_kept_on_disk(tmp_path, monkeypatch):
    def launched(text="x", settings=(), forks=()):
        monkeypatch.setattr(trainers, "_trainers", {})
        (tmp_path / "train.txt").write_text(text * (trainers.CACHED_FROM + 1))
        source = Source("line", Data.from_file(tmp_path / "train.txt"), settings)
        return LineRun(trainer_for(Line(), SCHEDULE, 10, forks, source))

    first = launched()
    assert not first.finished
    first.reach()
    second = launched()
    assert second.finished
    assert second.result() == first.result()
    assert second.step(10).formula == first.step(10).formula
    assert "norm" in variables(second.step(10).anchor)
    assert second.trainer.timeline.trained == 0
    second.reach(4)
    assert second.trainer.weights(4)["w"].data.tolist() == first.trainer.weights(4)["w"].data.tolist()
    others = launched("y"), launched(settings=(1,)), launched(forks=[Fork(3, "learning_rate", (), 0.5)])
    assert not any(run.finished for run in others)
