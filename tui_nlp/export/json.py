"""Strict JSON: results, and steps as data."""

from __future__ import annotations

import json
import math
from collections.abc import Iterator, Mapping
from numbers import Integral, Real
from typing import Any

from tui_nlp.drawing.formula import sides
from tui_nlp.drawing.text import UNSAFE, Look
from tui_nlp.export.document import Document
from tui_nlp.export.window import DATA, Span, window
from tui_nlp.language import Bilingual, Message, render
from tui_nlp.steps.forks import Decision
from tui_nlp.steps.step import Step
from tui_nlp.steps.views import Cell, Role, Table, Tokens, View, views_of

VERSION = 1
# What a view says, as opposed to how a screen lays it out.
CONTENT = {
    "title", "focus", "columns", "labels", "rows", "lines", "words", "tags", "arcs", "mirror", "mirror_title", "bars",
    "maximum", "series", "x_range", "y_range", "x_label", "points", "segments", "paragraphs", "marks", "arcs_title",
    "nodes", "edges", "branches", "heat", "sides", "boxes", "wires",
}  # fmt: skip


def dumps(value: object, look: Look) -> str:
    """One line of strict JSON. An infinite number is "inf" or "-inf", and one that is not a number is null."""
    text = json.dumps(plain(value, look.language), ensure_ascii=look.ascii, allow_nan=False)
    return UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def plain(value: Any, language: str) -> Any:
    """The value in JSON's own types."""
    if value is None or isinstance(value, str | bool):
        return value
    if isinstance(value, Message | Bilingual):
        return render(value, language)
    if hasattr(value, "tolist"):
        return plain(value.tolist(), language)
    if isinstance(value, Integral):
        return int(value)
    if isinstance(value, Real):
        return float(value) if math.isfinite(value) else None if math.isnan(value) else str(float(value))
    if isinstance(value, Cell):
        shown = value._replace(content="") if value.role is Role.PENDING else value
        return {key: plain(item, language) for key, item in shown._asdict().items() if item not in (None, Role.PLAIN)}
    if hasattr(value, "_asdict"):
        return plain(value._asdict(), language)
    if isinstance(value, Mapping):
        return {str(key): plain(item, language) for key, item in value.items()}
    return [plain(item, language) for item in value]


def view_data(view: View) -> dict[str, Any]:
    """The view's fields for its part in focus. Where that is not the whole, `window` says which part it is."""
    part = window(view, DATA)
    data: dict[str, Any] = {"view": type(view).__name__.lower()}
    data |= {key: item for key, item in part.view._asdict().items() if key in CONTENT}
    if isinstance(view, Table) and view.arrows:
        data["arrows"] = [
            [arrow for arrow in view.arrows(column) if arrow.target in part.rows.positions] if column else []
            for column in part.columns.positions
        ]
    if part.cuts:
        across = {"lines": part.lines} if isinstance(view, Tokens) else {"columns": part.columns}
        spans = {key: span for key, span in {"rows": part.rows, **across}.items() if span != Span()}
        data["window"] = {"note": part.note, **spans}
    return data


def decision_data(decision: Decision) -> dict[str, Any]:
    options = decision.options
    return {"question": decision.question, "options": options[: DATA.rows], "option_count": len(options)}


def step_data(step: Step, index: int, look: Look) -> dict[str, Any]:
    fact = step.formula
    return {
        "step": index,
        "narration": step.narration,
        "formula": fact and {"name": fact.name, "value": fact.value, "text": " = ".join(sides(fact, look))},
        "views": [view_data(view) for view in views_of(step.picture)],
        "decision": step.decision and decision_data(step.decision),
    }


def write(document: Document) -> Iterator[str]:
    problem, run, look = document.problem, document.run, document.look
    head = {"version": VERSION, "lesson": problem.lesson.card.name, "last_step": len(run) - 1}
    head |= {"remarks": problem.remarks(run), "forks": problem.forks, "result": run.result() if run.finished else None}
    yield dumps(head, look)[:-1] + ', "steps": ['
    for position, index in enumerate(document.indices):
        yield "," * bool(position) + "\n" + dumps(step_data(run.step(index), index, look), look)
    yield "\n]}\n"
