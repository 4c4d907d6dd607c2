"""The backprop lesson: its input, and which kind of run that asks for."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tui_nlp.errors import InputError
from tui_nlp.lessons import card
from tui_nlp.lessons.backprop import say
from tui_nlp.lessons.live.given import WEIGHT
from tui_nlp.steps.forks import Fork
from tui_nlp.steps.kinds import Choice, Integer, Kind, Line, Matrix, Number, Numbers, Origin, show_number
from tui_nlp.steps.lesson import Lesson, setting
from tui_nlp.steps.run import Run

WIDEST, MOST_POINTS, DEEPEST = 8, 64, 40  # inputs of a point, and hidden units; rows of inputs; layers of a chain
MOST_WEIGHTS = 100  # of one unit
CORNERS, XOR = ((0.0, 0.0), (0.0, 1.0), (1.0, 0.0), (1.0, 1.0)), (0.0, 1.0, 1.0, 0.0)
# The settings that ask for each kind of run. Giving one drops those of the others.
GRAPH, UNIT, CHAIN = ("text", "graph"), ("weights", "x"), ("depth",)
LAYERS, POINTS = ("hidden_weights", "hidden_bias", "output_weights", "output_bias"), ("inputs", "targets", "hidden")
NOT_POINTS = (*GRAPH, *UNIT, *CHAIN)


class Statements(Line):
    """Text, or a list of its lines."""

    multiline = True

    def read(self, raw: object, origin: Origin) -> str:
        return "\n".join(Line().read(line, origin) for line in (raw if isinstance(raw, list | tuple) else [raw]))


class Values(Kind):
    """Names with their numbers: a TOML table, or typed as `a=3 b=1`."""

    metavar = "NAME=X…"

    def read(self, raw: object, origin: Origin) -> tuple[tuple[str, float], ...]:
        if not isinstance(raw, dict):
            text = re.sub(" *[=:] *", "=", " ".join(unicodedata.normalize("NFKC", Line().read(raw, origin)).split()))
            entries = re.sub("[,;、]", " ", text).split()
            if bad := [entry for entry in entries if "=" not in entry]:
                raise InputError(say("error.values", found=bad[0][:30]))
            raw = dict(entry.split("=", 1) for entry in entries)
        return tuple((unicodedata.normalize("NFKC", name), WEIGHT.read(value, origin)) for name, value in raw.items())

    def write(self, value: Sequence[tuple[str, float]], folder: Path) -> object:
        return dict(value)

    def show(self, value: Sequence[tuple[str, float]]) -> str:
        return " ".join(f"{name}={show_number(number)}" for name, number in value)


Row = tuple[float, ...]
Rows = tuple[Row, ...]


@dataclass(frozen=True)
class Input:
    text: str = setting(
        Line(), "", own_input=True, hotkey="t", replaces=("graph", "activation", *UNIT, *CHAIN, *LAYERS, *POINTS)
    )
    values: tuple[tuple[str, float], ...] = setting(Values(), (), hotkey="v")
    graph: str = setting(
        Statements(), "", own_input=True, replaces=("text", "activation", *UNIT, *CHAIN, *LAYERS, *POINTS)
    )
    nudge: float = setting(Number(1e-20, 10), 1e-4)
    activation: str | None = setting(Choice("sigmoid", "tanh", "relu", "linear"), None, hotkey="a")
    weights: Row = setting(Numbers(), (), own_input=True, replaces=(*GRAPH, *CHAIN, *LAYERS, *POINTS))
    x: Row = setting(Numbers(), (), own_input=True, replaces=(*GRAPH, *CHAIN, *LAYERS, *POINTS))
    bias: float = setting(WEIGHT, 0.0)
    inputs: Rows = setting(Matrix(), (), own_input=True, replaces=NOT_POINTS)
    targets: Row = setting(Numbers(), (), own_input=True, replaces=NOT_POINTS)
    hidden_weights: Rows = setting(Matrix(), (), own_input=True, replaces=(*NOT_POINTS, "hidden"))
    hidden_bias: Row = setting(Numbers(), ())
    output_weights: Row = setting(Numbers(), ())
    output_bias: float = setting(WEIGHT, 0.0)
    hidden: int | None = setting(Integer(0, WIDEST), None, own_input=True, hotkey="n", replaces=(*NOT_POINTS, *LAYERS))
    updates: int = setting(Integer(1, 20_000), 300)
    learning_rate: float = setting(Number(0, 1000), 1.0)
    optimiser: str = setting(Choice("sgd", "adam"), "sgd")
    seed: int = setting(Integer(0, 2**32), 4)
    depth: int | None = setting(Integer(1, DEEPEST), None, own_input=True, replaces=(*GRAPH, *UNIT, *LAYERS, *POINTS))
    weight: float = setting(WEIGHT, 1.0)


def build(given: Input, forks: Sequence[Fork]) -> Run:
    run = _run_for(given, forks)
    run.idle_settings = ("activation",) if given.text.strip() or given.graph.strip() else ("values",)
    return run


def _run_for(given: Input, forks: Sequence[Fork]) -> Run:
    points = given.inputs or given.targets or given.hidden is not None or given.hidden_weights
    asked = [given.text.strip(), given.graph.strip(), given.weights or given.x, given.depth, points]
    if sum(map(bool, asked)) != 1:
        raise InputError(say("error.one_kind" if any(asked) else "error.nothing"))
    if given.weights or given.x:
        from tui_nlp.lessons.backprop.unit_run import UnitRun

        if not len(given.weights) == len(given.x) <= MOST_WEIGHTS:
            raise InputError(say("error.unit", weights=len(given.weights), x=len(given.x), limit=MOST_WEIGHTS))
        return UnitRun(given.weights, given.x, given.bias, given.activation or "sigmoid", forks)
    if given.depth:
        from tui_nlp.lessons.backprop.chain_run import ChainRun

        return ChainRun(given.depth, given.weight, given.activation or "sigmoid", forks)
    if points:
        return _over_points(given, forks)
    from tui_nlp.lessons.backprop.graph_run import GraphRun

    run = GraphRun(given.text.strip() or given.graph, dict(given.values), given.nudge, forks)
    run.remarks = [say("remark.assumed", names=run.assumed)] * bool(run.assumed)
    run.remarks += [say("remark.activation")] * bool(given.activation)
    return run


def _over_points(given: Input, forks: Sequence[Fork]) -> Run:
    inputs = given.inputs or CORNERS
    targets = given.targets or (XOR if inputs == CORNERS else ())
    _check_rows("inputs", inputs, len(inputs[0]), MOST_POINTS)
    if (targets or not given.hidden_weights) and (len(targets) != len(inputs) or set(targets) - {0, 1}):
        raise InputError(say("error.targets", rows=len(inputs)))
    if not given.hidden_weights:
        from tui_nlp.lessons.backprop.learning_run import learning_run

        hidden = 2 if given.hidden is None else given.hidden
        settings = (given.updates, given.learning_rate, given.optimiser, given.seed)
        return learning_run(inputs, targets, hidden, given.activation or "tanh", settings, forks)
    from tui_nlp.lessons.backprop.layers_run import LayersRun

    units = len(given.hidden_weights)
    _check_rows("hidden_weights", given.hidden_weights, len(inputs[0]), WIDEST)
    bias = given.hidden_bias or (0.0,) * units
    for name, row in {"hidden_bias": bias, "output_weights": given.output_weights}.items():
        if len(row) != units:
            raise InputError(say("error.per_unit", name=name, found=len(row), wanted=units))
    arrays = {"W": given.hidden_weights, "b": bias, "u": given.output_weights, "c": given.output_bias}
    return LayersRun(arrays, inputs, targets, given.activation or "relu", forks)


def _check_rows(name: str, rows: Rows, width: int, most: int) -> None:
    if len(rows) > most or not 0 < width <= WIDEST:
        raise InputError(say("error.size", name=name, rows=most, columns=WIDEST))
    for number, row in enumerate(rows, 1):
        if len(row) != width:
            raise InputError(say("error.ragged", name=name, row=number, found=len(row), wanted=width))
        for value in row:
            WEIGHT.read(value, Origin(None))


LESSON = Lesson(card(say.package), say, Input, build)
