"""The numbers of one example in full: the dot product on a balance, the weights, and the probabilities."""

from __future__ import annotations

from collections.abc import Collection, Sequence

import numpy as np

from tui_nlp.engines.classifying import logistic
from tui_nlp.language import Text, format_number
from tui_nlp.lessons.classifying.panels import chance_bars, signed
from tui_nlp.lessons.logistic import say
from tui_nlp.lessons.logistic.example import Example
from tui_nlp.steps.views import Bar, Bars, Cell, Lazy, Role, Table

SYMBOLS = {"weight": "w", "gradient": "∂L/∂w", "moved": "w′", "z": "z", "chance": "ŷ", "y": "y", "error": "δ = ŷ − y"}


def brief(value: float) -> float:
    """Two decimals, unless a third makes it exact or it is small."""
    return value if round(value, 3) == value else float(f"{value:.2g}") if abs(value) < 1 else round(value, 2)


def figure(example: Example, kind: str, *places: int, role: Role = Role.PLAIN) -> Cell:
    if role is Role.PENDING:
        return Cell("", role)
    term = example.term(kind, *places)
    assert isinstance(term.value, int | float)
    return Cell(format_number(term.value, 3), role, term.ref)


def name_of(example: Example, feature: int) -> Text:
    return say("panel.bias") if feature == example.size else example.names[feature]


def balance(example: Example, now: int, active: bool = True) -> Bars:
    """The dot product as far as feature `now`; the row after the features is the bias."""

    def row(feature: int) -> Bar:
        lit, is_bias = active and feature == now, feature == example.size
        read = Role.READ if lit else Role.PLAIN
        name = Cell(name_of(example, feature), Role.ACTIVE if lit else Role.PLAIN)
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


def weight_table(example: Example, kinds: Sequence[str], roles: Sequence[Role]) -> Table:
    """A line for each feature and the bias, and for each kind a column by class."""
    columns = [(kind, role, at) for kind, role in zip(kinds, roles, strict=True) for at in range(example.rows)]

    def line(feature: int) -> list[Cell]:
        x = Cell(1, Role.MUTED) if feature == example.size else figure(example, "x", feature)
        return [x, *(figure(example, kind, at, feature, role=role) for kind, role, at in columns)]

    if binary := example.rows == 1:
        title, headings = say("panel.weights"), [Cell(SYMBOLS[kind]) for kind, _, _ in columns]
    else:
        title = say("panel.by_class", symbols=tuple(SYMBOLS[kind] for kind in kinds))
        headings = [Cell(example.classes[at], tint=at) for _, _, at in columns]
    labels = Lazy(example.size + 1, lambda feature: Cell(name_of(example, feature)))
    focus = (0, len(columns) - example.rows + 1)
    return Table(title, [Cell("x"), *headings], labels, Lazy(example.size + 1, line), focus, width=7 * binary)


def class_table(example: Example, kind: str, role: Role) -> Table:
    """One kind of number for each feature and class, as narrow as can be."""

    def line(feature: int) -> list[Cell]:
        if role is Role.PENDING:
            return [Cell("", role)] * example.rows
        terms = [example.term(kind, row, feature) for row in range(example.rows)]
        return [Cell(brief(term.value), role, term.ref) for term in terms if isinstance(term.value, float)]

    table = weight_table(example, [kind], [role])
    return table._replace(columns=table.columns[1:], rows=Lazy(example.size + 1, line), focus=(0, 0), width=5)


def outcome_table(example: Example, known: Collection[str]) -> Table:
    """z, ŷ, y and the error, as far as they are `known`."""
    kinds = ["z", "chance", *(("y", "error") if example.corrected else ())]

    def line(row: int) -> list[Cell]:
        cells = []
        for kind in kinds:
            role = Role.PLAIN if kind in known or kind == "y" else Role.PENDING
            cells.append(figure(example, kind, 1 if kind == "chance" and example.rows == 1 else row, role=role))
        return cells

    labels = [Cell(name, tint=row) for row, name in enumerate(example.classes)][-example.rows :]
    headings = [Cell(SYMBOLS[kind]) for kind in kinds]
    return Table("", headings, labels, Lazy(example.rows, line), width=7)


def chances(example: Example, after: bool = False, known: bool = True) -> Bars:
    if not known:
        empty = Lazy(
            len(example.classes), lambda at: Bar([Cell(example.classes[at], tint=at), Cell("·", Role.MUTED)], 0)
        )
        return chances(example)._replace(bars=empty, focus=0, widths=(0, 5))
    values = logistic.probabilities(example.z_after)[0].tolist() if after else example.chances
    kind = "chance_after" if after else "chance"
    chosen = example.label if not after and example.y in (None, example.label) else None
    return chance_bars(say(f"panel.{kind}"), example.classes, values, lambda label: example.ref(kind, label), chosen)
