"""Strict JSON: results, and steps as data."""

from __future__ import annotations

import json
import math
from collections.abc import Iterator, Mapping, Sequence
from numbers import Integral, Real
from typing import Any

from tui_nlp.drawing.formula import sides
from tui_nlp.drawing.text import UNSAFE, Look
from tui_nlp.export.document import Document
from tui_nlp.language import Bilingual, Message, render
from tui_nlp.steps.step import Step
from tui_nlp.steps.views import Cell, Lazy, Role, Table, View, views_of

VERSION = 1
LONGEST_LAZY = 200  # items of a lazily made sequence in one step; the whole is in the result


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
    return [plain(item, language) for item in (value[:LONGEST_LAZY] if isinstance(value, Lazy) else value)]


def view_data(view: View) -> dict[str, Any]:
    data = {"view": type(view).__name__.lower(), **view._asdict()}
    if isinstance(view, Table):
        rows, columns = _near(len(view.rows), view.focus[0]), _near(len(view.columns), view.focus[1])
        across = slice(columns.start, columns.stop if view.columns else None)
        data |= {
            "first_row": rows.start,
            "first_column": columns.start,
            "columns": view.columns[across],
            "labels": view.labels[rows.start : rows.stop],
            "rows": [view.rows[row][across] for row in rows],
            "arrows": [view.arrows(column) for column in columns] if view.arrows else None,
        }
    return {key: item for key, item in data.items() if key not in ("width", "widths", "height", "align", "wrap")}


def _near(count: int, focus: int) -> range:
    start = max(min(focus - LONGEST_LAZY // 2, count - LONGEST_LAZY), 0)
    return range(start, min(start + LONGEST_LAZY, count))


def step_data(step: Step, index: int, look: Look) -> dict[str, Any]:
    fact = step.formula
    options: Sequence[object] = step.decision.options if step.decision else ()
    return {
        "step": index,
        "narration": step.narration,
        "formula": fact and {"name": fact.name, "value": fact.value, "text": " = ".join(sides(fact, look))},
        "views": [view_data(view) for view in views_of(step.picture)],
        "decision": step.decision and {"question": step.decision.question, "options": options},
    }


def write(document: Document) -> Iterator[str]:
    problem, run, look = document.problem, document.run, document.look
    head = {"version": VERSION, "lesson": problem.lesson.card.name, "last_step": len(run) - 1}
    head |= {"remarks": problem.remarks(run), "forks": problem.forks, "result": run.result() if run.finished else None}
    yield dumps(head, look)[:-1] + ', "steps": ['
    for position, index in enumerate(document.indices):
        yield "," * bool(position) + "\n" + dumps(step_data(run.step(index), index, look), look)
    yield "\n]}\n"
