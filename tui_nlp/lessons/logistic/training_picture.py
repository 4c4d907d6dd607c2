"""Pictures of a training: the decision boundary, the weights, the loss, and the examples as they now score."""

from __future__ import annotations

import math

import numpy as np

from tui_nlp.engines.classifying import logistic
from tui_nlp.engines.classifying.features import Floats
from tui_nlp.engines.classifying.logistic import Model
from tui_nlp.language import Text
from tui_nlp.lessons.classifying.panels import signed
from tui_nlp.lessons.logistic import say
from tui_nlp.lessons.logistic.learned import Learned
from tui_nlp.lessons.logistic.plane import frame_of, plane
from tui_nlp.lessons.logistic.trainer import Points, Trainer
from tui_nlp.steps.views import (
    Bar,
    Bars,
    Cell,
    Column,
    Curve,
    Extra,
    Lazy,
    Picture,
    Point,
    Role,
    Row,
    Scatter,
    Series,
    Table,
    TokenLine,
    Tokens,
)

SHOWN_WEIGHTS, SHOWN_WORDS = 12, 20
MOST_LIT = 8  # a larger batch is not marked in the picture


def _ceiling(value: float) -> float:
    """1, 2, 4, 8…: a scale that seldom has to change."""
    return 2.0 ** math.ceil(math.log2(max(value, 1.0)))


def loss_curve(trainer: Trainer, step: int, original: Trainer | None = None) -> Curve:
    epochs = trainer.epochs[: step + 1]
    series = [Series(say("panel.fork") if original else "", epochs, trainer.losses(step), Role.ACTIVE, ("loss", step))]
    if original:
        series.insert(0, Series(say("panel.original"), epochs, original.losses(step), Role.READ))
    top = _ceiling(max(max(line.y) for line in series))
    marks = [trainer.epochs[after] for after, _, _ in trainer.plan.changes if 0 < after <= step]
    return Curve(say("panel.loss"), series, (0, trainer.plan.epochs), (0, top), say("panel.epoch"), marks, height=7)


def _lit(trainer: Trainer, step: int) -> set[int]:
    single = trainer.steps == trainer.updates[-1] and trainer.plan.batch_size <= MOST_LIT
    return set(trainer.batch_of(step)) if step and single else set()


def boundary(learned: Learned, trainer: Trainer, data: Points, step: int) -> Scatter:
    lit = _lit(trainer, step)
    predicted, points = logistic.decide(learned.scores(step)).tolist(), []
    for number, label, guess in zip(trainer.watched.tolist(), trainer.sample_labels.tolist(), predicted, strict=True):
        role = Role.ACTIVE if number in lit else Role.WRONG if step and guess != label else Role.PLAIN
        cell = Cell(str(label), role, ("at", step, number, "chance", label), label)
        points.append(Point(float(data.x[number, 0]), float(data.x[number, 1]), cell))
    points.sort(key=lambda point: point.label.role is Role.PLAIN)
    across, up = learned.scheme.vocabulary
    return plane(say("panel.plane", across=across, up=up), points, frame_of(data.x), (learned.model(step), Role.ACTIVE))


def _largest(values: Floats, count: int) -> list[int]:
    some = np.argpartition(-values, count)[:count] if len(values) > count else np.arange(len(values))
    return sorted(some.tolist(), key=lambda at: (-values[at], at))


def _strongest(model: Model) -> list[tuple[int, int]]:
    """Rows and features: every weight of a small model, or else those that speak most for each class."""
    rows, size = model.weights.shape
    if rows * size < SHOWN_WEIGHTS:
        return [(row, feature) for row in range(rows) for feature in (*range(size), -1)]
    if rows > 1:
        each = max(SHOWN_WEIGHTS // rows, 1)
        return [(row, feature) for row in range(rows) for feature in _largest(model.weights[row], each)]
    positive, negative = (_largest(sign * model.weights[0], SHOWN_WEIGHTS // 2) for sign in (1, -1))
    return [(0, feature) for feature in dict.fromkeys([*positive, *negative[::-1]])]


def weights(learned: Learned, step: int, lit: set[int]) -> Bars:
    model, scheme, bars = learned.model(step), learned.scheme, []
    binary = len(model.bias) == 1
    for row, feature in _strongest(model):
        value = float(model.weights[row, feature] if feature >= 0 else model.bias[row])
        name = Cell(scheme.vocabulary[feature] if feature >= 0 else say("panel.bias"))
        figure = Cell(signed(value), Role.ACTIVE if feature in lit else Role.PLAIN, ("weight", step, row, feature))
        cells = [name, figure] if binary else [name, scheme.cell(row), figure]
        bars.append(Bar(cells, value, tint=int(value > 0) if binary else row))
    title: Text = say("panel.weights")
    if model.weights.size >= SHOWN_WEIGHTS:
        title = say("panel.strongest", zeros=int((model.weights == 0).sum()), count=model.weights.size)
    sides = [scheme.cell(0), scheme.cell(1)] if binary else [Cell("−"), Cell("+")]
    columns, widths = ([""] * 2, (11, 5)) if binary else ([""] * 3, (8, 1, 5))
    top = _ceiling(max(abs(bar.value) for bar in bars))
    return Bars(title, bars, columns, top, widths=widths, note_width=0, sides=sides)


def examples(learned: Learned, trainer: Trainer, step: int) -> Tokens:
    """The watched examples, with the chance that each now gives its right label."""
    data, z, lit = trainer.data, learned.scores(step), _lit(trainer, step)
    chances, predicted, watched = logistic.probabilities(z), logistic.decide(z), trainer.watched.tolist()

    def line(at: int) -> TokenLine:
        number, label = watched[at], int(trainer.sample_labels[at])
        role = Role.ACTIVE if number in lit else Role.WRONG if step and predicted[at] != label else Role.READ
        chance = Cell(f"{chances[at, label]:.2f}", role, ("at", step, number, "chance", label))
        return TokenLine(data.scheme.cell(label), [chance, *map(Cell, data.words(number)[:SHOWN_WORDS])])

    focus = next((at for at, number in enumerate(watched) if number in lit), 0)
    lines = Lazy(len(watched), line)
    return Tokens(say("panel.examples"), lines, focus, width=30, height=4, most_width=130, most_height=len(lines))


def training(learned: Learned, trainer: Trainer, step: int) -> Picture:
    data, curve = trainer.data, loss_curve(trainer, step)
    if not isinstance(data, Points):
        lit = {
            feature for number in _lit(trainer, step) for feature in data.documents.span(number, number + 1).features
        }
        return Column(Row(weights(learned, step, lit), curve), Extra(examples(learned, trainer, step)))
    if data.x.shape[1] != 2:
        return Column(Row(weights(learned, step, set()), curve), Extra(examples(learned, trainer, step)))
    bars = weights(learned, step, set())
    return Row(boundary(learned, trainer, data, step), Column(curve, bars if len(bars.bars) < 4 else Extra(bars)))


def weights_compared(learned: Learned, original: Learned, step: int) -> Table:
    """The same weights in both runs, sampled evenly from the original's largest to its smallest."""
    before, after = original.model(step).weights, learned.model(step).weights
    order = np.argsort(-np.abs(before).ravel(), kind="stable")
    places = [divmod(int(at), before.shape[1]) for at in order[:: max(len(order) // 9, 1)][:9]]
    labels = [Cell(learned.scheme.vocabulary[feature]) for _, feature in places]
    rows = [
        [Cell(signed(float(table[place]))) if table[place] else Cell(0, Role.MUTED) for table in (before, after)]
        for place in places
    ]
    columns = [Cell(say("panel.original")), Cell(say("panel.fork"))]
    return Table(say("panel.compared"), columns, labels, rows, least_rows=9)
