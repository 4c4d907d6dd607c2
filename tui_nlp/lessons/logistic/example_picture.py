"""Pictures of one example: the dot product on a balance, the sigmoid, the loss, and the weights moving."""

from __future__ import annotations

from collections.abc import Collection, Sequence

import numpy as np

from tui_nlp.engines.classifying import logistic
from tui_nlp.engines.classifying.features import Floats
from tui_nlp.language import Text, format_number
from tui_nlp.lessons.classifying.panels import chance_bars, signed
from tui_nlp.lessons.logistic import say
from tui_nlp.lessons.logistic.example import Example
from tui_nlp.steps.views import Bar, Bars, Cell, Curve, Lazy, Role, Series, Table

SYMBOLS = {"weight": "w", "gradient": "∂L/∂w", "moved": "w′", "z": "z", "chance": "ŷ", "y": "y", "error": "δ = ŷ − y"}


def figure(example: Example, kind: str, *places: int, role: Role = Role.PLAIN) -> Cell:
    if role is Role.PENDING:
        return Cell("", role)
    term = example.term(kind, *places)
    assert isinstance(term.value, int | float)
    return Cell(format_number(term.value, 3), role, term.ref)


def _name(example: Example, feature: int) -> Text:
    return say("panel.bias") if feature == example.size else example.names[feature]


def balance(example: Example, now: int, active: bool = True) -> Bars:
    """The dot product as far as feature `now`; the row after the features is the bias."""

    def row(feature: int) -> Bar:
        lit, is_bias = active and feature == now, feature == example.size
        read = Role.READ if lit else Role.PLAIN
        name = Cell(_name(example, feature), Role.ACTIVE if lit else Role.PLAIN)
        x = Cell() if is_bias else figure(example, "x", feature, role=read)
        cells = [name, x, figure(example, "weight", 0, feature, role=read)]
        if feature > now:
            return Bar([*cells, Cell("·", Role.MUTED), Cell("·", Role.MUTED)], 0)
        total, push = float(example.sums[feature]), 0 if is_bias else float(example.products[feature])
        product = Cell(signed(push), ref=example.ref("product", feature), tint=int(push > 0) if push else None)
        ref = example.ref("z", 0) if is_bias else example.ref("sum", feature)
        cells += [Cell() if is_bias else product, Cell(signed(total), Role.ACTIVE if lit else Role.PLAIN, ref)]
        return Bar(cells, total, tint=int(total > 0))

    return Bars(
        say("panel.dot"),
        Lazy(example.size + 1, row),
        ["", "x", "w", "w × x", say("panel.sum")],
        float(np.abs(example.sums).max()) or 1.0,
        max(now, 0),
        widths=(6, 4, 6, 6, 6),
        note_width=0,
        sides=[Cell(name, tint=label) for label, name in enumerate(example.classes)],
    )


def weight_table(example: Example, kinds: Sequence[str], roles: Sequence[Role], row: int | None = None) -> Table:
    """A line for each feature and the bias, and for each kind a column by class. `row` is the one class to light."""
    columns = [(kind, role, at) for kind, role in zip(kinds, roles, strict=True) for at in range(example.rows)]

    def line(feature: int) -> list[Cell]:
        x = Cell(1, Role.MUTED) if feature == example.size else figure(example, "x", feature)
        shown = [(kind, at, role if row in (None, at) else Role.PLAIN) for kind, role, at in columns]
        return [x, *(figure(example, kind, at, feature, role=role) for kind, at, role in shown)]

    if binary := example.rows == 1:
        title, headings = say("panel.weights"), [Cell(SYMBOLS[kind]) for kind, _, _ in columns]
    else:
        title = say("panel.by_class", symbols=tuple(SYMBOLS[kind] for kind in kinds))
        headings = [Cell(example.classes[at], tint=at) for _, _, at in columns]
    labels = Lazy(example.size + 1, lambda feature: Cell(_name(example, feature)))
    focus = (0, len(columns) - example.rows + 1 + (row or 0))
    return Table(title, [Cell("x"), *headings], labels, Lazy(example.size + 1, line), focus, width=7 * binary)


def outcome_table(example: Example, known: Collection[str], active: str = "", upto: int | None = None) -> Table:
    """z, ŷ, y and the error, as far as they are `known`. `upto` is the class whose z is being worked out."""
    kinds = ["z", "chance", *(("y", "error") if example.y is not None and example.givens.learns else ())]

    def line(row: int) -> list[Cell]:
        cells = []
        for kind in kinds:
            role = Role.ACTIVE if kind == active else Role.PLAIN if kind in known or kind == "y" else Role.PENDING
            if kind == "z" and upto is not None and row != upto:
                role = Role.PLAIN if row < upto else Role.PENDING
            cells.append(figure(example, kind, 1 if kind == "chance" and example.rows == 1 else row, role=role))
        return cells

    labels = [Cell(name, tint=row) for row, name in enumerate(example.classes)][-example.rows :]
    headings = [Cell(SYMBOLS[kind]) for kind in kinds]
    return Table("", headings, labels, Lazy(example.rows, line), (upto or 0, 0), width=7)


def chances(example: Example, after: bool = False) -> Bars:
    values = logistic.probabilities(example.z_after)[0].tolist() if after else example.chances
    kind, chosen = "chance_after" if after else "chance", None if after else example.label
    return chance_bars(say(f"panel.{kind}"), example.classes, values, lambda label: example.ref(kind, label), chosen)


def _axis(scores: Sequence[float]) -> tuple[float, Floats]:
    reach = float(max(4, np.ceil(1.2 * max(map(abs, scores)))))
    return reach, np.linspace(-reach, reach, 81)


def _pointer(
    name: Text, reach: float, z: float, height: float, role: Role, example: Example, *ref: str | int
) -> Series:
    """Up from z to the curve, and across to the axis."""
    return Series(name, [z, z, -reach], [0.0, height, height], role, example.ref(*ref))


def sigmoid_curve(example: Example, after: bool = False) -> Curve:
    z = [float(example.z[0, 0]), *([float(example.z_after[0, 0])] if after else [])]
    (reach, axis), heights = _axis(z), logistic.sigmoid(np.array(z)).tolist()
    series = [
        Series("", axis.tolist(), logistic.sigmoid(axis).tolist(), Role.PENDING),
        _pointer("σ(z)", reach, z[0], heights[0], Role.READ if after else Role.ACTIVE, example, "chance", 1),
    ]
    if after:
        series.append(_pointer("σ(z′)", reach, z[1], heights[1], Role.ACTIVE, example, "chance_after", 1))
    return Curve(say("panel.sigmoid"), series, (-reach, reach), (0, 1), "z", height=9)


def loss_curve(example: Example) -> Curve:
    """The loss against z for the right label, or for both if none is given."""
    z = float(example.z[0, 0])
    (reach, axis), series = _axis([z]), list[Series]()
    for label in (1, 0) if example.y is None else (example.y,):
        losses = logistic.cross_entropy(axis[:, None], np.full(len(axis), label))
        role = Role.ACTIVE if example.y is not None or label else Role.READ
        series.insert(0, Series("", axis.tolist(), losses.tolist(), Role.PENDING))
        name = example.fact("loss", label).name
        series.append(_pointer(name, reach, z, example.loss(label), role, example, "loss", label))
    return Curve(say("panel.loss_curve"), series, (-reach, reach), (0, reach), "z", height=9)
