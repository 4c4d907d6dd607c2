"""The picture of one example: its circuit, over the curves and the plane that it sits on."""

from __future__ import annotations

from tui_nlp.lessons.logistic import curves, plane, tables
from tui_nlp.lessons.logistic.circuit import MOMENTS, Circuit
from tui_nlp.lessons.logistic.example import Example
from tui_nlp.steps.views import Bar, Bars, Cell, Column, Extra, Lazy, Picture, Role, Row, Table


def picture(example: Example, moment: str, now: int = 0) -> Picture:
    """`now` is the feature or class whose turn it is, while the score is worked out."""
    parts, known = Circuit(example, moment, now), moment not in ("start", "score")
    circuit = parts.view()
    chances = tables.chances(example, moment == "after", known)
    beside: list[Picture] = [plane.around(example, moment)] if example.flat else []
    if example.rows > 1:
        beside = [curves.prior(example, example.watched)] if moment == "prior" else beside
        if not example.corrected:
            return Column(circuit, Row(chances, *beside), Extra(tables.weight_table(example, ["weight"], [Role.PLAIN])))
        return Column(circuit, Row(Column(_with_errors(example, moment, chances), _learning(example, moment)), *beside))
    first = curves.prior(example, 0) if moment == "prior" else curves.sigmoid(example, moment)
    second = [curves.loss(example, moment)] if example.givens.learns else [] if example.flat else [chances]
    balance = tables.balance(example, example.size if known else now if moment == "score" else -1, moment == "score")
    if parts.upright:
        return Column(Row(circuit, Column(first._replace(last_values=True, height=9), *second)), Extra(balance))
    return Column(circuit, Row(first, *second, *beside), Extra(Row(balance, *_all_weights(example, moment))))


def _role(moment: str, due: str) -> Role:
    return Role.ACTIVE if moment == due else Role.PLAIN if MOMENTS.index(moment) > MOMENTS.index(due) else Role.PENDING


def _with_errors(example: Example, moment: str, chances: Bars) -> Bars:
    """Under softmax, each class's target and error beside its probability."""
    if moment == "after":
        return chances
    role = Role.READ if moment == "gradient" else _role(moment, "error")

    def bar(row: int) -> Bar:
        error = Cell("·", Role.MUTED) if role is Role.PENDING else tables.figure(example, "error", row, role=role)
        return chances.bars[row]._replace(cells=[*chances.bars[row].cells, tables.figure(example, "y", row), error])

    return chances._replace(
        title="", bars=Lazy(example.rows, bar), columns=["", "ŷ", "y", "ŷ − y"], widths=(0, 5, 1, 6)
    )


def _learning(example: Example, moment: str) -> Table:
    """Under softmax, every class's gradients and then its new weights."""
    if moment in ("update", "after"):
        return tables.class_table(example, "moved", _role(moment, "update"))
    return tables.class_table(example, "gradient", _role(moment, "gradient"))


def _all_weights(example: Example, moment: str) -> list[Picture]:
    if not example.corrected:
        return []
    kinds = {"gradient": "gradient"} | ({"moved": "update"} if example.descent else {})
    return [Extra(tables.weight_table(example, list(kinds), [_role(moment, due) for due in kinds.values()]))]
