"""The parts of an answer, and the other ways in which students write them."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import zip_longest
from typing import Any, TypeAlias

from tui_nlp.steps.homework import Convention, Shape
from tui_nlp.steps.problem import Problem

Restated: TypeAlias = tuple[Problem, Mapping[str, Any]] | None

NOTHING = "–"
BEGINNINGS = (NOTHING, "0", "start", "<s>", "*", "∅")  # what ψ holds at the first position
BEST_PARTS: dict[str, Shape] = {
    "viterbi": "table",
    "backpointers": "table",
    "path": "list",
    "path_probability": "whole",
    "log_viterbi": "table",
    "log_probability": "whole",
}
SUM_PARTS: dict[str, Shape] = {
    "forward": "table",
    "likelihood": "whole",
    "log_likelihood": "whole",
    "backward": "table",
    "posteriors": "table",
}


def read_state(states: Sequence[str], raw: object) -> str:
    text = str(raw).strip()
    known = text if text in states else next((name for name in states if name.casefold() == text.casefold()), None)
    return known or (NOTHING if text.casefold() in ("", "-", "—", "none", "null", "无") else text)


def divide_path(typed: str) -> list[str]:
    """States with spaces, commas or arrows between them."""
    return [state for state in re.split(r"-+>|=>|\s[-–—]\s|[→\s,，、;；\[\]]", typed) if state]


def _in_scale(logs: bool, problem: Problem, answer: Mapping[str, Any]) -> Restated:
    if problem.value("logs") == logs:
        return None
    return dataclasses.replace(problem, values={**problem.values, "logs": logs}), answer


def _turned(problem: Problem, answer: Mapping[str, Any]) -> Restated:
    """Tables with a row for each state, as the screen draws them."""
    tables = {part: rows for part, rows in answer.items() if (BEST_PARTS | SUM_PARTS).get(part) == "table"}
    if not tables:
        return None
    turned = {
        **answer,
        **{part: [list(row) for row in zip_longest(*rows, fillvalue="")] for part, rows in tables.items()},
    }
    return _from_second_step(problem, turned) or (problem, turned)


def _from_second_step(problem: Problem, answer: Mapping[str, Any]) -> Restated:
    """Backpointers that begin with a row of dashes or zeros for the first step."""
    rows = answer.get("backpointers")
    if not rows or not all(read_state((), entry).lower() in BEGINNINGS for entry in rows[0]):
        return None
    return problem, {**answer, "backpointers": rows[1:]}


def _run_together(problem: Problem, answer: Mapping[str, Any]) -> Restated:
    """A path written as HOT-COLD-HOT or HCH. A state's own name may hold a dash, as B-PER does."""
    if len(answer.get("path", ())) != 1:
        return None
    typed, names = str(answer["path"][0]), sorted(problem.value("states"), key=len, reverse=True)
    whole = [rf"{re.escape(name)}(?![^-–—])" for name in names]
    path = re.findall("|".join([*whole, "[^-–—]+"]), typed, re.IGNORECASE)
    path = list(typed) if len(path) == 1 else path
    return (problem, {**answer, "path": path}) if len(path) > 1 else None


def _renamed(alias: Callable[[int, str], object], problem: Problem, answer: Mapping[str, Any]) -> Restated:
    """States that go by an alias, made from their number and name. It must tell them all apart."""
    states = problem.value("states")
    names = {str(alias(number, state)).casefold(): state for number, state in enumerate(states)}
    if len(names) < len(states) or names.keys() & {state.casefold() for state in states}:
        return None

    def spelt_out(raw: Any) -> Any:
        return [*map(spelt_out, raw)] if isinstance(raw, list) else names.get(str(raw).strip().casefold(), raw)

    renamed = {part: spelt_out(raw) if part in ("path", "backpointers") else raw for part, raw in answer.items()}
    return None if renamed == answer else (problem, renamed)


CONVENTIONS = {
    "logs": Convention(partial(_in_scale, True), accepted=True),
    "probabilities": Convention(partial(_in_scale, False), accepted=True),
    "first-step": Convention(_from_second_step, accepted=True),
    "row-per-state": Convention(_turned, accepted=True),
    "run-together": Convention(_run_together, accepted=True),
    "initials": Convention(partial(_renamed, lambda _, state: state[0]), accepted=True),
    "states-from-1": Convention(partial(_renamed, lambda number, _: number + 1), accepted=True),
    "states-from-0": Convention(partial(_renamed, lambda number, _: number), accepted=True),
}
